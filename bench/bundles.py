"""The builder's scenarios. Each validates a generated graph through the API of a daemon that already runs."""

import json
from pathlib import Path
from statistics import median

from harness import spark
from harness.daemon import PIPELINES, Daemon, Json
from measure import Timings, compare

CHAIN = 10
SEED_QUERY = "SELECT * FROM VALUES (1, 'a', 10L), (2, 'b', 20L) AS t(id, label, amount)"
QUERIES = (
    "SELECT id, lower(trim(label)) AS label, amount * 2 + {n} AS amount FROM {table} WHERE amount > {n}",
    "SELECT id, max(label) AS label, sum(amount) AS amount FROM {table} GROUP BY id HAVING count(*) > 0",
    "SELECT a.id, coalesce(b.label, a.label) AS label, CASE WHEN a.amount > {n} THEN a.amount "
    "ELSE b.amount END AS amount FROM {table} a LEFT JOIN {first} b ON a.id = b.id",
)


def graph(count: int) -> dict[str, str]:
    """Materialized views in chains, by name. The first of each chain reads no table."""
    return {
        f"t{n}": QUERIES[n % len(QUERIES)].format(n=n, table=f"t{n - 1}", first=f"t{n - n % CHAIN}")
        if n % CHAIN
        else SEED_QUERY
        for n in range(count)
    }


def write_specs(root: Path, count: int) -> Path:
    (root / "dataflows").mkdir(parents=True)
    for name, query in graph(count).items():
        (root / "dataflows" / f"{name}.yaml").write_text(
            f"version: 1\ndatasets:\n  - name: {name}\n    type: materialized_view\n"
            f"    comment: The view {name}\n    properties: {{layer: gold}}\n    query: |\n      {query}\n"
        )
    return root


def set_workers(root: Path, workers: int) -> None:
    (root / "src/config/default").mkdir(parents=True, exist_ok=True)
    (root / "src/config/default/global.json").write_text(json.dumps({"override_max_workers": workers}))


class Validations:
    """Times requests as a whole, and the builder's five stages within them."""

    def __init__(self, label: str) -> None:
        self.requests, self.builds = Timings(f"{label}, request"), Timings(f"{label}, builder")
        self.cpu_seconds: list[float] = []
        self.flows: list[Json] = []

    def add(self, daemon: Daemon, root: Path, count: int) -> None:
        with self.requests.measure():
            verdict = daemon.call("POST", f"{PIPELINES}/validate", {"root_path": str(root)})
        self.flows = verdict["flows"]
        if {flow["name"] for flow in self.flows} != set(graph(count)):
            raise AssertionError(f"the graph is not the one that was written: {verdict['errors'][:3]}")
        stages = verdict["build"]["stages"]
        self.builds.seconds.append(sum(stage["milliseconds"] for stage in stages) / 1000)
        self.cpu_seconds.append(sum(stage["cpu_milliseconds"] for stage in stages) / 1000)

    def report(self) -> None:
        self.requests.report()
        self.builds.report()
        print(f"  {'    its CPU time':<20}{median(self.cpu_seconds):9.3f} s")


def time_dry_run(folder: Path, count: int) -> float:
    """From the moment that Spark's session is up to the end of its run."""
    (folder / "src").mkdir(parents=True)
    statements = (
        f"CREATE MATERIALIZED VIEW {name} COMMENT 'The view {name}' TBLPROPERTIES ('layer' = 'gold') "
        f"AS {query};\n"
        for name, query in graph(count).items()
    )
    (folder / "src" / "graph.sql").write_text("".join(statements))
    (folder / "spark-pipeline.yml").write_text(
        f"name: graph\nstorage: file://{folder}/checkpoints\nlibraries:\n  - glob:\n      include: src/**\n"
    )
    return spark.time_pipelines(folder, "dry-run", {})


def dry_run(folder: Path, specs: int, rounds: int) -> None:
    """validating 200 datasets, beside spark-pipelines dry-run without its JVM's start"""
    count = max(specs // 25, 1)
    spark.install()
    ours, theirs = Validations("Weir"), Timings("dry-run")
    root = write_specs(folder / "bundle", count)
    with Daemon(folder / "data", "--allow-path", root) as daemon:
        for number in range(rounds):
            theirs.seconds.append(time_dry_run(folder / f"spark{number}", count))
            ours.add(daemon, root, count)
    print(f"  {count} datasets; the ratio is how many times faster Weir is")
    compare(theirs, ours.requests)


def build_sizes(folder: Path, specs: int, rounds: int) -> None:
    """validating from 500 to 5,000 specs"""
    with Daemon(folder / "data", "--allow-path", folder) as daemon:
        for count in (max(specs * tenths // 10, 1) for tenths in (1, 2, 5, 10)):
            root, runs = write_specs(folder / f"bundle{count}", count), Validations(f"{count:,}")
            for _ in range(rounds):
                runs.add(daemon, root, count)
            runs.report()
            print(f"  {'    request per spec':<20}{median(runs.requests.seconds) / count * 1e6:9.0f} us")


def build_workers(folder: Path, specs: int, rounds: int) -> None:
    """validating 5,000 specs with one worker and with two"""
    root = write_specs(folder / "bundle", specs)
    one, two = Validations("one"), Validations("two")
    with Daemon(folder / "data", "--allow-path", root) as daemon:
        for _ in range(rounds):
            for workers, runs in enumerate((one, two), start=1):
                set_workers(root, workers)
                runs.add(daemon, root, specs)
    if one.flows != two.flows:
        raise AssertionError("the graphs differ")
    one.report()
    two.report()
    print(f"  {'speed-up, builder':<20}{median(one.builds.seconds) / median(two.builds.seconds):9.2f}")
    print(f"  {'speed-up, request':<20}{median(one.requests.seconds) / median(two.requests.seconds):9.2f}")
    print("  the graphs are equal")


BUILD_SCENARIOS = {scenario.__name__: scenario for scenario in (dry_run, build_sizes, build_workers)}
