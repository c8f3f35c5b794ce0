"""delta-rs and Polars read a table after each change to its schema, and its quarantine."""

from datetime import date
from decimal import Decimal

import deltalake
import polars
import pyarrow
import pyarrow.parquet
import pytest

from harness.daemon import Daemon
from sources import Sources, stream
from test_delta_readers import read_with_delta_rs, read_with_polars

SQL = stream(
    "raw",
    "SELECT * FROM STREAM read_files('${input}')",
    "(CONSTRAINT known EXPECT (id > 0) ON VIOLATION DROP ROW)",
) + stream("copy", "SELECT * FROM STREAM(raw)")


def read_with_arrow(folder):
    return polars.DataFrame(deltalake.DeltaTable(folder).to_pyarrow_table())


@pytest.fixture
def setting(tmp_path):
    """The sources, and a function that updates their pipeline and returns each reader's rows of a table."""
    sources = Sources(tmp_path / "demo", SQL)
    with Daemon(tmp_path / "data", "--allow-path", tmp_path / "demo") as daemon:
        pipeline = daemon.create(sources.name, sources.root, {"input": sources.input})

        def update_and_read(table, *columns):
            pipeline.update()
            folder = tmp_path / "data" / "tables" / "main" / "default" / table
            first, *others = (
                read(folder).sort(columns[0]).select(columns).rows()
                for read in (read_with_delta_rs, read_with_polars, read_with_arrow)
            )
            assert others == [first, first]
            return first

        yield sources, update_and_read


def test_new_fields_and_wider_types(setting, tmp_path):
    sources, update_and_read = setting
    sources.add_rows([{"id": 1, "qty": 5, "geo": {"x": 1}, "items": [{"a": 1}]}])
    update_and_read("raw", "id")
    (first_file,) = (tmp_path / "data/tables/main/default/raw").glob("*.parquet")

    sources.add_rows([{"id": 2, "geo": {"x": 2, "y": "b"}, "tag": "t"}])
    assert update_and_read("raw", "id", "geo", "tag") == [
        (1, {"x": 1, "y": None}, None),
        (2, {"x": 2, "y": "b"}, "t"),
    ]
    assert str(first_file) in deltalake.DeltaTable(first_file.parent).file_uris()

    sources.add_rows([{"id": 3, "items": [{"a": 3, "b": True}]}])
    assert update_and_read("copy", "id", "items")[0] == (1, [{"a": 1, "b": None}])

    sources.add_rows([{"id": 4, "qty": 2**64, "geo": {"x": 0.5}}])
    rows = update_and_read("copy", "id", "qty", "geo")
    assert [rows[0], rows[3]] == [
        (1, Decimal(5), {"x": 1.0, "y": None}),
        (4, Decimal(2**64), {"x": 0.5, "y": None}),
    ]


def test_parquet_files_with_growing_types(setting):
    sources, update_and_read = setting
    tables = [
        {"id": [1], "qty": pyarrow.array([5], "int32"), "ratio": pyarrow.array([0.5], "float32")},
        {"id": [2], "qty": [3000000000], "ratio": [0.1], "day": [date(2026, 1, 31)]},
        {"id": [3], "qty": pyarrow.array([7], "int8")},
    ]
    for number, columns in enumerate(tables):
        pyarrow.parquet.write_table(pyarrow.table(columns), sources.input / f"{number}.parquet")
        update_and_read("raw", "id")
    assert update_and_read("copy", "id", "qty", "ratio", "day", "_rescued_data") == [
        (1, 5, 0.5, None, None),
        (2, 3000000000, 0.1, date(2026, 1, 31), None),
        (3, 7, None, None, None),
    ]


def test_the_quarantine_empty_and_filled(setting):
    sources, update_and_read = setting
    sources.add_rows([{"id": 1}])
    assert update_and_read("raw_quarantine", "kind") == []
    file = sources.input / "bad.json"
    file.write_bytes(b'{"id": 2}\n{"id": -1}\n{"id": \xff\n')
    assert update_and_read("raw_quarantine", "kind", "source_file", "line", "record") == [
        ("expectation", str(file), None, '{"id":-1}'),
        ("malformed", str(file), 3, '{"id": \\xFF'),
    ]
