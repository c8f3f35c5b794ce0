"""The Statement Execution API."""

import pytest

from harness.daemon import STATEMENTS
from sources import ENDLESS_QUERY, ENDLESS_ROWS, NUMBERS


@pytest.fixture(autouse=True)
def _numbers(daemon, write):
    sources = write(NUMBERS)
    sources.add(range(ENDLESS_ROWS))
    daemon.define(sources).update()


def test_a_result_has_its_types_and_can_be_limited(daemon):
    statement = daemon.execute("SELECT n, CAST(NULL AS STRING) AS s FROM numbers ORDER BY n", row_limit=2)
    columns = statement["manifest"]["schema"]["columns"]
    assert [(column["name"], column["type_name"]) for column in columns] == [("n", "LONG"), ("s", "STRING")]
    assert statement["result"]["data_array"] == [["0", None], ["1", None]]
    assert statement["manifest"]["truncated"]


def test_a_statement_that_is_not_a_good_query_fails_and_changes_nothing(daemon):
    for text in ("SELEC 1", "SELECT nothing FROM numbers", "DROP TABLE numbers", "SELECT 1; SELECT 2"):
        status = daemon.execute(text)["status"]
        assert (status["state"], status["error"]["error_code"]) == ("FAILED", "BAD_REQUEST"), text
    assert daemon.numbers("SELECT count(*) FROM numbers") == [ENDLESS_ROWS]


def test_a_running_statement_is_canceled_and_forgotten(daemon):
    accepted = daemon.call("POST", STATEMENTS, {"statement": ENDLESS_QUERY, "wait_timeout": "0s"})
    route = f"{STATEMENTS}/{accepted['statement_id']}"
    assert daemon.call("GET", route, wait="50ms")["status"]["state"] in ("PENDING", "RUNNING")
    daemon.call("POST", f"{route}/cancel")
    assert daemon.call("GET", route, wait="100s")["status"]["state"] == "CANCELED"
    daemon.call("DELETE", route)
    assert daemon.request("GET", route).status == 404
