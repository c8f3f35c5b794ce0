"""A worker that hangs or is killed costs its job one try, and a long query is no hang."""

import fcntl
import os
import signal
import time
from contextlib import ExitStack, contextmanager

from harness.daemon import STATEMENTS, wait_for
from harness.processes import cpu_ticks, is_running
from shop import table_folder
from sources import ENDLESS_QUERY, ENDLESS_ROWS, NUMBERS, Sources

IMPATIENT = ("--stall-seconds", "1")


def errors(update):
    return [job["error"] for job in update["jobs"] if job["state"] == "FAILED"]


def test_stopped_workers_are_replaced(serve, shop, data):
    daemon = serve(*IMPATIENT)
    pipeline = shop.define(daemon)
    for _ in range(2):
        shop.add_file()
        pipeline.update()
    stopped = [pid for pid in daemon.processes()[1:] if is_running(pid)]
    for pid in stopped:
        os.kill(pid, signal.SIGSTOP)
    shop.add_file()
    pipeline.update()
    assert "was stopped by a signal for 1 s, and is killed" in daemon.log.read_text()
    assert not all(map(is_running, stopped))
    for pid in set(stopped) & set(daemon.processes()):
        os.kill(pid, signal.SIGCONT)
    assert daemon.stop() == 0
    shop.check(data)


@contextmanager
def unanswered(files):
    """Under a lease, whoever else opens a file waits."""
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGIO, signal.signal(signal.SIGIO, signal.SIG_IGN))
        for file in files:
            fcntl.fcntl(stack.enter_context(file.open("rb")), fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield


def test_a_file_that_never_answers_fails_the_update_until_it_does(serve, shop, data):
    daemon = serve(*IMPATIENT)
    pipeline = shop.define(
        daemon, **{"pipelines.maxFlowRetryAttempts": 0, "pipelines.numUpdateRetryAttempts": 0}
    )
    shop.add_file()
    pipeline.update()
    daemon.stop()
    daemon.start()
    with unanswered(table_folder(data, "orders").glob("*.parquet")):
        update = pipeline.wait(pipeline.start(full_refresh_selection=["totals"]))
    assert update["state"] == "FAILED"
    assert "got no answer from a file or folder for 1 s" in errors(update)[0]
    shop.add_file()
    pipeline.update()
    assert daemon.stop() == 0
    shop.check(data)


def test_a_long_query_is_no_hang(serve, files):
    daemon, sources = serve(*IMPATIENT), Sources(files / "long", NUMBERS)
    sources.add(range(ENDLESS_ROWS))
    daemon.create("long", sources.root, {"input": sources.input}).update()
    body = {"statement": ENDLESS_QUERY, "warehouse_id": "any", "wait_timeout": "0s"}
    route = f"{STATEMENTS}/{daemon.call('POST', STATEMENTS, body)['statement_id']}"
    wait_for(lambda: max(map(cpu_ticks, daemon.processes())) > 30, "the query to run")
    time.sleep(2.5)
    assert daemon.call("GET", route)["status"]["state"] == "RUNNING"
    assert "is killed" not in daemon.log.read_text()


def test_the_kernel_is_told_to_kill_workers_before_the_daemon(serve):
    def score(pid):
        with open(f"/proc/{pid}/oom_score_adj") as file:
            return int(file.read())

    daemon, worker = serve().processes()
    assert score(worker) == 500
    assert score(daemon) == score("self")
