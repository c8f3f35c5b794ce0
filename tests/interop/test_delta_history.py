"""delta-rs and Polars read what `weir sql` does, through deletion vectors, compaction and log clean-up."""

import json
import subprocess

import deltalake
import polars
import pytest

from harness import WEIR
from harness.daemon import Daemon, wait_for
from sources import NUMBERS, Sources, view
from test_delta_readers import read_with_delta_rs, read_with_polars

GROUPS = """SELECT n % 40000 AS k, count(*) AS c, avg(n) AS mean, max(timestamp_micros(n)) AS last,
    CAST(sum(n) AS DECIMAL(20, 2)) AS total, max(concat('é', n)) AS text FROM numbers GROUP BY 1"""
COMPARED = ["k", "c", "mean", "text"]


@pytest.fixture
def history(tmp_path):
    """Builds `groups` with the given properties, and then changes some of its rows ten times."""
    with Daemon(tmp_path / "data", "--allow-path", tmp_path) as daemon:

        def build(properties):
            sources = Sources(
                tmp_path / "demo", NUMBERS + view("groups", GROUPS, f"TBLPROPERTIES ({properties})")
            )
            pipeline = daemon.create("demo", sources.root, {"input": sources.input})
            for numbers in (range(40_000), *(range(step, 90_000, 97) for step in range(10))):
                sources.add(numbers)
                pipeline.update()
            return tmp_path / "data" / "tables" / "main" / "default" / "groups"

        yield build


def actions(folder, kind):
    lines = (
        line for entry in sorted(folder.glob("_delta_log/*.json")) for line in entry.read_text().splitlines()
    )
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def assert_readers_agree(folder):
    query = f"SELECT {', '.join(COMPARED)}, unix_micros(last) AS last FROM groups ORDER BY k"
    command = [WEIR, "sql", "--data", folder.parents[3], "--format", "json", query]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for read in (read_with_delta_rs, read_with_polars):
        found = read(folder)
        assert found.columns == ["k", "c", "mean", "last", "total", "text"]
        assert found.sort("k").select(*COMPARED, polars.col("last").dt.epoch("us")).to_dicts() == expected
    # Readers skip files by their statistics.
    newest = max(row["last"] for row in expected)
    late = polars.scan_delta(str(folder)).filter(
        polars.col("last").dt.epoch("us") >= newest, polars.col("c") > 1
    )
    assert late.collect().height == 1


def test_deletion_vectors_and_compaction(history):
    folder = history("'note' = 'defaults'")
    wait_for(lambda: any(not add["dataChange"] for add in actions(folder, "add")), "a compaction")
    assert any("deletionVector" in add for add in actions(folder, "add"))
    assert_readers_agree(folder)
    first = deltalake.DeltaTable(folder, version=0)
    assert first.protocol().reader_features is None
    assert first.to_pyarrow_table().num_rows == 40_000


def test_after_log_clean_up_and_vacuum(history):
    folder = history(
        "'delta.checkpointInterval' = '1', 'delta.logRetentionDuration' = '0 days', "
        "'delta.deletedFileRetentionDuration' = '0 days', 'weir.compactAtFiles' = '100'"
    )
    wait_for(lambda: len(list(folder.glob("_delta_log/*.json"))) == 1, "the log to be cleaned up")
    wait_for(lambda: len(list(folder.glob("deletion_vector_*"))) == 1, "a vacuum")
    assert_readers_agree(folder)


def test_a_copy_on_write_table_needs_no_reader_feature(history):
    folder = history("'delta.enableDeletionVectors' = 'false'")
    assert_readers_agree(folder)
    assert deltalake.DeltaTable(folder).to_pyarrow_table().num_rows == 40_000


def test_other_programs_may_not_write(history):
    folder = history("'note' = 'defaults'")
    with pytest.raises(Exception, match="weirManaged"):
        deltalake.DeltaTable(folder).delete()
