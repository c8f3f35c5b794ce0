"""Updates in a row leave behind only what retention keeps. The benchmark times thousands."""

from harness.daemon import wait_for
from harness.footprint import footprint
from harness.treadmill import Treadmill

PROPERTIES = {
    "delta.deletedFileRetentionDuration": "0 days",
    "delta.logRetentionDuration": "0 days",
    "delta.checkpointInterval": "4",
    "weir.compactAtFiles": "3",
}
# These have rows for each of the last 1,000 updates, or for each source file.
BY_UPDATE = {"updates", "update_flows", "attempts", "events", "source_files"}


def test_nothing_grows_but_the_record_of_updates(serve, files, everything):
    daemon, treadmill = serve(), Treadmill(files / "treadmill", 50, PROPERTIES)
    pipeline = treadmill.define(daemon)

    def run(count):
        for _ in range(count):
            treadmill.deliver(30)
            pipeline.update()

    def is_small():
        held = footprint(daemon)
        rows = [count for name, count in held.state_rows.items() if name not in BY_UPDATE]
        return max(rows) <= 30 and held.files_on_disk <= 70

    run(1020 if everything else 10)
    before = footprint(daemon)
    run(200 if everything else 35)
    wait_for(is_small, "upkeep to catch up")
    after = footprint(daemon)
    # A worker that comes or goes has about ten descriptors.
    assert after.descriptors <= before.descriptors + 15
    if everything:
        assert after.state_bytes < before.state_bytes * 1.1
        assert after.resident_bytes < before.resident_bytes * 1.5
    treadmill.check(daemon)
