"""Bundles: specs beside SQL, the global configuration, and what the builder reports."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest
import yaml

from client import query, weir
from harness import ROOT, workload
from harness.daemon import PIPELINES
from harness.duck import Duck
from sources import NUMBERS, TOTAL, view

SPECS = ROOT / "examples" / "transactions_specs"
BUNDLES = Path(__file__).with_name("bundles")
STAGES = ["read", "map_versions", "validate", "create", "initialise"]
GLOBAL = (
    '{"spark_config": {"pipelines.externalSink.enabled": true}, "override_max_workers": 4, '
    '"mandatory_table_properties": {"delta.logRetentionDuration": "interval 45 days", '
    '"delta.deletedFileRetentionDuration": "interval 45 days", "delta.enableRowTracking": "true"}}'
)


@pytest.fixture
def daemon(serve):
    return serve("--allow-path", ROOT / "examples", "--allow-path", BUNDLES)


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
    return root / name


def validate(daemon, root, **configuration):
    body = {"root_path": str(root), "configuration": configuration, "explain": True}
    return daemon.call("POST", f"{PIPELINES}/validate", body)


def graph_of(daemon, root, **configuration):
    """Without what follows a definition's place and spelling."""
    verdict = validate(daemon, root, **configuration)
    assert verdict["errors"] == []
    flows = json.loads(re.sub(r"[\w/.-]+\.(sql|yaml|json):\d+", "PLACE", json.dumps(verdict["flows"])))
    return {flow["name"]: {**flow, "fingerprint": None} for flow in flows}


def builds(daemon, pipeline):
    events = daemon.events(pipeline, filter="event_type = 'pipeline_build'")
    return [event["details"]["pipeline_build"] for event in events if event["level"] == "INFO"]


def schema(name):
    loaded = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(loaded)
    return jsonschema.Draft7Validator(loaded)


def test_the_reference_pipeline_as_specs_gives_the_graph_and_tables_of_its_sql(daemon, files, tmp_path):
    landing = workload.Landing(files / "landing", tmp_path / "events")
    landing.add(20_000)
    graph = graph_of(daemon, SPECS, landing=str(landing.folder))
    assert set(graph) == set(workload.TABLES)
    assert graph == graph_of(daemon, workload.PIPELINE, landing=str(landing.folder))

    daemon.create("specs", SPECS, {"landing": landing.folder}).update()
    with Duck() as duck:
        workload.run_baseline(duck, landing, files / "baseline")
    workload.assert_matches_baseline(daemon.data, files / "baseline")


def test_a_spec_declares_whatever_sql_can(daemon, files):
    rows = [(1, 1, "I", "free", 0), (2, 1, "I", "pro", 1), (3, 1, "I", "pro", 2), (1, 2, "U", "pro", 3)]
    rows += [(2, 2, "U", None, 4), (3, 2, "D", "pro", 5)]
    events = (
        {"id": key, "seq": seq, "op": op, "plan": plan, "at": f"2025-01-01T0{hour}:00:00Z"}
        for key, seq, op, plan, hour in rows
    )
    folder = str(put(files, "in/a.json", "\n".join(map(json.dumps, events))).parent)
    assert graph_of(daemon, BUNDLES / "specs", input=folder) == graph_of(
        daemon, BUNDLES / "sql", input=folder
    )

    daemon.create("specs", BUNDLES / "specs", {"input": folder}).update()
    assert daemon.rows("SELECT plan, n FROM shop.sales.by_plan") == [["pro", "2"]]
    assert daemon.numbers("SELECT twice FROM shop.sales.kept WHERE note = 'none' ORDER BY 1") == [2, 2, 4]
    assert daemon.numbers("SELECT count(*) FROM shop.sales.history") == [4]


def mutations(value):
    """Copies of a document with one thing changed."""
    if isinstance(value, dict):
        yield {**value, "unknown": 1}
        for key, member in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from ({**value, key: changed} for changed in mutations(member))
    elif isinstance(value, list):
        yield []
        yield from ([changed] for changed in mutations(value[0]))
    yield from (other for other in (None, "", 1.5, ["x"]) if other != value)


def test_the_builder_and_jsonschema_agree_on_the_shipped_schema(daemon, files):
    whole = yaml.safe_load((BUNDLES / "specs/dataflows/all.yaml").read_text().replace("${input}", "in"))
    specs = [
        {"version": 1, kind: [changed]}
        for kind in ("datasets", "flows")
        for item in whole[kind]
        for changed in mutations(item)
    ]
    for number, spec in enumerate(specs):
        put(files, f"p/dataflows/{number}.json", json.dumps(spec))
    of_schema = re.compile(
        r"/(\d+)\.json:1: (flows\[0\]: give either|\S+ (unknown key|the key \w+ is missing|"
        r"this cannot be empty|give either \w+ or (?!source)|this needs the key source|"
        r"expected (text|a map|a list|true or|a whole|a number|[\w, ]+ or \w+, found)))"
    )
    errors = validate(daemon, files / "p")["errors"]
    refused = {int(match[1]) for error in errors if (match := of_schema.search(error))}
    validator = schema("dataflow")
    invalid = {number for number, spec in enumerate(specs) if not validator.is_valid(spec)}
    assert 100 < len(invalid) < len(specs) - 50
    assert [specs[number] for number in invalid ^ refused] == []


def test_the_examples_and_the_manual_fit_the_schemas():
    blocks = re.findall(r"```(?:yaml|json)\n(.*?)```", (ROOT / "docs/bundles.md").read_text(), re.DOTALL)
    kinds = ["dataflow", "dataflow", "version_mapping", "global"]
    for kind, text in zip(kinds, blocks, strict=True):
        schema(kind).validate(yaml.safe_load(text))
    for path in (SPECS / "dataflows").iterdir():
        schema("dataflow").validate(yaml.safe_load(path.read_text()))


def test_init_writes_a_bundle_that_runs(tmp_path, data):
    root = tmp_path / "shop"
    weir("init", root)
    for shipped in (ROOT / "schemas").iterdir():
        assert (root / "schemas" / shipped.name).read_text() == shipped.read_text()
    assert "holds" in weir("init", root, status=1).stderr
    weir("run", root, "--data", data)
    assert query(data, "SELECT * FROM regulars") == [{"customer": "ada", "cents": 2000}]

    put(root, "dataflows/notes.yaml.txt", "")
    one_core = {min(os.sched_getaffinity(0))}
    done = weir("validate", root, "--print", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    names = [entry["spec"]["datasets"][0]["name"] for entry in json.loads(done.stdout)]
    assert names == ["orders", "totals_by_customer", "totals_by_country"]
    assert "Logical cores (threads): 1\nDefault max workers: 1\nMax workers in use: 1\n" in done.stderr
    assert re.findall(r"Stage (\w+): [\d.]+ ms", done.stderr) == STAGES
    assert "notes.yaml.txt is not read" in done.stderr

    put(root, "src/config/default/global.yaml", "override_max_workers: 3")
    part = weir("validate", root / "dataflows/orders.yaml")
    assert "Max workers in use: 3" in part.stderr
    assert "is valid: 1 flow" in part.stdout


def test_mandatory_properties_reach_every_table(daemon, write):
    own = "TBLPROPERTIES ('delta.logretentionduration' = 'interval 1 day', owner = 'me')"
    sources = write(NUMBERS + view("copy", "SELECT * FROM numbers", own))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    put(sources.root, "src/config/default/global.json", GLOBAL)
    pipeline.update()

    mandatory = json.loads(GLOBAL)["mandatory_table_properties"]
    claimed = {key: value for key, value in mandatory.items() if "Retention" in key}
    for table, more in (("numbers", {}), ("copy", {"owner": "me"})):
        log = sorted((daemon.data / "tables/main/default" / table / "_delta_log").glob("*.json"))
        text = "".join(commit.read_text() for commit in log)
        described = [
            action["metaData"] for action in map(json.loads, text.splitlines()) if "metaData" in action
        ]
        assert described[-1]["configuration"] == claimed | more
        assert "rowtracking" not in text.lower()
    with closing(sqlite3.connect(f"file:{daemon.data}/state.db?mode=ro", uri=True)) as state:
        kept = state.execute(
            "SELECT count(DISTINCT table_id) FROM commits "
            """WHERE metadata ->> '$.properties."delta.enableRowTracking"' = 'true'"""
        )
        assert kept.fetchone() == (3,)  # with the quarantine of numbers
    warnings = [event["message"] for event in daemon.events(pipeline, filter="level = 'WARN'")]
    assert len(warnings) == 1
    assert "delta.enableRowTracking: this has no effect" in warnings[0]
    assert builds(daemon, pipeline)[-1]["max_workers"] == 4
    assert re.search(r"Logical cores \(threads\): \d+\n.*Default max workers: \d+", daemon.log.read_text())


def test_spark_config_sets_the_time_zone(daemon, write):
    sources = write(view("v", "SELECT hour(TIMESTAMP '2025-01-01 00:00:00Z') AS h"))
    put(
        sources.root,
        "src/config/default/global.yaml",
        "spark_config: {spark.sql.session.timeZone: Asia/Tokyo}",
    )
    daemon.define(sources).update()
    assert daemon.numbers("SELECT h FROM v") == [9]


def test_an_unchanged_bundle_is_not_built_again(daemon, write):
    sources, reader = write(NUMBERS + TOTAL), write(view("copy", "SELECT * FROM total"), "reader")
    sources.add([1])
    upstream, pipeline = daemon.define(sources), daemon.define(reader)

    def stages():
        pipeline.update()
        return [stage["name"] for stage in builds(daemon, pipeline)[-1]["stages"]]

    upstream.update()
    assert [stages(), stages()] == [STAGES, ["read"]]
    put(reader.root, "version_mappings/a.yaml", "{from: 0, to: 1, steps: []}")
    assert [stages(), stages()] == [STAGES, ["read"]]
    sources.add([2])
    upstream.update()
    assert stages() == ["read"]
    sources.file.write_text(NUMBERS + view("total", "SELECT max(n) AS most FROM numbers"))
    upstream.update()
    assert stages() == STAGES
    assert daemon.numbers("SELECT most FROM copy") == [2]


def test_a_failure_at_run_time_names_the_spec(daemon, write):
    sources = write(NUMBERS)
    sources.add([0])
    spec = """version: 1
schema: default
datasets:
  - name: checked
    type: materialized_view
    query: SELECT n FROM numbers
    expectations:
      - {name: positive, condition: n > 0, on_violation: fail_update}
"""
    put(sources.root, "dataflows/a.yaml", spec)
    pipeline = daemon.define(sources)
    assert "a.yaml:8: datasets[0].expectations[0]" in pipeline.wait(pipeline.start())["errors"][0]


def one_view(name="v", **keys):
    dataset = {"name": name, "type": "materialized_view", "query": "SELECT 1 AS n"}
    return json.dumps({"version": 1, "datasets": [dataset], **keys})


def unread(text, root):
    """From each path that `weir validate` says is not read, to whether that is only a warning."""
    found = re.findall(rf"^(warning: )?{re.escape(str(root))}/(\S+) is not read", text, re.MULTILINE)
    assert len(found) == len({path for _, path in found})
    return {path: bool(warning) for warning, path in found}


def test_no_definition_is_skipped_silently(tmp_path):
    root = tmp_path / "p"
    warned = ["dataflows/.a.yaml", ".b.sql", "src/config/global.json"]
    for name in [*warned, "dataflows/.old/a.yaml", "dataflows/.gitkeep", ".git/a.sql", "landing/.a.json"]:
        put(root, name, "?")
    put(root, "dataflows/v.json", one_view())
    for name in ("shared", "dataflows/.#v.json", "landing/b.json"):
        (root / name).symlink_to("nowhere")
    warnings = dict.fromkeys([*warned, "dataflows/.old", "shared", "dataflows/.#v.json"], True)
    assert unread(weir("validate", root).stderr, root) == warnings

    (root / "src/config/default").mkdir()
    lost = [
        "a.sql",
        "dataflows/b.yaml",
        "dataflows/team",
        "version_mappings",
        "src/config/default/global.json",
    ]
    for name in lost:
        (root / name).symlink_to("nowhere")
    os.mkfifo(root / "dataflows/pipe.yaml")
    errors = dict.fromkeys([*lost, "dataflows/pipe.yaml"], False)
    assert unread(weir("validate", root, status=1).stderr, root) == warnings | errors
    part = unread(weir("validate", root / "dataflows", status=1).stderr, root)
    assert {path for path, warns in part.items() if not warns} == set(errors) - {"a.sql"}


def test_settings_hold_for_their_spec_alone(daemon, files):
    settings = {"spark.sql.session.timeZone": "Asia/Tokyo", "pipelines.trigger.interval": "5 seconds"}
    for name, own in (("tokyo", settings), ("usual", {})):
        spec = one_view(name, settings=own).replace("1 AS n", "hour(timestamp_seconds(0)) AS n")
        put(files, f"p/dataflows/{name}.json", spec)
    graph = graph_of(daemon, files / "p")
    assert [graph[name].get("trigger_interval_ms") for name in ("tokyo", "usual")] == [5000, None]
    daemon.create("p", files / "p", {}).update()
    assert daemon.numbers("SELECT * FROM tokyo, usual") == [9, 0]

    wrong = {"spark.sql.ansi.enabled": False, "pipelines.dropInactiveTables": True, "landing": "x"}
    put(files, "p/dataflows/v.json", one_view(settings=wrong))
    errors = validate(daemon, files / "p")["errors"]
    assert [re.search(r"v\.json:1: settings\.(\S+): ", error)[1] for error in errors] == list(wrong)


def test_numbers_and_booleans_are_expressions(daemon, write):
    sources = write(NUMBERS)
    sources.add([1, 1])
    spec = """version: 1
datasets:
  - name: v
    type: materialized_view
    columns: [{name: n, type: BIGINT}, {name: five, type: INT, default: 5}]
    source: {table: numbers}
    select: [n]
    where: true
    group_by: [1]
"""
    put(sources.root, "dataflows/a.yaml", spec)
    daemon.define(sources).update()
    assert daemon.numbers("SELECT * FROM v") == [1, 5]


def test_what_yaml_does_to_sql_is_named(daemon, files):
    cases = [
        ("select: [coalesce(a, 0)]", "quote text that holds a comma"),
        ("columns: [{name: a, type: DECIMAL(10,2)}]", "quote text that holds a comma"),
        ("properties: {owners: ann, bo}", "quote text that holds a comma"),
        ("where: a = 'no #1'", "YAML ends unquoted text at ' #'"),
        ("columns: [{name: a, type: STRING, default: 2024-01-31}]", "DATE '2024-01-31'"),
        ("select: [DISTINCT a]", "select takes no DISTINCT"),
    ]
    start = "version: 1\ndatasets:\n- name: v\n  type: materialized_view\n  source: {table: t}\n  "
    for line, message in cases:
        put(files, "p/dataflows/a.yaml", start + line)
        assert message in validate(daemon, files / "p")["errors"][0]


def test_changed_mandatory_properties_reach_the_quarantine(daemon, write):
    sources = write(
        NUMBERS + view("kept (CONSTRAINT big EXPECT (n > 1) ON VIOLATION DROP ROW)", "SELECT * FROM numbers")
    )
    sources.add([1, 2])
    pipeline = daemon.define(sources)
    pipeline.update()
    put(sources.root, "src/config/default/global.json", GLOBAL)
    pipeline.update()
    for table in ("numbers_quarantine", "kept_quarantine"):
        log = sorted((daemon.data / "tables/main/default" / table / "_delta_log").glob("*.json"))
        assert '"delta.logRetentionDuration":"interval 45 days"' in log[-1].read_text()
    assert daemon.numbers("SELECT count(*) FROM kept_quarantine") == [1]


def test_a_view_over_a_table_that_was_never_built_says_so(daemon, write):
    failing = view("ratio", "SELECT 1 / n AS r FROM numbers")
    sources = write(NUMBERS + failing + "CREATE VIEW shown AS SELECT * FROM ratio;")
    sources.add([0])
    pipeline = daemon.define(sources)
    assert pipeline.wait(pipeline.start())["state"] == "FAILED"
    for name in ("shown", "ratio"):
        message = daemon.execute(f"SELECT * FROM {name}")["status"]["error"]["message"]
        assert "main.default.ratio has not been built yet" in message
