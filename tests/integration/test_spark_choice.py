"""Choosing Spark, and what happens where it is missing. tests/interop has the tests on a cluster."""

import sys

import pytest

from client import flow_states, weir
from harness.daemon import PIPELINES, wait_for
from harness.processes import arguments_of, is_running
from sources import NUMBERS, TOTAL, view


@pytest.fixture
def launcher(tmp_path):
    """Makes a Spark home whose spark-submit is a shell script, and returns the daemon's options for it."""

    def make(script):
        program = tmp_path / "spark" / "bin" / "spark-submit"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return "--spark-home", tmp_path / "spark", "--spark-master", "local"

    return make


@pytest.fixture
def sources(write):
    numbers = write(NUMBERS + TOTAL)
    numbers.add(range(10))
    return numbers


def test_without_spark_heavy_jobs_are_refused_and_light_ones_run(daemon, sources):
    pipeline = daemon.define(sources, {"engine": "spark"})
    update = pipeline.wait(pipeline.start())
    assert flow_states(update) == {"numbers": "FAILED", "total": "SKIPPED"}
    assert "Start it with --spark-home and --spark-master" in update["errors"][0]
    assert update["jobs"] == []

    pipeline.update(engine="embedded")
    sources.add([10])
    assert {job["engine"] for job in pipeline.update()["jobs"]} == {"embedded"}
    assert daemon.numbers("SELECT * FROM total") == [11, 55]


def test_auto_keeps_jobs_below_its_size_at_home(daemon, sources):
    pipeline = daemon.define(sources, {"engine": "auto", "weir.spark.minRows": 9})
    update = pipeline.wait(pipeline.start())
    assert flow_states(update) == {"numbers": "COMPLETED", "total": "FAILED"}
    assert "meant for Spark" in update["errors"][0]
    pipeline.update(parameters={"weir.spark.minRows": "10"})


@pytest.mark.parametrize("setting", [{"engine": "flink"}, {"weir.spark.minRows": "many"}])
def test_a_bad_choice_is_refused(daemon, sources, setting):
    reply = daemon.request("POST", PIPELINES, {"name": "p", "root_path": "/", "configuration": setting})
    assert reply.status == 400
    assert next(iter(setting)) in reply.body["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--spark-master", "local"], "needs both --spark-home and --spark-master"),
        (["--spark-master", "local", "--spark-home", "missing"], "missing/bin/spark-submit: No such file"),
        (["--spark-master", "local", "--spark-home", ".", "--spark-conf", "x"], "takes spark.KEY=VALUE"),
    ],
)
def test_bad_options_stop_the_daemon_from_starting(data, options, message):
    assert message in weir("serve", "--data", data, *options, status=2).stderr


def test_the_launcher_gets_only_the_operators_settings_and_its_failure_is_told(serve, sources, launcher):
    daemon = serve(*launcher('echo "cannot $*" >&2; exit 3'), "--spark-conf", "spark.executor.memory=3g")
    settings = {"engine": "spark", "spark.master": "local[9]", "spark.jars": "own.jar"}
    pipeline = daemon.define(sources, settings)
    update = pipeline.wait(pipeline.start())
    [error] = update["errors"]
    assert "Spark did not start: spark-submit exited with status 3" in error
    assert "cannot --master local --deploy-mode client" in error
    assert "--conf spark.executor.memory=3g driver.py" in error
    assert "local[9]" not in error
    assert "own.jar" not in error
    events = daemon.events(pipeline, filter="event_type = 'spark_progress'")
    assert [event["details"]["spark_progress"]["state"] for event in events] == ["STARTING", "FAILED"]


def test_a_wait_for_spark_holds_no_lane_and_stop_ends_it(serve, sources, write, launcher):
    daemon = serve(*launcher("exec sleep 1000"))
    waiting = daemon.define(sources, {"engine": "spark"})
    update_id = waiting.start()
    [sleeper] = wait_for(lambda: [pid for pid in daemon.processes() if "1000" in arguments_of(pid)], "it")
    assert daemon.define(write(NUMBERS, "other"), schema="other").update()["jobs"][0]["lane"] == "heavy"
    waiting.stop()
    assert waiting.wait(update_id)["state"] == "CANCELED"
    wait_for(lambda: not is_running(sleeper), "the launcher to end")


@pytest.fixture
def idle_spark(launcher):
    """The options for a driver that hangs up on every request."""
    driver = (
        "import socket, json\ns = socket.socket(socket.AF_UNIX); s.bind('socket'); s.listen()\n"
        "print(json.dumps(dict(application_id='idle')), flush=True)\nwhile True: s.accept()[0].close()"
    )
    return launcher(f'exec {sys.executable} -c "{driver}"')


def test_run_shows_which_flows_went_to_spark(data, write, idle_spark):
    numbers = write(NUMBERS)
    numbers.add(range(10))
    command = ["run", numbers.root, "--data", data, "--set", f"input={numbers.input}"]
    command += ["--set", "engine=spark", *idle_spark]
    assert "numbers  completed  spark  snapshot" in weir(*command).stdout
    numbers.add([10])
    assert "numbers  completed  light  append" in weir(*command).stdout


@pytest.mark.parametrize(
    "query",
    [
        "SELECT try_cast(string(sum) AS TIMESTAMP) AS k, count(*) AS c FROM total GROUP BY 1",
        "SELECT ln(sum) AS k, max(count) AS c FROM total GROUP BY 1",
        "SELECT count, sum(length(regexp_replace(string(sum), ' *', '-'))) AS c FROM total GROUP BY 1",
        "SELECT from_utc_timestamp(timestamp_seconds(sum), 'America/Vancouver') AS k FROM total",
    ],
)
def test_what_a_delete_must_compute_alike_stays_embedded(serve, write, idle_spark, query):
    daemon = serve(*idle_spark)
    numbers = write(NUMBERS + TOTAL + view("again", query))
    numbers.add(range(10))
    pipeline = daemon.define(numbers)
    pipeline.update()
    pipeline.update(engine="spark", full_refresh_selection=["again"])
    events = daemon.events(pipeline, filter="event_type = 'spark_progress'")
    assert any("later updates need the very same bits" in event["message"] for event in events)


def test_a_misspelt_setting_is_refused(write):
    sources = write(view("one", "SELECT 1 AS n"))
    refusal = weir("validate", sources.root, "--set", "weir.spark.minrows=5", status=1).stderr
    assert "weir.spark.minrows is none of Weir's settings" in refusal
