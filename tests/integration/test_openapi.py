"""openapi.yaml against the real routes. The other tests' daemon holds every reply against it."""

import re

import jsonschema
import pytest

from client import weir
from contract import DOCUMENT, OPERATIONS, check_reply
from harness.daemon import PIPELINES, STATEMENTS, Reply
from sources import NUMBERS

RUNS = "/api/{version}/jobs/runs"


def test_the_document_has_just_the_daemons_routes_and_version():
    routes = weir("serve", "--print-routes").stdout.splitlines()
    assert sorted(routes) == sorted(" ".join(route) for route in OPERATIONS)
    assert weir("--version").stdout == f"weir {DOCUMENT['info']['version']}\n"


def test_every_route_asks_for_the_token_unless_the_document_says_otherwise(daemon):
    for (method, path), operation in OPERATIONS.items():
        reply = daemon.request(method, re.sub(r"\{\w+\}", "main.js", path), token="")
        assert reply.status == (200 if operation.get("security") == [] else 401), (method, path)


def test_every_route_answers_as_described(daemon, write):
    sources = write(NUMBERS)
    sources.add([1])
    pipeline = daemon.define(sources)
    spec = daemon.call("GET", pipeline.route)["spec"]
    task = {"pipeline_task": {"pipeline_id": daemon.define(write("", "other")).id}}
    run = daemon.call("POST", "/api/2.2/jobs/runs/submit", task)
    values = {
        "pipeline_id": pipeline.id,
        "update_id": pipeline.update()["update_id"],
        "statement_id": daemon.execute("SELECT * FROM numbers")["statement_id"],
        "chunk_index": 0,
        "table": "numbers",
        "file": "main.js",
        "version": "2.2",
    }
    bodies = {
        ("POST", PIPELINES): {"name": "another", "root_path": str(sources.root)},
        ("POST", f"{PIPELINES}/validate"): {**spec, "explain": True},
        ("PUT", f"{PIPELINES}/{{pipeline_id}}"): spec,
        ("POST", f"{PIPELINES}/{{pipeline_id}}/ingest/{{table}}"): {"n": 2},
        ("POST", f"{PIPELINES}/{{pipeline_id}}/tables/{{table}}/restore"): {"version": 0, "dry_run": True},
        ("POST", STATEMENTS): {"statement": "SELECT 1 AS n"},
        ("POST", f"{RUNS}/submit"): task,
        ("GET", f"{RUNS}/get"): run,
        ("GET", f"{RUNS}/get-output"): run,
        ("POST", f"{RUNS}/cancel"): run,
    }
    for method, path in sorted(
        OPERATIONS,
        key=lambda route: ("/rotate" in route[1], route[0] == "DELETE", "/restore" not in route[1]),
    ):
        # The one never ends, and the other is always refused.
        if path.endswith(("/stream", "/run-now")):
            continue
        daemon.call(method, path.format(**values), bodies.get((method, path)))


def test_a_reply_that_strays_from_the_document_is_caught(daemon, write):
    pipeline = daemon.define(write(NUMBERS))
    update = pipeline.update()
    for stray in ({"surprise": 1}, {"state": "DONE"}, {"jobs": [{}]}):
        with pytest.raises(jsonschema.ValidationError):
            check_reply("GET", f"{pipeline.route}/updates/0", Reply(200, {"update": update | stray}))
