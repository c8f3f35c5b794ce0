"""Taking a table back to an earlier version."""

import json
import random

import pytest

from client import upkeep_done, weir
from harness.daemon import wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, stream, view

COPY = stream("copy", "SELECT n FROM STREAM(numbers)")
CHECKED = NUMBERS.replace(
    "numbers AS", "numbers (CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW) AS"
)
ALL = "SELECT n FROM numbers ORDER BY n"


def restore(pipeline, table, status=200, **request):
    reply = pipeline.daemon.request("POST", f"{pipeline.route}/tables/{table}/restore", request)
    assert reply.status == status, reply.body
    return reply.body


def version_of(pipeline, table):
    return pipeline.daemon.call("GET", f"{pipeline.route}/tables/{table}")["version"]


def grown(daemon, sources, *batches):
    pipeline = daemon.define(sources)
    for batch in batches:
        sources.add(batch)
        pipeline.update()
    return pipeline


def test_a_bad_edit_is_undone_and_its_input_read_again(daemon, write, data):
    sources = write(CHECKED + TOTAL)
    pipeline = grown(daemon, sources, [1, -1], [2, -2])
    sources.file.write_text(CHECKED.replace("SELECT *", "SELECT n * 100 AS n") + TOTAL)
    sources.add([3, -3])
    pipeline.update()
    sources.file.write_text(CHECKED + TOTAL)

    command = ("restore-table", "demo", "numbers", "--data", data, "--version", "1")
    assert "Would restore" in weir(*command, "--dry-run").stdout
    assert daemon.numbers(ALL) == [1, 2, 300]
    assert json.loads(weir(*command, "--json").stdout) == {
        "table": "main.default.numbers",
        "restored_version": 1,
        "version": 3,
        "rows": 2,
        "quarantine": "main.default.numbers_quarantine",
        "readers": [{"table": "main.default.total", "next_update": "recomputes"}],
    }
    assert daemon.numbers(ALL) == [1, 2]
    assert daemon.numbers("SELECT count(*) FROM numbers_quarantine") == [2]
    pipeline.update()
    assert daemon.numbers(ALL) == [1, 2, 3]
    assert daemon.numbers("SELECT count(*) FROM numbers_quarantine") == [3]
    assert daemon.numbers("SELECT * FROM total") == [3, 6]


def test_a_full_refresh_that_lost_rows_is_undone(daemon, write, data):
    sources = write(NUMBERS)
    pipeline = grown(daemon, sources, [1], [2])
    [_, _, when, *_] = weir("tables", "demo", "numbers", "--data", data).stdout.splitlines()[-2].split()
    (sources.input / "00000.json").unlink()
    pipeline.update(full_refresh=True, force=True)
    assert daemon.numbers(ALL) == [2]
    weir("restore-table", "demo", "numbers", "--data", data, "--time", when)
    sources.add([3])
    pipeline.update()
    assert daemon.numbers(ALL) == [1, 2, 3]


def test_a_stream_downstream_fails_until_it_is_restored_too(daemon, write):
    pipeline = grown(daemon, write(NUMBERS + COPY), [1], [2], [3])
    assert restore(pipeline, "numbers", version=1)["readers"][0]["next_update"] == "needs_full_refresh"
    assert "full refresh" in pipeline.wait(pipeline.start())["errors"][0]
    assert "built anew" in restore(pipeline, "copy", 409, version=0)["message"]
    restore(pipeline, "copy", version=1)
    pipeline.update()
    assert daemon.numbers("SELECT n FROM copy ORDER BY n") == [1, 2, 3]


def test_a_stream_that_has_not_read_further_goes_on(daemon, write):
    sources = write(NUMBERS + COPY)
    pipeline = grown(daemon, sources, [1])
    sources.add([2])
    pipeline.update(refresh_selection=["numbers"])
    assert restore(pipeline, "numbers", version=0)["readers"][0]["next_update"] == "goes_on"
    pipeline.update()
    assert daemon.numbers("SELECT n FROM copy ORDER BY n") == [1, 2]


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_text('{"n": 9}\n')])
def test_rows_that_cannot_be_read_again_are_not_given_up_unasked(daemon, write, harm):
    sources = write(NUMBERS)
    pipeline = grown(daemon, sources, [1], [2])
    harm(sources.input / "00001.json")
    assert "00001.json" in restore(pipeline, "numbers", 409, version=0)["message"]
    assert version_of(pipeline, "numbers") == 1
    restore(pipeline, "numbers", version=0, force=True)
    assert daemon.numbers(ALL) == [1]


def test_pushed_rows_are_read_again(daemon, write, data):
    pipeline = daemon.define(write("CREATE STREAMING TABLE numbers (n BIGINT);"))
    pipeline.update()
    for n in (1, 2):
        weir("ingest", "demo", "numbers", "--data", data, input=f'{{"n": {n}}}')
        pipeline.update()
    restore(pipeline, "numbers", version=1)
    assert daemon.numbers(ALL) == [1]
    pipeline.update()
    assert daemon.numbers(ALL) == [1, 2]


def test_what_cannot_be_restored_is_refused(daemon, write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    pipeline.update(refresh_selection=["numbers"])
    for request in ({"version": 1}, {"version": -1}, {"time": 5}, {}, {"version": 0, "time": 5}, {"v": 0}):
        restore(pipeline, "numbers", 400, **request)
    assert "with its table" in restore(pipeline, "numbers_quarantine", 400, version=0)["message"]
    assert "not been built" in restore(pipeline, "endless", 400, version=0)["message"]
    assert pipeline.start() in restore(pipeline, "numbers", 409, version=0)["message"]


def test_a_stream_is_not_taken_back_past_what_its_input_keeps(daemon, write):
    brief = "numbers TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 seconds') AS"
    pipeline = grown(daemon, write(NUMBERS.replace("numbers AS", brief) + COPY), [1], [2], [3])
    wait_for(lambda: "vacuum" in upkeep_done(pipeline), "a vacuum")
    assert "keeps only" in restore(pipeline, "numbers", 400, version=0)["message"]
    assert "vacuumed" in restore(pipeline, "copy", 409, version=0)["message"]
    restore(pipeline, "copy", version=0, force=True)
    assert "full refresh" in pipeline.wait(pipeline.start())["errors"][0]


def test_private_state_goes_back_through_any_order_of_restores(daemon, write, data):
    vectors = "TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')"
    groups = "SELECT n % 5 AS k, count(DISTINCT n) AS kinds, sum(n) AS sum FROM {} GROUP BY 1"
    sources = write(
        NUMBERS
        + view("viewed", groups.format("numbers"), vectors)
        + stream("streamed", "SELECT n % 5 AS k, sum(n) AS sum FROM STREAM(numbers) GROUP BY 1", vectors)
        + "CREATE TEMPORARY VIEW keyed AS SELECT n % 5 AS k, n FROM STREAM(numbers);"
        + f"CREATE STREAMING TABLE latest {vectors}; CREATE FLOW changes AS AUTO CDC INTO latest"
        " FROM STREAM(keyed) KEYS (k) SEQUENCE BY n;"
    )
    expected = {
        "viewed": groups.format("numbers"),
        "streamed": "SELECT n % 5, sum(n) FROM numbers GROUP BY 1",
        "latest": "SELECT n % 5, max(n) FROM numbers GROUP BY 1",
    }
    pipeline, chance, seen = daemon.define(sources), random.Random(4), {table: {} for table in expected}
    for _ in range(8):
        sources.add(chance.choices(range(60), k=3))
        pipeline.update()
        for table, query in expected.items():
            rows = f"SELECT * FROM {table} ORDER BY 1"
            seen[table][version_of(pipeline, table)] = daemon.rows(rows)
            assert daemon.rows(rows) == daemon.rows(query + " ORDER BY 1")
            version = chance.choice(list(seen[table]))
            made = restore(pipeline, table, version=version)["version"]
            seen[table][made] = daemon.rows(rows)
            assert seen[table][made] == seen[table][version]
    assert weir("check", "--data", data).stdout.startswith("Sound")
