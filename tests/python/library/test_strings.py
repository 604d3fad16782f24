"""The properties of every character, and positions in long strings, against CPython."""

import difflib
import random
import re
import sys
import unicodedata

from support.library import SCALE, check, text_of


def test_every_character():
    def describe(code):
        c = chr(code)
        cases = c.upper(), c.lower(), c.title(), c.casefold(), c.swapcase(), f"a{c}Σ".lower(), f"aΣ{c}".title()
        kinds = c.isalpha(), c.isalnum(), c.isdecimal(), c.isdigit(), c.isnumeric(), c.isspace(), c.isprintable()
        more = c.isupper(), c.islower(), c.istitle(), c.isidentifier(), f"a{c}".isidentifier(), f"a{c}b".splitlines()
        data = unicodedata.category(c), unicodedata.combining(c), unicodedata.normalize("NFKD", c)
        return repr((cases, kinds, more, data, re.match(r"(\d)?(?=(\w)?)(?=(\W)?)(\s)?", c).groups()))

    def is_tested(code):  # The large blocks of ideographs, syllables, and private or unassigned codes are sampled.
        category = unicodedata.category(chr(code))
        return code % 53 == 0 or category not in ("Lo", "Co", "Cn") or chr(code).isnumeric() or SCALE > 1

    check(describe, "int", [(code,) for code in range(min(sys.maxunicode, 0x32400)) if is_tested(code)], native=0.6)


def test_positions_in_long_strings():
    def probe(text, other, a, b, step):
        found = text.find("b", a, b), text.rfind("é", a), text.count("", a, b), text.startswith("a", b)
        return repr((len(text), text[a:b], other[b:a], text[a:b:step], found, other[a : a + 1], text[b:][a:]))

    rng = random.Random(1)
    rows = [
        (
            text_of(rng, rng.choice(["ab", "aaaaaaaaaabé😀"]), 400),
            text_of(rng, "aé", 400),
            *(rng.randint(-400, 400) for _ in range(2)),
            rng.choice([-1, 2, -7]),
        )
        for _ in range(1000 * SCALE)
    ]
    check(probe, "string, string, int, int, int", rows, native=1)


def test_a_loop_over_a_long_string_takes_linear_time():
    def differences(a, b):
        count = at = 0
        while at < len(a):
            count += a[at] != b[at]
            at += 1
        return str(count)

    check(differences, "string, string", [("aé" * 300_000, "éé" * 300_000)], native=1)


def test_searching_and_splitting():
    def cut(text, part, count):
        splits = text.split(part or None, count), text.rsplit(part or None, count), text.strip(part or None)
        return repr((splits, text.replace(part, "é", count), text.count(part), text.rfind(part), text.splitlines(True)))

    rng = random.Random(2)
    alphabet = ["a", "a", "b", "é", " ", "\u2028", "\r", "\n", "\x1f", "word-of-some-length"]
    rows = [(text_of(rng, alphabet, 9), text_of(rng, alphabet, 2), rng.randint(-1, 3)) for _ in range(4000 * SCALE)]
    check(cut, "string, string, int", rows, native=1)


def test_words_and_substrings_across_blocks():
    rng = random.Random(4)
    alphabets = ["ab ", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\t", "a      \n", "abé  \u00a0"]
    rows = [(text_of(rng, rng.choice(alphabets), 140), text_of(rng, "aab ", 19)) for _ in range(2000 * SCALE)]
    check(
        lambda a, b: repr((a.split(), a.encode().split(), a.find(b), a.count(b[:3]), a.title())),
        "string, string",
        rows,
        1,
    )


def test_similarity():
    def compare(a, b):
        return repr((difflib.SequenceMatcher(None, a, b).ratio(), difflib.get_close_matches(a, [b, "abab", "éa"], 2)))

    rng = random.Random(3)
    rows = [(text_of(rng, "abcé", 12), text_of(rng, "abcé", 12)) for _ in range(1000 * SCALE)]
    check(compare, "string, string", rows, native=1)
