"""Runs many trials, or a seeded share of them."""

import random
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
# Trials spend much of their time in back-offs.
AT_ONCE = 4


def share(trials: list[T], count: int, everything: bool, seed: int) -> list[T]:
    return random.Random(seed).sample(trials, len(trials) if everything else count)


def run_all(trial: Callable[[T], object], cases: Iterable[T]) -> None:
    """Goes on after a failure, and reports them all."""

    def failure_of(case: T) -> str | None:
        try:
            trial(case)
        except Exception:
            failure = f"{case}: {traceback.format_exc(-2)[-1500:]}"
            print(failure, flush=True)
            return failure
        return None

    with ThreadPoolExecutor(AT_ONCE) as pool:
        outcomes = list(pool.map(failure_of, cases))
    failures = [outcome for outcome in outcomes if outcome]
    print(f"{len(outcomes)} trials, {len(failures)} failed")
    assert not failures, failures[0]
