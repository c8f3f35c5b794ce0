"""Refreshes that read only some of a large stored state equal the recompute."""

from random import Random

from sources import jobs_of, stream, view

FACTS = stream(
    "facts",
    "SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'a INT, b STRING, t BIGINT')",
)


def check(daemon, pipeline, queries):
    update = pipeline.update()
    for name, query in queries.items():
        stored, fresh = f"SELECT * FROM {name}", f"({query})"
        differing = f"({stored} EXCEPT ALL {fresh}) UNION ALL ({fresh} EXCEPT ALL {stored})"
        assert daemon.rows(f"{differing} LIMIT 3") == [], name
    return {job["strategy"] for name in queries for job in jobs_of(update, name)}


def test_several_keys_find_their_rows(daemon, write):
    queries = {
        "sums": "SELECT a, b, sum(t) AS total FROM facts GROUP BY a, b",
        "doubled": "SELECT b, a, total * 2 AS twice FROM sums",
        "middles": "SELECT a, t % 3 AS third, median(t) AS middle FROM facts GROUP BY 1, 2",
        "kinds": "SELECT b, count(DISTINCT a) AS kinds FROM facts GROUP BY b",
    }
    sources = write(FACTS + "".join(view(name, query) for name, query in queries.items()))
    pipeline = daemon.define(sources)
    random = Random(1)
    for count in (90_000, 500):
        sources.add_rows(
            {
                "a": random.randint(-20_000, 20_000) if random.random() < 0.99 else None,
                "b": random.choice([None, "", "é", "a text that is not inlined", "x"]),
                "t": random.randint(0, 99),
            }
            for _ in range(count)
        )
        strategies = check(daemon, pipeline, queries)
    assert strategies == {"merge", "row_by_row", "affected_keys"}


def test_a_window_looks_back_as_far_as_each_partition_needs(daemon, write):
    queries = {
        "moving": "SELECT a, t, sum(t) OVER (PARTITION BY a ORDER BY t ROWS 3 PRECEDING) AS recent FROM facts"
    }
    sources = write(FACTS + view("moving", queries["moving"], "REFRESH POLICY INCREMENTAL"))
    pipeline = daemon.define(sources)
    both = [[(a, t) for a in (1, 2) for t in range(start, start + 10)] for start in (0, 10, 20)]
    one = [[(1, t) for t in range(start, start + 10)] for start in (1000, 1010, 1020, 1030)]
    for batch in (*both, *one, [(2, 1040)], [(1, 1050)], [(3, 1060)], [(1, 1070)], [(1, 5), (2, None)]):
        sources.add_rows({"a": a, "t": t} for a, t in batch)
        strategies = check(daemon, pipeline, queries)
    assert strategies == {"affected_keys"}


def test_distinct_counts_of_a_snapshot_equal_a_query(daemon, write):
    """Groups of every size, with repeats and NULLs, and whole vectors of one key."""
    counts = "count(DISTINCT a) a, count(DISTINCT wide) FILTER (WHERE n % 3 = 0) wide, count(DISTINCT t) t"
    views = {
        f"by_{key}": f"SELECT {key}, {counts} FROM facts GROUP BY {key}"
        for key in ("day", "size", "constant")
    }
    facts = """SELECT n, CAST(nullif(n * n % 5003, 4) AS SMALLINT) AS a, shiftleft(n % 70001, 47) AS wide,
        timestamp_seconds(n % 977) AS t, CAST(log2(n) AS INT) AS size, 'one' AS constant,
        date_add(DATE '1969-12-25', CAST(log2(n) AS INT)) AS day
        FROM (SELECT explode(sequence(1L, 300000L)) AS n)"""
    statements = {"facts": facts} | views
    sql = "".join(f"CREATE MATERIALIZED VIEW {name} AS {query};" for name, query in statements.items())
    daemon.define(write(sql)).update()
    for name, query in views.items():
        assert daemon.rows(f"SELECT * FROM {name} ORDER BY 1") == daemon.rows(f"{query} ORDER BY 1")
