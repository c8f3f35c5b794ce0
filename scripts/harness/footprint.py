"""What a running daemon holds in memory and on disk."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from harness.daemon import Daemon
from harness.processes import descriptor_count, resident_bytes


@dataclass
class Footprint:
    resident_bytes: int  # this and the next count the workers too
    descriptors: int
    state_bytes: int
    wal_bytes: int
    state_rows: dict[str, int]  # by table of state.db
    live_files: int
    files_on_disk: int


def footprint(daemon: Daemon) -> Footprint:
    with closing(sqlite3.connect(f"file:{daemon.data}/state.db?mode=ro", uri=True)) as state:

        def number(query: str) -> int:
            return int(state.execute(query).fetchone()[0])

        names = [name for (name,) in state.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        pids = daemon.processes()
        return Footprint(
            resident_bytes=sum(map(resident_bytes, pids)),
            descriptors=sum(map(descriptor_count, pids)),
            state_bytes=number("PRAGMA page_count") * number("PRAGMA page_size"),
            wal_bytes=(daemon.data / "state.db-wal").stat().st_size,
            state_rows={name: number(f"SELECT count(*) FROM {name}") for name in names},
            live_files=number("SELECT count(*) FROM files WHERE removed IS NULL"),
            files_on_disk=sum(len(files) for _, _, files in os.walk(daemon.data / "tables")),
        )
