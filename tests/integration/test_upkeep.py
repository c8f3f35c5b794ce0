"""A table's history: time travel, compaction, log clean-up and vacuum."""

import json
from datetime import UTC, datetime

from client import upkeep_done, weir
from harness.daemon import wait_for
from sources import NUMBERS, jobs_of, stream, view

FORGETFUL = (
    "TBLPROPERTIES ('delta.checkpointInterval' = '2', 'delta.logRetentionDuration' = 'interval 0 days', "
    "'delta.deletedFileRetentionDuration' = 'interval 0 days', 'weir.compactAtFiles' = '2')"
)


def numbers_with(properties):
    return NUMBERS.replace("numbers AS", f"numbers {properties} AS")


def add_one_by_one(sources, pipeline, numbers, **request):
    for n in numbers:
        sources.add([n])
        pipeline.update(**request)


def log_entries(folder):
    return sorted((folder / "_delta_log").glob("*.json"))


def test_time_travel_by_version_and_by_time(daemon, write, data):
    sources = write(NUMBERS + view("total", "SELECT sum(n) AS s FROM numbers"))
    add_one_by_one(sources, daemon.define(sources), (1, 2, 3))
    assert [daemon.numbers(f"SELECT s FROM total VERSION AS OF {version}") for version in range(3)] == [
        [1],
        [3],
        [6],
    ]
    entry = log_entries(data / "tables" / "main" / "default" / "total")[1]
    time_ms = json.loads(entry.read_text().splitlines()[0])["commitInfo"]["timestamp"]
    moment = datetime.fromtimestamp(time_ms / 1000, UTC).isoformat()
    assert daemon.numbers(f"SELECT a.s, b.s FROM total TIMESTAMP AS OF '{moment}' a, total b") == [3, 6]
    for clause in ("VERSION AS OF 3", "TIMESTAMP AS OF '2001-01-01'"):
        assert (
            "keeps versions 0 to 2"
            in daemon.execute(f"SELECT * FROM total {clause}")["status"]["error"]["message"]
        )


def test_compaction_changes_nothing_for_readers_and_keeps_history(daemon, write):
    sources = write(
        NUMBERS
        + stream("copy", "SELECT * FROM STREAM(numbers)")
        + view("total", "SELECT sum(n) FROM numbers")
    )
    pipeline = daemon.define(sources)
    add_one_by_one(sources, pipeline, range(8))
    wait_for(lambda: upkeep_done(pipeline).count("compact") == 2, "both streams to be compacted")
    assert {job["strategy"] for job in pipeline.update()["jobs"]} == {"skip"}
    add_one_by_one(sources, pipeline, [8])
    assert daemon.numbers("SELECT n FROM copy ORDER BY n") == list(range(9))
    assert daemon.numbers("SELECT * FROM total") == [36]
    assert daemon.numbers("SELECT count(*) FROM numbers VERSION AS OF 2") == [3]


def test_vacuum_and_log_clean_up_follow_the_retention(daemon, write, data):
    sources = write(numbers_with(FORGETFUL))
    add_one_by_one(sources, daemon.define(sources), range(10))
    folder = data / "tables" / "main" / "default" / "numbers"
    wait_for(
        lambda: len(list(folder.glob("*.parquet"))) == 1 and len(log_entries(folder)) <= 2, "old files to go"
    )
    assert daemon.numbers("SELECT sum(n) FROM numbers") == [45]
    assert (
        "no such version"
        in daemon.execute("SELECT * FROM numbers VERSION AS OF 1")["status"]["error"]["message"]
    )


def test_vacuum_keeps_what_lagging_readers_need(daemon, write):
    readers = stream("copy", "SELECT * FROM STREAM(numbers)") + view("total", "SELECT sum(n) FROM numbers")
    sources = write(numbers_with(FORGETFUL) + readers)
    pipeline = daemon.define(sources)
    add_one_by_one(sources, pipeline, [0])
    add_one_by_one(sources, pipeline, range(1, 10), refresh_selection=["numbers"])
    wait_for(lambda: "compact" in upkeep_done(pipeline), "a compaction")
    assert [job["strategy"] for job in jobs_of(pipeline.update(), "total")] == ["merge"]
    assert daemon.numbers("SELECT n FROM copy ORDER BY n") == list(range(10))
    assert daemon.numbers("SELECT * FROM total") == [45]


def test_an_unreadable_retention_is_refused(write):
    sources = write(numbers_with("TBLPROPERTIES ('delta.logRetentionDuration' = 'a month')"))
    refusal = weir("validate", sources.root, "--set", f"input={sources.input}", status=1).stderr
    assert "delta.logRetentionDuration must be a duration" in refusal
