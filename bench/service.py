"""Scenarios about the daemon as a service: how quickly it answers under load, and what it holds at rest."""

import json
import resource
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from harness.daemon import Daemon, Json, Pipeline
from harness.processes import proportional_bytes, resident_bytes
from measure import await_idle, percentile
from scenarios import Bench

LONG_POLLS = 500
INTERVAL_SECONDS = 0.01
REST_SECONDS = 15
ENDED = ("COMPLETED", "FAILED", "CANCELED")


def _connect(stack: ExitStack, daemon: Daemon) -> HTTPConnection:
    connection = stack.enter_context(closing(HTTPConnection(urlsplit(daemon.address).netloc)))
    connection.connect()
    return connection


def _ask(connection: HTTPConnection, daemon: Daemon, path: str) -> None:
    connection.request("GET", path, headers={"Authorization": f"Bearer {daemon.token}"})


def _answer(connection: HTTPConnection) -> bytes:
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise RuntimeError(f"the daemon answered {response.status}: {body!r}")
    return body


def _time_calls(connection: HTTPConnection, pipeline: Pipeline, update_path: str) -> dict[str, list[float]]:
    """Asks in turn for the update, the pipeline and the lanes, until the update ends.

    A call's time counts from when it was due, so a stall counts against every call that it holds up.
    """
    paths = {"update": update_path, "pipeline": pipeline.route, "lanes": "/api/2.0/lanes"}
    milliseconds: dict[str, list[float]] = {label: [] for label in paths}
    due = time.perf_counter()
    while True:
        replies: dict[str, Json] = {}
        for label, path in paths.items():
            if (early := due - time.perf_counter()) > 0:
                time.sleep(early)
                due = time.perf_counter()
            _ask(connection, pipeline.daemon, path)
            body = _answer(connection)
            milliseconds[label].append((time.perf_counter() - due) * 1000)
            replies[label] = json.loads(body)
            due += INTERVAL_SECONDS
        if replies["update"]["update"]["state"] in ENDED:
            return milliseconds


def _print_spread(label: str, milliseconds: list[float]) -> None:
    p50, p99 = (percentile(milliseconds, share) for share in (0.5, 0.99))
    spread = f"p50 {p50:6.2f} ms   p99 {p99:6.2f} ms   most {max(milliseconds):6.2f} ms"
    print(f"  {label:<20}{spread}   {len(milliseconds):,} calls")


def status(bench: Bench) -> None:
    """status calls during a snapshot, with 500 long polls open on it"""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with bench.new_pipeline() as pipeline, ExitStack() as stack:
        daemon = pipeline.daemon
        caller, *polls = (_connect(stack, daemon) for _ in range(1 + LONG_POLLS))
        update_path = f"{pipeline.route}/updates/{pipeline.start()}"
        for poll in polls:
            _ask(poll, daemon, f"{update_path}?wait=3600s")
        # Once a request sent after them is answered, the polls are open.
        _ask(caller, daemon, "/healthz")
        _answer(caller)
        milliseconds = _time_calls(caller, pipeline, update_path)
        states = {json.loads(_answer(poll))["update"]["state"] for poll in polls}
    if states != {"COMPLETED"}:
        raise RuntimeError(f"the long polls were told {states}")
    for label, times in milliseconds.items():
        _print_spread(label, times)
    _print_spread("all", [one for times in milliseconds.values() for one in times])
    bench.check()


def _print_memory(label: str, daemon: Daemon) -> None:
    pids = daemon.processes()
    rss, pss = (sum(map(gauge, pids)) / 1e6 for gauge in (resident_bytes, proportional_bytes))
    print(f"  {label:<20}RSS {rss:6.1f} MB   PSS {pss:6.1f} MB   {len(pids)} processes")


def idle(bench: Bench) -> None:
    """the summed memory of the daemon and its workers: new, just after a snapshot and updates, and at rest"""
    with bench.new_pipeline() as pipeline:
        await_idle(pipeline.daemon)
        _print_memory("new", pipeline.daemon)
        pipeline.update()
        *batches, last = bench.batches(bench.settings.updates + 1)
        for file in batches:
            bench.landing.deliver(file)
            start = time.perf_counter()
            pipeline.update()
            warm_seconds = time.perf_counter() - start
        await_idle(pipeline.daemon)
        _print_memory("just after updates", pipeline.daemon)
        time.sleep(REST_SECONDS)
        _print_memory(f"{REST_SECONDS} s later", pipeline.daemon)
        bench.landing.deliver(last)
        start = time.perf_counter()
        pipeline.update()
        print(
            f"  the next update took {time.perf_counter() - start:.3f} s, the one before {warm_seconds:.3f} s"
        )
    bench.check()
