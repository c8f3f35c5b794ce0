"""The tests' daemon, whose every reply is held against openapi.yaml, and ways to look into it."""

import json
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from contract import check_reply
from harness import WEIR
from harness.daemon import PATIENCE_SECONDS, STATEMENTS, Daemon, Json, Pipeline, Reply
from harness.processes import arguments_of
from sources import Sources


class CheckedDaemon(Daemon):
    checks_replies = True

    def request(self, method, path, body=None, *, token=None) -> Reply:
        reply = super().request(method, path, body, token=token)
        if self.checks_replies:
            check_reply(method, path, reply)
        return reply

    def define(self, sources: Sources, settings: Json | None = None, **spec) -> Pipeline:
        return self.create(sources.name, sources.root, {"input": sources.input, **(settings or {})}, **spec)

    def execute(self, query: str, **request) -> Json:
        """Returns the statement once it has ended."""
        body = {"statement": query, "warehouse_id": "any", "wait_timeout": "0s", **request}
        statement_id = self.call("POST", STATEMENTS, body)["statement_id"]
        return self.call("GET", f"{STATEMENTS}/{statement_id}", wait=f"{PATIENCE_SECONDS - 1}s")

    def rows(self, query: str) -> list[list[str | None]]:
        statement = self.execute(query)
        assert statement["status"] == {"state": "SUCCEEDED"}
        assert statement["manifest"]["total_chunk_count"] == 1
        return statement["result"]["data_array"]

    def numbers(self, query: str) -> list[int]:
        """Every cell, row by row."""
        return [int(cell) for row in self.rows(query) for cell in row]

    def has_table(self, table: str) -> bool:
        status = self.execute(f"SELECT * FROM {table} LIMIT 1")["status"]
        assert status["state"] == "SUCCEEDED" or table.rpartition(".")[2] in status["error"]["message"]
        return status["state"] == "SUCCEEDED"

    def pages(self, path: str, key: str, **query) -> list[list[Json]]:
        """Follows next_page_token, sending it alone."""
        page = self.call("GET", path, **query)
        pages = [page[key]]
        while "next_page_token" in page:
            size = {"max_results": query["max_results"]} if "max_results" in query else {}
            page = self.call("GET", path, page_token=page["next_page_token"], **size)
            pages.append(page[key])
        return pages

    def events(self, pipeline: Pipeline, **query) -> list[Json]:
        query = {"order_by": "timestamp asc", "max_results": 250, **query}
        return [event for page in self.pages(f"{pipeline.route}/events", "events", **query) for event in page]

    def workers(self, lane: str) -> list[int]:
        return [pid for pid in self.processes()[1:] if lane in arguments_of(pid)]


def flow_states(update: Json) -> dict[str, str]:
    return {flow["name"]: flow["state"] for flow in update["flows"]}


def overlap(one: Json, other: Json) -> bool:
    return one["start_time"] < other["end_time"] and other["start_time"] < one["end_time"]


def weir(*arguments: str | Path, status: int = 0, **options) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [WEIR, *arguments], capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def query(data: Path, text: str) -> list[Json]:
    return json.loads(weir("sql", "--data", data, "--format", "json", text).stdout)


@contextmanager
def edited_state(data: Path):
    """A stopped daemon's state.db, to write to. Its pages then lose their checksums, which would not fit."""
    with closing(sqlite3.connect(data / "state.db")) as db, db:
        yield db
    content = bytearray((data / "state.db").read_bytes())
    for end in range(4096, len(content) + 1, 4096):
        content[end - 8 : end] = bytes(8)
    (data / "state.db").write_bytes(content)


def upkeep_done(pipeline: Pipeline) -> list[str]:
    """The strategy of each finished upkeep job on the pipeline's tables."""
    events = pipeline.daemon.events(pipeline, filter="event_type = 'maintenance_progress'")
    return [event["details"]["maintenance_progress"].get("strategy", "failed") for event in events]
