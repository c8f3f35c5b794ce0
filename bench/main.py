"""Times Weir on examples/transactions beside DuckDB scripts that do the same work, and checks the results."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from arrival import ARRIVAL_SCENARIOS
from bundles import BUILD_SCENARIOS
from change_capture import changes, one_change
from endurance import endurance, tidy_endurance
from features import features
from harness import ROOT
from harness.duck import Duck
from lanes import beside, nothing_new, scale, workers
from on_spark import declarative, spark
from results import Results
from scenarios import SCENARIOS, Bench, Settings
from service import idle, status
from star_schema import star
from wide_json import wide

DEFAULT_SCENARIOS = ("snapshot", "memory", "update")
# Named one after the other and in this order, these go on with one pipeline.
SHARING = ("snapshot", "update", "nothing_new", "beside")
TABLE = (*SHARING, "workers", "scale", "declarative")
SCENARIOS.update(
    nothing_new=nothing_new, beside=beside, workers=workers, scale=scale, declarative=declarative
)
SCENARIOS.update(changes=changes, one_change=one_change, spark=spark)
SCENARIOS.update(ARRIVAL_SCENARIOS)
SCENARIOS.update(status=status, idle=idle, endurance=endurance, tidy_endurance=tidy_endurance)
SCENARIOS.update(star=star, wide=wide, features=features)
ALL_SCENARIOS = {**SCENARIOS, **BUILD_SCENARIOS}


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<15}{scenario.__doc__}" for name, scenario in ALL_SCENARIOS.items())
    listing += f"\n  {'table':<15}all that the table of ratios needs: {' '.join(TABLE)}"
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog=f"scenarios:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", help=f"default: {' '.join(DEFAULT_SCENARIOS)}")
    for option, default, meaning in (
        ("--events", 10_000_000, "events in the snapshot, in files of 100,000"),
        ("--batch", 10_000, "events in an update"),
        ("--snapshots", 3, "timed snapshots of each side"),
        ("--updates", 15, "timed updates of each side"),
        ("--endurance-updates", 5000, "updates in a row"),
        ("--specs", 5000, "specs in the largest bundle; dry_run takes a 25th as many"),
        ("--builds", 5, "timed validations of each bundle"),
    ):
        parser.add_argument(
            option, type=positive, default=default, metavar="N", help=f"{meaning} ({default:,})"
        )
    parser.add_argument("--memory", default="1G", metavar="SIZE", help="the memory scenario's budget (1G)")
    parser.add_argument(
        "--work",
        type=Path,
        default=ROOT / "build" / "bench",
        metavar="DIR",
        help="keeps the events, and gets results.json (build/bench)",
    )
    parser.add_argument("--jobs", action="store_true", help="print each job's time")
    parser.add_argument("--unchecked", action="store_true", help="leave out the comparison of results")
    arguments = parser.parse_args()
    arguments.scenarios = [
        one for name in arguments.scenarios for one in (TABLE if name == "table" else [name])
    ]
    if unknown := [name for name in arguments.scenarios if name not in ALL_SCENARIOS]:
        parser.error(f"unknown scenario {unknown[0]}")
    return arguments


def in_groups(names: Iterable[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    for name in names:
        if groups and name in SHARING and groups[-1][-1] in SHARING[: SHARING.index(name)]:
            groups[-1].append(name)
        else:
            groups.append([name])
    return groups


def main() -> None:
    arguments = vars(parse_arguments())
    names, work = arguments.pop("scenarios") or DEFAULT_SCENARIOS, arguments.pop("work").resolve()
    specs, builds = arguments.pop("specs"), arguments.pop("builds")
    settings = Settings(**arguments)
    work.mkdir(parents=True, exist_ok=True)
    with Duck() as duck:
        version = duck.run("SELECT version()")
    cores = len(os.sched_getaffinity(0))
    print(f"{settings.events:,} events, {cores} cores, DuckDB {version}")
    results = Results(arguments | {"cores": cores, "duckdb": version})
    for group in in_groups(names):
        with tempfile.TemporaryDirectory(dir=work, prefix=f"{group[0]}-") as folder:
            bench = Bench(settings, Path(folder), work / "events", results)
            for name in group:
                print(f"\n{name}: {ALL_SCENARIOS[name].__doc__}")
                start = time.monotonic()
                if name in BUILD_SCENARIOS:
                    BUILD_SCENARIOS[name](Path(folder), specs, builds)
                else:
                    SCENARIOS[name](bench)
                print(f"  the scenario took {time.monotonic() - start:.0f} s")
                if results.table():
                    results.write(work / "results.json")
    if results.table():
        print(f"\nAlso in {work / 'results.json'}:\n")
        results.print_table()


if __name__ == "__main__":
    main()
