"""The shape of the IR. After a change that is meant, refresh goldens.txt with FIRESTEEL_REFRESH=1 and read its diff."""

import os
from pathlib import Path

import pytest

from support.kernels import Kernel

FILE = Path(__file__).with_name("goldens.txt")
START, IR = "=== ", "---\n"
# A case is "=== title: columns -> result", a module that defines `f`, and its IR.
CASES = [case.partition(IR)[::2] for case in FILE.read_text().split(START)[1:]]


def ir_of(case):
    heading, source = case.split("\n", 1)
    columns, returns = heading.partition(": ")[2].split(" -> ")
    module = {"__name__": "golden"}
    exec(source, module)
    return Kernel(module["f"], columns.removesuffix("?"), returns, nullable=columns.endswith("?")).native.ir() + "\n"


@pytest.fixture(scope="module")
def goldens():
    if not os.environ.get("FIRESTEEL_REFRESH"):
        return dict(CASES)
    fresh = {case: ir_of(case) for case, _ in CASES}
    FILE.write_text("".join(START + case + IR + ir for case, ir in fresh.items()))
    return fresh


@pytest.mark.parametrize("case", [case for case, _ in CASES], ids=lambda case: case.partition(":")[0])
def test_golden(case, goldens):
    assert ir_of(case) == goldens[case]
