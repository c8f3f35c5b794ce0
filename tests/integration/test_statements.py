"""The Statement Execution API."""

import pytest

from harness.daemon import STATEMENTS
from sources import ENDLESS, ENDLESS_QUERY, ENDLESS_ROWS, NUMBERS, await_jobs, view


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


def failure(statement):
    assert statement["status"]["state"] == "FAILED"
    return statement["status"]["error"]


def test_parameters_are_typed_values_and_never_sql(daemon):
    text = "x' OR '1'='1 -- \\ ${input} :n"
    parameters = [
        {"name": "text", "value": text},
        {"name": "n", "value": "2", "type": "INT"},
        {"name": "less", "value": "-3", "type": "LONG"},
        {"name": "price", "value": "1.5", "type": "DECIMAL(4,2)"},
        {"name": "day", "value": "2024-02-29", "type": "DATE"},
        {"name": "none", "type": "INT"},
        {"name": "table", "value": "default.numbers"},
    ]
    query = "SELECT :text, n + :less, :price, :day, :none, ':n' FROM IDENTIFIER(:table) ORDER BY n LIMIT :n"
    statement = daemon.execute(query, parameters=parameters)
    assert statement["result"]["data_array"] == [
        [text, n, "1.50", "2024-02-29", None, ":n"] for n in ("-3", "-2")
    ]
    types = [column["type_text"] for column in statement["manifest"]["schema"]["columns"]]
    assert types == ["STRING", "BIGINT", "DECIMAL(4,2)", "DATE", "INT", "STRING"]

    for query, parameter, expected in (
        ("SELECT :p", {"name": "other"}, ":p has no value"),
        ("SELECT :p", {"name": "p", "value": "1 + 1", "type": "INT"}, "1 + 1"),
        ("SELECT :p", {"name": "p", "value": "1", "type": "INT) + (1"}, "the type of :p"),
        ("SELECT * FROM IDENTIFIER(:p)", {"name": "p", "value": "numbers WHERE false"}, "no name"),
        ("SELECT * FROM IDENTIFIER(:p)", {"name": "p"}, "not NULL"),
    ):
        assert expected in failure(daemon.execute(query, parameters=[parameter]))["message"]


def test_a_bad_request_is_refused_by_name(daemon):
    for request, expected in (
        ({"wait_timeout": "4s"}, "wait_timeout"),
        ({"wait_timeout": "51s"}, "wait_timeout"),
        ({"wait_timeout": "0s", "on_wait_timeout": "CANCEL"}, "on_wait_timeout"),
        ({"disposition": "EXTERNAL_LINKS"}, "EXTERNAL_LINKS"),
        ({"format": "CSV"}, "CSV"),
        ({"byte_limit": -1}, "byte_limit"),
        ({"parameters": [{"name": "p"}, {"name": "p"}]}, "twice"),
        ({"parameters": ["p"]}, "name"),
    ):
        reply = daemon.request("POST", STATEMENTS, {"statement": "SELECT 1", **request})
        assert (reply.status, expected in reply.body["message"]) == (400, True), request


def test_a_statement_may_have_16_mib(daemon):
    assert daemon.numbers("SELECT 7" + " " * (15 << 20)) == [7]
    assert daemon.request("POST", STATEMENTS, {"statement": "SELECT 7" + " " * (16 << 20)}).status == 413


def test_a_large_result_is_cut_refused_or_paged(daemon):
    daemon.checks_replies = False
    query = "SELECT repeat('x', 1400) FROM numbers"
    assert "row_limit" in failure(daemon.execute(query))["message"]
    cut = daemon.execute(query, byte_limit=3000)["manifest"]
    assert (cut["total_row_count"], cut["truncated"]) == (2, True)
    paged = daemon.execute(query, disposition="PAGED")["manifest"]
    assert (paged["total_row_count"], paged["truncated"]) == (ENDLESS_ROWS, False)


def restart(daemon, *options):
    assert daemon.stop() == 0
    daemon.options += options
    daemon.start()


def test_a_query_has_a_time_limit(daemon):
    restart(daemon, "--query-seconds", "1")
    assert failure(daemon.execute(ENDLESS_QUERY))["error_code"] == "DEADLINE_EXCEEDED"


def test_results_and_spills_stay_within_their_disk(daemon):
    restart(daemon, "--query-disk", "1M", "--memory", "700M")
    daemon.checks_replies = False
    first, second = (daemon.execute("SELECT repeat('x', 30) FROM numbers")["statement_id"] for _ in range(2))
    assert daemon.call("GET", f"{STATEMENTS}/{first}")["status"] == {"state": "CLOSED"}
    assert [folder.name for folder in (daemon.data / "tmp").glob("result-*")] == [f"result-{second}"]
    assert "--query-disk" in failure(daemon.execute("SELECT repeat('x', 90) FROM numbers"))["message"]
    spiller = "SELECT count(DISTINCT a.n || repeat('x', 200) || b.n) FROM numbers a CROSS JOIN numbers b"
    assert failure(daemon.execute(spiller))["error_code"] == "RESOURCE_EXHAUSTED"


def test_a_query_gives_the_only_light_slot_to_an_update(daemon, write):
    restart(daemon, "--incremental-workers", "1")
    accepted = daemon.call("POST", STATEMENTS, {"statement": ENDLESS_QUERY, "wait_timeout": "0s"})
    daemon.define(write(view("one", "SELECT 1 AS n"), "other")).update()
    assert "gave way" in failure(daemon.call("GET", f"{STATEMENTS}/{accepted['statement_id']}"))["message"]


def test_a_query_stays_out_of_the_heavy_lane_while_an_update_uses_it(daemon, write):
    restart(daemon, "--memory", "700M")
    pipeline = daemon.define(write(ENDLESS, "other"))
    await_jobs(pipeline, pipeline.start(), "endless", "RUNNING")
    error = failure(daemon.execute("SELECT size(collect_list(repeat('x', 20000) || n)) FROM numbers"))
    assert (error["error_code"], "heavy lane is in use" in error["message"]) == ("RESOURCE_EXHAUSTED", True)


def test_the_catalog_can_be_listed_and_described(daemon, write):
    columns = "(id BIGINT COMMENT 'The key', Tags ARRAY<STRUCT<Name: STRING>>)"
    sql = view("history", "SELECT 1L AS id, array(named_struct('Name', 'a')) AS Tags", columns)
    daemon.define(write(sql + "CREATE VIEW ids AS SELECT id FROM history;", "other"), schema="shop").update()
    described = [["id", "bigint", "The key"], ["Tags", "array<struct<Name:string>>", None]]
    for statement, expected in {
        "SHOW CATALOGS": [["main"]],
        "show databases in main": [["default"], ["shop"]],
        "SHOW TABLES": [["default", name, "false"] for name in ("numbers", "numbers_quarantine")],
        "SHOW TABLES IN main.Shop;": [["shop", "history", "false"], ["shop", "ids", "false"]],
        "SHOW TABLES FROM shop LIKE 'x|H*'": [["shop", "history", "false"]],
        "SHOW VIEWS IN shop": [["shop", "ids", "false"]],
        "SHOW VIEWS": [],
        "SHOW COLUMNS IN shop.history": [["id"], ["Tags"]],
        "DESCRIBE TABLE shop.history": described,
        "DESC shop.ids": [["id", "bigint", None]],
        "DESCRIBE QUERY SELECT 1.5 AS x": [["x", "decimal(2,1)", None]],
    }.items():
        assert daemon.rows(statement) == expected, statement
    assert daemon.execute("DESCRIBE history", schema="shop")["result"]["data_array"] == described
    assert [version for version, _, _ in daemon.rows("DESCRIBE HISTORY numbers")] == ["0"]
    for statement in (
        "SHOW TABLES IN nowhere",
        "DESCRIBE nothing",
        "SHOW GRANTS",
        "DESCRIBE HISTORY shop.ids",
    ):
        assert failure(daemon.execute(statement))["error_code"] == "BAD_REQUEST"


def test_the_event_log_is_a_table(daemon, write):
    written = """SELECT origin.flow_name, sum(details:flow_progress.metrics.num_output_rows::BIGINT)
        FROM event_log('demo') WHERE event_type = 'flow_progress' AND origin.update_id =
          (SELECT origin.update_id FROM event_log(TABLE(numbers)) WHERE event_type = 'create_update'
           AND timestamp <= current_timestamp() ORDER BY timestamp DESC LIMIT 1)
        GROUP BY 1"""
    assert daemon.rows(written) == [["numbers", str(ENDLESS_ROWS)]]

    broken = daemon.define(write(view("copy", "SELECT * FROM event_log('demo')"), "broken"))
    broken.wait(broken.start())
    logged = daemon.rows(
        f"""SELECT id, sequence.control_plane_seq_no, level, error.exceptions[0].message
        FROM event_log('{broken.id}') ORDER BY 2"""
    )
    events = daemon.events(broken)
    assert [row[:3] for row in logged] == [
        [event["id"], str(event["sequence"]["control_plane_seq_no"]), event["level"]] for event in events
    ]
    assert "only a query can" in logged[-1][3]
    assert "no pipeline 'other'" in failure(daemon.execute("SELECT * FROM event_log('other')"))["message"]
