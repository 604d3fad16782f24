"""Tells when results are already just what their type declares, so that neither mode would change them."""

from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any

from pyspark.sql import types
from pyspark.sql.types import DataType

from firesteel.worker import java

INTEGER_BITS: dict[type, int] = {types.ByteType: 8, types.ShortType: 16, types.IntegerType: 32, types.LongType: 64}
PLAIN_CLASSES: dict[type, type] = {
    types.BooleanType: bool,
    types.FloatType: float,
    types.DoubleType: float,
    types.BinaryType: bytes,
}


def fit_exactly(values: Sequence[Any], data_type: DataType, nullable: bool = True) -> bool:
    """Looks at a whole column at a time, without a Python call for each value. May say no to values that fit."""
    classes = set(map(type, values))
    if NoneType in classes:
        if not nullable:
            return False
        classes.remove(NoneType)
        values = [value for value in values if value is not None]
    if len(classes) != 1:
        return not classes
    [only] = classes
    if only is str:
        return type(data_type) is types.StringType and not java.has_surrogate("".join(values))
    if only is int and (bits := INTEGER_BITS.get(type(data_type))):
        return bool(-(1 << (bits - 1)) <= min(values) and max(values) < 1 << (bits - 1))
    if only is list and type(data_type) is types.ArrayType:
        return fit_exactly(list(chain.from_iterable(values)), data_type.elementType, data_type.containsNull)
    if only is tuple and type(data_type) is types.StructType and len(set(data_type.names)) == len(data_type):
        return set(map(len, values)) == {len(data_type)} and all(
            fit_exactly([value[index] for value in values], field.dataType, field.nullable)
            for index, field in enumerate(data_type)
        )
    return only is PLAIN_CLASSES.get(type(data_type))
