"""The paths that look at a fixed number of bytes at once, on texts of every length around those numbers."""

import hashlib
import json
import random
import re
from datetime import datetime

import pytest

from support import kernels
from support.library import SCALE, check, float_of, int_of, mutated

ALPHABETS = ["aZ9 ,", 'az ,,\t"\\', "aZ ,éÉàÀþÞ×÷", "a ,ßÿµ\xa0\x1cİ", "a ,Σσ€😀\u2003"]


def texts_of(seed):
    rng = random.Random(seed)
    sizes = [*range(70), 127, 128, 129, 200] * SCALE
    return [("".join(rng.choices(alphabet, k=size)),) for size in sizes for alphabet in ALPHABETS]


@pytest.mark.parametrize(
    "source",
    [
        "s.upper(), s.lower(), s.casefold(), s.capitalize(), s.title(), len(s)",
        "s.strip(), s.lstrip(), s.rstrip(), s[:2].strip(), s.split(), s.split(','), s.split(',', 2), s.split(', ')",
        "[(s + ',,').split(',')[i] for i in (0, 1, 2)], (s + ',').split(',')[1], s.split(',')[0]",
        "s.replace(',', ''), s.replace(',', ';'), s.find('a ,'), ',,' in s, s + s[3:], f'{s}|{s[:9]}', s.join('abc')",
        "json.dumps(s), json.dumps(s, ensure_ascii=False), json.loads(json.dumps({s: 1}))[s]",
        "[make(s.encode()).hexdigest() for make in (hashlib.md5, hashlib.sha1, hashlib.sha256)]",
    ],
)
def test_methods(source):
    check(eval(f"lambda s: repr(({source}))", {"json": json, "hashlib": hashlib}), "string", texts_of(source), native=1)


def test_cells():
    texts = [text for (text,) in texts_of(1)]
    assert kernels.run(lambda s: s, "s string", "string", texts) == texts
    assert kernels.run(lambda s: [*s, None], "s array<string>", "array<string>", [texts]) == [[*texts, None]]


def test_patterns_of_one_class():
    def apply(pattern, by, s):
        found = re.findall(pattern, s), re.split(pattern, s), re.sub(pattern, by, s, count=2), re.subn(pattern, by, s)
        return repr((re.sub(pattern, by, s), found))

    rng = random.Random(2)
    sets = [r"\s", r"\W", r"\w", r"\D", "[^a-z]", "(?i)[zé]", ",", ".", r"(?a)\w", "(a)", "a|,", "[a]a"]
    patterns = [each + repeat for each in sets for repeat in ("", "+", "+?", "{1,}", "*")]
    rows = [(rng.choice(patterns), rng.choice(["", " ", "é", r"\n", r"\g<0>"]), s) for (s,) in texts_of(3) * 4]
    check(apply, "string, string, string", rows, native=1)


def test_numbers_of_every_length():
    def texts(n, x, digits):
        return f"{n} {n:05d} {n:08} {n:012d} {int(str(n))} {x:.0f} {x:.2f} {x:.{digits}f} " + "%07d %.3f" % (n, x)  # noqa: UP031

    rng = random.Random(4)
    numbers = [sign * (10**size + step) for size in range(19) for step in (-1, 0, 1) for sign in (1, -1)]
    numbers += [int_of(rng) // 10 ** rng.randrange(18) for _ in range(2000 * SCALE)]
    check(texts, "long, double, int", [(n, float_of(rng), rng.randrange(21)) for n in numbers], native=1)


def test_dates_of_the_usual_shape():
    def parse(text, layout):
        try:
            return repr(datetime.strptime(text, layout))
        except ValueError as error:
            return str(error)

    rng = random.Random(5)
    rows = []
    for _ in range(2000 * SCALE):
        layout = rng.choice(["%Y-%m-%d", "%d/%m/%y %H:%M", "%Y%m%dT%H%M%S.%fZ", "%H:%M:%S", "%m-%d", "%Y年%m"])
        text = datetime.fromtimestamp(rng.uniform(0, 4e9)).strftime(layout)
        rows += [(text, layout), (mutated(rng, text, "0000123669 t"), layout)]
    check(parse, "string, string", rows, native=0.95)


def test_sorting_a_few_numbers():
    def orders(text):
        items = json.loads(text)
        return repr((sorted(items), sorted(items, reverse=True), sorted(enumerate(items), key=lambda pair: -pair[1])))

    rng = random.Random(6)
    numbers = [0, 0.0, -0.0, 1, 1.0, 2.5, -3, 7, 7, 7] * 4 + [2**53, 2**53 + 1, 2.0**53]
    check(orders, "string", [(json.dumps(rng.choices(numbers, k=size % 28)),) for size in range(500)], native=1)
