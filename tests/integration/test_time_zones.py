"""A pipeline and a query each follow their own time zone."""

import pytest

from client import weir

ZONE = "spark.sql.session.timeZone"
DAILY = """
CREATE STREAMING TABLE events AS
SELECT * FROM STREAM read_files('${{input}}', format => '{}', schema => 't TIMESTAMP');
CREATE MATERIALIZED VIEW daily AS
SELECT date_trunc('day', t) AS day, count(*) AS n, max(hour(t)) AS last_hour FROM events GROUP BY 1;
"""


def add_file(sources, name, form, *times):
    lines = times if form == "csv" else [f'{{"t": "{time}"}}' for time in times]
    (sources.input / f"{name}.{form}").write_text("".join(f"{line}\n" for line in lines))


@pytest.mark.parametrize("form", ["json", "csv"])
def test_files_and_views_follow_the_pipelines_zone(daemon, write, form):
    sources = write(DAILY.format(form))
    pipeline = daemon.define(sources, {ZONE: "America/New_York"})
    add_file(sources, "first", form, "2024-11-02 23:30:00", "2024-11-03T04:30:00Z")
    pipeline.update()
    # That day has 25 hours.
    add_file(sources, "second", form, "2024-11-03 23:30:00", "2024-11-04T05:00:00Z")
    pipeline.update()
    assert daemon.rows("SELECT * FROM daily ORDER BY day") == [
        ["2024-11-02 04:00:00", "1", "23"],
        ["2024-11-03 04:00:00", "2", "23"],
        ["2024-11-04 05:00:00", "1", "0"],
    ]


def test_a_view_is_built_anew_when_the_zone_changes(daemon, write):
    pipeline = daemon.define(write("CREATE MATERIALIZED VIEW v AS SELECT hour(timestamp(0)) AS h"))
    pipeline.update()
    pipeline.update(parameters={ZONE: "Asia/Tokyo"})
    assert daemon.rows("SELECT h FROM v") == [["9"]]


def test_a_query_names_its_zone(daemon, data):
    query = "SELECT timestamp(0) AS t, bigint(TIMESTAMP '1970-01-01') AS s"
    shown = weir("sql", "--data", data, "--format", "csv", "--time-zone", "+02:00", query).stdout
    assert shown.splitlines() == ["t,s", "1970-01-01 02:00:00,-7200"]
    assert daemon.rows(query) == [["1970-01-01 00:00:00", "0"]]
    assert "no time zone 'Mars'" in daemon.execute(query, time_zone="Mars")["status"]["error"]["message"]
