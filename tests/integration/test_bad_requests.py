"""Every route of openapi.yaml under malformed, oversized, deeply nested and slow requests."""

import json
import re
import resource
import socket
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from client import CheckedDaemon, query
from contract import DOCUMENT, OPERATIONS
from harness.daemon import PATIENCE_SECONDS, PIPELINES, STATEMENTS, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, Sources

MIB = 1 << 20
CONNECTIONS = 2000
PEAK_BYTES = 256 * MIB
GUARDED = [route for route, operation in OPERATIONS.items() if operation.get("security") != []]
PUSH = "POST", PIPELINES + "/{pipeline_id}/ingest/{table}"


def connect(daemon, request=b""):
    link = socket.socket()
    link.settimeout(PATIENCE_SECONDS)
    # So that the kernel does not take a reply that the test leaves unread.
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    link.connect(("127.0.0.1", urlsplit(daemon.address).port))
    with suppress(ConnectionError):
        link.sendall(request)
    return link


def head(daemon, method, target, *headers):
    lines = [f"{method} {target} HTTP/1.1", f"Authorization: Bearer {daemon.token}", *headers, "", ""]
    return "\r\n".join(lines).encode("latin-1")


def read_head(link):
    response = HTTPResponse(link)
    response.begin()
    return response


def status_for(daemon, request):
    """None if the daemon hangs up."""
    with closing(connect(daemon, request)) as link, suppress(ConnectionError):
        # Less than the daemon's patience, so that its hanging up is not taken for a refusal.
        link.settimeout(25)
        return read_head(link).status
    return None


def is_closed(link):
    link.setblocking(False)
    try:
        while link.recv(MIB):
            pass
    except BlockingIOError:
        return False
    except ConnectionError:
        pass
    return True


def assert_well(daemon):
    assert daemon.numbers("SELECT 7") == [7]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())
    assert int(peak[1]) * 1024 < PEAK_BYTES


class Subject:
    """A daemon in which everything that a path can name exists."""

    def __init__(self, daemon, folder):
        self.daemon = daemon
        self.pipeline = daemon.define(Sources(folder / "files" / "p", NUMBERS))
        self.segments = {
            "pipeline_id": "p",
            "table": "numbers",
            "update_id": self.pipeline.update()["update_id"],
            "statement_id": daemon.execute("SELECT 1")["statement_id"],
            "version": "2.1",
            "chunk_index": "0",
            "file": "main.js",
        }

    def target(self, route, **segments):
        return route[1].format(**self.segments | segments)

    def assert_refused(self, route, body=None, *, tail="", statuses=(400,), **segments):
        reply = self.daemon.request(route[0], self.target(route, **segments) + tail, body)
        assert reply.status in statuses, (route, tail[:200], str(body)[:200], segments, reply)
        assert 0 < len(reply.body["message"]) <= 8192


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subject")
    (folder / "files").mkdir()
    with CheckedDaemon(folder / "data", "--allow-path", folder / "files") as daemon:
        yield Subject(daemon, folder)
        assert_well(daemon)
        assert daemon.stop() == 0


@pytest.fixture(scope="module", autouse=True)
def dawdlers(subject):
    """Clients of every route that are never done. The other tests run while their time runs out."""
    daemon, done = subject.daemon, threading.Event()
    silent, trickling = [connect(daemon)], []
    for route in OPERATIONS:
        start = head(daemon, route[0], subject.target(route), "Content-Length: 9999")
        silent.append(connect(daemon, start))
        trickling += [connect(daemon, start), connect(daemon, start[:-2] + b"X-Slow: ")]

    def trickle():
        while not done.wait(0.5):
            for link in trickling:
                with suppress(OSError):
                    link.send(b" ")

    thread = threading.Thread(target=trickle)
    thread.start()
    yield silent + trickling
    done.set()
    thread.join()
    for link in silent + trickling:
        link.close()


@pytest.fixture
def links():
    """Closes the sockets that it is given, of which there may be many."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        yield stack.enter_context


BAD_BODIES = [
    b"{",
    b"[]",
    b"7",
    b'{"a": "\0"}',
    b"\xff\xfe{\0}\0",
    b"[" * MIB,
]
# A push keeps these for the quarantine.
BAD_JSON = [
    b'{"a": 1} {}',
    b'{"a": 1, "a": 2}',
    b'{"a": "\xc0\xaf"}',
    b'{"a": "\\u0000"}',
    b'{"a": "\\ud800"}',
    b'{"a":' * 33 + b"1" + b"}" * 33,
    json.dumps({"a": [[0] * 10_000] * 21}).encode(),
    json.dumps({"a": [0] * 10_001}).encode(),
    json.dumps(dict.fromkeys(range(10_001), 0)).encode(),
]


def test_malformed_and_deep_bodies(subject):
    for route in GUARDED:
        for body in BAD_BODIES + (BAD_JSON if route != PUSH else []):
            subject.assert_refused(route, body)


def test_malformed_queries_and_headers(subject):
    for route in OPERATIONS:
        for tail in ("?a=%", "?a=%00", "?%ff=1", "?" + "a=1&" * 101, "?" + "a&" * 5000):
            subject.assert_refused(route, tail=tail)
        for key in ("k" * 256, "\xe9"):
            request = head(subject.daemon, route[0], subject.target(route), f"Idempotency-Key: {key}")
            assert status_for(subject.daemon, request) == 400


def test_malformed_path_segments(subject):
    for route in OPERATIONS:
        for name in re.findall(r"\{(\w+)\}", route[1]):
            for value in (
                "%00",
                "%ff",
                "%",
                "..",
                "..%2F..%2Ftoken",
                "-1",
                "9" * 30,
                "x" * 20_000,
                "%25s%25n",
            ):
                subject.assert_refused(route, statuses=(400, 404), **{name: value})


def test_oversized_requests(subject):
    daemon = subject.daemon
    for route in OPERATIONS:
        start = daemon, route[0], subject.target(route)
        assert status_for(daemon, head(*start, f"Content-Length: {1 << 40}")) == 413
        assert status_for(daemon, head(*start, f"Content-Length: {17 * MIB}", "Expect: 100-continue")) == 413
        assert status_for(daemon, head(*start, *["a: b"] * 2000)) in (431, None)
        assert status_for(daemon, head(*start, "Cookie: " + "a=b;" * 5000)) in (431, None)
        assert status_for(daemon, head(*start, "X-Long: " + "x" * 33_000)) in (431, None)
        assert status_for(daemon, head(daemon, route[0], start[2] + "?" + "x" * 33_000)) in (414, None)
    for route in GUARDED:
        size = (16 if route in (PUSH, ("POST", STATEMENTS)) else 4) * MIB + 1
        start = head(daemon, route[0], subject.target(route), "Transfer-Encoding: chunked")
        assert status_for(daemon, start + b"%x\r\n%s\r\n0\r\n\r\n" % (size, b" " * size)) == 413


def test_malformed_http(subject):
    daemon = subject.daemon
    for route in OPERATIONS:
        start = daemon, route[0], subject.target(route)
        for request in (
            head(*start, "Content-Length: -1"),
            head(*start, "Content-Length: " + "9" * 30),
            head(*start, "Content-Length: 1x"),
            head(*start, "Transfer-Encoding: chunked") + b"no\r\n",
            head(*start, "Transfer-Encoding: chunked") + b"f" * 30 + b"\r\n",
            head(*start, "no colon"),
            head(daemon, route[0], start[2] + "\0x"),
            head(*start).replace(b"HTTP/1.1", b"HTTP/9.9"),
        ):
            assert status_for(daemon, request) in (400, 413, 505, None), request
    for request in (b"GET\r\n\r\n", bytes(range(255, -1, -1)) + b"\r\n\r\n"):
        assert status_for(daemon, request) in (400, 401, None), request


def resolved(item):
    if "$ref" not in item:
        return item
    _, _, section, name = item["$ref"].split("/")
    named = resolved(DOCUMENT["components"][section][name])
    return named | {"properties": named.get("properties", {}) | item.get("properties", {})}


WRONG_VALUES = {
    "string": [7, True, ["a"], {"a": "b"}],
    "boolean": [7, "perhaps", [True], {"a": True}],
    "integer": [1.5, "1e3", "9" * 30, True, [1], {"a": 1}],
    "array": [7, True, "a", {"a": "b"}],
    "object": [7, True, "a", ["a"]],
}
# What a body needs beside the member that is wrong.
FILLING = {
    "name": "new",
    "statement": "SELECT 1",
    "pipeline_id": "p",
    "pipeline_task": {"pipeline_id": "p"},
    "alerts": ["on-update-success"],
    "task_key": "a",
    "version": 0,
}


def wrong_values(schema):
    """Values that are of the wrong type in one place, for each place that the schema has."""
    schema = resolved(schema)
    yield from WRONG_VALUES[schema.get("type", "string")]
    if "items" in schema:
        yield from ([value] for value in wrong_values(schema["items"]))
    if isinstance(schema.get("additionalProperties"), dict):
        yield from ({"key": value} for value in wrong_values(schema["additionalProperties"]))
    members = schema.get("properties", {})
    for name, member in members.items():
        rivals = {"tasks": "pipeline_task", "time": "version"}
        rest = {key: FILLING[key] for key in members if key in FILLING and key != rivals.get(name)}
        yield from (rest | {name: value} for value in wrong_values(member))


def test_a_wrong_type_in_every_member(subject):
    tried = 0
    for route, operation in OPERATIONS.items():
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        for value in wrong_values(content["schema"]) if content else ():
            subject.assert_refused(route, json.dumps(value).encode())
            tried += 1
    assert tried > 500


def test_wrong_and_huge_values_in_every_query_argument(subject):
    for route, operation in OPERATIONS.items():
        for parameter in map(resolved, operation.get("parameters", [])):
            name = parameter["name"]
            if parameter["in"] != "query" or name.startswith("include_"):
                continue
            for value in ("'(", "9" * 30, "1e999", "9" * 30 + "s", "é" * 4000):
                subject.assert_refused(route, tail=f"?{name}={quote(value)}", statuses=(400, 404))
            for value in ("1e999", "-1e999", '{"a": 1}', "[[]]"):
                subject.assert_refused(route, f'{{"{name}": {value}}}'.encode())


def test_an_error_quotes_little_of_a_long_value(subject):
    subject.assert_refused(("POST", STATEMENTS), {"statement": "SELECT 1", "format": "x" * (8 * MIB)})


def test_idle_connections_give_way(daemon, links):
    idle = [links(connect(daemon, b"GET /" * (number % 2))) for number in range(CONNECTIONS + 100)]
    assert_well(daemon)
    closed = [is_closed(link) for link in idle]
    assert all(closed[:100])
    assert not any(closed[200:])


def test_abandoned_waits_give_way(daemon, write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    wait = head(daemon, "GET", f"{pipeline.route}/updates/{pipeline.start()}?wait=3600s")
    with closing(connect(daemon, wait)) as first:
        for _ in range(CONNECTIONS + 100):
            connect(daemon, wait).close()
        assert "end_time" not in json.load(read_head(first))["update"]
    pipeline.stop()
    assert_well(daemon)


def test_unfinished_bodies_share_a_bounded_memory(daemon, links):
    start = head(daemon, "POST", PIPELINES, f"Content-Length: {4 * MIB}") + b" " * (4 * MIB - 1)
    senders = [links(connect(daemon, start)) for _ in range(80)]
    assert_well(daemon)
    for link in senders:
        link.send(b" ")
    replies = [read_head(link) for link in senders]
    assert {(reply.status, reply.headers["Retry-After"]) for reply in replies} == {(400, None), (429, "1")}
    assert daemon.request("POST", PIPELINES, b" " * 4 * MIB).status == 400


def test_waiting_requests_do_not_keep_their_values(daemon, write, links):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    body = json.dumps({"pipeline_id": [[0] * 10_000] * 19}).encode()
    target = f"{pipeline.route}/updates/{pipeline.start()}?wait=3600s"
    request = head(daemon, "GET", target, f"Content-Length: {len(body)}") + body
    waiting = [links(connect(daemon, request)) for _ in range(30)]
    assert_well(daemon)
    pipeline.stop()
    assert {read_head(link).status for link in waiting} == {200}


def test_unread_replies_share_a_bounded_memory(daemon, data, links):
    large = "SELECT repeat('x', 8000000) AS x"
    target = f"{STATEMENTS}/{daemon.execute(large)['statement_id']}"
    readers = [links(connect(daemon, head(daemon, "GET", target))) for _ in range(40)]
    replies = [read_head(link) for link in readers]
    assert {reply.status for reply in replies} == {200, 429}
    assert_well(daemon)
    assert daemon.request("GET", "/dashboard/main.js", token="").status == 200

    # A command tries again until there is room.
    threading.Timer(0.5, lambda: [item.close() for item in replies + readers]).start()
    assert len(query(data, large)[0]["x"]) == 8_000_000


def test_the_pages_of_a_large_pipeline_end_early(daemon, write):
    pipeline = daemon.define(write(NUMBERS), notes=[[0] * 10_000] * 10)
    ids = [pipeline.update(validate_only=True)["update_id"] for _ in range(5)]
    pages = daemon.pages(f"{pipeline.route}/updates", "updates", max_results=100)
    assert [len(page) for page in pages] == [2, 2, 1]
    assert [update["update_id"] for page in pages for update in page] == ids[::-1]
    assert_well(daemon)


def test_a_page_of_long_events_ends_early(daemon, write):
    pipeline = daemon.define(write(NUMBERS))
    for _ in range(5):
        pipeline.wait(pipeline.start(refresh_selection=["x" * 4_000_000]))
    pages = daemon.pages(f"{pipeline.route}/events", "events", max_results=1000)
    assert len(pages) > 1
    one_by_one = daemon.pages(f"{pipeline.route}/events", "events", max_results=1)
    assert [event["id"] for page in pages for event in page] == [page[0]["id"] for page in one_by_one]


def test_libraries_that_would_take_long_to_find(subject):
    for paths in (["{a,b}" * 12] * 1000, ["a/../" * 100_000]):
        spec = {"libraries": [{"glob": {"include": path}} for path in paths]}
        errors = subject.daemon.call("POST", f"{PIPELINES}/validate", spec)["errors"]
        assert "the libraries may make 10000 paths" in errors[-1]


def test_slow_and_silent_clients_are_hung_up_on(dawdlers):
    wait_for(lambda: all(is_closed(link) for link in dawdlers), "the daemon to hang up")
