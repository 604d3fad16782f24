"""Random typed Python functions, and awkward rows to call them on."""

import math
import random
import re

COLUMNS = "i long, j long, x double, b boolean, s string, t string, l array<long>, w array<string>, d map<string,long>"

_INTS = [0, 1, 2, 3, -1, -2, 5, 7, 10, 12, -7, 100]
_AWKWARD_INTS = [2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), None]
_FLOATS = [0.0, 1.0, 0.5, 2.5, -1.5, 0.1, 3.75, 1e6]
_AWKWARD_FLOATS = [-0.0, math.nan, math.inf, -math.inf, 1e308, 5e-324, 2.0**63, None]
_TEXTS = ["a", "b", "ab", "a,b", "b a c", "12", "-3", "4.5", " x ", "Hello World", "a longer text, with a comma"]
_AWKWARD_TEXTS = ["", "straße", "añ😀z", "İΣ", "٤٢", "\t\xa0", "\0", None]

_HEADER = """\
import collections, math
TABLE = {"a": 1, "b": 2, "ab": -3, "": 0}
NAMES = ["zero", "one", "two"]
PAIRS = ((1, "a"), (2.5, "b"), (None, ""))
STOP = {"a", "c", "x"}
Point = collections.namedtuple("Point", "x y")
def scale(value, by=2, *, plus=0):
    return value * by + plus
def halves(n):
    return 0 if -2 < n < 2 else 1 + halves(n // 2)
def checked(n):
    if n % 3 == 0:
        raise ValueError(f"multiple: {n}")
    return n
def evens(items):
    yield 0
    for item in items:
        if item % 2 == 0:
            yield item
            yield item + 1
"""

_VARIABLES = {
    "int": ["i", "j"],
    "float": ["x"],
    "bool": ["b"],
    "str": ["s", "t"],
    "ints": ["l"],
    "strs": ["w"],
    "dict": ["d"],
    "set": ["u"],
    "any": ["v"],
}

# <type> is an expression of that type. `k` is an int and `c` a str, where a template binds them; and else too.
_EXPRESSIONS = {
    "int": """
        (<int> + <int>); (<int> - <int>); (<int> * <int>); (<int> // <int>); (<int> % <int>); (-<int>); (~<int>); k
        (<int> & <int>); (<int> | <int>); (<int> ^ <int>); (<int> << <small>); (<int> >> <small>); (<int> ** 2)
        abs(<int>); int(<float>); int(<str>); int(<bool>); round(<float>); len(<str>); len(<ints>); len(<dict>)
        len(<set>); min(<int>, <int>); max(<int>, <int>, <int>); sum(<ints>); max(<ints>); min(<ints>, default=<int>)
        sum(<int> for k in <ints>); <ints>[<small>]; <dict>[<str>]; <dict>.get(<str>, <int>); TABLE.get(<str>, 9)
        TABLE[<str>]; <ints>.count(<int>); <ints>.index(<int>); <str>.find(<str>); divmod(<int>, <int>)[1]
        (<int> if <bool> else <int>); (<int> or <int>); (<int> and <int>); scale(<int>); scale(<int>, plus=<int>)
        halves(<int>); checked(<int>); (lambda k, m=<int>: <int> + m)(<int>); next((k for k in <ints> if <bool>), <int>)
        max(<ints>, key=lambda k: <int>); (<bool> + <bool>); Point(<int>, y=<int>).y; math.floor(<float>); hash(<str>)
        next(iter(<ints>)); len(range(<small>, <small>, <small>)); l.pop(); d.pop(<str>, <int>); (j := <int>)
    """,
    "float": """
        (<float> + <float>); (<float> - <int>); (<int> * <float>); (<float> / <float>); (<int> / <int>); (-<float>)
        (<float> // <float>); (<float> % <float>); (<float> ** <small>); abs(<float>); float(<int>); float(<str>)
        round(<float>, <small>); min(<float>, <int>); max(<float>, <float>); sum(k * <float> for k in <ints>)
        math.sqrt(<float>); (<float> if <bool> else <int>); (<float> or <float>); scale(<float>, <float>)
        sum([<float>, <int>, <float>, 0.1, <float>]); divmod(<float>, <float>)[0]
    """,
    "bool": """
        (<int> < <int>); (<int> == <float>); (<float> >= <int>); (<float> != <float>); (<str> < <str>); (<str> == <str>)
        (<int> <= <int> < <int>); (not <any>); bool(<any>); (<bool> and <bool>); (<bool> or <bool>); (<bool> ^ <bool>)
        (<any> is None); (<any> is not None); (<any> == <any>); (<any> < <any>); (<str> in <str>); (<int> in <ints>)
        (<str> in <dict>); (<str> not in STOP); (<any> in <set>); (<str> in ("a", "ab")); (<int> in [1, 2, 3])
        (<int> in range(<small>, 9, 2)); any(<bool> for k in <ints>); all(<bool> for c in <strs>); (<set> <= <set>)
        isinstance(<any>, int); isinstance(<any>, (str, float)); isinstance(<any>, list | None); (type(<any>) is str)
        <str>.startswith(<str>); <str>.isdigit(); (<ints> < <ints>); ((<int>, <str>) > (<int>, <str>)); (<bool> is True)
    """,
    "str": """
        (<str> + <str>); (<str> * <small>); <str>[<small>]; <str>[<small>:<small>]; <str>[::-1]; <str>.upper(); c
        <str>.strip(); <str>.replace(<str>, <str>); <str>.join(<strs>); <str>.split(",")[1]; <str>.split(<str>)[-1]
        str(<any>); repr(<any>); f"{i}:{s!r:>6}{x:.2f}{v}"; ("%s=%d" % (<any>, <int>)); "{}-{}".format(<any>, <str>)
        <strs>[<small>]; NAMES[<small>]; (<str> if <bool> else <str>); (<str> or <str>); max(<strs>, key=len)
        "".join(<str> for c in <str> if <bool>); "".join(reversed(<str>)); min(<dict>, key=d.get); type(<any>).__name__
    """,
    "ints": """
        [<int>, <int>]; []; [3, 1, 2]; (<ints> + <ints>); (<ints> * <small>); <ints>[<small>:]; list(<ints>)
        <ints>[<small>:<small>:<small>]; [<int> for k in <ints> if <bool>]; [k + m for k in <ints> for m in (1, <int>)]
        list(range(<small>)); list(range(<small>, <small>, <small>)); list(reversed(range(<small>, 7, 2)))
        sorted(<ints>)
        sorted(<ints>, key=lambda k: <int>, reverse=<bool>); list(reversed(<ints>)); list(map(len, <strs>))
        list(map(lambda k, m: k - m, <ints>, <ints>)); list(filter(None, <ints>)); list(<dict>.values())
        [*<ints>, <int>]
        [k * n for n, k in enumerate(<ints>, <small>)]; [len(c) + k for c, k in zip(<strs>, evens(<ints>))]
        list(evens(k for k in <ints>)); list(set(<ints>)); (<ints> or <ints>)
        [sum(m for m in <ints> if m > k) for k in l]
    """,
    "strs": """
        [<str>, <str>]; <str>.split(); <str>.split(<str>); list(<str>); [<str> for c in <strs> if <bool>]
        sorted(<strs>)
        list(<dict>); list(map(str, <ints>)); [c for c, k in <dict>.items() if <bool>]; list(set(<strs>)); <strs>[1:]
        sorted(<dict>, key=lambda c: (<int>, c)); [c for _, c in PAIRS]; (NAMES + <strs>)
    """,
    "dict": """
        {}; {"a": <int>, "z": <int>}; {<str>: <int>}; {c: <int> for c in <strs>}; dict(zip(<strs>, <ints>))
        <dict>.copy()
        {**<dict>, "b": <int>}; (<dict> | TABLE); dict(<dict>, b=<int>); dict.fromkeys(<strs>, <int>)
    """,
    "set": """
        set(<ints>); set(<strs>); set(<str>); {<int>, <int>}; {<int> for k in <ints>}; set(<dict>); (<set> | <set>)
        (<set> & <set>); (<set> - <set>); (<set> ^ <set>); (<set> - STOP); <set>.union(<ints>)
        {k * 8 for k in range(9)}
    """,
    "any": """
        <int>; <float>; <bool>; <str>; <ints>; <strs>; <dict>; <set>; None; (<any>, <any>); [<any>]; <dict>.get(<str>)
        (<any> if <bool> else <any>); (<any> or <any>); (<any> and <any>); (<any> + <any>); PAIRS[<small>][0]
        Point(<any>, <any>); tuple(<ints>); list(zip(<ints>, <strs>)); list(<dict>.items()); list(<set>)
    """,
}

# <block> is some indented statements, and <body> is those of a loop.
_STATEMENTS = [
    *("i = <int>", "j = <int>", "x = <float>", "b = <bool>", "s = <str>", "t = <str>", "l = <ints>", "w = <strs>"),
    *("d = <dict>", "u = <set>", "v = <any>", "v = <any>", "i += <int>", "j //= <int>", "x *= <float>", "s += <str>"),
    *("l += <ints>", "u |= <set>", "u -= <set>", "i, j = j, <int>", "s, t = <strs>", "i, *l = <ints>", "*w, s = <str>"),
    *("i, j = map(abs, <ints>)", "(i, s), v = (<int>, <str>), <any>", "l.append(<int>)", "w.insert(<small>, <str>)"),
    *("l[<small>] = <int>", "l[<small>:<small>] = <ints>", "del l[<small>]", "l.sort(reverse=<bool>)", "w.reverse()"),
    *("w.sort(key=len)", "l.remove(<int>)", "l.extend(k for k in tuple(<ints>) if k not in l)", "d[<str>] = <int>"),
    *("d[<str>] += 1", "d.setdefault(<str>, <int>)", "del d[<str>]", "d.update(<dict>)", "u.add(<int>)", "v = l"),
    *("u.discard(<int>)", "assert <bool>, <str>", "if <bool>:\n    raise KeyError(<str>)", "if <bool>:\n    del v"),
    "if <bool>:\n    return <any>",
    "items = iter(<ints>)\ni = next(items)\nj = sum(items)",
]
_COMPOUND = [
    *["if <bool>:\n<block>", "if <any>:\n<block>\nelif <bool>:\n<block>\nelse:\n<block>"] * 2,
    "for k in <ints>[:4]:\n<body>",
    "for k in range(<small>):\n<body>\nelse:\n<block>",
    "for k, c in enumerate(<str>[:3]):\n<body>",
    "for v, c in PAIRS:\n<body>",
    "for v in (<any>, <any>):\n<body>",
    "for c, k in list(<dict>.items())[:3]:\n<body>",
    "for c in d:\n    d[c] = <int>",
    "for k in evens(<ints>[:2]):\n<body>",
    "for k in (<int> for k in range(3) if <bool>):\n<body>",
    "turn<depth> = 0\nwhile turn<depth> < 3 and <bool>:\n    turn<depth> += 1\n<body>",
    "try:\n<block>\nexcept (ValueError, LookupError) as error:\n    t = f'{type(error).__name__}: {error}'",
    "try:\n<block>\nexcept ArithmeticError:\n<block>\nexcept TypeError:\n    raise\nelse:\n<block>",
    "try:\n<block>\nfinally:\n<block>",
    "try:\n<block>\nexcept Exception as error:\n    v = str(error)\n<block>",
    "def inner(k):\n    nonlocal j\n    j = <int>\n    return <int>\ni = inner(<int>) + inner(j)",
]
_TEMPLATES = {kind: re.split(r"; |\n +", text.strip()) for kind, text in _EXPRESSIONS.items()}


def _indented(text):
    return "\n".join("    " + line for line in text.splitlines())


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def function(self):
        statements = [self.statement(0, False) for _ in range(self.random.randint(1, 4))]
        # Most statements are guarded, so that a row which raises still shows what was done before.
        guarded = [
            f"try:\n{_indented(each)}\nexcept Exception:\n    t = 'raised'" if self.random.random() < 0.7 else each
            for each in statements
        ]
        body = "\n".join(["k, c, u, v = 2, 'a', {1, 9}, None", *guarded, "return i, j, x, b, s, t, l, w, d, u, v"])
        return f"{_HEADER}def f(i, j, x, b, s, t, l, w, d):\n{_indented(body)}\n"

    def statement(self, depth, in_loop):
        if in_loop and self.random.random() < 0.2:
            return self.filled(f"if <bool>:\n    {self.random.choice(['break', 'continue'])}", depth, in_loop)
        is_compound = depth < 2 and self.random.random() < 0.45
        return self.filled(self.random.choice(_COMPOUND if is_compound else _STATEMENTS), depth, in_loop)

    def filled(self, template, depth, in_loop):
        def part(match):
            if match[1] == "depth":
                return str(depth)
            if match[1] not in ("block", "body"):
                return self.expression(match[1], self.random.randint(0, 3))
            count = self.random.randint(1, 2)
            return _indented("\n".join(self.statement(depth + 1, in_loop or match[1] == "body") for _ in range(count)))

        return re.sub(r"<(\w+)>", part, template)

    def expression(self, kind, size):
        if kind == "small":
            return self.random.choice(["0", "1", "2", "3", "-1", "-2", "(i % 5 - 2)"])
        if self.random.random() < 0.01:
            kind = "any"
        if size > 0 or (kind == "any" and self.random.random() < 0.7):
            template = self.random.choice(_TEMPLATES[kind])
            return re.sub(
                r"<(\w+)>", lambda match: self.expression(match[1], size - self.random.randint(1, 2)), template
            )
        constants = {"int": _INTS, "float": _FLOATS, "str": _TEXTS + _AWKWARD_TEXTS[:3]}.get(kind)
        if constants and self.random.random() < 0.3:
            return f"({self.random.choice(constants)!r})"
        return self.random.choice(_VARIABLES[kind])


def source_of(seed):
    """A module that defines `f`, which takes COLUMNS."""
    for attempt in range(100):
        source = _Writer(f"{seed}/{attempt}").function()
        # Some templates are not allowed inside others, such as := in a comprehension's iterable.
        if _is_valid(source):
            return source
    raise AssertionError(f"seed {seed} gives no valid program")


def _is_valid(source):
    try:
        compile(source, "program.py", "exec")
    except SyntaxError:
        return False
    return True


def rows_of(seed, count=12):
    chance = random.Random(seed)

    def row(awkwardness):
        def pick(plain, awkward):
            return chance.choice(awkward if chance.random() < awkwardness else plain)

        def integer():
            return pick(_INTS, _AWKWARD_INTS)

        def text():
            return pick(_TEXTS, _AWKWARD_TEXTS)

        def several(make):
            return pick([[make() for _ in range(chance.randint(0, 6))]], [[], None])

        scalars = integer(), integer(), pick(_FLOATS, _AWKWARD_FLOATS), pick([False, True], [None]), text(), text()
        pairs = several(lambda: (text() or "", integer()))
        return (*scalars, several(integer), several(text), pairs and dict(pairs) if pairs != [] else {})

    return [row((0, 0.1, 0.4)[number % 3]) for number in range(count)]
