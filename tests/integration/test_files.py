"""Files reach tables through each way of naming them, and what does not fit is kept."""

import gzip
import json

import pytest

from sources import stream, view

ORDERS = "read_files('${input}', schema => 'id INT, name STRING', rescuedDataColumn => 'rest')"


def test_each_way_of_naming_files_reads_them(daemon, write):
    options = "map('cloudFiles.schemaLocation', '/unused', 'cloudFiles.inferColumnTypes', 'true')"
    sources = write(
        stream("typed", f"SELECT * FROM cloud_files('${{input}}', 'csv', {options})")
        + stream("untyped", "SELECT * FROM cloud_files('${input}', 'csv')")
        + view("short", "SELECT f.id FROM csv.`${input}` AS f")
        + view("lines", "SELECT value FROM text.`${input}/*.gz`")
    )
    (sources.input / "a.gz").write_bytes(gzip.compress(b"id;price\n1;2,5\n"))
    daemon.define(sources).update()
    assert daemon.rows("SELECT price, typeof(price) FROM typed") == [["2.5", "double"]]
    assert daemon.rows("SELECT price, typeof(price) FROM untyped") == [["2,5", "string"]]
    assert daemon.numbers("SELECT * FROM short") == [1]
    assert daemon.rows("SELECT * FROM lines ORDER BY 1") == [["1;2,5"], ["id;price"]]


def test_metadata_is_there_only_when_named(daemon, write):
    sources = write(
        stream("plain", f"SELECT o.* FROM STREAM {ORDERS} o")
        + stream("named", f"SELECT * FROM (SELECT id, o._metadata FROM STREAM {ORDERS} o)")
        + view("own", "SELECT * FROM read_files('${input}', schema => '_metadata INT')")
    )
    file = sources.add_rows([{"id": 1, "_metadata": 7}])
    daemon.define(sources).update()
    assert len(daemon.rows("SELECT * FROM plain")[0]) == 3
    assert daemon.rows("SELECT _metadata.file_path, _metadata.file_size FROM named") == [
        [str(file), str(file.stat().st_size)]
    ]
    assert daemon.numbers("SELECT * FROM own") == [7]


@pytest.mark.parametrize(
    ("columns", "is_kept"), [("*", True), ("id, rest AS other", True), ("* EXCEPT (rest)", False)]
)
def test_a_misfit_is_rescued_only_where_the_table_keeps_it(daemon, write, columns, is_kept):
    sources = write(
        f"CREATE TEMPORARY VIEW raw AS SELECT * FROM STREAM {ORDERS};"
        + stream("orders", f"SELECT {columns} FROM STREAM(raw)")
    )
    file = sources.add_rows([{"id": 1}, {"id": "two"}])
    daemon.define(sources).update()
    rows = daemon.rows("SELECT * FROM orders WHERE id IS NULL")
    if is_kept:
        assert [json.loads(row[-1]) for row in rows] == [{"id": "two", "_file_path": str(file)}]
    else:
        assert rows == []
        assert daemon.rows("SELECT source_file, line, record FROM orders_quarantine") == [
            [str(file), "2", '{"id": "two"}']
        ]
