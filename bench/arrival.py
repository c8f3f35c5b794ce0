"""Scenarios about noticing files: how soon a new one shows in the tables, and what it costs to find none."""

import json
import subprocess
import time
from collections.abc import Callable
from math import ceil
from pathlib import Path
from statistics import median

from harness import workload
from harness.daemon import PATIENCE_SECONDS, Daemon, Json, Pipeline, wait_for
from measure import Timings, await_idle, compare
from scenarios import Bench

FILES_PER_FOLDER = 1000
EVENTS_PER_FILE = 100


def _next_commits(data: Path) -> list[Path]:
    """The entry that each table's next commit will add to its Delta log."""
    logs = [data / "tables/main/default" / table / "_delta_log" for table in workload.TABLES]
    return [log / f"{int(max(log.glob('[0-9]*.json')).name[:20]) + 1:020}.json" for log in logs]


def _await_flows_idle(pipeline: Pipeline, update_id: str) -> Json:
    def idle() -> Json | None:
        update = pipeline.get(update_id)
        if "errors" in update:
            raise RuntimeError("\n".join(update["errors"]))
        return update if {flow["state"] for flow in update["flows"]} == {"IDLE"} else None

    return wait_for(idle, "the flows to catch up")


def _time_arrival(bench: Bench, pipeline: Pipeline, update_id: str, file: Path) -> float:
    """From the file's landing until the last flow has ended and every commit is in its Delta log."""
    entries = _next_commits(bench.data)
    landed = time.time()
    bench.landing.deliver(file)
    deadline = landed + PATIENCE_SECONDS
    # Asking the daemon would slow it down.
    while not entries[workload.TABLES.index("user_scores")].exists():
        if time.time() > deadline:
            raise TimeoutError("the file was not read")
        time.sleep(0.05)
    await_idle(pipeline.daemon)
    jobs = _await_flows_idle(pipeline, update_id)["jobs"]
    # A later entry than the last job's end may be a compaction's.
    changes = [entry for entry in entries if entry.exists() and '"dataChange":true' in entry.read_text()]
    ends: list[float] = [job["end_time"] / 1000 for job in jobs] + [
        entry.stat().st_ctime for entry in changes
    ]
    return max(ends) - landed


def latency(bench: Bench) -> None:
    """from a file's landing to all tables committed in a continuous update, beside triggered updates"""
    ours, triggered = Timings("continuous"), Timings("triggered update")
    files = bench.batches(2 * bench.settings.updates)
    with bench.new_pipeline() as pipeline:
        pipeline.update()
        # In turn, because the tables grow and gather small files.
        for first, second in zip(files[::2], files[1::2], strict=True):
            bench.landing.deliver(first)
            await_idle(pipeline.daemon)
            bench.time_update(pipeline, triggered)
            update_id = pipeline.start(continuous=True)
            _await_flows_idle(pipeline, update_id)
            await_idle(pipeline.daemon)
            ours.seconds.append(_time_arrival(bench, pipeline, update_id, second))
            pipeline.stop()
    compare(ours, triggered)
    p95 = sorted(ours.seconds)[ceil(0.95 * len(ours.seconds)) - 1]
    print(f"  {'continuous, p95':<20}{p95:9.3f} s")
    print(f"  {'p95 / triggered':<20}{p95 / median(triggered.seconds):9.2f}")
    bench.check()


def _write_files(folder: Path, count: int) -> None:
    for n in range(count):
        part = folder / f"{n // FILES_PER_FOLDER:04}"
        if n % FILES_PER_FOLDER == 0:
            part.mkdir(parents=True)
        (part / f"{n:08}.json").write_text(json.dumps({"n": n}) + "\n")


def listing(bench: Bench) -> None:
    """an update that finds nothing new among a file for every 100 events, beside find"""
    count = max(bench.settings.events // EVENTS_PER_FILE, 1)
    root, folder = bench.folder / "numbers", bench.folder / "many"
    root.mkdir()
    (root / "numbers.sql").write_text(
        "CREATE OR REFRESH STREAMING TABLE numbers AS\n"
        "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'n BIGINT');\n"
    )
    _write_files(folder, count)
    first, ours, theirs = Timings("first load"), Timings("Weir"), Timings("find -printf")
    with Daemon(bench.data, "--allow-path", root, "--allow-path", folder) as daemon:
        pipeline = daemon.create("numbers", root, {"input": folder})
        bench.time_update(pipeline, first)
        for _ in range(bench.settings.updates):
            await_idle(daemon)
            bench.time_update(pipeline, ours)
            with theirs.measure():
                subprocess.run(["find", folder, "-printf", "%s %T@"], stdout=subprocess.DEVNULL, check=True)
        request = {"statement": "SELECT count(*), sum(n) FROM numbers", "wait_timeout": "50s"}
        [totals] = daemon.call("POST", "/api/2.0/sql/statements", request)["result"]["data_array"]
    print(f"  {count:,} files")
    first.report()
    compare(ours, theirs)
    if list(map(int, totals)) != [count, sum(range(count))]:
        raise AssertionError(f"the table's count and sum are {totals}")
    print("  the table holds each file's row once")


ARRIVAL_SCENARIOS: dict[str, Callable[[Bench], None]] = {
    scenario.__name__: scenario for scenario in (latency, listing)
}
