"""Weir's Spark driver. The daemon starts it through spark-submit, with the staging folder as its argument.

It says one JSON line on standard output: {"application_id"} once it can serve, or {"refusal"}. Then each
job's worker connects to the socket in the working folder, and sends requests, one JSON object a line:

    settings     of the Spark session
    views        [{name, format, schema, files}]: each has the columns p0, p1 ..., `file` and `place`
    query        a SELECT over the views
    folder       where its rows go, as Parquet
    file_rows    the most rows in a file
    description  for Spark's own pages

The answer is any number of {"progress"} lines, and then {"rows"} or {"error": {code, message}}. A worker
that hangs up cancels its request. The code INVALID is for a sound query that Spark cannot plan.
"""

import json
import os
import re
import select
import socketserver
import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from pyspark.sql import Observation, SparkSession, functions

Json = dict[str, Any]

OLDEST_SPARK = 4
PROGRESS_SECONDS = 0.5
# The embedded engine shares row groups among its threads, and skips them by their statistics.
ROW_GROUP_ROWS = 131072
# Whatever the cluster's defaults are, SQL must mean what it means to Weir, and files must be as Weir's are.
FIXED_SETTINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "true",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.mapKeyDedupPolicy": "EXCEPTION",
    "spark.sql.parquet.compression.codec": "snappy",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    # Above this many files, Spark would run a task to look at each.
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "5000",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.variable.substitute": "false",
}
# The SQLSTATE classes that blame a value, and that blame the statement.
DATA_CLASSES = ("21", "22", "23", "54", "P0")
STATEMENT_CLASSES = ("0A", "42")


def new_session(spark: SparkSession) -> SparkSession:
    session = spark.newSession()
    for key, value in FIXED_SETTINGS.items():
        # Some of them are deprecated, and setting those is logged.
        if session.conf.get(key) != value:
            session.conf.set(key, value)
    return session


def literal_path(path: str) -> str:
    return "file://" + re.sub(r"[][{}*?\\]", r"\\\g<0>", path)


def define_view(session: SparkSession, view: Json) -> None:
    reader = session.read.format(view["format"]).schema(view["schema"])
    # The option keeps a folder such as x=1 from becoming a column.
    rows = reader.option("recursiveFileLookup", "true").load([literal_path(path) for path in view["files"]])
    names = [f"p{number}" for number in range(len(rows.columns))]
    if view["format"] == "parquet":
        origin = rows.metadataColumn("_metadata")
        rows = rows.select("*", origin["file_name"], origin["row_index"])
        names += ["file", "place"]
    rows.toDF(*names).createOrReplaceTempView(view["name"])


def write(session: SparkSession, request: Json) -> Json:
    for key, value in request["settings"].items():
        session.conf.set(key, value)
    for view in request["views"]:
        define_view(session, view)
    observation = Observation()
    rows = session.sql(request["query"]).observe(observation, functions.count("*").alias("rows"))
    sizes = {"maxRecordsPerFile": request["file_rows"], "parquet.block.row.count.limit": ROW_GROUP_ROWS}
    rows.write.options(**sizes).parquet("file://" + request["folder"])
    # A query that Spark knows to be empty is not run, and so not observed.
    return {"rows": observation.get.get("rows", 0)}


def describe(failure: BaseException) -> Json:
    """Picks the deepest cause that Spark has named out of a chain of Java exceptions."""
    text = f"{failure}\n{getattr(failure, 'getStackTrace', str)() or ''}"
    named = re.findall(r"(\[([A-Z_0-9.]+)\] (?:(?!\n\tat ).)*?) SQLSTATE: (\w{5})", text, re.DOTALL)
    for message, _, state in reversed(named):
        if state.startswith(DATA_CLASSES):
            return {"code": "DATA", "message": message}
    if named and named[0][1].startswith("UNSUPPORTED_SUBQUERY"):
        return {"code": "INVALID", "message": named[0][1]}
    if named and named[0][2].startswith(STATEMENT_CLASSES) and named[0][1] != "PATH_NOT_FOUND":
        return {"code": "INTERNAL", "message": named[0][0]}
    lines = [line for line in text.splitlines() if line[:1].strip() and not line.startswith("An error occ")]
    causes = [line for line in lines if line.startswith("Caused by: ")]
    return {
        "code": "OUT_OF_MEMORY" if "OutOfMemoryError" in text else "PASSING",
        "message": "\n".join([*lines[:1], *causes[-1:]])[:2000],
    }


class Work:
    """Spark jobs that run on a thread of their own, as one group."""

    def __init__(self, spark: SparkSession, description: str, action: Callable[[], Json]) -> None:
        self.context, self.group = spark.sparkContext, str(uuid.uuid4())
        self.answer: Future[Json] = Future()
        threading.Thread(target=self._run, args=(description, action), daemon=True).start()

    def _run(self, description: str, action: Callable[[], Json]) -> None:
        try:
            self.context.setJobGroup(self.group, description, interruptOnCancel=True)
            self.answer.set_result(action())
        except Exception as failure:
            print(failure, file=sys.stderr)
            self.answer.set_result({"error": describe(failure)})

    def ends_within(self, seconds: float) -> bool:
        return bool(wait([self.answer], seconds).done)

    def progress(self) -> float:
        """Spark plans a stage only when those before it have run, so one more round of tasks is assumed."""
        tracker = self.context.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(self.group)))
        stages = filter(None, map(tracker.getStageInfo, {stage for job in jobs for stage in job.stageIds}))
        begun = [stage for stage in stages if stage.numActiveTasks or stage.numCompletedTasks]
        tasks = sum(stage.numTasks for stage in begun) + self.context.defaultParallelism
        return float(sum(stage.numCompletedTasks for stage in begun) / tasks)

    def cancel(self) -> None:
        while not self.answer.done():
            self.context.cancelJobGroup(self.group)
            self.ends_within(PROGRESS_SECONDS)


class Connection(socketserver.StreamRequestHandler):
    spark: SparkSession

    def send(self, message: Json) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")

    def answer(self, session: SparkSession, request: Json) -> None:
        work = Work(self.spark, request["description"], lambda: write(session, request))
        try:
            while not work.ends_within(PROGRESS_SECONDS):
                self.send({"progress": work.progress()})
            self.send(work.answer.result())
        finally:
            work.cancel()

    def handle(self) -> None:
        session = new_session(self.spark)
        for line in self.rfile:
            self.answer(session, json.loads(line))


def probe_storage(spark: SparkSession, folder: Path) -> Json:
    """Has executors copy some lines, one a task, and looks whether the copies have arrived here."""
    lines = [uuid.uuid4().hex for _ in range(spark.sparkContext.defaultParallelism)]
    folder.mkdir(parents=True)
    (folder / "lines").write_text("".join(f"{line}\n" for line in lines))
    session = new_session(spark)
    session.conf.set("spark.sql.files.maxPartitionBytes", len(lines[0]) + 1)
    session.read.text(literal_path(f"{folder}/lines")).write.text(f"file://{folder}/copies")
    copied = [line for part in (folder / "copies").glob("part-*") for line in part.read_text().split()]
    return {} if sorted(copied) == sorted(lines) else {"error": {"message": "what they wrote is not here"}}


def find_refusal(spark: SparkSession, staging: Path) -> str | None:
    if int(spark.version.split(".")[0]) < OLDEST_SPARK:
        return f"Weir needs Spark {OLDEST_SPARK} or later, and this is {spark.version}"
    seconds = float(spark.sparkContext.getConf().get("spark.weir.startSeconds", "600"))
    work = Work(spark, "storage check", lambda: probe_storage(spark, staging / str(uuid.uuid4())))
    if not work.ends_within(seconds):
        return f"the cluster gave it no executor within {seconds:g} seconds (spark.weir.startSeconds)"
    error = work.answer.result().get("error")
    return error and (
        f"the executors must be able to read and write {staging.parent} under that same path, and cannot: "
        + error["message"]
    )


def leave_with_launcher() -> None:
    """Standard input is a pipe from spark-submit, which never writes to it."""
    select.select([sys.stdin], [], [])
    os._exit(1)


def main() -> None:
    # spark-submit would mix errors into standard output.
    os.dup2(os.open("driver.log", os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    threading.Thread(target=leave_with_launcher, daemon=True).start()
    try:
        spark = SparkSession.builder.config("spark.sql.catalogImplementation", "in-memory").getOrCreate()
        spark.sparkContext.setLogLevel("WARN")
        refusal = find_refusal(spark, Path(sys.argv[1]))
    except Exception as failure:
        refusal = describe(failure)["message"]
    if refusal:
        print(json.dumps({"refusal": refusal}), flush=True)
        os._exit(0)
    Connection.spark = spark
    with socketserver.ThreadingUnixStreamServer("socket", Connection) as server:
        print(json.dumps({"application_id": spark.sparkContext.applicationId}), flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
