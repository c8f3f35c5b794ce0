"""Updates of large tables find their rows through indexes, with the results of a recompute."""

import json
import os

import pytest

from harness.daemon import wait_for

VALUES = {
    "flag": "n % 3 = 0",
    "tiny": "CAST(n % 256 - 128 AS TINYINT)",
    "small": "CAST(n % 65536 - 32768 AS SMALLINT)",
    "wide": "if(n % 2 = 0, 9223372036854775807 - n, n - 9223372036854775807 - 1)",
    "single": "CAST(-n / 8 AS FLOAT)",
    "real": "if(n % 11 = 0, double('NaN'), n / -7)",
    "cents": "CAST(n % 9000 / -100 AS DECIMAL(4, 2))",
    "money": "CAST(n AS DECIMAL(9, 2))",
    "more": "CAST(-n AS DECIMAL(18, 9))",
    "huge": "CAST(n - 30000 AS DECIMAL(38, 30))",
    "text": "repeat('é', CAST(n % 9 AS INT))",
    "bytes": "CAST(repeat(string(n), CAST(n % 5 AS INT)) AS BINARY)",
    "day": "date_add(DATE '1969-01-01', CAST(n % 999 AS INT))",
    "time": "timestamp_seconds(n * 61 - 100000)",
    "local": "CAST(timestamp_seconds(n) AS TIMESTAMP_NTZ)",
}
COLUMNS = ", ".join(
    f"if(n % 17 = {number}, NULL, {value}) AS {name}" for number, (name, value) in enumerate(VALUES.items())
)
VIEWS = {
    "latest": f"SELECT id, {', '.join(f'max({name}) AS {name}' for name in VALUES)} FROM events GROUP BY id",
    "copied": "SELECT * FROM latest",
    "by_text": "SELECT name, date_trunc('hour', time) AS hour, median(id) AS mid FROM events GROUP BY 1, 2",
    "sets": "SELECT tiny, count(DISTINCT name) AS names FROM events GROUP BY tiny",
    "joined": "SELECT n, l.huge, l.bytes FROM events e LEFT JOIN latest l ON bigint(e.other) = l.id",
    "ranked": "SELECT n, row_number() OVER (PARTITION BY name ORDER BY n) AS place FROM events",
    "nested": "SELECT id, sort_array(collect_list(n)) AS all FROM events GROUP BY id",
}
PIPELINE = f"""
CREATE STREAMING TABLE events TBLPROPERTIES ('weir.compactAtFiles' = '4') AS
SELECT n, nullif(n % 59000, 5) AS id, CAST(n * 7 % 59000 AS INT) AS other,
  concat('a long name ', nullif(n % 58000, 9)) AS name, {COLUMNS}
FROM STREAM read_files('${{input}}', format => 'json', schema => 'first BIGINT, last BIGINT')
LATERAL VIEW explode(sequence(first, last)) numbers AS n;
""" + "".join(f"CREATE MATERIALIZED VIEW {name} AS {query};\n" for name, query in VIEWS.items())


class Loaded:
    def __init__(self, daemon, write, data):
        self.daemon, self.tables = daemon, data / "tables/main/default"
        self.sources = write(PIPELINE)
        self.pipeline = daemon.define(self.sources, {"spark.sql.session.timeZone": "Asia/Kolkata"})
        self.count = 0
        self.add(60000)

    def add(self, count):
        """Returns the statements that the update ran."""
        (self.sources.input / f"{self.count}.json").write_text(
            json.dumps({"first": self.count, "last": self.count + count - 1})
        )
        self.count += count
        logged = self.daemon.log.stat().st_size
        self.jobs = self.pipeline.update()["jobs"]
        return self.daemon.log.read_bytes()[logged:].decode()

    def indexes(self, table):
        return [path for path in (self.tables / table / "_weir_index").glob("*") if path.suffix != ".draft"]

    def await_indexes(self):
        tables = ("events", "latest", "copied", "by_text", "sets", "joined")
        wait_for(lambda: all(map(self.indexes, tables)), "the indexes")

    def assert_right(self):
        assert [job for job in self.jobs if job["strategy"] == "recompute"] == []
        for name, local_query in VIEWS.items():
            # Queries run in UTC, whose hours begin halfway through the pipeline's.
            query = local_query.replace(
                "date_trunc('hour', time)", "date_trunc('hour', time + INTERVAL 30 MINUTES)"
            )
            stored = "SELECT name, hour + INTERVAL 30 MINUTES, mid" if name == "by_text" else "SELECT *"
            stored += f" FROM {name}"
            differences = f"({stored} EXCEPT ALL {query}) UNION ALL ({query} EXCEPT ALL {stored})"
            assert self.daemon.rows(f"SELECT * FROM ({differences}) LIMIT 3") == [], name


@pytest.fixture
def loaded(serve, write, data, monkeypatch):
    monkeypatch.setenv("G_MESSAGES_DEBUG", "duckdb")
    return Loaded(serve(), write, data)


def test_indexed_updates_equal_a_recompute(loaded):
    assert "weir_found" not in loaded.add(300)
    loaded.await_indexes()
    first_small_file = None
    for _ in range(5):
        assert loaded.add(300).count("weir_found") >= 6
        first_small_file = first_small_file or min(
            (loaded.tables / "events").glob("*.parquet"), key=lambda path: path.stat().st_size
        )
    loaded.assert_right()

    def has_index():
        return any(path.name.startswith(first_small_file.stem) for path in loaded.indexes("events"))

    # Compaction has replaced that file, and a later round of upkeep sweeps.
    wait_for(lambda: loaded.add(1) and not has_index(), "the sweep")


def test_a_damaged_index_is_not_used(loaded):
    loaded.add(300)
    loaded.await_indexes()
    for number, path in enumerate(loaded.tables.glob("*/_weir_index/*[0-9a-f]")):
        size = path.stat().st_size
        if number % 2:
            os.truncate(path, size // 2)
            continue
        with path.open("r+b") as index:
            index.seek(size // 2)
            index.write(bytes(size - size // 2))
    loaded.add(300)
    loaded.assert_right()


def test_an_index_does_not_hide_a_missing_file(loaded):
    loaded.add(300)
    loaded.await_indexes()
    largest = max((loaded.tables / "latest").glob("*.parquet"), key=lambda path: path.stat().st_size)
    largest.unlink()
    with pytest.raises(Exception, match=f"{largest.name} is missing"):
        loaded.add(300)
