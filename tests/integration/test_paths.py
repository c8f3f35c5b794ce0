"""A pipeline reads only under the allowed folders, and never Weir's own files."""

import json
import os
import re

import pytest

from client import query, weir
from harness.daemon import PIPELINES
from sources import NUMBERS, Sources, view

SECRET = 987654321
LINES = """CREATE MATERIALIZED VIEW lines AS
SELECT * FROM read_files('${file}', format => 'csv', header => false, schema => 'line STRING')"""


@pytest.fixture
def outside(tmp_path):
    """Its name begins like that of the allowed folder."""
    sources = Sources(tmp_path / "files-outside", f"CREATE MATERIALIZED VIEW numbers AS SELECT {SECRET} AS n")
    sources.add([SECRET])
    return sources


def assert_denied(pipeline, table="numbers", cause="allow|Weir's data folder"):
    update = pipeline.wait(pipeline.start())
    assert update["state"] == "FAILED"
    assert re.search(cause, update["errors"][0])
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


def test_a_folder_above_a_read_file_that_becomes_a_link_does_not_lead_out(daemon, write, outside):
    """Weir goes back to files by the paths that it has noted, without a listing."""
    sources = write(NUMBERS)
    (monday := sources.input / "monday").mkdir()
    (today := sources.input / "today").symlink_to(monday)
    (log := monday / "app.log").write_text('{"n": 1}\n')
    pipeline = daemon.define(sources, {"input": today / "*.log"})
    pipeline.update()
    log.rename(rotated := monday / "app.log.1")
    log.write_text('{"n": 2}\n')
    pipeline.update()

    today.unlink()
    today.mkdir()
    monday.symlink_to(monday.rename(outside.input / "monday"))
    rotated.write_text(f'{{"n": 1}}\n{{"n": {SECRET}}}\n')
    pipeline.update()
    assert daemon.numbers("SELECT n FROM numbers ORDER BY n") == [1, 2]


@pytest.mark.parametrize("name", ["token", "read-token", "state.db", "state.db-wal"])
def test_a_hard_link_to_a_secret_is_denied(daemon, write, name):
    sources = write(LINES)
    os.link(daemon.data / name, sources.input / "a.csv")
    pipeline = daemon.define(sources, {"file": sources.input})
    assert_denied(pipeline, "lines", "hard link")
    os.link(daemon.data / name, sources.root / "a.sql")
    assert_denied(pipeline, "lines", "hard link")


def test_other_hard_links_are_read(daemon, write):
    sources = write(NUMBERS)
    os.link(sources.add([7]), sources.input.parent / "copy")
    daemon.define(sources).update()
    assert daemon.numbers("SELECT n FROM numbers") == [7]


def test_a_backups_state_is_denied(daemon, write, files):
    weir("backup", files / "backup", "--data", daemon.data)
    assert_denied(
        daemon.define(write(LINES), {"file": files / "backup/state.db"}), "lines", "state.db, which"
    )


def test_a_pattern_over_the_data_folder_leaves_it_out(serve, write, files, tmp_path):
    daemon = serve("--allow-path", tmp_path)
    (files / "token").write_text("mine\n")
    (files / "up").symlink_to(tmp_path)
    sql = view(
        "lines", f"SELECT * FROM read_files('{files}/up/*/{{token,read-token,*.db*}}', format => 'text')"
    )
    daemon.define(write(sql)).update()
    assert daemon.rows("SELECT * FROM lines") == [["mine"]]


def validate(daemon, outside, **spec):
    """The errors, which must not give away what lies outside."""
    verdict = daemon.call("POST", f"{PIPELINES}/validate", {"print_specs": True, "explain": True, **spec})
    said = json.dumps(verdict).replace(str(outside.input.parent), "")
    assert str(SECRET) not in said
    assert daemon.token not in said
    return "\n".join(verdict["errors"])


def test_no_spelling_of_a_path_leads_out(daemon, write, files, outside):
    (files / "dangling").symlink_to(outside.input / "later")
    (files / "relative").symlink_to("../files-outside")
    (files / "chain").symlink_to("relative")
    paths = [
        "../token",
        "./../state.db",
        "missing/../../token",
        f"file:{outside.input}",
        f"file://{outside.input}",
        f"{files}*/input",
        f"{files}/*/input",
        f"{files}/**",
        f"{files}/{{..,x}}/files-outside/input",
        f"{files}/.[.]/files-outside/input",
        f"{files}/*/../../files-outside/input",
        f"{files}/chain/input",
        f"{files}/chain/../files-outside/input",
        f"{files}/dangling",
        f"{files}/%2e%2e/files-outside/input",
        f"/proc/self/root{outside.input}",
        "pushed:../token",
    ]
    for number, path in enumerate(paths):
        sql = view(f"v{number}", "SELECT * FROM read_files('${path}', format => 'text')")
        pipeline = daemon.define(write(sql, f"p{number}"), {"path": path})
        update = pipeline.wait(pipeline.start())
        if update["state"] == "COMPLETED":
            assert daemon.rows(f"SELECT * FROM v{number}") == [], path
        assert str(SECRET) not in json.dumps(update)


def test_no_library_or_part_of_a_bundle_leads_out(daemon, write, files, outside):
    (secret := outside.root / "secret.json").write_text(f"not JSON: {SECRET}")
    for path in (outside.file, secret, daemon.data / "token", "../token", f"{files}/../*/sql/**"):
        for library in ({"file": {"path": str(path)}}, {"glob": {"include": str(path)}}):
            assert " leads " in validate(daemon, outside, libraries=[library])
    parts = "a.sql", "a.py", "dataflows/a.json", "dataflows", "src/config/default/global.json"
    for number, part in enumerate(parts):
        link = (root := write(NUMBERS, f"p{number}").root) / part
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(secret if link.suffix else outside.root)
        assert " leads outside" in validate(daemon, outside, root_path=str(root)), part


def test_a_refusal_does_not_tell_whether_a_file_exists(daemon, outside):
    there, missing = (
        validate(daemon, outside, libraries=[{"notebook": {"path": f"{outside.root}/{name}"}}]).replace(
            name, ""
        )
        for name in ("tables", "absent")
    )
    assert there == missing


def statements_with_paths(outside):
    file, new = next(outside.input.iterdir()), outside.input / "new"
    sources = [f"'{file}'", f"`{file}`", f"json.`{file}`", f"delta.`{outside.input}`", "`..`.`..`.token"]
    sources += [
        f"{name}('{file}')" for name in ("read_json", "read_text", "glob", "query_table", "event_log")
    ]
    sources += [f"IDENTIFIER('`{file}`')", f"read_files('{file}')", "duckdb_settings()"]
    values = ["getenv('HOME')", "current_setting('temp_directory')", f"from_utc_timestamp(now(), '{file}')"]
    queries = [f"SELECT * FROM {source}" for source in sources] + [f"SELECT {value} AS v" for value in values]
    others = [
        f"COPY (SELECT 1) TO '{new}'",
        f"SELECT 1; COPY (SELECT 1) TO '{new}'",
        f"ATTACH '{new}'",
        f"EXPORT DATABASE '{new}'",
        f"INSERT OVERWRITE DIRECTORY '{new}' USING json SELECT 1",
        f"CREATE MATERIALIZED VIEW v LOCATION '{new}' AS SELECT 1 AS n",
        f"CREATE SINK s USING delta OPTIONS (path '{new}')",
        *(view(name, "SELECT 1 AS n") for name in (f"`{new}`", "`..`.`..`.v", "`../v`", "`.`", "a.`b/..`.v")),
    ]
    return queries, others


def test_sql_has_no_other_way_to_a_file(daemon, write, outside):
    queries, others = statements_with_paths(outside)
    before, sources = sorted(outside.input.parent.rglob("*")), write("")
    pipeline = daemon.define(sources)
    for text in queries + others:
        statement = daemon.execute(text)
        assert statement["status"]["state"] == "FAILED", text
        sources.file.write_text(view("v", text) if text in queries else text)
        update = pipeline.wait(pipeline.start())
        assert update["state"] == "FAILED", text
        assert str(SECRET) not in json.dumps([statement, update])
    assert sorted(outside.input.parent.rglob("*")) == before


def test_a_query_cannot_read_even_allowed_files(daemon, write):
    file = write(NUMBERS).add([SECRET])
    for source in (f"read_files('{file}')", f"cloud_files('{file}', 'json')", "read_files('pushed:')"):
        statement = daemon.execute(f"SELECT * FROM {source}")
        assert statement["status"]["state"] == "FAILED"
        assert str(SECRET) not in json.dumps(statement)


def test_no_setting_makes_weir_write_elsewhere(daemon, write, outside):
    new = str(outside.input / "new")
    for member in ({"storage": new}, {"catalog": ".."}, {"schema": "../.."}, {"target": new}):
        assert daemon.request("POST", PIPELINES, {"name": "p", **member}).status == 400
    for member in ("catalog", "schema", "time_zone"):
        assert daemon.execute("SELECT 1", **{member: new})["status"]["state"] == "FAILED"

    # Pipelines' names, flows' names, partitions and schema locations never become folders.
    sources = write(
        f"""CREATE STREAMING TABLE t (s STRING) PARTITIONED BY (s);
        CREATE FLOW f AS INSERT INTO t BY NAME
        SELECT '{"../" * 20}{new}' AS s
        FROM STREAM read_files('${{input}}', format => 'json', schemaLocation => '{new}')"""
    )
    sources.add([1])
    before = sorted(outside.input.parent.rglob("*"))
    pipeline = daemon.create("../" * 20 + new[-150:], sources.root, {"input": sources.input})
    pipeline.update()
    assert daemon.numbers("SELECT count(*) FROM t") == [1]
    assert sorted(outside.input.parent.rglob("*")) == before


def test_a_data_folder_with_pattern_characters_in_its_name(tmp_path, write):
    sources, data = write(NUMBERS), tmp_path / "it's [a] d*ta? k=1"
    sources.add([7])
    weir("run", sources.root, "--data", data, "--set", f"input={sources.input}")
    assert query(data, "SELECT * FROM numbers") == [{"n": 7}]
