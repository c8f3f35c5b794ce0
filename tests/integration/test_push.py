"""Rows pushed over HTTP."""

import gzip
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import pytest

from client import query, weir
from contract import check_reply
from harness import WEIR
from harness.daemon import PATIENCE_SECONDS, Pipeline, Reply, wait_for
from sources import NUMBERS, TOTAL, stream

LISTED = "CREATE STREAMING TABLE numbers (n BIGINT);\n"
ALL = "SELECT n FROM numbers ORDER BY n"


def lines(*numbers: int) -> bytes:
    return "\n".join(f'{{"n": {n}}}' for n in numbers).encode()


def push(pipeline: Pipeline, body: bytes, key: str | None = None, table: str = "numbers") -> Reply:
    daemon, path = pipeline.daemon, f"{pipeline.route}/ingest/{table}"
    headers = {"Authorization": f"Bearer {daemon.token}"} | ({} if key is None else {"Idempotency-Key": key})
    with closing(HTTPConnection(urlsplit(daemon.address).netloc, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        reply = Reply(response.status, json.load(response))
    check_reply("POST", path, reply)
    return reply


@pytest.mark.parametrize(
    "sql",
    [
        LISTED,
        "CREATE STREAMING TABLE numbers;\n",
        NUMBERS,
        NUMBERS.replace("${input}", "pushed:"),
        NUMBERS.replace("format =>", "includeExistingFiles => false, format =>"),
    ],
    ids=["listed", "inferred", "files", "query", "new files"],
)
def test_pushed_rows_enter_with_the_next_update_and_survive_a_full_refresh(daemon, write, sql):
    pipeline = daemon.define(write(sql + TOTAL))
    assert push(pipeline, lines(1, 2)) == Reply(200, {"table": "main.default.numbers", "lines": 2})
    pipeline.update()
    push(pipeline, b"\xef\xbb\xbf" + lines(3) + b"\r\n\r\n", table="main.default.NUMBERS")
    push(pipeline, lines(4))
    for full_refresh in (False, False, True):
        pipeline.update(full_refresh=full_refresh)
        assert daemon.numbers(ALL) == [1, 2, 3, 4]
        assert daemon.numbers("SELECT sum FROM total") == [10]


@pytest.mark.parametrize("sql", [LISTED, "CREATE STREAMING TABLE numbers;\n"], ids=["listed", "inferred"])
def test_a_continuous_pipeline_takes_them_at_once(daemon, write, sql):
    pipeline = daemon.define(write(sql + TOTAL))
    update_id = pipeline.start(continuous=True)
    wait_for(lambda: "IDLE" in [flow["state"] for flow in pipeline.get(update_id)["flows"]], "a first run")
    for n in (1, 2):
        push(pipeline, lines(n))
        wait_for(
            lambda n=n: daemon.has_table("total") and daemon.numbers("SELECT count FROM total") == [n], "it"
        )


def test_a_column_list_keeps_its_defaults_and_expectations(daemon, write):
    sql = """CREATE STREAMING TABLE numbers (
        n BIGINT, `it's` STRING DEFAULT 'none', twice BIGINT GENERATED ALWAYS AS (n * 2),
        CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW)"""
    pipeline = daemon.define(write(sql))
    body = b'{"n": 1,\n"n": 2}\nwhat\n{"n": -1}\n{"n": 3}\n{"n": 4, "it\'s": "x"}\n{"n": "five"}'
    assert push(pipeline, body).body["lines"] == 7
    pipeline.update()
    assert daemon.rows("SELECT * FROM numbers ORDER BY n") == [["3", "none", "6"], ["4", "x", "8"]]
    assert daemon.numbers("SELECT count(*) FROM numbers_quarantine") == [5]


def test_a_table_that_gains_a_query_does_not_take_its_pushed_rows_twice(daemon, write):
    sources = write(LISTED)
    pipeline = daemon.define(sources)
    push(pipeline, lines(1))
    pipeline.update()
    sources.file.write_text(NUMBERS)
    sources.add([2])
    assert "Run a full refresh" in pipeline.wait(pipeline.start())["errors"][0]
    pipeline.update(full_refresh=True)
    assert daemon.numbers(ALL) == [1, 2]


def test_a_push_of_bad_rows_alone_blocks_nothing(daemon, write):
    pipeline = daemon.define(write(NUMBERS))
    push(pipeline, b"{a}\n" * 50)
    pipeline.update()
    push(pipeline, lines(1))
    pipeline.update()
    assert daemon.numbers(f"SELECT count(*) FROM numbers_quarantine UNION ALL ({ALL})") in ([50, 1], [1, 50])


def test_what_cannot_be_taken_is_refused_by_name(daemon, write):
    csv = NUMBERS.replace("numbers", "sheet").replace("json", "csv")
    pipeline = daemon.define(write(LISTED + TOTAL + csv + stream("copy", "SELECT * FROM STREAM(numbers)")))
    for arguments, status, words in [
        ((b'[{"n": 1}]',), 400, "a JSON array"),
        ((b'{\n  "n": 1\n}',), 400, "spread over lines"),
        ((b"n\n1\n",), 400, "No line"),
        ((gzip.compress(lines(1)),), 400, "uncompressed"),
        ((b" " * (16 * 2**20 + 1),), 413, "16777216 bytes"),
        ((lines(1), "k" * 256), 400, "Idempotency-Key"),
        ((lines(1), None, "total"), 400, "takes no pushed rows"),
        ((lines(1), None, "copy"), 400, "takes no pushed rows"),
        ((lines(1), None, "sheet"), 400, "takes no pushed rows"),
        ((lines(1), None, "nothing"), 404, "no table 'nothing'"),
    ]:
        reply = push(pipeline, *arguments)
        assert (reply.status, words in reply.body["message"]) == (status, True), reply
    assert push(pipeline, b"").body["lines"] == 0
    pipeline.update()
    assert daemon.numbers("SELECT count FROM total") == [0]


def test_a_key_adds_its_rows_once(daemon, write):
    sources = write(LISTED)
    pipeline = daemon.define(sources)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: push(pipeline, lines(n % 4), f"key {n % 4}"), range(32)))
    assert {reply.status for reply in replies} == {200}
    pipeline.update()
    daemon.kill()
    # The last good build still says which tables there are.
    sources.file.write_text("CREATE SLIP")
    daemon.start()
    assert push(pipeline, lines(1), "key 1") == replies[1]
    assert push(pipeline, lines(5), "key 1").status == 409
    sources.file.write_text(LISTED)
    pipeline.update()
    assert daemon.numbers(ALL) == [0, 1, 2, 3]


def test_a_crash_loses_no_answered_push_and_a_retry_doubles_none(daemon, write, data):
    pipeline = daemon.define(write(LISTED))
    answered, some_are = [], threading.Event()

    def send(n):
        with suppress(OSError, HTTPException):
            answered.append(n if push(pipeline, lines(n), str(n)).status == 200 else None)
        if len(answered) >= 20:
            some_are.set()

    with ThreadPoolExecutor(4) as pool:
        pool.map(send, range(100))
        assert some_are.wait(PATIENCE_SECONDS)
        daemon.kill()
    # As a crash between the write and the commit leaves it.
    with next(data.glob("pushed/*/*/*")).open("ab") as segment:
        segment.write(lines(-1, -2) * 20)
    daemon.start()
    pipeline.update()
    assert set(answered) <= set(daemon.numbers(ALL)) <= set(range(100))
    for n in range(100):
        push(pipeline, lines(n), str(n))
    pipeline.update()
    assert daemon.numbers(ALL) == list(range(100))
    assert daemon.numbers("SELECT count(*) FROM numbers_quarantine") == [0]


def test_pushed_rows_are_their_pipelines_alone_and_go_with_it(serve, write, data, tmp_path):
    daemon = serve("--allow-path", tmp_path)
    mine, other = daemon.define(write(LISTED)), daemon.define(write(LISTED, "other"))
    push(mine, lines(1))
    other.update()
    assert daemon.numbers(ALL) == []
    reader = daemon.define(write(NUMBERS, "reader"), {"input": data / "pushed"}, schema="reader")
    assert "Weir's data folder" in reader.wait(reader.start())["errors"][0]
    assert len(list(data.glob("pushed/*"))) == 1
    daemon.call("DELETE", mine.route)
    assert list(data.glob("pushed/*")) == []


def test_the_command_sends_a_file_of_any_size_once(write, data, tmp_path):
    sources = write(LISTED + TOTAL)
    weir("run", sources.root, "--data", data)
    big = tmp_path / "big.json"
    big.write_text("".join(f'{{"n": {n}, "pad": "{"x" * 1000}"}}\n' for n in range(18_000)))
    for _ in range(2):
        done = weir("ingest", "demo", "numbers", big, "--data", data, "--key", "first")
        assert done.stdout == "18,000 lines stored for numbers\n"
    weir("ingest", "demo", "numbers", "--data", data, input='{"n": -1}')
    weir("run", sources.root, "--data", data)
    assert query(data, "SELECT * FROM total") == [{"count": 18_001, "sum": sum(range(18_000)) - 1}]
    assert "no table 'nothing'" in weir("ingest", "demo", "nothing", big, "--data", data, status=1).stderr
    weir("ingest", "demo", "--data", data, status=2)


def test_the_command_sends_lines_as_they_trickle_in(daemon, write, data):
    pipeline = daemon.define(write(LISTED), continuous=True)
    command = [WEIR, "ingest", pipeline.id, "numbers", "--data", data]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as ingest:
        ingest.stdin.write(lines(1, 2)[:-1])
        wait_for(lambda: daemon.has_table("numbers") and daemon.numbers(ALL) == [1], "the first line")
        ingest.stdin.write(b"}")
    assert ingest.returncode == 0
    wait_for(lambda: daemon.numbers(ALL) == [1, 2], "the last line")
