"""Columns come and types widen, and the tables downstream follow without a full refresh."""

import json
import random
from decimal import Decimal

import pytest

from harness.daemon import wait_for
from sources import jobs_of, stream, view
from test_continuous import await_states


def typed(schema):
    return stream(
        "raw", f"SELECT * FROM STREAM read_files('${{input}}', format => 'json', schema => '{schema}')"
    )


def test_an_edit_that_widens_a_type_reaches_a_stream_that_lags(daemon, write):
    rest = (
        stream("copy", "SELECT * FROM STREAM(raw)")
        + stream("sums", "SELECT s.a, sum(n) AS total, max(n) AS most FROM STREAM(raw) GROUP BY 1")
        + view("mean", "SELECT avg(n) AS mean FROM raw")
    )
    sources = write(typed("n INT, s STRUCT<a: INT>, l ARRAY<STRUCT<x: INT>>") + rest)
    sources.add_rows([{"n": 5, "s": {"a": 1}, "l": [{"x": 1}]}])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.add_rows([{"n": 7, "s": None}])
    pipeline.update(refresh_selection=["raw"])
    sources.file.write_text(
        typed("n DECIMAL(12,1), s STRUCT<b: STRING, a: INT>, l ARRAY<STRUCT<x: BIGINT, y: INT>>") + rest
    )
    sources.add_rows([{"n": 3000000000.5, "s": {"a": 1, "b": "x"}, "l": [{"x": 3000000000, "y": 2}]}])
    update = pipeline.update()
    assert [job["strategy"] for job in jobs_of(update, "copy")] == ["append"]
    for table in ("raw", "copy"):
        assert daemon.rows(f"SELECT * FROM {table} ORDER BY n") == [
            ["5.0", '{"a":1}', '[{"x":1}]'],
            ["7.0", None, None],
            ["3000000000.5", '{"a":1,"b":"x"}', '[{"x":3000000000,"y":2}]'],
        ]
    assert daemon.rows("SELECT * FROM sums ORDER BY a") == [
        [None, "7.0", "7.0"],
        ["1", "3000000005.5", "3000000000.5"],
    ]
    assert daemon.rows("SELECT * FROM mean") == [["1000000004.16667"]]
    assert daemon.rows("SELECT n FROM raw VERSION AS OF 0") == [["5"]]


@pytest.mark.parametrize("edited", ["INT", "DOUBLE", "STRING"])
def test_an_edit_that_could_lose_digits_needs_a_full_refresh(daemon, write, edited):
    sources = write(typed("n BIGINT"))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(typed(f"n {edited}"))
    (flow,) = pipeline.wait(pipeline.start())["flows"]
    assert f"the stored column n BIGINT is retyped as {edited}. Run a full refresh of raw" in flow["error"]


INFERRED = stream("raw", "SELECT * FROM STREAM read_files('${input}')")
DOWNSTREAM = (
    stream(
        "copy", "SELECT * FROM STREAM(raw)", "(CONSTRAINT c EXPECT (qty IS NOT NULL) ON VIOLATION DROP ROW)"
    )
    + stream(
        "sums", "SELECT avg(qty) AS mean, sum(qty) AS total, count(DISTINCT qty) AS kinds FROM STREAM(copy)"
    )
    + stream("unique", "SELECT DISTINCT * FROM STREAM(raw)")
    + view("texts", "SELECT string(qty) AS qty FROM copy")
)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["5", "3000000000"], ["5", "3000000000"]),
        (["5", "2.5"], ["5.0", "2.5"]),
        (["5", "9223372036854775808"], ["5", "9223372036854775808"]),
        (["9007199254740993", "0.5"], ["9007199254740993.0", "0.5"]),
        (["5", "0.1", "9007199254740993"], ["5.0", "0.1", "9007199254740993.0"]),
    ],
)
def test_a_later_file_widens_a_column_all_the_way_down(daemon, write, values, expected):
    sources = write(INFERRED + DOWNSTREAM)
    pipeline = daemon.define(sources)
    for number, value in enumerate(values):
        (sources.input / f"{number}.json").write_text(
            f'{{"id": {number}, "qty": {value}, "new{number}": 1}}\n'
        )
        update = pipeline.update()
    assert [job["strategy"] for job in jobs_of(update, "copy")] == ["append"]
    for table in ("raw", "copy", "`unique`"):
        assert daemon.rows(f"SELECT qty, _rescued_data FROM {table} ORDER BY id") == [
            [text, None] for text in expected
        ]
        assert daemon.numbers(f"SELECT sum(new0), sum(new1) FROM {table}") == [1, 1]
    assert sorted(daemon.rows("SELECT * FROM texts")) == sorted([text] for text in expected)
    assert daemon.rows("SELECT * FROM sums") == daemon.rows(
        "SELECT avg(qty), sum(qty), count(DISTINCT qty) FROM raw"
    )


def test_codes_and_times_widen_but_dirt_is_rescued(daemon, write):
    sources = write(INFERRED + stream("copy", "SELECT * FROM STREAM(raw)"))
    pipeline = daemon.define(sources)
    for number, line in enumerate(["94105,2026-01-31,1", "02134,2026-01-31 10:00:00,N/A"]):
        (sources.input / f"{number}.csv").write_text(f"zip,at,qty\n{line}\n")
        pipeline.update()
    assert daemon.rows("SELECT zip, string(at), qty, _rescued_data LIKE '%N/A%' FROM copy ORDER BY at") == [
        ["94105", "2026-01-31 00:00:00", "1", None],
        ["02134", "2026-01-31 10:00:00", None, "true"],
    ]


@pytest.mark.parametrize("full_refresh", [False, True])
def test_a_load_evolves_between_its_slices(daemon, write, full_refresh):
    sources = write(
        INFERRED.replace("')", "', maxFilesPerTrigger => 30)") + stream("copy", "SELECT * FROM STREAM(raw)")
    )
    sources.add_rows([{"geo": {"x": 0}}])
    pipeline = daemon.define(sources)
    if full_refresh:
        pipeline.update()
    for n in range(1, 130):
        sources.add_rows([{"geo": {"x": 0.5, "y": 2}, "a": 3} if n == 70 else {"geo": {"x": 1}}])
    pipeline.update(full_refresh=full_refresh)
    assert daemon.rows("SELECT count(*), sum(geo.x), sum(geo.y), sum(a), count(_rescued_data) FROM copy") == [
        ["130", "128.5", "2", "3", "0"]
    ]


@pytest.mark.parametrize(
    ("nulls", "history"), [("", ""), ("IGNORE NULL UPDATES", ""), ("", "STORED AS SCD TYPE 2")]
)
def test_a_change_flow_follows_its_feed(daemon, write, nulls, history):
    sources = write(
        INFERRED + "CREATE STREAMING TABLE stock;"
        "CREATE FLOW changes AS AUTO CDC INTO stock FROM STREAM(raw) KEYS (id) "
        f"{nulls} APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq {history};"
    )
    pipeline = daemon.define(sources)
    for events in (
        [(1, 1, "U", 5), (2, 1, "U", 6), (3, 9, "D", None), (4, 1, "U", 4)],
        [(1, 2, "U", 2.5, "new"), (3, 2, "U", 1), (2, 0, "U", 7)],
        [(4, 2, "U", 8)],
    ):
        sources.add_rows(
            dict(zip(("id", "seq", "op", "qty", "note"), event, strict=False)) for event in events
        )
        pipeline.update()
    current = "WHERE __END_AT IS NULL" if history else ""
    assert daemon.rows(f"SELECT id, qty, note FROM stock {current} ORDER BY id") == [
        ["1", "2.5", "new"],
        ["2", "6.0", None],
        ["4", "8.0", None],
    ]


def test_flows_into_one_table_evolve_apart_and_none_holds_up_the_others(daemon, write):
    flows = (
        f"CREATE FLOW {name} AS INSERT INTO orders BY NAME"
        f" SELECT * FROM STREAM read_files('${{input}}/{name}');"
        for name in ("east", "west", "north")
    )
    sources = write("CREATE STREAMING TABLE orders;" + "".join(flows))
    pipeline = daemon.define(sources)
    steps = [
        ("east", '{"id": 1, "qty": 1, "geo": {"x": 1}}'),
        ("west", '{"id": 2, "qty": 2.5, "geo": {"y": 2}}'),
        ("east", '{"id": 3, "qty": 3, "tag": "t", "geo": {"x": 3, "z": 3}}'),
        ("west", '{"id": 4}\n{"id": '),
    ]
    for number, (name, text) in enumerate(steps):
        (sources.input / name).mkdir(exist_ok=True)
        (sources.input / name / f"{number}.json").write_text(text + "\n")
        pipeline.update()
    for request in ({}, {"full_refresh": True}):
        update_id = pipeline.update(**request)["update_id"]
        assert daemon.rows("SELECT id, qty, tag, geo.x, geo.y, geo.z FROM orders ORDER BY id") == [
            ["1", "1.0", None, "1", None, None],
            ["2", "2.5", None, None, "2", None],
            ["3", "3.0", "t", "3", None, "3"],
            ["4", None, None, None, None, None],
        ]
        assert daemon.rows(f"SELECT flow, update_id = '{update_id}' FROM orders_quarantine") == [
            ["west", str(bool(request)).lower()]
        ]


def test_windows_that_wait_for_the_watermark_widen_too(daemon, write):
    sources = write(
        INFERRED
        + stream(
            "hours",
            "SELECT sum(qty) AS qty FROM (SELECT timestamp(at) AS at, qty FROM STREAM(raw))"
            " WATERMARK at DELAY OF INTERVAL 1 MINUTE GROUP BY window(at, '1 hour')",
        )
    )
    pipeline = daemon.define(sources)
    for time, qty in (("08:10", 1), ("09:10", 2), ("09:20", 0.5), ("11:00", 9), ("11:10", 9)):
        sources.add_rows([{"at": f"2026-01-31 {time}:00", "qty": qty}])
        pipeline.update()
    assert daemon.rows("SELECT qty FROM hours ORDER BY qty") == [["1.0"], ["2.5"]]


def test_a_continuous_update_waits_and_then_evolves(daemon, write):
    sources = write(
        INFERRED + stream("copy", "SELECT * FROM STREAM(raw)") + view("total", "SELECT sum(n) FROM copy")
    )
    pipeline = daemon.define(sources, continuous=True)
    await_states(pipeline, "IDLE")
    for n, total in ((1, "1"), (0.5, "1.5")):
        sources.add([n])
        wait_for(
            lambda total=total: daemon.has_table("total") and daemon.rows("SELECT * FROM total") == [[total]],
            total,
        )
    assert not daemon.has_table("copy_quarantine")


def random_number(chance):
    digits = "".join(chance.choices("123456789", k=chance.choice([1, 3, 9, 15, 16, 17, 19, 20, 25])))
    point = chance.randrange(len(digits))
    fraction = f"{digits[:point] or 0}.{digits[point:]}"
    printed = repr(chance.random() * 10 ** chance.randint(-6, 12))
    return chance.choice(["", "-"]) + chance.choice([digits, digits, fraction, printed])


def test_no_order_of_numbers_changes_a_digit(daemon, write):
    chance = random.Random(10)
    names = [f"c{number}" for number in range(60)]
    sources = write(INFERRED + stream("copy", "SELECT * FROM STREAM(raw)"))
    pipeline = daemon.define(sources)
    written = [{name: random_number(chance) for name in names} for _ in range(4)]
    for number, row in enumerate(written):
        members = "".join(f', "{name}": {text}' for name, text in row.items())
        (sources.input / f"{number}.json").write_text(f'{{"id": {number}{members}}}\n')
        pipeline.update(refresh_selection=["raw"] if number in (1, 2) else [])
    for table in ("raw", "copy"):
        found = daemon.rows(f"SELECT _rescued_data, {', '.join(names)} FROM {table} ORDER BY id")
        for row, (rescued, *cells) in zip(written, found, strict=True):
            aside = json.loads(rescued or "{}", parse_float=str, parse_int=str)
            assert len(aside) < len(names) / 4
            for name, cell in zip(names, cells, strict=True):
                assert Decimal(cell or aside[name]) == Decimal(row[name]), name
