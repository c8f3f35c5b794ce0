"""Times a pipeline through the API and `weir run`, beside a DuckDB script that rebuilds its tables."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import WEIR, workload
from harness.daemon import Daemon
from harness.duck import Duck, fill
from measure import Timings, await_idle
from scenarios import Bench

MOST_UPDATES = 5


@dataclass
class Load:
    label: str
    pipeline: str  # Weir's SQL, which reads ${landing}
    rebuild: str  # DuckDB's, which writes ${out}/TABLE.parquet for each table
    deliver: Callable[[Path, int], None]  # puts a batch into a landing folder; batch 0 is the snapshot's


def _report(work: str, ours: list[Timings], theirs: Timings) -> None:
    rebuild = median(theirs.seconds)
    for timings in ours:
        seconds = median(timings.seconds)
        print(
            f"    {work + ', ' + timings.label:<20}{seconds:9.3f} s"
            f"   rebuild {rebuild:7.3f} s   ratio {seconds / rebuild:5.2f}"
        )


def time_sizes(bench: Bench, make_load: Callable[[int], Load], small: int) -> None:
    # Comparing takes longer than the work, so the tables of `weir run` are compared only when small.
    time_load(bench, make_load(small), ("served", "lone"))
    time_load(bench, make_load(10 * small), ("served",))


def time_load(bench: Bench, load: Load, checked: tuple[str, ...]) -> None:
    folder = bench.folder / "load"
    sources, landing, out = folder / "sources", folder / "landing", folder / "out"
    for path in (sources, landing, out):
        path.mkdir(parents=True)
    (sources / "pipeline.sql").write_text(load.pipeline)
    served, lone = folder / "served", folder / "lone"
    run: list[str | Path] = [WEIR, "run", sources, "--data", lone, "--set", f"landing={landing}"]
    print(f"  {load.label}")
    with Daemon(served, "--allow-path", sources, "--allow-path", landing) as daemon:
        pipeline = daemon.create("load", sources, {"landing": landing})
        updates = min(bench.settings.updates, MOST_UPDATES)
        for work, batches in (("snapshot", range(1)), ("update", range(1, 1 + updates))):
            api, command, rebuild = Timings("API"), Timings("weir run"), Timings("rebuild")
            for batch in batches:
                load.deliver(landing, batch)
                await_idle(daemon)
                bench.time_update(pipeline, api)
                await_idle(daemon)
                with command.measure():
                    subprocess.run(run, check=True, stdout=subprocess.DEVNULL)
            with Duck() as duck, rebuild.measure():
                duck.run(fill(load.rebuild, landing=landing, out=out))
            _report(work, [api, command], rebuild)
    if bench.settings.unchecked:
        print("    results NOT checked")
    else:
        tables = sorted(file.stem for file in out.iterdir())
        for data in map(folder.joinpath, checked):
            with Daemon(data):
                workload.assert_matches_baseline(data, out, tables)
        print(f"    all {len(tables)} tables equal the rebuilt ones")
    shutil.rmtree(folder)
