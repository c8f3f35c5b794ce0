"""The commonest functions, timed by build/time-functions, which also checks their values."""

import subprocess

from harness import ROOT

LIMIT = 2


def time_functions(rows: int) -> None:
    command = [str(ROOT / "build" / "time-functions"), str(rows)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(f"  {'CPU seconds, one thread':<48}{'Weir':>8}{'DuckDB':>8}{'ratio':>7}")
    ratios = []
    for expression, ours, theirs in (line.split("\t") for line in output.splitlines()):
        ratios.append(float(ours) / float(theirs))
        print(f"  {expression:<48}{float(ours):8.3f}{float(theirs):8.3f}{ratios[-1]:7.2f}")
    over = sum(ratio > LIMIT for ratio in ratios)
    print(f"  results equal; {over} of {len(ratios)} take more than {LIMIT} times as long as DuckDB's own")
