"""The models of itertools, collections and their neighbours, against the real ones."""

import bisect
import collections
import functools
import heapq
import itertools
import math
import operator
import posixpath
import random
import statistics
import string
from datetime import UTC, date, datetime, time

import pytest

from support.kernels import NotCompiled
from support.library import SCALE, check, text_of

EXPRESSIONS = [
    "list(itertools.chain(text, numbers, [None]))",
    "list(itertools.chain.from_iterable([c] * n for c in text))",
    "list(itertools.compress(text, numbers))",
    "list(itertools.filterfalse(None, numbers))",
    "list(zip(text, itertools.count(n, 0.5), itertools.cycle(numbers), itertools.repeat(n, 4)))",
    "list(itertools.islice(text, n)), list(itertools.islice(numbers, 1, None, n))",
    "list(itertools.takewhile(lambda x: x < n, numbers)), list(itertools.dropwhile(str.isalpha, text))",
    "list(itertools.accumulate(numbers)), list(itertools.accumulate(numbers, max, initial=n))",
    "list(itertools.pairwise(text))",
    "[(key, len(list(group))) for key, group in itertools.groupby(text)]",
    "''.join(key for key, _ in itertools.groupby(text, str.upper))",
    "list(itertools.zip_longest(text, numbers, fillvalue=n))",
    "list(itertools.product(text[:2], numbers[:2], repeat=n))",
    "list(itertools.combinations(text, n))",
    "list(itertools.permutations(numbers, n)), list(itertools.permutations(text[:3]))",
    "collections.Counter(text).most_common(n), collections.Counter(numbers).most_common()",
    "collections.Counter(text).total(), list(collections.Counter(text).elements())",
    "collections.defaultdict(list)[n], collections.defaultdict(int)[text]",
    "sorted(zip(numbers, text), key=operator.itemgetter(1)), operator.itemgetter(0, n)(text)",
    "functools.reduce(lambda a, b: a * 2 + b, (x for x in numbers)), functools.reduce(operator.add, text, '')",
    "math.prod(numbers, start=n)",
    "collections.defaultdict(lambda: 0.5)[n], list(collections.OrderedDict.fromkeys(text))",
    "[(posixpath.split(p), posixpath.splitext(p)) for p in [text.replace('a', '.').replace('b', '/')]]",
    "posixpath.join(text.replace('a', '/'), text[n:].replace('A', '/'), text[:n])",
    "bisect.bisect(sorted(numbers), n), bisect.bisect_left(numbers, n, key=abs)",
    "heapq.nlargest(n, text, key=str.lower), heapq.nsmallest(n, numbers)",
    "statistics.median(numbers), statistics.fmean(numbers)",
    "string.capwords(text), string.capwords(text, 'a')",
    "date(2024, 1, 31).replace(month=n), time(1, 2).replace(minute=n)",
    "datetime(2024, 1, 31, 5, tzinfo=UTC).replace(hour=n, tzinfo=None), datetime(2024, 2, 28).replace(2020 + n)",
]
NAMESPACE = {
    "UTC": UTC,
    **{each.__name__: each for each in (date, datetime, time)},
    **{
        each.__name__: each
        for each in (bisect, collections, functools, heapq, itertools, math, operator, posixpath, statistics, string)
    },
}


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_model(expression):
    rng = random.Random(expression)
    rows = [
        (text_of(rng, "aaAbé ", 6), rng.choices(range(-1, 4), k=rng.randrange(6)), rng.randint(-1, 3))
        for _ in range(200 * SCALE)
    ]
    check(
        eval(f"lambda text, numbers, n: repr(({expression}))", NAMESPACE), "string, array<int>, int", rows, native=0.3
    )


def test_a_factory_that_depends_on_the_row_is_not_taken_for_a_constant():
    def numbered(text):
        size = 0
        numbers = collections.defaultdict(lambda: size)
        for c in text:
            size += numbers[c] + 1
        return str(size)

    with pytest.raises(NotCompiled, match="defaultdict"):
        check(numbered, "string", [("abca",)], native=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda n: functools.reduce(max, n),
        lambda n: list(itertools.combinations("ab", n)),
        lambda n: list(itertools.product("ab", repeat=n)),
        lambda n: heapq.nlargest(n, "ab"),
    ],
)
def test_a_model_does_not_show_its_own_errors(call):
    def message(n):
        try:
            return repr(call(n))
        except TypeError as error:
            return str(error)

    check(message, "array<int>" if "reduce" in call.__code__.co_names else "int", [(None,)], native=0)
