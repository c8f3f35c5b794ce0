"""window(), WATERMARK, and the options of a table's stream."""

import json
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from sources import NUMBERS, NUMBERS_FILE_BY_FILE, jobs_of, stream, view

START = datetime(2024, 1, 1)
EVENTS = stream(
    "events",
    "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'ts TIMESTAMP, k INT',"
    " maxFilesPerTrigger => 1)",
)
MARKED = "STREAM(events) WATERMARK ts DELAY OF INTERVAL 2 MINUTES"


def at(*minutes, k=0):
    return [{"ts": m if m is None else str(START + timedelta(minutes=m)), "k": k} for m in minutes]


def counts(source=MARKED, window="window(ts, '5 minutes')", rest=""):
    return f"SELECT minute(window.start) AS start, count(*) AS n FROM {source} {rest} GROUP BY {window}"


def test_a_window_is_appended_once_and_late_rows_are_quarantined(daemon, write):
    sources = write(EVENTS + stream("counts", counts()) + stream("copy", "SELECT * FROM STREAM(counts)"))
    sources.add_rows(at(0, 4, 6))
    pipeline = daemon.define(sources)
    pipeline.update()
    assert daemon.numbers("SELECT * FROM counts") == []
    sources.add_rows(at(1, 7))
    pipeline.update()
    assert daemon.numbers("SELECT * FROM counts") == [0, 3]
    sources.add_rows(at(2, 5, None, 12))
    pipeline.update()
    assert daemon.numbers("SELECT * FROM copy ORDER BY start") == [0, 3, 5, 3]
    no_time, late = daemon.rows("SELECT reason, record FROM counts_quarantine ORDER BY reason")
    assert "its time is NULL" in no_time[0]
    assert late[0].endswith("watermark at 2024-01-01 00:05:00")
    assert json.loads(late[1])["ts"].startswith("2024-01-01T00:02:00")

    pipeline.update(full_refresh_selection=["counts", "copy"])
    assert daemon.numbers("SELECT * FROM copy ORDER BY start") == [0, 4, 5, 3]
    assert daemon.numbers("SELECT count(*) FROM counts_quarantine") == [1]


def test_the_order_of_a_backlog_makes_no_row_late(daemon, write):
    sources = write(EVENTS + stream("counts", counts(rest="WHERE ts IS NOT NULL")))
    for minutes in ([50], [1, None], [21], [2]):
        sources.add_rows(at(*minutes))
    update = daemon.define(sources, {"weir.sliceRows": "1"}).update()
    assert len(jobs_of(update, "counts")) == 4
    assert daemon.numbers("SELECT * FROM counts ORDER BY start") == [0, 2, 20, 1]
    assert daemon.numbers("SELECT count(*) FROM counts_quarantine") == [0]


@pytest.mark.parametrize("kind", ["TIMESTAMP", "TIMESTAMP_NTZ"])
def test_sliding_windows_account_for_every_row(daemon, write, kind):
    source = f"STREAM events WATERMARK CAST(ts AS {kind}) AS t DELAY OF INTERVAL 3 MINUTES AS e"
    query = (
        f"SELECT timestampdiff(MINUTE, {kind} '{START}', window.start) AS start, e.k, count(*) AS n"
        f" FROM {source} GROUP BY window(e.t, '7 minutes', '3 minutes', '1 minute'), k"
    )
    sources = write(EVENTS + stream("counts", query))
    pipeline = daemon.define(sources)
    chance, kept, late, watermark = random.Random(4), Counter(), 0, -100
    for now in range(10, 70, 12):
        rows = [(now + chance.randint(-20, 5), chance.randint(0, 1)) for _ in range(30)]
        sources.add_rows(at(minute, k=k)[0] for minute, k in rows)
        pipeline.update()
        for minute, k in rows:
            for start in (start for start in range(minute - 6, minute + 1) if start % 3 == 1):
                late += start + 7 <= watermark
                kept[start, k] += start + 7 > watermark
        watermark = max(watermark, max(rows)[0] - 3)
    closed = [
        n for key, count in sorted(kept.items()) if count and key[0] + 7 <= watermark for n in (*key, count)
    ]
    assert daemon.numbers("SELECT * FROM counts ORDER BY start, k") == closed
    assert daemon.numbers("SELECT count(*) FROM counts_quarantine") == [late]
    assert late > 0


def test_windowed_flows_share_a_table(daemon, write):
    def flow(name, k):
        query = (
            f"SELECT '{name}' AS name, window, median(k) AS k FROM {MARKED} WHERE k = {k}"
            " GROUP BY window(ts, '5 minutes') HAVING count(*) > 1"
        )
        return f"CREATE FLOW {name} AS INSERT INTO both BY NAME {query};\n"

    sources = write(EVENTS + "CREATE STREAMING TABLE both;\n" + flow("one", 1) + flow("two", 2))
    sources.add_rows(at(0, k=1) + at(1, 5, k=2))
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.add_rows(at(2, 30, k=1) + at(3, 30, k=2))
    pipeline.update()
    assert daemon.numbers("SELECT CAST(k AS INT), minute(window.end) FROM both ORDER BY name") == [1, 5, 2, 5]


def test_without_a_watermark_every_window_follows_its_rows(daemon, write):
    sources = write(EVENTS + stream("open", counts("STREAM(events)")) + view("batch", counts("events")))
    pipeline = daemon.define(sources)
    for minutes in ([0, 31, None], [4]):
        sources.add_rows(at(*minutes))
        pipeline.update()
    for table in ("open", "batch"):
        assert daemon.numbers(f"SELECT * FROM {table} ORDER BY start") == [0, 2, 30, 1]
    assert daemon.rows("SELECT k, window(ts, '1 day') FROM events WHERE minute(ts) = 31") == [
        ["0", '{"start":"2024-01-01T00:00:00.000Z","end":"2024-01-02T00:00:00.000Z"}']
    ]


def test_skip_change_commits_passes_over_updates(daemon, write):
    reader = stream("reader", "SELECT n FROM STREAM(groups) ${options}")
    sources = write(
        NUMBERS + stream("groups", "SELECT n, count(*) AS c FROM STREAM(numbers) GROUP BY n") + reader
    )
    sources.add([1])
    pipeline = daemon.define(sources, {"options": "WITH (SKIPCHANGECOMMITS)"})
    pipeline.update()
    sources.add([1])
    failed = pipeline.wait(pipeline.start(parameters={"options": ""}))
    assert "WITH (skipChangeCommits) would pass over it" in failed["errors"][0]
    sources.add([2])
    pipeline.update()
    assert daemon.numbers("SELECT n FROM reader ORDER BY n") == [1, 2]
    assert "passed over 1 commit" in str(daemon.events(pipeline))


def test_a_stream_starts_where_its_options_say(daemon, write):
    starts = {
        "zero": "startingVersion 0, maxFilesPerTrigger = 2",
        "second": "startingVersion = 1",
        "latest": "'startingVersion' = 'latest'",
        "past": "startingTimestamp = '2020-01-01', maxBytesPerTrigger = '1b'",
        "future": "startingTimestamp = '2999-01-01'",
    }
    readers = [stream(name, f"SELECT * FROM STREAM numbers WITH ({how}) n") for name, how in starts.items()]
    sources = write(NUMBERS_FILE_BY_FILE + "".join(readers))
    for n in (1, 2, 4):
        sources.add([n])
    pipeline = daemon.define(sources)
    update = pipeline.update()
    assert [[job["rows_out"] for job in jobs_of(update, name)] for name in ("zero", "past")] == [
        [2, 1],
        [1, 1, 1],
    ]
    sources.add([8])
    pipeline.update()
    assert [daemon.numbers(f"SELECT sum(n) FROM {name}")[0] for name in starts] == [15, 14, 8, 15, 8]

    sources.file.write_text(
        NUMBERS_FILE_BY_FILE + stream("far", "SELECT * FROM STREAM(numbers) WITH (startingVersion 99)")
    )
    assert "cannot start at version 99" in pipeline.wait(pipeline.start())["errors"][0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("STREAM(events) WITH (skipChanges)", "skipChanges is not supported"),
        ("STREAM(events) WITH (readChangeFeed = true)", "readChangeFeed is not supported"),
        ("STREAM(events) WITH (maxFilesPerTrigger = 0)", "a whole number above 0"),
        ("STREAM(events) WITH (startingVersion 1, startingTimestamp '2024-01-01')", "not both"),
        (
            "STREAM(events) WITH (skipChangeCommits) UNION ALL SELECT k FROM STREAM(events)",
            "different options",
        ),
        ("STREAM(events) WATERMARK k DELAY OF INTERVAL 1 DAY", "WATERMARK needs a TIMESTAMP"),
        (f"{MARKED} a JOIN {MARKED} b USING (k)", "join them in a materialized view"),
    ],
)
def test_unfit_streams_are_refused(daemon, write, source, message):
    pipeline = daemon.define(write(EVENTS + stream("bad", f"SELECT k FROM {source}")))
    assert message in pipeline.wait(pipeline.start(validate_only=True))["errors"][0]
