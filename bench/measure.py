"""Clocks and gauges."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from statistics import median

from harness.daemon import Daemon, Json
from harness.processes import cpu_ticks, resident_bytes

MIB = 2**20


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[ceil(share * len(values)) - 1]


def show_seconds(seconds: float) -> str:
    """To three digits."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"


class Timings:
    def __init__(self, label: str) -> None:
        self.label = label
        self.seconds: list[float] = []

    @contextmanager
    def measure(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds.append(time.perf_counter() - start)

    def report(self) -> None:
        least, middle, most = (show_seconds(pick(self.seconds)) for pick in (min, median, max))
        spread = f"  (median of {len(self.seconds)}, from {least} to {most})" if self.seconds[1:] else ""
        print(f"  {self.label:<20}{middle:>11}{spread}")


def compare(ours: Timings, theirs: Timings) -> None:
    ours.report()
    theirs.report()
    print(f"  {'ratio':<20}{median(ours.seconds) / median(theirs.seconds):9.2f}")


class PeakMemory:
    """Samples the resident memory of a daemon and its workers together. Shared pages count in each."""

    def __init__(self, daemon: Daemon) -> None:
        self.bytes = 0
        self._daemon = daemon
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def _sample(self) -> None:
        while not self._done.wait(0.02):
            self.bytes = max(self.bytes, sum(map(resident_bytes, self._daemon.processes())))

    def __enter__(self) -> "PeakMemory":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()


def await_idle(daemon: Daemon) -> None:
    """Waits out the daemon's background work, which would otherwise slow whatever is timed next."""
    before = None
    while (now := [cpu_ticks(pid) for pid in daemon.processes()]) != before:
        before = now
        time.sleep(0.2)


def print_jobs(update: Json) -> None:
    print("    flow            lane   strategy        start ms      ms     rows in    rows out  MiB")
    for job in update["jobs"]:
        print(
            f"    {job['flow']:<16}{job['lane']:<7}{job.get('strategy', job['state']):<15}"
            f"{job['start_time'] - update['creation_time']:>9}{job['end_time'] - job['start_time']:>8}"
            f"{job['rows_in']:>12,}{job['rows_out']:>12,}{job['peak_memory_bytes'] // MIB:>5}"
        )
