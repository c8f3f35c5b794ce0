"""What the operator sees of a disk that stays full or broken, and that work goes on afterwards."""

import errno
import os
import re
import subprocess
from contextlib import suppress

import pytest

from disk import KILL, Disk, needs_space
from harness.daemon import STATEMENTS, wait_for
from shop import published, stray_files
from shopkeeper import Shopkeeper, recover

FAULTS = pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EIO], ids=errno.errorcode.get)


@pytest.fixture
def disk(data):
    with Disk(data) as disk:
        yield disk


@pytest.fixture
def keeper(shop, disk):
    """With the shop loaded, and without retries. At the end the shop must catch up."""
    with Shopkeeper(shop, disk.folder, disk.environment) as keeper:
        shop.add_file()
        shop.define(
            keeper.daemon, **{"pipelines.maxFlowRetryAttempts": 0, "pipelines.numUpdateRetryAttempts": 0}
        )
        keeper.update()
        disk.await_quiet()
        yield keeper
        mend(disk)
        keeper.push()
        keeper.update()
        keeper.await_publication()
    shop.check(disk.folder)


def spoil(disk: Disk, paths: str, cause: int) -> None:
    """A full disk refuses what needs room, and a broken one its syncs."""

    def fault(call):
        is_hit = needs_space(call) if cause == errno.ENOSPC else call.kind == "sync"
        return cause if is_hit and re.search(paths, call.path) else None

    disk.fault = fault


def mend(disk: Disk) -> None:
    disk.fault = lambda _: None


def messages(keeper: Shopkeeper, *levels: str) -> str:
    return "\n".join(event["message"] for event in keeper.events() if event["level"] in levels)


def health(keeper: Shopkeeper) -> str:
    return keeper.daemon.request("GET", "/healthz").body["status"]


@FAULTS
@pytest.mark.parametrize("paths", ["totals/part-", "totals/deletion_vector"], ids=["rows", "vector"])
def test_a_data_file_fails_the_update_by_name(cause, paths, shop, disk):
    with Shopkeeper(shop, disk.folder, disk.environment) as keeper:
        shop.add_file()
        shop.define(keeper.daemon, **{"pipelines.maxFlowRetryAttempts": 0})
        keeper.update()
        spoil(disk, paths, cause)
        shop.add_file()
        update = keeper.pipeline.wait(keeper.pipeline.start())
        assert update["state"] == "FAILED"
        assert re.search(f"{paths}.*{os.strerror(cause)}", update["errors"][0])
        assert os.strerror(cause) in messages(keeper, "ERROR")
        mend(disk)
        keeper.await_publication()
    shop.check(disk.folder)


@FAULTS
def test_the_delta_log_catches_up_by_itself(cause, shop, disk, keeper):
    spoil(disk, "totals/_delta_log", cause)
    shop.add_file()
    update = keeper.pipeline.wait(keeper.pipeline.start())
    assert update["state"] == "FAILED"
    assert re.search(f"totals/_delta_log.*{os.strerror(cause)}", update["errors"][0])
    warning = f"'main.default.totals' lags .*{os.strerror(cause)}"
    wait_for(lambda: re.search(warning, messages(keeper, "WARN")), "the warning")
    assert published(disk.folder)["totals"] != shop.expected()["totals"]
    mend(disk)
    wait_for(lambda: "has caught up" in messages(keeper, "INFO"), "the event")
    keeper.await_publication()


@FAULTS
def test_a_push_is_refused_whole(cause, shop, disk, keeper):
    spoil(disk, "^pushed/.*jsonl", cause)
    refusal = shop.send(keeper.daemon, shop.add_push())
    assert (refusal.status, refusal.body["error_code"]) == (500, "IO_ERROR")
    assert os.strerror(cause) in refusal.body["message"]


@FAULTS
def test_without_state_the_daemon_is_degraded_and_answers_reads(cause, shop, disk, keeper):
    spoil(disk, "^state.db", cause)
    shop.add_file()
    refusal = keeper.daemon.request("POST", f"{keeper.pipeline.route}/updates", {})
    assert refusal.status == 500
    assert re.search(f"state.db: .*(disk is full|{os.strerror(cause)})", refusal.body["message"])
    wait_for(lambda: keeper.daemon.log.read_text().count("state.db:") > 1, "a try at resuming")
    assert health(keeper) == "degraded"
    assert keeper.daemon.call("GET", keeper.pipeline.route)["state"] == "IDLE"
    mend(disk)
    wait_for(lambda: health(keeper) == "ok", "the daemon to recover")


def test_a_push_whose_commit_is_in_doubt_is_not_written_over(shop, disk, keeper, tmp_path):
    shop.add_push()
    keeper.push()
    spoil(disk, "^state.db", errno.EIO)
    assert shop.send(keeper.daemon, shop.add_push()).status == 500
    disk.fault = lambda call: errno.EIO if call.path.startswith("state.db") else None
    assert shop.send(keeper.daemon, shop.add_push()).status == 500
    with disk.at_rest:
        image = disk.after_kill()
    recover(shop, image, tmp_path / "after-kill", True, 1)


def test_files_of_a_job_whose_commit_is_in_doubt_are_kept(shop, disk, keeper, tmp_path):
    calls = []

    def fail_commit_and_all_after(call):
        calls.append(str(call))
        if not any(re.match("sync .*orders/part", earlier) for earlier in calls):
            calls.clear()
        return errno.EIO if "sync state.db-wal" in calls and call.path.startswith("state.db") else None

    disk.fault = fail_commit_and_all_after
    shop.add_file()
    keeper.pipeline.start()
    wait_for(lambda: keeper.daemon.log.read_text().count("state.db:") > 1, "a try at resuming")
    with disk.at_rest:
        image = disk.after_kill()
    recover(shop, image, tmp_path / "after-kill", True, 0)


def test_a_dead_jobs_files_make_room_for_the_state(shop, disk, keeper):
    written = []

    def full_while_the_file_is_there(call):
        if not written and re.match("sync .*orders/part", str(call)):
            written.append(disk.folder / call.path)
            return KILL
        return errno.ENOSPC if written and written[0].exists() and needs_space(call) else None

    disk.fault = full_while_the_file_is_there
    shop.add_file()
    assert keeper.pipeline.wait(keeper.pipeline.start())["state"] == "COMPLETED"
    assert "disk is full" in keeper.daemon.log.read_text()


def test_files_that_cannot_be_removed_are_removed_later(shop, disk, keeper):
    def fault(call):
        return errno.EIO if re.match("(sync|remove) .*totals/part", str(call)) else None

    disk.fault = fault
    shop.add_file()
    assert keeper.pipeline.wait(keeper.pipeline.start())["state"] == "FAILED"
    assert stray_files(disk.folder)
    mend(disk)
    wait_for(lambda: not stray_files(disk.folder), "the sweep")


def test_a_query_that_cannot_spill_says_so(disk, serve):
    cause = errno.ENOSPC
    daemon = serve("--memory", "512M", "--incremental-workers", "1", **disk.environment)
    rows = "SELECT explode(sequence(1, 300)) AS n"
    query = f"""SELECT max(place) FROM (
        SELECT row_number() OVER (ORDER BY concat(repeat(string(b.n), 1500), a.n)) AS place
        FROM ({rows}) a CROSS JOIN ({rows}) b)"""
    disk.fault = lambda call: cause if call.kind == "write" and call.path.startswith("tmp/spill") else None
    statement = daemon.call(
        "POST", STATEMENTS, {"statement": query, "warehouse_id": "any", "wait_timeout": "0s"}
    )
    error = daemon.call("GET", f"{STATEMENTS}/{statement['statement_id']}", wait="110s")["status"]["error"]
    assert error["error_code"] == "IO_ERROR"
    assert re.search(f"spill.*{os.strerror(cause)}", error["message"])
    wait_for(lambda: not any(disk.folder.glob("tmp/spill*/*")), "the spilled data to be removed")


@pytest.fixture
def small_disk(tmp_path):
    mount = tmp_path / "small"
    mount.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "small", mount], check=False).returncode:
        pytest.skip("mounting a file system is not allowed here")
    yield mount
    subprocess.run(["umount", "--lazy", mount], check=True)


def test_a_real_disk_fills_up_under_the_data_and_the_log(shop, small_disk, everything):
    data, filler = small_disk / "data", small_disk / "filler"
    with Shopkeeper(shop, data) as keeper:
        keeper.acts()[0]()
        keeper.on_complaint = lambda: filler.unlink(missing_ok=True)
        for pages_left in range(0, 60, 2 if everything else 20):
            with keeper.daemon.log.open("ab") as log:
                log.write(b"\n" * (-log.tell() % 4096))
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            os.truncate(filler, filler.stat().st_size - pages_left * 4096)
            shop.add_file()
            shop.add_push()
            keeper.push()
            keeper.update()
            filler.unlink(missing_ok=True)
            keeper.await_publication()
        assert keeper.complaints
        assert keeper.deaths == 0
    shop.check(data)
