"""Heavy jobs on a real standalone Spark cluster give the tables that the embedded engine gives."""

import json
import os
import random
import signal
import subprocess
from contextlib import ExitStack
from itertools import pairwise

import polars
import pytest
from polars.testing import assert_frame_equal

from harness import ROOT, WEIR, spark, workload
from harness import daemon as daemons
from harness.daemon import Daemon, wait_for
from harness.processes import arguments_of, children_of, is_running
from sources import (
    ENDLESS,
    ENDLESS_ROWS,
    NUMBERS,
    TOTAL,
    Sources,
    await_jobs,
    jobs_of,
    stream,
    view,
)

SETTINGS = {
    "spark.driver.memory": "700m",
    "spark.executor.memory": "700m",
    "spark.sql.shuffle.partitions": 2,
    "spark.network.timeout": "600s",
    "spark.locality.wait": "0s",
}


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    spark.install()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in spark.environment(spark.QUICK_JAVA).items():
            patch.setenv(name, value)
        patch.setattr(daemons, "PATIENCE_SECONDS", 900)
        with spark.Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
            yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.replenish()
    yield shared_cluster
    wait_for(lambda: not shared_cluster.applications(), "the cluster to have no application")


@pytest.fixture
def serve(cluster, tmp_path):
    """Starts a daemon that has the cluster. The folder's name is one that globs and URLs would misread."""
    with ExitStack() as stack:

        def start(*options, name="data [1] 100%"):
            paths = ("--allow-path", tmp_path / "files", "--allow-path", workload.PIPELINE)
            (tmp_path / "files").mkdir(exist_ok=True)
            options = (*paths, *spark.daemon_options(cluster.url, SETTINGS), *options)
            return stack.enter_context(Daemon(tmp_path / name, *options))

        yield start


def events(pipeline, kind):
    query = {"filter": f"event_type = '{kind}'", "order_by": "timestamp asc", "max_results": 250}
    return pipeline.daemon.call("GET", f"{pipeline.route}/events", **query).get("events", [])


def applications(pipeline):
    details = [event["details"]["spark_progress"] for event in events(pipeline, "spark_progress")]
    return [entry["application_id"] for entry in details if entry["state"] == "RUNNING"]


def flows_that_spark_computed(pipeline):
    news = events(pipeline, "spark_progress")
    return {
        event["origin"]["flow_name"] for event in news if event["details"]["spark_progress"].get("statements")
    }


def quality(pipeline):
    """Each expectation's passed and failed rows, over all updates."""
    totals = {}
    for event in events(pipeline, "flow_progress"):
        for counts in event["details"]["flow_progress"].get("data_quality", {}).get("expectations", []):
            passed, failed = totals.get((counts["dataset"], counts["name"]), (0, 0))
            totals[counts["dataset"], counts["name"]] = (
                passed + counts["passed_records"],
                failed + counts["failed_records"],
            )
    return totals


def engines(update):
    return {job["engine"] for job in update["jobs"] if job.get("strategy") != "skip"}


def strategies(update):
    return {(job["flow"], job["strategy"]) for job in update["jobs"]}


def drivers(daemon):
    return [pid for pid in daemon.processes() if "org.apache.spark.deploy.SparkSubmit" in arguments_of(pid)]


def query(daemon, text):
    return json.loads(subprocess.check_output([WEIR, "sql", "--data", daemon.data, "--format", "json", text]))


def assert_same_tables(ours, theirs, tmp_path):
    """As Polars reads them. A quarantine's last columns tell the updates apart."""
    folders = []
    for daemon in (ours, theirs):
        folders.append(tmp_path / f"link-{daemon.process.pid}")
        if not folders[-1].exists():
            folders[-1].symlink_to(daemon.data / "tables" / "main" / "default")
    names = sorted(os.listdir(folders[1]))
    assert sorted(os.listdir(folders[0])) == names
    for name in names:
        found, expected = (read_table(folder / name, tmp_path) for folder in folders)
        assert found.schema == expected.schema, name
        exact = [key for key, kind in expected.schema.items() if not kind.is_float() and not kind.is_nested()]
        assert_frame_equal(found.sort(exact), expected.sort(exact), rel_tol=1e-9, abs_tol=1e-9)


def read_table(folder, tmp_path):
    """From a copy under a plain name, which any reader can take."""
    copy = tmp_path / f"copy-{random.getrandbits(64)}"
    subprocess.run(["cp", "-R", f"{folder}/", copy], check=True)
    return polars.read_delta(str(copy)).drop("update_id", "quarantined_at", strict=False)


def test_the_reference_pipeline_survives_a_killed_worker_and_goes_on_embedded(serve, cluster, tmp_path):
    ours, theirs = serve(), serve(name="embedded")
    landing = workload.Landing(tmp_path / "files" / "landing", tmp_path / "events")
    landing.add(60_000, 20_000)
    pipeline = ours.create("events", workload.PIPELINE, {"landing": landing.folder, "engine": "spark"})
    reference = theirs.create("events", workload.PIPELINE, {"landing": landing.folder})
    reference.update()

    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "user_daily", "RUNNING")
    assert cluster.applications() == applications(pipeline)
    assert not [pid for pid in ours.processes() if "heavy" in arguments_of(pid)]
    cluster.kill_worker()
    update = pipeline.wait(update_id)

    assert update["state"] == "COMPLETED", update["errors"]
    assert {(job["lane"], job["engine"]) for job in update["jobs"]} == {("heavy", "spark")}
    spans = sorted((job["start_time"], job["end_time"]) for job in update["jobs"])
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    assert len(applications(pipeline)) == 1
    assert flows_that_spark_computed(pipeline) == set(workload.TABLES) - {
        "raw_events",
        "vendors",
        "user_scores",
    }
    wait_for(lambda: not cluster.applications() and not drivers(ours), "the application's release")
    assert_same_tables(ours, theirs, tmp_path)

    for _ in range(2):
        landing.add(500)
        update = pipeline.update()
        assert engines(update) == {"embedded"}
        assert strategies(update) == strategies(reference.update())
    assert_same_tables(ours, theirs, tmp_path)
    assert quality(pipeline) == quality(reference) != {}
    assert len(applications(pipeline)) == 1
    assert not (ours.data / "tables" / ".spark").exists()


FEED = stream(
    "feed",
    """SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'id INT, seq BIGINT, op STRING,
    name STRING, price DECIMAL(30,10), at TIMESTAMP, tags ARRAY<STRING>, place STRUCT<x: DOUBLE, y: INT>')""",
    "(CONSTRAINT numbered EXPECT (seq % 50 <> 7) ON VIOLATION DROP ROW, CONSTRAINT low EXPECT (price < 90))",
)
CAPTURE = """
CREATE OR REFRESH STREAMING TABLE {name} (CONSTRAINT named EXPECT (name <> 'n13') ON VIOLATION DROP ROW)
TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
CREATE FLOW into_{name} AS AUTO CDC INTO {name} FROM STREAM(feed) KEYS (id) {nulls}
APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (op) STORED AS SCD TYPE {kind};
"""
VARIED = (
    FEED
    + stream("ids", "SELECT id FROM STREAM read_files('${input}', format => 'json', schema => 'id INT')")
    + CAPTURE.format(name="latest", nulls="", kind=1)
    + CAPTURE.format(name="history", nulls="IGNORE NULL UPDATES", kind=2)
    + view(
        "prices",
        """SELECT name, avg(price) AS mean, round(stddev(place.x), 6) AS spread,
        count(DISTINCT id % 7) AS kinds,
        max(at) AS last_at, CAST(min(at) AS TIMESTAMP_NTZ) AS `first.at` FROM latest GROUP BY name""",
        "(CONSTRAINT dear EXPECT (mean > 40) ON VIOLATION DROP ROW)",
    )
    + view(
        "tags",
        "SELECT id, seq, tag, 'it\\'s $' || '{x}' AS text FROM latest LATERAL VIEW explode(tags) AS tag",
    )
)


def add_changes(sources, first, count):
    chance = random.Random(first)
    file = sources.add_rows(
        {
            "id": chance.randrange(1_500) if chance.random() > 0.01 else None,
            "seq": seq if chance.random() > 0.2 else seq - 500,
            "op": chance.choice("UUUUD"),
            "name": chance.choice([None, "é'\\", f"n{chance.randrange(40)}"]),
            "price": chance.choice([None, "dear", *[round(chance.uniform(0, 100), 7)] * 20]),
            "at": f"2026-01-{chance.randrange(1, 29):02}T01:02:03.000456+02:00",
            "tags": chance.sample(["a", "b", None], chance.randrange(3)),
            "place": {"x": chance.random(), "y": seq},
        }
        for seq in range(first, first + count)
    )
    with file.open("a") as lines:
        lines.write('{"id": 1, "seq": \n')


def test_change_capture_and_quarantines_are_as_the_embedded_engine_leaves_them(serve, tmp_path):
    ours, theirs = serve("--snapshot-workers", "2"), serve(name="embedded")
    sources = Sources(tmp_path / "files" / "feed", VARIED)
    settings = {"input": sources.input, "spark.sql.session.timeZone": "Asia/Kolkata"}
    pipeline, reference = (daemon.create("feed", sources.root, settings) for daemon in (ours, theirs))
    add_changes(sources, 0, 3_000)
    add_changes(sources, 3_000, 200)
    # In the second slice Spark finds stored rows and replaces them.
    update = pipeline.update(engine="spark", parameters={"weir.sliceRows": "2500"})
    assert engines(update) == {"spark"}
    assert len(jobs_of(update, "into_latest")) > 1
    assert not [event for event in events(pipeline, "spark_progress") if "embedded" in event["message"]]
    reference.update()
    assert len(applications(pipeline)) == 1
    assert_same_tables(ours, theirs, tmp_path)
    assert {row["kind"] for row in query(ours, "SELECT kind FROM feed_quarantine")} == {
        "malformed",
        "expectation",
    }

    add_changes(sources, 3_200, 30)
    update = pipeline.update()
    assert engines(update) == {"embedded"}
    assert strategies(update) == strategies(reference.update())
    assert_same_tables(ours, theirs, tmp_path)
    assert quality(pipeline) == quality(reference) != {}

    # Now Spark must leave deleted rows out, read a column that was widened, and work in slices.
    assert list((ours.data / "tables" / "main" / "default" / "latest").glob("deletion_vector*"))
    sources.file.write_text(
        VARIED.replace("'id INT'", "'id BIGINT'")
        + view("names", "SELECT count(*) AS n FROM prices")
        + view("sums", "SELECT count(*) AS n, sum(id) AS sum FROM ids")
    )
    sources.add_rows([{"id": 2**40}])
    request = {"refresh_selection": ["names", "ids", "sums"], "full_refresh_selection": ["prices", "tags"]}
    parameters = {"engine": "auto", "weir.spark.minRows": "500", "weir.sliceRows": "700"}
    update = pipeline.update(**request, parameters=parameters)
    reference.update(**request)
    chosen = {(job["flow"], job["engine"]) for job in update["jobs"]}
    assert chosen == {
        ("prices", "spark"),
        ("tags", "spark"),
        ("sums", "spark"),
        ("ids", "embedded"),
        ("names", "embedded"),
    }
    assert_same_tables(ours, theirs, tmp_path)


def test_a_dead_driver_and_a_killed_daemon_lose_and_double_nothing(serve, cluster, tmp_path):
    daemon = serve()
    doubled = NUMBERS.replace("SELECT *", "SELECT n * 2 AS n").replace(
        "format", "maxFilesPerTrigger => 1, format"
    )
    sources = Sources(tmp_path / "files" / "numbers", doubled + TOTAL)
    for first in range(0, 600, 100):
        sources.add(range(first, first + 100))
    pipeline = daemon.create("numbers", sources.root, {"input": sources.input, "engine": "spark"})
    update_id = pipeline.start()

    await_jobs(pipeline, update_id, "numbers", "COMPLETED")
    [driver] = drivers(daemon)
    programs = [driver, *children_of(driver)]
    os.kill(driver, signal.SIGKILL)
    wait_for(lambda: len(applications(pipeline)) == 2, "a second application")
    done = len(jobs_of(pipeline.get(update_id), "numbers", "COMPLETED"))
    await_jobs(pipeline, update_id, "numbers", "COMPLETED", done + 1)

    [driver] = drivers(daemon)
    programs += [driver, *children_of(driver)]
    daemon.kill()
    wait_for(lambda: not cluster.applications() and not any(map(is_running, programs)), "Spark to end")
    daemon.start()
    update = pipeline.wait(update_id)
    assert update["state"] == "COMPLETED", update["errors"]
    assert engines(update) == {"spark"}
    assert query(daemon, "SELECT * FROM total") == [{"count": 600, "sum": 599 * 600}]
    assert [job["state"] for job in jobs_of(update, "numbers")].count("COMPLETED") == 6


def test_errors_and_progress_reach_the_events_and_stop_cancels_the_application(serve, cluster, tmp_path):
    daemon = serve("--snapshot-workers", "3")
    sources = Sources(
        tmp_path / "files" / "numbers",
        NUMBERS
        + view("quotients", "SELECT 1 / (n - 5) AS q FROM numbers")
        + view(
            "small", "SELECT n FROM numbers", "(CONSTRAINT not_7 EXPECT (n <> 7) ON VIOLATION FAIL UPDATE)"
        )
        + ENDLESS.replace("numbers c", "(SELECT n FROM numbers WHERE n >= 0) c"),
    )
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.create("numbers", sources.root, {"input": sources.input, "engine": "spark"})
    update_id = pipeline.start()

    def failures():
        return [event["message"] for event in events(pipeline, "flow_progress") if event["level"] == "ERROR"]

    wait_for(lambda: len(failures()) == 2, "two flows to fail")
    quotients, small = sorted(failures())
    assert "tables.sql:3: Spark: [DIVIDE_BY_ZERO]" in quotients
    assert "expectation not_7 (n <> 7) of small is violated, by the row n = 7" in small
    await_jobs(pipeline, update_id, "endless", "RUNNING")
    wait_for(
        lambda: any("'endless' is RUNNING" in e["message"] for e in events(pipeline, "spark_progress")),
        "news",
    )

    assert cluster.applications() == applications(pipeline)
    pipeline.stop()
    assert pipeline.wait(update_id)["state"] == "CANCELED"
    wait_for(lambda: not cluster.applications() and not drivers(daemon), "the application to end")
    wait_for(lambda: not (daemon.data / "tables" / ".spark").exists(), "the staging folder to go")
    assert len(jobs_of(pipeline.get(update_id), "quotients")) == 1


def test_storage_that_executors_cannot_see_is_an_error_before_any_job(cluster, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("this system allows no user namespaces")
    sources = Sources(tmp_path / "numbers", NUMBERS + TOTAL)
    (tmp_path / "data").mkdir()
    command = [WEIR, "run", sources.root, "--data", tmp_path / "data", "--set", f"input={sources.input}"]
    command += ["--set", "engine=spark", *spark.daemon_options(cluster.url, SETTINGS)]
    hidden = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', tmp_path / "data"]
    done = subprocess.run(hidden + command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert f"the executors must be able to read and write {tmp_path}/data/tables" in done.stdout + done.stderr


def test_spark_gives_the_recorded_answers_to_what_weir_prints(shared_cluster):
    program = WEIR.parent / "tests" / "unit" / "print_for_spark"
    script = ROOT / "tests" / "spark" / "reprint.py"
    subprocess.run(
        [spark.PREFIX / "bin" / "python", script, "--program", program, "--every", "4"], check=True
    )
