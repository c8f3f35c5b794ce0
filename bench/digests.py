"""Holds the example pipeline's tables against those of baseline.sql, by digests that ignore row order.

A table's digest is one query, which copies nothing. Rows are grouped by their strings. A group has a count
and the sum of a hash of each row's whole numbers, dates and times, in arithmetic that both dialects share.
Doubles are summed, and compared to nine digits; their tables are also grouped by the hash, for short sums.
"""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Callable
from math import isclose
from pathlib import Path
from typing import Any

from harness import WEIR, workload
from harness.daemon import Json
from harness.duck import Duck

PRIME = 2**31 - 1
BUCKETS = 2**14
AS_NUMBER = {
    "BIGINT": "{}",
    "INTEGER": "CAST({} AS BIGINT)",
    "BOOLEAN": "CAST({} AS BIGINT)",
}
IN_WEIR = AS_NUMBER | {"DATE": "CAST(unix_date({}) AS BIGINT)", "TIMESTAMP": "unix_micros({})"}
IN_DUCKDB = AS_NUMBER | {"DATE": "CAST({} - DATE '1970-01-01' AS BIGINT)", "TIMESTAMP": "epoch_us({})"}

Digest = list[dict[str, Any]]


def _query(relation: str, types: dict[str, str], as_number: dict[str, str]) -> str:
    keys = [name for name, kind in types.items() if kind == "VARCHAR"]
    doubles = [name for name, kind in types.items() if kind == "DOUBLE"]
    numbers = [as_number[kind].format(name) for name, kind in types.items() if name not in keys + doubles]
    # The factors are below 2^26, so the sum of 32 terms fits in 63 bits.
    terms = (
        f"coalesce({number} % {PRIME}, {PRIME - 1}) * {pow(48271, place + 2, PRIME) >> 5}"
        for place, number in enumerate(numbers)
    )
    hashed = f"SELECT {', '.join([*keys, *doubles, ''])}({' + '.join(terms)}) % {PRIME} AS h FROM {relation}"
    groups = ", ".join([*keys, f"h % {BUCKETS if doubles else 1}"])
    sums = "".join(f", count({name}) AS count_{name}, sum({name}) AS double_{name}" for name in doubles)
    return (
        f"SELECT {groups} AS bucket, count(*) AS size, CAST(sum(h * h % {PRIME}) AS BIGINT) AS hash{sums} "
        f"FROM ({hashed}) AS hashed GROUP BY {groups}"
    )


def _by_exact_part(digest: Digest) -> dict[str, list[float]]:
    groups = {}
    for row in digest:
        cells = sorted((name, value) for name, value in row.items() if value is not None)
        exact = {name: value for name, value in cells if not name.startswith("double_")}
        groups[json.dumps(exact)] = [value for name, value in cells if name not in exact]
    return groups


def _assert_same(table: str, actual: Digest, expected: Digest) -> None:
    ours, theirs = _by_exact_part(actual), _by_exact_part(expected)
    if odd := sorted(ours.keys() ^ theirs.keys()):
        raise AssertionError(f"{table} differs from that of baseline.sql in groups such as {odd[:2]}")
    for group, sums in theirs.items():
        if not all(isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) for a, b in zip(ours[group], sums, strict=True)):
            raise AssertionError(f"the doubles of {table} sum to {ours[group]}, not {sums}, in {group}")


def _ask_weir(data: Path, query: str, form: str) -> str:
    command: list[str | Path] = [WEIR, "sql", "--data", data, "--format", form, query]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Expected:
    """The digests of baseline.sql's tables over what `landing` holds now.

    The same names always hold the same events, so digests are kept beside those for later runs.
    """

    def __init__(self, landing: workload.Landing, scratch: Path) -> None:
        names = sorted(file.name for file in (landing.folder / "events").iterdir())
        makers = [workload.script("baseline", landing="", out=""), Path(__file__).read_text()]
        makers += [workload.script("events", first=0, last=0, file="")]
        makers += [(landing.folder / "vendors" / "vendors.csv").read_text()]
        key = hashlib.sha256("\n".join(names + makers).encode()).hexdigest()
        kept = landing.cache.with_name("digests") / f"{key}.json"
        if not kept.exists():
            kept.parent.mkdir(exist_ok=True)
            kept.with_suffix(".part").write_text(json.dumps(self._compute(landing, scratch)))
            kept.with_suffix(".part").rename(kept)
        self._tables: Json = json.loads(kept.read_text())

    @staticmethod
    def _compute(landing: workload.Landing, scratch: Path) -> Json:
        tables = {}
        with Duck() as duck:
            workload.run_baseline(duck, landing, scratch)
            for table in workload.TABLES:
                relation = workload.baseline_table(scratch, table)
                types = workload.column_types(duck, relation)
                tables[table] = {"types": types, "digest": duck.rows(_query(relation, types, IN_DUCKDB))}
        shutil.rmtree(scratch)
        return tables

    def check_weir(self, data: Path, schema: str = "default") -> None:
        for table, expected in self._tables.items():
            name, types = f"main.{schema}.{table}", expected["types"]
            heading = _ask_weir(data, f"SELECT * FROM {name} LIMIT 0", "csv").strip().split(",")
            if heading != list(types):
                raise AssertionError(f"{name} has the columns {heading}, not {list(types)}")
            digest = json.loads(_ask_weir(data, _query(name, types, IN_WEIR), "json"))
            _assert_same(name, digest, expected["digest"])

    def check_peer(self, duck: Duck, relation_of: Callable[[str], str]) -> None:
        for table, expected in self._tables.items():
            digest = duck.rows(_query(relation_of(table), expected["types"], IN_DUCKDB))
            _assert_same(table, digest, expected["digest"])
