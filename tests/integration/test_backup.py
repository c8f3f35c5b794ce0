"""`weir backup`, `restore` and `check`."""

import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from client import query, weir
from sources import NUMBERS, TOTAL, view

PUSHED = "CREATE STREAMING TABLE pushed (n BIGINT);\n"
VECTORS = "'delta.enableDeletionVectors' = 'true'"
BRIEF = (
    "'delta.deletedFileRetentionDuration' = 'interval 0 seconds', "
    "'delta.logRetentionDuration' = 'interval 0 seconds', 'delta.checkpointInterval' = '2'"
)


def groups(properties):
    return view(
        "groups", "SELECT n % 50 AS k, sum(n) AS sum FROM numbers GROUP BY 1", f"TBLPROPERTIES ({properties})"
    )


def check(data, *options, status=0):
    return json.loads(weir("check", "--data", data, "--json", *options, status=status).stdout)


def push(data, n):
    weir("ingest", "demo", "pushed", "--data", data, "--key", str(n), input=f'{{"n": {n}}}')


def column(data, table):
    return [row["n"] for row in query(data, f"SELECT n FROM {table} ORDER BY n")]


@pytest.fixture
def sources(write, data):
    sources = write(NUMBERS + TOTAL + PUSHED + groups(VECTORS))
    sources.add(range(200))
    weir("run", sources.root, "--data", data, "--set", f"input={sources.input}")
    sources.add([200])
    push(data, 1)
    weir("start", "demo", "--data", data)
    return sources


def test_a_restore_takes_in_once_what_came_after_the_backup(sources, data, tmp_path):
    backup = tmp_path / "backups" / "first"
    push(data, 2)
    assert json.loads(weir("backup", backup, "--data", data, "--json").stdout)["path"] == str(backup)
    sources.add([201])
    push(data, 3)
    weir("start", "demo", "--data", data, "--full-refresh")
    token = (data / "token").read_text()

    assert "--replace" in weir("restore", backup, "--data", data, status=1).stderr
    aside = json.loads(weir("restore", backup, "--data", data, "--replace", "--json").stdout)["replaced"]
    assert (column(data, "numbers"), column(data, "pushed")) == (list(range(201)), [1])
    for n in (2, 4):
        push(data, n)
    weir("start", "demo", "--data", data)
    assert (column(data, "numbers"), column(data, "pushed")) == (list(range(202)), [1, 2, 4])
    assert query(data, "SELECT count FROM total") == [{"count": 202}]
    assert (data / "token").read_text() == token
    for folder in (data, backup, aside):
        assert check(folder)["notes"] == []

    weir("restore", aside, "--data", data, "--replace")
    assert column(data, "pushed") == [1, 2, 3]


@pytest.mark.usefixtures("sources")
def test_a_copy_shares_nothing_and_works_in_another_place(data, tmp_path):
    backup, elsewhere = tmp_path / "backup", tmp_path / "elsewhere"
    push(data, 2)
    weir("backup", backup, "--data", data, "--copy")
    assert {file.stat().st_nlink for file in backup.rglob("*") if file.is_file()} == {1}
    assert backup.stat().st_mode & 0o077 == 0
    shutil.rmtree(data)
    weir("restore", backup, "--data", elsewhere)
    push(elsewhere, 3)
    weir("start", "demo", "--data", elsewhere)
    assert column(elsewhere, "pushed") == [1, 2, 3]
    weir("restore-table", "demo", "pushed", "--data", elsewhere, "--version", "1")
    weir("start", "demo", "--data", elsewhere)
    assert column(elsewhere, "pushed") == [1, 2, 3]


def test_backups_and_checks_are_right_amid_commits_and_vacuum(daemon, write, data, tmp_path):
    sources = write(NUMBERS + groups(f"{VECTORS}, {BRIEF}"))
    sources.add(range(200))
    pipeline, enough = daemon.define(sources), threading.Event()
    pipeline.update()

    def churn():
        while not enough.is_set():
            sources.add([sources.file_count])
            pipeline.update()

    backups = [tmp_path / f"backup{number}" for number in range(5)]
    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            for backup in backups:
                weir("backup", backup, "--data", data)
                assert not [note for note in check(data)["notes"] if "orphan" in note["problem"]]
        finally:
            enough.set()
        churning.result()
    assert "a daemon holds" in weir("restore", backups[0], "--data", data, "--replace", status=1).stderr
    for backup in backups:
        check(backup)
    weir("restore", backups[2], "--data", tmp_path / "again")
    weir("start", "demo", "--data", tmp_path / "again")
    for table in ("numbers", "groups"):
        rows = f"SELECT * FROM {table} ORDER BY 1"
        assert query(tmp_path / "again", rows) == query(data, rows)


@pytest.mark.usefixtures("sources")
def test_nothing_is_overwritten_or_left_half_made(data, tmp_path):
    backup = tmp_path / "backups" / "one"
    weir("backup", backup, "--data", data)
    assert "exists" in weir("backup", backup, "--data", data, status=1).stderr
    assert "inside" in weir("backup", data / "files" / "b", "--data", data, status=1).stderr
    lost = next(backup.glob("tables/main/default/numbers/*.parquet"))
    lost.unlink()
    before = sorted(data.iterdir())
    assert lost.name in weir("restore", backup, "--data", data, "--replace", status=1).stderr
    assert sorted(data.iterdir()) == before
    assert lost.name in weir("backup", backup.with_name("two"), "--data", backup, status=1).stderr
    assert list(backup.parent.iterdir()) == [backup]


def scribble(file, start, length):
    content = bytearray(file.read_bytes())
    content[start : start + length] = b"\xff" * length
    file.write_bytes(content)


@pytest.mark.usefixtures("sources")
def test_check_names_each_fault(data):
    assert check(data) == {**check(data, "--quick"), "faults": [], "notes": []}
    tables = data / "tables/main/default"
    small, large = sorted(tables.glob("numbers/*.parquet"), key=lambda file: file.stat().st_size)
    cut, vector = next(tables.glob("total/*.parquet")), next(tables.glob("groups/*.bin"))
    first, second = sorted(tables.glob("numbers/_delta_log/*.json"))
    segment = next(data.glob("pushed/*/*/*.jsonl"))
    ahead, orphan = tables / "total/_delta_log", tables / "numbers/stray\x1b.parquet"
    unpublished = max(tables.glob("groups/_delta_log/*.json"))
    for file in (small, first, unpublished):
        file.unlink()
    scribble(large, 4, 20)
    scribble(vector, 10, 2)
    cut.write_bytes(cut.read_bytes()[:-1])
    second.write_text("{\n")
    segment.write_text("")
    orphan.touch()
    (ahead / f"{2:020}.json").touch()

    report = check(data, status=1)
    problems = {fault["path"]: fault["problem"].split()[0] for fault in report["faults"]}
    expected = {small: "is", first: "is", ahead: "is", cut: "has", segment: "has"}
    expected |= {large: "fails", vector: "cannot", second: "cannot"}
    assert problems == {str(path): word for path, word in expected.items()}
    assert {note["path"] for note in report["notes"]} == {str(orphan), str(unpublished)}
    shown = weir("check", "--data", data, status=1).stdout
    assert "give main.default.numbers a full refresh" in shown
    assert "\x1b" not in shown


@pytest.mark.usefixtures("sources")
def test_check_finds_a_damaged_state(data, tmp_path):
    state = data / "state.db"
    with closing(sqlite3.connect(state)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_update'")
        [(size,)] = db.execute("PRAGMA page_size")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for harm in (lambda: scribble(state, (page - 1) * size, 50), lambda: state.write_text(""), state.unlink):
        harm()
        assert [fault["path"] for fault in check(data, status=1)["faults"]] == [str(state)]
    assert "not a Weir data folder" in weir("check", "--data", tmp_path, status=1).stderr


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_text("")])
def test_lost_history_stops_no_backup_and_is_not_restored(data, tmp_path, harm):
    files = list(data.glob("tables/main/default/numbers/*.parquet"))
    for file in files:
        harm(file)
    weir("backup", tmp_path / "refused", "--data", data, status=1)
    weir("start", "demo", "--data", data, "--full-refresh")
    refusal = weir("restore-table", "demo", "numbers", "--version", "1", "--data", data, status=1).stderr
    assert any(file.name in refusal for file in files)
    assert f"Left out {len(files)} lost files" in weir("backup", tmp_path / "saved", "--data", data).stdout
    restored = weir("restore", tmp_path / "saved", "--data", tmp_path / "new", "--json")
    assert json.loads(restored.stdout)["lost_files"] == len(files)
    assert column(tmp_path / "new", "numbers") == list(range(201))


@pytest.mark.usefixtures("sources")
def test_what_another_program_wrote_to_the_state_can_be_accepted(data):
    def run(statement):
        with closing(sqlite3.connect(data / "state.db")) as db:
            db.execute(statement)

    run("ANALYZE")
    assert "VACUUM" in weir("list", "--data", data, status=1).stderr
    [fault] = check(data, status=1)["faults"]
    assert "checksum" in fault["problem"]
    assert "VACUUM" in fault["remedy"]
    run("VACUUM")
    assert column(data, "numbers") == list(range(201))
    assert check(data)["faults"] == []


def test_an_older_state_goes_on_as_its_message_says(sources, data, tmp_path):
    weir("backup", tmp_path / "older", "--data", data)
    sources.add([201])
    weir("start", "demo", "--data", data)
    for file in data.glob("state.db*"):
        file.unlink()
    shutil.copy(tmp_path / "older/state.db", data)
    assert "numbered above 1." in weir("start", "demo", "--data", data, status=1).stderr
    for fault in check(data, status=1)["faults"]:
        last = int(fault["remedy"].rstrip(".").split()[-1])
        for file in Path(fault["path"]).glob("[0-9_]*"):
            if file.name == "_last_checkpoint" or int(file.name[:20]) > last:
                file.unlink()
    weir("start", "demo", "--data", data)
    assert column(data, "numbers") == list(range(202))
    assert check(data)["faults"] == []


@pytest.mark.usefixtures("sources")
def test_nothing_is_written_in_place_of_tables_that_are_away(data):
    tables = data / "tables"
    shutil.rmtree(tables)
    assert f"{tables} is missing or empty" in weir("start", "demo", "--data", data, status=1).stderr
    tables.mkdir()
    assert f"mkdir -p {tables}/main" in weir("start", "demo", "--data", data, status=1).stderr
    assert not list(tables.iterdir())
    (tables / "main").mkdir()
    weir("start", "demo", "--data", data, "--full-refresh")
    assert column(data, "numbers") == list(range(201))
