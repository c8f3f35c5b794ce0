"""A crash or a power cut before any call that changes the data folder loses nothing and doubles nothing."""

import re
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from disk import KILL, Call, Disk, Image, write_image
from shop import VACUUMED, Shop, check_history, table_folder
from shopkeeper import Shopkeeper, recover
from sweep import run_all, share

# The recorded run is itself killed, so that recovery's steps are among its own: at the second call of each
# pair, once the first has been seen. These leave an unsynced folder, an unsynced commit, an unsynced log
# entry, and the files of a dead job.
KILLS = [
    ("create tables/main/default/orders$", "sync tables/main/default$"),
    ("sync .*/totals/part", "sync state.db-wal"),
    ("link .*/latest/_delta_log/0+1.json", "sync .*/latest/_delta_log$"),
    ("sync .*/totals/deletion_vector", "write state.db-wal"),
]
ENTRY = re.compile(r"tables/main/default/(\w+)/_delta_log/(\d+)\.json")


@dataclass
class Crash:
    name: str
    image: Image = field(repr=False)
    is_defined: bool
    acknowledged: int
    entries: Image = field(repr=False)  # those that readers could have seen, and that retention keeps


class Recorder:
    """Keeps each different state in which a crash could leave the folder."""

    def __init__(self, disk: Disk, keeper: Shopkeeper) -> None:
        self.disk, self.keeper = disk, keeper
        self.kills, self.armed = list(KILLS), set()
        self.crashes: dict[object, Crash] = {}
        self.entries: Image = {}
        self.steps = 0

    def __call__(self, call: Call) -> int | None:
        if call.is_step:
            self.steps += 1
            self.note(f"step {self.steps}, {call}")
        for kill in self.kills:
            if kill in self.armed and re.match(kill[1], str(call)):
                self.kills.remove(kill)
                self.keeper.daemon.process.kill()
                return KILL
            if re.match(kill[0], str(call)):
                self.armed.add(kill)
        return None

    def note(self, moment: str) -> None:
        present = self.disk.after_kill()
        for path, pages in present.items():
            if (entry := ENTRY.fullmatch(path)) and entry[1] not in VACUUMED and path not in self.entries:
                self.entries = self.entries | {path: pages}
        images = {
            "a kill": present,
            "a power cut": self.disk.after_power_cut(),
            "a power cut that keeps names": self.disk.after_power_cut_that_keeps_names(),
        }
        for kind, image in images.items():
            # Of equal states the last is kept, since it has the most promises to keep.
            self.crashes[frozenset(image.items())] = Crash(
                f"{kind} before {moment}",
                image,
                self.keeper.is_defined,
                self.keeper.acknowledged,
                self.entries,
            )


def upkeep_done(keeper: Shopkeeper) -> set[str]:
    return {event["details"].get("maintenance_progress", {}).get("strategy") for event in keeper.events()}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    shop = Shop(folder / "shop")
    with Disk(folder / "data") as disk:
        keeper = Shopkeeper(shop, disk.folder, disk.environment)
        disk.fault = recorder = Recorder(disk, keeper)
        with keeper:
            *earlier, full_refresh = keeper.acts()
            for act in earlier:
                act()
                disk.await_quiet()
            keeper.insist(lambda: upkeep_done(keeper) >= {"compact", "vacuum"}, "upkeep")
            full_refresh()
            disk.await_quiet()
        recorder.note("the end")
    assert recorder.kills == []
    # Had a call escaped the library, its file would never count as synced.
    present, synced = disk.after_kill(), disk.after_power_cut()
    kept = [path for path in present if path.startswith("tables") and "_weir_index" not in path]
    assert [path for path in kept if synced.get(path, "lost") != present[path]] == []
    shop.check(disk.folder)
    print(f"{recorder.steps} steps leave {len(recorder.crashes)} different states")
    return shop, list(recorder.crashes.values())


def check_recovery(shop: Shop, crash: Crash, scratch: Path) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        data = Path(folder) / "data"
        recover(shop, crash.image, data, crash.is_defined, crash.acknowledged)
        for path, pages in crash.entries.items():
            assert (data / path).read_bytes() == b"".join(pages), f"{path} has changed"


def check_order(crash: Crash, scratch: Path) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        data = Path(folder) / "data"
        write_image(crash.image, data)
        check_history(data)
        if not crash.is_defined:
            return
        with closing(sqlite3.connect(data / "state.db")) as state:
            versions = dict(state.execute("SELECT name, version FROM tables"))
            files = state.execute(
                "SELECT name, path, bytes FROM tables JOIN (SELECT table_id, path, bytes FROM files UNION "
                "SELECT table_id, path, bytes FROM changes) ON table_id = id"
            ).fetchall()
        for table, path, size in files:
            assert (table_folder(data, table.split(".")[2]) / path).stat().st_size == size
        for entry in filter(None, map(ENTRY.fullmatch, crash.image | crash.entries)):
            assert int(entry[2]) <= versions[f"main.default.{entry[1]}"], f"{entry[0]} is not committed"


def test_nothing_is_committed_or_published_before_it_is_synced(recording, everything, seed, tmp_path):
    """It starts no daemon, so a larger share fits."""
    run_all(lambda crash: check_order(crash, tmp_path), share(recording[1], 100, everything, seed))


def test_recovery_from_a_crash_at_any_step(recording, everything, seed, tmp_path):
    shop, crashes = recording
    run_all(lambda crash: check_recovery(shop, crash, tmp_path), share(crashes, 24, everything, seed))
