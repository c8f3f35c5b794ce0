"""Files without a schema: the types that they get, and the ones that they must not."""

import json

import pytest

from client import flow_states, weir
from sources import jobs_of, stream, view


def raw(options="", name="raw"):
    return stream(name, f"SELECT * FROM STREAM read_files('${{input}}'{options and ', '}{options})")


def types(daemon, table):
    columns = daemon.execute(f"SELECT * FROM {table}")["manifest"]["schema"]["columns"]
    return {column["name"]: column["type_text"] for column in columns if column["name"] != "_rescued_data"}


def put(sources, name, text):
    path = sources.input / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def error_of(pipeline):
    update = pipeline.wait(pipeline.start())
    assert update["state"] == "FAILED"
    return json.dumps(update)


JSON_COLUMNS = {
    "whole": (["1", "null"], "BIGINT"),
    "mixed": (["1", "2.5"], "DOUBLE"),
    "printed_double": (["0.30000000000000004", "1e-7"], "DOUBLE"),
    "long_id": (["9007199254740993", "1"], "BIGINT"),
    "long_id_and_fraction": (["9007199254740993", "0.5"], "DECIMAL(21,1)"),
    "beyond_bigint": (["9223372036854775808", "1"], "DECIMAL(20,0)"),
    "long_fraction": (["0.12345678901234567890", "1"], "DECIMAL(38,20)"),
    "beyond_decimal": (["1" * 40, "1"], "STRING"),
    "quoted": (['"007"', '"2026-01-31"'], "STRING"),
    "number_or_text": (["1", '"a"'], "STRING"),
    "flag": (["true", "false"], "BOOLEAN"),
    "never": (["null", "null"], "STRING"),
    "nested": (
        ['{"b":[1],"a":{"x":true}}', '{"b":[2.5]}'],
        "STRUCT<a: STRUCT<x: BOOLEAN>, b: ARRAY<DOUBLE>>",
    ),
    "object_or_list": (['{"a":1}', "[1]"], "STRING"),
    "empty": (["[]", "[]"], "ARRAY<STRING>"),
}


def test_json_gets_the_plainest_types_that_keep_every_digit(daemon, write):
    sources = write(raw())
    lines = [",".join(f'"{name}":{values[i]}' for name, (values, _) in JSON_COLUMNS.items()) for i in (0, 1)]
    put(sources, "a.json", f'{{{lines[0]}}}\n{{"whole":"broken","ghost":1\n{{{lines[1]}}}\n')
    daemon.define(sources).update()
    found = {name: text.replace(" ", "") for name, text in types(daemon, "raw").items()}
    assert found == {name: expected.replace(" ", "") for name, (_, expected) in JSON_COLUMNS.items()}
    assert daemon.rows(
        "SELECT long_id_and_fraction, beyond_bigint, long_fraction, quoted FROM raw WHERE flag"
    ) == [["9007199254740993.0", "9223372036854775808", "0.12345678901234567890", "007"]]
    assert daemon.numbers("SELECT count(*), count(_rescued_data) FROM raw") == [2, 0]
    assert daemon.rows("SELECT kind, line, record FROM raw_quarantine") == [
        ["malformed", "2", '{"whole":"broken","ghost":1']
    ]


CSV_COLUMNS = {
    "id": (["1", "2"], "BIGINT", ["1", "2"]),
    "zip": (["94105", "02134"], "STRING", ["94105", "02134"]),
    "phone": (["+4930123456", "+15551234"], "STRING", ["+4930123456", "+15551234"]),
    "part": (["12E3", "34E5"], "STRING", ["12E3", "34E5"]),
    "card": (["12345678901234567890", "1"], "DECIMAL(20,0)", ["12345678901234567890", "1"]),
    "price": (["1.234,5", "2,25"], "DOUBLE", ["1234.5", "2.25"]),
    "thousands": (["1.234", "12"], "BIGINT", ["1234", "12"]),
    "day": (["31.01.2026", "01.02.2026"], "DATE", ["2026-01-31", "2026-02-01"]),
    "at": (
        ["2026-01-31", "2026-01-31T10:00:00+02:00"],
        "TIMESTAMP",
        ["2026-01-31 00:00:00", "2026-01-31 08:00:00"],
    ),
    "ok": (["TRUE", "false"], "BOOLEAN", ["true", "false"]),
    "name": (["Nan", "Inf"], "STRING", ["Nan", "Inf"]),
    "address": (["10.100.100.100", "1.2.3"], "STRING", ["10.100.100.100", "1.2.3"]),
}


def test_csv_is_not_misread(daemon, write):
    sources = write(raw())
    rows = [CSV_COLUMNS, *zip(*(written for written, _, _ in CSV_COLUMNS.values()), strict=True)]
    put(sources, "a.csv", "".join(";".join(row) + "\r\n" for row in rows))
    daemon.define(sources).update()
    assert types(daemon, "raw") == {name: expected for name, (_, expected, _) in CSV_COLUMNS.items()}
    as_text = ", ".join(f"string(`{name}`)" for name in CSV_COLUMNS)
    read = daemon.rows(f"SELECT {as_text} FROM raw ORDER BY id")
    assert list(map(list, zip(*read, strict=True))) == [values for _, _, values in CSV_COLUMNS.values()]


def test_dates_that_can_be_read_in_two_ways_stay_text_with_advice(daemon, write):
    sources = write(raw())
    put(sources, "a.csv", "id,day\n1,01/02/2026\n2,03/04/2026\n")
    (job,) = jobs_of(daemon.define(sources).update(), "raw", "COMPLETED")
    assert types(daemon, "raw")["day"] == "STRING"
    assert "`day`" in job["warning"]
    assert "dateFormat" in job["warning"]


def test_files_that_spell_a_header_differently_share_its_column(daemon, write):
    sources = write(raw())
    put(sources, "a.csv", "order_id,Größe\n1,2\n")
    pipeline = daemon.define(sources)
    pipeline.update()
    put(sources, "b.csv", "GRÖßE,Order ID\n4,3\n")
    pipeline.update()
    assert daemon.rows("SELECT * FROM raw ORDER BY 1") == [["1", "2", None], ["3", "4", None]]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("cloud_files('${input}', 'json')", ["STRING", "STRING", "STRING"]),
        (
            "cloud_files('${input}', 'json', map('cloudFiles.inferColumnTypes', 'true'))",
            ["STRING", "STRUCT<n:BIGINT>", "BIGINT"],
        ),
        (
            "STREAM read_files('${input}', inferColumnTypes => false, schemaHints => 'n INT')",
            ["STRING", "STRING", "INT"],
        ),
        (
            "STREAM read_files('${input}', format => 'json', primitivesAsString => true)",
            ["STRING", "STRUCT<n:STRING>", "STRING"],
        ),
        (
            "STREAM read_files('${input}', format => 'json', inferTimestamp => true)",
            ["TIMESTAMP", "STRUCT<n:BIGINT>", "BIGINT"],
        ),
        (
            "STREAM read_files('${input}', schemaHints => "
            "'geo.n DECIMAL(3,1), `m` MAP<STRING, ARRAY<INT>>, AT DATE')",
            ["DATE", "STRUCT<n:DECIMAL(3,1)>", "BIGINT", "MAP<STRING,ARRAY<INT>>"],
        ),
    ],
)
def test_options_steer_the_types(daemon, write, call, expected):
    sources = write(stream("raw", f"SELECT * FROM {call}"))
    sources.add_rows([{"n": 1, "geo": {"n": 2}, "at": "2026-01-31T10:00:00Z"}])
    daemon.define(sources).update()
    assert [text.replace(" ", "") for text in types(daemon, "raw").values()] == expected


def test_folders_become_columns_with_or_without_a_schema(daemon, write):
    sources = write(raw() + raw("schema => 'n INT'", "typed") + raw("format => 'text'", "lines"))
    put(sources, "day=2026-01-31/shop=007/hour=9/a.json", '{"n":1}\n')
    daemon.define(sources).update()
    folders = {"day": "DATE", "shop": "STRING", "hour": "BIGINT"}
    assert list(types(daemon, "raw").items()) == [("n", "BIGINT"), *folders.items()]
    assert types(daemon, "lines") == {"value": "STRING", **folders}
    assert daemon.rows("SELECT * FROM typed") == [["1", "2026-01-31", "007", "9"]]


def test_the_schema_outlives_its_files_until_a_full_refresh(daemon, write):
    sources = write(raw())
    first = sources.add_rows([{"n": "one", "old": 1}])
    pipeline = daemon.define(sources)
    pipeline.update()
    first.unlink()
    sources.file.write_text(raw() + view("olds", "SELECT sum(old) FROM raw"))
    pipeline.update()
    assert daemon.numbers("SELECT * FROM olds") == [1]
    sources.add_rows([{"n": 2}])
    sources.file.write_text(raw())
    pipeline.update()
    assert types(daemon, "raw") == {"n": "STRING", "old": "BIGINT"}
    pipeline.update(full_refresh=True, force=True)
    assert types(daemon, "raw") == {"n": "BIGINT"}


def test_a_query_may_name_a_column_that_only_one_late_file_has(daemon, write):
    sources = write(stream("raw", "SELECT n, rare FROM STREAM read_files('${input}')"))
    for n in range(130):
        sources.add_rows([{"n": n, "rare": 7} if n == 65 else {"n": n}])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.add_rows([{"n": 0, "later": 8}])
    sources.file.write_text(stream("raw", "SELECT n, rare, later FROM STREAM read_files('${input}')"))
    pipeline.update()
    assert daemon.numbers("SELECT count(*), sum(rare), sum(later) FROM raw") == [131, 7, 8]


def test_a_view_over_files_follows_their_columns(daemon, write):
    sources = write(view("shops", "SELECT * FROM read_files('${input}', format => 'csv')"))
    put(sources, "shops.csv", "id,size\n1,big\n")
    pipeline = daemon.define(sources)
    pipeline.update()
    assert [job["strategy"] for job in pipeline.update()["jobs"]] == ["skip"]
    put(sources, "shops.csv", "id,size,open\n1,2.5,true\n")
    pipeline.update()
    assert daemon.rows("SELECT * FROM shops") == [["1", "2.5", "true", None]]
    assert types(daemon, "shops") == {"id": "BIGINT", "size": "DOUBLE", "open": "BOOLEAN"}


@pytest.mark.parametrize(
    ("mode", "columns", "rescued"),
    [
        ("addNewColumnsWithTypeWidening", {"n": "DOUBLE", "tag": "STRING"}, None),
        ("addNewColumns", {"n": "BIGINT", "tag": "STRING"}, {"n": 2.5}),
        ("rescue", {"n": "BIGINT"}, {"n": 2.5, "tag": "x"}),
    ],
)
def test_evolution_modes_that_lose_nothing(daemon, write, mode, columns, rescued):
    sources = write(raw(f"schemaEvolutionMode => '{mode}'"))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    file = sources.add_rows([{"n": 2.5, "tag": "x"}])
    pipeline.update()
    assert types(daemon, "raw") == columns
    found = [json.loads(text) for (text,) in daemon.rows("SELECT _rescued_data FROM raw") if text]
    assert found == ([{**rescued, "_file_path": str(file)}] if rescued else [])


def test_the_mode_none_ignores_new_columns(daemon, write):
    sources = write(raw("schemaEvolutionMode => 'none'"))
    pipeline = daemon.define(sources)
    for row in ({"n": 1}, {"n": 2, "tag": "x"}, {"n": 2.5}):
        sources.add_rows([row])
        pipeline.update()
    assert daemon.rows("SELECT * FROM raw ORDER BY n") == [["1"], ["2"]]
    assert daemon.rows("SELECT record FROM raw_quarantine") == [['{"n": 2.5}']]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("schemaHints => 'geo.a INT'", "schemaHints => 'geo.a INT, geo.b INT'"),
        ("schema => 'geo STRUCT<a INT>'", "schema => 'geo STRUCT<a INT, b INT>'"),
    ],
)
def test_fail_on_new_columns_stops_until_the_column_is_named(daemon, write, before, after):
    mode = "schemaEvolutionMode => 'failOnNewColumns', "
    sources = write(raw(mode + before))
    sources.add_rows([{"geo": {"a": 1}}])
    pipeline = daemon.define(sources)
    pipeline.update()
    file = sources.add_rows([{"geo": {"a": 2, "b": 3}}])
    assert f"{file} has the new column `geo.b`" in error_of(pipeline)
    sources.file.write_text(raw(mode + after))
    pipeline.update()
    assert daemon.rows("SELECT geo.a, geo.b FROM raw ORDER BY 1") == [["1", None], ["2", "3"]]


def test_tables_wait_for_the_first_file(daemon, write):
    sources = write(
        "CREATE TEMPORARY VIEW arriving AS SELECT * FROM STREAM read_files('${input}');"
        + stream("raw", "SELECT * FROM STREAM(arriving)")
        + stream("sums", "SELECT sum(n) AS n FROM STREAM(raw)")
        + view("total", "SELECT sum(n) AS n FROM raw")
        + view("rejected", "SELECT count(*) FROM raw_quarantine")
        + view("other", "SELECT 1 AS one")
    )
    pipeline = daemon.define(sources)
    for _ in range(2):
        update = pipeline.update()
        assert set(flow_states(update).values()) == {"COMPLETED"}
        assert f"waits for the first record in {sources.input}" in jobs_of(update, "raw")[0]["warning"]
        assert "waits for main.default.raw" in jobs_of(update, "total")[0]["warning"]
        assert {job["lane"] for job in update["jobs"] if job["flow"] != "other"} == {"light"}
    assert daemon.numbers("SELECT * FROM other") == [1]
    put(sources, "bad.json", "{oops\n")
    assert "bad.json" in jobs_of(pipeline.update(), "raw")[0]["warning"]
    for n in (1, 2):
        sources.add([n])
        pipeline.update()
    assert daemon.numbers("SELECT * FROM sums, total, rejected") == [3, 3, 1]


def test_validate_checks_a_query_against_the_files(write):
    sources = write(raw() + view("total", "SELECT sum(quantity) FROM raw"))
    arguments = ("validate", sources.root, "--set", f"input={sources.input}")
    assert "waits for the first record" in "".join(weir(*arguments).stdout)
    sources.add_rows([{"quantty": 1}])
    assert "quantty" in weir(*arguments, status=1).stderr
    sources.add_rows([{"quantity": 1}])
    assert "is valid: 2 flows" in weir(*arguments).stdout


def test_units_totals_and_spare_separators_shape_no_column(daemon, write):
    sources = write(raw())
    put(sources, "a.csv", ";id;mass;\n;;kg;\n;1;1,5;\n;2;2;\n;Total;3,5;")
    pipeline = daemon.define(sources)
    pipeline.update()
    assert types(daemon, "raw") == {"id": "BIGINT", "mass": "DOUBLE"}
    assert daemon.numbers("SELECT line FROM raw_quarantine ORDER BY line") == [2, 5]
    put(sources, "b.csv", ";id;mass;\n;3;1;7\n")
    pipeline.update()
    assert daemon.numbers("SELECT count(*), sum(_c3) FROM raw") == [3, 7]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"id;name\n1;M\xfcller\n", "windows-1252"), (b"1,a\n2,b\n", "header => true"), (b"PK\3\4\0\0", "ZIP")],
)
def test_a_first_file_that_cannot_be_read_fails_its_flow(daemon, write, content, cause):
    sources = write(raw())
    put(sources, "a.csv", "").write_bytes(content)
    pipeline = daemon.define(sources)
    assert cause in error_of(pipeline)
    put(sources, "a.csv", "id\n1\n")
    pipeline.update()
    assert daemon.numbers("SELECT id FROM raw") == [1]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.parquet", b"PAR1"), ("a.csv.gz", b"\x1f\x8b\x08"), ("a.json", b'[{"a"'), ("a.csv.zst", b"(\xb5")],
)
def test_half_a_first_file_is_waited_for(daemon, write, name, start):
    sources = write(raw())
    put(sources, name, "").write_bytes(start)
    assert "waits for the first record" in jobs_of(daemon.define(sources).update(), "raw")[0]["warning"]


@pytest.mark.parametrize("old", ["", "1,a\n2,b\n"])
def test_a_stream_that_waits_for_its_columns_has_begun(daemon, write, old):
    sources = write(raw("includeExistingFiles => false"))
    put(sources, "old.csv", old)
    pipeline = daemon.define(sources)
    pipeline.update()
    put(sources, "new.csv", "id\n1\n")
    for full_refresh in (False, True):
        pipeline.update(full_refresh=full_refresh)
        assert daemon.numbers("SELECT id FROM raw") == [1]
