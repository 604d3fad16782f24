"""The builtins that call functions or read iterators."""

from collections.abc import Iterator
from typing import Any

from firesteel.models import model, native


def _absent() -> None:
    """Stands for an argument that was not given."""


@model("enumerate")
def enumerate_(iterable: Any, start: Any = 0) -> Any:
    return native.enumerate(iterable, start)


@model("map")
def map_(function: Any, /, *iterables: Any) -> Iterator[Any]:
    return (function(*items) for items in zip(*iterables))  # noqa: B905


@model("filter")
def filter_(function: Any, iterable: Any, /) -> Iterator[Any]:
    if function is None:
        return (item for item in iterable if item)
    return (item for item in iterable if function(item))


@model("any")
def any_(iterable: Any, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if item:
            return True
    return False


@model("all")
def all_(iterable: Any, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if not item:
            return False
    return True


@model("sum")
def sum_(iterable: Any, /, start: Any = 0) -> Any:
    items = iter(iterable)
    if isinstance(start, (str, bytes)):
        native.exit()
    if native.python_minor() >= 12:
        return _compensated_sum(items, start)
    total = start
    for item in items:
        total = total + item
    return total


def _compensated_sum(items: Any, total: Any) -> Any:
    """From 3.12 on, sum() keeps the rounding errors of a run of floats, and adds them when the run ends."""
    error = 0.0
    if isinstance(total, bool):
        native.exit()
    for item in items:
        if type(total) is float:
            if type(item) is float:
                error += native.rounding_error(total, item)
            elif not isinstance(item, int):
                total = native.compensated(total, error) + item
                native.exit()  # What follows is not compensated.
        total = total + item
    return native.compensated(total, error) if type(total) is float else total


def _extreme(name: str, first: Any, rest: tuple[Any, ...], key: Any, default: Any) -> Any:
    found = False
    best = best_key = None
    if rest and default is not _absent:
        native.exit()
    for item in (first, *rest) if rest else first:
        item_key = item if key is None else key(item)
        if not found or (item_key < best_key if name == "min" else item_key > best_key):
            found, best, best_key = True, item, item_key
    if found:
        return best
    if default is not _absent:
        return default
    raise ValueError(
        name + ("() arg is an empty sequence" if native.python_minor() < 12 else "() iterable argument is empty")
    )


@model("min")
def min_(first: Any, /, *rest: Any, key: Any = None, default: Any = _absent) -> Any:
    return _extreme("min", first, rest, key, default)


@model("max")
def max_(first: Any, /, *rest: Any, key: Any = None, default: Any = _absent) -> Any:
    return _extreme("max", first, rest, key, default)


@model("list.sort")
def sort(self: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    if key is None:
        native.sort_by(self, self, reverse)
        return
    items = self.copy()
    self.clear()  # As the key function sees it.
    try:
        keys = [key(item) for item in items]
    finally:
        changed = len(self) > 0
        self.extend(items)
    if changed:
        native.exit()
    native.sort_by(self, keys, reverse)


@model("sorted")
def sorted_(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    items = native.members(iterable) if key is None else list(iterable)
    native.sort_by(items, items if key is None else [key(item) for item in items], reverse)
    return items
