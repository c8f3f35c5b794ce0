#!/usr/bin/env python3
"""Writes the seeds and dictionary of a fuzzer into a folder, from the project's own files."""

import gzip
import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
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


SPEC = {
    "name": "q",
    "libraries": [{"file": {"path": "p.sql"}}, {"glob": {"include": "{a,*}/**"}}],
    "schema": "s",
    "configuration": {"engine": "auto", "pipelines.maxFlowRetryAttempts": "1"},
    "trigger": {"interval": "15 minutes"},
    "run_as": {"user_name": "u"},
}
NOTIFICATION = {"alerts": ["on-update-success"], "webhook_urls": ["http://127.0.0.1:1/a"]}
TASK = {"task_key": "a", "pipeline_task": {"pipeline_id": "p"}, "timeout_seconds": 1}
LATER_TASK = {**TASK, "task_key": "b", "depends_on": [{"task_key": "a"}], "run_if": "ALL_DONE"}
PARAMETER = {"name": "a", "value": "1", "type": "INT"}
BODIES: dict[str, list[object]] = {
    "pipelines|validate|p": [SPEC, {**SPEC, "dry_run": True, "notifications": [NOTIFICATION]}],
    "updates": [{"full_refresh": True}, {"refresh_selection": ["v"], "parameters": {"a": "b"}}],
    "restore": [{"version": 0, "dry_run": True}, {"time": 4e12, "force": True}],
    "submit": [{"tasks": [TASK, LATER_TASK], "queue": {"enabled": False}, "idempotency_token": "k"}],
    "statements": [
        {"statement": "SELECT :a", "parameters": [PARAMETER], "wait_timeout": "0s", "row_limit": 1}
    ],
    "t": [{"n": 1}],
}
QUERIES = {
    "pipelines": [
        "filter=name+LIKE+'p%25'&order_by=name+desc&order_by=id",
        'page_token=@T{"key":{"name":"a","id":"b"},"choice":{"filter":"notebook=\'p\'"},"backward":true}',
    ],
    "updates": ["max_results=1&until_update_id=@U", 'page_token=@T{"key":{"number":2},"choice":{}}'],
    "events": [
        "filter=level+IN+('INFO','WARN')+AND+timestamp>='2025-01-02T03:04:05.678Z'&order_by=timestamp+asc",
        'page_token=@T{"key":{"id":3,"time":1},"choice":{"filter":"id=\'1\'","max_results":2}}',
    ],
    "stream": ["after=0&filter=event_type='a'\nLast-Event-ID: 1"],
    "@U|@S": ["wait=1ms"],
    "lanes": ["last=60s"],
    "get|get-output|cancel": ["run_id=1\nHost: a:1\nX-Forwarded-Proto: https"],
}
SEGMENTS = {"pipeline_id": "p", "table": "t", "update_id": "@U", "statement_id": "@S", "version": "2.1"}


def http_seeds() -> Iterator[str]:
    listing = subprocess.check_output([ROOT / "build/weir", "serve", "--print-routes"], text=True)
    for route in listing.splitlines():
        line = re.sub(r"{(\w+)}", lambda name: SEGMENTS.get(name[1], "0"), route)
        last = line.rpartition("/")[2]
        yield line
        for names, queries in QUERIES.items():
            yield from (f"{line}?{query}" for query in queries if last in names.split("|"))
        for names, bodies in BODIES.items():
            if last in names.split("|") and line.startswith("P"):
                yield from (f"{line}\nIdempotency-Key: k\n\n{json.dumps(body)}" for body in bodies)
    yield "!POST /api/2.0/pipelines HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"
    yield "!PUT /api/2.0/pipelines/p HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n{}"


def http_words() -> set[str]:
    words = {word for text in texts("api/*.c") for word in re.findall(r'"([\w.-]{2,30})"', text)}
    return words | {
        "@U",
        "@S",
        "@T",
        "%00",
        "%2F",
        "%FF",
        "1e999",
        "-1",
        "null",
        "true",
        "[]",
        "{}",
        "9" * 20,
    }


def files_seeds() -> Iterator[bytes]:
    record = (
        '{"a": "\\u00e9", "b": -1, "c": 1e3, "d": 1.5, "e": "2024-02-29", "f": "2024-01-02T03:04:05.6+01", '
        '"g": true, "h": "AGE=", "i": [1, null], "j": {"x": 1}, "k": {"a": {}, "i": [{"b": 1}]}, "z": 0}'
    )
    table = (
        'a,b,c,d,e,f,g,h\r\n"x""\n",1,1e3,"1,5",2024-02-29,2024-01-02 03:04:05,true,x\n#\n,,,,,2 Jan 2024,,\n'
    )
    contents = [
        *[(f"{record}\n{record}\n", f"[{record},\n{record}]", "{'a': 'b' /* c */} // d\n")] * 3,
        *[(table, "sep=;\nNote\n\n" + table.replace(",", ";") + "Total;2\n", table.replace(",", "||"))] * 5,
    ]
    for call, samples in enumerate(contents):
        for text in samples:
            for content in (text.encode(), text.encode("utf-16"), gzip.compress(text.encode(), mtime=0)):
                yield bytes([call]) + content


def files_words() -> set[str]:
    return {
        "null",
        "NaN",
        "-Infinity",
        "1e999",
        "9" * 20,
        "Total",
        "sep=",
        "/*",
        "*/",
        r"\\ud83d",
        r"\xef\xbb\xbf",
    }


def main() -> None:
    makers: dict[str, tuple[Callable[[], Iterator[str | bytes]], Callable[[], set[str]]]] = {
        "sql": (sql_seeds, sql_words),
        "spec": (spec_seeds, spec_words),
        "http": (http_seeds, http_words),
        "files": (files_seeds, files_words),
    }
    seeds, words = makers[sys.argv[1]]
    folder = Path(sys.argv[2])
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for seed in seeds():
        content = seed if isinstance(seed, bytes) else seed.encode()
        (folder / "seeds" / hashlib.sha256(content).hexdigest()[:16]).write_bytes(content)
    (folder / "dict").write_text("".join(f'"{word}"\n' for word in sorted(words())))


if __name__ == "__main__":
    main()
