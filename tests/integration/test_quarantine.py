"""What is kept out of a table is in its quarantine, once."""

import json

import pytest

from client import upkeep_done
from harness.daemon import wait_for
from sources import NUMBERS, NUMBERS_FILE_BY_FILE, await_jobs, jobs_of, stream, view

POSITIVE = "(CONSTRAINT positive EXPECT (n > 0) ON VIOLATION DROP ROW)"
CHECKED = NUMBERS.replace("numbers AS", f"numbers {POSITIVE} AS")


def records(daemon, table):
    return sorted(row[0] for row in daemon.rows(f"SELECT record FROM {table}_quarantine"))


def quality(pipeline, update, key):
    events = pipeline.daemon.events(pipeline, filter=f"update_id = '{update['update_id']}'")
    return sum(e["details"].get("flow_progress", {}).get("data_quality", {}).get(key, 0) for e in events)


def test_a_null_expectation_is_dropped_counted_and_quarantined(daemon, write):
    rules = (
        "(CONSTRAINT paid EXPECT (fare > 0) ON VIOLATION DROP ROW,"
        " CONSTRAINT known EXPECT (id < 3) ON VIOLATION DROP ROW, CONSTRAINT odd EXPECT (id % 2 = 1))"
    )
    files = "read_files('${input}', format => 'json', schema => 'id INT, fare INT')"
    sources = write(stream("trips", f"SELECT id, fare FROM STREAM {files} WHERE id > 0", rules))
    sources.add_rows([{"id": 1, "fare": 5}, {"id": 2, "fare": None}, {"id": 3, "fare": -1}])
    pipeline = daemon.define(sources)
    update = pipeline.update()
    assert daemon.numbers("SELECT id FROM trips") == [1]
    assert daemon.rows(
        "SELECT kind, reason, record, flow, update_id, quarantined_at <= now()"
        " FROM trips_quarantine ORDER BY 3"
    ) == [
        ["expectation", "paid: fare > 0", '{"id":2}', "trips", update["update_id"], "true"],
        [
            "expectation",
            "paid: fare > 0; known: id < 3",
            '{"id":3,"fare":-1}',
            "trips",
            update["update_id"],
            "true",
        ],
    ]
    assert [job["rows_quarantined"] for job in jobs_of(update, "trips")] == [2]
    assert (
        quality(pipeline, update, "dropped_records") == quality(pipeline, update, "quarantined_records") == 2
    )


def test_nothing_is_written_while_nothing_is_rejected(daemon, write, data):
    sources = write(CHECKED + view("plain", "SELECT n FROM numbers"))
    pipeline = daemon.define(sources)
    for request in ({}, {}, {"full_refresh": True}):
        sources.add([1])
        pipeline.update(**request)
    assert records(daemon, "numbers") == []
    folder = data / "tables" / "main" / "default"
    assert [path.name for path in (folder / "numbers_quarantine").rglob("*.*")] == [f"{0:020}.json"]
    assert not (folder / "plain_quarantine").exists()


def test_other_datasets_read_a_quarantine_in_the_same_update(daemon, write):
    sources = write(
        view("tally", "SELECT count(*) AS rejected FROM numbers_quarantine")
        + stream("alerts", "SELECT record FROM STREAM(numbers_quarantine)")
        + CHECKED
    )
    pipeline = daemon.define(sources)
    for numbers, count in (([1], 0), ([-1, -1], 2), ([2], 2), ([-3], 3)):
        sources.add(numbers)
        pipeline.update()
        assert (
            daemon.numbers("SELECT * FROM tally") == daemon.numbers("SELECT count(*) FROM alerts") == [count]
        )


def test_a_full_refresh_builds_it_anew_and_a_drop_takes_it_along(daemon, write, data):
    sources = write(CHECKED.replace("format =>", "maxFilesPerTrigger => 1, format =>"))
    for numbers in ([-1], [1], [-2], [-30]):
        sources.add(numbers)
    pipeline = daemon.define(sources)
    pipeline.update()
    pipeline.update(full_refresh=True)
    assert records(daemon, "numbers") == ['{"n":-1}', '{"n":-2}', '{"n":-30}']
    sources.file.write_text(CHECKED.replace("n > 0", "n > -10"))
    pipeline.update(full_refresh=True)
    assert records(daemon, "numbers") == ['{"n":-30}']
    daemon.call("DELETE", pipeline.route, drop_tables="true")
    assert not daemon.has_table("numbers_quarantine")
    wait_for(lambda: not (data / "tables/main/default/numbers_quarantine").exists(), "its folder to go")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT n % 3 AS g, sum(n) AS n FROM numbers GROUP BY 1",
        "SELECT n % 3 AS g, CAST(percentile(n, 0.5) AS INT) AS n FROM numbers GROUP BY 1",
        "SELECT sum(n) OVER (PARTITION BY n % 3) AS n FROM numbers",
        "SELECT n FROM numbers ORDER BY n DESC LIMIT 4",
        "SELECT n FROM numbers LEFT ANTI JOIN (SELECT -n AS m FROM numbers) ON n = m",
    ],
)
@pytest.mark.parametrize("policy", ["", "REFRESH POLICY INCREMENTAL"])
def test_a_views_quarantine_holds_what_the_view_leaves_out_now(daemon, write, query, policy):
    policy = "" if "LIMIT" in query else policy
    sources = write(NUMBERS + view("kept", query, f"{POSITIVE} {policy}"))
    pipeline = daemon.define(sources)
    for numbers in ([-3, -3, -4, 2], [-3, -7], [30, 30, 30, 3], [4, -50]):
        sources.add(numbers)
        pipeline.update()
        found = sorted(json.loads(record)["n"] for record in records(daemon, "kept"))
        assert found == daemon.numbers(f"SELECT n FROM ({query}) WHERE n <= 0 ORDER BY n")


def test_a_streaming_aggregate_takes_back_a_group_that_recovers(daemon, write):
    sources = write(NUMBERS + stream("sums", "SELECT sum(n) AS n FROM STREAM(numbers)", POSITIVE))
    pipeline = daemon.define(sources)
    for numbers, expected in (([-1], ['{"n":-1}']), ([-1], ['{"n":-2}']), ([5], [])):
        sources.add(numbers)
        pipeline.update()
        assert records(daemon, "sums") == expected


def test_kills_neither_lose_nor_double_a_rejected_row(daemon, write, data):
    sources = write(NUMBERS_FILE_BY_FILE.replace("numbers AS", f"numbers {POSITIVE} AS"))
    for n in range(1, 61):
        sources.add([n, -n])
    pipeline = daemon.define(sources)
    update_id = pipeline.start()
    for slices in (2, 10):
        await_jobs(pipeline, update_id, "numbers", "COMPLETED", slices)
        daemon.kill()
        daemon.start()
    assert pipeline.wait(update_id)["state"] == "COMPLETED"
    assert records(daemon, "numbers") == sorted(f'{{"n":{-n}}}' for n in range(1, 61))


def test_it_is_compacted_like_any_table(daemon, write):
    sources = write(CHECKED.replace(" AS\n", " TBLPROPERTIES ('weir.compactAtFiles' = '2') AS\n"))
    pipeline = daemon.define(sources)
    for n in (-1, -2, -3):
        sources.add([n])
        pipeline.update()
    wait_for(lambda: "compact" in upkeep_done(pipeline), "a compaction")
    assert records(daemon, "numbers") == ['{"n":-1}', '{"n":-2}', '{"n":-3}']


def failure(pipeline):
    update = pipeline.wait(pipeline.start())
    assert update["state"] == "FAILED"
    return json.dumps(update)


def test_its_name_is_not_for_other_tables(daemon, write):
    taken = view("numbers_quarantine", "SELECT 1 AS one")
    sources = write(CHECKED + taken)
    pipeline = daemon.define(sources)
    assert "tables.sql:3: main.default.numbers_quarantine is the table in which Weir keeps" in failure(
        pipeline
    )
    sources.file.write_text(taken)
    pipeline.update()
    sources.file.write_text(CHECKED)
    assert "an earlier table has it" in failure(pipeline)
    assert daemon.numbers("SELECT * FROM numbers_quarantine") == [1]


def test_a_table_that_rejects_nothing_has_none(daemon, write):
    sources = write(view("one", "SELECT 1 AS n") + view("two", "SELECT * FROM one_quarantine"))
    assert "main.default.one has no quarantine to read" in failure(daemon.define(sources))


def test_a_dropped_row_names_its_file_through_joins_and_unions(daemon, write):
    files = "STREAM read_files('${{input}}/{}.json', schema => 'ns ARRAY<INT>')"
    query = (
        f"SELECT n FROM (SELECT 0 AS zero) JOIN (SELECT explode(ns) AS n FROM {files.format('00000')})"
        f" ON n != zero UNION ALL SELECT ns[0] FROM {files.format('00001')}"
    )
    sources = write(stream("kept", query, POSITIVE))
    first, second = sources.add_rows([{"ns": [1, -1]}]), sources.add_rows([{"ns": [-2]}])
    daemon.define(sources).update()
    assert daemon.rows("SELECT record, source_file FROM kept_quarantine ORDER BY 1") == [
        ['{"n":-1}', str(first)],
        ['{"n":-2}', str(second)],
    ]


def test_a_malformed_line_is_there_once_however_often_its_file_is_read(daemon, write):
    lookup = "read_files('lookup.json', schema => 'n BIGINT')"
    sources = write(
        NUMBERS
        + stream("joined", f"SELECT n FROM STREAM(numbers) JOIN {lookup} USING (n)")
        + view(
            "pairs", f"WITH l AS (SELECT * FROM {lookup}) SELECT a.n, count(*) AS c FROM l a, l b GROUP BY 1"
        )
    )
    file = sources.root / "lookup.json"
    pipeline = daemon.define(sources, {"weir.sliceRows": "2"})
    for count in (20, 30):
        file.write_text("oops\n" + "".join(f'{{"n": {n}}}\n' for n in range(count)))
        sources.add([count - 1])
        update = pipeline.update()
        for table in ("joined", "pairs"):
            assert daemon.rows(f"SELECT source_file, line, record FROM {table}_quarantine") == [
                [str(file), "1", "oops"]
            ]
    assert not any("warning" in job for job in jobs_of(update, "joined"))
    file.write_text('{"n": 1}\n')
    pipeline.update()
    assert records(daemon, "pairs") == []


def test_it_is_compacted_while_its_flow_writes_to_it(daemon, write):
    clauses = f"{POSITIVE} TBLPROPERTIES ('weir.compactAtFiles' = '2')"
    sources = write(NUMBERS_FILE_BY_FILE.replace("numbers AS", f"numbers {clauses} AS"))
    for n in range(1, 81):
        sources.add([-n])
    daemon.define(sources).update()
    assert records(daemon, "numbers") == sorted(f'{{"n":{-n}}}' for n in range(1, 81))
