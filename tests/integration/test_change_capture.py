import pytest

from client import weir
from sources import jobs_of, view

SCHEMA = "id STRING, seq INT, op STRING, plan STRING, note STRING"
CLAUSES = "KEYS (id) APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (op, seq)"


def capture(clauses=CLAUSES, columns="", schema=SCHEMA):
    return (
        "CREATE TEMPORARY VIEW feed AS "
        f"SELECT * FROM STREAM read_files('${{input}}', format => 'json', schema => '{schema}');\n"
        f"CREATE OR REFRESH STREAMING TABLE plans {columns};\n"
        f"CREATE FLOW changes AS AUTO CDC INTO plans FROM STREAM(feed) {clauses};\n"
    )


def events(text):
    for event in text.split("; "):
        cells = [None if cell == "-" else int(cell) if cell.isdigit() else cell for cell in event.split()]
        yield dict(zip(("id", "seq", "op", "plan", "note"), cells, strict=False))


def apply(pipeline, sources, *batches):
    for batch in batches:
        sources.add_rows(events(batch))
        update = pipeline.update()
    return update


def table(daemon, name="plans"):
    return sorted(" ".join(cell or "-" for cell in row) for row in daemon.rows(f"SELECT * FROM {name}"))


def metric(daemon, pipeline, name):
    details = [event.get("details", {}).get("flow_progress", {}) for event in daemon.events(pipeline)]
    return sum(progress.get("metrics", {}).get(name, 0) for progress in details)


@pytest.mark.parametrize(
    ("further", "expected"),
    [
        ("", "A pro e; B free g"),
        (
            "STORED AS SCD TYPE 2",
            "A free a 10 20; A pro b 30 50; A pro e 50 -; A team d 20 30; "
            "B free c 10 30; B free g 60 -; B pro f 30 40; C team h 2 5",
        ),
        (
            "STORED AS SCD TYPE 2 TRACK HISTORY ON (plan)",
            "A free a 10 20; A pro e 30 -; A team d 20 30; "
            "B free c 10 30; B free g 60 -; B pro f 30 40; C team h 2 5",
        ),
    ],
)
def test_late_events_and_deletes(daemon, write, further, expected):
    sources = write(capture(f"{CLAUSES} {further}"))
    apply(
        daemon.define(sources),
        sources,
        "A 10 U free a; A 30 U pro b; B 10 U free c; B 40 D",
        "A 20 U team d; A 50 U pro e; B 30 U pro f; C 5 D",
        "B 60 U free g; C 2 U team h",
    )
    assert table(daemon) == expected.split("; ")


@pytest.mark.parametrize("scd", [1, 2])
@pytest.mark.parametrize(
    "batches",
    [("k 10 U on; k 10 U off",), ("k 10 U on", "k 10 U off"), ("k 10 U off", "k 10 U on", "k 10 U on")],
)
def test_a_tie_has_one_winner_and_is_counted(daemon, write, batches, scd):
    sources = write(capture(f"{CLAUSES} STORED AS SCD TYPE {scd}"))
    pipeline = daemon.define(sources)
    apply(pipeline, sources, *batches)
    assert daemon.rows("SELECT plan FROM plans") == [["on"]]
    assert metric(daemon, pipeline, "num_sequence_ties") == 1


def test_a_replay_writes_nothing(daemon, write):
    sources = write(capture())
    update = apply(daemon.define(sources), sources, "A 1 U pro a; B 2 D", "A 1 U pro a; B 2 D old")
    assert [job["rows_out"] for job in jobs_of(update, "changes")] == [0]


def test_events_that_cannot_be_applied_are_quarantined(daemon, write):
    sources = write(capture(columns="(CONSTRAINT known EXPECT (plan <> 'odd') ON VIOLATION DROP ROW)"))
    apply(
        daemon.define(sources),
        sources,
        "A 1 U pro a; A 2 U odd b; - 3 U pro c; B - U pro d; C 1 U pro e; C 2 D",
    )
    assert table(daemon) == ["A pro a"]
    rejected = daemon.rows("SELECT reason, source_file FROM plans_quarantine ORDER BY reason")
    assert [reason for reason, _ in rejected][1:] == ["the key id is NULL", "the sequence is NULL"]
    assert "known" in rejected[0][0]
    assert {file for _, file in rejected} == {str(sources.input / "00000.json")}


def test_a_list_with_an_unknown_column_is_quarantined(daemon, write):
    sources = write(
        capture(
            "KEYS (id) SEQUENCE BY seq COLUMNS id, plan COLUMNS TO UPDATE changed",
            schema=f"{SCHEMA}, changed ARRAY<STRING>",
        )
    )
    sources.add_rows(
        {"id": "A", "seq": seq, "plan": plan, "changed": changed}
        for seq, plan, changed in [
            (1, "free", None),
            (2, "pro", ["PLAN", "note"]),
            (3, "team", ["plan", "pln"]),
        ]
    )
    daemon.define(sources).update()
    assert table(daemon) == ["A pro"]
    assert daemon.numbers("SELECT count(*) FROM plans_quarantine") == [1]


def test_a_struct_sequence_compares_from_the_left(daemon, write):
    sources = write(capture("KEYS (id) SEQUENCE BY STRUCT(seq, op) COLUMNS id, plan"))
    apply(daemon.define(sources), sources, "A 2 b first; B 1 a first", "A 2 a late; A 1 z late; B 1 b second")
    assert table(daemon) == ["A first", "B second"]


RISING_TEXTS = [
    ("9", "10"),
    ("009", "10"),
    ("9.75", "10.5"),
    ("0", "0.5"),
    ("9" * 55, "1" + "0" * 55),
    ("001A", "0020"),
    ("0099", "00A0"),
    ("9FFF", "A000"),
    ("aa", "b"),
    ("2024-01-01T10:00:00Z", "2024-01-01T10:00:00.500Z"),
    ("2024-01-01T10:00:00.123456Z", "2024-01-01T10:00:00.123456001Z"),
    ("2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"),
    ("2024-01-01T09:00:00", "2024-01-01 10:00:00"),
    ("2024-01-01 09:00", "2024-01-01 09:00:01"),
    ("2024-01-01T08:59:59Z", "2024-01-01T09:00Z"),
    ("2024-01-01T09:00:00", "2024-01-01T09:00:00,5"),
    ("2024-01-01T23:00:00Z", "2024-01-02"),
    ("1969-12-31T23:59:59.5Z", "1970-01-01T00:00:00Z"),
]


@pytest.mark.parametrize("sequence", ["seq", "STRUCT(op, seq)"])
@pytest.mark.parametrize("scd", [1, 2])
def test_text_sequences_sort_as_what_they_spell(daemon, write, sequence, scd):
    clauses = f"KEYS (id) SEQUENCE BY {sequence} STORED AS SCD TYPE {scd}"
    sources = write(capture(clauses, schema="id INT, op STRING, seq STRING"))
    pipeline = daemon.define(sources)
    for batch in (0, 1):
        sources.add_rows(
            {"id": key, "op": "U", "seq": RISING_TEXTS[key // 2][(key + batch) % 2]}
            for key in range(2 * len(RISING_TEXTS))
        )
        pipeline.update()
    current = "WHERE __END_AT IS NULL" if scd == 2 else ""
    latest = daemon.rows(f"SELECT seq FROM plans {current} ORDER BY id")
    assert latest == [[later] for _, later in RISING_TEXTS for _ in range(2)]


def test_a_text_sequence_is_shown_as_it_came(daemon, write):
    sources = write(
        capture("KEYS (id) SEQUENCE BY seq COLUMNS id STORED AS SCD TYPE 2", schema="id INT, seq STRING")
    )
    sources.add_rows([{"id": 1, "seq": "09"}, {"seq": "10"}])
    daemon.define(sources).update()
    assert table(daemon) == ["1 09 -"]
    assert daemon.rows("SELECT record:__SEQUENCE FROM plans_quarantine") == [["10"]]


def test_several_flows_share_their_deletes(daemon, write):
    backfill = (
        "CREATE TEMPORARY VIEW old AS SELECT * "
        "FROM VALUES ('A', 1L, 'U', 'free', 'a'), ('B', 9L, 'D', '', '') AS old(id, seq, op, plan, note);\n"
        f"CREATE FLOW backfill AS AUTO CDC ONCE INTO plans FROM old {CLAUSES};\n"
    )
    sources = write(capture() + backfill)
    pipeline = daemon.define(sources)
    apply(pipeline, sources, "B 5 U pro b; C 1 U pro c", "B 6 U pro b; A 0 U team late")
    assert table(daemon) == ["A free a", "C pro c"]
    pipeline.update(full_refresh=True)
    assert table(daemon) == ["A free a", "C pro c"]


@pytest.mark.parametrize("further", ["", "STORED AS SCD TYPE 2"])
def test_a_column_can_be_added(daemon, write, further):
    sources = write(capture(f"KEYS (id) SEQUENCE BY seq COLUMNS id, plan {further}"))
    pipeline = daemon.define(sources)
    apply(pipeline, sources, "A 5 U pro a; B 5 U pro b")
    sources.file.write_text(capture(f"KEYS (id) SEQUENCE BY seq COLUMNS id, plan, note {further}"))
    apply(pipeline, sources, "A 4 U free late; C 6 U team c")
    current = "WHERE __END_AT IS NULL" if further else ""
    assert daemon.rows(f"SELECT id, plan, note FROM plans {current} ORDER BY id") == [
        ["A", "pro", None],
        ["B", "pro", None],
        ["C", "team", "c"],
    ]


def test_an_inferred_column_can_widen(daemon, write):
    sources = write(capture("KEYS (id) SEQUENCE BY seq").replace(f", schema => '{SCHEMA}'", ""))
    pipeline = daemon.define(sources)
    for rows in (
        [{"id": 1, "seq": 5, "qty": 5}],
        [{"id": 1, "seq": 4, "qty": 4}, {"id": 2, "seq": 1, "qty": 0.5}],
    ):
        sources.add_rows(rows)
        pipeline.update()
    assert [float(qty) for (qty,) in daemon.rows("SELECT qty FROM plans ORDER BY id")] == [5, 0.5]


def test_other_keys_need_a_full_refresh(daemon, write):
    sources = write(capture())
    pipeline = daemon.define(sources)
    apply(pipeline, sources, "A 1 U pro a; B 2 U pro b")
    sources.file.write_text(capture(CLAUSES.replace("(id)", "(plan)")))
    failed = pipeline.wait(pipeline.start())
    assert "KEYS (id)" in failed["errors"][0]
    assert "full refresh of plans" in failed["errors"][0]
    pipeline.update(full_refresh=True)
    assert table(daemon) == ["B pro b"]


@pytest.mark.parametrize("scd", [1, 2])
def test_many_events_of_one_key(daemon, write, scd):
    sources = write(capture(f"{CLAUSES} STORED AS SCD TYPE {scd}"))
    pipeline = daemon.define(sources)
    for first in (0, 1):
        sources.add_rows({"id": "A", "seq": seq, "note": str(seq)} for seq in range(first, 40_000, 2))
        pipeline.update()
    assert daemon.numbers("SELECT count(*), max(int(note)) FROM plans") == [40_000 if scd == 2 else 1, 39_999]


def test_one_event_is_light_work_for_the_target_and_its_views(daemon, write):
    sources = write(capture() + view("by_plan", "SELECT plan, count(*) AS n FROM plans GROUP BY plan"))
    pipeline = daemon.define(sources)
    sources.add_rows({"id": str(number), "seq": 1, "plan": "free"} for number in range(50_000))
    pipeline.update()
    sources.add_rows([{"id": "7", "seq": 2, "plan": "pro"}])
    update = pipeline.update()
    assert [(job["lane"], job["rows_in"], job["rows_out"]) for job in update["jobs"]] == [
        ("light", 1, 1),
        ("light", 2, 2),
    ]
    assert update["jobs"][1]["strategy"] == "merge"
    assert table(daemon, "by_plan") == ["free 49999", "pro 1"]


@pytest.mark.parametrize(
    ("clauses", "message"),
    [
        ("KEYS (idd) SEQUENCE BY seq", "the source has no column `idd`; did you mean id?"),
        ("KEYS (id) SEQUENCE BY seq COLUMNS plan", "KEYS names `id`, which COLUMNS leaves out"),
        ("KEYS (id) SEQUENCE BY map(1, 2)", "SEQUENCE BY cannot sort"),
        ("KEYS (id) SEQUENCE BY seq TRACK HISTORY ON plan", "TRACK HISTORY needs STORED AS SCD TYPE 2"),
        ("KEYS (id) SEQUENCE BY seq COLUMNS TO UPDATE op", "needs an ARRAY<STRING>"),
        (
            "KEYS (id) APPLY AS TRUNCATE WHEN op = 'T' SEQUENCE BY seq STORED AS SCD TYPE 2",
            "APPLY AS TRUNCATE cannot be used with SCD TYPE 2",
        ),
    ],
)
def test_unsound_clauses_are_refused(write, clauses, message):
    sources = write(capture(clauses))
    refusal = weir("validate", sources.root, "--set", f"input={sources.input}", status=1).stderr
    assert message in refusal
    assert "tables.sql:3:" in refusal


def test_a_value_is_not_lost_with_the_rescued_column(daemon, write):
    text = capture(
        "KEYS (id) SEQUENCE BY seq COLUMNS * EXCEPT (_rescued_data)", schema="id INT, seq INT, qty INT"
    )
    sources = write(text.replace("format =>", "rescuedDataColumn => '_rescued_data', format =>"))
    sources.add_rows([{"id": 1, "seq": 1, "qty": 5}, {"id": 1, "seq": 2, "qty": "many"}])
    daemon.define(sources).update()
    assert table(daemon) == ["1 1 5"]
    assert table(daemon, "(SELECT line FROM plans_quarantine)") == ["2"]


def test_events_in_order_meet_no_rivals_and_late_ones_lose(serve, write, data, monkeypatch):
    monkeypatch.setenv("G_MESSAGES_DEBUG", "duckdb")
    daemon = serve()
    sources = write(capture())
    pipeline = daemon.define(sources)
    apply(pipeline, sources, "A 10 U free a; B 20 U free b")

    def statements(batch):
        logged = daemon.log.stat().st_size
        apply(pipeline, sources, batch)
        return daemon.log.read_bytes()[logged:].count(b"read_parquet")

    assert statements("A 30 U pro c") < statements("B 25 U pro d")
    apply(pipeline, sources, "A 29 U late e")
    assert table(daemon) == ["A pro c", "B pro d"]
    for entry in (data / "tables/main/default/plans/_delta_log").glob("*.json"):
        assert "_weir_" not in entry.read_text()
