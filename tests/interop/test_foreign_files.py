"""Files that other programs wrote become tables that other programs read."""

import datetime
import decimal

import polars
import pyarrow
import pyarrow.parquet
import pytest

from harness.daemon import Daemon
from sources import Sources, stream
from test_delta_readers import read_with_delta_rs, read_with_polars

NAMES = ["Order ID", "Größe (m²)", "a.b", 'say "x"; k=v, {y}']


def ingest(tmp_path, fill, options=""):
    sources = Sources(
        tmp_path / "demo", stream("t", f"SELECT * FROM STREAM read_files('${{input}}'{options})")
    )
    fill(sources.input)
    with Daemon(tmp_path / "data", "--allow-path", tmp_path) as daemon:
        daemon.create("demo", sources.root, {"input": sources.input}).update()
    return tmp_path / "data" / "tables" / "main" / "default" / "t"


@pytest.mark.parametrize("read", [read_with_delta_rs, read_with_polars])
def test_columns_keep_the_names_that_people_gave_them(tmp_path, read):
    frame = polars.DataFrame([[1, 2, 3, 4], [5, 6, 7, 8]], schema=NAMES, orient="row")
    folder = ingest(tmp_path, lambda landing: frame.write_csv(landing / "a.csv"))
    assert read(folder).select(NAMES).sort(NAMES[0]).to_dicts() == frame.to_dicts()
    for name in NAMES:
        last = polars.scan_delta(str(folder)).filter(polars.col(name) > 4).collect()
        assert last[NAMES[0]].to_list() == [5]


@pytest.mark.parametrize("int96", [False, True])
def test_arrow_parquet_keeps_its_values(tmp_path, int96):
    rows = [
        {
            "id": 2**63 - 1,
            "price": decimal.Decimal("12345678901234567890.12"),
            "at": datetime.datetime(2026, 1, 31, 23, 59, 0, 123456, tzinfo=datetime.UTC),
            "day": datetime.date(1969, 12, 31),
            "parts": [{"name": "é", "bytes": b"\xff\x00"}, None],
        }
    ]

    def fill(landing):
        table = pyarrow.Table.from_pylist(rows)
        pyarrow.parquet.write_table(table, landing / "a", use_deprecated_int96_timestamps=int96)

    assert read_with_polars(ingest(tmp_path, fill)).drop("_rescued_data").to_dicts() == rows
