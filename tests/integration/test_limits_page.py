"""docs/limits.md gives the values that the code has."""

import math
import re

from harness import ROOT

UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "s": 1}


def constant(file: str, name: str) -> float:
    """Each is a product, perhaps shifted."""
    found = re.search(rf"\b{name} = ([\d *]+)(?:<< (\d+))?", (ROOT / file).read_text())
    assert found, f"{file} has no {name}"
    value = math.prod(map(int, found[1].split("*"))) << int(found[2] or 0)
    return value / 1000 if "_MS" in name else value


def test_each_value_is_that_of_its_constant():
    page = (ROOT / "docs/limits.md").read_text()
    rows = re.findall(r"\| ([\d,]+) ?(\w*) <!-- (\S+) (\w+) --> \|", page)
    assert len(rows) == len(re.findall(r"^\|[^|]+\| \d", page, re.MULTILINE)) > 0
    for number, unit, file, name in rows:
        assert int(number.replace(",", "")) * UNITS[unit] == constant(file, name), name
