"""At each kind of step a call fails, the disk fills up, or a worker dies. The daemon says so and goes on."""

import errno
import json
import os
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from disk import KILL, Call, Disk, needs_space
from harness.daemon import wait_for
from shop import Shop
from shopkeeper import Shopkeeper, recover
from sweep import run_all, share


@dataclass(frozen=True)
class Trial:
    verdict: int
    act: int
    site: str
    occurrence: int

    def may_pass_in_silence(self) -> bool:
        """SQLite's checkpoint and a new folder's marker are retried unasked. Indexes and counts only help."""
        return bool(re.search(r"state\.db(-count)?$|^remove .*\.making|_weir_index", self.site))


def verdicts_for(call: Call, in_worker: bool) -> list[int]:
    if call.path == "state.db-wal":
        return [errno.ENOSPC if needs_space(call) else errno.EIO]
    return [errno.EIO] + [errno.ENOSPC] * needs_space(call) + [KILL] * in_worker


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """In each act of a clean run: the first step at each site, and every transaction."""
    folder, found = tmp_path_factory.mktemp("clean"), []
    with (
        Disk(folder / "data") as disk,
        Shopkeeper(Shop(folder / "shop"), disk.folder, disk.environment) as keeper,
    ):
        for number, act in enumerate(keeper.acts()):
            calls, seen = [], Counter()
            disk.fault = calls.append
            act()
            disk.await_quiet()
            for call in (call for call in calls if call.is_step):
                seen[call.site] += 1
                if seen[call.site] == 1 or call.path == "state.db-wal":
                    verdicts = verdicts_for(call, call.pid != keeper.daemon.process.pid)
                    found += (Trial(verdict, number, call.site, seen[call.site]) for verdict in verdicts)
    return found


class Fault:
    """Strikes once. A full disk stays full until the client has heard of it."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.seen = trial, 0
        self.has_struck = self.is_full = False

    def __call__(self, call: Call) -> int | None:
        if self.is_full and needs_space(call):
            return errno.ENOSPC
        self.seen += call.is_step and call.site == self.trial.site
        if self.has_struck or self.seen < self.trial.occurrence:
            return None
        self.has_struck, self.is_full = True, self.trial.verdict == errno.ENOSPC
        return self.trial.verdict

    def make_room(self) -> None:
        self.is_full = False


def check_account(trial: Trial, keeper: Shopkeeper) -> None:
    account = keeper.daemon.log.read_text() + json.dumps([keeper.complaints, keeper.events()])
    causes = ["signal 9"] if trial.verdict == KILL else [os.strerror(trial.verdict), "disk is full"]
    assert any(cause in account for cause in causes), f"nothing speaks of {causes[0]}"


def run(trial: Trial, folder: Path) -> bool:
    """Returns whether the fault struck: how steps fall into transactions varies a little from run to run."""
    shop, fault = Shop(folder / "shop"), Fault(trial)
    with Disk(folder / "data") as disk, Shopkeeper(shop, disk.folder, disk.environment) as keeper:
        keeper.on_complaint = fault.make_room
        for number, act in enumerate(keeper.acts()[: trial.act + 1]):
            if number == trial.act:
                disk.fault = fault
            act()
            disk.await_quiet()
        disk.fault = lambda _: None
        keeper.await_publication()
        # The fault may have left something behind that only later work trips over.
        shop.add_push()
        keeper.push()
        keeper.update()
        keeper.await_publication()
        wait_for(lambda: not any(disk.folder.glob("tables/*/*/*/_delta_log/.entry.tmp")), "the last publish")
        with disk.at_rest:
            synced = disk.after_power_cut()
        if fault.has_struck and not trial.may_pass_in_silence():
            check_account(trial, keeper)
        assert keeper.deaths == 0
    shop.check(disk.folder)
    if trial.site.startswith("sync"):
        recover(shop, synced, folder / "after-power-cut", True, keeper.acknowledged)
    return fault.has_struck


def test_a_fault_at_any_kind_of_step(trials, everything, seed, tmp_path):
    chosen, struck = share(trials, 12, everything, seed), []

    def run_apart(trial: Trial) -> None:
        with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
            struck.append(run(trial, Path(folder)))

    run_all(run_apart, chosen)
    print(f"{sum(struck)} faults struck, of {len(trials)} that there are")
    assert sum(struck) > len(chosen) / 2
