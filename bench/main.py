"""Times Weir on examples/transactions beside DuckDB scripts that do the same work, and checks the results."""

import argparse
import os
import tempfile
from pathlib import Path

from arrival import ARRIVAL_SCENARIOS
from bundles import BUILD_SCENARIOS
from change_capture import changes, one_change
from harness import ROOT
from harness.duck import Duck
from on_spark import spark
from scenarios import SCENARIOS, Bench, Settings
from service import idle, status
from star_schema import star
from wide_json import wide

DEFAULT_SCENARIOS = ("snapshot", "memory", "update")
SCENARIOS.update(changes=changes, one_change=one_change, spark=spark)
SCENARIOS.update(ARRIVAL_SCENARIOS)
SCENARIOS.update(status=status, idle=idle)
SCENARIOS.update(star=star, wide=wide)
ALL_SCENARIOS = {**SCENARIOS, **BUILD_SCENARIOS}


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<15}{scenario.__doc__}" for name, scenario in ALL_SCENARIOS.items())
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
        ("--endurance-updates", 1000, "updates in a row"),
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
        help="keeps the events (build/bench)",
    )
    parser.add_argument("--jobs", action="store_true", help="print each job's time")
    parser.add_argument("--unchecked", action="store_true", help="leave out the comparison of results")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.scenarios if name not in ALL_SCENARIOS]:
        parser.error(f"unknown scenario {unknown[0]}")
    return arguments


def main() -> None:
    arguments = vars(parse_arguments())
    names, work = arguments.pop("scenarios") or DEFAULT_SCENARIOS, arguments.pop("work").resolve()
    specs, builds = arguments.pop("specs"), arguments.pop("builds")
    settings = Settings(**arguments)
    work.mkdir(parents=True, exist_ok=True)
    with Duck() as duck:
        version = duck.run("SELECT version()")
    print(f"{settings.events:,} events, {len(os.sched_getaffinity(0))} cores, DuckDB {version}")
    for name in names:
        print(f"\n{name}: {ALL_SCENARIOS[name].__doc__}")
        with tempfile.TemporaryDirectory(dir=work, prefix=f"{name}-") as folder:
            if name in BUILD_SCENARIOS:
                BUILD_SCENARIOS[name](Path(folder), specs, builds)
            else:
                SCENARIOS[name](Bench(settings, Path(folder), work / "events"))


if __name__ == "__main__":
    main()
