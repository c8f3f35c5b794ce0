"""Which way a view is refreshed, and inputs on which other systems went wrong."""

import pytest

from client import weir
from sources import NUMBERS, await_jobs, jobs_of, stream, view

PAIRS = stream(
    "pairs", "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'g INT, v INT')"
)
# Rows leave `kept` when their number arrives in `gone`, so this is a table with deletes, of any size.
KEPT = (
    stream(
        "arrivals",
        "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'n INT, gone INT')",
    )
    + view("gone", "SELECT gone AS n FROM arrivals WHERE gone IS NOT NULL")
    + view("present", "SELECT n FROM arrivals WHERE n IS NOT NULL")
    + view("kept", "SELECT n FROM present LEFT ANTI JOIN gone USING (n)", "REFRESH POLICY INCREMENTAL")
)


def only_job(update, flow):
    (job,) = jobs_of(update, flow)
    return job


def test_a_view_of_a_view_is_current_in_the_same_update(daemon, write):
    sources = write(
        NUMBERS + view("a", "SELECT sum(n) AS s FROM numbers") + view("b", "SELECT s * 2 AS d FROM a")
    )
    pipeline = daemon.define(sources)
    for n, doubled in ((1, 2), (5, 12)):
        sources.add([n])
        update = pipeline.update()
        assert daemon.numbers("SELECT d FROM b") == [doubled]
    assert [only_job(update, flow)["strategy"] for flow in "ab"] == ["merge", "row_by_row"]


def test_null_is_one_group(daemon, write):
    sources = write(PAIRS + view("sums", "SELECT g, sum(v) AS s FROM pairs GROUP BY g"))
    pipeline = daemon.define(sources)
    for values in ((4, 5), (9,)):
        sources.add_rows({"g": None, "v": v} for v in values)
        update = pipeline.update()
    assert daemon.rows("SELECT * FROM sums") == [[None, "18"]]
    assert only_job(update, "sums")["strategy"] == "merge"


def test_an_aggregate_without_keys_keeps_its_row_when_all_rows_go(daemon, write):
    sources = write(KEPT + view("total", "SELECT count(*) AS c, sum(n) AS s FROM kept"))
    pipeline = daemon.define(sources)
    for key in ("n", "gone"):
        sources.add_rows({key: n} for n in (1, 2))
        update = pipeline.update()
    assert daemon.rows("SELECT * FROM total") == [["0", None]]
    assert only_job(update, "total")["strategy"] == "merge"


def test_one_row_deleted_from_a_million_is_one_row_of_work(daemon, write, data):
    sources = write(KEPT + view("tripled", "SELECT n, n * 3 AS m FROM kept"))
    pipeline = daemon.define(sources)
    sources.add_rows({"n": n} for n in range(1_000_000))
    pipeline.update()
    folder = data / "tables" / "main" / "default" / "tripled"
    before = set(folder.rglob("*"))
    sources.add_rows([{"gone": 500_000}])
    job = only_job(pipeline.update(), "tripled")
    assert (job["strategy"], job["lane"], job["rows_in"], job["rows_out"]) == ("row_by_row", "light", 1, 0)
    assert sum(path.stat().st_size for path in set(folder.rglob("*")) - before if path.is_file()) < 5_000
    assert daemon.numbers("SELECT count(*), count_if(n = 500000) FROM tripled") == [999_999, 0]


@pytest.mark.parametrize(
    ("policy", "strategy"), [("AUTO", "recompute"), ("INCREMENTAL", "row_by_row"), ("FULL", "recompute")]
)
def test_when_most_rows_change_the_policy_decides(daemon, write, policy, strategy):
    joined = "SELECT a.n, b.n AS m FROM kept a JOIN present b ON a.n = b.n"
    sources = write(KEPT + view("joined", joined, f"REFRESH POLICY {policy}"))
    pipeline = daemon.define(sources)
    sources.add_rows({"n": n} for n in range(50_000))
    pipeline.update()
    sources.add_rows({"gone": n} for n in range(45_000))
    update = pipeline.update()
    job = only_job(update, "joined")
    assert job["strategy"] == strategy
    assert daemon.numbers("SELECT count(*), min(m) FROM joined") == [5_000, 45_000]
    if policy == "AUTO":
        assert "90% of the input" in job["reason"]
        events = daemon.events(pipeline, filter=f"update_id = '{update['update_id']}'")
        (technique,) = next(
            event["details"]["planning_information"]["technique_information"]
            for event in events
            if event["event_type"] == "planning_information" and event["origin"]["flow_name"] == "joined"
        )
        assert technique["maintenance_type"] == "MAINTENANCE_TYPE_COMPLETE_RECOMPUTE"
        assert (
            technique["incrementalization_issues"][0]["issue_type"]
            == "INCREMENTAL_PLAN_REJECTED_BY_COST_MODEL"
        )


def test_a_strict_policy_fails_where_another_would_recompute(daemon, write):
    sources = write(NUMBERS + view("copy", "SELECT n FROM numbers", "REFRESH POLICY INCREMENTAL STRICT"))
    sources.add([1])
    pipeline = daemon.define(sources)
    pipeline.update()
    pipeline.update(full_refresh_selection=["numbers"])
    update = pipeline.wait(pipeline.start())
    assert update["state"] == "FAILED"
    assert "main.default.numbers was built anew" in update["errors"][0]
    pipeline.update(full_refresh_selection=["copy"])


def test_an_incremental_policy_is_refused_where_it_cannot_hold(write):
    sources = write(
        NUMBERS + view("now", "SELECT n, current_date() AS d FROM numbers", "REFRESH POLICY INCREMENTAL")
    )
    refusal = weir("validate", sources.root, "--set", f"input={sources.input}", status=1).stderr
    assert "current_date() (tables.sql:3) is volatile" in refusal


def test_a_row_is_joined_once_its_match_arrives(daemon, write):
    orders = view("orders", "SELECT g AS customer FROM pairs WHERE g IS NOT NULL")
    customers = view("customers", "SELECT v AS id FROM pairs WHERE v IS NOT NULL")
    sources = write(
        PAIRS + orders + customers + view("joined", "SELECT id FROM orders JOIN customers ON customer = id")
    )
    pipeline = daemon.define(sources)
    for row, joined in (({"g": 7}, []), ({"v": 7}, [7])):
        sources.add_rows([row])
        update = pipeline.update()
        assert daemon.numbers("SELECT id FROM joined") == joined
    assert only_job(update, "joined")["strategy"] == "row_by_row"


def test_twenty_tables_refresh_side_by_side_fifty_times(serve, write):
    daemon = serve("--incremental-workers", "4")
    names = {number: f"sum_{number}" for number in range(20)}
    sums = (
        view(name, f"SELECT n % 2 AS k, sum(n + {add}) AS s FROM numbers GROUP BY 1")
        for add, name in names.items()
    )
    sources = write(NUMBERS + "".join(sums))
    pipeline = daemon.define(sources)
    for n in range(50):
        sources.add([n])
        assert {job["state"] for job in pipeline.update()["jobs"]} == {"COMPLETED"}
    for add, name in names.items():
        assert daemon.numbers(f"SELECT * FROM {name} ORDER BY k") == [0, 600 + 25 * add, 1, 625 + 25 * add]


def test_a_streaming_count_rewrites_only_the_touched_groups(daemon, write):
    sources = write(PAIRS + stream("counts", "SELECT g, count(*) AS c FROM STREAM(pairs) GROUP BY g"))
    pipeline = daemon.define(sources)
    sources.add_rows({"g": g} for g in range(50_000))
    pipeline.update()
    sources.add_rows([{"g": 7}, {"g": 7}])
    job = only_job(pipeline.update(), "counts")
    assert (job["strategy"], job["rows_out"]) == ("merge", 1)
    assert daemon.numbers("SELECT count(*), sum(c), max(c) FROM counts") == [50_000, 50_002, 3]


def test_a_streaming_total_has_its_row_before_anything_arrives(daemon, write):
    sources = write(PAIRS + stream("total", "SELECT count(DISTINCT g) AS c FROM STREAM(pairs)"))
    daemon.define(sources).update()
    assert daemon.numbers("SELECT c FROM total") == [0]


def test_a_view_of_files_is_skipped_until_they_change(daemon, write):
    sources = write(
        view("listed", "SELECT n FROM read_files('${input}', format => 'json', schema => 'n INT')")
    )
    file = sources.add([1, 2])
    pipeline = daemon.define(sources)
    pipeline.update()
    assert only_job(pipeline.update(), "listed")["strategy"] == "skip"
    file.write_text('{"n": 1}\n{"n": 3}\n')
    assert only_job(pipeline.update(), "listed")["strategy"] == "recompute"
    assert daemon.numbers("SELECT n FROM listed ORDER BY n") == [1, 3]
    sources.input.rename(sources.input.with_name("unmounted"))
    assert f"finds nothing at {sources.input}" in pipeline.wait(pipeline.start())["errors"][0]
    assert daemon.numbers("SELECT n FROM listed ORDER BY n") == [1, 3]


def test_a_value_that_fails_only_on_rows_that_never_met_fails_nothing(daemon, write):
    divisors = view("divisors", "SELECT count(*) - 1 AS d FROM numbers")
    quotients = "SELECT CAST(10 / (a.d - b.d + 1) AS INT) AS q FROM divisors a CROSS JOIN divisors b"
    sources = write(NUMBERS + divisors + view("quotients", quotients))
    pipeline = daemon.define(sources)
    for _ in range(2):
        sources.add([1])
        pipeline.update()
        assert daemon.numbers("SELECT q FROM quotients") == [10]


def test_explain_names_each_strategy_and_what_prevents_a_better_one(write):
    sources = write(
        PAIRS
        + view("merged", "SELECT g, sum(v) AS s FROM pairs GROUP BY g")
        + view("median", "SELECT g, percentile(v, 0.5) AS m FROM pairs GROUP BY g")
        + view("top", "SELECT * FROM merged ORDER BY s LIMIT 3")
    )
    shown = weir("explain", sources.root, "--set", f"input={sources.input}").stdout
    for part in ("append", "merge", "affected_keys", "percentile() (tables.sql:3)", "recompute", "LIMIT"):
        assert part in shown


def test_a_views_snapshot_resumes_from_its_last_slice(serve, write):
    daemon = serve()
    slow = (
        "SELECT a.n, count(*) AS c FROM numbers a CROSS JOIN numbers b "
        "WHERE (a.n * b.n) % 7 = 0 OR a.n < 0 GROUP BY a.n"
    )
    sources = write(NUMBERS + view("slow", slow))
    sources.add(range(1, 14_001))
    pipeline = daemon.define(sources, {"weir.sliceRows": 1000})
    update_id = pipeline.start()
    await_jobs(pipeline, update_id, "slow", "COMPLETED", 2)
    daemon.kill()
    daemon.start()
    update = pipeline.wait(update_id)
    assert update["state"] == "COMPLETED"
    assert sum(job["rows_out"] for job in jobs_of(update, "slow", "COMPLETED")) == 14_000
    assert daemon.numbers("SELECT count(*), sum(c) FROM slow") == [14_000, 2_000 * 14_000 + 12_000 * 2_000]


def test_a_percentile_over_more_than_the_budget_splits_its_keys(serve, write):
    daemon = serve("--memory", "700M")
    wide = "SELECT a.n AS k, percentile(a.n * b.n, 0.5) AS m FROM numbers a CROSS JOIN numbers b GROUP BY a.n"
    sources = write(NUMBERS + view("medians", wide))
    sources.add(range(7_001))
    pipeline = daemon.define(sources)
    update = pipeline.update()
    assert len(jobs_of(update, "medians", "COMPLETED")) > 1
    assert daemon.numbers("SELECT count(*), count_if(m = k * 3500) FROM medians") == [7_001, 7_001]


def test_a_merged_average_of_wide_decimals_keeps_its_digits(daemon, write):
    sources = write(NUMBERS + view("mean", "SELECT avg(CAST(n AS DECIMAL(38, 10))) AS m FROM numbers"))
    pipeline = daemon.define(sources)
    for numbers in ([1, 0], [0]):
        sources.add(numbers)
        pipeline.update()
    assert daemon.rows("SELECT m FROM mean") == [["0.33333333333333"]]


def test_every_type_can_be_a_key_and_be_deleted(daemon, write):
    values = (
        "array(n) AS a, named_struct('t', timestamp_micros(n)) AS s, map('k', n) AS m, X'61' AS b, "
        "CAST(n AS FLOAT) AS f, CAST(timestamp_micros(n) AS TIMESTAMP_NTZ) AS t, n AS file_row_number"
    )
    sources = write(KEPT + view("typed", f"SELECT {values} FROM kept"))
    pipeline = daemon.define(sources)
    for rows in ([{"n": 1}, {"n": 2}], [{"gone": 1}]):
        sources.add_rows(rows)
        update = pipeline.update()
    assert only_job(update, "typed")["strategy"] == "row_by_row"
    assert daemon.rows("SELECT a, unix_micros(s.t), m, b, f, t, file_row_number FROM typed") == [
        ["[2]", "2", '{"k":2}', "YQ==", "2.0", "1970-01-01 00:00:00.000002", "2"]
    ]


def test_a_snapshot_that_failed_on_a_row_succeeds_once_the_row_is_gone(daemon, write):
    sources = write(KEPT + view("shares", "SELECT n, max(100 / (n - 17)) AS share FROM kept GROUP BY n"))
    sources.add_rows({"n": n} for n in range(40))
    pipeline = daemon.define(sources, {"weir.sliceRows": 4})
    failed = pipeline.wait(pipeline.start())
    assert failed["state"] == "FAILED"
    assert jobs_of(failed, "shares", "COMPLETED"), "the row must lie in a later slice"
    sources.add_rows([{"gone": 17}])
    pipeline.update()
    assert daemon.numbers("SELECT count(*) FROM shares") == [39]


def test_a_window_passes_on_only_the_rows_that_differ(daemon, write):
    sources = write(
        NUMBERS + view("next", "SELECT n, lead(n) OVER (PARTITION BY n % 2 ORDER BY n) AS m FROM numbers")
    )
    pipeline = daemon.define(sources)
    for numbers in (range(1_000), [1_000]):
        sources.add(numbers)
        update = pipeline.update()
    assert only_job(update, "next")["rows_out"] == 2
    assert daemon.rows("SELECT * FROM next WHERE n IN (998, 1000) ORDER BY n") == [
        ["998", "1000"],
        ["1000", None],
    ]


def test_a_row_that_came_and_went_between_refreshes_is_never_computed(daemon, write):
    sources = write(
        KEPT + view("inverse", "SELECT 1 / n AS i FROM kept", "REFRESH POLICY INCREMENTAL STRICT")
    )
    sources.add_rows([{"n": 1}])
    pipeline = daemon.define(sources)
    pipeline.update()
    for rows in ([{"n": 0}, {"n": 2}], [{"gone": 0}]):
        sources.add_rows(rows)
        pipeline.update(refresh_selection=["arrivals", "gone", "present", "kept"])
    pipeline.update()
    assert daemon.rows("SELECT i FROM inverse ORDER BY i") == [["0.5"], ["1.0"]]


@pytest.mark.parametrize(
    ("call", "strategy"), [("count(DISTINCT v)", "merge"), ("median(v)", "affected_keys")]
)
def test_a_streaming_aggregate_outlives_a_new_column_upstream(daemon, write, call, strategy):
    sources = write(
        PAIRS + stream("summary", f"SELECT g, CAST({call} AS INT) AS x FROM STREAM(pairs) GROUP BY g")
    )
    sources.add_rows([{"g": 1, "v": 1}])
    pipeline = daemon.define(sources)
    pipeline.update()
    sources.file.write_text(sources.file.read_text().replace("v INT", "v INT, z INT"))
    sources.add_rows([{"g": 1, "v": 3, "z": 0}])
    assert only_job(pipeline.update(), "summary")["strategy"] == strategy
    assert daemon.numbers("SELECT x FROM summary") == [2]


def test_a_join_passes_over_updates_of_columns_that_it_does_not_read(daemon, write):
    feed = "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => '%s')"
    sources = write(
        f"CREATE TEMPORARY VIEW feed AS {feed % 'g INT, seq INT, rate DOUBLE, seen INT'};"
        "CREATE STREAMING TABLE rates;"
        "CREATE FLOW f AS AUTO CDC INTO rates FROM STREAM(feed) KEYS (g) SEQUENCE BY seq;"
        + view("facts", "SELECT id, id % 2 AS g FROM (SELECT explode(sequence(1, 60000)) AS id)")
        + view("priced", "SELECT id, string(rate) AS rate FROM facts JOIN rates USING (g)")
    )
    pipeline = daemon.define(sources)
    for seq, rate in enumerate((0.0, 0.0, -0.0)):
        sources.add_rows({"g": g, "seq": seq, "rate": rate, "seen": seq} for g in range(2))
        job = jobs_of(pipeline.update(), "priced")[-1]
        assert daemon.rows("SELECT rate, count(*) FROM priced GROUP BY 1") == [[str(rate), "60000"]]
        if seq == 1:
            assert (job["strategy"], job["rows_out"]) == ("row_by_row", 0)
