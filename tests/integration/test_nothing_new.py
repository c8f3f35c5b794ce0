"""Once a flow has found nothing new in its files, it gets no job until something changes."""

import os
import shutil

import pytest

from sources import NUMBERS, TOTAL, view

COPY = view("copy", "SELECT * FROM read_files('${input}', format => 'json', schema => 'n BIGINT')")


def sent(update) -> set[str]:
    """The flows that a worker ran."""
    return {job["flow"] for job in update["jobs"] if job["peak_memory_bytes"]}


@pytest.fixture
def sources(write):
    sources = write(NUMBERS + TOTAL + COPY)
    sources.add([1, 2])
    return sources


@pytest.fixture
def pipeline(daemon, sources):
    pipeline = daemon.define(sources)
    pipeline.update()
    assert sent(pipeline.update()) == {"numbers", "copy"}
    assert sent(pipeline.update()) == set()
    return pipeline


def numbers_in(daemon, table):
    return daemon.numbers(f"SELECT n FROM {table} ORDER BY n")


def in_new_file(sources):
    sources.add([3])


def in_old_file(sources):
    with (sources.input / "00000.json").open("a") as file:
        file.write('{"n": 3}\n')


def in_new_folder(sources):
    (sources.input / "later").mkdir()
    sources.add([3]).rename(sources.input / "later" / "3.json")


def with_old_times(sources):
    before = sources.input.stat()
    for path in (sources.add([3]), sources.input):
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("arrive", [in_new_file, in_old_file, in_new_folder, with_old_times])
def test_new_rows_are_found(daemon, sources, pipeline, arrive):
    arrive(sources)
    pipeline.update()
    assert numbers_in(daemon, "numbers") == numbers_in(daemon, "copy") == [1, 2, 3]
    assert daemon.rows("SELECT * FROM total") == [["3", "6"]]


def test_pushed_rows_are_found(daemon, pipeline):
    assert daemon.request("POST", f"{pipeline.route}/ingest/numbers", b'{"n": 3}').status == 200
    assert sent(pipeline.update()) == {"numbers", "total"}
    assert numbers_in(daemon, "numbers") == [1, 2, 3]


def test_an_edit_takes_effect_even_if_an_update_left_its_flow_out(daemon, sources, pipeline):
    sources.file.write_text(NUMBERS + TOTAL + COPY.replace("SELECT *", "SELECT n * 10 AS n"))
    pipeline.update(refresh_selection=["total"])
    pipeline.update()
    assert numbers_in(daemon, "copy") == [10, 20]


def test_a_view_follows_a_file_that_goes_and_fails_when_its_folder_does(daemon, sources, pipeline):
    sources.add([3])
    for _ in range(3):
        pipeline.update()
    (sources.input / "00000.json").unlink()
    pipeline.update()
    assert numbers_in(daemon, "copy") == [3]
    pipeline.update()
    shutil.rmtree(sources.input)
    assert "finds nothing" in pipeline.wait(pipeline.start())["errors"][0]


def test_a_restored_table_reads_its_files_again(daemon, sources, pipeline):
    sources.add([3])
    for _ in range(3):
        pipeline.update()
    daemon.call("POST", f"{pipeline.route}/tables/numbers/restore", {"version": 0})
    assert numbers_in(daemon, "numbers") == [1, 2]
    pipeline.update()
    assert numbers_in(daemon, "numbers") == [1, 2, 3]


def test_a_line_that_waited_for_its_writer_is_read_without_a_change_to_the_file(daemon, write):
    sources = write(NUMBERS.replace("'json'", "'csv', header => false"))
    with (sources.input / "open.csv").open("w") as file:
        file.write("1\n2")
        file.flush()
        pipeline = daemon.define(sources)
        assert [sent(pipeline.update()) for _ in range(4)] == [{"numbers"}] * 4
        assert numbers_in(daemon, "numbers") == [1]
    pipeline.update()
    assert numbers_in(daemon, "numbers") == [1, 2]


def test_a_view_that_reads_the_clock_always_runs(daemon, write):
    sources = write(COPY.replace("SELECT *", "SELECT n, current_date() AS today"))
    sources.add([1])
    pipeline = daemon.define(sources)
    assert [sent(pipeline.update()) for _ in range(4)] == [{"copy"}] * 4
