import pytest

pytest.register_assert_rewrite("sources", "client", "contract", "shop", "delta_replay")


@pytest.fixture
def files(tmp_path):
    """The one folder that the test's daemon may read."""
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"
