"""The same requests, made through the API or through the command line."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import WEIR
from harness.daemon import PIPELINES, STATEMENTS, Daemon, DaemonError, Json, Pipeline

PUSH_BYTES = 4 * 2**20


def weir(*arguments: object) -> bytes:
    done = subprocess.run([WEIR, *map(str, arguments)], capture_output=True, check=False)
    if done.returncode:
        raise DaemonError(f"weir {arguments[0]}: {done.stderr.decode()}")
    return done.stdout


class Api:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon

    def _get(self, path: str, **query: object) -> Json:
        return self.daemon.call("GET", PIPELINES + path, None, **query)

    def pages(self, path: str, member: str, size: int) -> Iterator[Json]:
        page = self._get(path, max_results=size)
        yield from page.get(member, [])
        while token := page.get("next_page_token"):
            page = self._get(path, max_results=size, page_token=token)
            yield from page.get(member, [])

    def deploy(self, name: str, sources: Path) -> None:
        self.daemon.create(name, sources, schema=name)

    def update(self, name: str, *, full_refresh: bool = False) -> None:
        Pipeline(self.daemon, name).update(full_refresh=full_refresh)

    def validate(self, sources: Path, *, explain: bool = False) -> None:
        self.daemon.call("POST", f"{PIPELINES}/validate", {"root_path": str(sources), "explain": explain})

    def push(self, name: str, table: str, file: Path) -> None:
        with file.open("rb") as lines:
            while body := lines.read(PUSH_BYTES) + lines.readline():
                reply = self.daemon.request("POST", f"{PIPELINES}/{name}/ingest/{table}", body)
                if reply.status != 200:
                    raise DaemonError(f"a push was refused: {reply.body}")

    def count(self, query: str) -> int:
        """Fetches the query's whole result, and returns its number of rows."""
        request = {"statement": query, "wait_timeout": "50s", "disposition": "PAGED"}
        answer = self.daemon.call("POST", STATEMENTS, request)
        if answer["status"]["state"] != "SUCCEEDED":
            raise DaemonError(f"{query}: {answer['status']}")
        chunk = answer["result"]
        rows = len(chunk.get("data_array", []))
        while link := chunk.get("next_chunk_internal_link"):
            chunk = self.daemon.call("GET", link)
            rows += len(chunk["data_array"])
        return rows

    def pipelines(self) -> int:
        return len(list(self.pages("", "statuses", 100)))

    def status(self, name: str) -> None:
        self._get(f"/{name}")

    def tables(self, name: str) -> int:
        return len(self._get(f"/{name}/tables")["tables"])

    def history(self, name: str, table: str) -> None:
        self._get(f"/{name}/tables/{table}")

    def events(self, name: str) -> int:
        return len(list(self.pages(f"/{name}/events", "events", 1000)))

    def restore_table(self, name: str, table: str, version: int) -> None:
        self.daemon.call("POST", f"{PIPELINES}/{name}/tables/{table}/restore", {"version": version})

    def stop(self, name: str) -> None:
        Pipeline(self.daemon, name).stop()

    def delete(self, name: str) -> None:
        self.daemon.call("DELETE", f"{PIPELINES}/{name}", None, drop_tables="true")

    def rotate_token(self) -> None:
        self.daemon.call("POST", "/api/2.0/tokens/rotate", {"read_only": True})


class Command:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon

    def run(self, command: str, *arguments: object) -> bytes:
        return weir(command, "--data", self.daemon.data, *arguments)

    def _json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def deploy(self, name: str, sources: Path) -> None:
        self.run("deploy", sources, "--name", name, "--schema", name)

    def update(self, name: str, *, full_refresh: bool = False) -> None:
        self.run("start", name, "--follow", *["--full-refresh"] * full_refresh)

    def validate(self, sources: Path, *, explain: bool = False) -> None:
        self.run("explain" if explain else "validate", sources)

    def push(self, name: str, table: str, file: Path) -> None:
        self.run("ingest", name, table, file)

    def count(self, query: str) -> int:
        return self.run("sql", "--format", "csv", query).count(b"\n") - 1

    def pipelines(self) -> int:
        return len(self._json("list"))

    def status(self, name: str) -> None:
        self.run("status", name)

    def tables(self, name: str) -> int:
        return len(self._json("tables", name))

    def history(self, name: str, table: str) -> None:
        self.run("tables", name, table)

    def events(self, name: str) -> int:
        return self.run("events", name, "--all", "--json").count(b"\n")

    def restore_table(self, name: str, table: str, version: int) -> None:
        self.run("restore-table", name, table, "--version", version)

    def stop(self, name: str) -> None:
        self.run("stop", name)

    def delete(self, name: str) -> None:
        self.run("delete", name, "--drop-tables")

    def rotate_token(self) -> None:
        self.run("token", "--read-only", "--rotate")
