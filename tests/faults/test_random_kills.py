"""kill -9 of the daemon and of its workers, at random moments under continuous load."""

import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness.daemon import wait_for
from shop import VACUUMED, Shop, check_history, table_folder
from shopkeeper import Shopkeeper

KILLS_A_ROUND = 50


def await_a_version(data: Path, over: threading.Event) -> None:
    def last_change() -> int:
        return max((log.stat().st_mtime_ns for log in data.glob("tables/*/*/*/_delta_log")), default=0)

    before = last_change()
    wait_for(lambda: over.is_set() or last_change() != before, "a new version")


def strike(keeper: Shopkeeper, chance: random.Random, count: int, over: threading.Event) -> Counter:
    kills = Counter()
    while kills.total() < count and not over.is_set():
        # Otherwise, on a slow machine, all kills would hit start-up.
        if chance.random() < 0.7:
            await_a_version(keeper.daemon.data, over)
        time.sleep(chance.expovariate(1 / 0.08))
        daemon = keeper.daemon.process
        workers = keeper.daemon.processes()[1:]
        if workers and chance.random() < 0.6:
            with suppress(ProcessLookupError):
                os.kill(chance.choice(workers), signal.SIGKILL)
                kills["worker"] += 1
        # A daemon without workers is starting up, which deserves only some of the kills.
        elif (workers or chance.random() < 0.2) and daemon.poll() is None:
            daemon.kill()
            kills["daemon"] += 1
    return kills


def run_round(shop: Shop, keeper: Shopkeeper, chance: random.Random, count: int) -> Counter:
    over, route = threading.Event(), keeper.pipeline.route
    with ThreadPoolExecutor(1) as pool:
        striker = pool.submit(strike, keeper, random.Random(chance.random()), count, over)
        try:
            while not striker.done():
                shop.add_file()
                shop.add_push()
                keeper.push()
                # The update is left to run while more arrives; one that is under way answers 409.
                request = {"full_refresh_selection": ["totals"]} if chance.random() < 0.1 else {}
                keeper.insist(
                    partial(keeper.daemon.request, "POST", f"{route}/updates", request), "an answer"
                )
                time.sleep(0.2)
        finally:
            over.set()
    keeper.update()
    return striker.result()


def log_entries(data):
    tables = (table for table in data.glob("tables/*/*/*") if table.name not in VACUUMED)
    return {entry: entry.read_bytes() for table in tables for entry in table.glob("_delta_log/*.json")}


def test_random_kills(shop, data, everything, seed):
    """After each round the tables are compared, and earlier versions must be as they were."""
    chance, kills, entries = random.Random(seed), Counter(), {}
    keeper = Shopkeeper(shop, data)
    for count in [KILLS_A_ROUND] * 10 if everything else [15]:
        with keeper:
            shop.add_file()
            keeper.define(**{"weir.sliceRows": 1000})
            kills += run_round(shop, keeper, chance, count)
        shop.check(data)
        assert entries.items() <= log_entries(data).items()
        entries = log_entries(data)
    assert kills["daemon"] > 0
    assert kills["worker"] > 0
    commits = max(int(entry.stem) for entry in table_folder(data, "orders").glob("_delta_log/*.json"))
    print(
        f"{dict(kills)}: {len(shop.orders)} orders in {commits} commits, {check_history(data)} versions read"
    )
