"""Checks an installed Weir. As a program, it takes the prefixes of installations."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.duck import Duck
from harness.workload import TABLES, Landing, baseline_table, run_baseline

AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") if os.geteuid() == 0 else ()


def check_example(prefix: Path) -> None:
    """Runs the installed example without privileges, and counts its tables' rows against baseline.sql's."""
    program = prefix / "bin/weir"
    libraries = subprocess.check_output(["ldd", program], text=True)
    if (prefix / "lib/weir").exists() and f"libduckdb.so => {prefix}/" not in libraries:
        raise AssertionError(f"{program} does not load its own DuckDB:\n{libraries}")
    with tempfile.TemporaryDirectory() as name, Duck() as duck:
        folder = Path(name)
        folder.chmod(0o777)

        def weir(*arguments: str | Path) -> str:
            command = [*AS_NOBODY, str(program), *map(str, arguments), "--data", "data"]
            return subprocess.check_output(command, cwd=folder, env={"PATH": os.defpath}, text=True)

        landing = Landing(folder / "landing", folder / "cache")
        for count in (5000, 500):
            landing.add(count)
            weir("run", prefix / "share/weir/examples/transactions", "--set", f"landing={landing.folder}")
        if (folder / "data/state.db").stat().st_uid == 0:
            raise AssertionError("Weir ran as root")
        run_baseline(duck, landing, folder / "baseline")
        expected = [
            duck.run(f"SELECT count(*) FROM {baseline_table(folder / 'baseline', table)}") for table in TABLES
        ]
        counts = ", ".join(f"(SELECT count(*) FROM {table}) AS {table}" for table in TABLES)
        found = weir("sql", "--format", "csv", f"SELECT {counts}").splitlines()[1].split(",")
        if found != expected:
            raise AssertionError(f"{TABLES} have {found} rows, not {expected}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        check_example(Path(argument))
        print(f"The example ran from {argument}")
