"""The Jobs API, idempotent updates and schedules."""

import json
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from client import edited_state
from harness.daemon import PIPELINES, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, view

RUNS = "/api/2.2/jobs/runs"
HOUR_MS = 3_600_000


@pytest.fixture
def good(daemon, write):
    return daemon.define(write(view("one", "SELECT 1 AS n"), "good"))


@pytest.fixture
def endless(daemon, write):
    sources = write(NUMBERS + ENDLESS, "endless")
    sources.add(range(ENDLESS_ROWS))
    return daemon.define(sources)


def task(pipeline, key=None, after=(), **more):
    depends_on = [{"task_key": other} for other in after]
    return {"task_key": key, "pipeline_task": {"pipeline_id": pipeline.id}, "depends_on": depends_on, **more}


def submit(daemon, *tasks, **request):
    return daemon.call("POST", f"{RUNS}/submit", {"tasks": list(tasks), **request})["run_id"]


def get(daemon, run_id):
    return daemon.call("GET", f"{RUNS}/get", run_id=run_id)


def ended(daemon, run_id):
    return wait_for(lambda: (run := get(daemon, run_id))["end_time"] and run, "the run's end")


def results(run):
    return run["state"]["result_state"], {
        task["task_key"]: task["state"]["result_state"] for task in run["tasks"]
    }


def updates(pipeline):
    return pipeline.daemon.call("GET", f"{pipeline.route}/updates")["updates"]


def test_airflows_requests_run_a_pipeline_once(daemon, good):
    assert daemon.call("GET", "/api/2.1/clusters/spark-versions") == {"versions": []}
    request = {
        "run_name": "nightly",
        "timeout_seconds": "600",
        "idempotency_token": "dag-7",
        "pipeline_task": {"pipeline_id": good.id, "full_refresh": True},
    }
    accepted = daemon.call("POST", "/api/2.1/jobs/runs/submit", request)
    first = daemon.call("GET", "/api/2.0/jobs/runs/get", {"run_id": str(accepted["run_id"])})
    run = ended(daemon, accepted["run_id"])
    assert (run["run_name"], run["state"]["life_cycle_state"]) == ("nightly", "TERMINATED")
    assert results(run) == ("SUCCESS", {"task_1": "SUCCESS"})

    daemon.kill()
    before = daemon.address
    daemon.start()
    assert daemon.call("POST", f"{RUNS}/submit", request) == accepted
    [update] = updates(good)
    assert (update["cause"], update["full_refresh"], update["run_id"]) == ("JOB_TASK", True, run["run_id"])
    assert first["run_page_url"] == f"{before}/#/pipelines/{good.id}/updates/{update['update_id']}"


def test_tasks_follow_their_dependencies_and_a_failure_is_explained(daemon, write, good):
    bad = daemon.define(write(view("a", "SELECT nothing") + view("b", "SELECT nil"), "bad"))
    tasks = (
        task(good, "cleanup", ["skipped"], run_if="ALL_DONE"),
        task(good, "skipped", ["bad"]),
        task(bad, "bad", ["first"]),
        task(good, "first"),
    )
    run = ended(daemon, submit(daemon, *tasks))
    expected = {"first": "SUCCESS", "bad": "FAILED", "skipped": "UPSTREAM_FAILED", "cleanup": "SUCCESS"}
    assert results(run) == ("FAILED", expected)
    first, failed, _, cleanup = run["tasks"]
    assert first["end_time"] <= failed["start_time"] <= failed["end_time"] <= cleanup["start_time"]
    assert run["run_page_url"] == failed["run_page_url"]
    error = daemon.call("GET", f"{RUNS}/get-output", run_id=failed["run_id"])["error"]
    assert ("nothing" in error, "nil" in error) == (True, True)
    assert "error" not in daemon.call("GET", f"{RUNS}/get-output", run_id=first["run_id"])
    assert daemon.request("GET", f"{RUNS}/get-output?run_id={run['run_id']}").status == 400


def test_runs_queue_for_a_busy_pipeline_across_a_crash(daemon, endless):
    busy = endless.start()
    first, second, third = (submit(daemon, task(endless)) for _ in range(3))
    refused = get(daemon, submit(daemon, task(endless), queue={"enabled": False}))["state"]
    assert (refused["result_state"], busy in refused["state_message"]) == ("FAILED", True)
    daemon.kill()
    daemon.start()
    daemon.call("POST", f"{RUNS}/cancel", {"run_id": first})
    assert "end_time" not in endless.get(busy)
    assert get(daemon, second)["state"]["life_cycle_state"] == "QUEUED"

    endless.stop()
    update_id = wait_for(lambda: get(daemon, second)["tasks"][0].get("update_id"), "the second run's turn")
    daemon.call("POST", f"{RUNS}/cancel", {"run_id": second})
    assert endless.get(update_id)["state"] == "CANCELED"
    assert [get(daemon, run)["state"].get("result_state") for run in (first, second, third)] == [
        "CANCELED",
        "CANCELED",
        None,
    ]
    daemon.call("DELETE", endless.route)
    assert "gone" in ended(daemon, third)["state"]["state_message"]


def test_a_timeout_stops_the_update(daemon, endless):
    runs = [
        submit(daemon, task(endless, timeout_seconds=1)),
        submit(daemon, task(endless), timeout_seconds=2),
    ]
    assert [results(ended(daemon, run)) for run in runs] == [("TIMEDOUT", {"task_1": "TIMEDOUT"})] * 2
    assert {update["state"] for update in updates(endless)} == {"CANCELED"}


def test_what_cannot_be_run_is_refused_by_name(daemon, good):
    for route, request, expected in (
        ("run-now", {"job_id": 1}, "run-now"),
        ("runs/submit", {}, "pipeline_task"),
        ("runs/submit", {"notebook_task": {"notebook_path": "/a"}}, "notebook_task"),
        ("runs/submit", {"tasks": [task(good, max_retries=3)]}, "max_retries"),
        ("runs/submit", {"tasks": [task(good, "a"), task(good, "a")]}, "Two tasks"),
        ("runs/submit", {"tasks": [task(good, "a", ["b"]), task(good, "b", ["a"])]}, "never start"),
        ("runs/submit", {"tasks": [task(good)], "timeout_seconds": -1}, "timeout_seconds"),
        ("runs/cancel", {"run_id": 5}, "Run 5 does not exist"),
    ):
        reply = daemon.request("POST", f"/api/2.2/jobs/{route}", request)
        assert (reply.status, expected in reply.body["message"]) == (400, True), reply
    assert updates(good) == []


def while_stopped(daemon, sql, *values):
    assert daemon.stop() == 0
    with edited_state(daemon.data) as db:
        db.execute(sql, values)
    daemon.start()


def test_old_runs_are_forgotten_and_their_ids_are_not_used_again(daemon, good):
    old = ended(daemon, submit(daemon, task(good)))
    while_stopped(daemon, "UPDATE runs SET ended_ms = ended_ms - ?", 61 * 24 * HOUR_MS)
    assert submit(daemon, task(good)) > old["tasks"][0]["run_id"]
    assert daemon.request("GET", f"{RUNS}/get?run_id={old['run_id']}").status == 400


def test_an_idempotency_key_starts_one_update(daemon, good):
    def start(key, body):
        headers = {"Authorization": f"Bearer {daemon.token}", "Idempotency-Key": key}
        request = Request(f"{daemon.address}{good.route}/updates", body, headers)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)["update_id"]

    first = start("monday", b"{}")
    assert start("monday", b"") == first
    good.wait(first)
    daemon.kill()
    daemon.start()
    assert start("monday", b"{}") == first
    with pytest.raises(OSError, match="409"):
        start("monday", b'{"full_refresh": true}')
    assert start("tuesday", b"{}") != first


def set_trigger(pipeline, trigger):
    spec = pipeline.daemon.call("GET", pipeline.route)["spec"]
    pipeline.daemon.call("PUT", pipeline.route, spec | {"trigger": trigger})


def next_time(pipeline):
    return pipeline.daemon.call("GET", pipeline.route).get("next_update_time")


def test_a_schedule_keeps_its_beat_and_skips_times_while_busy(daemon, good, endless):
    for pipeline in (good, endless):
        set_trigger(pipeline, {"interval": "1 second"})
    first = next_time(good)
    wait_for(lambda: len(updates(good)) >= 3, "three updates")
    assert (next_time(good) - first) % 1000 == 0
    wait_for(lambda: "weir_schedule_skips_total" in daemon.call("GET", "/metrics")["text/plain"], "a skip")
    assert len(updates(endless)) == 1
    set_trigger(good, None)
    assert next_time(good) is None


def test_a_schedule_bears_downtime_and_a_clock_that_jumps(daemon, good):
    set_trigger(good, {"interval": "1 hour"})
    first = next_time(good)
    set_trigger(good, {"interval": "60 minutes"})
    while_stopped(daemon, "UPDATE schedules SET due_ms = due_ms + ?", 500 * HOUR_MS)
    wait_for(lambda: next_time(good) == first, "the time to come back")
    assert updates(good) == []

    while_stopped(daemon, "UPDATE schedules SET due_ms = due_ms - ?", 500 * HOUR_MS)
    good.wait(wait_for(lambda: updates(good), "one update for all missed times")[0]["update_id"])
    assert (len(updates(good)), next_time(good)) == (1, first)


def test_a_bad_trigger_is_refused(daemon):
    for spec in (
        {"trigger": {"interval": "0 seconds"}},
        {"trigger": {"interval": "often"}},
        {"trigger": {"intervall": "1 hour"}},
        {"trigger": {"cron": {"quartz_cron_schedule": "0 0 * * * ?"}}},
        {"trigger": {"interval": "1 hour"}, "continuous": True},
    ):
        reply = daemon.request("POST", PIPELINES, {"name": "p", **spec})
        assert (reply.status, "interval" in reply.body["message"]) == (400, True), spec
