"""A damaged file is named, is never taken for empty or copied on, and does no harm once it is put back."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

import pytest

from harness import WEIR
from harness.daemon import STATEMENTS, DaemonError, wait_for
from shop import published, table_folder
from sources import NUMBERS, Sources

HARMS = ("missing", "emptied", "truncated", "flipped", "swapped")


@contextmanager
def harmed(file, harm, chance, other=None):
    """The file keeps its time, as it does when a disk rots."""
    content, before = file.read_bytes(), file.stat()
    place = chance.randrange(len(content))
    flipped = content[:place] + bytes([content[place] ^ 1 << chance.randrange(8)]) + content[place + 1 :]
    if harm == "missing":
        file.unlink()
    else:
        damage = {"emptied": b"", "truncated": content[:place], "flipped": flipped}
        file.write_bytes(other.read_bytes() if harm == "swapped" else damage[harm])
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    yield
    file.write_bytes(content)


def faults(data):
    done = subprocess.run([WEIR, "check", "--json", "--data", data], capture_output=True, check=False)
    found = json.loads(done.stdout)["faults"]
    assert done.returncode == bool(found)
    assert all(fault["remedy"] for fault in found)
    return [fault["path"] for fault in found]


def live(data, table, column="path", parts="part = 0"):
    """The table's files, the largest first."""
    with closing(sqlite3.connect(f"file:{data}/state.db?mode=ro", uri=True)) as state:
        rows = state.execute(
            f"SELECT {column} FROM files JOIN tables ON tables.id = table_id"
            f" WHERE name = ? AND removed IS NULL AND {column} NOT NULL AND {parts} ORDER BY rows DESC",
            (f"main.default.{table}",),
        )
        return [table_folder(data, table) / path for (path,) in rows]


@pytest.fixture
def stocked(serve, shop):
    """A stopped daemon, and its pipeline, after a few updates."""
    daemon = serve()
    pipeline = shop.define(daemon, **{"pipelines.numUpdateRetryAttempts": 0})
    for _ in range(4):
        shop.add_file()
        pipeline.update()
    wait_for(lambda: list(table_folder(daemon.data, "totals").glob("_delta_log/*.parquet")), "a checkpoint")
    assert daemon.stop() == 0
    return pipeline


def test_check_names_every_kind_of_file_with_every_harm(stocked, data, seed, everything):
    chance, log = random.Random(seed), table_folder(data, "totals") / "_delta_log"
    entries, vectors = sorted(log.glob("*.json")), sorted(data.glob("tables/**/*.bin"))
    with closing(sqlite3.connect(f"file:{data}/state.db?mode=ro", uri=True)) as state:
        [(checkpoint,)] = state.execute(
            "SELECT min(c.version) FROM log_checkpoints c JOIN tables ON id = table_id"
            " WHERE name LIKE '%.totals'"
        )
    vector = live(data, "latest", "vector_path")[0]
    targets = {
        live(data, "totals")[0]: live(data, "latest")[0],
        live(data, "totals", parts="part > 0")[0]: live(data, "totals")[0],
        entries[1]: entries[2],
        vector: next(other for other in vectors if other.read_bytes() != vector.read_bytes()),
    }
    if checkpoint is not None:
        targets[log / f"{checkpoint:020}.checkpoint.parquet"] = live(data, "totals")[0]
    assert faults(data) == []
    for file, other in targets.items():
        for harm in HARMS * 20 if everything else ("flipped", chance.choice(HARMS)):
            with harmed(file, harm, chance, other):
                assert set(faults(data)) - {str(log / "_last_checkpoint")} == {str(file)}, harm
    assert faults(data) == []


@pytest.mark.parametrize("kind", ["data", "state", "vector"])
def test_an_update_names_the_file_and_goes_on_once_it_is_back(stocked, shop, data, seed, everything, kind):
    chance, daemon = random.Random(f"{seed}{kind}"), stocked.daemon
    for harm in HARMS if everything else [chance.choice(HARMS)]:
        file = {
            "data": lambda: live(data, "latest")[0],
            "state": lambda: live(data, "totals", parts="part > 0")[0],
            "vector": lambda: live(data, "latest", "vector_path")[0],
        }[kind]()
        shop.add_file()
        with harmed(file, harm, chance, live(data, "orders")[0]):
            daemon.start()
            [error] = stocked.wait(stocked.start())["errors"]
            assert str(file) in error
            assert "Put it back from a backup, or run a full refresh" in error
        stocked.update()
        assert daemon.stop() == 0
        assert published(data) == shop.expected()
    assert faults(data) == []


def test_a_full_refresh_needs_none_of_the_damaged_files(stocked, shop, data):
    for table in ("orders", "totals", "latest"):
        for file in live(data, table, parts="true"):
            file.write_bytes(b"")
    stocked.daemon.start()
    stocked.update(full_refresh=True)
    stocked.daemon.stop()
    assert published(data) == shop.expected()


def test_compaction_does_not_copy_a_changed_value(serve, files, data):
    sources = Sources(
        files / "s", NUMBERS.replace(" AS\n", " TBLPROPERTIES ('weir.compactAtFiles' = '2') AS\n")
    )
    daemon = serve()
    pipeline, value = daemon.create("s", sources.root, {"input": sources.input}), 0x0123456789ABCDEF
    sources.add([value])
    pipeline.update()
    [file] = live(data, "numbers")
    content, before = file.read_bytes(), file.stat()
    file.write_bytes(content[:10] + bytes([content[10] ^ 1]) + content[11:])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    sources.add([1])
    pipeline.update()
    wait_for(lambda: f"{file} fails its checksum" in daemon.log.read_text(), "the compaction to fail")
    assert file in live(data, "numbers")
    file.write_bytes(content)
    body = {"statement": "SELECT sum(n) FROM numbers", "warehouse_id": "any", "wait_timeout": "50s"}
    assert daemon.call("POST", STATEMENTS, body)["result"]["data_array"] == [[str(value + 1)]]


def test_damaged_indexes_are_passed_over(serve, shop, data):
    daemon = serve()
    pipeline = shop.define(daemon, **{"weir.indexAtRows": 1})

    def indexes_after_an_update():
        shop.add_file()
        pipeline.update()
        return [file for file in data.glob("tables/**/_weir_index/*") if file.suffix != ".draft"]

    for number, index in enumerate(wait_for(indexes_after_an_update, "an index")):
        with suppress(FileNotFoundError), index.open("r+b") as file:
            file.truncate(100) if number % 2 else file.write(bytes(index.stat().st_size))
    indexes_after_an_update()
    daemon.stop()
    assert published(data) == shop.expected()
    assert faults(data) == []


def test_damaged_log_entries_are_written_again_once_they_are_deleted(stocked, shop, data):
    entries = sorted(table_folder(data, "totals").glob("_delta_log/*.json"))
    contents = [entry.read_bytes() for entry in entries]
    for entry in entries[1:]:
        entry.unlink()
    stocked.daemon.start()
    stocked.daemon.stop()
    assert [entry.read_bytes() for entry in entries] == contents
    assert published(data) == shop.expected()


def refusal(daemon):
    daemon.log.write_text("")
    with pytest.raises(DaemonError, match="exited with 1") as refused:
        daemon.start()
    return str(refused.value)


def test_a_changed_value_in_the_state_database_is_noticed(stocked, shop, data):
    state, daemon = data / "state.db", stocked.daemon
    content = state.read_bytes()
    state.write_bytes(content.replace(b"main.default.totals", b"main.default.totalz"))
    assert faults(data) == [str(state)]
    assert f"{state}: a page fails its checksum" in (message := refusal(daemon))
    assert "weir restore" in message
    state.write_bytes(content)
    daemon.start()
    shop.add_file()
    stocked.update()
    daemon.stop()
    assert published(data) == shop.expected()


@pytest.mark.parametrize("name", ["state.db", "state.db-wal"])
def test_a_state_database_that_lost_something_is_refused(
    stocked, shop, data, tmp_path, seed, everything, name
):
    chance, daemon = random.Random(seed), stocked.daemon
    shutil.copy(data / "state.db", tmp_path / "older")
    daemon.start()
    shop.add_file()
    stocked.update()
    assert shop.send(daemon, shop.add_push()).status == 200
    # A daemon that is stopped leaves no write-ahead log.
    daemon.stop() if name == "state.db" else daemon.kill()
    tables = sorted(data.glob("tables/**/*"))
    harms = [harm for harm in HARMS if (harm, name) != ("flipped", "state.db")]
    for harm in harms if everything else chance.sample(harms, 2):
        with harmed(data / name, harm, chance, tmp_path / "older"):
            assert faults(data) == [str(data / "state.db")], harm
            assert name in refusal(daemon)
        assert sorted(data.glob("tables/**/*")) == tables
    daemon.start()
    stocked.update()
    assert daemon.stop() == 0
    shop.check(data)
