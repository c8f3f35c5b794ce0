"""Uses each feature once, and notes how long it took."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from features.clients import Api, Command, weir
from features.inputs import GIVEN, READS, SCHEMA, Inputs, stream, views
from harness.daemon import PIPELINES, wait_for

CHECKED = f"""
CREATE STREAMING TABLE orders (CONSTRAINT open EXPECT (shop % 10 > 0) ON VIOLATION DROP ROW)
AS SELECT * FROM STREAM read_files('../torn.json'{GIVEN});
"""
REPLAY = f"""
CREATE STREAMING TABLE repaired AS SELECT from_json(record, '{SCHEMA}') AS fixed
FROM STREAM(checked.orders_quarantine) WHERE kind = 'expectation';
"""
WINDOWS = """
CREATE STREAMING TABLE counts AS SELECT window.start, shop, count(*) AS orders
FROM STREAM(read0.orders) WATERMARK placed DELAY OF INTERVAL 0 SECONDS
GROUP BY window(placed, '100 seconds'), shop;
"""
RUNS = "/api/2.2/jobs/runs"


def expect(found: int, wanted: int) -> None:
    if found != wanted:
        raise AssertionError(f"found {found:,}, not {wanted:,}")


class Tour:
    def __init__(self, client: Api | Command, inputs: Inputs, scratch: Path) -> None:
        self.client, self.inputs, self.scratch = client, inputs, scratch
        self.api = Api(client.daemon)
        self.seconds: dict[str, float] = {}

    @contextmanager
    def timed(self, feature: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[feature] = time.perf_counter() - start

    def expect_rows(self, table: str, rows: int) -> None:
        if not self.api.count(f"SELECT 1 FROM {table} HAVING count(*) = {rows}"):
            raise AssertionError(f"{table} does not have {rows:,} rows")

    def load(self, feature: str, name: str, sql: str) -> None:
        self.api.deploy(name, self.inputs.sources(name, sql))
        with self.timed(feature):
            self.client.update(name)

    def run(self) -> dict[str, float]:
        for part in (
            self.files,
            self.streams,
            self.pushes,
            self.queries,
            self.many_tables,
            self.many_updates,
        ):
            part()
        if isinstance(self.client, Command):
            self.commands(self.client)
        else:
            self.routes()
        with self.timed("delete, with its tables"):
            self.client.delete("many")
        return self.seconds

    def files(self) -> None:
        for number, (feature, arguments) in enumerate(READS.items()):
            self.load(f"read {feature}", f"read{number}", stream(arguments))
            self.expect_rows(f"read{number}.orders", self.inputs.rows)
        with self.timed("full refresh"):
            self.client.update("read0", full_refresh=True)

    def streams(self) -> None:
        rows = self.inputs.rows
        self.load("quarantine a fifth", "checked", CHECKED)
        self.expect_rows("checked.orders_quarantine", rows // 5)
        self.load("replay the quarantine", "replay", REPLAY)
        self.expect_rows("replay.repaired", rows // 10)
        self.load("windows with a watermark", "windows", WINDOWS)
        self.expect_rows("windows.counts", rows - 100)

        growing = self.inputs.folder / "growing"
        shutil.rmtree(growing, ignore_errors=True)
        growing.mkdir()
        (growing / "1.json").hardlink_to(self.inputs.folder / "orders.json")
        self.api.deploy("evolving", self.inputs.sources("evolving", stream("'../growing'")))
        self.api.update("evolving")
        (growing / "2.json").write_text('{"id": -1, "shop": 0.5, "coupon": "new"}\n')
        with self.timed("widen and add a column"):
            self.client.update("evolving")
        self.expect_rows("evolving.orders WHERE shop = 0.5 AND coupon = 'new'", 1)

    def pushes(self) -> None:
        self.api.deploy("pushed", self.inputs.sources("pushed", views(0)))
        self.api.update("pushed")
        for feature, file in (("push all rows", "orders.json"), ("push one row", "one.json")):
            with self.timed(feature):
                self.client.push("pushed", "orders", self.inputs.folder / file)
        with self.timed("read the pushed rows"):
            self.client.update("pushed")
        self.expect_rows("pushed.orders", self.inputs.rows + 1)

    def queries(self) -> None:
        for feature, query, rows in (
            ("query one row", "SELECT * FROM read0.orders WHERE id = 77", 1),
            ("query an aggregate", "SELECT shop, sum(price) FROM read0.orders GROUP BY shop", 100),
            ("query all rows", "SELECT * FROM read0.orders", self.inputs.rows),
            ("describe a table", "DESCRIBE read0.orders", 7),
        ):
            with self.timed(feature):
                expect(self.client.count(query), rows)

    def many_tables(self) -> None:
        client, count = self.client, self.inputs.count
        checked = self.inputs.sources("unrun", views(self.inputs.datasets))
        with self.timed("validate"):
            client.validate(checked)
        with self.timed("explain"):
            client.validate(checked, explain=True)
        sources = self.inputs.sources("many", views(count))
        with self.timed("deploy"):
            client.deploy("many", sources)
        self.api.push("many", "orders", self.inputs.folder / "one.json")
        with self.timed("create many tables"):
            client.update("many")
        with self.timed("update them, nothing new"):
            client.update("many")
        with self.timed("list tables"):
            expect(client.tables("many"), count + 2)
        with self.timed("show tables"):
            expect(client.count("SHOW TABLES IN many"), count + 2)
        with self.timed("status"):
            client.status("many")
        with self.timed("list pipelines"):
            expect(client.pipelines(), len(READS) + 6)

    def many_updates(self) -> None:
        client, count = self.client, self.inputs.count
        self.api.deploy("long", self.inputs.sources("long", views(0)))
        with self.timed("many pushes and updates"):
            for _ in range(count):
                client.push("long", "orders", self.inputs.folder / "one.json")
                client.update("long")
        with self.timed("list events"):
            client.events("long")
        with self.timed("query the event log"):
            expect(client.count("SELECT id FROM event_log('long') WHERE event_type = 'create_update'"), count)
        with self.timed("a table's history"):
            client.history("long", "orders")
        with self.timed("time travel"):
            expect(client.count("SELECT * FROM long.orders VERSION AS OF 1"), 2)
        with self.timed("restore a table"):
            client.restore_table("long", "orders", 0)
        self.expect_rows("long.orders", 1)
        with self.timed("stop"):
            client.stop("long")
        with self.timed("rotate a token"):
            client.rotate_token()

    def routes(self) -> None:
        """What only the API offers."""
        daemon = self.api.daemon
        with self.timed("list updates"):
            expect(len(list(self.api.pages("/long/updates", "updates", 100))), self.inputs.count)
        for feature, path in (
            ("graph", f"{PIPELINES}/many/graph"),
            ("lanes", "/api/2.0/lanes?last=3600s"),
            ("metrics", "/metrics"),
            ("dashboard", "/"),
        ):
            with self.timed(feature):
                daemon.call("GET", path)
        with self.timed("a run of the Jobs API"):
            task = {"task_key": "refresh", "pipeline_task": {"pipeline_id": "many"}}
            run = daemon.call("POST", f"{RUNS}/submit", {"tasks": [task]})
            wait_for(lambda: daemon.call("GET", f"{RUNS}/get", **run)["state"].get("result_state"), "the run")

    def commands(self, client: Command) -> None:
        """What only the command line offers."""
        data, lone, backup = client.daemon.data, self.scratch / "lone", self.scratch / "backup"
        read, query = self.inputs.folder / "read0", "SELECT * FROM read0.orders"
        commands: dict[str, tuple[object, ...]] = {
            "all rows as JSON": ("sql", "--data", data, "--format", "json", query),
            "all rows as a table": ("sql", "--data", data, query),
            "checkpoints": ("checkpoints", "many", "--data", data),
            "follow a finished update": ("follow", "many", "--data", data),
            "backup": ("backup", backup, "--data", data),
            "backup --copy": ("backup", self.scratch / "copy", "--data", data, "--copy"),
            "restore a backup": ("restore", backup, "--data", self.scratch / "restored"),
            "check": ("check", self.scratch / "restored"),
            "check --quick": ("check", "--data", data, "--quick"),
            "init": ("init", self.scratch / "bundle"),
            "no daemon: validate": ("validate", self.inputs.folder / "unrun"),
            "no daemon: first run": ("run", read, "--data", lone),
            "no daemon: run, nothing new": ("run", read, "--data", lone),
            "no daemon: sql": ("sql", "--data", lone, "SELECT count(*) FROM orders"),
            "no daemon: list, many tables": ("list", "--data", self.scratch / "restored"),
        }
        for feature, arguments in commands.items():
            with self.timed(feature):
                weir(*arguments)
