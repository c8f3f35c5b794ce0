"""The daemon under a service manager: options, logs, notifications, a passed socket and rest."""

import json
import os
import queue
import re
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from client import CheckedDaemon, weir
from harness import ROOT, WEIR
from harness.daemon import PATIENCE_SECONDS, PIPELINES, wait_for
from harness.processes import arguments_of, is_running
from sources import NUMBERS, TOTAL, view

# Does what systemd does between fork and exec.
PASS_SOCKET = 'exec 3<&0 </dev/null; LISTEN_FDS=1 LISTEN_PID=$$ exec "$@"'


class Served(CheckedDaemon):
    """A daemon that is given its whole command line."""

    def __init__(self, data, *command, environment=None, **options):
        super().__init__(data)
        with self.log.open("w") as log:
            status = os.fstat(log.fileno())
            journal = f"{status.st_dev}:{status.st_ino}"
            settings = {
                name: str(value).replace("{log}", journal) for name, value in (environment or {}).items()
            }
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | settings, **options)

    def start(self):
        self.address = wait_for(self._announced_address, "the daemon to listen")
        self.token = (self.data / "token").read_text()


@pytest.fixture
def launch(data):
    with ExitStack() as stack:

        def start(*command, **options):
            daemon = Served(data, *command, **options)
            stack.callback(daemon.stop)
            daemon.start()
            return daemon

        yield start


@pytest.fixture
def serve_command(data):
    return WEIR, "serve", "--data", data, "--listen", "127.0.0.1:0"


def await_log(daemon, text):
    wait_for(lambda: text in daemon.log.read_text(), text)


def await_worker(daemon):
    return wait_for(lambda: daemon.workers("light"), "a worker")[0]


def test_a_flag_beats_the_environment_which_beats_the_file(launch, tmp_path):
    for name in "abc":
        (tmp_path / name).mkdir()
    config = tmp_path / "weir.conf"
    config.write_text(
        "# Relative to this file.\ndata = data\nlisten=127.0.0.1:0\n\nmemory = 1G\nincremental-workers = 1\n"
        "snapshot-workers = 2\nallow-path = a\nallow-path = b\n"
    )

    def outcome(*flags, **environment):
        daemon = launch(WEIR, "serve", *flags, environment={"WEIR_CONFIG": config, **environment})
        roots = re.findall(r"--allow-path \S+/(\w)", " ".join(arguments_of(await_worker(daemon))))
        daemon.stop()
        return roots, re.findall(r"(\d+) (?:MB of memory|at once)", daemon.log.read_text())

    assert outcome() == (["a", "b"], ["1024", "1", "2"])
    stronger = {"WEIR_MEMORY": "2G", "WEIR_ALLOW_PATH": f"{tmp_path}/b:{tmp_path}/c"}
    assert outcome(**stronger) == (["b", "c"], ["2048", "1", "2"])
    assert outcome("--memory", "3G", "--allow-path", tmp_path / "a", **stronger) == (
        ["a"],
        ["3072", "1", "2"],
    )


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("\nmemroy = 1G", "2: unknown key 'memroy'; did you mean memory?"),
        ("allow_path = /srv", "1: unknown key 'allow_path'; did you mean allow-path?"),
        ("config = other", "1: unknown key 'config'"),
        ("memory 1G", "1: expected 'name = value'"),
        ("memory = lots", "1: memory takes a size"),
        ("memory = 1G\nmemory = 2G", "2: memory is given twice"),
        ("snapshot-workers = 0", "1: snapshot-workers takes a number from 1 to 1024"),
        ("behind-proxy = maybe", "1: behind-proxy takes true or false"),
        ("data =", "1: data is missing its value"),
        ('data = "x"', "1: a value has no quotes"),
        ("data = x # here", "1: a value has no quotes around it, and no comment"),
    ],
)
def test_a_bad_config_file_is_refused_with_its_line(data, tmp_path, lines, problem):
    (config := tmp_path / "weir.conf").write_text(lines)
    assert f"{config}:{problem}" in weir("serve", "--config", config, "--data", data, status=2).stderr
    assert not data.exists()


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("WEIR_MEMORY", "lots", "WEIR_MEMORY takes a size"),
        ("WEIR_MEMROY", "1G", "unknown variable WEIR_MEMROY; did you mean WEIR_MEMORY?"),
        ("WEIR_SPARK_CONF", "'spark.a=b", "WEIR_SPARK_CONF: "),
        ("WEIR_LOG_FORMAT", "xml", "takes text, journal or json"),
    ],
)
def test_a_bad_variable_is_refused_by_name(data, name, value, problem):
    assert problem in weir("serve", "--data", data, env=os.environ | {name: value}, status=2).stderr


def test_the_manual_and_the_default_config_agree_with_the_options():
    options = set(re.findall(r"^  --([\w-]+)", weir("serve", "--help").stdout, re.MULTILINE))
    assert options <= set(re.findall(r"`--([\w-]+)", (ROOT / "docs/operations.md").read_text()))
    keys = re.findall(r"^#?([\w-]+) = ", (ROOT / "systemd/weir.conf").read_text(), re.MULTILINE)
    assert {"data", "listen"} <= set(keys) <= options


def test_a_reload_names_the_options_that_need_a_restart(launch, serve_command, tmp_path):
    (config := tmp_path / "weir.conf").write_text("memory = 1G\n")
    daemon = launch(*serve_command, "--config", config)
    config.write_text("memory = 2G\nallow-path = .\n")
    daemon.process.send_signal(signal.SIGHUP)
    await_log(daemon, "wait for a restart: allow-path, memory")


def log_a_failure(daemon, write):
    """Gets text that imitates log entries into the log."""
    sources = write(
        view("v", "SELECT 1 AS a WHERE raise_error('x\\n<0>forged\\u2028" + "y" * 60_000 + "') IS NULL")
    )
    pipeline = daemon.define(sources)
    assert pipeline.wait(pipeline.start())["state"] == "FAILED"
    os.kill(await_worker(daemon), signal.SIGKILL)
    await_log(daemon, "signal 9")
    assert daemon.stop() == 0
    return daemon.log.read_text().splitlines()


def test_lines_for_journald_have_priorities_and_no_times(launch, serve_command, files, write):
    daemon = launch(*serve_command, "--allow-path", files, environment={"JOURNAL_STREAM": "{log}"})
    lines = log_a_failure(daemon, write)
    assert lines[0].startswith("<6>serving ")
    assert {line[:3] for line in lines} == {"<6>", "<4>"}
    assert any(line.startswith("<4>") and "x <0>forged y" in line for line in lines)
    assert max(map(len, lines)) < 48 * 1024


def test_an_inherited_journal_stream_changes_nothing(launch, serve_command):
    await_log(launch(*serve_command, environment={"JOURNAL_STREAM": "1:1"}), "weir: serving ")


def test_json_lines_come_from_the_workers_too(launch, serve_command, files, write):
    options = "--allow-path", files, "--log-format", "json"
    daemon = launch(*serve_command, *options, environment={"G_MESSAGES_DEBUG": "duckdb"})
    entries = [json.loads(line) for line in log_a_failure(daemon, write)]
    assert {tuple(entry) for entry in entries} == {("time", "level", "pid", "message")}
    assert {entry["level"] for entry in entries if entry["pid"] == daemon.process.pid} == {"info", "warning"}
    assert {entry["level"] for entry in entries if entry["pid"] != daemon.process.pid} == {"debug"}


class Manager:
    """The receiving end of sd_notify. Like systemd it always reads, for a sender waits on a full socket."""

    def __init__(self, receiver):
        receiver.bind(f"\0weir-test-{os.getpid()}")
        self.environment = {"NOTIFY_SOCKET": f"@weir-test-{os.getpid()}", "WATCHDOG_USEC": 150_000}
        self._messages = queue.Queue()
        self.reader = threading.Thread(target=self._read, args=(receiver,))
        self.reader.start()

    def _read(self, receiver):
        while message := receiver.recv(4096):
            self._messages.put(dict(line.split("=", 1) for line in message.decode().splitlines()))

    def next(self, seconds=PATIENCE_SECONDS):
        return self._messages.get(timeout=seconds)

    def expect(self, key, text=""):
        return wait_for(lambda: key in (said := self.next()) and text in said[key] and said, key)


@pytest.fixture
def manager():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        manager = Manager(receiver)
        yield manager
        receiver.shutdown(socket.SHUT_RD)
        manager.reader.join()


def test_systemd_hears_of_readiness_status_reloading_and_stopping(manager, launch, serve_command, data):
    daemon = launch(*serve_command, environment=manager.environment)
    status = f"Serving {daemon.address}; active updates: 0, running jobs: 0"
    assert manager.next() == {"READY": "1", "STATUS": status}
    assert [manager.next() for _ in range(3)] == [{"WATCHDOG": "1"}] * 3

    (data / "token").write_text("")
    daemon.process.send_signal(signal.SIGHUP)
    assert int(manager.expect("RELOADING")["MONOTONIC_USEC"]) > 0
    assert manager.next() == {"READY": "1", "STATUS": status + "; the last reload failed"}

    (data / "files/wait.sql").write_text(NUMBERS.replace("${input}", str(data / "files/input")))
    (data / "files/input").mkdir()
    daemon.create("waits", data / "files").start(continuous=True)
    manager.expect("STATUS", "active updates: 1")
    assert daemon.stop() == 0
    assert manager.expect("STOPPING")["STOPPING"] == "1"


def test_the_watchdog_starves_while_the_event_loop_hangs(manager, launch, serve_command, data):
    daemon = launch(*serve_command, environment=manager.environment)
    manager.expect("WATCHDOG")
    # A reload then waits for the pipe's other end, while any other thread would run on.
    (data / "read-token").unlink()
    os.mkfifo(data / "read-token", 0o600)
    daemon.process.send_signal(signal.SIGHUP)
    manager.expect("RELOADING")
    with pytest.raises(queue.Empty):
        manager.next(seconds=0.5)
    (data / "read-token").write_text("r" * 32)
    manager.expect("WATCHDOG")


def test_a_passed_socket_outlives_the_daemon_and_stays_out_of_workers(manager, launch, data):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for _ in range(2):
            with socket.create_connection(listener.getsockname(), PATIENCE_SECONDS) as early:
                early.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                command = "bash", "-c", PASS_SOCKET, "-", WEIR, "serve", "--data", data
                daemon = launch(*command, stdin=listener, environment=manager.environment)
                assert b" 200 " in early.recv(4096)
            assert daemon.address == f"http://127.0.0.1:{listener.getsockname()[1]}"
            assert daemon.numbers("SELECT 7") == [7]
            worker = Path(f"/proc/{await_worker(daemon)}")
            assert not re.search(rb"NOTIFY_SOCKET|LISTEN_|WATCHDOG_", (worker / "environ").read_bytes())
            held = {os.readlink(fd) for fd in (worker / "fd").iterdir()}
            assert os.readlink(f"/proc/self/fd/{listener.fileno()}") not in held
            assert daemon.call("GET", PIPELINES)["statuses"] == []
            assert daemon.stop() == 0


def test_a_passed_socket_must_be_tcp(data):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as passed:
        command = "bash", "-c", PASS_SOCKET, "-", WEIR, "serve", "--data", data
        done = subprocess.run(command, stdin=passed, capture_output=True, text=True, check=False)
    assert (done.returncode, "one listening TCP socket" in done.stderr) == (2, True)


def test_a_quiet_light_lane_shrinks_to_one_worker(daemon, write):
    sources = write(NUMBERS + TOTAL)
    sources.add(range(3))
    pipeline = daemon.define(sources)
    pipeline.update()
    assert len(daemon.workers("light")) > 1
    wait_for(lambda: sum(map(is_running, daemon.processes())) == 2, "workers to leave")
    sources.add([10])
    pipeline.update()
    assert daemon.numbers("SELECT * FROM total") == [4, 13]
