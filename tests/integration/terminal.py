"""`weir` on a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

from harness import WEIR
from harness.daemon import PATIENCE_SECONDS


class Terminal:
    def __init__(self, *arguments, rows=24, columns=100):
        self.output = b""
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        # setsid makes it the command's controlling terminal, so that Ctrl-C reaches it as a signal.
        self._process = subprocess.Popen(
            ["setsid", "--ctty", WEIR, *arguments],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm"},
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._master)

    def _read(self):
        """Returns False once the command has closed the terminal."""
        seconds_left = self._deadline - time.monotonic()
        assert seconds_left > 0, self.output
        assert select.select([self._master], [], [], seconds_left)[0], self.output
        try:
            self.output += os.read(self._master, 65536)
        except OSError:
            return False
        return True

    def expect(self, pattern):
        while not re.search(pattern.encode(), self.output):
            assert self._read(), self.output

    def press_ctrl_c(self):
        os.write(self._master, b"\x03")

    def finish(self):
        while self._read():
            pass
        return self._process.wait(PATIENCE_SECONDS)

    def screen(self):
        """The lines that remain, after each "up N lines and erase below"."""
        lines = []
        for part in re.split(r"(\r\x1b\[\d+A\x1b\[J)", self.output.decode().replace("^C", "")):
            if part.startswith("\r\x1b["):
                del lines[-int(part[3:-4]) :]
            else:
                lines += part.splitlines()
        return lines
