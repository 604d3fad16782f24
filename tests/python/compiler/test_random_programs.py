"""Random programs against CPython. FIRESTEEL_FUZZ=FIRST:END gives the range of seeds for a longer run."""

import os
from collections import Counter

import pytest

from support import programs, reference
from support.kernels import EXITED, Kernel, NotCompiled

SEEDS = range(*map(int, os.environ.get("FIRESTEEL_FUZZ", "0:120").split(":")))
CHUNK = 200


def differences(seed, source, rows, taken, answers, tally):
    try:
        kernel = Kernel(taken, programs.COLUMNS, "string")
    except NotCompiled:
        return
    tally["compiled"] += 1
    for row, actual, expected in zip(rows, kernel.run(rows).values, answers, strict=True):
        tally["rows"] += expected is not None
        tally["kept"] += actual is not EXITED
        if actual is not EXITED and actual != expected:
            function = source[source.index("def f(") :]
            yield f"seed {seed}\n{function}row     {row!r}\nkernel  {actual}\nCPython {expected}"
            return


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("version", reference.VERSIONS)
def test_kernels_agree_with_cpython(version):
    python = reference.find_python(version) or pytest.skip(f"CPython {version} is not installed")
    installed = [each for each in reference.VERSIONS if reference.find_python(each)]
    seeds = SEEDS[installed.index(version) :: len(installed)]
    tally, found = Counter(), []
    for start in range(0, len(seeds), CHUNK):
        chunk = seeds[start : start + CHUNK]
        cases = [(programs.source_of(seed), programs.rows_of(seed)) for seed in chunk]
        for seed, case, answer in zip(chunk, cases, reference.ask(python, cases), strict=True):
            found += differences(seed, *case, *answer, tally)
    print(f"CPython {version}: {len(seeds)} programs, {dict(tally)}")
    assert not found, f"{len(found)} programs differ:\n\n" + "\n\n".join(sorted(found, key=len)[:4])
    assert tally["compiled"] > 0.8 * len(seeds)
    assert tally["kept"] > 0.75 * tally["rows"]
