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
