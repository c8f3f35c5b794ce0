"""Webhooks, against a receiver on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.daemon import PATIENCE_SECONDS, PIPELINES, DaemonError, wait_for
from sources import view

GOOD = view("one", "SELECT 1 AS n")


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.calls.append({"path": self.path, "key": self.headers["Idempotency-Key"], **body})
        self.server.may_answer.wait(PATIENCE_SECONDS)
        self.send_response(status)
        self.send_header("Location", f"{self.server.url}/hooks/moved")
        self.end_headers()
        self.wfile.write(b"thanks")


class Receiver(ThreadingHTTPServer):
    """Answers with each of `statuses`, and then with 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Hook)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.statuses, self.may_answer = [], [], threading.Event()
        self.may_answer.set()

    def await_calls(self, count):
        wait_for(lambda: len(self.calls) >= count, f"{count} calls")
        return self.calls


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def daemon(serve, receiver):
    return serve("--allow-webhook", f"{receiver.url}/hooks")


def notify(url, *alerts):
    return [{"alerts": list(alerts or ["on-update-success"]), "webhook_urls": [url]}]


def await_delivery(daemon):
    wait_for(
        lambda: "\nweir_webhook_waiting_calls 0\n" in daemon.call("GET", "/metrics")["text/plain"], "no calls"
    )


def warnings(pipeline):
    events = pipeline.daemon.events(pipeline, filter="event_type = 'webhook_progress'")
    return [event["message"] for event in events]


def test_each_url_hears_of_what_it_asks_for(daemon, write, receiver):
    sources = write(GOOD)
    failures = notify(
        f"{receiver.url}/hooks/bad", "on-update-failure", "on-update-fatal-failure", "on-flow-failure"
    )
    pipeline = daemon.define(sources, notifications=notify(f"{receiver.url}/hooks?good") + failures)
    pipeline.update(validate_only=True)
    good = pipeline.update()["update_id"]
    await_delivery(daemon)
    sources.file.write_text(view("one", "SELECT CAST('many' AS INT) AS n"))
    bad = pipeline.wait(pipeline.start())
    await_delivery(daemon)
    assert [(call["path"], call["alert"], call["update_id"]) for call in receiver.calls] == [
        ("/hooks?good", "on-update-success", good),
        ("/hooks/bad", "on-flow-failure", bad["update_id"]),
        ("/hooks/bad", "on-update-fatal-failure", bad["update_id"]),
    ]
    assert (receiver.calls[-1]["state"], receiver.calls[-1]["errors"]) == ("FAILED", bad["errors"])


def test_calls_are_retried_in_order_and_survive_a_crash_and_a_silent_receiver(daemon, write, receiver):
    receiver.may_answer.clear()
    receiver.statuses = [200, 503]
    pipeline = daemon.define(write(GOOD), notifications=notify(f"{receiver.url}/hooks/secret"))
    first = pipeline.update()["update_id"]
    receiver.await_calls(1)
    second = pipeline.update()["update_id"]
    daemon.kill()
    receiver.may_answer.set()
    daemon.start()
    await_delivery(daemon)
    assert [call["update_id"] for call in receiver.calls] == [first, first, first, second]
    assert len({call["key"] for call in receiver.calls}) == 2
    [warning] = warnings(pipeline)
    assert ("503" in warning, "secret" in warning + daemon.log.read_text().replace(str(daemon.data), "")) == (
        True,
        False,
    )


def test_a_redirect_is_not_followed(daemon, write, receiver):
    receiver.statuses = [307]
    pipeline = daemon.define(write(GOOD), notifications=notify(f"{receiver.url}/hooks"))
    pipeline.update()
    await_delivery(daemon)
    assert [call["path"] for call in receiver.calls] == ["/hooks"]
    assert "DROPPED: it answered 307" in warnings(pipeline)[0]


def test_only_what_the_operator_allows_is_called(daemon, write, receiver):
    host = receiver.url.removeprefix("http://")
    paths = (
        "",
        "/hooks-too",
        "/hooks/../admin",
        "/hooks/%2e%2e/admin",
        "/hooks%2fx",
        "/admin?/hooks",
        "/x#/hooks",
    )
    refused = [receiver.url + path for path in paths]
    refused += [
        f"https://{host}/hooks",
        f"ftp://{host}/hooks",
        f"{host}/hooks",
        f"http://{host}@{host}/hooks",
    ]
    for url in refused:
        reply = daemon.request(
            "POST", PIPELINES, {"name": "p", "dry_run": True, "notifications": notify(url)}
        )
        assert (reply.status, "webhook" in reply.body["message"]) == (400, True), url
    pipeline = daemon.define(write(GOOD), notifications=notify(f"HTTP://{host}/hooks/a"))

    assert daemon.stop() == 0
    daemon.options = daemon.options[:-2]
    daemon.start()
    with pytest.raises(DaemonError, match="--allow-webhook"):
        daemon.define(write(GOOD, "other"), notifications=notify(f"{receiver.url}/hooks"))
    pipeline.update()
    await_delivery(daemon)
    assert (receiver.calls, "--allow-webhook" in warnings(pipeline)[0]) == ([], True)


def test_another_port_is_another_destination(daemon):
    with Receiver() as other, pytest.raises(DaemonError, match="--allow-webhook"):
        daemon.call(
            "POST", PIPELINES, {"name": "p", "dry_run": True, "notifications": notify(f"{other.url}/hooks")}
        )


def test_the_read_only_token_does_not_learn_the_urls(daemon, write, receiver, data):
    pipeline = daemon.define(write(GOOD), notifications=notify(f"{receiver.url}/hooks/secret"))
    update_id = pipeline.update()["update_id"]
    for path in (pipeline.route, f"{pipeline.route}/updates", f"{pipeline.route}/updates/{update_id}"):
        assert "secret" in json.dumps(daemon.call("GET", path))
        shown = json.dumps(daemon.request("GET", path, token=(data / "read-token").read_text().strip()).body)
        assert '"webhook_urls": ["hidden"]' in shown
        assert "secret" not in shown
