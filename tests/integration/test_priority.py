"""Heavy workers give way to light jobs, but not for long."""

import os
from pathlib import Path

import pytest

from harness.daemon import STATEMENTS, wait_for
from sources import ENDLESS, ENDLESS_QUERY, ENDLESS_ROWS, NUMBERS, await_jobs


def may_leave_idle_class() -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        os.nice(10)
        for policy in (os.SCHED_IDLE, os.SCHED_OTHER):
            os.sched_setscheduler(0, policy, os.sched_param(0))
        os._exit(0)
    finally:
        os._exit(1)


def test_a_snapshot_steps_into_the_idle_class_and_back_while_a_query_runs(daemon, write):
    if not may_leave_idle_class():
        pytest.skip("needs CAP_SYS_NICE or a raised RLIMIT_NICE")
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    await_jobs(pipeline, pipeline.start(), "endless", "RUNNING")
    [worker] = daemon.workers("heavy")

    def classes() -> set[int]:
        stats = (thread / "stat" for thread in Path(f"/proc/{worker}/task").iterdir())
        return {int(stat.read_text().rpartition(")")[2].split()[38]) for stat in stats}

    wait_for(lambda: classes() == {os.SCHED_OTHER}, "the worker to be in the usual class")
    query = daemon.call("POST", STATEMENTS, {"statement": ENDLESS_QUERY, "wait_timeout": "0s"})
    wait_for(lambda: classes() == {os.SCHED_IDLE}, "the worker to give way")
    wait_for(lambda: classes() == {os.SCHED_OTHER}, "the worker to come back")
    assert daemon.call("GET", f"{STATEMENTS}/{query['statement_id']}")["status"]["state"] == "RUNNING"
    assert os.getpriority(os.PRIO_PROCESS, worker) == min(os.getpriority(os.PRIO_PROCESS, 0) + 10, 19)
