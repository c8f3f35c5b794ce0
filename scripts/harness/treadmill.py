"""A small pipeline for thousands of updates in a row. Its keys are bounded, so only its first table grows."""

import json
import random
from pathlib import Path

from harness.daemon import STATEMENTS, Daemon, Pipeline

SQL = """
CREATE STREAMING TABLE orders (CONSTRAINT paid EXPECT (amount > 0) ON VIOLATION DROP ROW) {properties}
AS SELECT * FROM STREAM read_files('{input}', format => 'json',
    schema => 'id BIGINT, customer BIGINT, amount BIGINT');

CREATE MATERIALIZED VIEW totals {properties}
AS SELECT customer, count(*) AS orders, sum(amount) AS amount FROM orders GROUP BY customer;

CREATE STREAMING TABLE latest {properties};
CREATE FLOW changes AS AUTO CDC INTO latest FROM STREAM(orders)
KEYS (customer) APPLY AS DELETE WHEN amount = 1 SEQUENCE BY id COLUMNS customer, id;
"""


class Treadmill:
    """A stream with a quarantine, a merged view and a change flow."""

    def __init__(self, folder: Path, customers: int, properties: dict[str, str]) -> None:
        self.folder, self.input = folder, folder / "input"
        self._customers, self._random = customers, random.Random(0)
        self._orders: list[tuple[int, int, int]] = []
        self.input.mkdir(parents=True)
        (folder / "sql").mkdir()
        pairs = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
        sql = SQL.format(properties=f"TBLPROPERTIES ({pairs})", input=self.input)
        (folder / "sql" / "tables.sql").write_text(sql)

    def define(self, daemon: Daemon) -> Pipeline:
        return daemon.create("treadmill", self.folder / "sql")

    def deliver(self, count: int) -> None:
        first, pick = len(self._orders), self._random.randrange
        self._orders += ((n, pick(self._customers), pick(50)) for n in range(first, first + count))
        rows = (dict(zip(("id", "customer", "amount"), row, strict=True)) for row in self._orders[first:])
        (self.input / f"{first:09}.json").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def _expected(self) -> dict[str, list[tuple[int, ...]]]:
        totals: dict[int, tuple[int, int]] = {}
        paid = [order for order in self._orders if order[2] > 0]
        for _, customer, amount in paid:
            count, total = totals.get(customer, (0, 0))
            totals[customer] = (count + 1, total + amount)
        last = {customer: (number, amount) for number, customer, amount in paid}
        return {
            "* FROM orders": [*paid],
            "count(*) FROM orders_quarantine": [(len(self._orders) - len(paid),)],
            "* FROM totals": [(customer, *total) for customer, total in totals.items()],
            "customer, id FROM latest": [
                (customer, number) for customer, (number, amount) in last.items() if amount != 1
            ],
        }

    def check(self, daemon: Daemon) -> None:
        """Raises unless each table holds what was delivered."""
        for query, expected in self._expected().items():
            body = {"statement": f"SELECT {query}", "warehouse_id": "any", "wait_timeout": "50s"}
            statement = daemon.call("POST", STATEMENTS, body)
            route = f"{STATEMENTS}/{statement['statement_id']}/result/chunks"
            chunks = (
                daemon.call("GET", f"{route}/{n}") for n in range(statement["manifest"]["total_chunk_count"])
            )
            rows = [tuple(map(int, row)) for chunk in chunks for row in chunk["data_array"]]
            if sorted(rows) != sorted(expected):
                raise AssertionError(f"SELECT {query} gives other rows than were delivered")
