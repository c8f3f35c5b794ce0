"""However a set of change events is shuffled, repeated and batched, the table is the model's.

WEIR_CHANGE_SEEDS sets how many seeds run, and WEIR_SEED the first.
"""

import json
import os
from collections import Counter
from random import Random

import pytest

from change_model import DELETE, SOURCE_SCHEMA, TRUNCATE, UPSERT, VALUES, Rules
from client import query
from sources import jobs_of, stream, view

FIRST_SEED = int(os.environ.get("WEIR_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("WEIR_CHANGE_SEEDS", "3")))
RULES = (
    Rules(),
    Rules(truncates=True),
    Rules(ignore_nulls=VALUES),
    Rules(ignore_nulls=("plan", "place"), truncates=True),
    Rules(lists_columns=True),
    Rules(scd=2),
    Rules(scd=2, tracked=("plan",)),
    Rules(scd=2, ignore_nulls=VALUES, tracked=("plan", "place")),
    Rules(scd=2, lists_columns=True, ignore_nulls=("note",)),
)
PROPERTIES = (
    "'delta.enableDeletionVectors' = 'true'",
    "'delta.enableDeletionVectors' = 'true', 'weir.compactAtFiles' = '2'",
    "'delta.enableDeletionVectors' = 'false'",
)


def random_event(random):
    """Few keys, sequences and values, so that ties and equal versions are common."""

    def maybe(value):
        return value if random.random() < 0.7 else None

    op = random.choices([UPSERT, DELETE, TRUNCATE], [40, 9, 1])[0]
    return {
        "id": random.randint(1, 6),
        "region": random.choice("ns"),
        "seq": random.randint(0, 6 if op == TRUNCATE else 14),
        "op": op,
        "plan": maybe(random.choice(["free", "pro"])),
        "note": maybe(random.randint(0, 1)),
        "place": maybe({"city": maybe(random.choice("ab")), "zip": maybe(1)}),
        "changed": maybe(random.sample(VALUES, random.randint(0, 3))),
    }


def pipeline_text(random):
    source = f"STREAM read_files('${{input}}', format => 'json', schema => '{SOURCE_SCHEMA}')"
    text = stream("feed", f"SELECT * FROM {source}")
    for number, rules in enumerate(RULES):
        text += f"CREATE STREAMING TABLE t{number} TBLPROPERTIES ({random.choice(PROPERTIES)});\n"
        text += f"CREATE FLOW f{number} AS AUTO CDC INTO t{number} FROM STREAM(feed) {rules.clauses()};\n"
        if number % 2 == 0:
            text += view(f"v{number}", f"SELECT plan, count(*) AS n FROM t{number} GROUP BY plan")
    return text


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(field) for name, field in value.items() if field is not None}
    return value


def bag(rows):
    return Counter(json.dumps(without_nulls(row), sort_keys=True) for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_table_depends_only_on_the_set_of_events(daemon, write, data, seed):
    random = Random(seed)
    events = [random_event(random) for _ in range(120)]
    events += random.sample(events, 20)
    random.shuffle(events)
    sources = write(pipeline_text(random))
    pipeline = daemon.define(sources, {"weir.indexAtRows": 1} if seed % 2 else {})
    start = 0
    for end in [*sorted(random.sample(range(1, len(events)), 3)), len(events)]:
        sources.add_rows(events[start:end])
        update = pipeline.update()
        for number, rules in enumerate(RULES):
            expected = rules.table(events[:end])
            assert bag(query(data, f"SELECT * FROM t{number}")) == bag(expected), rules
            if number % 2 == 0:
                plans = Counter(row["plan"] for row in expected)
                assert {row["plan"]: row["n"] for row in query(data, f"SELECT * FROM v{number}")} == plans
                assert not start or jobs_of(update, f"v{number}")[0]["strategy"] != "snapshot"
        start = end
