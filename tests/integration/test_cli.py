"""`weir run`, `validate` and `explain`, and how commands find or start their daemon."""

import fcntl
import os
import re
import select
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from client import query, weir
from harness import WEIR
from harness.daemon import PATIENCE_SECONDS, PIPELINES, wait_for
from harness.processes import children_of
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, NUMBERS_FILE_BY_FILE, TOTAL, Sources, await_jobs
from terminal import Terminal

CHECKED = """CREATE OR REFRESH STREAMING TABLE checked
(CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW) AS SELECT n FROM STREAM(numbers);
"""


@pytest.fixture
def sources(write):
    sources = write(NUMBERS + TOTAL + CHECKED)
    sources.add(range(-1, 1499))
    return sources


@pytest.fixture
def endless(write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    return sources


def run_arguments(sources, data):
    return ("run", sources.root, "--data", data, "--set", f"input={sources.input}")


def is_held(data):
    with (data / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextmanager
def in_background(*arguments):
    with subprocess.Popen([WEIR, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, pattern):
    assert any(re.search(pattern, line) for line in process.stdout), f"no line matched {pattern}"


@pytest.mark.parametrize("command", [[], ["serve"], ["run"], ["validate"], ["explain"], ["sql"]], ids=str)
def test_help_gives_an_example(command):
    assert re.search(r"Example:\n  weir " + "".join(command), weir(*command, "--help").stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "run",
        "run .",
        "run . other --data data",
        "run . --data data --frobnicate",
        "run . --data data --set novalue",
        "run . --data data --memory plenty",
        "validate",
        "sql --data .",
        "sql SELECT",
        "sql --data . --format xml SELECT",
        "serve",
        "worker",
    ],
)
def test_misuse_exits_with_2(arguments, tmp_path):
    done = weir(*arguments.split(), status=2, cwd=tmp_path)
    assert (done.stdout, "--help" in done.stderr) == ("", True)


def test_run_reports_each_flow_in_plain_lines_and_leaves_no_daemon(sources, data):
    output = weir(*run_arguments(sources, data)).stdout
    assert not is_held(data)
    assert "\x1b" not in output
    assert re.search(r"^  numbers +completed +heavy +snapshot +1,500 rows +[\d.]+ m?s$", output, re.M)
    assert "expectation positive on checked: 1,498 passed, 2 failed\n" in output
    assert output.splitlines()[-1].startswith("Update COMPLETED after ")

    sources.add([5000])
    output = weir(*run_arguments(sources, data)).stdout
    assert re.search(r"^  numbers +completed +light +append +1 row ", output, re.M)
    assert "expectation positive on checked: 1 passed, 0 failed\n" in output
    assert re.search(
        r"numbers +completed +heavy", weir(*run_arguments(sources, data), "--full-refresh").stdout
    )
    assert query(data, "SELECT count FROM total") == [{"count": 1501}]


def test_only_updates_or_rebuilds_the_tables_that_it_names(sources, data):
    def strategies(*options):
        output = weir(*run_arguments(sources, data), *options).stdout
        return dict(re.findall(r"^  (\w+) +completed +\w+ +(\w+)", output, re.M))

    strategies()
    sources.add([5000])
    assert strategies("--only", "numbers", "--only", "checked") == {"numbers": "append", "checked": "append"}
    assert query(data, "SELECT count FROM total") == [{"count": 1500}]
    assert strategies("--only", "checked", "--full-refresh") == {"checked": "snapshot"}
    assert "no such table" in weir(*run_arguments(sources, data), "--only", "typo", status=1).stderr


@pytest.mark.parametrize("command", ["sql", "validate", "explain"])
def test_reading_commands_leave_a_folder_that_is_no_data_folder_alone(command, sources, data):
    data.mkdir()
    operand = "SELECT 1" if command == "sql" else sources.root
    assert "not a Weir data folder" in weir(command, operand, "--data", data, status=1).stderr
    assert list(data.iterdir()) == []


@pytest.mark.parametrize("own", ["tmp/notes", "tmp", "address"])
def test_a_new_data_folder_never_costs_a_users_files(own, sources, data):
    (data / own).parent.mkdir(parents=True)
    (data / own).write_text("mine")
    for arguments in (run_arguments(sources, data), ("serve", "--data", data, "--listen", "127.0.0.1:0")):
        assert "would delete" in weir(*arguments, status=1).stderr
    assert (data / own).read_text() == "mine"
    assert len(list(data.iterdir())) == 1


def test_expectation_counts_cover_every_slice(write, data):
    rule = "numbers (CONSTRAINT even EXPECT (n % 2 = 0)) AS"
    sources = write(NUMBERS_FILE_BY_FILE.replace("numbers AS", rule))
    for n in range(261):
        sources.add([n])
    assert (
        "expectation even on numbers: 131 passed, 130 failed\n" in weir(*run_arguments(sources, data)).stdout
    )


def test_run_takes_one_file_by_a_relative_path_and_follows_changed_settings(tmp_path, data):
    (tmp_path / "my view.sql").write_text("CREATE MATERIALIZED VIEW one AS SELECT '${word}' AS word")
    for word in ("a=b", "größe"):
        output = weir("run", "my view.sql", "--data", "data", "--set", f"word={word}", cwd=tmp_path).stdout
        assert output.startswith("Pipeline my view, update ")
        assert query(data, "SELECT word FROM one") == [{"word": word}]


def test_a_failed_update_exits_with_1(write, data):
    sources = write(NUMBERS + CHECKED.replace("DROP ROW", "FAIL UPDATE"))
    sources.add([0])
    done = weir(*run_arguments(sources, data), status=1)
    assert re.search(r"checked +failed", done.stdout)
    assert "positive" in done.stderr


def test_a_missing_path_makes_no_data_folder(tmp_path, data):
    assert "nowhere" in weir("run", tmp_path / "nowhere", "--data", data, status=1).stderr
    assert not data.exists()


def test_a_folder_of_the_same_name_does_not_take_over_a_pipeline(tmp_path, data):
    view = "CREATE MATERIALIZED VIEW one AS SELECT {} AS n"
    first, second = (Sources(tmp_path / str(n) / "twin", view.format(n)) for n in (1, 2))
    weir(*run_arguments(first, data))
    refusal = weir(*run_arguments(second, data), status=1).stderr
    assert str(first.root) in refusal
    assert query(data, "SELECT n FROM one") == [{"n": 1}]
    weir(*run_arguments(second, data), "--name", "twin")
    assert query(data, "SELECT n FROM one") == [{"n": 2}]


def test_run_uses_a_running_daemon_and_says_what_cannot_apply(daemon, sources, files):
    pipeline = daemon.define(sources, {"stale": "setting"}, schema="kept")
    done = weir(*run_arguments(sources, daemon.data), "--memory", "1G", "--allow-path", files)
    assert re.search(r"--memory does not apply.*\n.*--allow-path does not apply", done.stderr)
    (info,) = daemon.call("GET", PIPELINES)["statuses"]
    assert info["latest_updates"][0]["state"] == "COMPLETED"
    assert daemon.call("GET", pipeline.route)["spec"]["configuration"] == {"input": str(sources.input)}
    assert daemon.has_table("kept.total")


def test_run_waits_its_turn_and_ctrl_c_spares_the_update_of_another(daemon, endless):
    pipeline = daemon.define(endless)
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "endless", "RUNNING")
    with in_background(*run_arguments(endless, daemon.data)) as process:
        read_until(process, f"Waiting for the active update {update_id}")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 1
    assert pipeline.get(update_id)["state"] == "RUNNING"


def test_a_terminal_shows_live_progress_and_ctrl_c_stops_the_update(endless, data, serve):
    with Terminal(*run_arguments(endless, data)) as terminal:
        terminal.expect(r"(?s)endless +running +\[[#.]+\] +\d+%[^\n]* heavy.*\x1b\[J")
        terminal.press_ctrl_c()
        assert terminal.finish() == 1
        assert [line.split()[:2] for line in terminal.screen()] == [
            ["Pipeline", "demo,"],
            ["numbers", "completed"],
            ["endless", "stopped"],
            ["Update", "CANCELED"],
        ]
    assert not is_held(data)
    assert serve().call("GET", f"{PIPELINES}/demo")["latest_updates"][0]["state"] == "CANCELED"


def test_live_lines_fit_a_small_window(write, data):
    waiting = "".join(f"CREATE MATERIALIZED VIEW after_{n} AS SELECT * FROM endless;" for n in range(9))
    sources = write(NUMBERS + ENDLESS + waiting)
    sources.add(range(ENDLESS_ROWS))
    with Terminal(*run_arguments(sources, data), rows=5, columns=30) as terminal:
        terminal.expect(r"(?s)endless +running.*\x1b\[J")
        terminal.press_ctrl_c()
        terminal.finish()
        assert max(map(int, re.findall(rb"\x1b\[(\d+)A", terminal.output))) == 4
        assert max(map(len, re.findall(rb"  endless +running[^\r]*", terminal.output))) == 29


def test_run_finishes_an_interrupted_update_and_then_its_own(daemon, write):
    sources = write(NUMBERS_FILE_BY_FILE + TOTAL)
    for n in range(100):
        sources.add([n])
    pipeline = daemon.define(sources)
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "numbers", "COMPLETED", 2)
    daemon.kill()

    output = weir(*run_arguments(sources, daemon.data)).stdout
    assert output.startswith(f"Resuming the interrupted update {update_id}")
    assert output.count("Update COMPLETED") == 2
    daemon.start()
    assert daemon.numbers("SELECT * FROM total") == [100, sum(range(100))]


def test_a_private_daemon_leaves_when_its_command_is_killed(endless, data):
    with in_background(*run_arguments(endless, data)) as process:
        read_until(process, "numbers +completed")
        assert query(data, "SELECT count(*) AS n FROM numbers") == [{"n": ENDLESS_ROWS}]
        assert is_held(data)
    wait_for(lambda: not is_held(data), "the private daemon to leave")


def test_run_fails_when_its_daemon_is_killed(endless, data):
    with in_background(*run_arguments(endless, data)) as process:
        read_until(process, "numbers +completed")
        (private_daemon,) = children_of(process.pid)
        os.kill(private_daemon, signal.SIGKILL)
        assert process.wait(PATIENCE_SECONDS) == 1


def test_commands_that_come_and_go_at_once_all_succeed(sources, data):
    weir(*run_arguments(sources, data))
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda n: query(data, f"SELECT {n} AS n"), range(30)))
    assert answers == [[{"n": n}] for n in range(30)]
    wait_for(lambda: not is_held(data), "the private daemon to leave")


def test_neither_a_stale_address_nor_a_proxy_is_contacted(sources, data):
    weir(*run_arguments(sources, data))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (data / "address").write_text(url)
        environment = {**os.environ, "http_proxy": url, "all_proxy": url, "no_proxy": "", "NO_PROXY": ""}
        weir("sql", "--data", data, "SELECT 1", env=environment)
        assert select.select([listener], [], [], 0)[0] == []


def test_validate_points_at_a_mistake_and_leaves_nothing_behind(sources, tmp_path):
    (tmp_path / "scratch").mkdir()
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    arguments = ("validate", sources.root, "--set", f"input={sources.input}")
    assert weir(*arguments, env=environment).stdout == f"{sources.root} is valid: 3 flows\n"
    sources.file.write_text(NUMBERS + TOTAL.replace("sum(n)", "sum(m)"))
    assert re.search(
        r"tables\.sql:3:\d+.*\n.*sum\(m\).*\n.* \^", weir(*arguments, status=1, env=environment).stderr
    )
    assert list((tmp_path / "scratch").iterdir()) == []


def test_validate_sees_the_tables_of_a_data_folder_and_its_own_pipeline(sources, write, data):
    weir(*run_arguments(sources, data))
    reader = write("CREATE MATERIALIZED VIEW copied AS SELECT * FROM total", "reader")
    weir("validate", reader.root, status=1)
    weir("validate", reader.root, "--data", data)
    weir("validate", *run_arguments(sources, data)[1:])


def test_explain_gives_each_views_strategy_and_reason(sources):
    output = weir("explain", sources.root, "--set", f"input={sources.input}").stdout
    assert re.search(
        r"^total \(materialized view\)\n  reads main.default.numbers\n  merge: \w+", output, re.M
    )
