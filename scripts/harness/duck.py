"""DuckDB, through the same library that Weir is linked with."""

import ctypes
import json
from ctypes import POINTER, byref, c_char_p, c_uint64, c_void_p
from pathlib import Path
from string import Template
from typing import Any, Self

from harness import ROOT


class _Result(ctypes.Structure):
    """duckdb_result, which is six words that only the library reads."""

    _fields_ = (("opaque", c_uint64 * 6),)


_fetched = ROOT / ".deps" / "duckdb" / "libduckdb.so"
_library = ctypes.CDLL(str(_fetched) if _fetched.exists() else "libduckdb.so")
_library.duckdb_result_error.restype = c_char_p
_library.duckdb_value_varchar.argtypes = (POINTER(_Result), c_uint64, c_uint64)
_library.duckdb_value_varchar.restype = c_void_p
_library.duckdb_free.argtypes = (c_void_p,)


class DuckError(Exception):
    pass


def fill(sql: str, **values: object) -> str:
    """Replaces each ${name}, which must be a number or stand inside a string literal."""
    return Template(sql).substitute({name: str(value).replace("'", "''") for name, value in values.items()})


class Duck:
    """One connection to a database file, or to a database in memory."""

    def __init__(self, file: Path | None = None) -> None:
        self._database, self._connection = c_void_p(), c_void_p()
        if _library.duckdb_open(bytes(file) if file else None, byref(self._database)):
            raise DuckError(f"cannot open {file}")
        if _library.duckdb_connect(self._database, byref(self._connection)):
            raise DuckError(f"cannot connect to {file}")
        self.run("SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        _library.duckdb_disconnect(byref(self._connection))
        _library.duckdb_close(byref(self._database))

    def run(self, sql: str) -> str:
        """Runs statements, and returns the last one's first cell, or "" if it has none."""
        result = _Result()
        try:
            if _library.duckdb_query(self._connection, sql.encode(), byref(result)):
                raise DuckError(_library.duckdb_result_error(byref(result)).decode())
            cell = _library.duckdb_value_varchar(byref(result), 0, 0)
            text = ctypes.string_at(cell).decode() if cell else ""
            _library.duckdb_free(cell)
            return text
        finally:
            _library.duckdb_destroy_result(byref(result))

    def rows(self, query: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = json.loads(
            self.run(f"SELECT to_json(list(found))::VARCHAR FROM ({query}) AS found") or "[]"
        )
        return found
