"""A real `weir serve` on a loopback port, and its REST API."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlencode, urlsplit

from harness import WEIR
from harness.processes import children_of

PIPELINES = "/api/2.0/pipelines"
STATEMENTS = "/api/2.0/sql/statements"
# Generous, for a loaded machine: it only decides how long a failure takes to show.
PATIENCE_SECONDS = 120

Json = dict[str, Any]
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


class DaemonError(Exception):
    pass


@dataclass
class Reply:
    status: int
    body: Json  # what is not JSON stands under its content type


class Daemon:
    """Runs from `with` to its end. It can be stopped or killed and started again in between."""

    def __init__(self, data: Path, *options: str | Path, environment: dict[str, str] | None = None) -> None:
        self.data = data
        self.environment = environment or {}
        self.options = options
        self.log = data.with_name(data.name + ".log")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        (self.data / "address").unlink(missing_ok=True)
        command: list[str | Path] = [WEIR, "serve", "--data", self.data, "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, *self.options], stdout=log, stderr=log, env=os.environ | self.environment
            )
        try:
            self.address = wait_for(self._announced_address, "the daemon to listen")
        except BaseException:
            self.kill()
            raise
        self.token = (self.data / "token").read_text().strip()

    def _announced_address(self) -> str | None:
        if self.process.poll() is not None:
            raise DaemonError(f"the daemon exited with {self.process.returncode}: {self.log.read_text()}")
        address = self.data / "address"
        return address.read_text().strip() if address.exists() else None

    def stop(self) -> int:
        """Sends SIGTERM and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def processes(self) -> list[int]:
        """The daemon's process id, and then its workers'."""
        return [self.process.pid, *children_of(self.process.pid)]

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        token: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        """Sends the daemon's own token unless given another, or "" for none."""
        token = self.token if token is None else token
        own = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        with closing(HTTPConnection(urlsplit(self.address).netloc, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, content, {**own, **(headers or {})})
            response = connection.getresponse()
            kind, text = response.headers.get_content_type(), response.read().decode()
            return Reply(response.status, json.loads(text) if kind == "application/json" else {kind: text})

    def call(self, method: str, path: str, body: Json | None = None, **query: object) -> Json:
        """Returns the reply's body, and raises unless its status is 200."""
        reply = self.request(method, f"{path}?{urlencode(query)}" if query else path, body)
        if reply.status != 200:
            raise DaemonError(f"{method} {path}: {reply.status} {reply.body}")
        return reply.body

    def create(
        self, name: str, root: Path, configuration: dict[str, object] | None = None, **spec: object
    ) -> "Pipeline":
        settings = {key: str(value) for key, value in (configuration or {}).items()}
        body = {"name": name, "root_path": str(root), "configuration": settings, **spec}
        return Pipeline(self, self.call("POST", PIPELINES, body)["pipeline_id"])


@dataclass
class Pipeline:
    daemon: Daemon
    id: str

    @property
    def route(self) -> str:
        return f"{PIPELINES}/{self.id}"

    def start(self, **request: object) -> str:
        """Starts an update and returns its id."""
        return str(self.daemon.call("POST", f"{self.route}/updates", request)["update_id"])

    def get(self, update_id: str, **query: object) -> Json:
        update: Json = self.daemon.call("GET", f"{self.route}/updates/{update_id}", None, **query)["update"]
        return update

    def wait(self, update_id: str, minutes: int = 60) -> Json:
        """Returns the update once it has ended, well or badly."""
        for _ in range(minutes):
            update = self.get(update_id, wait="60s")
            if update["state"] in ("COMPLETED", "FAILED", "CANCELED"):
                return update
        raise TimeoutError(f"the update did not end: {update}")

    def update(self, **request: object) -> Json:
        """Runs an update, and raises unless it completes."""
        update = self.wait(self.start(**request))
        if update["state"] != "COMPLETED":
            raise DaemonError(f"the update ended {update['state']}:\n" + "\n".join(update.get("errors", [])))
        return update

    def stop(self) -> None:
        self.daemon.call("POST", f"{self.route}/stop")
