"""A source that goes away is never taken for an empty one."""

import time

import pytest

import delta_replay
from shop import table_folder
from sources import NUMBERS_FILE_BY_FILE, Sources, stream, view

NO_RETRIES = {"pipelines.maxFlowRetryAttempts": 0, "pipelines.numUpdateRetryAttempts": 0}


def whole(path, options=""):
    return f"read_files('{path}', format => 'json', schema => 'n BIGINT'{options})"


def numbers(data, table):
    return sorted(row["n"] for row in delta_replay.newest_rows(table_folder(data, table)))


def define(daemon, sources):
    return daemon.create("vanishing", sources.root, {"input": sources.input, **NO_RETRIES})


def failure(pipeline, **request):
    update = pipeline.wait(pipeline.start(**request))
    assert update["state"] == "FAILED"
    return update["errors"][0]


def test_a_view_outlasts_its_folder(serve, files, data):
    sources = Sources(files / "s", view("copy", f"SELECT * FROM {whole('${input}')}"))
    pipeline, away = define(serve(), sources), files / "away"
    sources.add([1, 2])
    pipeline.update()
    sources.input.rename(away)
    assert f"finds nothing at {sources.input}" in failure(pipeline)
    # As a disk that is not mounted leaves it.
    sources.input.mkdir()
    assert f"{sources.input} held files when copy last read it" in failure(pipeline)
    assert "now holds none" in failure(pipeline, full_refresh=True)
    assert numbers(data, "copy") == [1, 2]
    away.rename(sources.input)
    sources.add([3])
    pipeline.update()
    assert numbers(data, "copy") == [1, 2, 3]
    for file in sources.input.iterdir():
        file.unlink()
    pipeline.update(force=True)
    pipeline.update()
    assert numbers(data, "copy") == []


def test_a_stream_waits_for_the_files_that_it_joins(serve, files, data):
    known = files / "known"
    query = f"SELECT s.n FROM STREAM {whole('${input}')} s JOIN {whole(known)} k ON s.n = k.n"
    sources = Sources(files / "s", stream("joined", query))
    known.mkdir()
    (known / "a.json").write_text('{"n": 1}\n{"n": 2}\n')
    pipeline = define(serve(), sources)
    sources.add([1])
    pipeline.update()
    pipeline.update()
    (known / "a.json").rename(files / "a.json")
    sources.add([2])
    assert f"{known} held files" in failure(pipeline)
    (files / "a.json").rename(known / "a.json")
    pipeline.update()
    assert numbers(data, "joined") == [1, 2]


@pytest.mark.parametrize("options", ["", ", ignoreMissingFiles => true"])
def test_a_folder_that_comes_and_goes_in_the_middle_of_reads(serve, files, data, options, everything):
    sql = NUMBERS_FILE_BY_FILE + view("copy", f"SELECT * FROM {whole('${input}', options)}")
    sources = Sources(files / "s", sql)
    daemon = serve()
    pipeline, away = define(daemon, sources), files / "away"
    for n in range(6):
        sources.add([n])
    pipeline.update()
    slices = lambda: sum(job["flow"] == "numbers" for job in pipeline.get(update_id)["jobs"])  # noqa: E731
    for count in range(1, 6) if everything else [3]:
        update_id = pipeline.start(full_refresh=True)
        while slices() < count:
            time.sleep(0.001)
        sources.input.rename(away)
        pipeline.wait(update_id)
        assert numbers(data, "numbers") == list(range(6))
        assert numbers(data, "copy") == list(range(6)) or (options and numbers(data, "copy"))
        update = pipeline.wait(pipeline.start(refresh_selection=["numbers"]))
        events = daemon.call("GET", f"{pipeline.route}/events", filter=f"update_id = '{update['update_id']}'")
        assert "is no longer there" in str(events) or "would lose rows" in str(update)
        away.rename(sources.input)
        pipeline.update()
        assert numbers(data, "numbers") == numbers(data, "copy") == list(range(6))
