"""Kills, signals and stops lose no row and double none."""

import os
import signal

import pytest

from client import flow_states, weir
from harness.daemon import wait_for
from harness.processes import is_running
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, NUMBERS_FILE_BY_FILE, TOTAL, await_jobs, jobs_of

FILES, ROWS_IN_FILE = 120, 50
ROWS = FILES * ROWS_IN_FILE


@pytest.fixture
def sliced(daemon, write):
    """A pipeline whose stream takes a slice for each of its many files."""
    sources = write(NUMBERS_FILE_BY_FILE + TOTAL)
    for first in range(0, ROWS, ROWS_IN_FILE):
        sources.add(range(first, first + ROWS_IN_FILE))
    return daemon.define(sources)


@pytest.fixture
def endless(daemon, write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    return daemon.define(sources)


def assert_every_row_once(daemon):
    assert daemon.numbers("SELECT n FROM numbers ORDER BY n") == list(range(ROWS))
    assert daemon.numbers("SELECT * FROM total") == [ROWS, sum(range(ROWS))]


def assert_resumed(pipeline, update_id):
    update = pipeline.wait(update_id)
    assert update["state"] == "COMPLETED"
    assert len(pipeline.daemon.call("GET", f"{pipeline.route}/updates")["updates"]) == 1
    # Starting afresh would have written the first slices twice.
    assert sum(job["rows_out"] for job in jobs_of(update, "numbers", "COMPLETED")) == ROWS
    assert_every_row_once(pipeline.daemon)
    return update


def await_end_of(pids):
    wait_for(lambda: not any(map(is_running, pids)), "the workers to end")


def kill_heavy_worker(daemon):
    (worker,) = wait_for(lambda: daemon.workers("heavy"), "a heavy worker")
    os.kill(worker, signal.SIGKILL)
    await_end_of([worker])


def test_a_killed_daemon_resumes_the_same_update(daemon, sliced):
    update_id = sliced.start()
    for slices in (2, 10, 20):
        await_jobs(sliced, update_id, "numbers", "COMPLETED", slices)
        daemon.kill()
        daemon.start()
    update = assert_resumed(sliced, update_id)
    assert any(job["state"] != "COMPLETED" for job in update["jobs"])


def test_a_killed_worker_costs_only_its_slice(daemon, sliced):
    update_id = sliced.start()
    for slices in (2, 20):
        await_jobs(sliced, update_id, "numbers", "COMPLETED", slices)
        kill_heavy_worker(daemon)
    update = assert_resumed(sliced, update_id)
    assert any(job["state"] == "FAILED" for job in update["jobs"])


def test_a_view_resumes_its_snapshot_and_appears_whole(daemon, write):
    sources = write(
        NUMBERS
        + "CREATE MATERIALIZED VIEW pairs AS SELECT n % 3000 AS k, sum(n) AS s FROM numbers GROUP BY 1"
    )
    sources.add(range(6000))
    pipeline = daemon.define(sources, {"weir.sliceRows": 60})
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "pairs", "COMPLETED", 3)
    daemon.kill()
    daemon.start()
    update = pipeline.wait(update_id)
    assert update["state"] == "COMPLETED"
    assert sum(job["rows_out"] for job in jobs_of(update, "pairs", "COMPLETED")) == 3000
    assert daemon.numbers("SELECT s FROM pairs ORDER BY k") == [2 * k + 3000 for k in range(3000)]


def test_sigterm_stops_cleanly_and_the_update_resumes(daemon, sliced):
    update_id = sliced.start()
    await_jobs(sliced, update_id, "numbers", "COMPLETED", 2)
    processes = daemon.processes()
    assert daemon.stop() == 0
    assert not any(map(is_running, processes))
    assert not (daemon.data / "address").exists()
    daemon.start()
    assert_resumed(sliced, update_id)


def test_busy_workers_die_with_the_daemon(daemon, endless):
    await_jobs(endless, endless.start(), "endless", "RUNNING")
    workers = daemon.processes()[1:]
    assert workers
    daemon.kill()
    await_end_of(workers)
    daemon.start()


def test_a_second_daemon_is_refused(daemon):
    refusal = weir("serve", "--data", daemon.data, "--listen", "127.0.0.1:0", status=1)
    assert str(daemon.data) in refusal.stderr
    assert (daemon.data / "address").read_text().strip() == daemon.address
    assert daemon.call("GET", "/healthz")["status"] == "ok"


def test_stop_ends_a_running_job(daemon, endless):
    update_id = endless.start()
    await_jobs(endless, update_id, "endless", "RUNNING")
    workers = daemon.workers("heavy")
    assert daemon.call("GET", endless.route)["state"] == "RUNNING"
    endless.stop()
    update = endless.wait(update_id)
    assert update["state"] == "CANCELED"
    assert flow_states(update) == {"numbers": "COMPLETED", "endless": "STOPPED"}
    assert daemon.call("GET", endless.route)["state"] == "IDLE"
    await_end_of(workers)
    assert not daemon.has_table("endless")


def test_the_update_after_a_stop_goes_on_from_the_last_slice(daemon, sliced):
    update_id = sliced.start()
    await_jobs(sliced, update_id, "numbers", "COMPLETED", 2)
    sliced.stop()
    assert sliced.wait(update_id)["state"] == "CANCELED"
    assert 0 < sum(job["rows_out"] for job in jobs_of(sliced.update(), "numbers")) < ROWS
    assert_every_row_once(daemon)


def test_a_fault_that_keeps_coming_is_retried_ever_later_and_then_fails(daemon, endless):
    update_id = endless.start()
    await_jobs(endless, update_id, "endless", "RUNNING")

    def kill_until_failed():
        update = endless.get(update_id)
        if jobs_of(update, "endless", "RUNNING"):
            kill_heavy_worker(daemon)
        return update if "end_time" in update else None

    update = wait_for(kill_until_failed, "the update to give up")
    tries = jobs_of(update, "endless")
    assert update["state"] == "FAILED"
    assert [job["state"] for job in tries] == ["FAILED"] * 3
    assert tries[1]["start_time"] - tries[0]["end_time"] > 400
    assert tries[2]["start_time"] - tries[1]["end_time"] > 800
