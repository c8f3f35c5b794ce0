"""A stream reads each line of its files exactly once, however they are written, renamed or rotated."""

import gzip
import os
import random
import shutil
import time
from pathlib import Path

import pytest

from client import weir
from harness.duck import Duck
from sources import NUMBERS, stream


def lines(*numbers: int) -> bytes:
    return "".join(f'{{"n": {n}}}\n' for n in numbers).encode()


def append(file: Path, data: bytes) -> None:
    with file.open("ab") as out:
        out.write(data)


class Stream:
    """A streaming table of numbers over a folder."""

    def __init__(self, daemon, write, options="", path="", kind="json", schema="n BIGINT"):
        call = f"read_files('${{input}}{path}', format => '{kind}', schema => '{schema}'{options})"
        self.sources = write(stream("numbers", f"SELECT * FROM STREAM {call}"))
        self.daemon, self.pipeline = daemon, daemon.define(self.sources)

    def __truediv__(self, name: str) -> Path:
        return self.sources.input / name

    def update(self, **request) -> list[int]:
        self.last = self.pipeline.update(**request)
        assert sum(job.get("rows_quarantined", 0) for job in self.last["jobs"]) == 0
        return self.daemon.numbers("SELECT n FROM numbers ORDER BY n")

    def failure(self, **request) -> str:
        update = self.pipeline.wait(self.pipeline.start(**request))
        assert update["state"] == "FAILED"
        return update["errors"][0]

    def waiting(self) -> list[str]:
        events = self.daemon.events(self.pipeline, filter=f"update_id = '{self.last['update_id']}'")
        details = [event["details"].get("flow_progress", {}) for event in events]
        return [Path(file["path"]).name for detail in details for file in detail.get("waiting_files", [])]


@pytest.fixture
def make(daemon, write):
    return lambda *options, **named: Stream(daemon, write, *options, **named)


def test_a_log_cut_at_any_byte_is_read_once(make):
    s, chance = make(), random.Random(4)
    whole = lines(*range(5000)).rstrip()
    cuts = sorted(chance.sample(range(len(whole)), 8))
    for start, end in zip([0, *cuts], [*cuts, len(whole)], strict=True):
        append(s / "app.log", whole[start:end])
        assert s.update() == list(range(whole[:end].count(b"}")))
        assert s.waiting() == ([] if whole[:end].rstrip().endswith(b"}") else ["app.log"])
    append(s / "app.log", b"\n" + lines(5000))
    assert s.update() == s.update(full_refresh=True) == list(range(5001))


def test_a_last_line_waits_while_its_file_is_open(make):
    s = make(", header => true", kind="csv")
    with (s / "a.csv").open("wb", buffering=0) as file:
        file.write(b"n\n1\n2")
        assert (s.update(), s.waiting()) == ([1], ["a.csv"])
        file.write(b"2\n3")
    assert (s.update(), s.waiting()) == ([1, 3, 22], [])
    append(s / "a.csv", b"\r\n4\n")
    assert s.update() == [1, 3, 4, 22]


def test_a_last_line_that_turns_out_cut_stops_the_flow(make):
    s = make(", header => true", kind="csv")
    (s / "a.csv").write_text("n\n1\n2")
    assert s.update() == [1, 2]
    append(s / "a.csv", b"3\n")
    assert "cut short. Run a full refresh" in s.failure()
    assert s.update(full_refresh=True) == [1, 23]


def test_a_forced_update_goes_on_from_the_start_of_a_cut_line(make):
    s = make(", header => true", kind="csv")
    (s / "a.csv").write_text("n\n1\n2")
    assert s.update() == [1, 2]
    append(s / "a.csv", b"3\n4\n")
    assert "force an update" in s.failure()
    assert s.update(force=True) == [1, 2, 4, 23]
    assert "a.csv is read again whole" in str(s.last["jobs"])
    append(s / "a.csv", b"5\n")
    assert s.update() == [1, 2, 4, 5, 23]


def test_an_abandoned_half_line_is_quarantined_and_blocks_nothing(make):
    s = make()
    (s / "a.json").write_bytes(lines(1) + b'{"n": 2')
    os.utime(s / "a.json", (time.time() - 3600,) * 2)
    s.pipeline.update()
    append(s / "a.json", lines(3))
    assert s.update() == [1, 3]
    assert s.daemon.numbers("SELECT count(*) FROM numbers_quarantine") == [1]


@pytest.mark.parametrize("kind", ["gzip", "zstd", "parquet", "array"])
def test_half_of_a_file_that_is_read_whole_waits(make, tmp_path, kind):
    s = make(kind="parquet" if kind == "parquet" else "json")
    how = {"parquet": "FORMAT parquet", "array": "FORMAT json, ARRAY true"}
    with Duck() as duck:
        options = how.get(kind, f"FORMAT json, COMPRESSION {kind}")
        duck.run(f"COPY (SELECT range AS n FROM range(3000)) TO '{tmp_path}/whole' ({options})")
    whole = (tmp_path / "whole").read_bytes()
    for end in (1, 3, len(whole) // 2, len(whole) - 3):
        (s / "a").write_bytes(whole[:end])
        assert (s.update(), s.waiting()) == ([], ["a"])
    (s / "a").write_bytes(whole)
    assert (s.update(), s.waiting()) == (list(range(3000)), [])


def test_a_cut_off_file_does_not_hold_up_those_behind_it(make):
    s = make(", maxFilesPerTrigger => 1")
    (s / "a.gz").write_bytes(gzip.compress(lines(1))[:-4])
    (s / "b.gz").write_bytes(gzip.compress(lines(2)))
    (s / "c.json").write_bytes(lines(3))
    assert s.update() == [2, 3]
    append(s / "b.gz", gzip.compress(lines(4)))
    assert s.update() == [2, 3, 4]


def test_a_replaced_file_stops_the_flow_and_a_touched_one_changes_nothing(make):
    s, numbers = make(), list(range(100_000, 130_000))
    file, content = s / "a.json", lines(*numbers)
    file.write_bytes(content)
    s.update()
    file.touch()
    file.chmod(0o600)
    assert s.update() == numbers
    before = file.stat()
    changed = content.replace(b"115000", b"999999")
    for other in (changed, changed + lines(1), content[:-14]):
        file.write_bytes(other)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "a.json has changed" in (message := s.failure())
        assert "allowOverwrites" in message
    assert "a.json was read, and has changed" in s.failure(full_refresh=True)
    file.unlink()
    file.write_bytes(content)
    assert s.update() == numbers


def test_allow_overwrites_reads_again_and_guards_the_old_rows(make):
    s = make(", allowOverwrites => true")
    (s / "a.json").write_bytes(lines(1, 2))
    s.update()
    (s / "a.json").write_bytes(lines(3, 2))
    assert s.update() == [1, 2, 2, 3]
    append(s / "a.json", lines(4))
    assert s.update() == [1, 2, 2, 3, 4]
    assert "a.json was read, and has been overwritten" in s.failure(full_refresh=True)
    assert s.update(full_refresh=True, force=True) == s.update(full_refresh=True) == [2, 3, 4]


def test_a_log_that_its_writer_empties(make):
    s = make(", allowOverwrites => true")
    with (s / "app.log").open("ab", buffering=0) as log:
        log.write(lines(1, 2))
        s.update()
        log.truncate(0)
        assert (s.update(), s.waiting()) == ([1, 2], ["app.log"])
        log.write(lines(3))
        assert s.update() == [1, 2, 3]


def test_a_full_refresh_is_refused_when_a_file_is_gone_but_not_when_it_has_moved(make):
    s = make()
    (s / "a.json").write_bytes(lines(1))
    (s / "b.json").write_bytes(lines(2))
    s.update()
    (s / "old").mkdir()
    (s / "b.json").rename(s / "old/c.json")
    assert s.update(full_refresh=True) == [1, 2]
    (s / "a.json").unlink()
    assert s.update() == [1, 2]
    assert "a.json was read, and is gone" in s.failure(full_refresh=True)
    assert s.update(full_refresh=True, force=True) == [2]


def test_equal_deliveries_are_each_read(make):
    s = make()
    for count, name in enumerate(["part-1.json", "part-2.json", "part-3.json"], 1):
        (s / name).write_bytes(lines(7))
        assert s.update() == [7] * count
        # The next file is likely to get its inode.
        (s / name).unlink()


def test_large_equal_deliveries_are_each_read(make):
    s = make()
    for count, name in enumerate(["monday.json", "tuesday.json"], 1):
        (s / name).write_bytes(lines(*[7] * 1000))
        assert s.update() == [7] * 1000 * count
        (s / name).unlink()


def test_a_temporary_name_is_read_once_it_is_in_place(make):
    s = make()
    for n, name in enumerate([".0.json.Xy12ab", "1.json.tmp", "2.json.part"]):
        (s / name).write_bytes(lines(n))
        assert s.update() == list(range(n))
        assert s.waiting() == ([name] if n else [])
        (s / name).rename(s / f"{n}.json")
    (s / ".2.json.Xy12ab").write_bytes(lines(2, 3))
    (s / ".2.json.Xy12ab").rename(s / "2.json")
    assert s.update() == [0, 1, 2, 3]


def compress(file: Path) -> None:
    file.with_name(file.name + ".gz").write_bytes(gzip.compress(file.read_bytes()))


@pytest.mark.parametrize("path", ["", "/*.log"])
@pytest.mark.parametrize("way", ["rename", "copy"])
@pytest.mark.parametrize("packs", [False, True])
def test_rotation_neither_doubles_nor_loses_rows(make, path, way, packs):
    s, chance, written = make(path=path), random.Random(f"{path}{way}{packs}"), []
    log = s / "app.log"

    def step():
        if chance.random() < 0.5:
            assert s.update() == written

    def write():
        written.append(len(written))
        append(log, lines(written[-1]))
        step()

    write()
    s.update()
    for _ in range(4):
        write()
        for old in sorted(log.parent.glob("app.log.*"), reverse=True):
            parts = old.name.split(".")
            old.rename(s / ".".join([*parts[:2], str(int(parts[2]) + 1), *parts[3:]]))
        if way == "rename":
            log.rename(s / "app.log.1")
        else:
            shutil.copy(log, s / "app.log.1")
            step()
        log.write_bytes(b"")
        if packs:
            compress(s / "app.log.1")
            step()
            (s / "app.log.1").unlink()
        write()
    assert s.update() == written
    if path:
        assert "would lose rows" in s.failure(full_refresh=True)
    else:
        assert s.update(full_refresh=True) == written


@pytest.mark.parametrize(
    ("name", "count", "keeps_inode"),
    [
        ("other.json", 3, True),
        ("app-2027-01-02T10.log", 3, False),
        ("app-20270102.log.gz", 3, False),
        ("old/app.log", 1000, False),
        ("archive.gz", 1000, False),
    ],
)
def test_a_file_that_grows_and_is_renamed_gives_only_its_new_rows(make, name, count, keeps_inode):
    s, log = make(), "app.log"
    (s / "old").mkdir()
    (s / log).write_bytes(lines(*range(count)))
    s.update()
    append(s / log, lines(count))
    if keeps_inode:
        (s / log).rename(s / name)
    else:
        content = (s / log).read_bytes()
        (s / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        (s / log).unlink()
    assert s.update() == list(range(count + 1))
    (s / log).write_bytes(lines(count + 1))
    assert s.update() == s.update(full_refresh=True) == list(range(count + 2))


def test_a_dated_copy_waits_for_its_log_to_be_emptied(make):
    s = make()
    (s / "app.log").write_bytes(lines(1))
    s.update()
    append(s / "app.log", lines(2))
    shutil.copy(s / "app.log", s / "app-20270102.log")
    assert (s.update(), s.waiting()) == ([1, 2], ["app-20270102.log"])
    (s / "app.log").write_bytes(lines(3))
    assert s.update() == [1, 2, 3]


def test_a_file_that_is_edited_and_renamed_stops_the_flow(make):
    s = make()
    (s / "a.json").write_bytes(lines(1, 2))
    s.update()
    (s / "a.json").write_bytes(lines(1, 3, 4))
    (s / "a.json").rename(s / "b.json")
    assert f"b.json has changed since numbers read it as {s / 'a.json'}" in s.failure()
    (s / "b.json").write_bytes(lines(1, 2, 4))
    assert s.update() == [1, 2, 4]


def test_an_editors_backup_is_no_rotation(make):
    s = make(path="/*.json")
    (s / "a.json").write_bytes(lines(1, 2))
    s.update()
    (s / "a.json").rename(s / "a.json.bak")
    (s / "a.json").write_bytes(lines(1, 3))
    assert "has changed" in s.failure()


def test_existing_files_can_be_left_out(make):
    s = make(", includeExistingFiles => false")
    (s / "a.json").write_bytes(lines(1) + b'{"n":')
    (s / "b.gz").write_bytes(gzip.compress(lines(2)))
    (s / "c.json").write_bytes(lines(3))
    assert s.update() == []
    append(s / "a.json", b"4}\n")
    (s / "b.gz").rename(s / "moved.gz")
    (s / "c.json").unlink()
    (s / "d.json").write_bytes(lines(5))
    assert s.update() == s.update(full_refresh=True) == s.update() == [4, 5]
    assert s.update(full_refresh=True, force=True) == []


def test_files_can_be_chosen_by_their_time(make):
    s = make(", modifiedAfter => '2020-01-01 00:00:00', modifiedBefore => '2021-01-01 00:00:00'")
    for n, seconds in enumerate([1_500_000_000, 1_600_000_000, 1_700_000_000]):
        (s / f"{n}.json").write_bytes(lines(n))
        os.utime(s / f"{n}.json", (seconds, seconds))
    assert s.update() == [1]


def test_the_command_names_the_files_that_wait(write, data):
    sources = write(NUMBERS)
    (sources.input / "a.json").write_text('{"n": 1}\n{"n"')
    done = weir("run", sources.root, "--data", data, "--set", f"input={sources.input}")
    assert "a.json: its last line is not written to its end" in done.stdout
