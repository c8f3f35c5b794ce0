#!/usr/bin/env python3
"""Records what Spark answers to the queries in cases/, for tests/unit/sql_spark_test.c to replay.

Needs pyspark 4.1.2 and Java 21. README.md describes the files.
"""

import argparse
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from random_cases import random_cases

FOLDER = Path(__file__).parent
FAILURES = (PySparkException, Py4JJavaError)
# Off for random cases. The first computes inline rows before the query is simplified, as rows in files never
# are. The second finds some comparisons false without computing an operand, and so hides its failure.
SHORTCUTS = ",".join(
    f"org.apache.spark.sql.catalyst.optimizer.{rule}"
    for rule in ("ConvertToLocalRelation", "UnwrapCastInBinaryComparison")
)
Case = dict[str, Any]


def start_spark() -> SparkSession:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "1")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.python.sql.dataFrameDebugging.enabled", "false")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("OFF")
    for statement in (FOLDER / "tables.sql").read_text().split(";\n"):
        if statement.strip():
            spark.sql(statement)
    return spark


def read_cases(path: Path) -> Iterator[Case]:
    table = zone = None
    for line in path.read_text().splitlines():
        if line.startswith("-- FROM "):
            table = line.removeprefix("-- FROM ")
        elif line.startswith("-- ZONE "):
            zone = line.removeprefix("-- ZONE ")
        elif line and not line.startswith("--"):
            text, _, mark = line.partition(" -- ")
            is_query = text.startswith(("SELECT", "WITH", "VALUES", "(SELECT")) or not table
            case: Case = {"sql": text if is_query else f"SELECT {text} FROM {table}"}
            if not is_query:
                case["table"] = table
            if zone:
                case["zone"] = zone
            if mark:
                case["mark"] = mark
            yield case


def rows_as_text(frame: DataFrame) -> list[list[str | None]]:
    names = [f"c{index}" for index in range(len(frame.columns))]
    rows = frame.toDF(*names).selectExpr(*(f"CAST({name} AS STRING)" for name in names)).collect()
    return [list(row) for row in rows]


def try_rows(frame: DataFrame) -> list[list[str | None]] | None:
    try:
        return rows_as_text(frame)
    except FAILURES:
        return None


def ask(spark: SparkSession, case: Case) -> Case:
    spark.conf.set("spark.sql.session.timeZone", case.get("zone", "UTC"))
    spark.conf.set("spark.sql.optimizer.excludedRules", SHORTCUTS if case.get("random") else "")
    try:
        frame = spark.sql(case["sql"])
        columns = [[field.name, field.dataType.simpleString()] for field in frame.schema]
    except FAILURES:
        return {"invalid": True}
    answer: Case = {"columns": columns, "rows": try_rows(frame)}
    if answer["rows"] is None and "table" in case:
        ids = [row.id for row in spark.table(case["table"]).select("id").collect()]
        answer["each"] = [try_rows(spark.sql(f"{case['sql']} WHERE id = {id}")) for id in ids]
    return answer


def identity(case: Case) -> tuple[str, str | None]:
    return case["sql"], case.get("zone")


def record(spark: SparkSession, name: str, cases: Iterator[Case], keep: bool) -> None:
    path = FOLDER / "answers" / f"{name}.jsonl"
    earlier = path.read_text().split("\n")[:-1] if keep and path.exists() else []
    known = {identity(entry): entry["spark"] for entry in map(json.loads, earlier)}
    entries = [case | {"spark": known.get(identity(case)) or ask(spark, case)} for case in cases]
    path.write_text("".join(json.dumps(e, ensure_ascii=False, separators=(",", ":")) + "\n" for e in entries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--new", action="store_true", help="ask only the queries that have no answer yet")
    keep = parser.parse_args().new
    logging.disable()
    spark = start_spark()
    for path in sorted((FOLDER / "cases").glob("*.sql")):
        record(spark, path.stem, read_cases(path), keep)
    record(spark, "random", random_cases(), keep)
    spark.stop()


if __name__ == "__main__":
    main()
