"""What Spark's JVM makes of values on their way to and from a UDF in pickle mode. Needs no JVM."""

import datetime
import decimal
import itertools
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.pandas.types import _deduplicate_field_names, to_arrow_type
from pyspark.sql.types import DataType

from firesteel.worker import columns, java
from firesteel.worker.errors import JvmError
from firesteel.worker.java_text import to_string

Convert = Callable[[Any], Any]
OnLoss = Callable[[object, str], None]

_LONG_RANGE = range(-(2**63), 2**63)
_PLAIN_CLASSES: dict[type, type] = {types.BooleanType: bool, types.FloatType: float, types.DoubleType: float}
_INTEGER_BITS: dict[type, int] = {
    types.ByteType: 8,
    types.ShortType: 16,
    types.IntegerType: 32,
    types.LongType: 64,
    types.DateType: 32,
    types.TimestampType: 64,
    types.TimestampNTZType: 64,
    types.DayTimeIntervalType: 64,
}


def to_arrow(values: Sequence[Any], data_type: DataType) -> pa.Array:
    """`values` are as `data_type.toInternal` gives them. Raises JvmError."""
    return Writer(data_type, lambda value, outcome: None).to_arrow(values)


class Writer:
    """Takes a UDF's results: what does not fit the type becomes null, or wraps around."""

    def __init__(self, data_type: DataType, on_loss: OnLoss) -> None:
        self._on_loss = on_loss
        self._arrow_type = to_arrow_type(_deduplicate_field_names(data_type), timezone="UTC")
        self._convert = self._converter(data_type)
        self._write = columns.ExactWriter(self._arrow_type, takes_internal=True)
        self._may_fit = columns.is_simple(data_type, with_maps=False)

    def to_arrow(self, values: Sequence[Any]) -> pa.Array:
        if self._may_fit and (array := self._write(values)) is not None:
            return array
        converted = list(map(self._convert, values))
        array = self._write(converted)
        return pa.array(converted, type=self._arrow_type) if array is None else array

    def _converter(self, data_type: DataType, nullable: bool = True) -> Convert:
        accept = self._acceptor(data_type)
        on_loss = self._on_loss

        def convert(value: Any) -> Any:
            if value is None:
                return None if nullable else _in_place_of_null(data_type)
            value = java.unpickled(value)
            converted = accept(value)
            if converted is not None:
                return converted
            is_too_large = type(value) is int and type(data_type) in _INTEGER_BITS
            on_loss(value, "is too large and becomes null" if is_too_large else "becomes null")
            return convert(None)

        return convert

    def _acceptor(self, data_type: DataType) -> Convert:
        """Gives a function that returns None for a value of the wrong kind."""
        if bits := _INTEGER_BITS.get(type(data_type)):
            return self._integer_acceptor(bits)
        match data_type:
            case types.StringType():
                return self._accept_string
            case types.BinaryType():
                return _accept_binary
            case types.VariantType():
                return _accept_variant
            case types.DecimalType():
                return _decimal_acceptor(data_type)
            case types.ArrayType():
                return self._array_acceptor(data_type)
            case types.MapType():
                return self._map_acceptor(data_type)
            case types.StructType():
                return self._struct_acceptor(data_type)
        wanted = _PLAIN_CLASSES.get(type(data_type))
        return lambda value: value if type(value) is wanted else java.ignored(value)

    def _accept_string(self, value: Any) -> str:
        if isinstance(value, tuple | bytes | datetime.date):
            self._on_loss(value, "becomes Java's description of an object")
        return to_string(value)

    def _integer_acceptor(self, bits: int) -> Convert:
        half = 1 << (bits - 1)

        def accept(value: Any) -> Any:
            if type(value) is not int or value not in _LONG_RANGE:
                return java.ignored(value)
            if -half <= value < half:
                return value
            self._on_loss(value, "is too large and wraps around")
            return (value + half) % (2 * half) - half

        return accept

    def _array_acceptor(self, array_type: types.ArrayType) -> Convert:
        convert = self._converter(array_type.elementType, array_type.containsNull)

        def accept(value: Any) -> Any:
            items = value if type(value) is list else java.array_items(value)
            return java.ignored(value) if items is None else list(map(convert, items))

        return accept

    def _map_acceptor(self, map_type: types.MapType) -> Convert:
        convert_key = self._converter(map_type.keyType, nullable=False)
        convert_value = self._converter(map_type.valueType, map_type.valueContainsNull)

        def accept(value: Any) -> Any:
            if not isinstance(value, dict):
                return java.ignored(value)
            return [(convert_key(key), convert_value(item)) for key, item in java.hash_map_order(value).items()]

        return accept

    def _struct_acceptor(self, struct_type: types.StructType) -> Convert:
        converters = [self._converter(field.dataType, field.nullable) for field in struct_type]

        def accept(value: Any) -> Any:
            items = java.array_items(value)
            if items is None:
                return java.ignored(value)
            if len(items) != len(converters):
                raise JvmError(
                    "IllegalArgument",
                    "STRUCT_ARRAY_LENGTH_MISMATCH",
                    "Input row doesn't have expected number of values required by the schema. "
                    f"{len(converters)} fields are required while {len(items)} values are provided.",
                )
            return tuple([convert(item) for convert, item in zip(converters, items, strict=True)])

        return accept


def _in_place_of_null(data_type: DataType) -> Any:
    """Where the type promises that there is no null, Java reads a primitive's null as zero."""
    if type(data_type) in _INTEGER_BITS:
        return 0
    if isinstance(data_type, types.BooleanType | types.FloatType | types.DoubleType):
        return _PLAIN_CLASSES[type(data_type)]()
    raise JvmError(
        "Execution",
        "",
        f"java.lang.NullPointerException: a map key or other {data_type.simpleString()} that may not be null is null.",
    )


def _accept_binary(value: Any) -> Any:
    if type(value) is str:
        return value.encode()
    return value if type(value) is bytes else java.ignored(value)


def _accept_variant(value: Any) -> Any:
    return value if type(value) is dict and value.keys() == {"value", "metadata"} else java.ignored(value)


def _decimal_acceptor(data_type: types.DecimalType) -> Convert:
    unit = Decimal(f"1E-{data_type.scale}")
    context = decimal.Context(prec=data_type.precision, rounding=decimal.ROUND_HALF_UP, traps=[])

    def accept(value: Any) -> Any:
        if type(value) is not Decimal:
            return java.ignored(value)
        rounded = value.quantize(unit, context=context)
        if rounded.is_nan():
            raise JvmError(
                "Arithmetic",
                "NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION",
                f"The {_rounded_text(value, data_type.scale)} rounded half up from {value} cannot be represented as "
                f"Decimal({data_type.precision}, {data_type.scale}).",
            )
        return rounded

    return accept


def _rounded_text(value: Decimal, scale: int) -> str:
    context = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP, traps=[])
    rounded = value.quantize(Decimal(f"1E-{scale}"), context=context)
    return str(value if rounded.is_nan() else rounded)


def from_arrow(array: pa.Array, data_type: DataType) -> list[Any]:
    """The arguments that a UDF gets for a column."""
    values = columns.read(array, keeps_fold=True) if columns.is_simple(data_type, with_maps=False) else None
    if values is not None:
        return values
    values = internal_values(array, data_type)
    if not data_type.needConversion() or isinstance(data_type, types.YearMonthIntervalType):
        return values
    return list(map(data_type.fromInternal, values))


def internal_values(array: pa.Array, data_type: DataType) -> list[Any]:
    """Dates and times as numbers, structs as tuples, and maps in Java's order."""
    match data_type:
        case types.StructType():
            fields = [internal_values(array.field(i), field.dataType) for i, field in enumerate(data_type)]
            values: list[Any] = list(zip(*fields, strict=True)) if fields else [()] * len(array)
        case types.ArrayType():
            values = _split(internal_values(array.values, data_type.elementType), array)
        case types.MapType():
            keys = internal_values(array.keys, data_type.keyType)
            items = internal_values(array.items, data_type.valueType)
            hash_key = _key_hash(data_type.keyType)
            entries = _split(list(zip(keys, items, strict=True)), array)
            values = [java.sent_map(pairs, hash_key) for pairs in entries]
        case types.DateType() | types.YearMonthIntervalType():
            return list(array.view(pa.int32()).to_pylist())
        case types.TimestampType() | types.TimestampNTZType() | types.DayTimeIntervalType():
            return list(array.view(pa.int64()).to_pylist())
        case _:
            return list(array.to_pylist())
    if array.null_count == 0:
        return values
    return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)]


def _split(items: list[Any], lists: pa.ListArray) -> list[list[Any]]:
    return [items[start:end] for start, end in itertools.pairwise(lists.offsets.to_pylist())]


def _key_hash(key_type: DataType) -> Callable[[Any], int]:
    """The column's type, and not the value's size, decides which Java class a key has."""
    if _INTEGER_BITS.get(type(key_type)) == 64:
        return java.long_hash
    return java.float_hash if isinstance(key_type, types.FloatType) else java.hash_code
