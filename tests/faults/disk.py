"""The disk below a data folder, as intercept.c shows it: each change, and what a crash would leave."""

import os
import re
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from harness import ROOT
from harness.daemon import wait_for

LIBRARY = ROOT / "build" / "tests" / "faults" / "intercept.so"
PAGE, QUIET_SECONDS = 4096, 0.1
# A fault's answer to a call is None to let it pass, an errno, or this.
KILL = -1

# Relative paths to a file's pages, or to None for a folder, with parents first.
Image = dict[str, tuple[bytes, ...] | None]


@dataclass
class Call:
    pid: int
    kind: str  # create, write, resize, sync, link, rename or remove
    offset: int
    length: int
    path: str  # relative to the data folder
    is_step: bool  # false for a write that only continues the call before

    def __str__(self) -> str:
        return f"{self.kind} {self.path}"

    @property
    def site(self) -> str:
        """The same in every run, and for every table."""
        return re.sub(r"(?<=default/)\w+|[-\da-f]{8,}|\d+|(?<=token\.|dress\.)\w+", "*", str(self))


def needs_space(call: Call) -> bool:
    return call.kind in ("create", "write", "link")


@dataclass
class Inode:
    """What is synced of a file (pages by number) or a folder (inodes by name), and what has changed since."""

    is_folder: bool
    synced: dict = field(default_factory=dict)
    changed: dict = field(default_factory=dict)  # the page or name, to the process that changed it
    pages: tuple[bytes, ...] = ()


def write_image(image: Image, folder: Path) -> None:
    folder.mkdir()
    for path, pages in image.items():
        if pages is None:
            (folder / path).mkdir()
        else:
            (folder / path).touch(0o600)
            (folder / path).write_bytes(b"".join(pages))


class Disk:
    """Watches a new, empty folder from `with` to its end.

    A power cut keeps only what was synced. As on Linux, changes whose sync has failed count as written, so a
    later sync saves them only if they have been made again.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.fault: Callable[[Call], int | None] = lambda _: None
        self.at_rest = threading.RLock()  # while it is held, nothing changes
        self._last, self._last_time = None, time.monotonic()
        self._pages: dict[bytes, bytes] = {}
        folder.mkdir()
        self._root = Inode(is_folder=True)
        self._inodes = {folder.stat().st_ino: self._root}

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory()
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(f"{self._scratch.name}/disk")
        self._listener.listen()
        self.environment = {
            "LD_PRELOAD": str(LIBRARY),
            "FAULTS_FOLDER": str(self.folder),
            "FAULTS_SOCKET": self._listener.getsockname(),
        }
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()
        self._scratch.cleanup()

    def _serve(self) -> None:
        while True:
            try:
                caller, _ = self._listener.accept()
            except OSError:
                return
            with caller, self.at_rest, suppress(ConnectionError, ProcessLookupError):
                if request := caller.recv(PAGE * 2):
                    self._answer(caller, self._parse(request))
                self._last_time = time.monotonic()

    def _parse(self, request: bytes) -> Call:
        pid, kind, offset, length, path = request.decode().split("\t")
        last, self._last = self._last, (pid, kind, path)
        is_step = kind != "write" or last != self._last
        return Call(int(pid), kind, int(offset), int(length), os.path.relpath(path, self.folder), is_step)

    def _answer(self, caller: socket.socket, call: Call) -> None:
        verdict = self.fault(call)
        if verdict == KILL:
            os.kill(call.pid, signal.SIGKILL)
            return
        caller.send(bytes([verdict or 0]))
        # A caller that was killed meanwhile says nothing, and may have made its call.
        outcome = b"-" if verdict else caller.recv(1)
        with suppress(FileNotFoundError):
            if call.kind == "sync" and outcome:
                self._note_sync(call, worked=outcome == b"+")
            elif call.kind != "sync" and outcome != b"-":
                self._note_change(call)

    def _inode(self, path: Path) -> Inode:
        return self._inodes.setdefault(path.stat().st_ino, Inode(path.is_dir()))

    def _note_change(self, call: Call) -> None:
        path = self.folder / call.path
        if call.kind == "create":
            self._inodes[path.stat().st_ino] = Inode(path.is_dir())
        if call.kind in ("write", "resize"):
            pages = range(call.offset // PAGE, (call.offset + call.length) // PAGE + 1)
            self._inode(path).changed |= dict.fromkeys(pages, call.pid)
        else:
            self._inode(path.parent).changed[path.name] = call.pid

    def _note_sync(self, call: Call, worked: bool) -> None:
        path = self.folder / call.path
        inode = self._inode(path)
        changed, inode.changed = inode.changed, {}
        if not worked:
            inode.changed = {key: pid for key, pid in changed.items() if pid != call.pid}
        elif inode.is_folder:
            names = os.listdir(path)
            inode.synced = {
                name: self._inode(path / name) if name in changed else inode.synced[name]
                for name in names
                if name in changed or name in inode.synced
            }
        else:
            now = self._read(path)
            inode.synced |= {number: now[number] for number in changed if number < len(now)}
            inode.pages = tuple(
                inode.synced.get(number, b"").ljust(len(page), b"\0")[: len(page)]
                for number, page in enumerate(now)
            )

    def _read(self, file: Path) -> tuple[bytes, ...]:
        content = file.read_bytes()
        pages = (content[at : at + PAGE] for at in range(0, len(content), PAGE))
        return tuple(self._pages.setdefault(page, page) for page in pages)

    def _image(self, content: Callable[[Path], tuple[bytes, ...]]) -> Image:
        image: Image = {}
        for path in sorted(self.folder.rglob("*")):
            # SQLite maps its index into memory, and rebuilds it after a crash.
            if path.name not in ("state.db-shm", "address"):
                image[str(path.relative_to(self.folder))] = None if path.is_dir() else content(path)
        return image

    def after_kill(self) -> Image:
        return self._image(self._read)

    def after_power_cut_that_keeps_names(self) -> Image:
        return self._image(lambda file: self._inode(file).pages)

    def after_power_cut(self) -> Image:
        image: Image = {}

        def add(prefix: str, folder: Inode) -> None:
            for name, inode in sorted(folder.synced.items()):
                image[prefix + name] = None if inode.is_folder else inode.pages
                if inode.is_folder:
                    add(f"{prefix}{name}/", inode)

        add("", self._root)
        return image

    def await_quiet(self) -> None:
        wait_for(lambda: time.monotonic() - self._last_time > QUIET_SECONDS, "the disk to come to rest")
