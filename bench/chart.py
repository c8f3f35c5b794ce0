"""Prints the table of a run as an SVG chart: a pair of bars for each row, each pair on a scale of its own."""

import argparse
import json
from html import escape
from pathlib import Path

from harness.daemon import Json
from measure import show_seconds

WIDTH, MARGIN, BARS_START, BAR_WIDTH, BAR_HEIGHT, ROW_HEIGHT, TOP = 760, 16, 210, 460, 14, 68, 44
OURS, THEIRS, INK, FAINT = "#0b6bcb", "#b4bcc6", "#1b2430", "#566271"


def _text(x: float, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(words)}</text>'


def _bar(y: int, label: str, seconds: float, longest: float, colour: str) -> list[str]:
    width = max(BAR_WIDTH * seconds / longest, 1)
    return [
        _text(BARS_START - 8, y + 11, label, f'text-anchor="end" fill="{FAINT}"'),
        f'<rect x="{BARS_START}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>',
        _text(BARS_START + width + 6, y + 11, show_seconds(seconds)),
    ]


def _pair(y: int, row: Json) -> list[str]:
    longest = max(row["seconds"], row["against_seconds"])
    return [
        _text(MARGIN, y + 12, row["work"], 'font-weight="bold"'),
        _text(WIDTH - MARGIN, y + 12, row["verdict"], f'font-weight="bold" text-anchor="end" fill="{OURS}"'),
        *_bar(y + 20, "Weir", row["seconds"], longest, OURS),
        *_bar(y + 38, row["against"], row["against_seconds"], longest, THEIRS),
    ]


def draw(results: Json) -> str:
    height = TOP + ROW_HEIGHT * len(results["table"])
    machine = f"{results['cores']} cores, DuckDB {results['duckdb']}"
    caption = f"Shorter is quicker; each pair has its own scale. {machine}."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{INK}" role="img">',
        "<title>The time that Weir takes, beside other ways to do the same work</title>",
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        _text(MARGIN, 24, caption, f'fill="{FAINT}"'),
    ]
    for number, row in enumerate(results["table"]):
        parts += _pair(TOP + number * ROW_HEIGHT, row)
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="bench/chart", description=__doc__)
    parser.add_argument("results", type=Path, help="the results.json of a bench/run")
    print(draw(json.loads(parser.parse_args().results.read_text())))
