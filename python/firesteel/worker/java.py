"""Python values as Java sees them once Spark has unpickled them, and the order of Java's hash tables."""

import array
import copyreg
import datetime
import functools
import math
import re
import struct
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from types import NoneType
from typing import Any, Generic, TypeVar

from firesteel.worker.errors import JvmError

T = TypeVar("T")

_MASK = 0xFFFFFFFF
_SURROGATE = re.compile("[\ud800-\udfff]")
_ITEMS_PER_OPCODE = 1000  # pickle fills a dict or set this many at a time
_KNOWN = frozenset(
    {NoneType, bool, int, float, complex, bytes, list, tuple, dict, set, frozenset, array.array}
    | {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
)


class ClassDict(dict[Any, Any]):
    """Stands in Java for an object of a class that it does not know. Its entries are in Java's order."""


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def unpickled(value: Any) -> Any:
    """What Java gets for `value`, as the nearest Python value. Does not look inside containers."""
    kind = type(value)
    if kind in _KNOWN:
        return value
    if kind is str:
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if kind is Decimal:
        return _unpickled_decimal(value)
    if kind is bytearray:
        return bytes(value)
    return _unpickled_object(value)


def ignored(value: Any) -> None:
    """Java unpickles all of a value before it finds that it has no use for it, and may fail at that."""
    if isinstance(value, list | tuple | set | frozenset | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            ignored(unpickled(item))


def array_items(value: Any) -> Sequence[Any] | None:
    """The elements of what is an array in Java, which a list is not."""
    if type(value) is bytes:
        return array.array("b", value)
    return value if type(value) in (tuple, array.array) else None


def _pickle_exception(text: str) -> JvmError:
    return JvmError("Execution", "", f"net.razorvine.pickle.PickleException: {text}")


def _unpickled_decimal(value: Decimal) -> Decimal | float:
    if value.is_finite():
        return value or value.copy_abs()
    if str(value) == "NaN":
        return math.nan
    raise _pickle_exception(f"problem construction object: Java has no decimal {value}")


def _unpickled_object(value: Any) -> ClassDict:
    kind = type(value)
    name = f"{kind.__module__}.{kind.__qualname__}"
    recipe: list[Any] = [*value.__reduce_ex__(2), None, None]  # Raises for what has no pickle.
    maker, arguments, state, items = recipe[:4]
    is_importable = getattr(sys.modules.get(kind.__module__), kind.__qualname__, None) is kind
    is_plain = maker is copyreg.__newobj__ and len(arguments) == 1 and items is None  # type: ignore[attr-defined]
    if kind is OrderedDict:
        entries = _received(value)
    elif is_plain and is_importable and isinstance(state, dict | NoneType):
        entries = _received(value if isinstance(value, dict) else state or {})
    else:
        raise _pickle_exception(
            f"expected zero arguments for construction of ClassDict (for {name}). A UDF in pickle mode must return "
            "built-in types: convert the value, for example with float(), int(), list() or dict()."
        )
    table = _HashTable[tuple[Any, Any]](16, _entry_hash)
    table.put([("__class__", name)])
    table.put_all([entry for entry in entries if entry[0] != "__class__"])
    return ClassDict(table.items())


def long_hash(value: int) -> int:
    return (value ^ (value >> 32)) & _MASK


def float_hash(value: float) -> int:
    return int.from_bytes(struct.pack(">f", value))


@functools.lru_cache(maxsize=4096)
def _string_hash(text: str) -> int:
    return _polynomial(memoryview(text.encode("utf-16")).cast("H")[1:])


def _polynomial(codes: Iterable[int], start: int = 0) -> int:
    for code in codes:
        start = (start * 31 + code) & _MASK
    return start


def _big_integer_hash(value: int) -> int:
    size = abs(value)
    words = (size >> shift & _MASK for shift in reversed(range(0, size.bit_length(), 32)))
    return (_polynomial(words) * (-1 if value < 0 else 1)) & _MASK


def _big_decimal_hash(value: Decimal) -> int:
    sign, digits, exponent = value.as_tuple()
    unscaled = int(Decimal((sign, digits, 0)))
    return (31 * _big_integer_hash(unscaled) - int(exponent)) & _MASK


def hash_code(value: Any) -> int:
    """Unsigned. Zero for what Java hashes by address, where Spark's own order changes from run to run."""
    value = unpickled(value)
    match value:
        case str():
            return _string_hash(value)
        case bool():
            return 1231 if value else 1237
        case int() if -(2**31) <= value < 2**31:
            return value & _MASK
        case int():
            return long_hash(value) if -(2**63) <= value < 2**63 else _big_integer_hash(value)
        case float():
            return long_hash(int.from_bytes(struct.pack(">d", math.nan if math.isnan(value) else value)))
        case Decimal():
            return _big_decimal_hash(value)
    return 0


def _entry_hash(entry: tuple[Any, Any]) -> int:
    return hash_code(entry[0])


def _power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


class _HashTable(Generic[T]):
    """The order of a java.util.HashMap: by bucket, and in a bucket by age.

    Java makes a tree of a bucket with more than eight entries, and its order within that bucket then differs.
    """

    def __init__(self, capacity: int, hash_of: Callable[[T], int]) -> None:
        self._capacity = _power_of_two(capacity)
        self._hash_of = hash_of
        self._entries: list[tuple[int, T]] = []

    def put(self, items: Iterable[T]) -> None:
        for item in items:
            code = self._hash_of(item)
            code ^= code >> 16
            self._entries.append((code, item))
            if len(self._entries) > self._capacity * 3 // 4 or self._is_crowded(code):
                self._capacity *= 2

    def put_all(self, items: Sequence[T]) -> None:
        if not self._entries:
            self._capacity = max(self._capacity, _power_of_two(int(len(items) / 0.75 + 1)))
        self.put(items)

    def items(self) -> list[T]:
        mask = self._capacity - 1
        return [item for _, item in sorted(self._entries, key=lambda entry: entry[0] & mask)]

    def _is_crowded(self, code: int) -> bool:
        if len(self._entries) <= 8 or self._capacity >= 64:
            return False
        return sum((other ^ code) % self._capacity == 0 for other, _ in self._entries) > 8


def _in_order(items: Iterable[T], capacity: int, hash_of: Callable[[T], int]) -> list[T]:
    table = _HashTable(capacity, hash_of)
    table.put(items)
    return table.items()


def _received(mapping: dict[Any, Any]) -> list[tuple[Any, Any]]:
    entries = list(mapping.items())
    table = _HashTable[tuple[Any, Any]](0, _entry_hash)
    for start in range(0, len(entries), _ITEMS_PER_OPCODE):
        # The unpickler pops them off its stack into a table of their own, and then copies that.
        table.put_all(_in_order(reversed(entries[start : start + _ITEMS_PER_OPCODE]), 16, _entry_hash))
    return table.items()


def hash_map_order(mapping: dict[Any, Any]) -> dict[Any, Any]:
    """A dict in the order that it has after Java unpickled it."""
    return mapping if len(mapping) < 2 or type(mapping) is ClassDict else dict(_received(mapping))


def hash_set_order(items: set[Any] | frozenset[Any]) -> list[Any]:
    return _in_order(items, 16, hash_code)


def sent_map(entries: list[tuple[Any, Any]], hash_key: Callable[[Any], int]) -> dict[Any, Any]:
    """A map column's value in the order in which Java pickles it."""
    return dict(_in_order(entries, len(entries), lambda entry: hash_key(entry[0])))
