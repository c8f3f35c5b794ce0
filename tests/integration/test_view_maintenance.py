"""Random views over random histories equal their recompute after every update.

A case is one view with its history. WEIR_CASES sets how many run, and WEIR_SEED the first seed.
"""

import json
import math
import os
from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from client import upkeep_done
from random_views import BASE_COLUMNS, Query, Relation

VIEWS_PER_SEED = 50
FIRST_SEED = int(os.environ.get("WEIR_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("WEIR_CASES", "200")) // VIEWS_PER_SEED)
UPDATES = 4
SCHEMA = "k INT, g STRING, v BIGINT, x DOUBLE, t TIMESTAMP, d DATE, m DECIMAL(6,2)"
EAGER_UPKEEP = (
    "'weir.compactAtFiles' = '2', 'delta.checkpointInterval' = '2', "
    "'delta.logRetentionDuration' = '0 seconds', 'delta.deletedFileRetentionDuration' = '0 seconds'"
)
PROPERTIES = (
    "'delta.enableDeletionVectors' = 'true'",
    f"'delta.enableDeletionVectors' = 'true', {EAGER_UPKEEP}",
    f"'delta.enableDeletionVectors' = 'false', {EAGER_UPKEEP}",
    "'kind' = 'plain'",
)


def random_row(random, day):
    """Few values, so that keys repeat, and now and then a NULL or a late row."""
    day = max(1, day - random.choice([0, 0, 0, 1, 9]))
    row = {
        "k": random.randint(0, 4),
        "g": random.choice("abc"),
        "v": random.randint(-2, 5),
        "x": random.randint(-8, 8) / 4,
        "t": f"2026-01-{day:02}T{random.randint(0, 2):02}:{random.choice([0, 30, 59]):02}:00Z",
        "d": f"2026-01-{day:02}",
        "m": random.randint(-300, 300) / 100,
    }
    return {key: None if random.random() < 0.12 else value for key, value in row.items()}


class History:
    """Two tables whose rows come and go, and a stream."""

    def __init__(self, random, write):
        self.random, self.day = random, 1
        self.rows = {"left_rows": [], "right_rows": []}
        read = "read_files('${{input}}/{}', format => 'json', schema => '" + SCHEMA + "')"
        kinds = dict.fromkeys(self.rows, ("MATERIALIZED VIEW", "")) | {
            "events": ("STREAMING TABLE", "STREAM ")
        }
        self.sources = write(
            "".join(
                f"CREATE {kind} {name} TBLPROPERTIES ({random.choice(PROPERTIES)}) "
                f"AS SELECT * FROM {stream}{read.format(name)};\n"
                for name, (kind, stream) in kinds.items()
            ),
            "base",
        )
        for name in kinds:
            (self.sources.input / name).mkdir()

    def save(self, path, rows):
        (self.sources.input / path).write_text("".join(json.dumps(row) + "\n" for row in rows))

    def new_rows(self, count):
        rows = [random_row(self.random, self.day) for _ in range(count)]
        return rows + self.random.sample(rows, count // 3)

    def advance(self):
        random = self.random
        self.day += random.randint(1, 3)
        self.save(f"events/{self.day}.json", self.new_rows(random.choice([0, 1, 3, 6])))
        for name, rows in self.rows.items():
            if rows and random.random() < 0.2:
                continue
            emptied_key = random.randint(0, 9)
            survival = random.choice([1, 1, 0.8, 0.8, 0.8, 0.5, 0])
            rows[:] = [row for row in rows if row["k"] != emptied_key and random.random() < survival]
            for row in random.sample(rows, min(len(rows), random.randint(0, 2))):
                rows[rows.index(row)] = row | {"v": random.randint(-2, 5)}
            rows.extend(self.new_rows(random.choice([0, 2, 4]) if rows else random.choice([0, 6, 6, 6])))
            self.save(f"{name}/rows.json", rows)


@dataclass
class View:
    name: str
    statement: str
    recompute: str
    kinds: list[str]


def random_views(random):
    tables = [Relation(name, BASE_COLUMNS) for name in ("left_rows", "right_rows", "events")]
    for number in range(VIEWS_PER_SEED):
        name, streaming = f"view_{number}", random.random() < 0.12
        inputs = tables[:3] * 3 + random.sample(tables, min(len(tables), 5))
        query = Query(random, [Relation("STREAM(events)", BASE_COLUMNS)] if streaming else inputs, streaming)
        # An alias that is also an input's column would change what ORDER BY means.
        query.names = number * 1000
        sql, result = query.build(random.randint(1, 3))
        recompute, constraint = sql.replace("STREAM(events)", "events"), ""
        if random.random() < 0.2:
            condition = query.condition(result)
            constraint = f"(CONSTRAINT rule EXPECT ({condition}) ON VIOLATION DROP ROW)"
            recompute = f"SELECT * FROM ({recompute}) WHERE {condition}"
        kind = "STREAMING TABLE" if streaming else "MATERIALIZED VIEW"
        statement = (
            f"CREATE {kind} {name} {constraint} TBLPROPERTIES ({random.choice(PROPERTIES)}) AS {sql};\n"
        )
        tables.append(Relation(name, result.columns, result.factors))
        yield View(name, statement, recompute, list(result.columns.values()))


def comparable(rows, kinds):
    """The rows' exact cells, each with its approximate ones, in an order that rounding does not upset."""
    split = [
        (
            [(cell or "NULL").replace("-0.0", "0.0") for cell, kind in cells if kind != "approx"],
            [math.inf if cell is None else float(cell) for cell, kind in cells if kind == "approx"],
        )
        for cells in (list(zip(row, kinds, strict=True)) for row in rows)
    ]
    return sorted(split, key=lambda row: (row[0], [round(number + 0.1234567, 5) for number in row[1]]))


def assert_equals_recompute(daemon, view):
    rows = daemon.rows(f"SELECT 0, * FROM {view.name} UNION ALL SELECT 1, * FROM ({view.recompute})")
    stored, fresh = (comparable([row[1:] for row in rows if row[0] == side], view.kinds) for side in "01")
    expected = [
        (exact, pytest.approx(numbers, rel=1e-9, abs=1e-6) if numbers else []) for exact, numbers in fresh
    ]
    assert stored == expected, view.statement


@pytest.mark.parametrize("seed", SEEDS)
def test_views_equal_their_recompute(daemon, write, seed):
    random = Random(seed)
    # Holding thousands of replies against openapi.yaml would take most of the time.
    daemon.checks_replies = False

    history, views = History(random, write), list(random_views(random))
    base = daemon.define(history.sources)
    settings = {"weir.sliceRows": 12} if seed % 4 == 0 else {"weir.indexAtRows": 1}
    pipeline = daemon.define(write("".join(view.statement for view in views), "views"), settings)
    jobs = []
    for number in range(UPDATES):
        for _ in range(random.choice([1, 1, 2])):
            history.advance()
            base.update()
        if number == 2 and seed % 2:
            daemon.kill()
            daemon.start()
        jobs += pipeline.update()["jobs"]
        for view in views:
            assert_equals_recompute(daemon, view)

    strategies = Counter(job["strategy"] for job in jobs)
    assert min(strategies["row_by_row"], strategies["merge"] + strategies["affected_keys"]) > 0, strategies
    # A fault in an incremental step must not hide behind the recompute that follows it.
    reasons = {job["reason"] for job in jobs if job["strategy"] == "recompute"}
    allowed = ("subquery", "LIMIT", "PARTITION BY", "all rows of a group", "was built anew", "cheaper")
    assert [reason for reason in reasons if not any(part in reason for part in allowed)] == []
    assert "compact" in upkeep_done(pipeline)
    print(dict(strategies))
