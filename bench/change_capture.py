"""Change events into a large target."""

from contextlib import ExitStack
from pathlib import Path

from harness.daemon import STATEMENTS, Daemon, Pipeline
from harness.duck import Duck, fill
from measure import MIB, PeakMemory, Timings, await_idle, compare
from scenarios import Bench

COLUMNS = {
    "id": "BIGINT",
    "seq": "BIGINT",
    "op": "STRING",
    "name": "STRING",
    "city": "STRING",
    "balance": "DECIMAL(12,2)",
    "seen": "TIMESTAMP",
}
SCHEMA = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
PIPELINE = f"""
CREATE TEMPORARY VIEW feed AS
SELECT * FROM STREAM read_files('${{feed}}', format => 'json', schema => '{SCHEMA}');
CREATE OR REFRESH STREAMING TABLE accounts;
CREATE FLOW changes AS AUTO CDC INTO accounts FROM STREAM(feed)
KEYS (id) APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (op);
"""
# The first `rows` events make a row each. Later ones fall on any key, 9% on new ones, and 5% delete.
EVENTS = """
COPY (SELECT CASE WHEN i < ${rows} THEN i ELSE (hash(i) % (${rows} * 11 // 10))::BIGINT END AS id, i AS seq,
             CASE WHEN i >= ${rows} AND hash(i, 1) % 20 = 0 THEN 'D' ELSE 'U' END AS op,
             'name ' || hash(i, 2) % 1000000 AS name, 'city ' || hash(i, 3) % 500 AS city,
             ((hash(i, 4) % 10000000) / 100)::DECIMAL(12,2) AS balance,
             TIMESTAMP '2026-01-01' + to_seconds(i) AS seen
      FROM range(${first}, ${end}) AS t(i)) TO '${file}' (FORMAT json)
"""
READ = f"read_json('${{file}}', columns = {COLUMNS})"
LAST_EVENTS = f"FROM {READ} QUALIFY row_number() OVER (PARTITION BY id ORDER BY seq DESC) = 1"
MERGE = f"""
MERGE INTO accounts USING ({LAST_EVENTS}) AS e
ON accounts.id = e.id
WHEN MATCHED AND e.seq > accounts.seq AND e.op = 'D' THEN DELETE
WHEN MATCHED AND e.seq > accounts.seq
  THEN UPDATE SET seq = e.seq, name = e.name, city = e.city, balance = e.balance, seen = e.seen
WHEN NOT MATCHED AND e.op <> 'D' THEN INSERT VALUES (e.id, e.seq, e.name, e.city, e.balance, e.seen)
"""
# Much faster, since DuckDB then changes no stored value; but right only for events that come in order.
DELETE_AND_INSERT = f"""
BEGIN;
CREATE OR REPLACE TEMP TABLE e AS {LAST_EVENTS};
DELETE FROM accounts USING e WHERE accounts.id = e.id;
INSERT INTO accounts SELECT * EXCLUDE (op) FROM e WHERE op <> 'D';
COMMIT
"""
FILE_EVENTS = 500_000


class Feed:
    def __init__(self, folder: Path, rows: int) -> None:
        self.folder, self.rows, self.count = folder / "feed", rows, 0
        self.folder.mkdir()
        self.sql = folder / "accounts"
        self.sql.mkdir()
        (self.sql / "accounts.sql").write_text(PIPELINE)
        self.options: tuple[str | Path, ...] = ("--allow-path", self.folder, "--allow-path", self.sql)
        while self.count < rows:
            self.add(min(FILE_EVENTS, rows - self.count))

    def add(self, events: int) -> Path:
        file = self.folder / f"{self.count:012}.json"
        with Duck() as duck:
            duck.run(fill(EVENTS, rows=self.rows, first=self.count, end=self.count + events, file=file))
        self.count += events
        return file

    def define(self, daemon: Daemon) -> Pipeline:
        return daemon.create("accounts", self.sql, {"feed": self.folder})


def changes(bench: Bench) -> None:
    """change events into a target of --events rows, in turn with two scripts on open DuckDB files"""
    ours, first = Timings("Weir"), Timings("Weir's first load")
    scripts = {MERGE: Timings("MERGE"), DELETE_AND_INSERT: Timings("DELETE and INSERT")}
    feed = Feed(bench.folder, bench.settings.events)
    load = f"CREATE TABLE accounts AS SELECT * EXCLUDE (op) FROM {READ}; CHECKPOINT"
    with ExitStack() as stack:
        daemon = stack.enter_context(Daemon(bench.data, *feed.options))
        ducks = [stack.enter_context(Duck(bench.folder / f"{n}.duckdb")) for n in range(len(scripts))]
        for duck in ducks:
            duck.run(fill(load, file=feed.folder / "*.json"))
        pipeline = feed.define(daemon)
        bench.time_update(pipeline, first)
        for _ in range(bench.settings.updates):
            file = feed.add(bench.settings.batch)
            await_idle(daemon)
            bench.time_update(pipeline, ours)
            await_idle(daemon)
            for duck, (script, theirs) in zip(ducks, scripts.items(), strict=True):
                with theirs.measure():
                    duck.run(fill(script, file=file))
        first.report()
        for duck, theirs in zip(ducks, scripts.values(), strict=True):
            compare(ours, theirs)
            check(duck, daemon)


def check(duck: Duck, daemon: Daemon) -> None:
    digest = (
        "SELECT count(*), sum(id * 7 % 1009 * (seq % 1013)), sum(balance * (id % 97)), "
        "sum((length(name) + length(city) + second(seen)) * (id % 89)) FROM accounts"
    )
    ours = daemon.call("POST", STATEMENTS, {"statement": digest, "wait_timeout": "50s"})["result"][
        "data_array"
    ][0]
    theirs = duck.run(f"SELECT concat_ws(' ', *COLUMNS(*)) FROM ({digest})").split()
    if ours != theirs:
        raise AssertionError(f"the tables differ: {ours} and {theirs}")
    print(f"  both have {int(ours[0]):,} rows, with equal checksums over all columns")


def one_change(bench: Bench) -> None:
    """one change event into a target of --events rows, within --memory"""
    ours = Timings("Weir")
    feed = Feed(bench.folder, bench.settings.events)
    with (
        Daemon(bench.data, *feed.options, "--memory", bench.settings.memory) as daemon,
        PeakMemory(daemon) as peak,
    ):
        pipeline = feed.define(daemon)
        pipeline.update()
        feed.add(1)
        await_idle(daemon)
        with ours.measure():
            (job,) = pipeline.update()["jobs"]
    ours.report()
    print(f"  in the {job['lane']} lane, with {job['peak_memory_bytes'] // MIB} MiB")
    print(f"  all processes, over the first load too: {peak.bytes // MIB} MiB")
