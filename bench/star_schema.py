"""Change capture into a star schema. Its SQL is in star/."""

from pathlib import Path

from harness.duck import Duck, fill
from rebuilt import Load, time_sizes
from scenarios import Bench

SQL = Path(__file__).with_name("star")


def star_load(facts: int) -> Load:
    def deliver(landing: Path, batch: int) -> None:
        for feed in ("customers", "stores", "products", "sales"):
            (landing / feed).mkdir(exist_ok=True)
        with Duck() as duck:
            duck.run(fill((SQL / "events.sql").read_text(), landing=landing, facts=facts, batch=batch))

    pipeline, rebuild = ((SQL / name).read_text() for name in ("pipeline.sql", "rebuild.sql"))
    return Load(f"{facts:,} facts", pipeline, rebuild, deliver)


def star(bench: Bench) -> None:
    """change capture into a star schema with join views, with a 50th and a 5th of --events as facts"""
    time_sizes(bench, star_load, max(bench.settings.events // 50, 100))
