"""The example pipeline's input, and its right results as bench/sql/baseline.sql computes them."""

import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness import ROOT, WEIR
from harness.duck import Duck, fill

PIPELINE = ROOT / "examples" / "transactions"
USER_BRANCH = ("user_stats", "user_daily", "user_weekly", "user_scores")
VENDOR_BRANCH = ("vendor_stats", "vendor_hourly", "vendor_outages")
TABLES = ("raw_events", "vendors", "transactions", *USER_BRANCH, *VENDOR_BRANCH)


def script(name: str, **values: object) -> str:
    return fill((ROOT / "bench" / "sql" / f"{name}.sql").read_text(), **values)


class Landing:
    """A folder of input for the example pipeline. Files of events are made in `cache` and linked in whole."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder, cache
        self.event_count = 0
        cache.mkdir(parents=True, exist_ok=True)
        for name in ("events", "vendors"):
            (folder / name).mkdir(parents=True)
        regions = ("emea", "amer", "apac")
        vendors = "".join(f"{vendor},vendor-{vendor},{regions[vendor % 3]}\n" for vendor in range(500))
        (folder / "vendors" / "vendors.csv").write_text("vendor_id,vendor_name,region\n" + vendors)

    def generate(self, count: int, per_file: int = 100_000) -> list[Path]:
        """Makes the next `count` events, without delivering them."""
        end = self.event_count + count
        files = []
        with Duck() as duck:
            for first in range(self.event_count, end, per_file):
                last = min(first + per_file, end)
                files.append(self.cache / f"{first:012}-{last:012}.json")
                if not files[-1].exists():
                    partial = self.cache / "partial"
                    duck.run(script("events", first=first, last=last, file=partial))
                    partial.rename(files[-1])
        self.event_count = end
        return files

    def deliver(self, file: Path) -> None:
        (self.folder / "events" / file.name).hardlink_to(file)

    def add(self, count: int, per_file: int = 100_000) -> None:
        for file in self.generate(count, per_file):
            self.deliver(file)


def run_baseline(duck: Duck, landing: Landing, out: Path) -> None:
    out.mkdir(exist_ok=True)
    duck.run(script("baseline", landing=landing.folder, out=out))


def baseline_table(out: Path, table: str) -> str:
    return fill("read_parquet('${file}')", file=out / f"{table}.parquet")


def column_types(duck: Duck, relation: str) -> dict[str, str]:
    return {row["column_name"]: row["column_type"] for row in duck.rows(f"FROM (DESCRIBE FROM {relation})")}


def assert_same_rows(duck: Duck, table: str, actual: str, expected: str) -> None:
    """Compares two relations, doubles to nine digits.

    In each of the workload's tables the other columns tell the rows apart, so a match for every expected row
    and an equal count leave no room for a lost, doubled or stray one.
    """
    types = column_types(duck, expected)
    counts = [duck.run(f"SELECT count(*) FROM {relation}") for relation in (actual, expected)]
    if counts[0] != counts[1]:
        raise AssertionError(f"{table} has {counts[0]} rows, not {counts[1]}")
    same = " AND ".join(
        f'coalesce(abs(a."{name}" - e."{name}") <= 1e-9 * greatest(abs(e."{name}"), 1), '
        f'a."{name}" IS NOT DISTINCT FROM e."{name}")'
        if kind == "DOUBLE"
        else f'a."{name}" IS NOT DISTINCT FROM e."{name}"'
        for name, kind in types.items()
    )
    if missing := duck.rows(f"FROM {expected} AS e ANTI JOIN {actual} AS a ON {same} LIMIT 3"):
        raise AssertionError(f"{table} lacks rows such as {missing}")


def assert_matches_baseline(data: Path, out: Path, tables: Iterable[str] = TABLES) -> None:
    """Holds every table, as `weir sql` prints it, against the output of run_baseline."""
    with Duck() as duck, tempfile.TemporaryDirectory(dir=out) as scratch:
        export = Path(scratch) / "table.csv"
        for table in tables:
            with export.open("w") as file:
                query = f"SELECT * FROM {table}"
                subprocess.run(
                    [WEIR, "sql", "--data", data, "--format", "csv", query], stdout=file, check=True
                )
            expected = baseline_table(out, table)
            types = column_types(duck, expected)
            with export.open() as file:
                if (heading := file.readline().strip().split(",")) != list(types):
                    raise AssertionError(f"{table} has the columns {heading}, not {list(types)}")
            actual = fill("read_csv('${file}', header = true, allow_quoted_nulls = false", file=export)
            assert_same_rows(duck, table, f"{actual}, columns = {types})", expected)
