"""delta-rs and Polars read a restored table, and a backup."""

import subprocess

import deltalake

from harness import WEIR
from harness.daemon import Daemon
from sources import NUMBERS, Sources, view
from test_delta_readers import read_with_delta_rs, read_with_polars

GROUPS = view(
    "groups",
    "SELECT n % 100 AS k, count(*) AS count FROM numbers GROUP BY 1",
    "TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '2')",
)


def test_readers_follow_restores(tmp_path):
    sources, data = Sources(tmp_path / "demo", NUMBERS + GROUPS), tmp_path / "data"

    def totals(folder):
        table = folder / "tables/main/default/groups"
        return {read(table)["count"].sum() for read in (read_with_delta_rs, read_with_polars)}

    with Daemon(data, "--allow-path", tmp_path / "demo") as daemon:
        pipeline = daemon.create(sources.name, sources.root, {"input": sources.input})
        for batch in (range(1000), [1], [2]):
            sources.add(batch)
            pipeline.update()
        for version in (1, 0, 2, 2):
            daemon.call("POST", f"{pipeline.route}/tables/groups/restore", {"version": version})
            assert totals(data) == {1000 + version}
        subprocess.run([WEIR, "backup", tmp_path / "backup", "--data", data], check=True)
    assert totals(tmp_path / "backup") == {1002}
    assert deltalake.DeltaTable(data / "tables/main/default/groups").history(1)[0]["operation"] == "RESTORE"
