"""The part of scripts/demo that follows the build."""

import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, WEIR
from harness.workload import PIPELINE, Landing

FIRST_EVENTS, LATER_EVENTS = 500_000, 10_000
QUERIES = {
    "The busiest vendors": "SELECT vendor_id, region, volume, users, round(success_rate, 3) AS success_rate "
    "FROM vendor_stats ORDER BY volume DESC LIMIT 5",
    "The most active users": "SELECT user_id, requests, unlocks, spend_cents, last_seen "
    "FROM user_stats ORDER BY requests DESC LIMIT 5",
    "The latest outages": "SELECT vendor_id, hour, volume, round(failure_rate, 2) AS failure_rate "
    "FROM vendor_outages ORDER BY hour DESC, vendor_id LIMIT 5",
}


def show(title: str, *arguments: str) -> None:
    print(f"\n== {title}\n$ build/weir {shlex.join(arguments)}", flush=True)
    if status := subprocess.run([WEIR, *arguments], cwd=ROOT, check=False).returncode:
        raise SystemExit(status)


def main() -> None:
    folder = ROOT / "build" / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    data = str((folder / "data").relative_to(ROOT))
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        landing = Landing(folder / "landing", Path(cache))
        run = ("run", str(PIPELINE.relative_to(ROOT)), "--data", data, "--set", f"landing={landing.folder}")
        landing.add(FIRST_EVENTS)
        show(f"The snapshot: {FIRST_EVENTS:,} events, one heavy job at a time", *run)
        landing.add(LATER_EVENTS)
        show(f"An incremental update: {LATER_EVENTS:,} more, branches side by side", *run)
    for title, query in QUERIES.items():
        show(title, "sql", "--data", data, query)
    print(f"\nThe tables are Delta Lake folders under {data}/tables/main/default.")


if __name__ == "__main__":
    main()
