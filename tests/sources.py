"""Small pipelines and their input, for the end-to-end tests."""

import json
from collections.abc import Iterable
from pathlib import Path

from harness.daemon import Json, Pipeline, wait_for

NUMBERS = """CREATE OR REFRESH STREAMING TABLE numbers AS
SELECT * FROM STREAM read_files('${input}', format => 'json', schema => 'n BIGINT');
"""
NUMBERS_FILE_BY_FILE = NUMBERS.replace("format =>", "maxFilesPerTrigger => 1, format =>")
TOTAL = "CREATE OR REFRESH MATERIALIZED VIEW total AS SELECT count(*) AS count, sum(n) AS sum FROM numbers;\n"

# Over ENDLESS_ROWS numbers this takes days in little memory, so a test can rely on finding it running.
ENDLESS_ROWS = 20_000
ENDLESS_QUERY = (
    "SELECT count(*) AS triples FROM numbers a CROSS JOIN numbers b CROSS JOIN numbers c "
    "WHERE (a.n * b.n + c.n) % 7 = 3"
)
ENDLESS = f"CREATE OR REFRESH MATERIALIZED VIEW endless AS {ENDLESS_QUERY};\n"


class Sources:
    """A folder with one SQL file, beside a folder of JSON Lines that the SQL calls ${input}."""

    def __init__(self, folder: Path, sql: str) -> None:
        self.name = folder.name
        self.root, self.input = folder / "sql" / folder.name, folder / "input"
        self.file = self.root / "tables.sql"
        self.root.mkdir(parents=True)
        self.input.mkdir()
        self.file.write_text(sql)
        self.file_count = 0

    def add_rows(self, rows: Iterable[Json]) -> Path:
        partial, file = self.input.with_name("partial"), self.input / f"{self.file_count:05}.json"
        partial.write_text("".join(json.dumps(row) + "\n" for row in rows))
        self.file_count += 1
        return partial.rename(file)

    def add(self, numbers: Iterable[int | None]) -> Path:
        return self.add_rows({"n": n} for n in numbers)


def view(name: str, query: str, clauses: str = "") -> str:
    return f"CREATE OR REFRESH MATERIALIZED VIEW {name} {clauses} AS {query};\n"


def stream(name: str, query: str, clauses: str = "") -> str:
    return f"CREATE OR REFRESH STREAMING TABLE {name} {clauses} AS {query};\n"


def jobs_of(update: Json, flow: str, state: str | None = None) -> list[Json]:
    return [job for job in update["jobs"] if job["flow"] == flow and state in (None, job["state"])]


def await_jobs(pipeline: Pipeline, update_id: str, flow: str, state: str, count: int = 1) -> None:
    def reached() -> bool:
        update = pipeline.get(update_id)
        assert "end_time" not in update, f"the update ended before the test could act: {update}"
        return len(jobs_of(update, flow, state)) >= count

    wait_for(reached, f"{count} {state} jobs of {flow}")
