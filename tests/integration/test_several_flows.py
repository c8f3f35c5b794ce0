"""Several flows into one table: backfills, checkpoints and full refreshes."""

import pytest

from client import flow_states
from harness.daemon import wait_for
from sources import NUMBERS, jobs_of, stream, view

TARGET = "CREATE OR REFRESH STREAMING TABLE target;\n"


def flow(name, query, once=""):
    return f"CREATE FLOW {name} AS INSERT {once} INTO target BY NAME {query};\n"


EVENS = flow("evens", "SELECT n, 'even' AS kind FROM STREAM(numbers) WHERE n % 2 = 0")
ODDS = flow("odds", "SELECT n > 1 AS is_large, CAST(n AS INT) AS N FROM STREAM(numbers) WHERE n % 2 = 1")
BACKFILL = flow("history", "SELECT -1 AS n, 'old' AS era", "ONCE")


def outcome(pipeline, **request):
    return pipeline.wait(pipeline.start(**request))


def errors(pipeline, **request):
    update = outcome(pipeline, **request)
    assert update["state"] == "FAILED"
    return "\n".join(update["errors"])


def stored(daemon):
    return daemon.numbers("SELECT n FROM target ORDER BY n")


def test_flows_share_columns_by_name_and_each_keeps_its_place(daemon, write):
    sources = write(EVENS + NUMBERS + TARGET + view("total", "SELECT sum(n) AS n FROM target"))
    sources.add([1, 2])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(sources.file.read_text() + ODDS + BACKFILL)
    sources.add([3, 4])
    assert set(flow_states(pipeline.update())) == {"numbers", "evens", "odds", "history", "total"}
    assert daemon.rows("SELECT n, kind, is_large, era FROM target ORDER BY n") == [
        ["-1", None, None, "old"],
        ["1", None, "false", None],
        ["2", "even", None, None],
        ["3", None, "true", None],
        ["4", "even", None, None],
    ]
    assert daemon.numbers("SELECT n FROM total") == [9]

    sources.file.write_text(sources.file.read_text().replace(BACKFILL, ""))
    sources.add([5, 6])
    pipeline.update()
    assert stored(daemon) == [-1, 1, 2, 3, 4, 5, 6]
    assert daemon.rows("SELECT era FROM target WHERE n = -1") == [["old"]]


def test_a_backfill_runs_once_and_again_after_a_full_refresh(daemon, write):
    sources = write(NUMBERS + TARGET + flow("copy", "SELECT n FROM numbers ORDER BY n LIMIT 2", "ONCE"))
    sources.add([5, 6, 7])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.add([1])
    sources.file.write_text(sources.file.read_text().replace("LIMIT 2", "LIMIT 3"))
    assert [job["strategy"] for job in jobs_of(pipeline.update(), "copy")] == ["skip"]
    assert stored(daemon) == [5, 6]
    pipeline.update(full_refresh_selection=["target"])
    assert stored(daemon) == [1, 5, 6]


def test_a_full_refresh_is_refused_once_a_backfills_file_is_gone(daemon, write):
    files = "read_files('${input}', format => 'json', schema => 'n INT')"
    sources = write(TARGET + flow("old", f"SELECT * FROM {files}", "ONCE"))
    first = sources.add([1])
    sources.add([2])
    pipeline = daemon.define(sources)
    pipeline.update()
    first.unlink()
    assert f"{first} was read, and is gone" in errors(pipeline, full_refresh=True)
    pipeline.update(full_refresh=True, force=True)
    assert stored(daemon) == [2]


def test_a_full_refresh_swaps_once_or_not_at_all(daemon, write):
    risky = flow("risky", "SELECT 100 DIV (n - ${bad}) AS n FROM STREAM(numbers) WHERE n = 1")
    sources = write(NUMBERS + TARGET + EVENS + risky + BACKFILL)
    for numbers in ([1, 2], [4], [6]):
        sources.add(numbers)
    pipeline = daemon.define(sources, {"bad": "0", "weir.sliceRows": "1"})
    pipeline.update(full_refresh=True)
    assert stored(daemon) == [-1, 2, 4, 6, 100]
    log = daemon.data / "tables/main/default/target/_delta_log"
    versions = len(list(log.glob("*.json")))

    assert "risky" in errors(pipeline, full_refresh_selection=["target"], parameters={"bad": "1"})
    assert stored(daemon) == [-1, 2, 4, 6, 100]
    update = pipeline.update(full_refresh_selection=["evens"], parameters={"bad": "-1"})
    assert flow_states(update)["numbers"] == "EXCLUDED"
    assert stored(daemon) == [-1, 2, 4, 6, 50]
    assert len(list(log.glob("*.json"))) == versions + 1


def test_a_renamed_flow_does_not_add_its_rows_again(daemon, write):
    query = "SELECT n FROM STREAM(numbers)"
    sources = write(NUMBERS + stream("target", query))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(NUMBERS + TARGET + flow("renamed", query))
    assert "would add again what the flow target" in errors(pipeline)
    sources.file.write_text(NUMBERS + TARGET + flow("target", query))
    sources.add([2])
    pipeline.update()
    assert stored(daemon) == [1, 2]


def test_a_reset_checkpoint_reads_again_and_keeps_the_rows(daemon, write):
    sources = write(NUMBERS + TARGET + EVENS + ODDS)
    sources.add([1, 2])
    pipeline = daemon.define(sources)
    pipeline.update()
    pipeline.update(reset_checkpoint_selection=["odds"])
    assert stored(daemon) == [1, 1, 2]
    pipeline.update(reset_checkpoint_selection=["main.default.numbers"])
    pipeline.update()
    assert stored(daemon) == [1, 1, 1, 2, 2]
    assert "no such flow" in errors(pipeline, reset_checkpoint_selection=["target"])


def test_a_table_that_nothing_feeds_is_empty_until_a_flow_comes(daemon, write):
    table = "CREATE STREAMING TABLE target (n BIGINT, kind STRING);\n"
    sources = write(NUMBERS + table + stream("copy", "SELECT * FROM STREAM(target)"))
    sources.add([2])
    pipeline = daemon.define(sources)
    pipeline.update()
    assert stored(daemon) == []
    sources.file.write_text(sources.file.read_text() + EVENS)
    pipeline.update()
    assert daemon.rows("SELECT * FROM copy") == [["2", "even"]]


def test_flows_share_one_run_of_identity_values(daemon, write):
    columns = "id BIGINT NOT NULL GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), n BIGINT"
    table = f"CREATE STREAMING TABLE target ({columns}, kind STRING, is_large BOOLEAN);\n"
    sources = write(NUMBERS + table + EVENS + ODDS)
    pipeline = daemon.define(sources)
    for start in (0, 3000):
        sources.add(range(start, start + 3000))
        pipeline.update()
    assert daemon.numbers("SELECT count(DISTINCT id), min(id), max(id) FROM target") == [6000, 10, 30005]


def test_compaction_keeps_a_column_that_only_a_later_flow_gives(daemon, write):
    table = "CREATE STREAMING TABLE target TBLPROPERTIES ('weir.compactAtFiles' = '2');\n"
    sources = write(NUMBERS + table + EVENS)
    sources.add([2])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(NUMBERS + table + BACKFILL)
    pipeline.update()
    events = "event_type = 'maintenance_progress'"
    wait_for(lambda: "compact" in str(daemon.events(pipeline, filter=events)), "a compaction")
    assert daemon.rows("SELECT * FROM target ORDER BY n") == [["-1", None, "old"], ["2", "even", None]]


def test_rows_are_not_appended_to_groups_nor_lost_to_a_view(daemon, write):
    sources = write(NUMBERS + TARGET + flow("counts", "SELECT count(*) AS n FROM STREAM(numbers)"))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(NUMBERS + TARGET + BACKFILL)
    assert "Run a full refresh of target" in errors(pipeline)
    sources.file.write_text(NUMBERS + view("target", "SELECT 7 AS n"))
    assert "this was a streaming table" in errors(pipeline)
    assert stored(daemon) == [1]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE STREAMING TABLE target (n);", "nothing feeds this streaming table"),
        (EVENS, "`target` is none"),
        (view("target", "SELECT 1 AS n") + EVENS, "`target` is none"),
        (TARGET + EVENS + EVENS, "the flow `evens` is already defined"),
        (TARGET + flow("f", "SELECT n FROM numbers"), "put STREAM before its source, or run it ONCE"),
        (TARGET + flow("f", "SELECT n FROM STREAM(numbers)", "ONCE"), "a ONCE flow takes a batch query"),
        (TARGET + EVENS + flow("f", "SELECT 'x' AS n", "ONCE"), "gives `n` as STRING, but another flow"),
        (TARGET + EVENS + flow("f", "SELECT DISTINCT n FROM STREAM(numbers)"), "needs a table of its own"),
        (TARGET + flow("f", "SELECT n FROM STREAM(target)"), "reads itself"),
        (
            TARGET + EVENS + "APPLY CHANGES INTO target FROM STREAM(numbers) KEYS (n) SEQUENCE BY n",
            "AUTO CDC and append flows cannot share a table",
        ),
    ],
)
def test_unfit_flows_are_refused(daemon, write, sql, message):
    assert message in errors(daemon.define(write(NUMBERS + sql)), validate_only=True)
