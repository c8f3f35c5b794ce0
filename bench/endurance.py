"""Thousands of small updates in a row, with what the daemon holds along the way."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median

from harness.daemon import Daemon
from harness.footprint import Footprint, footprint
from harness.processes import cpu_ticks, ended_children_ticks
from harness.treadmill import Treadmill
from measure import MIB, await_idle
from scenarios import Bench

# The tables grow little, so that what else grows stands out.
FIRST_ROWS, CUSTOMERS, BATCH = 200_000, 25_000, 10
# Short enough to be reached many times over.
RETENTION = "interval 10 seconds"
POINTS, WINDOW = 5, 100


@dataclass
class Sample:
    updates: int
    seconds: float  # the median of the last few
    cpu_seconds: float  # their mean, with upkeep
    held: Footprint


def _cpu_seconds(daemon: Daemon) -> float:
    return sum(cpu_ticks(pid) + ended_children_ticks(pid) for pid in daemon.processes()) / 100


def _print_row(label: str, values: Iterable[float], digits: int = 0) -> None:
    print(f"  {label:<24}" + "".join(f"{value:>10,.{digits}f}" for value in values))


def _report(samples: list[Sample]) -> None:
    rows: list[tuple[str, Callable[[Sample], float], int]] = [
        ("after updates", lambda sample: sample.updates, 0),
        ("ms an update", lambda sample: sample.seconds * 1000, 1),
        ("ms of CPU an update", lambda sample: sample.cpu_seconds * 1000, 1),
        ("summed RSS, MiB", lambda sample: sample.held.resident_bytes / MIB, 0),
        ("descriptors", lambda sample: sample.held.descriptors, 0),
        ("live files", lambda sample: sample.held.live_files, 0),
        ("files on disk", lambda sample: sample.held.files_on_disk, 0),
        ("state.db, MiB", lambda sample: sample.held.state_bytes / MIB, 1),
        ("state.db-wal, MiB", lambda sample: sample.held.wal_bytes / MIB, 1),
    ]
    for label, gauge, digits in rows:
        _print_row(label, map(gauge, samples), digits)
    for name, count in samples[-1].held.state_rows.items():
        if count >= WINDOW:
            _print_row(f"  {name}", (sample.held.state_rows[name] for sample in samples))


def _run(bench: Bench, removes_files: bool) -> None:
    count = bench.settings.endurance_updates
    window = max(min(WINDOW, count // POINTS // 2), 1)
    points = {2 * window, *(count * point // POINTS for point in range(1, POINTS + 1))}
    retentions = dict.fromkeys(
        ("delta.deletedFileRetentionDuration", "delta.logRetentionDuration"), RETENTION
    )
    treadmill = Treadmill(bench.folder / "treadmill", CUSTOMERS, retentions)
    seconds, samples, cpu_before = [], [], 0.0
    with Daemon(bench.data, "--allow-path", treadmill.folder) as daemon:
        pipeline = treadmill.define(daemon)
        treadmill.deliver(FIRST_ROWS)
        pipeline.update()
        await_idle(daemon)
        for number in range(1, count + 1):
            if number + window - 1 in points:
                cpu_before = _cpu_seconds(daemon)
            if removes_files:
                for file in treadmill.input.iterdir():
                    file.unlink()
            treadmill.deliver(BATCH)
            start = time.perf_counter()
            pipeline.update()
            seconds.append(time.perf_counter() - start)
            if number in points:
                cpu_seconds = (_cpu_seconds(daemon) - cpu_before) / window
                await_idle(daemon)
                samples.append(Sample(number, median(seconds[-window:]), cpu_seconds, footprint(daemon)))
        print(f"  {BATCH} rows each, on {FIRST_ROWS:,}; history is kept for an {RETENTION}")
        _report(samples)
        treadmill.check(daemon)
    print("  all tables hold what was delivered")


def endurance(bench: Bench) -> None:
    """small updates with no pause: time, memory, descriptors, files and the rows of state.db along the way"""
    _run(bench, removes_files=False)


def tidy_endurance(bench: Bench) -> None:
    """the same, but each source file is removed once it has been read"""
    _run(bench, removes_files=True)
