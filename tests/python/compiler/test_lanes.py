"""Kernels that do several rows at once, against CPython. The harness also runs each through the IR's interpreter."""

import math
import random
from datetime import date, datetime, timedelta

import pytest

from support.kernels import EXITED, Kernel, NotCompiled
from support.library import SCALE, float_of, int_of

COLUMNS = "a long, b int, x double, y float, flag boolean"
INTS = ["a", "b", "b", "0", "1", "-1", "2", "7", "-3", "1000", "2**31", "2**62"]
FLOATS = ["x", "x", "y", "0.0", "0.5", "-2.5", "1.19", "1e300"]


def integer(rng, depth):
    if depth == 0:
        return rng.choice(INTS)
    a, b, x = integer(rng, depth - 1), integer(rng, depth - 1), floating(rng, depth - 1)
    forms = [f"({a} {sign} {b})" for sign in ("+", "-", "*", "*", "//", "%", "&", "^")]
    forms += [f"abs({a})", f"(-{a})", f"({a} >> 3)", f"({a} << 2)", f"int({x})", f"round({x})", f"math.floor({x})"]
    return rng.choice([*forms, f"max({a}, {b})", f"({a} if {condition(rng, depth - 1)} else {b})"])


def floating(rng, depth):
    if depth == 0:
        return rng.choice(FLOATS)
    x, y, a = floating(rng, depth - 1), floating(rng, depth - 1), integer(rng, depth - 1)
    forms = [f"({x} {sign} {rng.choice([y, a])})" for sign in "+-*/"]
    forms += [f"({a} / b)", f"abs({x})", f"round({x}, 2)", f"math.sqrt({x})", f"({x} ** 2)", f"min({x}, {y})"]
    return rng.choice([*forms, f"({x} if {condition(rng, depth - 1)} else {y})"])


def condition(rng, depth):
    left, right = (rng.choice([integer, floating])(rng, depth) for _ in range(2))
    return rng.choice([f"({left} {sign} {right})" for sign in ("<", "<=", "==", "!=")] + ["(not flag)", "(b is None)"])


def text(rng, depth):
    if depth == 0:
        return rng.choice(["'low'", "''", "'é'", "'a text of more than twelve bytes'", "None"])
    return f"({text(rng, depth - 1)} if {condition(rng, 1)} else {text(rng, depth - 1)})"


def rows_of(rng):
    def row():
        values = [rng.choice([int_of(rng), rng.randint(-50, 50)]), rng.randint(-9, 2 ** rng.choice([3, 30]))]
        values += [float_of(rng), rng.randint(-99, 99) / 4, rng.random() < 0.5]
        return tuple(None if rng.random() < 0.03 else value for value in values)

    return [row() for _ in range(203)]


def assert_agrees(kernel, function, rows):
    """Returns how many rows stayed."""
    values = kernel.run(rows).values
    for row, value in zip(rows, values, strict=True):
        if value is not EXITED:
            assert repr(value) == repr(function(*row)), row
    return len(rows) - values.count(EXITED)


def is_vectorised(kernel):
    return "<8 x i8>" in kernel.native.llvm()


def test_random_expressions():
    rng = random.Random(7)
    count = 40 * SCALE
    vectorised = stayed = 0
    for _ in range(count):
        make, returns = rng.choice([(integer, "long"), (floating, "double"), (condition, "boolean"), (text, "string")])
        guard = rng.choice(["", "None if a is None or x is None else "])
        source = f"lambda a, b, x, y, flag: {guard}{make(rng, 2)}"
        print(source)
        function = eval(source, {"math": math})
        try:
            kernel = Kernel(function, COLUMNS, returns)
        except NotCompiled:  # It raises for every row.
            continue
        vectorised += is_vectorised(kernel)
        stayed += assert_agrees(kernel, function, rows_of(rng))
    assert vectorised > count * 0.6
    assert stayed > count * 100


@pytest.mark.parametrize("source", ["a + b", "a - b", "a * b", "a * 3", "a * -1000", "-a"])
def test_exactly_the_rows_that_overflow_exit(source):
    function = eval(f"lambda a, b: {source}")
    edges = [sign * (2**63 // by + step) for sign in (1, -1) for by in (1, 2, 3, 1000, 2**31) for step in (-1, 0, 1)]
    edges = [value for value in (*edges, 0, 1, -1, 2, 3, 2**31) if -(2**63) <= value < 2**63]
    rows = [(a, b) for a in edges for b in edges]
    kernel = Kernel(function, "a long, b long", "long")
    assert is_vectorised(kernel)
    expected = [value if -(2**63) <= (value := function(*row)) < 2**63 else EXITED for row in rows]
    assert kernel.run(rows).values == expected


@pytest.mark.parametrize(
    ("function", "returns"),
    [
        (lambda day, time, n: day + timedelta(days=n) if day else None, "date"),
        (lambda day, time, n: (time.date() - day).days, "int"),
        (lambda day, time, n: (time.month, time.day) < (day.month, day.day), "boolean"),
        (lambda day, time, n: (day.year, day.weekday()) >= (2000, 3), "boolean"),
        (lambda day, time, n: "late" if time.hour >= 18 or day > date(2020, 1, 1) else "early", "string"),
        (lambda day, time, n: (time - timedelta(hours=n) - datetime(2020, 1, 1)).total_seconds(), "double"),
    ],
)
def test_dates(function, returns):
    rng = random.Random(1)
    days = [date(2000, 1, 1) + timedelta(rng.randint(-9999, 9999)) for _ in range(200)] + [date.min, date.max, None]
    times = [datetime(2020, 1, 1) + timedelta(seconds=rng.uniform(-3e9, 3e9)) for _ in days]
    rows = [(day, time, rng.randint(-3, 6)) for day, time in zip(reversed(days), times, strict=True)]
    kernel = Kernel(function, "day date, time timestamp_ntz, n int", returns)
    assert is_vectorised(kernel)
    assert assert_agrees(kernel, function, rows) >= 200
