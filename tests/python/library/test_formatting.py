"""Format specifications, templates and the text of numbers, against CPython."""

import math
import random
import statistics
from decimal import Decimal

from support.library import SCALE, check, float_of, int_of, mutated, text_of

COUNT = 4000 * SCALE


def spec_of(rng, types):
    def sometimes(options, chance=0.3):
        return rng.choice(options) if rng.random() < chance else ""

    return (
        sometimes(["<", ">", "^", "=", "*<", "0>", "é^", "0=", "_="])
        + sometimes("+- ")
        + sometimes("z", 0.05)
        + sometimes("#", 0.15)
        + sometimes("0")
        + sometimes(["1", "5", "8", "9", "12", "20"], 0.5)
        + sometimes(",_")
        + sometimes([".0", ".1", ".2", ".3", ".10", ".17", ".30"], 0.2 if "d" in types else 0.6)
        + sometimes(types, 0.8)
    )


def formatted(value, spec):
    return format(value, spec)


def test_floats():
    rng = random.Random(1)
    check(formatted, "double, string", [(float_of(rng), spec_of(rng, "eEfFgG%")) for _ in range(COUNT)], native=1)


def test_ints():
    rng = random.Random(2)
    check(formatted, "long, string", [(int_of(rng), spec_of(rng, "dddbxXof")) for _ in range(COUNT)], native=0.6)


def test_strings():
    rng = random.Random(3)
    rows = [(text_of(rng, "aé😀", 6), spec_of(rng, "s")) for _ in range(COUNT)]
    check(formatted, "string, string", rows, native=0.2)


def test_decimals():
    rng = random.Random(4)
    rows = [(f"{int_of(rng)}e{rng.randint(-9, 2)}", spec_of(rng, "ff%")) for _ in range(COUNT)]
    check(lambda text, spec: format(Decimal(text), spec), "string, string", rows, native=0.3)


def test_damaged_specs():
    rng = random.Random(5)
    rows = [(float_of(rng), mutated(rng, spec_of(rng, "fg"), "<0,._9nf ")) for _ in range(COUNT)]
    check(formatted, "double, string", rows, native=0.2)


def test_brace_templates():
    def fill(template):
        return template.format("é", 7, 2.5, a=None, w=4)

    rng = random.Random(6)
    parts = ["{}", "{", "}", "{{", "}}", "{0", "{1", "{a", "{w}", ":", ":>", "!r", "!", "3", "x", "[0]", "."]
    check(fill, "string", [(text_of(rng, parts, 5),) for _ in range(COUNT)], native=0.2)


def test_percent_templates():
    def interpolate(template, n, x, which):
        return template % [n, x, (str(x),), None, {"k": n}, (n, x), True][which]

    def template_of(rng):
        size = rng.choice(["", "", "3", "12"]) + rng.choice(["", "", ".0", ".3", "."])
        field = "%" + rng.choice([""] * 9 + ["(k)"]) + text_of(rng, "-+ #0", 2) + size + rng.choice("sradixXoeEfgG%c")
        return rng.choice(["", "é", "%%"]) + field + rng.choice([""] * 9 + ["|%s", "%"])

    rng = random.Random(7)
    rows = [(template_of(rng), int_of(rng), float_of(rng), rng.randrange(7)) for _ in range(COUNT)]
    check(interpolate, "string, long, double, int", rows, native=0.2)


def test_rounding_and_repr_of_floats():
    rng = random.Random(8)
    rows = [(float_of(rng), rng.choice([0, 1, 2, 2, 3, 5, 12, 20, -1, -3])) for _ in range(COUNT)]
    check(lambda x, digits: repr((x, round(x, digits))), "double, int", rows, native=0.9)


def test_sums_that_round_once():
    def summary(a, b, c, n):
        sums = math.fsum([a, b, c]), statistics.mean([a, b, c]), statistics.mean([a, b]), statistics.mean([n, 2, 4])
        return repr((sums, math.hypot(a, b), math.dist((a, b), (c, n))))

    rng = random.Random(9)
    rows = [(float_of(rng), float_of(rng), float_of(rng), rng.randrange(99)) for _ in range(COUNT)]
    check(summary, "double, double, double, int", rows, native=0.5)


def test_parsing_numbers():
    def parse(text, which):
        try:
            if which >= 0:
                return repr(int(text, which))
            return repr(int(text) if which == -1 else float(text) if which == -2 else Decimal(text))
        except (ValueError, ArithmeticError) as error:
            return str(error)

    rng = random.Random(10)
    parts = [*"0011799__+-..eE xf٣\u00a0\x1c", "0x", "0b", "inf", "nan", "123456789012"]
    rows = [(text_of(rng, parts, 5), rng.choice([-1, -2, -3, 0, 2, 16, 36])) for _ in range(3 * COUNT)]
    check(parse, "string, int", rows, native=0.8)
