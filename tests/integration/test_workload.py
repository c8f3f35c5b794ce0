"""The example pipeline against bench/sql/baseline.sql, and the lanes that its jobs take."""

import itertools

import pytest

from client import overlap
from harness import workload
from harness.duck import Duck
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, await_jobs


@pytest.fixture
def landing(files, tmp_path_factory):
    landing = workload.Landing(files / "landing", tmp_path_factory.getbasetemp() / "events")
    landing.add(60_000, per_file=20_000)
    return landing


@pytest.fixture
def daemon(serve):
    return serve("--allow-path", workload.PIPELINE, "--incremental-workers", "4")


def define(daemon, landing, name="transactions", settings=None, **spec):
    return daemon.create(name, workload.PIPELINE, {"landing": landing.folder, **(settings or {})}, **spec)


def assert_right(daemon, landing):
    out = landing.folder.with_name("baseline")
    with Duck() as duck:
        workload.run_baseline(duck, landing, out)
        for table in workload.TABLES:
            assert duck.run(f"SELECT count(*) FROM {workload.baseline_table(out, table)}") != "0"
    workload.assert_matches_baseline(daemon.data, out)


def test_tables_equal_the_baseline_after_the_snapshot_and_after_updates(daemon, landing):
    pipeline = define(daemon, landing)
    snapshot = pipeline.update()
    assert {job["flow"] for job in snapshot["jobs"]} == set(workload.TABLES)
    assert {(job["lane"], job["strategy"]) for job in snapshot["jobs"]} == {("heavy", "snapshot")}
    assert all(job["reason"] for job in snapshot["jobs"])
    assert_right(daemon, landing)

    for count in (10_000, 1, 3_000):
        landing.add(count)
        assert {job["lane"] for job in pipeline.update()["jobs"]} == {"light"}
        assert_right(daemon, landing)

    assert all(job["rows_out"] == 0 for job in pipeline.update()["jobs"])
    assert {job["lane"] for job in pipeline.update(full_refresh=True)["jobs"]} == {"heavy"}
    assert_right(daemon, landing)


def test_a_snapshot_in_small_slices_gives_the_same_tables(daemon, landing):
    pipeline = define(daemon, landing, settings={"weir.sliceRows": 15_000})
    assert len(pipeline.update()["jobs"]) > len(workload.TABLES)
    assert_right(daemon, landing)
    landing.add(5_000)
    pipeline.update()
    assert_right(daemon, landing)


def test_the_snapshot_fits_a_small_budget(serve, landing):
    daemon = serve("--allow-path", workload.PIPELINE, "--memory", "1G")
    jobs = define(daemon, landing).update()["jobs"]
    assert all(0 < job["peak_memory_bytes"] < 2**30 for job in jobs)
    assert_right(daemon, landing)


def test_no_two_heavy_jobs_overlap_even_across_pipelines(daemon, landing):
    pipelines = [define(daemon, landing, name, schema=name) for name in ("first", "second")]
    update_ids = [pipeline.start() for pipeline in pipelines]
    first, second = (pipeline.wait(uid) for pipeline, uid in zip(pipelines, update_ids, strict=True))
    assert (first["state"], second["state"]) == ("COMPLETED", "COMPLETED")
    assert second["creation_time"] < first["end_time"]

    heavy = [job for job in first["jobs"] + second["jobs"] if job["lane"] == "heavy"]
    assert len(heavy) >= 2 * len(workload.TABLES)
    assert [pair for pair in itertools.combinations(heavy, 2) if overlap(*pair)] == []


def test_the_branches_of_an_incremental_update_overlap(daemon, landing):
    pipeline = define(daemon, landing)
    pipeline.update()
    landing.add(10_000)
    jobs = pipeline.update()["jobs"]
    users = [job for job in jobs if job["flow"] in workload.USER_BRANCH]
    vendors = [job for job in jobs if job["flow"] in workload.VENDOR_BRANCH]
    assert any(overlap(*pair) for pair in itertools.product(users, vendors))


def test_an_incremental_update_finishes_during_another_snapshot(daemon, write):
    small, large = write(NUMBERS + TOTAL, "small"), write(NUMBERS + ENDLESS, "large")
    small.add([1, 2])
    large.add(range(ENDLESS_ROWS))
    quick, slow = daemon.define(small), daemon.define(large, schema="large")
    quick.update()
    snapshot_id = slow.start()
    await_jobs(slow, snapshot_id, "endless", "RUNNING")

    small.add([3])
    increment = quick.update()
    assert daemon.numbers("SELECT * FROM total") == [3, 6]
    slow.stop()
    heavy = slow.wait(snapshot_id)["jobs"][-1]
    assert (heavy["flow"], heavy["lane"]) == ("endless", "heavy")
    assert heavy["start_time"] <= increment["creation_time"] <= increment["end_time"] <= heavy["end_time"]


def test_more_snapshot_workers_run_heavy_jobs_side_by_side(serve, write):
    daemon = serve("--snapshot-workers", "2")
    sources = write(NUMBERS + ENDLESS + ENDLESS.replace("endless", "twin"))
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "endless", "RUNNING")
    await_jobs(pipeline, update_id, "twin", "RUNNING")
    running = [job["lane"] for job in pipeline.get(update_id)["jobs"] if job["state"] == "RUNNING"]
    assert running == ["heavy", "heavy"]
