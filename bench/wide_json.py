"""Wide nested JSON in many small files, with 200 views. Its SQL is in wide/."""

from itertools import islice
from pathlib import Path
from string import Template

from harness.duck import Duck, fill
from rebuilt import Load, time_sizes
from scenarios import Bench

SQL = Path(__file__).with_name("wide")
FILE_ROWS = 40
UPDATE_FILES = 10


def _script(tables: str, views: str) -> str:
    template = Template((SQL / views).read_text())
    return (SQL / tables).read_text() + "".join(
        template.safe_substitute(n=n, part=f"p{n % 8}", field=f"n{n // 8}") for n in range(20)
    )


def wide_load(files: int) -> Load:
    def deliver(landing: Path, batch: int) -> None:
        end = files + batch * UPDATE_FILES
        first = end - UPDATE_FILES if batch else 0
        whole, folder = landing / "whole", landing / "readings" / str(batch)
        folder.mkdir(parents=True)
        script = (SQL / "readings.sql").read_text()
        with Duck() as duck:
            duck.run(fill(script, first=first * FILE_ROWS, end=end * FILE_ROWS, file=whole))
        with whole.open("rb") as lines:
            for number in range(first, end):
                (folder / f"{number:06}.json").write_bytes(b"".join(islice(lines, FILE_ROWS)))
        whole.unlink()
        if batch == 0:
            sites = "".join(f"{site},zone {site % 6}\n" for site in range(50))
            (landing / "sites.csv").write_text("site,zone\n" + sites)

    pipeline, rebuild = _script("pipeline.sql", "views.sql"), _script("rebuild.sql", "rebuild-views.sql")
    return Load(f"{files:,} files of {FILE_ROWS} rows", pipeline, rebuild, deliver)


def wide(bench: Bench) -> None:
    """108 nested fields and 200 views, with a small file for every 20,000 and every 2,000 of --events"""
    time_sizes(bench, wide_load, max(bench.settings.events // 20_000, 1))
