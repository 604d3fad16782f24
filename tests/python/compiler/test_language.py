import functools
import runpy
from pathlib import Path

import pytest

from support import reference
from support.kernels import EXITED, Kernel

FILE = Path(__file__).with_name("language_cases.py")
CASES = {name: rest for name, *rest in runpy.run_path(str(FILE))["CASES"]}


@functools.cache
def answers_of(version):
    python = reference.find_python(version) or pytest.skip(f"CPython {version} is not installed")
    cases = [(f"{FILE.read_text()}\nf = {name}", rows) for name, (_, rows, _) in CASES.items()]
    return dict(zip(CASES, reference.ask(python, cases), strict=True))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("version", reference.VERSIONS)
def test_kernel_agrees_with_cpython(version, name):
    columns, rows, exits = CASES[name]
    taken, answers = answers_of(version)[name]
    values = Kernel(taken, columns, "string").run(rows).values
    assert [value for value in values if value is not EXITED] == [
        answer for value, answer in zip(values, answers, strict=True) if value is not EXITED
    ]
    assert values.count(EXITED) == answers.count(None) + exits
