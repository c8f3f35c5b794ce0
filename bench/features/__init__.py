"""Every other feature, once through the API and once through the command line, at two sizes."""

import shutil

from features.clients import Api, Command
from features.inputs import Inputs
from features.tour import Tour
from harness.daemon import Daemon
from scenarios import Bench

GROWTH = 10


def _cells(small: float | None, large: float | None) -> str:
    if small is None or large is None:
        return " " * 28
    mark = "!" if large > GROWTH * small else " "
    return f"{small * 1000:10.1f}{large * 1000:10.1f}{large / small:7.1f}{mark}"


def features(bench: Bench) -> None:
    """each other feature through the API and the command line, on a 100th and a 10th of --events"""
    small = max(bench.settings.events // 100 // 1000, 1) * 1000
    seconds: dict[type, list[dict[str, float]]] = {Api: [], Command: []}
    for rows in (small, small * GROWTH):
        inputs = Inputs(bench.folder / "inputs", rows)
        print(
            f"  {rows:,} rows, {inputs.count:,} tables and updates, {inputs.datasets:,} datasets to validate"
        )
        for kind, timings in seconds.items():
            folder = bench.folder / "tour"
            folder.mkdir()
            with Daemon(folder / "data", "--allow-path", inputs.folder) as daemon:
                timings.append(Tour(kind(daemon), inputs, folder).run())
            shutil.rmtree(folder)
        shutil.rmtree(inputs.folder)
    print(f"  {'milliseconds':<30}" + " ".join(f"{way:>10}     large growth" for way in ("API", "command")))
    for name in seconds[Api][0] | seconds[Command][0]:
        cells = (_cells(low.get(name), high.get(name)) for low, high in seconds.values())
        print(f"  {name:<30}{''.join(cells)}".rstrip())
    print("  ! marks growth that is worse than linear")
