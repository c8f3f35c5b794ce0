"""Without faults the shop's tables are as expected, and it uses all that the faults are meant to strike."""

from harness.daemon import wait_for
from shop import table_folder


def test_a_clean_run_gives_the_expected_tables(serve, shop, data):
    daemon = serve()
    pipeline = shop.define(daemon)
    shop.add_file()
    jobs = pipeline.update()["jobs"]
    assert sum(job["flow"] == "totals" for job in jobs) > 1
    for _ in range(3):
        shop.add_file()
        assert shop.send(daemon, shop.add_push()).status == 200
        jobs = pipeline.update()["jobs"]
    assert [job["strategy"] for job in jobs if job["flow"] == "totals"] == ["merge"]

    def upkeep():
        events = daemon.call("GET", f"{pipeline.route}/events", filter="event_type = 'maintenance_progress'")
        return {event["details"]["maintenance_progress"]["strategy"] for event in events["events"]}

    wait_for(lambda: upkeep() >= {"compact", "vacuum"}, "upkeep")
    wait_for(
        lambda: any(table_folder(data, "orders").glob("_delta_log/*.checkpoint.parquet")), "a checkpoint"
    )
    assert daemon.stop() == 0
    shop.check(data)
    assert all(list(table_folder(data, table).glob("deletion_vector_*")) for table in ("totals", "latest"))
