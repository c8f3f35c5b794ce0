"""What /proc says about processes. One that has gone reads as empty."""

import os
from pathlib import Path


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _status(pid: int) -> list[str]:
    """The fields of proc_pid_stat(5) from the third on: the second, a name, may hold anything."""
    return _read(pid, "stat").rpartition(")")[2].split()


def children_of(parent: int) -> list[int]:
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [pid for pid in pids if _status(pid)[1:2] == [str(parent)]]


def arguments_of(pid: int) -> list[str]:
    return _read(pid, "cmdline").split("\0")


def is_running(pid: int) -> bool:
    return _status(pid)[:1] not in ([], ["Z"])


def cpu_ticks(pid: int) -> int:
    return sum(int(ticks) for ticks in _status(pid)[11:13])


def ended_children_ticks(pid: int) -> int:
    return sum(int(ticks) for ticks in _status(pid)[13:15])


def resident_bytes(pid: int) -> int:
    return sum(int(pages) for pages in _read(pid, "statm").split()[1:2]) * os.sysconf("SC_PAGESIZE")


def proportional_bytes(pid: int) -> int:
    """As resident_bytes, but each shared page is divided among the processes that map it."""
    lines = _read(pid, "smaps_rollup").splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024


def descriptor_count(pid: int) -> int:
    try:
        return len(os.listdir(f"/proc/{pid}/fd"))
    except (FileNotFoundError, ProcessLookupError):
        return 0
