"""The time of day jumps by hours or years under a running daemon."""

import time
from pathlib import Path

import pytest

from harness.daemon import STATEMENTS, wait_for
from shop import table_folder
from sources import ENDLESS, ENDLESS_QUERY, ENDLESS_ROWS, NUMBERS, TOTAL, Sources, stream

HOUR, YEAR = 3600, 365 * 86400
BRIEF = "TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '0 days')"


class Clock:
    """Sets the time of day for a daemon and its workers. As in a real jump, files keep their times."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.set(0)
        self.environment = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketime.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def set(self, seconds_ahead: int) -> None:
        self._file.with_suffix(".new").write_text(f"{seconds_ahead:+}\n")
        self._file.with_suffix(".new").rename(self._file)


@pytest.fixture
def clock(tmp_path):
    return Clock(tmp_path / "clock")


def define(daemon, sources, **spec):
    return daemon.create("timed", sources.root, {"input": sources.input}, **spec)


def execute(daemon, query, wait="50s"):
    return daemon.call("POST", STATEMENTS, {"statement": query, "warehouse_id": "any", "wait_timeout": wait})


def test_tables_history_and_order_come_through_jumps(serve, shop, data, clock):
    daemon = serve(**clock.environment)
    pipeline, ids = shop.define(daemon), []
    for ahead in (0, 3 * YEAR, 0, -5 * HOUR, -20 * YEAR, 0):
        clock.set(ahead)
        shop.add_file()
        assert shop.send(daemon, shop.add_push()).status == 200
        # Its key must not have expired.
        assert shop.send(daemon, 0).status == 200
        update = pipeline.update()
        assert update["end_time"] >= update["creation_time"]
        ids.append(update["update_id"])
    assert [
        update["update_id"] for update in daemon.call("GET", f"{pipeline.route}/updates")["updates"]
    ] == ids[::-1]
    assert execute(daemon, "SELECT * FROM totals VERSION AS OF 0")["status"]["state"] == "SUCCEEDED"
    # Nothing stays in the future, where the first jump put it.
    entries = sorted(table_folder(data, "totals").glob("_delta_log/*.json"))
    times = [entry.stat().st_mtime_ns for entry in entries]
    assert times == sorted(set(times))
    assert times[-1] < (time.time() + 60) * 1e9
    newest = daemon.call("GET", f"{pipeline.route}/events", max_results=1)["events"][0]
    assert newest["timestamp"] < time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() + 120))
    log = daemon.log.read_text()
    assert "jumped forwards by 1095 days" in log
    assert "jumped back by 5 hours" in log
    assert daemon.stop() == 0
    shop.check(data)


@pytest.mark.parametrize("ahead", [YEAR, -YEAR])
def test_vacuum_spares_a_running_query_and_then_goes_on(serve, files, data, clock, ahead):
    sources = Sources(files / "s", NUMBERS.replace(" AS\n", f" {BRIEF} AS\n"))
    daemon = serve(**clock.environment)
    pipeline = define(daemon, sources)
    sources.add(range(ENDLESS_ROWS))
    pipeline.update()
    [read] = table_folder(data, "numbers").glob("*.parquet")
    route = f"{STATEMENTS}/{execute(daemon, ENDLESS_QUERY, '0s')['statement_id']}"
    wait_for(lambda: daemon.call("GET", route)["status"]["state"] == "RUNNING", "the query to run")
    clock.set(ahead)
    for _ in range(2):
        pipeline.update(full_refresh=True)
    assert read.exists()
    assert daemon.call("GET", route)["status"]["state"] == "RUNNING"
    daemon.call("POST", f"{route}/cancel")
    pipeline.update(full_refresh=True)
    wait_for(lambda: not read.exists(), "vacuum")


def test_a_restart_after_a_jump_keeps_history(serve, files, clock):
    sources = Sources(files / "s", NUMBERS + TOTAL)
    daemon = serve(**clock.environment)
    pipeline = define(daemon, sources)
    for n in range(4):
        if n == 2:
            clock.set(YEAR)
            daemon.stop()
            daemon.start()
        sources.add([n])
        pipeline.update()
    assert execute(daemon, "SELECT * FROM total VERSION AS OF 0")["result"]["data_array"] == [["1", "0"]]


def test_a_schedule_neither_stops_nor_floods(serve, files, clock):
    daemon = serve(**clock.environment)
    began = time.monotonic()
    pipeline = define(daemon, Sources(files / "s", NUMBERS), trigger={"interval": "1 second"})

    def count():
        return len(daemon.call("GET", f"{pipeline.route}/updates", max_results=100).get("updates", []))

    for ahead in (YEAR, -YEAR):
        clock.set(ahead)
        wanted = count() + 2
        wait_for(lambda wanted=wanted: count() >= wanted, "the next scheduled updates")
    assert count() <= time.monotonic() - began + 3


def test_a_jump_times_out_no_run(serve, files, clock):
    sources = Sources(files / "s", NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    daemon = serve(**clock.environment)
    task = {
        "task_key": "one",
        "pipeline_task": {"pipeline_id": define(daemon, sources).id},
        "timeout_seconds": HOUR,
    }
    run = daemon.call("POST", "/api/2.2/jobs/runs/submit", {"tasks": [task], "timeout_seconds": HOUR})

    def state():
        return daemon.call("GET", "/api/2.2/jobs/runs/get", **run)["state"]["life_cycle_state"]

    wait_for(lambda: state() == "RUNNING", "the run to begin")
    clock.set(5 * HOUR)
    # Another run makes the daemon look at all of them.
    other = daemon.call("POST", "/api/2.2/jobs/runs/submit", {"tasks": [task | {"timeout_seconds": 0}]})
    wait_for(
        lambda: daemon.call("GET", "/api/2.2/jobs/runs/get", **other)["state"]["state_message"], "a look"
    )
    assert state() == "RUNNING"


def test_a_jump_forwards_does_not_make_half_a_line_look_abandoned(serve, files, clock):
    sources = Sources(files / "s", NUMBERS)
    daemon = serve(**clock.environment)
    pipeline, file = define(daemon, sources), sources.input / "a.json"
    file.write_text('{"n": 1}\n{"n": 2')
    clock.set(5 * HOUR)
    pipeline.update()
    file.write_text('{"n": 1}\n{"n": 23}\n')
    pipeline.update()
    assert execute(daemon, "SELECT sum(n) FROM numbers")["result"]["data_array"] == [["24"]]


def test_a_last_line_from_the_future_is_read_by_a_continuous_update(serve, files, clock):
    query = "SELECT * FROM STREAM read_files('${input}', format => 'csv', schema => 'n INT', header => false)"
    sources = Sources(files / "s", stream("numbers", query))
    (sources.input / "a.csv").write_text("1\n2")
    clock.set(-YEAR)
    daemon = serve(**clock.environment)
    define(daemon, sources, continuous=True)
    wait_for(
        lambda: execute(daemon, "SELECT sum(n) FROM numbers").get("result", {}).get("data_array") == [["3"]],
        "both lines",
    )
