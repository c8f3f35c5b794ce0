"""What a run has measured, and the table of ratios that follows from it."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.daemon import Json
from measure import Timings, percentile, show_seconds


@dataclass
class Row:
    work: str
    against: str
    ours: str  # this and the next are the names of timings
    theirs: str
    is_race: bool  # the ratio is how many times faster Weir is; otherwise, how many times the time it takes
    must: float | None = None
    goal: float | None = None
    by_p95: bool = False


def _rows(events: int, batch: int) -> list[Row]:
    update, snapshot = f"Update, {batch:,} events on {events:,}", f"Snapshot, {events:,}"
    large, itself = f"{10 * events:,}", f"itself on {events:,}"
    spark, tight = "Spark Declarative Pipelines", " under --memory 2G"
    beside = "Update beside another pipeline's snapshot, p95"
    return [
        Row(update, "expert-update.sql", "update", "expert_update", True, 1.3, 2),
        Row(update, spark, "update", "spark_update", True, 300, 600),
        Row(f"Update on {large}{tight}", itself, "large_update", "base_update", False, 3, 1.5),
        Row(snapshot, "baseline.sql", "snapshot", "baseline", True, 1, 2),
        Row(snapshot, spark, "snapshot", "spark_snapshot", True, 12, 25),
        Row(f"Snapshot, {large}{tight}", itself, "large_snapshot", "serial_snapshot", False, 13, 10),
        Row(beside, "itself on an idle daemon", "update_beside", "update_alone", False, 2, 1.3, by_p95=True),
        Row("Update with nothing new", "a status call", "nothing_new", "status_call", False, 20, 5),
        Row(snapshot + tight, "--snapshot-workers 2", "serial_snapshot", "parallel_snapshot", True),
    ]


class Results:
    def __init__(self, setting: Json) -> None:
        """`setting` describes the run, and has its "events" and "batch"."""
        self.setting = setting
        self.peak_bytes: dict[str, int] = {}
        self._timings: dict[str, Timings] = {}

    def timings(self, name: str, label: str) -> Timings:
        """Scenarios that ask for the same name add to the same figures."""
        return self._timings.setdefault(name, Timings(label))

    def _judge(self, row: Row) -> Json:
        sides = (self._timings[name].seconds for name in (row.ours, row.theirs))
        ours, theirs = (percentile(seconds, 0.95) if row.by_p95 else median(seconds) for seconds in sides)
        ratio = theirs / ours if row.is_race else ours / theirs
        reached = [
            name
            for name, bar in (("must", row.must), ("goal", row.goal))
            if bar and (ratio >= bar if row.is_race else ratio <= bar)
        ]
        return {
            "work": row.work,
            "against": row.against,
            "seconds": ours,
            "against_seconds": theirs,
            "ratio": ratio,
            "verdict": f"{ratio:,.{0 if ratio >= 100 else 2}f}x {'as fast' if row.is_race else 'the time'}",
            "must": row.must,
            "goal": row.goal,
            "reached": reached,
            "peak_bytes": self.peak_bytes.get(row.ours),
        }

    def table(self) -> list[Json]:
        """The rows of which both sides have been timed."""
        timed = {name for name, timings in self._timings.items() if timings.seconds}
        rows = _rows(self.setting["events"], self.setting["batch"])
        return [self._judge(row) for row in rows if {row.ours, row.theirs} <= timed]

    def write(self, file: Path) -> None:
        seconds = {name: timings.seconds for name, timings in self._timings.items()}
        whole = self.setting | {"table": self.table(), "peak_bytes": self.peak_bytes, "seconds": seconds}
        file.write_text(json.dumps(whole, indent=1) + "\n")

    def print_table(self) -> None:
        print("| Work | Against | Weir | The other | Ratio | Must | Goal | Reached |\n" + "|---" * 8 + "|")
        for row in self.table():
            peak = f", peak {row['peak_bytes'] // 2**20:,} MiB" if row["peak_bytes"] else ""
            bars = (f"{row[name]}x" if row[name] else "" for name in ("must", "goal"))
            reached = row["reached"][-1] if row["reached"] else "neither" if row["must"] else ""
            times = (show_seconds(row["seconds"]) + peak, show_seconds(row["against_seconds"]))
            print(f"| {' | '.join((row['work'], row['against'], *times, row['verdict'], *bars, reached))} |")
