"""Scenarios that hold Weir against itself: with nothing to do, with company, and at ten times the size."""

import json
import time
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from harness import workload
from harness.daemon import Json, Pipeline
from measure import MIB, PeakMemory, Timings, await_idle, compare, percentile
from scenarios import Bench

BUDGET, BUDGET_BYTES = ("--memory", "2G"), 2048 * MIB
CALLS_PER_UPDATE = 20
SAMPLES_PER_UPDATE = 4
PAUSE_SECONDS = 0.25


def nothing_new(bench: Bench) -> None:
    """an update that finds nothing new, in turn with a status call on the same connection"""
    ours = bench.results.timings("nothing_new", "nothing new")
    theirs = bench.results.timings("status_call", "GET the update")
    lightest = bench.results.timings("pipeline_call", "GET the pipeline")
    with (
        bench.built_pipeline() as pipeline,
        closing(HTTPConnection(urlsplit(pipeline.daemon.address).netloc)) as connection,
    ):
        headers = {"Authorization": f"Bearer {pipeline.daemon.token}"}

        def call(path: str, body: bytes | None = None) -> Json:
            connection.request("POST" if body else "GET", pipeline.route + path, body, headers)
            response = connection.getresponse()
            reply: Json = json.loads(response.read())
            if response.status != 200:
                raise RuntimeError(f"the daemon answered {response.status}: {reply}")
            return reply

        pipeline.update()
        await_idle(pipeline.daemon)
        for _ in range(CALLS_PER_UPDATE * bench.settings.updates):
            with ours.measure():
                path = f"/updates/{call('/updates', b'{}')['update_id']}"
                update = call(f"{path}?wait=60s")["update"]
            if update["state"] != "COMPLETED" or {job["strategy"] for job in update["jobs"]} != {"skip"}:
                raise AssertionError(f"the update found something to do: {update}")
            with theirs.measure():
                call(path)
            with lightest.measure():
                call("")
    compare(ours, theirs)
    lightest.report()
    bench.check()


def _paced_update(bench: Bench, pipeline: Pipeline, file: Path, timings: Timings) -> None:
    time.sleep(PAUSE_SECONDS)
    bench.landing.deliver(file)
    bench.time_update(pipeline, timings)


def _update_during_snapshots(bench: Bench, pipeline: Pipeline, other: Pipeline, files: list[Path]) -> Timings:
    """Returns the times of those updates that began and ended within a snapshot."""
    during = bench.results.timings("update_beside", "beside a snapshot")
    while files:
        snapshot = other.start(full_refresh=True)
        while files and "end_time" not in other.get(snapshot):
            _paced_update(bench, pipeline, files.pop(0), during)
            if "end_time" in other.get(snapshot):
                during.seconds.pop()
        if (ended := other.wait(snapshot))["state"] != "COMPLETED":
            raise RuntimeError(f"the snapshot ended {ended['state']}: {ended.get('errors')}")
        print(f"  {'a snapshot took':<20}{(ended['end_time'] - ended['creation_time']) / 1000:9.3f} s")
    return during


def beside(bench: Bench) -> None:
    """updates while another pipeline's snapshot runs, beside updates before and after on an idle daemon"""
    alone = bench.results.timings("update_alone", "on an idle daemon")
    count = SAMPLES_PER_UPDATE * bench.settings.updates
    with bench.built_pipeline() as pipeline:
        configuration: dict[str, object] = {"landing": bench.landing.folder}
        other = pipeline.daemon.create("other", workload.PIPELINE, configuration, schema="other")
        warm_up, *files = bench.batches(1 + 2 * count)
        _paced_update(bench, pipeline, warm_up, Timings("warming up"))
        await_idle(pipeline.daemon)
        for file in files[: count // 2]:
            _paced_update(bench, pipeline, file, alone)
        during = _update_during_snapshots(bench, pipeline, other, files[count // 2 : -count // 2])
        await_idle(pipeline.daemon)
        for file in files[-count // 2 :]:
            _paced_update(bench, pipeline, file, alone)
        other.update()
    if not during.seconds:
        raise RuntimeError("no update fitted within a snapshot: use more --events")
    compare(during, alone)
    slowest = [percentile(side.seconds, 0.95) for side in (during, alone)]
    print(
        f"  {'ratio at p95':<20}{slowest[0] / slowest[1]:9.2f}    ({slowest[0]:.3f} s to {slowest[1]:.3f} s)"
    )
    bench.check("default", "other")


def _time_snapshot(bench: Bench, pipeline: Pipeline, name: str, label: str) -> Timings:
    timings, peaks = bench.results.timings(name, label), bench.results.peak_bytes
    await_idle(pipeline.daemon)
    with PeakMemory(pipeline.daemon) as peak:
        bench.time_update(pipeline, timings)
    peaks[name] = max(peaks.get(name, 0), peak.bytes)
    verdict = "within" if peak.bytes <= BUDGET_BYTES else "OVER"
    print(f"  {label:<20}{timings.seconds[-1]:9.3f} s  peak {peak.bytes // MIB:,} MiB, {verdict} the budget")
    return timings


def workers(bench: Bench) -> None:
    """the first update under --memory 2G, one heavy job at a time beside --snapshot-workers 2"""
    for round_number in range(bench.settings.snapshots):
        with bench.new_pipeline(*BUDGET) as pipeline:
            serial = _time_snapshot(bench, pipeline, "serial_snapshot", "one heavy worker")
        if round_number == 0:
            bench.check()
        with bench.new_pipeline(*BUDGET, "--snapshot-workers", "2") as pipeline:
            parallel = _time_snapshot(bench, pipeline, "parallel_snapshot", "two heavy workers")
    compare(serial, parallel)
    bench.check()


def _snapshot_and_updates(bench: Bench, snapshot_name: str, update_name: str) -> tuple[Timings, Timings]:
    size = f"{bench.settings.events:,}"
    updates = bench.results.timings(update_name, f"update, {size}")
    with bench.new_pipeline(*BUDGET) as pipeline:
        snapshots = _time_snapshot(bench, pipeline, snapshot_name, f"snapshot, {size}")
        for file in bench.batches(bench.settings.updates):
            bench.landing.deliver(file)
            await_idle(pipeline.daemon)
            bench.time_update(pipeline, updates)
    bench.check()
    return snapshots, updates


def scale(bench: Bench) -> None:
    """the first update and later ones under --memory 2G, on ten times --events beside --events"""
    base = _snapshot_and_updates(bench, "serial_snapshot", "base_update")
    settings = replace(bench.settings, events=10 * bench.settings.events)
    tenfold = Bench(settings, bench.folder / "tenfold", bench.landing.cache, bench.results)
    large = _snapshot_and_updates(tenfold, "large_snapshot", "large_update")
    for ours, theirs in zip(large, base, strict=True):
        compare(ours, theirs)
