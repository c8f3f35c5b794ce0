"""Continuous updates."""

import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from client import edited_state, flow_states, query, weir
from harness import WEIR
from harness.daemon import PATIENCE_SECONDS, Pipeline, wait_for
from sources import NUMBERS, TOTAL, jobs_of, stream, view


def latest(pipeline: Pipeline):
    return pipeline.get(pipeline.daemon.call("GET", pipeline.route)["latest_updates"][0]["update_id"])


def await_states(pipeline: Pipeline, *states: str):
    def reached():
        update = latest(pipeline)
        return set(flow_states(update).values()) == set(states) and update

    return wait_for(reached, f"flows that are {states}")


def await_numbers(daemon, text: str, expected: list[int]) -> None:
    wait_for(lambda: daemon.numbers(text) == expected, f"{text} to give {expected}")


def watched_folders(daemon) -> int:
    infos = Path(f"/proc/{daemon.process.pid}/fdinfo")
    links = [
        fd for fd in infos.with_name("fd").iterdir() if fd.is_symlink() and "inotify" in str(fd.readlink())
    ]
    return sum((infos / fd.name).read_text().count("inotify wd:") for fd in links)


def test_it_runs_from_its_creation_until_it_is_stopped(daemon, write):
    sources = write(NUMBERS + TOTAL)
    sources.add([1])
    pipeline = daemon.define(sources, continuous=True)
    first = await_states(pipeline, "IDLE")
    assert (first["state"], daemon.call("GET", pipeline.route)["state"]) == ("RUNNING", "RUNNING")
    assert daemon.request("POST", f"{pipeline.route}/updates", {}).status == 409
    for n in (2, 3, 4):
        sources.add([n])
        await_numbers(daemon, "SELECT count FROM total", [n])
    wait_for(lambda: not daemon.workers("heavy"), "the heavy worker to leave")
    assert [job["rows_out"] for job in jobs_of(await_states(pipeline, "IDLE"), "numbers")] == [1] * 4

    pipeline.stop()
    last = latest(pipeline)
    assert (last["update_id"], last["state"]) == (first["update_id"], "CANCELED")
    wait_for(lambda: watched_folders(daemon) == 0, "the watches to go")
    sources.add([5])
    assert pipeline.update(continuous=False)["state"] == "COMPLETED"
    assert daemon.numbers("SELECT sum FROM total") == [15]


def test_it_watches_folders_as_they_come_and_go(daemon, write):
    sources = write(NUMBERS.replace("${input}", "${input}/not/yet"))
    pipeline = daemon.define(sources, continuous=True)
    await_states(pipeline, "IDLE")
    for n, folder in enumerate(["not/yet", "not/yet/a/b"], 1):
        (sources.input / folder).mkdir(parents=True)
        (sources.input / folder / "n.json").write_text(f'{{"n": {n}}}\n')
        await_numbers(daemon, "SELECT count(*) FROM numbers", [n])
    wait_for(lambda: watched_folders(daemon) == 3, "a watch on each folder")
    shutil.rmtree(sources.input / "not")
    wait_for(lambda: watched_folders(daemon) == 1, "a watch on the nearest folder")
    (sources.input / "not/yet").mkdir(parents=True)
    with (sources.input / "not/yet/log").open("w", buffering=1) as log:
        for n in (3, 4):
            log.write(f'{{"n": {n}}}\n')
            await_numbers(daemon, "SELECT count(*) FROM numbers", [n])


def test_it_catches_up_after_notifications_are_lost(daemon, write):
    sources = write(NUMBERS)
    await_states(daemon.define(sources, continuous=True), "IDLE")
    wait_for(lambda: watched_folders(daemon), "a watch")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        for n in range(min(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()), 20_000) + 1):
            (sources.input / f".noise{n % 2}").touch()
        (sources.input / "deep").mkdir()
        (sources.input / "deep/n.json").write_text('{"n": 1}\n')
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    await_numbers(daemon, "SELECT n FROM numbers", [1])
    wait_for(lambda: watched_folders(daemon) == 2, "a watch on the new folder")


def test_polling_finds_what_no_notification_tells_and_idling_leaves_no_trace(daemon, write, data):
    def state():
        with closing(sqlite3.connect(f"file:{data}/state.db?mode=ro", uri=True)) as db:
            return [db.execute(f"SELECT count(*) FROM {name}").fetchone() for name in ("events", "attempts")]

    quiet, busy = write(NUMBERS + TOTAL), write(NUMBERS, "busy")
    # A write through a name in another folder is not reported to this one.
    other_name = busy.root / "other"
    other_name.hardlink_to(busy.add([1]))
    quiet.add([1])
    idler = daemon.define(quiet, continuous=True)
    await_states(idler, "IDLE")
    await_states(daemon.define(busy, continuous=True, schema="busy"), "IDLE")
    time.sleep(1)
    events, jobs = daemon.events(idler), latest(idler)["jobs"]
    before = state()
    (quiet.input / "00000.json").touch()
    (quiet.input / "_SUCCESS").touch()
    with other_name.open("a") as file:
        file.write('{"n": 2}\n')
    await_numbers(daemon, "SELECT sum(n) FROM busy.numbers", [3])
    await_states(idler, "IDLE")
    assert (daemon.events(idler), latest(idler)["jobs"]) == (events, jobs)
    assert state() == [(count + 1,) for (count,) in before]


def test_it_follows_the_commits_of_other_pipelines(daemon, write):
    upstream = write(NUMBERS)
    readers = write(TOTAL + stream("copy", "SELECT * FROM STREAM(numbers)"), "readers")
    follower = daemon.define(readers, continuous=True)
    wait_for(lambda: latest(follower)["state"] == "FAILED", "the lack of its input to show")
    writer = daemon.define(upstream)
    writer.update()
    assert await_states(follower, "IDLE")["cause"] == "RETRY_ON_FAILURE"
    assert daemon.call("GET", follower.route)["health"] == "HEALTHY"
    for n in (1, 2):
        upstream.add([n])
        writer.update()
        await_numbers(daemon, "SELECT count FROM total UNION ALL SELECT count(*) FROM copy", [n, n])


def test_a_view_sees_both_branches_of_one_arrival_at_once(daemon, write):
    sql = NUMBERS + TOTAL + view("a", "SELECT * FROM numbers") + view("b", "SELECT count(*) AS n FROM a")
    sources = write(sql + view("both", "SELECT count, n FROM total CROSS JOIN b"))
    pipeline = daemon.define(sources, continuous=True)
    await_states(pipeline, "IDLE")
    sources.add([1])
    await_numbers(daemon, "SELECT * FROM both", [1, 1])
    assert len(jobs_of(await_states(pipeline, "IDLE"), "both")) == 2


def test_it_survives_a_crash(daemon, write):
    sources = write(NUMBERS + TOTAL)
    sources.add([1])
    pipeline = daemon.define(sources)
    update_id = pipeline.start(continuous=True, full_refresh=True)
    await_states(pipeline, "IDLE")
    daemon.kill()
    sources.add([2]).with_name("00000.json").unlink()
    daemon.start()
    await_numbers(daemon, "SELECT sum FROM total", [3])
    sources.add([3])
    await_numbers(daemon, "SELECT sum FROM total", [6])
    assert latest(pipeline)["update_id"] == update_id


def test_the_flows_of_one_table_finish_a_full_refresh_together(daemon, write):
    def flow(name):
        options = "format => 'json', schema => 'n BIGINT', maxFilesPerTrigger => 1"
        files = f"read_files('${{input}}/{name}*', {options})"
        return f"CREATE FLOW {name} AS INSERT INTO numbers BY NAME SELECT * FROM STREAM {files};"

    sources = write("CREATE STREAMING TABLE numbers;" + flow("a") + flow("b"))
    for n, name in enumerate("abbbb"):
        sources.add([n]).rename(sources.input / f"{name}{n}.json")
    pipeline = daemon.define(sources)
    pipeline.update()
    pipeline.start(continuous=True, full_refresh=True)
    await_states(pipeline, "IDLE")
    sources.add([5]).rename(sources.input / "a5.json")
    await_numbers(daemon, "SELECT n FROM numbers ORDER BY n", list(range(6)))


def test_a_failing_flow_is_tried_again_while_the_others_go_on(daemon, write):
    other = NUMBERS.replace("numbers", "other").replace("${input}", "${input}/../other")
    sources = write(NUMBERS + TOTAL + other)
    file = sources.add([1])
    pipeline = daemon.define(sources, continuous=True)
    await_states(pipeline, "IDLE")
    file.write_text('{"n": 9}\n')
    update = await_states(pipeline, "IDLE", "FAILED")
    assert update["state"] == "RUNNING"
    assert "has changed" in update["errors"][0]
    assert daemon.call("GET", pipeline.route)["health"] == "UNHEALTHY"
    sources.input.with_name("other").mkdir()
    (sources.input.with_name("other") / "a.json").write_text('{"n": 5}\n')
    await_numbers(daemon, "SELECT n FROM other", [5])
    file.write_text('{"n": 1}\n{"n": 2}\n')
    await_numbers(daemon, "SELECT sum FROM total", [3])
    assert daemon.call("GET", pipeline.route)["health"] == "HEALTHY"


def test_an_edit_starts_it_anew_or_ends_it(daemon, write):
    sources = write(NUMBERS)
    pipeline = daemon.define(sources, continuous=True)
    first = await_states(pipeline, "IDLE")
    sources.file.write_text(NUMBERS + TOTAL)
    daemon.call("PUT", pipeline.route, first["config"])
    assert pipeline.get(first["update_id"])["state"] == "CANCELED"
    assert set(flow_states(await_states(pipeline, "IDLE"))) == {"numbers", "total"}
    daemon.call("PUT", pipeline.route, first["config"] | {"continuous": False})
    assert daemon.call("GET", pipeline.route)["state"] == "IDLE"


def test_the_trigger_interval_spaces_runs_and_repeats_volatile_views(daemon, write):
    def every(time):
        return f"TBLPROPERTIES ('pipelines.trigger.interval' = '{time}')"

    slow = view("slow", "SELECT count(*) AS n FROM numbers")
    clock = view("clock", "SELECT current_timestamp() AS now", every("200 milliseconds"))
    sources = write(NUMBERS.replace(" AS\n", f" {every('0 seconds')} AS\n") + slow + clock)
    pipeline = daemon.define(sources, {"pipelines.trigger.interval": "1 hour"}, continuous=True)
    wait_for(lambda: jobs_of(latest(pipeline), "slow", "COMPLETED"), "the first run")
    sources.add([1])
    await_numbers(daemon, "SELECT n FROM numbers", [1])
    runs = len(jobs_of(latest(pipeline), "clock"))
    wait_for(lambda: len(jobs_of(latest(pipeline), "clock")) > runs + 2, "the clock to tick")
    assert daemon.numbers("SELECT n FROM slow") == [0]
    done = weir("validate", sources.root, "--set=input=/", "--set=pipelines.trigger.interval=soon", status=1)
    assert "such as '10 seconds'" in done.stderr


def test_only_the_latest_jobs_and_events_are_kept(daemon, write, data):
    sources = write(NUMBERS)
    pipeline = daemon.define(sources, continuous=True)
    await_states(pipeline, "IDLE")
    daemon.stop()
    with edited_state(data) as db:
        many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000) "
        db.execute(
            f"{many} INSERT INTO events (uuid, pipeline_id, update_uuid, time_ms, level, type, body)"
            " SELECT uuid, pipeline_id, update_uuid, i, level, type, body FROM n,"
            " (SELECT * FROM events WHERE type = 'flow_progress' LIMIT 1)"
        )
        db.execute(
            f"{many} INSERT INTO attempts (uuid, update_id, flow, table_name, lane, reason, state, start_ms,"
            " unswept) SELECT uuid, update_id, flow, table_name, lane, reason, state, i, 0 FROM n,"
            " (SELECT * FROM attempts LIMIT 1)"
        )
    daemon.start()
    daemon.checks_replies = False
    wait_for(lambda: len(latest(pipeline)["jobs"]) < 1010, "old jobs to go")
    with closing(sqlite3.connect(f"file:{data}/state.db?mode=ro", uri=True)) as db:
        assert 20_000 <= db.execute("SELECT count(*) FROM events").fetchone()[0] < 20_100


def test_the_command_runs_until_it_is_interrupted(write, data):
    sources = write(NUMBERS + TOTAL)
    arguments = ["run", sources.root, "--data", data, "--set", f"input={sources.input}"]
    for n, end in enumerate([signal.SIGINT, signal.SIGKILL], 1):
        with subprocess.Popen([WEIR, *arguments, "--continuous"], stdout=subprocess.PIPE, text=True) as run:
            try:
                assert any("Waiting for new data" in line for line in run.stdout)
                sources.add([n])
                assert any("total" in line for line in run.stdout)
                assert query(data, "SELECT count FROM total") == [{"count": n}]
            finally:
                run.send_signal(end)
            assert run.wait(PATIENCE_SECONDS) == (0 if end == signal.SIGINT else -end)
    sources.add([3])
    weir(*arguments)
    assert query(data, "SELECT sum FROM total") == [{"sum": 6}]
