"""The commands that operate a daemon's pipelines."""

import json
import re
import signal
import subprocess

import pytest

from client import flow_states, query, weir
from harness import WEIR
from harness.daemon import Pipeline, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, view

COMMANDS = [
    "deploy",
    "list",
    "start",
    "follow",
    "stop",
    "status",
    "tables",
    "checkpoints",
    "events",
    "delete",
    "restore-table",
    "backup",
    "restore",
    "check",
]


@pytest.fixture
def ask(data):
    return lambda *arguments, status=0: json.loads(
        weir(*arguments, "--data", data, "--json", status=status).stdout
    )


@pytest.fixture
def say(data):
    return lambda *arguments, status=0: weir(*arguments, "--data", data, status=status)


@pytest.fixture
def sources(write):
    sources = write(NUMBERS + TOTAL)
    sources.add(range(1500))
    return sources


def deploying(sources):
    return ("deploy", sources.root, "--set", f"input={sources.input}")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_misuse_exits_with_2(command):
    shown = weir(command, "--help").stdout
    assert f"Example:\n  weir {command} " in shown
    assert "--json" in shown
    assert "--help" in weir(command, "a", "b", "c", "d", status=2).stderr


def test_deploy_creates_then_edits_only_what_it_is_told(daemon, sources, ask):
    created = ask(*deploying(sources), "--schema", "sales")
    assert created["result"] == "created"
    before = ask("status", "demo")
    assert ask(*deploying(sources)) == {**created, "result": "unchanged"}
    assert ask("status", "demo") == before

    assert ask(*deploying(sources), "--continuous")["result"] == "edited"
    wait_for(lambda: daemon.has_table("sales.total"), "the continuous update")
    running = ask("status", "demo")["update"]["update_id"]
    assert ask(*deploying(sources))["result"] == "unchanged"
    assert ask("status", "demo")["update"]["update_id"] == running
    sources.file.write_text(NUMBERS + TOTAL + view("more", "SELECT n FROM numbers"))
    assert ask(*deploying(sources))["result"] == "edited"
    wait_for(lambda: daemon.has_table("sales.more"), "the new view")
    assert ask(*deploying(sources))["result"] == "unchanged"
    assert ask(*deploying(sources), "--manual")["result"] == "edited"
    assert ask("status", "demo")["state"] == "IDLE"


@pytest.mark.usefixtures("daemon")
def test_deploy_sets_and_clears_a_schedule(sources, ask, say):
    say(*deploying(sources), "--every", "6h")
    assert ask(*deploying(sources))["result"] == "unchanged"
    assert "every 6 hours, next at " in say("status", "demo").stdout
    say(*deploying(sources), "--every", "1d")
    assert "every 1 day, next at " in say("status", "demo").stdout
    assert "interval" in say(*deploying(sources), "--every", "often", status=1).stderr
    say(*deploying(sources), "--every", "1h", "--continuous", status=2)
    say(*deploying(sources), "--manual")
    assert "next_update_time" not in ask("status", "demo")


@pytest.mark.usefixtures("daemon")
def test_deploy_stores_nothing_that_is_not_valid(sources, ask, say):
    good = sources.file.read_text()
    sources.file.write_text(good + view("bad", "SELECT m FROM numbers"))
    assert "tables.sql:4:" in say(*deploying(sources), status=1).stderr
    assert ask("list") == []
    sources.file.write_text(good)
    say(*deploying(sources))
    assert "input" in say("deploy", sources.root, status=1).stderr
    assert ask("status", "demo")["spec"]["configuration"] == {"input": str(sources.input)}


@pytest.mark.usefixtures("daemon")
def test_an_update_is_started_followed_and_described(sources, ask, say):
    say(*deploying(sources))
    assert "no update" in say("follow", "demo", status=1).stderr
    started = ask("start", "demo")["update_id"]
    assert "Update COMPLETED" in say("follow", "demo").stdout
    assert ask("follow", "demo", started)["state"] == "COMPLETED"
    assert re.search(r"^demo +IDLE +HEALTHY +COMPLETED ", say("list").stdout, re.MULTILINE)
    assert re.search(r"numbers +COMPLETED +1,500", say("status", "demo").stdout)
    assert re.search(r"main.default.numbers +0 +1,500 ", say("tables", "demo").stdout)

    sources.add([7])
    assert flow_states(ask("start", "demo", "--follow", "--only", "numbers"))["total"] == "EXCLUDED"
    assert "main.default.numbers at 0 of 1" in say("checkpoints", "demo", "total").stdout
    read = {item["table"]: item["files_read"] for item in ask("checkpoints", "demo")}
    assert read == {"main.default.numbers": 2, "main.default.total": 0}
    assert re.search(r"\nn +BIGINT.*\n +1 +append", say("tables", "demo", "numbers").stdout, re.DOTALL)

    say("start", "demo", "--follow", "--only", "total", "--rebuild", "numbers")
    assert [item["kind"] for item in ask("tables", "demo", "numbers")["history"]] == [
        "replace",
        "append",
        "replace",
    ]
    assert "was not found" in say("tables", "demo", "nothing", status=1).stderr
    assert "was not found" in say("status", "no/such one", status=1).stderr


def test_stop_ends_an_update_and_its_follower_fails(daemon, write, ask, say):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    update_id = daemon.define(sources).start()
    assert update_id in say("start", "demo", status=1).stderr
    assert ask("stop", "demo") == {"stopped": True, "update_id": update_id}
    assert ask("follow", "demo", status=1)["state"] == "CANCELED"
    assert ask("stop", "demo") == {"stopped": False}


def test_without_a_daemon_start_sees_its_update_through(sources, data, ask, say):
    say(*deploying(sources))
    assert "Update COMPLETED" in say("start", "demo").stdout
    say("delete", "demo")
    assert ask("list") == []
    assert query(data, "SELECT count FROM total") == [{"count": 1500}]
    say(*deploying(sources))
    say("start", "demo")
    assert ask("delete", "demo", "--drop-tables")["tables_dropped"]
    assert not (data / "tables/main/default/total").exists()


def test_events_are_filtered_and_followed(daemon, sources, data, say):
    pipeline = daemon.define(sources)
    first = pipeline.update()["update_id"]

    def events(*options):
        return [json.loads(line) for line in say("events", "demo", "--json", *options).stdout.splitlines()]

    everything = daemon.events(pipeline)
    assert events("--all") == events("--since", "1h") == everything
    assert events("--last", "3") == everything[-3:]
    assert events("--level", "warn") == events("--until", "2001-01-01") == []
    chosen = events("--update", first, "--type", "update_progress")
    assert chosen == [event for event in everything if event["event_type"] == "update_progress"]
    for wrong in (("--level", "loud"), ("--since", "soon"), ("--type", "a' OR 'b"), ("--last", "0")):
        say("events", "demo", *wrong, status=2)

    command = [WEIR, "events", "demo", "--data", data, "--json", "--follow", "--last", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
        try:
            seen = [json.loads(follower.stdout.readline())]
            pipeline.update()
            expected = daemon.events(pipeline)[len(everything) - 1 :]
            seen += [json.loads(follower.stdout.readline()) for _ in expected[1:]]
        finally:
            follower.send_signal(signal.SIGINT)
    assert (seen, follower.returncode) == (expected, 0)


def test_names_cannot_drive_the_terminal(daemon, sources, ask, say):
    name = "a\x1b[2J\x9bb"
    Pipeline(daemon, ask(*deploying(sources), "--name", name)["pipeline_id"]).update()
    for arguments in (["list"], ["status", name], ["events", name], ["follow", name], ["list", "--json"]):
        shown = say(*arguments).stdout
        assert "a\\u001b[2J\\u009bb" in shown
        assert not set(shown) & {"\x1b", "\x9b"}
    assert ask("list")[0]["name"] == name


def test_a_flow_with_nothing_to_do_does_not_hide_the_one_that_wrote(daemon, write, ask):
    sources = write(
        NUMBERS
        + "CREATE STREAMING TABLE merged;"
        + "CREATE FLOW live AS INSERT INTO merged BY NAME SELECT n FROM STREAM(numbers);"
        + "CREATE FLOW rare AS INSERT INTO merged BY NAME SELECT n FROM STREAM(late);"
        + "CREATE STREAMING TABLE early AS SELECT n FROM STREAM(numbers);"
        + "CREATE STREAMING TABLE late AS SELECT n FROM STREAM(early) WHERE n < 0;"
    )
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.add([2])
    jobs = [job["strategy"] for job in pipeline.update()["jobs"] if job["flow"].endswith(("live", "rare"))]
    assert jobs == ["append", "skip"]
    assert ask("tables", "demo", "merged")["last_job"]["strategy"] == "append"
    pipeline.update()
    assert ask("tables", "demo", "merged")["last_job"]["strategy"] == "skip"


@pytest.mark.usefixtures("daemon")
def test_check_takes_a_backup_as_backup_and_restore_do(say, tmp_path):
    say("backup", tmp_path / "monday")
    assert weir("check", tmp_path / "monday").stdout.startswith("Sound")
    assert "not both" in say("check", tmp_path / "monday", status=2).stderr
