"""Functions that use each part of the language, with rows for them. Every tested CPython runs this file."""

import collections
import functools
import math

CASES = []
LONG_MAX = 2**63 - 1
NAN, INF = math.nan, math.inf


def case(columns, rows, exits=0):
    """`exits` counts the rows that leave the kernel though they do not raise."""

    def register(function):
        CASES.append((function.__name__, columns, [row if type(row) is tuple else (row,) for row in rows], exits))
        return function

    return register


@case("a long, b long", [(7, 3), (-7, 3), (7, -3), (0, -5), (2**53 + 1, 3), (LONG_MAX, -1), (1, 0), (LONG_MAX, 2)], 1)
def int_arithmetic(a, b):
    return a + b, a - abs(b), a // b, a % b, a / b, divmod(a, b), a & b, a >> 1, a == float(a)


@case("a double, b double", [(7.5, 2.0), (-7.5, 2.0), (1.0, 0.1), (-1.0, INF), (0.0, -3.0), (NAN, 1.0), (1.0, 0.0)])
def float_arithmetic(a, b):
    return a // b, a % b, a / b, a**2, min(a, b), max(b, a), a < b, a != a


@case("x double", [1.1**n for n in range(-300, 300)] + [1e200, 1e-200, 0.0, INF])
def squares_are_pow(x):
    try:
        return x**2
    except OverflowError as error:
        return str(error)


@case("a long, b long", [(1, 0), (4, 2)])
def a_handler_keeps_what_the_else_branch_would_replace(a, b):
    try:
        a //= b
    except ZeroDivisionError:
        a = None
    else:
        b = "divided"
    return a, b


@case("a long, b double", [(1, 0.0), (None, 1.0), (1, None), (0, 2.0)])
def messages_of_caught_errors(a, b):
    found = []
    for attempt in (lambda: a / b, lambda: b % a, lambda: a < b, lambda: len(a), lambda: [1][a or 0], lambda: max([])):
        try:
            found.append(attempt())
        except Exception as error:
            found.append(f"{type(error).__name__}: {error}")
    return found


@case("xs array<double>", [[0.1] * 10, [1e16, 1.0, -1e16], [1e308, 1e308, -1e308], [-0.0], [], [None]])
def sum_follows_the_version(xs):
    return sum(xs), sum(x for x in xs), sum([1, *xs, 2, 0.1])


@case("steps int", [0, 1, 2, 3, 4])
def type_changes_in_a_loop(steps):
    value = True
    for step in range(steps):
        value = value * 2 if step != 1 else value / 4 if steps < 4 else str(value)
    return value


@case("n int", [0, 1, 2])
def lists_are_shared(n):
    grid = [[0] * 2] * 3
    row = grid[n]
    row += [n]
    grid[0][1] += 1
    return grid, row is grid[1]


@case("text string", ["a:4", "a:0", "a:x", "a", "b:4", None])
def handlers_see_earlier_work(text):
    trail = ["start"]
    try:
        parts = text.split(":")
        trail.append("split")
        n = {"a": 8}[parts[0]] // int(parts[1])
    except LookupError as error:
        trail.append(str(error))
    except (ArithmeticError, ValueError):
        return trail
    except Exception as error:
        trail.append(str(error))
    else:
        trail.append(n)
    finally:
        trail.append("end")
    return trail


@case("a long, b long", [(1, 1), (0, 1), (1, 0)])
def tuple_that_only_a_handler_sees(a, b):
    seen = None
    try:
        seen = (6 // a, b)
        return 6 // b
    except ZeroDivisionError:
        return seen


@case("xs array<long>", [[1, 2, 1, 3, 2], [], [4, 0, 5]])
def generators_are_lazy(xs):
    seen = set()
    kept = []
    for x in (x for x in xs if x not in seen):
        seen.add(x)
        kept.append(x)
    once = []
    once.extend(x for x in xs if x not in once)
    return kept, once, any(8 // x == 2 for x in xs), next((x for x in xs if x > 1), None)


def _windows(items, size):
    window = []
    for item in items:
        window.append(item)
        if len(window) == size:
            yield tuple(window)
            window.pop(0)
    yield "end"


@case("text string", ["añ😀z", "", "ab"])
def generator_functions(text):
    return list(zip(_windows(text, 2), enumerate(reversed(text), 1))), [*_windows(range(3), 2)]  # noqa: B905


@case("n int", [0, 1, -5])
def closures_share_their_cells(n):
    total = 0

    def add(amount, times=2):
        nonlocal total
        total += amount * times
        return lambda: total

    read = add(n)
    add(times=1, amount=7)
    return read(), [(lambda: i + n)() for i in range(3)]


def _logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return "called", function(*args, **kwargs)

    return wrapper


@_logged
def _affine(scale, n, /, *more, shift=0):
    return scale * n - shift, more


_BOUND = functools.partial(functools.partial(_affine, 3, shift=100), shift=1)


@case("n long", [1, -2])
def every_way_to_call(n):
    rest = (n, 2)
    return divmod(*[n, 2]), (lambda a, b=0: (a, b))(*str(n)), _BOUND(n), _affine(1, *rest), _affine(*rest, 5)


def _fibonacci(n):
    if n < 0:
        raise ValueError("negative")
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)


def _depth(n):
    return 0 if n == 0 else 1 + _depth(n - 1)


@case("n long, deep long", [(0, 0), (12, 100), (-1, 0), (1, 500), (1, -1)], 1)
def recursion(n, deep):
    try:
        return _fibonacci(n), _depth(deep)
    except ValueError as error:
        return str(error)


@case("words array<string>, n long", [(["b", "a", "é", "😀", "c", "a"], 8), ([], -1), (list("abcdefghijklm"), 2**40)])
def sets_keep_cpythons_order(words, n):
    numbers = {n * k for k in range(12)}
    numbers.discard(n)
    return list(set(words)), list(set(words) - {"a"} | set("xyz")), list(numbers ^ {3, n}), hash((n, 2.5, "é"))


@case("text string", ["b a b a c", "", "z y x"])
def dicts_keep_their_order(text):
    counts = {}
    for word in text.split():
        counts[word] = counts.get(word, 0) + 1
    counts.pop("y", None)
    return max(counts, key=counts.get, default=""), sorted(counts.items(), key=lambda pair: -pair[1]), {**counts, 1: 2}


@case("key string", ["a", "k7", "nope", None])
def displays_of_constants(key):
    small = {"a": 1, "b": 2}
    changed = {"a": 1, "b": 2}
    changed[key] = changed.get(key, 0) + 1
    order = ["k7", "a", "b"]
    return small.get(key), changed, order.index(key) if key in order else -1


@case("xs array<long>", [[1, 2, 3, 4], [1], [], [1, 2]])
def unpacking(xs):
    try:
        first, *middle, last = xs
        (a, b), c = map(abs, xs[:2]), middle
        x, y = xs
    except ValueError as error:
        return str(error)
    return first, last, a, b, c, x, y


@case("n long", [0, 1, 2])
def unbound_variables_raise(n):
    if n:
        value = n
    if n == 2:
        del value
    return value


Point = collections.namedtuple("Point", "x y", defaults=[0])


class Rates:
    __slots__ = ("base", "table")
    bonus = 10

    def __init__(self):
        self.base, self.table = 2, {"a": [1, 2]}

    @property
    def doubled(self):
        return self.base * 2

    def of(self, key):
        return self.table.get(key, [0])[-1] + self.doubled + self.bonus + self.rounded(0.6)

    @staticmethod
    def rounded(x):
        return round(x)


RATES = Rates()
STEPS = [str.strip, str.upper, lambda text: text + "!"]


@case("key string", ["a", " b "])
def captured_objects(key):
    text = key
    for step in STEPS:
        text = step(text)
    return RATES.of(key), text, Point(key), [Point(1, y=key)][0].y


OPERATIONS = {"add": lambda a, b: a + b, "max": max, "scaled": functools.partial(_affine, 2)}
RULES = [("short", lambda text: len(text) < 4), ("digits", str.isdigit)]
GRADES = collections.defaultdict(lambda: "?", {"add": "A"})


@functools.cache
def _shouted(text):
    return text.upper()


@case("name string", ["add", "max", "scaled", "12", "1.5"])
def functions_that_depend_on_the_row(name):
    operation = OPERATIONS.get(name)
    parse = int if name.isdigit() else len if name.isalpha() else float
    passed = [label for label, rule in RULES if rule(name)], any(rule(name) for _, rule in RULES)
    return operation(1, 2) if operation else None, parse(name), passed, GRADES[name], _shouted(name)


@case("text string", ["a=1,b=2", "a=1,b", ""])
def transposing(text):
    return list(zip(*[pair.split("=") for pair in text.split(",")]))  # noqa: B905


@case("n long, text string", [(1, "a"), (None, None)])
def classes(n, text):
    return [
        (
            isinstance(v, int),
            isinstance(v, str | None),
            isinstance(v, (float, tuple)),
            type(v) is bool,
            type(v).__name__,
        )
        for v in [n, text, n == 1, (n,), 0.5]
    ]


@case("text string", ["2024", "x"])
def imports_in_the_body(text):
    import math as m
    from string import digits

    return m.floor(m.pi), all(c in digits for c in text)


@case("code long", [200, 404, 5])
def simple_match(code):
    match code:
        case 200 | 204:
            return "ok"
        case other if other >= 400:
            return other
    return None
