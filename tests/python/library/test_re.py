"""Random patterns against CPython's `re`."""

import random
import re

from support.library import SCALE, check, mutated, text_of

ASCII = "aabbcAB01 _-.\n\tk"
UNICODE = ASCII + "éÉßıİſKσςΣ٣²\u00a0\x1c‿\u0301😀日"
CLASSES = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S"]
ESCAPES = [r"\n", r"\.", r"\-", r"\x61", r"\u00e9", r"\141", r"\0", r"\U0001F600", r"\ "]
ANCHORS = ["^", "$", r"\A", r"\Z", r"\b", r"\B"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{,2}", "{1,}", "{1,2}?", "{0}", "*+", "++", "{,}", "{", "{}"]
OPENINGS = ["(", "(", "(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?i:", "(?-i:", "(?s:", "(?P<n>"]
FLAGS = [0, 0, 0, re.I, re.I, re.M, re.S, re.A, re.X, re.I | re.A, re.M | re.S]


def literal(rng):
    return re.escape(rng.choice(UNICODE)) if rng.random() < 0.3 else rng.choice("aabbc ")


def character_set(rng):
    ranges = ["a-c", "A-Z", "0-9", "à-ÿ", r"\x00-\x7f", "α-ω", "😀-🙏", "-", "^"]
    members = [rng.choice([literal(rng), rng.choice(CLASSES), rng.choice(ranges)]) for _ in range(rng.randint(1, 3))]
    return "[" + rng.choice(["", "", "^", "]"]) + "".join(members) + "]"


def item(rng, depth):
    kind = rng.randrange(12 if depth < 3 else 9)
    if kind == 0:
        return rng.choice(ANCHORS)
    if kind < 9:
        others = [rng.choice(CLASSES), character_set(rng), rng.choice([*ESCAPES, *"....", r"\1", "(?P=n)", "(?#x)"])]
        atom = rng.choice([literal(rng), literal(rng), *others])
    else:
        atom = rng.choice(OPENINGS) + pattern_of(rng, depth + 1) + ")"
    return atom + (rng.choice(REPEATS) if rng.random() < 0.4 else "")


def pattern_of(rng, depth=0):
    branches = rng.choice([1, 1, 1, 2, 3])
    return "|".join("".join(item(rng, depth) for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))) for _ in range(branches))


def rows_of(seed, make_pattern):
    rng = random.Random(seed)
    for _ in range(600 * SCALE):
        pattern, flags = make_pattern(rng), int(rng.choice(FLAGS))
        for alphabet in ("ab", ASCII, ASCII, UNICODE):
            yield pattern, flags, text_of(rng, alphabet, 8)


def everything(pattern, flags, text):
    compiled = re.compile(pattern, flags)
    first = [compiled.match(text), compiled.fullmatch(text), compiled.search(text, 1)]
    matches = [m and (m.span(), m.groups(), m.groupdict()) for m in first + list(compiled.finditer(text))]
    return repr((matches, compiled.split(text), compiled.findall(text), compiled.subn(r"<\g<0>>", text, 2)))


def test_random_patterns():
    check(everything, "string, long, string", rows_of(1, pattern_of), native=0.6)


def test_damaged_patterns():
    rows = rows_of(2, lambda rng: mutated(rng, pattern_of(rng), "()[]{}\\?*+|^-,#<>=P1 \n"))
    check(everything, "string, long, string", rows, native=0.2)


def test_ignoring_the_case_of_every_cased_character():
    cased = "".join(c for c in map(chr, range(0x10000)) if c.lower() != c or c.upper() != c)
    subject = cased.translate(dict.fromkeys([0x19B, 0x264, 0x10FC]))

    def same_letters(pattern, text):
        return "".join(re.findall(pattern, text, re.I))

    patterns = [form.format(c) for c in cased[:: max(8 // SCALE, 1)] + "iıİsſkKßẞǅµΐ" for form in ("{}", "[{}0]")]
    check(same_letters, "string, string", [(pattern, subject) for pattern in patterns], native=1)


def test_replacement_templates():
    def replace(template, text):
        return re.sub(r"(?P<a>\d)(x)?", template, text)

    rng = random.Random(3)
    parts = ["\\", "\\", "\\g<", ">", "a", "0", "1", "2", "7", "n", "é", "-", "\\g<a>", "\\1"]
    rows = [(text_of(rng, parts, 4), rng.choice(["1x é2", "none"])) for _ in range(2000 * SCALE)]
    check(replace, "string, string", rows, native=0.5)


def test_replacing_through_a_function():
    def doubled(text):
        return re.sub(r"\d+|(x)", lambda m: None if m[1] else str(int(m.group()) * 2), text, count=3)

    check(doubled, "string", [("é12 x 4 5",), ("",), ("٣",)], native=1)


def test_backtracking_through_a_long_text():
    check(lambda text: str(re.match(r"(a|b)*c", text).span()), "string", [("ab" * 100_000 + "c",)], native=1)


def test_loops_over_what_can_be_empty():
    def loop(rng):
        def body(depth):
            items = ["a*", "b?", "(a*)", "(b|)", "(|a)", "a*?", "(?=a)", "(?=(b))", r"\b", "(a)?", "b", r"\1?"]
            nested = [f"({body(1)})*", f"(?:{body(1)})*?"] if depth == 0 else []
            return "|".join(text_of(rng, items + nested, 2) for _ in range(rng.randint(1, 2)))

        return rng.choice(["(", "(?:"]) + body(0) + rng.choice([")*", ")*?"]) + rng.choice(["", "b", "$", "(a)"])

    check(everything, "string, long, string", rows_of(4, loop), native=0.5)
