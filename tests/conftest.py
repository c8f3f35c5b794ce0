import pytest

pytest.register_assert_rewrite("sources", "client", "contract", "shop", "delta_replay")
