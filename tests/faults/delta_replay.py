"""A reader of Delta tables, written from the protocol. It shares no code with Weir."""

import base64
import json
import struct
import threading
import uuid
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from harness.daemon import Json
from harness.duck import Duck, fill

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
VECTOR_MAGIC, RUN_COOKIE, PLAIN_COOKIE = 1681511377, 12347, 12346

_duck, _duck_lock = cache(Duck), threading.Lock()
_rows_by_content: dict[bytes, list[Json]] = {}


def parquet_rows(file: Path) -> list[Json]:
    content = file.read_bytes()
    if content not in _rows_by_content:
        query = fill("FROM read_parquet('${file}', file_row_number = true)", file=file)
        with _duck_lock:
            _rows_by_content[content] = _duck().rows(query)
    return _rows_by_content[content]


def roaring_members(data: bytes) -> Iterator[int]:
    """Of a 32-bit bitmap in the portable format."""
    cookie, count = struct.unpack_from("<HH", data)
    if cookie == RUN_COOKIE:
        count += 1
        at = 4 + (count + 7) // 8
        runs = int.from_bytes(data[4:at], "little")
    else:
        assert cookie == PLAIN_COOKIE
        (count,), at, runs = struct.unpack_from("<I", data, 4), 8, 0
    headers = list(struct.iter_unpack("<HH", data[at : at + 4 * count]))
    at += 4 * count * (2 if cookie == PLAIN_COOKIE or count >= 4 else 1)
    for index, (key, last) in enumerate(headers):
        if runs >> index & 1:
            size = 2 + 4 * struct.unpack_from("<H", data, at)[0]
            pairs = struct.iter_unpack("<HH", data[at + 2 : at + size])
            lows = [low for start, more in pairs for low in range(start, start + more + 1)]
        elif last < 4096:
            size, lows = 2 * (last + 1), struct.unpack_from(f"<{last + 1}H", data, at)
        else:
            size, lows = 8192, [low for low in range(65536) if data[at + low // 8] >> low % 8 & 1]
        at += size
        yield from (key << 16 | low for low in lows)


def deleted_rows(folder: Path, vector: Json | None) -> set[int]:
    if not vector:
        return set()
    name = uuid.UUID(bytes=base64.b85decode(vector["pathOrInlineDv"].translate(str.maketrans(Z85, BASE85))))
    content = (folder / f"deletion_vector_{name}.bin").read_bytes()
    size, data, checksum = struct.unpack_from(f">I{vector['sizeInBytes']}sI", content, vector["offset"])
    assert (size, checksum) == (len(data), zlib.crc32(data))
    assert struct.unpack_from("<IQI", data) == (VECTOR_MAGIC, 1, 0)
    rows = set(roaring_members(data[16:]))
    assert len(rows) == vector["cardinality"]
    return rows


class Snapshot:
    """A table at one version."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.columns, self.files = folder, [], {}

    def apply(self, actions: list[Json]) -> "Snapshot":
        for action in actions:
            if description := action.get("metaData"):
                self.columns = [field["name"] for field in json.loads(description["schemaString"])["fields"]]
            if file := action.get("add") or action.get("remove"):
                vector = file.get("deletionVector") or {}
                key = (file["path"], vector.get("pathOrInlineDv"), vector.get("offset"))
                if action.get("add"):
                    self.files[key] = file
                else:
                    del self.files[key]
        return self

    def rows(self) -> list[Json]:
        assert len({path for path, *_ in self.files}) == len(self.files), "a file is in the table twice"
        rows = []
        for add in self.files.values():
            file = self.folder / add["path"]
            assert file.stat().st_size == add["size"], f"{file} is not whole"
            stored, deleted = parquet_rows(file), deleted_rows(self.folder, add.get("deletionVector"))
            assert len(stored) == json.loads(add["stats"])["numRecords"]
            kept = (row for row in stored if row["file_row_number"] not in deleted)
            rows += ({column: row.get(column) for column in self.columns} for row in kept)
        return rows


def versions(folder: Path) -> Iterator[tuple[int, Snapshot]]:
    """Each version that the log can rebuild, oldest first. A snapshot is valid until the next comes."""
    log = folder / "_delta_log"
    entries = {int(file.name[:20]): file for file in log.glob("[0-9]*.json")}
    checkpoints = {int(file.name[:20]): file for file in log.glob("[0-9]*.checkpoint.parquet")}
    if (log / "_last_checkpoint").exists():
        assert json.loads((log / "_last_checkpoint").read_text())["version"] in checkpoints
    if not entries:
        return
    first = 0 if 0 in entries else min(checkpoints)
    snapshot = Snapshot(folder)
    for version in range(first, max(entries) + 1):
        if version == first > 0:
            snapshot.apply(parquet_rows(checkpoints[version]))
        else:
            assert version in entries, f"{log} lacks version {version}"
            text = entries[version].read_text()
            assert text.endswith("\n"), f"{entries[version]} is not whole"
            snapshot.apply([json.loads(line) for line in text.splitlines()])
        if version in checkpoints:
            summary = Snapshot(folder).apply(parquet_rows(checkpoints[version]))
            assert summary.files.keys() == snapshot.files.keys()
        yield version, snapshot


def newest_rows(folder: Path) -> list[Json]:
    *_, (_, snapshot) = versions(folder)
    return snapshot.rows()
