"""A pipeline reads only under the allowed folders, and never Weir's own files."""

import json

import pytest

from client import query, weir
from harness.daemon import PIPELINES
from sources import NUMBERS, Sources

SECRET = 987654321
LINES = """CREATE MATERIALIZED VIEW lines AS
SELECT * FROM read_files('${file}', format => 'csv', header => false, schema => 'line STRING')"""


@pytest.fixture
def outside(tmp_path):
    """Its name begins like that of the allowed folder."""
    sources = Sources(tmp_path / "files-outside", f"CREATE MATERIALIZED VIEW numbers AS SELECT {SECRET} AS n")
    sources.add([SECRET])
    return sources


def assert_denied(pipeline, table="numbers"):
    update = pipeline.wait(pipeline.start())
    assert update["state"] == "FAILED"
    assert "allow" in update["errors"][0] or "Weir's data folder" in update["errors"][0]
    assert not pipeline.daemon.has_table(table)
    said = json.dumps([update, pipeline.daemon.events(pipeline)])
    assert str(SECRET) not in said
    assert pipeline.daemon.token not in said


def test_data_outside_is_denied(daemon, write, outside):
    assert_denied(daemon.define(write(NUMBERS), {"input": outside.input}))


def test_dots_do_not_lead_out(daemon, write, files, outside):
    assert_denied(daemon.define(write(NUMBERS), {"input": f"{files}/../files-outside/input"}))


def test_a_link_to_a_folder_does_not_lead_out(daemon, write, files, outside):
    (files / "link").symlink_to(outside.input)
    assert_denied(daemon.define(write(NUMBERS), {"input": files / "link"}))


def test_a_link_among_the_input_files_does_not_lead_out(daemon, write, outside):
    sources = write(NUMBERS)
    (sources.input / "link.json").symlink_to(next(outside.input.iterdir()))
    assert_denied(daemon.define(sources))


def test_definitions_outside_are_denied(daemon, outside):
    assert_denied(daemon.define(outside))
    verdict = daemon.call("POST", f"{PIPELINES}/validate", {"root_path": str(outside.root)})
    assert (verdict["valid"], verdict["flows"]) == (False, [])


@pytest.mark.parametrize("name", ["token", "state.db"])
def test_weirs_own_files_are_denied_even_under_an_allowed_folder(serve, write, tmp_path, name):
    daemon = serve("--allow-path", tmp_path)
    assert_denied(daemon.define(write(LINES), {"file": daemon.data / name}), "lines")


def test_the_data_folders_files_are_always_allowed(daemon):
    sources = Sources(daemon.data / "files" / "inside", NUMBERS)
    sources.add([7])
    daemon.define(sources).update()
    assert daemon.numbers("SELECT n FROM numbers") == [7]


def test_a_query_reads_only_tables(daemon, outside):
    statement = daemon.execute(
        f"SELECT * FROM read_files('{outside.input}', format => 'json', schema => 'n BIGINT')"
    )
    assert statement["status"]["state"] == "FAILED"
    assert str(SECRET) not in json.dumps(statement)


def test_a_data_folder_with_pattern_characters_in_its_name(tmp_path, write):
    sources, data = write(NUMBERS), tmp_path / "it's [a] d*ta? k=1"
    sources.add([7])
    weir("run", sources.root, "--data", data, "--set", f"input={sources.input}")
    assert query(data, "SELECT * FROM numbers") == [{"n": 7}]
