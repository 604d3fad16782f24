"""The quick way between Python values and Arrow, in native code. It gives None wherever PySpark's rules are needed."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.types import DataType, Row

from firesteel import _values

_SIMPLE = frozenset(
    {types.NullType, types.BooleanType, types.ByteType, types.ShortType, types.IntegerType, types.LongType}
    | {types.FloatType, types.DoubleType, types.DecimalType, types.StringType, types.BinaryType, types.DateType}
    | {types.TimestampType, types.TimestampNTZType, types.DayTimeIntervalType}
)


def is_simple(data_type: DataType, *, with_maps: bool) -> bool:
    """Whether its Arrow type tells all about it. Where the JVM converts a map, it changes the order."""
    match data_type:
        case types.ArrayType():
            parts = [data_type.elementType]
        case types.MapType() if with_maps:
            parts = [data_type.keyType, data_type.valueType]
        case types.StructType() if len(set(data_type.names)) == len(data_type):
            parts = [field.dataType for field in data_type]
        case _:
            return type(data_type) in _SIMPLE
    return all(is_simple(part, with_maps=with_maps) for part in parts)


def read(array: pa.Array | pa.RecordBatch, *, keeps_fold: bool) -> list[Any] | None:
    """For simple types. A batch gives rows. Only classic PySpark marks the second time that a clock shows an hour."""
    schema, cells = array.__arrow_c_array__()
    return _values.read(schema, cells, Row, keeps_fold)


class ExactWriter:
    """For a simple type. Takes only values that are just what it declares, which no rule would change.

    Internal values are as `toInternal` gives them, and their maps are lists of pairs.
    """

    def __init__(self, arrow_type: pa.DataType, *, takes_internal: bool) -> None:
        self._type = arrow_type
        self._schema = arrow_type.__arrow_c_schema__()
        self._takes_internal = takes_internal

    def __call__(self, values: Iterable[Any]) -> pa.Array | None:
        cells = _values.write(self._schema, values, self._takes_internal)
        return None if cells is None else pa.array(_Exported(self._type, cells))


class _Exported:
    def __init__(self, arrow_type: pa.DataType, cells: object) -> None:
        self._capsules = arrow_type.__arrow_c_schema__(), cells

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules
