"""The pipeline that the faults strike, its input in rounds, and what its tables must hold."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import delta_replay
from harness.daemon import PIPELINES, Daemon, Json, Pipeline
from sources import Sources

BUSY = "'weir.compactAtFiles' = '3', 'delta.checkpointInterval' = '3'"
SQL = f"""
CREATE STREAMING TABLE orders (CONSTRAINT paid EXPECT (amount > 0) ON VIOLATION DROP ROW)
TBLPROPERTIES ({BUSY}, 'delta.logRetentionDuration' = '0 days',
    'delta.deletedFileRetentionDuration' = '0 days')
AS SELECT * FROM STREAM read_files('${{input}}', format => 'json',
    schema => 'id BIGINT, customer BIGINT, item BIGINT, amount BIGINT');

CREATE MATERIALIZED VIEW totals TBLPROPERTIES ({BUSY}, 'delta.enableDeletionVectors' = 'true')
AS SELECT customer, sum(amount) AS amount, count(DISTINCT item) AS items FROM orders GROUP BY customer;

CREATE STREAMING TABLE latest TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
CREATE FLOW changes AS AUTO CDC INTO latest FROM STREAM(orders)
KEYS (customer) APPLY AS DELETE WHEN item = 0 SEQUENCE BY id COLUMNS customer, id;
"""
# What is compared of each table. The first column is a key.
COLUMNS = {
    "orders": ("id", "customer", "item", "amount"),
    "orders_quarantine": ("record",),
    "totals": ("customer", "amount", "items"),
    "latest": ("customer", "id"),
    "latest_quarantine": ("record",),
}
VACUUMED = ("orders", "orders_quarantine")
FIRST_ROWS, LATER_ROWS, CUSTOMERS = 400, 8, 150


def table_folder(data: Path, table: str) -> Path:
    return data / "tables" / "main" / "default" / table


def _compared(table: str, rows: list[Json]) -> list[tuple]:
    if table.endswith("_quarantine"):
        return sorted((json.loads(row["record"])["id"],) for row in rows)
    return sorted(tuple(row[column] for column in COLUMNS[table]) for row in rows)


def published(data: Path) -> dict[str, list[tuple]]:
    """The newest version of each table, as an outside reader finds it."""
    return {table: _compared(table, delta_replay.newest_rows(table_folder(data, table))) for table in COLUMNS}


def check_history(data: Path) -> int:
    """Reads each version that retention keeps, and returns how many there are. Nothing may be writing."""
    count = 0
    for table in COLUMNS:
        folder, earlier = table_folder(data, table), set()
        history = delta_replay.versions(folder)
        for version, snapshot in list(history)[-1:] if table in VACUUMED else history:
            keys = [row[0] for row in _compared(table, snapshot.rows())]
            assert len(keys) == len(set(keys)), f"version {version} of {table} has a row twice"
            assert table != "totals" or earlier <= set(keys), f"version {version} of {table} is half built"
            earlier, count = set(keys), count + 1
    return count


def stray_files(data: Path) -> list[str]:
    """The files that a stopped daemon has lost track of, and so would never remove."""
    with closing(sqlite3.connect(f"file:{data}/state.db?mode=ro", uri=True)) as state:
        assert state.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        paths = state.execute(
            "SELECT path FROM files UNION SELECT vector_path FROM files WHERE vector_path NOT NULL "
            "UNION SELECT path FROM changes UNION SELECT path FROM trash"
        )
        known = {Path(path).name for (path,) in paths}
    found = (file for file in (data / "tables").rglob("*.*") if file.suffix in (".parquet", ".bin"))
    return [
        str(file)
        for file in found
        if file.parent.name not in ("_delta_log", "_weir_index") and file.name not in known
    ]


class Shop:
    """A stream of files and pushes, a merged view with distinct counts, a change flow, two quarantines."""

    def __init__(self, folder: Path) -> None:
        self.sources = Sources(folder, SQL)
        self.orders: list[Json] = []
        self.pushes: list[bytes] = []
        self._random = random.Random(0)

    def define(self, daemon: Daemon, **settings: object) -> Pipeline:
        as_if_large = {"weir.sliceRows": FIRST_ROWS // 2 + 50, "weir.indexAtRows": 1}
        settings = {"input": self.sources.input, **as_if_large, **settings}
        return daemon.create("shop", self.sources.root, settings)

    def _make_orders(self, count: int) -> list[Json]:
        pick, first = self._random.randrange, len(self.orders)
        self.orders += (
            {"id": n, "customer": pick(CUSTOMERS), "item": pick(6), "amount": pick(1, 99) if n % 8 else -1}
            for n in range(first, first + count)
        )
        return self.orders[first:]

    def add_file(self) -> Path:
        return self.sources.add_rows(self._make_orders(LATER_ROWS if self.orders else FIRST_ROWS))

    def add_push(self) -> int:
        """Makes a push that is yet to be sent, and returns its number."""
        self.pushes.append("".join(json.dumps(row) + "\n" for row in self._make_orders(LATER_ROWS)).encode())
        return len(self.pushes) - 1

    def send(self, daemon: Daemon, push: int):
        """Safe to repeat."""
        route, key = f"{PIPELINES}/shop/ingest/orders", {"Idempotency-Key": f"push-{push}"}
        return daemon.request("POST", route, self.pushes[push], headers=key)

    def expected(self) -> dict[str, list[tuple]]:
        """What `published` gives after a clean run."""
        paid = [order for order in self.orders if order["amount"] > 0]
        by_customer: dict[int, list[Json]] = {}
        for order in paid:
            by_customer.setdefault(order["customer"], []).append(order)
        customers = sorted(by_customer.items())
        return {
            "orders": _compared("orders", paid),
            "orders_quarantine": [(order["id"],) for order in self.orders if order["amount"] <= 0],
            "totals": [
                (customer, sum(order["amount"] for order in own), len({order["item"] for order in own}))
                for customer, own in customers
            ],
            "latest": [(customer, own[-1]["id"]) for customer, own in customers if own[-1]["item"] != 0],
            "latest_quarantine": [],
        }

    def check(self, data: Path) -> None:
        """The folder of a daemon that has caught up and stopped is as a clean run leaves it."""
        assert published(data) == self.expected()
        check_history(data)
        assert stray_files(data) == []
