"""Objects of which a kernel knows only a little: numpy's scalars, and enums."""

import enum
import random

import numpy as np
import pytest

from support.kernels import NotCompiled, run
from support.library import SCALE, check, float_of


def test_reductions():
    def summary(xs, ns, q):
        moments = [float(np.sum(xs)), float(np.mean(xs)), float(np.var(ns)), float(np.std(xs, ddof=1))]
        order = [float(np.median(xs)), float(np.percentile(ns, q)), float(np.quantile(xs, q / 100)), float(np.min(xs))]
        places = [int(np.argmax(ns)), int(np.argmin(xs)), int(np.max(ns)), int(np.digitize(q, [10, 50.0, 50, 75]))]
        return repr((moments, order, places, float(round(np.mean(ns), 2)), round(np.median(ns))))

    rng = random.Random(1)
    floats = [x for x in (float_of(rng) for _ in range(500)) if 0 < abs(x) < 1e9]
    sizes = [rng.choice([2, 3, 7, 8, 9, 20, 129, 700]) for _ in range(300 * SCALE)]
    rows = [(rng.choices(floats, k=n), rng.choices(range(-9, 99), k=n), rng.randrange(0, 101, 5)) for n in sizes]
    check(summary, "array<double>, array<long>, int", rows, native=1)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "expression",
    [
        "float(1 / (1 + np.exp(-x))), float(np.log1p(np.abs(n)) - np.log(abs(x) + 1) * n)",
        "float(np.sqrt(np.sin(np.radians(x)) ** 2 + np.cos(n) ** 2) ** 1.5), float(np.degrees(np.arctan2(x, n)))",
        "float(np.floor(x)), int(np.ceil(n)), float(np.round(x, 2)), float(np.round(n)), float(-np.abs(x) / n)",
        "None if np.isnan(x) or not np.isfinite(x) else bool(np.sqrt(abs(x)) >= n), bool(n == np.floor(x))",
        "float((x - np.mean([x, n, 1])) / np.std([x, n, 1])), 1 if np.sum([n, 0]) else 0",
    ],
)
def test_functions_of_numbers(expression):
    rng = random.Random(expression)
    rows = [(rng.choice([float_of(rng), rng.uniform(-9, 9)]), rng.randint(-5, 5)) for _ in range(1000 * SCALE)]
    check(eval(f"lambda x, n: repr(({expression}))", {"np": np}), "double, long", [*rows, (None, 1)], native=0.4)


def test_scalars_in_a_loop_and_in_reductions():
    def spread(xs):
        total = np.sqrt(0)
        for x in xs:
            total += np.sqrt(x)
        return repr((float(total), float(np.mean(np.abs(xs[0]))) if len(xs) == 3 else None))

    check(spread, "array<double>", [([2.0],), ([0.1, 7.0],), ([1.0, -2.0, 3.0],), ([],)], native=0.7)


class Level(enum.IntEnum):
    NONE = 0
    LOW = 1
    LEAST = 1


class Lenient(enum.Enum):
    OTHER = "other"

    @classmethod
    def _missing_(cls, value):
        return cls.OTHER


def test_enum_lookups():
    def describe(x):
        try:
            return f"{Level(x).name} {Level(x).value} {Level.LEAST.name}"
        except ValueError as error:
            return str(error)

    check(describe, "double", [(0.0,), (1.0,), (1.5,), (None,)], native=1)


@pytest.mark.parametrize(
    "function",
    [
        lambda n: str(Level(n)),
        lambda n: f"{Level(n)}",
        lambda n: "yes" if Level(n) else "no",
        lambda n: str(Level(n) == 1),
        lambda n: str(Level(n) is Level.LOW),
        lambda n: str(Level(n) in (Level.LOW, Level.NONE)),
        lambda n: str(len(Level(n))),
        lambda n: Level(n)[0],
        lambda n: Lenient(n).name,
        lambda n: repr(np.mean([n])),
        lambda n: "yes" if np.sum([n]) else "no",
        lambda n: str(np.sum([n]) == n),
        lambda n: str(np.sum([n]) is None),
        lambda n: str(isinstance(np.mean([n]), float)),
    ],
)
def test_other_uses_are_right_or_refused(function):
    try:
        run(function, "n long", "string", [0])
    except NotCompiled:
        return
    check(function, "long", [(0,), (1,)], native=0)
