"""Columns come and types widen, and the tables downstream follow without a full refresh."""

import pytest

from sources import jobs_of, stream, view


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
