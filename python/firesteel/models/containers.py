"""What collections, operator, functools, bisect and heapq do with containers."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from typing import Any

from firesteel.models import model, native


@model("collections.defaultdict")
def defaultdict(factory: Any, /) -> Any:
    # What a class gives is always the same, so it can be asked once.
    if factory is int or factory is float or factory is str or factory is list or factory is set or factory is dict:
        return native.defaultdict(factory())
    first = _first_result(factory)
    if native.returns_constant(factory, first) and (first is None or isinstance(first, (int, float, str))):
        return native.defaultdict(first)
    return native.unsupported("uses a defaultdict whose factory is neither a builtin class nor a constant")


def _first_result(factory: Any) -> Any:
    try:
        return factory()
    except Exception:
        native.exit()


@model("collections.OrderedDict.fromkeys")
def ordered_from_keys(iterable: Any, value: Any = None) -> Any:
    return OrderedDict(dict.fromkeys(iterable, value))


def _counts(counter: Any) -> Any:
    if not isinstance(counter, Counter):
        native.exit()
    return counter


@model("dict.most_common")
def most_common(self: Any, n: Any = None) -> list[Any]:
    if n is None:
        return sorted(_counts(self).items(), key=lambda item: item[1], reverse=True)
    if not isinstance(n, int):
        native.exit()
    if n == 1 and len(_counts(self)) > 0:
        return [max(self.items(), key=lambda item: item[1])]
    return nlargest(n, _counts(self).items(), lambda item: item[1])


@model("dict.total")
def total(self: Any) -> Any:
    return sum(_counts(self).values())


@model("dict.elements")
def elements(self: Any) -> Iterator[Any]:
    return (key for key, count in _counts(self).items() for _ in range(count))


@model("operator.itemgetter")
def itemgetter(first: Any, /, *others: Any) -> Any:
    if others:
        return lambda value: (value[first], *[value[each] for each in others])
    return lambda value: value[first]


@model("functools.reduce")
def reduce(function: Any, iterable: Any, /, *initial: Any) -> Any:
    try:
        items = iter(iterable)
    except TypeError:
        native.exit()
    if len(initial) > 1:
        native.exit()
    started = len(initial) == 1
    result = initial[0] if started else None
    for item in items:
        result = function(result, item) if started else item
        started = True
    return result if started else native.exit()


@model("math.prod")
def prod(iterable: Any, /, *, start: Any = 1) -> Any:
    for item in iterable:
        start = start * item
    return start


@model("bisect.bisect_left")
def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _first_not(lambda item: (item if key is None else key(item)) < x, a, lo, hi)


@model("bisect.bisect_right", "bisect.bisect")
def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _first_not(lambda item: not x < (item if key is None else key(item)), a, lo, hi)


def _first_not(is_before: Any, items: Any, low: int, high: Any) -> int:
    end: int = len(items) if high is None else high
    if not isinstance(low, int) or not isinstance(end, int) or low < 0 or end < 0:
        native.exit()
    while low < end:
        middle = (low + end) // 2
        low, end = (middle + 1, end) if is_before(items[middle]) else (low, middle)
    return low


@model("heapq.nlargest")
def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return _first_sorted(n, iterable, key, True)


@model("heapq.nsmallest")
def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return _first_sorted(n, iterable, key, False)


def _first_sorted(count: int, iterable: Any, key: Any, reverse: bool) -> list[Any]:
    """A heap gives the same as a sort only where the order is total, which NaN and sets spoil."""
    if not isinstance(count, int):
        native.exit()
    try:
        items = list(iterable)
        keys = items[:] if key is None else [key(item) for item in items]
        order = sorted(range(len(items)), key=lambda at: keys[at], reverse=reverse)
        for place in range(1, len(order)):
            earlier, later = keys[order[place - 1]], keys[order[place]]
            if not (later <= earlier if reverse else earlier <= later):
                native.exit()
    except Exception:
        native.exit()
    return [items[at] for at in order[:count]] if count > 0 else []
