from contextlib import ExitStack

import pytest

from harness.daemon import Daemon
from shop import Shop


def pytest_addoption(parser):
    parser.addoption("--everything", action="store_true", help="try every fault, not a seeded share")
    parser.addoption("--seed", type=int, default=1, help="chooses the share, and the random faults")


@pytest.fixture
def everything(request):
    return request.config.getoption("everything")


@pytest.fixture
def seed(request):
    return request.config.getoption("seed")


@pytest.fixture
def shop(files):
    return Shop(files / "shop")


@pytest.fixture
def serve(data, files):
    """Starts a daemon with further options and environment variables, and ends it with the test."""
    with ExitStack() as stack:

        def end(daemon):
            daemon.stop()
            print(daemon.log.read_text()[-5000:])

        def start(*options, **environment):
            daemon = Daemon(data, "--allow-path", files, *options, environment=environment)
            daemon.start()
            stack.callback(end, daemon)
            return daemon

        yield start
