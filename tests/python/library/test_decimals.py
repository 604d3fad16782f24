"""Decimal arithmetic against CPython's."""

import operator
import random
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import pytest

from support.library import SCALE, check, float_of, text_of

COUNT = 2000 * SCALE


def decimal_of(rng):
    digits = text_of(rng, rng.choice(["0123456789", "05", "9", "10000"]), rng.choice([2, 6, 30, 38])) or "0"
    return f"{rng.choice('+-')}{digits}e{rng.randint(-12, 4)}"


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "lt", "eq"])
def test_operators(name):
    apply = getattr(operator, name)

    def calculate(a, b):
        try:
            return repr(apply(Decimal(a), Decimal(b)))
        except ZeroDivisionError:
            return "by zero"
        except ArithmeticError:
            return "invalid"

    rng = random.Random(name)
    check(calculate, "string, string", [(decimal_of(rng), decimal_of(rng)) for _ in range(COUNT)], native=0.95)


def test_rounding():
    def rounded(text, x, like, mode):
        number, step = Decimal(text), Decimal(like)
        others = number.normalize(), -number, float(number), number.to_integral_value(mode), number < x
        return repr((number.quantize(step, mode), Decimal(x).quantize(step, rounding=mode), others))

    rng = random.Random(1)
    modes = [ROUND_CEILING, ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP]
    rows = [(decimal_of(rng), float_of(rng), f"1e{rng.randint(-4, 1)}", rng.choice(modes)) for _ in range(COUNT)]
    check(rounded, "string, double, string, string", rows, native=0.5)
