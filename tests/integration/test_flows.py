"""What declarations mean: sources, expectations, selections, and failures."""

import os
from collections import Counter

import pytest

from client import flow_states
from sources import NUMBERS, NUMBERS_FILE_BY_FILE, TOTAL, jobs_of, stream, view


def expectation_counts(pipeline, update):
    counts = Counter()
    for event in pipeline.daemon.events(pipeline, filter=f"update_id = '{update['update_id']}'"):
        quality = event["details"].get("flow_progress", {}).get("data_quality", {})
        counts["dropped"] += quality.get("dropped_records", 0)
        for expectation in quality.get("expectations", []):
            counts[expectation["name"], "passed"] += expectation["passed_records"]
            counts[expectation["name"], "failed"] += expectation["failed_records"]
    return dict(counts)


def test_a_stream_reads_each_file_once_in_slices(daemon, write):
    sources = write(NUMBERS_FILE_BY_FILE + stream("doubled", "SELECT n * 2 AS n FROM STREAM(numbers)"))
    for n in (1, 2, 3):
        sources.add([n])
    pipeline = daemon.define(sources)
    assert [job["rows_out"] for job in jobs_of(pipeline.update(), "numbers")] == [1, 1, 1]
    sources.add([4])
    assert [job["rows_in"] for job in jobs_of(pipeline.update(), "doubled")] == [1]
    pipeline.update()
    assert daemon.numbers("SELECT n FROM doubled ORDER BY n") == [2, 4, 6, 8]


def test_a_stream_of_csv_files_named_by_a_relative_path(daemon, write):
    options = "format => 'csv', header => true, schema => 'id INT, name STRING'"
    sources = write(stream("people", f"SELECT id, name FROM STREAM read_files('people', {options})"))
    (sources.root / "people").mkdir()
    (sources.root / "people" / "a.csv").write_text('id,name\n1,"Doe, Jane"\n')
    pipeline = daemon.define(sources)
    pipeline.update()
    (sources.root / "people" / "b.csv").write_text("id,name\n2,\n")
    pipeline.update()
    assert daemon.rows("SELECT * FROM people ORDER BY id") == [["1", "Doe, Jane"], ["2", None]]


def test_a_stream_joins_the_static_table_as_it_then_stands(daemon, write):
    sources = write(
        NUMBERS
        + view("label", "SELECT '${label}' AS text")
        + stream("labelled", "SELECT n, text FROM STREAM(numbers) CROSS JOIN label")
    )
    pipeline = daemon.define(sources, {"label": "old"})
    sources.add([1])
    pipeline.update()
    sources.add([2])
    pipeline.update(parameters={"label": "new"})
    assert daemon.rows("SELECT * FROM labelled ORDER BY n") == [["1", "old"], ["2", "new"]]


def test_a_pipeline_streams_another_pipelines_table(daemon, write):
    sources = write(NUMBERS, "writer")
    writer = daemon.define(sources)
    reader = daemon.define(write(stream("copied", "SELECT n FROM STREAM(numbers)"), "reader"))
    for n in (1, 2):
        sources.add([n])
        writer.update()
        reader.update()
    assert daemon.numbers("SELECT n FROM copied ORDER BY n") == [1, 2]


def test_a_table_belongs_to_one_pipeline(daemon, write):
    daemon.define(write(view("one", "SELECT 1 AS n"), "owner")).update()
    rival = daemon.define(write(view("one", "SELECT 2 AS n"), "rival"))
    update = rival.wait(rival.start())
    assert update["state"] == "FAILED"
    assert "main.default.one" in update["errors"][0]
    assert daemon.numbers("SELECT n FROM one") == [1]


@pytest.mark.parametrize(("declare", "source"), [(stream, "STREAM(numbers)"), (view, "numbers")])
def test_expectations_count_and_drop(daemon, write, declare, source):
    rules = "(CONSTRAINT small EXPECT (n < 3), CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW)"
    sources = write(NUMBERS + declare("checked", f"SELECT n FROM {source}", rules))
    sources.add([-1, None, 1, 2, 3])
    pipeline = daemon.define(sources)
    assert expectation_counts(pipeline, pipeline.update()) == {
        ("small", "passed"): 3,
        ("small", "failed"): 2,
        ("positive", "passed"): 3,
        ("positive", "failed"): 2,
        "dropped": 2,
    }
    assert daemon.numbers("SELECT n FROM checked ORDER BY n") == [1, 2, 3]


def test_a_failed_flow_skips_its_dependants_while_other_branches_finish(daemon, write):
    rule = "(CONSTRAINT positive EXPECT (n > 0) ON VIOLATION FAIL UPDATE)"
    sources = write(
        NUMBERS
        + stream("checked", "SELECT n FROM STREAM(numbers)", rule)
        + view("child", "SELECT max(n) AS n FROM checked")
        + view("grandchild", "SELECT n FROM child")
        + TOTAL
    )
    pipeline = daemon.define(sources)
    sources.add([1])
    pipeline.update()
    sources.add([5, -2])
    update = pipeline.wait(pipeline.start())

    assert update["state"] == "FAILED"
    assert flow_states(update) == {
        "numbers": "COMPLETED",
        "checked": "FAILED",
        "child": "SKIPPED",
        "grandchild": "SKIPPED",
        "total": "COMPLETED",
    }
    assert "positive" in update["errors"][0]
    assert len(jobs_of(update, "checked")) == 1, "bad data is no passing fault"
    assert daemon.numbers("SELECT n FROM checked") == [1]
    assert daemon.numbers("SELECT * FROM total") == [3, 4]
    info = daemon.call("GET", pipeline.route)
    assert (info["state"], info["health"]) == ("IDLE", "UNHEALTHY")
    errors = daemon.events(pipeline, filter="level = 'ERROR'")
    assert {event["origin"]["update_id"] for event in errors} == {update["update_id"]}


def test_selections_refresh_only_the_tables_named(daemon, write):
    sources = write(NUMBERS + TOTAL)
    pipeline = daemon.define(sources)
    sources.add([1])
    pipeline.update()
    sources.add([2])

    update = pipeline.update(refresh_selection=["numbers"])
    assert flow_states(update) == {"numbers": "COMPLETED", "total": "EXCLUDED"}
    assert daemon.numbers("SELECT * FROM total") == [1, 1]

    sources.add([3])
    update = pipeline.update(full_refresh_selection=["main.default.total"])
    assert [(job["flow"], job["lane"], job["strategy"]) for job in update["jobs"]] == [
        ("total", "heavy", "snapshot")
    ]
    assert daemon.numbers("SELECT * FROM total") == [2, 3]

    update = pipeline.wait(pipeline.start(refresh_selection=["nowhere"]))
    assert (update["state"], update["jobs"]) == ("FAILED", [])
    assert "nowhere" in update["errors"][0]


def test_a_full_refresh_applies_a_new_definition_to_old_files(daemon, write):
    sources = write(NUMBERS)
    sources.add([1, 2])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(NUMBERS.replace("SELECT *", "SELECT n * 10 AS n"))
    pipeline.update(full_refresh=True)
    assert daemon.numbers("SELECT n FROM numbers ORDER BY n") == [10, 20]


def test_validate_only_touches_no_table(daemon, write):
    sources = write(NUMBERS + TOTAL)
    sources.add([1])
    assert daemon.define(sources).update(validate_only=True)["jobs"] == []
    assert not daemon.has_table("numbers")


# In each, "@" stands just before the place that the caret must point at.
MISTAKES = {
    "syntax": (view("bad", "SELECT n FROM numbers WHERE n > @> 1"), ">"),
    "table": (view("bad", "SELECT n\n  FROM @nowhere"), "nowhere"),
    "column": (view("bad", "SELECT n,\n    @nothing FROM numbers"), "nothing"),
    "function": (view("bad", "SELECT @no_such_function(n) AS n FROM numbers"), "no_such_function"),
    "parameter": (view("bad", "SELECT @${unset} AS n FROM numbers"), "unset"),
    "cycle": (view("bad", "SELECT n FROM @bad"), "bad"),
}


@pytest.mark.parametrize("kind", MISTAKES)
def test_a_mistake_is_pointed_at_before_any_data_is_touched(daemon, write, kind):
    marked, culprit = NUMBERS + MISTAKES[kind][0], MISTAKES[kind][1]
    before = marked.partition("@")[0].split("\n")
    line, column = len(before), len(before[-1]) + 1
    sources = write(marked.replace("@", ""))
    sources.add([1])
    pipeline = daemon.define(sources)
    update = pipeline.wait(pipeline.start())

    assert (update["state"], update["jobs"]) == ("FAILED", [])
    heading, excerpt, caret = update["errors"][0].split("\n")[:3]
    assert f"tables.sql:{line}:{column}" in heading
    assert culprit in heading
    assert excerpt[caret.index("^") :] == marked.partition("@")[2].partition("\n")[0]
    assert list(daemon.data.glob("tables/**/*.parquet")) == []


def test_a_cycle_names_its_tables(daemon, write):
    pipeline = daemon.define(write(view("egg", "SELECT * FROM hen") + view("hen", "SELECT * FROM egg")))
    heading, _, caret = pipeline.wait(pipeline.start())["errors"][0].split("\n")[:3]
    assert all(word in heading for word in ("tables.sql:", "egg", "hen"))
    assert "^" in caret


def test_a_touched_file_changes_nothing_and_a_replaced_one_stops_the_flow(daemon, write):
    sources = write(NUMBERS)
    file = sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    os.utime(file, (0, 0))
    pipeline.update()
    file.write_text('{"n": 2}\n')
    assert f"{file} has changed since numbers read it" in pipeline.wait(pipeline.start())["errors"][0]
    assert daemon.numbers("SELECT n FROM numbers") == [1]


def error_of(pipeline, **request):
    update = pipeline.wait(pipeline.start(**request))
    assert update["state"] == "FAILED"
    return update["errors"][0]


@pytest.mark.parametrize("mishap", ["deleted", "emptied", "mistyped", "made a view"])
def test_a_full_refresh_that_would_lose_rows_must_be_forced(daemon, write, mishap):
    sources = write(NUMBERS)
    file = sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    if mishap == "emptied":
        file.write_text("")
    elif mishap == "mistyped":
        sources.file.write_text(NUMBERS.replace("${input}", "${input}s"))
    else:
        file.unlink()
    if mishap == "made a view":
        sources.file.write_text(
            NUMBERS.replace("STREAMING TABLE", "MATERIALIZED VIEW").replace("STREAM ", "")
        )
    assert "would lose rows" in error_of(pipeline, full_refresh=True)
    assert daemon.numbers("SELECT n FROM numbers") == [1]
    pipeline.update(full_refresh=True, force=True)
    assert daemon.numbers("SELECT n FROM numbers") == []


def test_a_mistyped_path_is_named_and_can_be_put_right(daemon, write):
    sources = write(NUMBERS.replace("${input}", "${input}s"))
    sources.add([1])
    pipeline = daemon.define(sources)
    assert f"{sources.input}s does not exist yet" in pipeline.update()["jobs"][0]["reason"]
    sources.file.write_text(NUMBERS)
    pipeline.update()
    assert daemon.numbers("SELECT n FROM numbers") == [1]


def test_a_renamed_table_is_not_read_by_its_old_name_unawares(daemon, write):
    sources = write(NUMBERS + TOTAL)
    pipeline = daemon.define(sources)
    pipeline.update()
    renamed = NUMBERS.replace("numbers", "figures")
    sources.file.write_text(renamed + TOTAL)
    assert "no longer defines the table" in error_of(pipeline)
    sources.file.write_text(renamed + TOTAL.replace("FROM numbers", "FROM main.default.numbers"))
    pipeline.update()


def test_a_table_moves_to_another_pipeline_with_its_checkpoint(daemon, write):
    old, new = write(NUMBERS, "old"), write(NUMBERS, "new")
    old.add([1])
    giver, taker = daemon.define(old), daemon.define(new, {"input": old.input})
    giver.update()
    assert "belongs to pipeline 'old'" in error_of(taker)
    old.file.write_text(view("other", "SELECT 1 AS one"))
    giver.update()
    old.add([2])
    assert [job["rows_out"] for job in taker.update()["jobs"]] == [1]
    daemon.call("DELETE", giver.route, drop_tables="true")
    assert daemon.numbers("SELECT n FROM numbers ORDER BY n") == [1, 2]


def test_a_failed_takeover_neither_holds_nor_drops_a_kept_table(daemon, write):
    sources = write(NUMBERS)
    sources.add([1])
    first = daemon.define(sources)
    first.update()
    daemon.call("DELETE", first.route)
    intruder = daemon.define(write(view("numbers", "SELECT 1 AS z"), "intruder"))
    assert "was a streaming table" in error_of(intruder)
    daemon.call("DELETE", intruder.route, drop_tables="true")
    daemon.define(sources).update()
    assert daemon.numbers("SELECT n FROM numbers VERSION AS OF 0") == [1]


def test_a_bad_value_names_the_definition_and_a_missing_file_the_remedy(daemon, write, data):
    sources = write(NUMBERS + view("inverse", "SELECT 1 / n AS i FROM numbers"))
    sources.add([0])
    assert error_of(daemon.define(sources)).startswith(f"inverse: {sources.file}:3: ")
    (file,) = (data / "tables" / "main" / "default" / "numbers").glob("*.parquet")
    file.unlink()
    assert f"{file} is missing" in daemon.execute("SELECT * FROM numbers")["status"]["error"]["message"]
