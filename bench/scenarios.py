"""The scenarios. Weir is always timed from the POST to the finished update, on a daemon that already runs."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from digests import Expected
from functions import time_functions
from harness import workload
from harness.daemon import Daemon, Pipeline
from harness.duck import Duck
from measure import MIB, PeakMemory, Timings, await_idle, compare, print_jobs
from results import Results


@dataclass
class Settings:
    events: int
    batch: int
    snapshots: int
    updates: int
    endurance_updates: int
    memory: str
    jobs: bool
    unchecked: bool


class Bench:
    """The folder of one scenario, or of several in a row, with the snapshot's events delivered."""

    def __init__(self, settings: Settings, folder: Path, cache: Path, results: Results) -> None:
        self.settings, self.folder, self.results = settings, folder, results
        self.data, self.out = folder / "data", folder / "baseline"
        self._cache = cache
        self._pipeline_id: str | None = None

    @cached_property
    def landing(self) -> workload.Landing:
        landing = workload.Landing(self.folder / "landing", self._cache)
        landing.add(self.settings.events)
        return landing

    def _daemon(self, *options: str) -> Daemon:
        paths = ("--allow-path", workload.PIPELINE, "--allow-path", self.landing.folder)
        return Daemon(self.data, *paths, *options)

    @contextmanager
    def new_pipeline(self, *options: str) -> Iterator[Pipeline]:
        shutil.rmtree(self.data, ignore_errors=True)
        with self._daemon(*options) as daemon:
            pipeline = daemon.create("transactions", workload.PIPELINE, {"landing": self.landing.folder})
            self._pipeline_id = pipeline.id
            yield pipeline

    @contextmanager
    def built_pipeline(self) -> Iterator[Pipeline]:
        """One that is up to date: the last scenario's, if there is one, on a new daemon."""
        with ExitStack() as stack:
            if self._pipeline_id:
                pipeline = Pipeline(stack.enter_context(self._daemon()), self._pipeline_id)
            else:
                pipeline = stack.enter_context(self.new_pipeline())
            pipeline.update()
            yield pipeline

    def time_update(self, pipeline: Pipeline, timings: Timings) -> None:
        with timings.measure():
            finished = pipeline.update()
        if self.settings.jobs:
            print(f"  {timings.label}: {timings.seconds[-1]:.3f} s")
            print_jobs(finished)

    def time_baseline(self, timings: Timings) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        landing = self.landing
        with Duck() as duck, timings.measure():
            workload.run_baseline(duck, landing, self.out)

    def expected(self) -> Expected:
        return Expected(self.landing, self.out)

    def check(self, *schemas: str) -> None:
        """Holds Weir's tables against baseline.sql over every event delivered so far."""
        if self.settings.unchecked:
            print("  results NOT checked")
            return
        for schema in schemas or ("default",):
            self.expected().check_weir(self.data, schema)
        print(f"  all {len(workload.TABLES)} tables equal those of baseline.sql")

    def check_peer(self, peer: str, duck: Duck, relation_of: Callable[[str], str]) -> None:
        if not self.settings.unchecked:
            self.expected().check_peer(duck, relation_of)
            print(f"  the tables of {peer} equal those of baseline.sql")

    def batches(self, count: int) -> list[Path]:
        return self.landing.generate(count * self.settings.batch, self.settings.batch)


def snapshot(bench: Bench) -> None:
    """the first update, beside baseline.sql"""
    ours = bench.results.timings("snapshot", "Weir")
    theirs = bench.results.timings("baseline", "baseline.sql")
    for _ in range(bench.settings.snapshots):
        bench.time_baseline(theirs)
        with bench.new_pipeline() as pipeline:
            await_idle(pipeline.daemon)
            bench.time_update(pipeline, ours)
    compare(ours, theirs)
    bench.check()


def memory(bench: Bench) -> None:
    """the first update within a small budget, with the peak of all Weir's processes together"""
    ours = Timings(f"Weir, --memory {bench.settings.memory}")
    with (
        bench.new_pipeline("--memory", bench.settings.memory) as pipeline,
        PeakMemory(pipeline.daemon) as peak,
    ):
        bench.time_update(pipeline, ours)
    ours.report()
    print(f"  {'peak resident':<20}{peak.bytes // MIB:9} MiB")
    bench.check()


def update(bench: Bench) -> None:
    """incremental updates, in turn with expert-update.sql on an open DuckDB file"""
    ours = bench.results.timings("update", "Weir")
    theirs = bench.results.timings("expert_update", "expert-update.sql")
    with Duck() as duck:
        workload.run_baseline(duck, bench.landing, bench.out)
    with Duck(bench.folder / "expert.duckdb") as expert, bench.built_pipeline() as pipeline:
        expert.run(workload.script("expert-snapshot", out=bench.out))
        for file in bench.batches(bench.settings.updates):
            bench.landing.deliver(file)
            await_idle(pipeline.daemon)
            bench.time_update(pipeline, ours)
            await_idle(pipeline.daemon)
            with theirs.measure():
                expert.run(workload.script("expert-update", file=file))
        compare(ours, theirs)
        bench.check()
        bench.check_peer("expert-update.sql", expert, str)


def functions(bench: Bench) -> None:
    """The 40 commonest functions over --events rows, against DuckDB's nearest expressions."""
    time_functions(bench.settings.events)


SCENARIOS: dict[str, Callable[[Bench], None]] = {
    scenario.__name__: scenario for scenario in (snapshot, memory, update, functions)
}
