"""Scenarios that need Spark: its Declarative Pipelines, and Weir with Spark as its engine."""

import json
import os
import shutil
from statistics import median
from unittest.mock import patch

from harness import ROOT, workload
from harness import spark as sparks
from harness.daemon import Json
from harness.duck import Duck, fill
from measure import Timings, compare, print_jobs
from scenarios import Bench

CORES = len(os.sched_getaffinity(0))
SETTINGS: dict[str, object] = {"spark.driver.memory": "8g", "spark.sql.shuffle.partitions": 4 * CORES}
FEW_EVENTS = 1000


class DeclarativePipelines:
    """The example pipeline on Spark Declarative Pipelines. Only its first run is a snapshot."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._work = work = bench.folder / "declarative"
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(ROOT / "bench" / "spark", work / "src")
        for name in ("users.sql", "vendors.sql"):
            (work / "src" / name).write_text(
                (workload.PIPELINE / name).read_text().replace(" OR REFRESH", "")
            )
        spec = {
            "name": "transactions",
            "storage": f"file://{work}/checkpoints",
            "libraries": [{"glob": {"include": "src/**"}}],
            "configuration": {
                "workload.landing": str(bench.landing.folder),
                "spark.sql.session.timeZone": "UTC",
            },
        }
        (work / "spark-pipeline.yml").write_text(json.dumps(spec))

    def run(self) -> float:
        """Returns the seconds from the moment that Spark's session is up."""
        # Hive's catalog is the one that outlives a run.
        return sparks.time_pipelines(
            self._work, "run", SETTINGS | {"spark.sql.catalogImplementation": "hive"}
        )

    def check(self) -> None:
        def files_of(table: str) -> str:
            return fill("read_parquet('${folder}/*.parquet')", folder=self._work / "spark-warehouse" / table)

        with Duck() as duck:
            self._bench.check_peer("Spark Declarative Pipelines", duck, files_of)


def declarative(bench: Bench) -> None:
    """a snapshot and an update on Spark Declarative Pipelines, without its JVM's start"""
    sparks.install()
    first = bench.results.timings("spark_snapshot", "snapshot")
    second = bench.results.timings("spark_update", "update")
    pipelines = DeclarativePipelines(bench)
    first.seconds.append(pipelines.run())
    first.report()
    pipelines.check()
    bench.landing.deliver(*bench.batches(1))
    second.seconds.append(pipelines.run())
    second.report()
    pipelines.check()


def time_weir(bench: Bench, engine: str, timings: Timings, **parameters: str) -> Json:
    options = sparks.daemon_options(f"local[{CORES}]", SETTINGS)
    with bench.new_pipeline(*options, "--allow-path", str(bench.folder)) as pipeline, timings.measure():
        update = pipeline.update(engine=engine, parameters=parameters)
    if bench.settings.jobs:
        print_jobs(update)
    return update


def seconds_at_home(update: Json) -> float:
    """Of the flows that Weir's own machine works on, however large the cluster is."""
    jobs = (job for job in update["jobs"] if job["flow"] in ("raw_events", "vendors", "user_scores"))
    return float(sum(job["end_time"] - job["start_time"] for job in jobs)) / 1000


def report_pay_off(events: int, embedded: float, on_spark: float, fixed: float, at_home: float) -> None:
    """Assumes that both engines' speed grows in step with their cores, which flatters a cluster."""
    shared = on_spark - fixed - at_home
    if shared <= 0 or embedded <= at_home:
        print("  too few events to tell when a cluster pays off")
        return
    for label, seconds in (("embedded", embedded), ("decoding and ln()", at_home), ("Spark's share", shared)):
        print(f"  {label:<20}{events / seconds / CORES:9,.0f} events a second on each core")
    print(f"  a cluster draws level with {shared / (embedded - at_home):.1f} times the daemon's cores")
    for own, cluster in ((4, 64), (4, 256), (16, 256), (16, 1024)):
        gain = ((embedded - at_home) / own - shared / cluster) * CORES / events
        verdict = f"from {fixed / gain:,.0f} events on" if gain > 0 else "never"
        print(f"  {cluster} cores beside a daemon with {own} pay off {verdict}")


def spark(bench: Bench) -> None:
    """the first update on Spark in local mode, beside Spark Declarative Pipelines, start-up included"""
    sparks.install()
    ours, theirs = Timings("Weir on Spark"), Timings("Spark pipelines")
    embedded, fixed = Timings("Weir embedded"), Timings(f"Spark, {FEW_EVENTS} events")
    few = workload.Landing(bench.folder / "few", bench.landing.cache)
    few.add(FEW_EVENTS)
    at_home = []
    with patch.dict(os.environ, sparks.environment()):
        time_weir(bench, "spark", fixed, landing=str(few.folder))
        for _ in range(bench.settings.snapshots):
            pipelines = DeclarativePipelines(bench)
            with theirs.measure():
                pipelines.run()
            time_weir(bench, "embedded", embedded)
            at_home.append(seconds_at_home(time_weir(bench, "spark", ours)))
    compare(ours, theirs)
    embedded.report()
    fixed.report()
    report_pay_off(
        bench.settings.events,
        median(embedded.seconds),
        median(ours.seconds),
        median(fixed.seconds),
        median(at_home),
    )
    bench.check()
    pipelines.check()
