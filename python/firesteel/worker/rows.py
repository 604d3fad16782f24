"""Rows of Python values to and from Arrow, by classic PySpark's rules. The driver and the workers share this."""

import itertools
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkValueError
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.types import (
    DataType,
    Row,
    StructType,
    YearMonthIntervalType,
    _create_converter,
    _create_row,
    _has_type,
    _make_type_verifier,
)

from firesteel.worker.jvm import from_arrow, to_arrow


def checked_rows(rows: list[Any], schema: DataType, verify: bool) -> tuple[list[Any], StructType]:
    is_struct = isinstance(schema, StructType)
    if verify:
        check = _make_type_verifier(schema, name=None if is_struct else "field value")
        for row in rows:
            check(row)
    if isinstance(schema, StructType):
        return rows, schema
    return [(value,) for value in rows], StructType().add("value", schema)


def to_table(rows: list[Any], schema: StructType) -> pa.Table:
    if any(row is None for row in rows):
        raise PySparkValueError("createDataFrame was given None in the place of a row.")
    tuples = list(map(schema.toInternal, map(_create_converter(schema), rows)))
    if not schema.fields or not all(field.nullable for field in schema) or set(map(len, tuples)) != {len(schema)}:
        return pa.Table.from_struct_array(to_arrow(tuples, schema))
    # Much quicker, where there is nothing to check of a row as a whole.
    columns = [to_arrow([row[index] for row in tuples], field.dataType) for index, field in enumerate(schema)]
    return pa.Table.from_arrays(columns, schema.names)


def from_table(table: pa.Table, schema: StructType) -> list[Row]:
    """With the values that classic PySpark collects: a map, for one, has the order of a Java HashMap."""
    if not schema.fields or _has_type(schema, YearMonthIntervalType):
        return ArrowTableToRowsConversion.convert(table, schema)
    columns = [
        itertools.chain.from_iterable([from_arrow(chunk, field.dataType) for chunk in column.chunks])
        for column, field in zip(table.columns, schema, strict=True)
    ]
    return [_create_row(schema.names, values) for values in zip(*columns, strict=True)]


def arrow_stream(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())
