"""Metrics, readiness and the stream of events."""

import json
import re
import resource
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from harness import ROOT
from harness.daemon import PATIENCE_SECONDS, PIPELINES, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, await_jobs, stream, view


def metrics(daemon):
    lines = daemon.call("GET", "/metrics")["text/plain"].splitlines()
    samples = [line.rpartition(" ") for line in lines if not line.startswith("#")]
    assert len({series for series, _, _ in samples}) == len(samples)
    return {series: float(value) for series, _, value in samples}


def test_the_daemon_is_ready_and_serves_its_description(daemon):
    assert daemon.request("GET", "/readyz", token="").body == {"text/plain": "ready\n"}
    assert daemon.call("GET", "/openapi.yaml") == {"application/yaml": (ROOT / "openapi.yaml").read_text()}


def test_it_is_not_ready_while_it_cannot_write(daemon):
    def limit_files(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def is_unready_after_a_write():
        assert daemon.request("POST", PIPELINES, {"name": "p"}).status == 500
        return daemon.request("GET", "/readyz").status == 503

    limit_files(1)
    wait_for(is_unready_after_a_write, "the outage to show")
    limit_files(resource.RLIM_INFINITY)
    wait_for(lambda: daemon.request("GET", "/readyz").status == 200, "recovery")


def test_metrics_follow_rows_expectations_and_backlog(daemon, write):
    rule = "(CONSTRAINT small EXPECT (n < 3) ON VIOLATION DROP ROW)"
    sources = write(NUMBERS + TOTAL + stream("kept", "SELECT * FROM STREAM(numbers)", rule))
    sources.add(range(5))
    pipeline = daemon.create('a "b"\\\n', sources.root, {"input": sources.input})
    update = pipeline.update()
    name = r'pipeline="a \"b\"\\\n"'
    own = f'{name},pipeline_id="{pipeline.id}"'
    numbers, kept, total = (f'{name},table="main.default.{table}"' for table in ("numbers", "kept", "total"))
    expected = {
        f"weir_table_rows{{{numbers}}}": 5,
        f"weir_table_rows{{{kept}}}": 3,
        f'weir_table_processed_rows_total{{{kept},action="dropped"}}': 2,
        f'weir_expectation_rows_total{{{kept},expectation="small",result="failed"}}': 2,
        f'weir_updates_total{{{own},state="COMPLETED"}}': 1,
        f'weir_updates_total{{{own},state="FAILED"}}': 0,
        f"weir_pipeline_last_success_timestamp_seconds{{{own}}}": update["end_time"] / 1000,
        f"weir_pipeline_failing{{{own}}}": 0,
        f"weir_table_backlog_commits{{{total}}}": 0,
        'weir_job_duration_seconds_count{lane="heavy",kind="flow"}': 3,
        'weir_job_duration_seconds_bucket{lane="heavy",kind="flow",le="+Inf"}': 3,
    }
    found = metrics(daemon)
    assert {series: found.get(series) for series in expected} == expected
    assert min(found["weir_daemon_memory_bytes"], found['weir_lane_memory_bytes{lane="light"}']) > 1 << 19

    sources.add([1])
    pipeline.update(refresh_selection=["numbers"])
    sources.file.write_text("nonsense")
    pipeline.wait(pipeline.start())
    found = metrics(daemon)
    assert (found[f"weir_table_rows{{{numbers}}}"], found[f"weir_table_backlog_commits{{{total}}}"]) == (6, 1)
    assert found[f"weir_table_backlog_seconds{{{total}}}"] > 0
    assert found[f"weir_pipeline_failing{{{own}}}"] == 1
    refreshed = "weir_table_last_refresh_timestamp_seconds"
    assert found[f"{refreshed}{{{total}}}"] <= update["end_time"] / 1000 < found[f"{refreshed}{{{numbers}}}"]

    daemon.call("DELETE", pipeline.route)
    assert [series for series in metrics(daemon) if "pipeline=" in series] == []


def test_metrics_show_the_heavy_lanes_queue(daemon, write):
    sources = write(NUMBERS + ENDLESS + ENDLESS.replace("endless", "endless_too"))
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    await_jobs(pipeline, pipeline.start(), "endless", "RUNNING")
    found = metrics(daemon)
    assert [
        found[f'weir_lane_{name}{{lane="heavy"}}'] for name in ("slots", "running_jobs", "waiting_jobs")
    ] == [1] * 3
    assert found['weir_flow_progress_ratio{pipeline="demo",table="main.default.endless",flow="endless"}'] == 0


def test_every_metric_is_documented():
    sources = (ROOT / "daemon/metrics.c").read_text() + (ROOT / "storage/gauges.c").read_text()
    names = re.findall(r'(?:COUNTER|GAUGE|TIMES|SECONDS)\((?:\w+,\s+)?"(\w+)"', sources)
    page = (ROOT / "docs/monitoring.md").read_text()
    assert names
    assert [name for name in names if f"`weir_{name}" not in page] == []


@contextmanager
def follow(pipeline, last_id=None, **query):
    """Gives the id that the stream starts from, and its (id, event) pairs."""
    daemon = pipeline.daemon
    headers = {"Authorization": f"Bearer {daemon.token}"} | ({"Last-Event-ID": last_id} if last_id else {})
    with closing(HTTPConnection(urlsplit(daemon.address).netloc, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", f"{pipeline.route}/events/stream?{urlencode(query)}", headers=headers)
        response = connection.getresponse()
        assert response.headers.get_content_type() == "text/event-stream"

        def blocks():
            fields = {}
            for line in response:
                name, _, value = line.decode().rstrip("\n").partition(": ")
                if value:
                    fields[name] = value
                elif fields:
                    yield fields["id"], json.loads(fields.get("data", "null"))
                    fields = {}

        events = blocks()
        yield next(events)[0], events


def take(events, count):
    return [next(events) for _ in range(count)]


def test_events_are_streamed_and_resumed_after_a_restart(daemon, write):
    pipeline = daemon.define(write("".join(view(f"v{n}", "SELECT 1 AS n") for n in range(60))))
    with (
        follow(pipeline) as (start, events),
        follow(pipeline, filter="event_type = 'create_update'") as (_, few),
    ):
        pipeline.update(validate_only=True)
        created, *later = daemon.events(pipeline)
        seen = take(events, len(later))
        assert [event for _, event in seen] == later
        assert next(few)[1]["event_type"] == "create_update"
        assert daemon.stop() == 0
        assert list(events) == list(few) == []

    daemon.start()
    with follow(pipeline, after=0) as (_, events):
        assert next(events) == (start, created)
    with follow(pipeline, seen[4][0], after=0) as (_, events):
        assert take(events, len(seen) - 5) == seen[5:]
        daemon.call("DELETE", pipeline.route)
        assert list(events) == []
