"""The module itertools. Each function starts on its arguments at once, as CPython's does, and then yields."""

import math
from collections.abc import Iterator
from typing import Any

from firesteel.models import model, native


@model("itertools.chain")
def chain(*iterables: Any) -> Iterator[Any]:
    return chain_from_iterable(iterables)


@model("itertools.chain.from_iterable")
def chain_from_iterable(iterables: Any) -> Iterator[Any]:
    return (item for iterable in iterables for item in iterable)


@model("itertools.compress")
def compress(data: Any, selectors: Any) -> Iterator[Any]:
    return (item for item, wanted in zip(data, selectors) if wanted)  # noqa: B905


@model("itertools.filterfalse")
def filterfalse(predicate: Any, iterable: Any, /) -> Iterator[Any]:
    return (item for item in iterable if not (item if predicate is None else predicate(item)))


@model("itertools.count")
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    if not isinstance(start, (int, float)) or not isinstance(step, (int, float)) or isinstance(start, bool):
        native.exit()
    return _count(start, step)


def _count(number: Any, step: Any) -> Iterator[Any]:
    while True:
        yield number
        number = number + step


@model("itertools.repeat")
def repeat(object: Any, times: int) -> Iterator[Any]:
    return (object for _ in range(times))


@model("itertools.cycle")
def cycle(iterable: Any, /) -> Iterator[Any]:
    if not isinstance(iterable, (str, tuple, list)):
        native.exit()
    items = tuple(iterable)
    return (items[at % len(items)] for at in range(2**62 if items else 0))


@model("itertools.islice")
def islice(iterable: Any, first: Any, *more: Any) -> Iterator[Any]:
    start, stop = (0 if first is None else first, more[0]) if more else (0, first)
    step = more[1] if len(more) == 2 and more[1] is not None else 1
    if not isinstance(start, int) or not isinstance(step, int) or not (stop is None or isinstance(stop, int)):
        native.exit()
    if len(more) > 2 or start < 0 or step < 1 or (stop is not None and stop < start):
        native.exit()
    positions = range(2**62 if stop is None else stop)
    return (item for at, item in zip(positions, iterable) if at >= start and (at - start) % step == 0)  # noqa: B905


@model("itertools.takewhile")
def takewhile(predicate: Any, iterable: Any, /) -> Iterator[Any]:
    return _take_while(predicate, iter(iterable))


def _take_while(predicate: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not predicate(item):
            return
        yield item


@model("itertools.dropwhile")
def dropwhile(predicate: Any, iterable: Any, /) -> Iterator[Any]:
    return _drop_while(predicate, iter(iterable))


def _drop_while(predicate: Any, items: Any) -> Iterator[Any]:
    started = False
    for item in items:
        if started or not predicate(item):
            started = True
            yield item


@model("itertools.accumulate")
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _accumulate(iter(iterable), func, initial)


def _accumulate(items: Any, function: Any, total: Any) -> Iterator[Any]:
    started = total is not None
    if started:
        yield total
    for item in items:
        total = item if not started else total + item if function is None else function(total, item)
        started = True
        yield total


@model("itertools.pairwise")
def pairwise(iterable: Any, /) -> Iterator[Any]:
    return _pairs(iter(iterable))


def _pairs(items: Any) -> Iterator[Any]:
    started, previous = False, None
    for item in items:
        if started:
            yield previous, item
        started, previous = True, item


@model("itertools.groupby")
def groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    keys: list[Any] = []
    groups: list[list[Any]] = []
    for item in _all_at_once(iterable):
        try:
            label = item if key is None else key(item)
        except Exception:
            native.exit()
        if not keys or [label] != keys[-1:]:
            keys.append(label)
            groups.append([])
        groups[-1].append(item)
    return ((label, iter(group)) for label, group in zip(keys, groups))  # noqa: B905


@model("itertools.zip_longest")
def zip_longest(first: Any, second: Any, /, *, fillvalue: Any = None) -> Iterator[Any]:
    a, b = _all_at_once(first), _all_at_once(second)
    size = len(a) if len(a) > len(b) else len(b)
    return ((a[at] if at < len(a) else fillvalue, b[at] if at < len(b) else fillvalue) for at in range(size))


def _all_at_once(iterable: Any) -> list[Any]:
    """CPython reads only as far as it is asked to, so it might not meet an error that this does."""
    try:
        items = list(iterable)
    except Exception:
        native.exit()
    return items


@model("itertools.product")
def product(*iterables: Any, repeat: int = 1) -> Iterator[Any]:
    if not isinstance(repeat, int) or repeat < 0:
        native.exit()
    pools = [tuple(iterable) for iterable in iterables] * repeat if repeat else []
    size = 1
    for pool in pools:
        size *= len(pool)
    return (_nth_product(pools, number) for number in range(size))


def _nth_product(pools: list[Any], number: int) -> tuple[Any, ...]:
    picked = []
    for pool in reversed(pools):
        picked.append(pool[number % len(pool)])
        number //= len(pool)
    return tuple(picked[::-1])


@model("itertools.combinations")
def combinations(iterable: Any, r: int) -> Iterator[Any]:
    if not isinstance(r, int) or r < 0:
        native.exit()
    return _combinations(tuple(iterable), r)


def _combinations(pool: tuple[Any, ...], size: int) -> Iterator[Any]:
    chosen: list[int] = []
    candidate = 0
    while True:
        if len(chosen) == size:
            yield tuple([pool[at] for at in chosen])
        elif len(pool) - candidate >= size - len(chosen):
            chosen.append(candidate)
            candidate += 1
            continue
        if not chosen:
            return
        candidate = chosen.pop() + 1


@model("itertools.permutations")
def permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    pool = tuple(iterable)
    size = len(pool) if r is None else r
    if not isinstance(size, int) or size < 0:
        native.exit()
    total = math.perm(len(pool), size)
    return (_nth_permutation(list(pool), size, number, total) for number in range(total))


def _nth_permutation(left: list[Any], size: int, number: int, total: int) -> tuple[Any, ...]:
    picked = []
    for _ in range(size):
        total //= len(left)
        picked.append(left.pop(number // total))
        number %= total
    return tuple(picked)
