"""Rows of Python values to and from Arrow, by classic PySpark's rules. The driver and the workers share this."""

import collections
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkValueError
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import (
    DataType,
    Row,
    StructField,
    StructType,
    YearMonthIntervalType,
    _create_converter,
    _create_row,
    _has_type,
    _make_type_verifier,
)
from pyspark.util import fail_on_stopiteration

from firesteel.worker.columns import ExactWriter, is_simple, read
from firesteel.worker.jvm import from_arrow, to_arrow


def checked_rows(rows: list[Any], schema: DataType, verify: bool) -> tuple[list[Any], StructType]:
    if not isinstance(schema, StructType):
        if verify:
            _verify(rows, schema, "field value")
        return [(value,) for value in rows], StructType().add("value", schema)
    if verify and not _pass_by_column(rows, schema):
        _verify(rows, schema, None)
    return rows, schema


def _verify(values: Iterable[Any], data_type: DataType, name: str | None, nullable: bool = True) -> None:
    check = _make_type_verifier(data_type, nullable, name)
    for value in values:
        check(value)


def _pass_by_column(rows: list[Any], schema: StructType) -> bool:
    """Much quicker than by row, but its errors would not be the first."""
    columns = _columns_of(rows, schema)
    if columns is None:
        return False
    try:
        for values, field in zip(columns, schema, strict=True):
            if _exactly(values, field) is None:
                _verify(values, field.dataType, None, field.nullable)
    except Exception:
        return False
    return True


def _columns_of(rows: list[Any], schema: StructType) -> list[list[Any]] | None:
    """None unless there is nothing to check of a row as a whole."""
    kinds = set(map(type, rows))
    if not schema.fields:
        return None
    if kinds == {dict}:
        return [[row.get(name) for row in rows] for name in schema.names]
    if kinds <= {tuple, list, Row} and set(map(len, rows)) <= {len(schema)}:
        plain = list(map(tuple, rows)) if Row in kinds else rows  # A Row's indexing is written in Python.
        return [[row[index] for row in plain] for index in range(len(schema))]
    return None


def _exactly(values: list[Any], field: StructField) -> pa.Array | None:
    if not is_simple(field.dataType, with_maps=False):
        return None
    array = ExactWriter(to_arrow_type(field.dataType, timezone="UTC"), takes_internal=False)(values)
    return array if array is not None and (field.nullable or array.null_count == 0) else None


def to_table(rows: list[Any], schema: StructType) -> pa.Table:
    columns = _columns_of(rows, schema)
    if columns is None:
        if any(row is None for row in rows):
            raise PySparkValueError("createDataFrame was given None in the place of a row.")
        return _by_rule(rows, schema)
    arrays = []
    for values, field in zip(columns, schema, strict=True):
        array = _exactly(values, field)
        arrays.append(
            _by_rule(list(zip(values, strict=True)), StructType([field])).column(0) if array is None else array
        )
    return pa.Table.from_arrays(arrays, schema.names)


def _by_rule(rows: list[Any], schema: StructType) -> pa.Table:
    tuples = list(map(schema.toInternal, map(_create_converter(schema), rows)))
    return pa.Table.from_struct_array(to_arrow(tuples, schema))


def from_table(table: pa.Table, schema: StructType) -> list[Row]:
    """With the values that classic PySpark collects: a map, for one, has the order of a Java HashMap."""
    if not schema.fields or _has_type(schema, YearMonthIntervalType):
        return ArrowTableToRowsConversion.convert(table, schema)
    are_simple = all(is_simple(field.dataType, with_maps=False) for field in schema)
    rows: list[Row] = []
    for batch in table.to_batches():
        made = read(batch.rename_columns(schema.names), keeps_fold=True) if are_simple else None
        if made is None:
            columns = [from_arrow(column, field.dataType) for column, field in zip(batch.columns, schema, strict=True)]
            made = [_create_row(schema.names, values) for values in zip(*columns, strict=True)]
        rows += made
    return rows


def visit_partition(
    visit: Callable[[Iterator[Row]], Any], schema: StructType, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """foreachPartition, as a function for mapInArrow. As in classic PySpark, a generator is run to its end."""
    result = visit(row for batch in batches for row in from_table(pa.Table.from_batches([batch]), schema))
    if isinstance(result, Iterable):
        collections.deque(result, maxlen=0)
    return iter([])


def visit_each(visit: Callable[[Row], None], rows: Iterator[Row]) -> None:
    collections.deque(map(fail_on_stopiteration(visit), rows), maxlen=0)


def arrow_stream(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())
