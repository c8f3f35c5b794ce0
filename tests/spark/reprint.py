#!/usr/bin/env python3
"""Has Spark run the recorded cases as Weir prints them for it, and compares that with the recorded answers.

Needs pyspark 4.1.2 and Java 21. README.md describes the files.
"""

import argparse
import json
import logging
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pyspark.sql import SparkSession
from record import FAILURES, FOLDER, SHORTCUTS, Case, rows_as_text, start_spark

Row = list[str | None]


def recorded_cases(names: list[str]) -> Iterator[Case]:
    """A SELECT list that fails on some rows is asked for the others."""
    for path in [FOLDER / "answers" / f"{name}.jsonl" for name in names] or sorted(FOLDER.glob("answers/*")):
        for case in map(json.loads, path.read_text().split("\n")[:-1]):
            answer = case["spark"]
            good = {number: rows for number, rows in enumerate(answer.get("each", []), 1) if rows is not None}
            if good:
                case["sql"] += f" WHERE id IN ({', '.join(map(str, good))})"
                answer["rows"] = [row for rows in good.values() for row in rows]
            if answer.get("rows") is not None:
                yield case


def same_value(kind: str, ours: str | None, theirs: str | None) -> bool:
    if ours is None or theirs is None or ours == theirs or kind != "double":
        return ours == theirs
    return math.isclose(float(ours), float(theirs), rel_tol=1e-14)


def differences(spark: SparkSession, case: Case, printed: str) -> Iterator[str]:
    spark.conf.set("spark.sql.session.timeZone", case.get("zone", "UTC"))
    spark.conf.set("spark.sql.optimizer.excludedRules", SHORTCUTS if "random" in case else "")
    try:
        frame = spark.sql(printed)
        kinds = [field.dataType.simpleString() for field in frame.schema]
        rows = rows_as_text(frame)
    except FAILURES as failure:
        # The engine runs such a subquery embedded.
        if case.get("mark") != "any order" and "[UNSUPPORTED_SUBQUERY" not in str(failure):
            yield str(failure)[:300]
        return
    if kinds != [kind for _, kind in case["spark"]["columns"]]:
        yield f"the types are {kinds}, not {case['spark']['columns']}"
    expected: list[Row] = case["spark"]["rows"]
    if case.get("mark") != "ordered":
        rows, expected = sorted(rows, key=str), sorted(expected, key=str)
    if len(rows) != len(expected):
        yield f"{len(rows)} rows, not {len(expected)}"
    for ours, theirs in zip(rows, expected, strict=False):
        if not all(map(same_value, kinds, ours, theirs)):
            yield f"{ours}, not {theirs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="files in answers/, without .jsonl; by default all")
    parser.add_argument(
        "--program", type=Path, default=FOLDER.parents[1] / "build/tests/unit/print_for_spark"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask only every Nth case")
    arguments = parser.parse_args()
    cases = list(recorded_cases(arguments.names))[:: arguments.every]
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    answers = subprocess.check_output(
        [arguments.program],
        input=lines,
        text=True,
        cwd=FOLDER.parents[1],
        env=os.environ | {"CK_VERBOSITY": "silent"},
    )
    logging.disable()
    spark = start_spark()
    spark.conf.set("spark.sql.codegen.wholeStage", "false")
    spark.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
    asked = wrong = 0
    for case, answer in zip(cases, map(json.loads, answers.split("\n")[:-1]), strict=True):
        found = differences(spark, case, answer["sql"]) if "sql" in answer else iter(answer.values())
        asked += "sql" in answer
        if difference := next(found, None):
            wrong += 1
            print(f"{case['sql']}\n    {answer.get('sql')}\n    {difference}", flush=True)
    spark.stop()
    print(f"{asked} cases asked, {wrong} differ")
    sys.exit(1 if wrong or not asked else 0)


if __name__ == "__main__":
    main()
