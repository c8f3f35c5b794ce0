"""delta-rs and Polars read the example pipeline's tables, and find the rows of bench/sql/baseline.sql."""

import deltalake
import polars
import pytest
from polars.testing import assert_frame_equal

from harness import workload
from harness.daemon import Daemon
from harness.duck import Duck


def has_deletion_vectors(folder):
    return "deletionVectors" in (deltalake.DeltaTable(folder).protocol().reader_features or [])


def read_with_delta_rs(folder):
    builder = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(folder))
    # deltalake 1.5 applies a deletion vector to the wrong rows when it shares a file out among threads:
    # https://github.com/delta-io/delta-rs/pull/4692
    if has_deletion_vectors(folder):
        builder.execute("SET datafusion.execution.target_partitions = 1").read_all()
    return polars.DataFrame(builder.execute("SELECT * FROM t").read_all())


def read_with_polars(folder):
    return polars.read_delta(str(folder))


@pytest.fixture(scope="module", params=["snapshot", "updates", "full refresh"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    landing = workload.Landing(folder / "landing", tmp_path_factory.getbasetemp() / "events")
    landing.add(200_000)
    with Daemon(folder / "data", "--allow-path", workload.PIPELINE, "--allow-path", landing.folder) as daemon:
        pipeline = daemon.create("transactions", workload.PIPELINE, {"landing": landing.folder})
        pipeline.update()
        for _ in range(0 if request.param == "snapshot" else 3):
            landing.add(2_000)
            pipeline.update()
        if request.param == "full refresh":
            pipeline.update(full_refresh=True)
    with Duck() as duck:
        workload.run_baseline(duck, landing, folder / "baseline")
    return folder


@pytest.mark.parametrize("read", [read_with_delta_rs, read_with_polars])
@pytest.mark.parametrize("table", workload.TABLES)
def test_a_reader_finds_the_right_rows_and_types(folder, read, table):
    # Spark's TIMESTAMP is an instant, where the baseline's is a wall time in UTC.
    expected = polars.read_parquet(folder / "baseline" / f"{table}.parquet").with_columns(
        polars.col(polars.Datetime).dt.replace_time_zone("UTC")
    )
    exact = [name for name, kind in expected.schema.items() if kind != polars.Float64]
    found = read(folder / "data" / "tables" / "main" / "default" / table)
    assert expected.height > 0
    assert_frame_equal(found.sort(exact), expected.sort(exact), rel_tol=1e-9, abs_tol=1e-9)
