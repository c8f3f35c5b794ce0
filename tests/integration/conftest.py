from contextlib import ExitStack

import pytest

from client import CheckedDaemon
from sources import Sources


@pytest.fixture
def write(files):
    """Makes a pipeline's sources."""
    return lambda sql, name="demo": Sources(files / name, sql)


@pytest.fixture
def serve(data, files):
    """Starts a daemon with further options, which must then last until the test ends and stop cleanly."""
    with ExitStack() as stack:

        def check_end(daemon):
            status = daemon.stop()
            print(daemon.log.read_text())
            assert status == 0

        def start(*options):
            daemon = CheckedDaemon(data, "--allow-path", files, *options)
            daemon.start()
            stack.callback(check_end, daemon)
            return daemon

        yield start


@pytest.fixture
def daemon(serve):
    return serve()
