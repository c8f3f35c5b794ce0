#!/usr/bin/env python3
"""Writes the seeds and dictionary of a fuzzer, sql or spec, into a folder, from the project's own files."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]
PIECES = [
    "${key}",
    "${lines}",
    "${empty}",
    "-- COMMAND ----------",
    "/*+",
    "*/",
    "->",
    "=>",
    "::",
    "<=>",
    "||",
]


def texts(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield path.read_text()


def sql_seeds() -> Iterator[str]:
    for answers in texts("tests/spark/answers/*.jsonl"):
        yield from (json.loads(line)["sql"] for line in answers.split("\n") if line)
    yield from texts("examples/**/*.sql")
    for text in texts("README.md", "docs/*.md", "tests/integration/*.py", "tests/unit/*.c"):
        yield from re.findall(r'(?:CREATE|APPLY CHANGES) [^;"`]+', text)


def sql_words() -> set[str]:
    found = set(PIECES)
    for source in texts("sql/parse*.c"):
        for phrase in re.findall(r'"([A-Z][A-Z_ (]+)"', source):
            found.update(f" {word} " for word in [phrase, *phrase.split()] if len(word) < 40)
    for source in texts("sql/functions/*.c"):
        found.update(f"{name}(" for name in re.findall(r'\{"(\w+)", ', source))
    return found


def spec_seeds() -> Iterator[str]:
    yield from texts("examples/*/dataflows/*", "tests/integration/bundles/*/dataflows/*")
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/bundles.md").read_text(), re.DOTALL)
    yield from blocks
    yield blocks[-1] + "---\nversion: 2023\ntables: [{name: t, path: in, owner: me}]"


def spec_words() -> set[str]:
    keys = {f"{key}: " for text in texts("schemas/*") for key in re.findall(r'"(\w+)":', text)}
    return keys | {*PIECES, "${each.table}", "&a ", "*a", "<<: ", "!!str ", " AS ", "* EXCEPT (", ":lines"}


def main() -> None:
    seeds, words = {"sql": (sql_seeds, sql_words), "spec": (spec_seeds, spec_words)}[sys.argv[1]]
    folder = Path(sys.argv[2])
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for seed in seeds():
        (folder / "seeds" / hashlib.sha256(seed.encode()).hexdigest()[:16]).write_text(seed)
    (folder / "dict").write_text("".join(f'"{word}"\n' for word in sorted(words())))


if __name__ == "__main__":
    main()
