"""The Pipelines API."""

import stat
import uuid

import pytest

from client import CheckedDaemon
from harness.daemon import PIPELINES, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, Sources, await_jobs


@pytest.fixture
def sources(write):
    sources = write(NUMBERS + TOTAL)
    sources.add([1, 2])
    return sources


@pytest.fixture
def pipeline(daemon, sources):
    return daemon.define(sources)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One pipeline with three finished updates, for the tests that change nothing."""
    folder = tmp_path_factory.mktemp("shared")
    sources = Sources(folder / "files" / "shared", NUMBERS + TOTAL)
    with CheckedDaemon(folder / "data", "--allow-path", folder / "files") as daemon:
        pipeline = daemon.define(sources)
        for n in range(3):
            sources.add([n])
            pipeline.update()
        yield pipeline


def ids(items, key="id"):
    return [item[key] for item in items]


def assert_refused(reply, status, code):
    assert (reply.status, reply.body.get("error_code")) == (status, code), reply.body
    assert reply.body["message"]


def test_only_the_right_token_is_let_in(shared):
    daemon = shared.daemon
    assert stat.S_IMODE((daemon.data / "token").stat().st_mode) == 0o600
    for token in ("", "wrong", daemon.token[:-1], daemon.token + "0"):
        assert_refused(daemon.request("GET", PIPELINES, token=token), 401, "UNAUTHENTICATED")
    assert daemon.request("GET", "/healthz", token="").status == 200


def test_a_pipeline_is_created_read_and_edited_and_outlasts_a_restart(daemon, sources):
    pipeline = daemon.define(sources, tags={"team": "data"}, photon=True)
    info = daemon.call("GET", pipeline.route)
    assert (info["name"], info["state"], info["latest_updates"]) == ("demo", "IDLE", [])
    assert (info["spec"]["tags"], info["spec"]["photon"]) == ({"team": "data"}, True)
    assert daemon.call("GET", f"{PIPELINES}/demo") == info

    edit = {
        **info["spec"],
        "name": "renamed",
        "schema": "other",
        "expected_last_modified": info["last_modified"],
    }
    daemon.call("PUT", pipeline.route, edit)
    assert_refused(daemon.request("PUT", pipeline.route, edit), 409, "RESOURCE_CONFLICT")
    token = daemon.token
    daemon.stop()
    daemon.start()
    assert daemon.token == token
    assert daemon.call("GET", pipeline.route)["name"] == "renamed"
    pipeline.update()
    assert daemon.numbers("SELECT * FROM main.other.total") == [2, 3]
    assert (daemon.data / "tables" / "main" / "other" / "total" / "_delta_log").is_dir()


def test_names_are_unique_unless_asked_otherwise_and_a_dry_run_stores_nothing(daemon, sources, pipeline):
    spec = {"name": "demo", "root_path": str(sources.root)}
    assert_refused(daemon.request("POST", PIPELINES, spec), 409, "RESOURCE_CONFLICT")
    dry = daemon.call("POST", PIPELINES, {**spec, "name": "dry", "dry_run": True})
    assert dry["effective_settings"]["name"] == "dry"
    twin = daemon.call("POST", PIPELINES, {**spec, "allow_duplicate_names": True})["pipeline_id"]
    assert ids(daemon.call("GET", PIPELINES)["statuses"], "pipeline_id") == sorted([pipeline.id, twin])


def test_pipelines_are_paged_ordered_and_filtered(daemon, sources):
    names = [f"{kind}-{n}" for kind in ("daily", "hourly") for n in range(3)]
    for name in names:
        daemon.create(name, sources.root)
    pages = daemon.pages(PIPELINES, "statuses", max_results=4, order_by="name desc")
    assert [ids(page, "name") for page in pages] == [names[:1:-1], names[1::-1]]
    pages = daemon.pages(
        PIPELINES, "statuses", max_results=1, order_by="name asc", filter="name LIKE '%our%'"
    )
    assert [ids(page, "name") for page in pages] == [[name] for name in names[3:]]


def test_deleting_keeps_the_tables_for_another_pipeline_to_take_over(daemon, sources, pipeline):
    pipeline.update()
    daemon.call("DELETE", pipeline.route)
    assert_refused(daemon.request("GET", pipeline.route), 404, "RESOURCE_DOES_NOT_EXIST")
    assert daemon.numbers("SELECT * FROM total") == [2, 3]
    sources.add([3])
    daemon.define(sources).update()
    assert daemon.numbers("SELECT * FROM total") == [3, 6]


def test_deleting_drops_the_tables_when_asked_and_only_its_own(daemon, write, pipeline):
    pipeline.update()
    daemon.define(write("CREATE MATERIALIZED VIEW kept AS SELECT 1 AS n", "other")).update()
    daemon.call("DELETE", pipeline.route, drop_tables="true")
    assert [daemon.has_table(table) for table in ("numbers", "total", "kept")] == [False, False, True]
    tables = daemon.data / "tables" / "main" / "default"
    wait_for(lambda: [table.name for table in tables.iterdir()] == ["kept"], "the folders to go")


def test_an_active_update_refuses_another_and_ends_with_its_pipeline(daemon, write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "endless", "RUNNING")
    assert pipeline.get(update_id, wait="50ms")["state"] == "RUNNING"

    refusal = daemon.request("POST", f"{pipeline.route}/updates")
    assert_refused(refusal, 409, "RESOURCE_CONFLICT")
    assert (
        refusal.body["message"]
        == f"An active update '{update_id}' already exists for pipeline '{pipeline.id}'."
    )
    daemon.call("DELETE", pipeline.route)
    wait_for(lambda: not daemon.workers("heavy"), "the job to end")


def test_one_wait_brings_the_finished_update(pipeline):
    update = pipeline.get(pipeline.start(), wait="100s")
    assert (update["state"], update["cause"]) == ("COMPLETED", "API_CALL")
    assert [(flow["name"], flow["rows_out"], flow["progress"]) for flow in update["flows"]] == [
        ("numbers", 2, 1),
        ("total", 1, 1),
    ]


def test_stopping_an_idle_pipeline_changes_nothing(shared):
    before = shared.daemon.call("GET", shared.route)
    shared.stop()
    assert shared.daemon.call("GET", shared.route) == before


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"configuraton": {}}, "Did you mean 'configuration'?"),
        ({"config": {}}, "Did you mean 'configuration'?"),
        ({"Schema": "a"}, "Did you mean 'schema'?"),
        ({"rootPath": "a"}, "Did you mean 'root_path'?"),
        ({"dryrun": True}, "Did you mean 'dry_run'?"),
        ({"name": " \t\u00a0"}, "blank"),
        ({"catalog": "a b"}, "cannot name a catalog"),
        ({"schema": "a.b"}, "cannot name a schema"),
        ({"target": ".."}, "cannot name a schema"),
    ],
)
def test_a_slip_in_a_spec_is_refused(shared, members, message):
    for method, route in (("POST", PIPELINES), ("PUT", shared.route), ("POST", f"{PIPELINES}/validate")):
        reply = shared.daemon.request(method, route, {"name": "slip", **members})
        assert_refused(reply, 400, "INVALID_PARAMETER_VALUE")
        assert message in reply.body["message"]


def test_databricks_own_fields_are_not_taken_for_slips(shared):
    names = (
        "budget_policy_id channel clusters deployment edition environment photon serverless usage_policy_id"
    )
    spec = {"name": "echo", "schema": "", **dict.fromkeys(names.split(), "kept")}
    assert shared.daemon.call("POST", PIPELINES, {**spec, "dry_run": True})["effective_settings"] == spec


@pytest.mark.parametrize(
    ("method", "tail", "message"),
    [
        ("DELETE", "?drop_table=true", "Did you mean 'drop_tables'?"),
        ("DELETE", "?purge=true", "This route takes drop_tables, force."),
        ("GET", "?wait=1s", "This route takes no arguments."),
        ("GET", "/events?maxResults=1", "Did you mean 'max_results'?"),
        ("POST", "/updates?fullrefresh=true", "Did you mean 'full_refresh'?"),
    ],
)
def test_an_unknown_argument_is_refused_and_changes_nothing(shared, method, tail, message):
    before = shared.daemon.call("GET", shared.route)
    reply = shared.daemon.request(method, shared.route + tail)
    assert_refused(reply, 400, "INVALID_PARAMETER_VALUE")
    assert message in reply.body["message"]
    assert shared.daemon.call("GET", shared.route) == before


def test_updates_are_listed_newest_first(shared):
    daemon, route = shared.daemon, f"{shared.route}/updates"
    updates = daemon.call("GET", route)["updates"]
    newest, middle, oldest = ids(updates, "update_id")
    assert ids(updates, "creation_time") == sorted(ids(updates, "creation_time"), reverse=True)
    assert ids(daemon.call("GET", shared.route)["latest_updates"], "update_id") == [newest, middle, oldest]
    pages = daemon.pages(route, "updates", max_results=2)
    assert [ids(page, "update_id") for page in pages] == [[newest, middle], [oldest]]
    assert ids(daemon.call("GET", route, until_update_id=middle)["updates"], "update_id") == [middle, oldest]


def test_events_are_paged_both_ways(shared):
    daemon, route = shared.daemon, f"{shared.route}/events"
    events = daemon.events(shared)
    assert len(set(ids(events))) == len(events) > 25
    assert ids(events, "timestamp") == sorted(ids(events, "timestamp"))
    assert daemon.events(shared, max_results=7) == events
    assert daemon.events(shared, max_results=7, order_by="timestamp desc") == events[::-1]
    first = daemon.call("GET", route)
    assert first["events"] == events[::-1][:25]
    second = daemon.call("GET", route, page_token=first["next_page_token"])
    assert daemon.call("GET", route, page_token=second["prev_page_token"])["events"] == first["events"]


def test_events_are_filtered(shared):
    events = shared.daemon.events(shared)
    middle = events[len(events) // 2]
    update_id, time = middle["origin"]["update_id"], middle["timestamp"]
    filters = {
        f"id='{middle['id']}'": lambda event: event == middle,
        f"update_id = '{update_id}'": lambda event: event["origin"].get("update_id") == update_id,
        f"timestamp > '{time}'": lambda event: event["timestamp"] > time,
        f"timestamp<='{time}' AND level in ('INFO','WARN')": lambda event: event["timestamp"] <= time,
        "event_type = 'create_update'": lambda event: event["event_type"] == "create_update",
        "level='ERROR'": lambda _: False,
    }
    for text, keeps in filters.items():
        assert shared.daemon.events(shared, filter=text, max_results=4) == list(filter(keeps, events)), text


def test_events_tell_an_updates_states_in_order(shared):
    first = shared.daemon.call("GET", f"{shared.route}/updates")["updates"][-1]["update_id"]
    events = shared.daemon.events(shared, filter=f"update_id='{first}' AND event_type='update_progress'")
    states = [event["details"]["update_progress"]["state"] for event in events]
    assert states[-4:] == ["INITIALIZING", "SETTING_UP_TABLES", "RUNNING", "COMPLETED"]
    assert all(state in event["message"] for state, event in zip(states, events, strict=True))


BAD_ARGUMENTS = [
    ("POST", "", b"{"),
    ("POST", "", b"[]"),
    ("POST", "", b'{"name": "x"} trailing'),
    ("POST", "", b'{"name": "\xff", "root_path": "/x"}'),
    ("POST", "", {"root_path": "/x"}),
    ("POST", "", {"name": 5, "root_path": "/x"}),
    ("POST", "", {"name": "x", "libraries": "a.sql"}),
    ("POST", "", {"name": "x", "root_path": "/x", "configuration": {"key": []}}),
    ("POST", "", {"name": "x", "root_path": "/x", "schema": "a", "target": "b"}),
    ("GET", "?max_results=101", None),
    ("GET", "?max_results=few", None),
    ("GET", "?order_by=colour", None),
    ("GET", "?filter=name", None),
    ("GET", "?page_token=made-up", None),
    ("POST", "/shared/updates", {"full_refresh": "perhaps"}),
    ("POST", "/shared/updates", {"refresh_selection": "total"}),
    ("POST", "/shared/updates", {"full_refresh": True, "refresh_selection": ["total"]}),
    ("POST", "/shared/updates", {"ful_refresh": True}),
    ("GET", "/shared/events?filter=colour%3D'red'", None),
    ("GET", "/shared/events?filter=timestamp%3E'noon'", None),
    ("GET", "/shared/events?order_by=level", None),
    ("DELETE", "/shared?drop_tables=perhaps", None),
]


@pytest.mark.parametrize(("method", "path", "body"), BAD_ARGUMENTS, ids=str)
def test_a_bad_argument_gets_a_400(shared, method, path, body):
    assert_refused(shared.daemon.request(method, PIPELINES + path, body), 400, "INVALID_PARAMETER_VALUE")


def test_other_bad_requests_get_their_4xx(shared):
    request, unknown = shared.daemon.request, uuid.uuid4()
    missing = request("POST", f"{PIPELINES}/{unknown}/updates")
    assert_refused(missing, 404, "RESOURCE_DOES_NOT_EXIST")
    assert "was not found" in missing.body["message"]
    assert_refused(request("GET", f"{shared.route}/updates/{unknown}"), 404, "RESOURCE_DOES_NOT_EXIST")
    assert_refused(request("GET", "/api/2.0/clusters/list"), 404, "ENDPOINT_NOT_FOUND")
    assert_refused(request("PATCH", shared.route), 405, "METHOD_NOT_ALLOWED")
    update_id = shared.daemon.call("GET", shared.route)["latest_updates"][0]["update_id"]
    assert_refused(
        request("GET", f"{shared.route}/updates/{update_id}?wait=soon"), 400, "INVALID_PARAMETER_VALUE"
    )
