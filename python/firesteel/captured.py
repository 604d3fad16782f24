"""How captured objects of the library's classes appear in a snapshot."""

import calendar
import collections
import decimal
import functools
import logging
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from firesteel import library_names, models
from firesteel.models import enums
from firesteel.models.output import ExistingLoggers, Logger
from firesteel.models.stand_ins import Accumulator, Broadcast, Cached, DefaultTable, FunctionTable

# The name of a table entry that makes an equal object, and its arguments.
_CALLS: dict[type, Callable[[Any], tuple[Any, ...] | None]] = {
    date: lambda v: ("datetime.date", v.year, v.month, v.day),
    datetime: lambda v: None if v.fold else ("datetime.datetime", v.year, v.month, v.day, *_clock(v)),
    time: lambda v: None if v.fold else ("datetime.time", *_clock(v)),
    timedelta: lambda v: ("datetime.timedelta", v.days, v.seconds, v.microseconds),
    timezone: lambda v: ("datetime.timezone", *v.__getinitargs__()),
    Decimal: lambda v: ("decimal.Decimal", str(v)),
    re.Pattern: lambda v: ("re.compile", v.pattern, v.flags),
    UUID: lambda v: ("uuid.UUID", v.hex),
    range: lambda v: ("range", v.start, v.stop, v.step),
    slice: lambda v: ("slice", v.start, v.stop, v.step),
}
_MOST_FUNCTIONS = 64
_CACHE_CLASS = type(functools.cache(len))
_TUPLE_MEMBERS = frozenset({"__repr__", "__new__", "__getnewargs__", "__annotate__", "__replace__"})


def as_call(value: object) -> tuple[Any, ...] | None:
    return _CALLS[type(value)](value) if type(value) in _CALLS else None


def as_stand_in(value: Any) -> object:
    """What does for `value` in a kernel, or else `value` itself."""
    kind = type(value)
    if (
        kind is dict
        and len(value) <= _MOST_FUNCTIONS
        and any(map(_holds_function, value.values()))
        and _has_plain_keys(value)
    ):
        return FunctionTable({key: place for place, key in enumerate(value)}, [*value.items()], [*value.values()])
    if kind is collections.defaultdict and value.default_factory is not None:
        return DefaultTable(dict(value), value.default_factory)
    if kind is _CACHE_CLASS and not library_names.is_library(getattr(value, "__module__", None)):
        return Cached(value.__wrapped__)
    if kind is logging.Manager:
        return ExistingLoggers(frozenset(value.loggerDict))
    if kind is re.RegexFlag:
        return int(value)
    if kind in (type(calendar.month_name), type(calendar.day_name)):
        return value[:]
    if enums.is_plain(value):
        return enums.Enumeration(value)
    if kind in (logging.Logger, logging.RootLogger) and not value.hasHandlers() and not value.filters:
        levels = range(logging.DEBUG, logging.CRITICAL + 1, 10)
        return Logger(min((level for level in levels if value.isEnabledFor(level)), default=logging.CRITICAL + 1))
    if (
        kind.__name__ == "Broadcast"
        and kind is not Broadcast
        and kind.__module__.startswith(("pyspark.", "firesteel."))
    ):
        return Broadcast(value.value)
    if adds_numbers(value):
        return Accumulator(value.aid)
    return value


def adds_numbers(value: Any) -> bool:
    """Whether it is one of PySpark's accumulators, with the usual way of adding ints or floats."""
    return (
        type_name(type(value)) == "pyspark.accumulators.Accumulator"
        and type_name(type(value.accum_param)) == "pyspark.accumulators.AddingAccumulatorParam"
        and type(value.accum_param.zero_value) in (int, float)
    )


def named_tuple_fields(kind: type) -> list[str] | None:
    """None also for a class that changes how its tuples behave, unless it is a model."""
    if kind.__bases__ != (tuple,) or type(kind) is not type or type(vars(kind).get("_fields")) is not tuple:
        return None
    special = {name: each for name, each in vars(kind).items() if name.startswith("__") and callable(each)}
    is_plain = special.keys() <= _TUPLE_MEMBERS and _is_generated(special.get("__repr__"))
    return list(vars(kind)["_fields"]) if is_plain or kind.__module__.startswith(models.__name__) else None


def has_default_decimal_context() -> bool:
    context = decimal.getcontext()
    traps = {signal for signal, is_set in context.traps.items() if is_set}
    default_traps = {decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow}
    return (context.prec, context.rounding, traps) == (28, decimal.ROUND_HALF_EVEN, default_traps)


def type_name(kind: type) -> str:
    return kind.__qualname__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__qualname__}"


def _has_plain_keys(table: dict[Any, Any]) -> bool:
    """Hashing others might run the user's code."""
    return all(type(key) in (str, int, bool, type(None)) for key in table)


def _holds_function(value: object) -> bool:
    return callable(value) or (type(value) is tuple and any(map(callable, value)))


def _is_generated(method: Any) -> bool:
    return getattr(method, "__module__", None) == "collections"


def _clock(value: datetime | time) -> tuple[Any, ...]:
    return value.hour, value.minute, value.second, value.microsecond, value.tzinfo
