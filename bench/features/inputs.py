"""The files and pipelines of the features' tour."""

from pathlib import Path

from harness.duck import Duck, fill

SCHEMA = "id BIGINT, placed TIMESTAMP, shop INT, item STRING, price DECIMAL(9,2), weight DOUBLE, paid BOOLEAN"
ORDERS = """
CREATE TABLE orders AS SELECT i AS id, TIMESTAMP '2026-01-01' + to_seconds(i) AS placed, i % 100 AS shop,
  'café ' || hash(i) % 5000 AS item, (hash(i, 1) % 100000 / 100)::DECIMAL(9,2) AS price,
  i % 977 / 8 AS weight, i % 3 > 0 AS paid
FROM range(${rows}) AS t(i)
"""
# Each file, and how DuckDB writes it.
FILES = {
    "orders.json": "FORMAT json",
    "orders.json.gz": "FORMAT json",
    "orders.json.zst": "FORMAT json",
    "array.json": "FORMAT json, ARRAY",
    "orders.csv": "FORMAT csv",
    "orders.csv.gz": "FORMAT csv",
    "orders.csv.zst": "FORMAT csv",
    "orders.parquet": "FORMAT parquet",
}
GIVEN = f", schema => '{SCHEMA}'"
# The arguments of read_files, by what they try.
READS = {
    "JSON": "'../orders.json'" + GIVEN,
    "JSON, gzip": "'../orders.json.gz'" + GIVEN,
    "JSON, zstd": "'../orders.json.zst'" + GIVEN,
    "JSON array": "'../array.json'" + GIVEN,
    "JSON, inferred": "'../orders.json'",
    "JSON, inferred, small files": "'../small'",
    "CSV": "'../orders.csv'" + GIVEN,
    "CSV, gzip": "'../orders.csv.gz'" + GIVEN,
    "CSV, zstd": "'../orders.csv.zst'" + GIVEN,
    "CSV, windows-1252": "'../western.csv', encoding => 'windows-1252'" + GIVEN,
    "CSV, inferred": "'../orders.csv'",
    "Parquet": "'../orders.parquet'",
    "Parquet, small files": "'../partitioned'",
    "text": "'../orders.json', format => 'text'",
}
SMALL_FILE_ROWS = 1000


def stream(arguments: str, table: str = "orders") -> str:
    return f"CREATE STREAMING TABLE {table} AS SELECT * FROM STREAM read_files({arguments});\n"


def views(count: int) -> str:
    view = (
        "CREATE MATERIALIZED VIEW v{0} AS SELECT shop, sum(price) + {0} AS total FROM orders GROUP BY shop;\n"
    )
    return f"CREATE STREAMING TABLE orders ({SCHEMA});\n" + "".join(map(view.format, range(count)))


class Inputs:
    def __init__(self, folder: Path, rows: int) -> None:
        self.folder, self.rows = folder, rows
        self.count = max(rows // 5000, 2)  # of tables, and of updates
        self.datasets = 10 * self.count
        (folder / "small").mkdir(parents=True)
        with Duck() as duck:
            duck.run(fill(ORDERS, rows=rows))
            for name, options in FILES.items():
                duck.run(fill(f"COPY orders TO '${{file}}' ({options})", file=folder / name))
            parts = f"SELECT *, id // {SMALL_FILE_ROWS} AS part FROM orders"
            script = f"COPY ({parts}) TO '${{folder}}' (FORMAT parquet, PARTITION_BY part)"
            duck.run(fill(script, folder=folder / "partitioned"))
        (folder / "western.csv").write_text((folder / "orders.csv").read_text("utf-8"), "windows-1252")
        lines = (folder / "orders.json").read_bytes().splitlines(keepends=True)
        for first in range(0, rows, SMALL_FILE_ROWS):
            (folder / "small" / f"{first}.json").write_bytes(b"".join(lines[first : first + SMALL_FILE_ROWS]))
        (folder / "one.json").write_bytes(lines[0])
        lines[9::10] = [line[:40] + b"\n" for line in lines[9::10]]
        (folder / "torn.json").write_bytes(b"".join(lines))

    def sources(self, name: str, sql: str) -> Path:
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        (folder / "pipeline.sql").write_text(sql)
        return folder
