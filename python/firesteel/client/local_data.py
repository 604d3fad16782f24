"""createDataFrame by classic PySpark's rules, which check and convert values otherwise than the Connect client's."""

import datetime
import decimal
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkValueError
from pyspark.sql.types import DataType, Row, StructType, _create_converter, _make_type_verifier

# The type alone of such a value decides its Spark type.
_SCALARS = frozenset([type(None), bool, int, float, str, bytes, decimal.Decimal, datetime.date, datetime.datetime])


def distinct_shapes(rows: Iterable[Any]) -> Iterator[Any]:
    """Leaves out the rows that cannot add to an inferred schema, because one like them came before."""
    seen = set()
    for row in rows:
        kind = type(row)
        if kind is dict:
            names, values = tuple(row), row.values()
        elif kind in (tuple, list, Row):
            names, values = tuple(getattr(row, "__fields__", ())), row
        else:
            yield row
            continue
        types = tuple(map(type, values))
        if (shape := (kind, names, types)) not in seen:
            if _SCALARS.issuperset(types):
                seen.add(shape)
            yield row


def checked_rows(rows: list[Any], schema: DataType, verify: bool) -> tuple[list[Any], StructType]:
    is_struct = isinstance(schema, StructType)
    if verify:
        check = _make_type_verifier(schema, name=None if is_struct else "field value")
        for row in rows:
            check(row)
    if isinstance(schema, StructType):
        return rows, schema
    return [(value,) for value in rows], StructType().add("value", schema)


def rows_to_table(rows: list[Any], schema: StructType) -> pa.Table:
    from firesteel.worker import jvm

    if any(row is None for row in rows):
        raise PySparkValueError("createDataFrame was given None in the place of a row.")
    as_tuple = _create_converter(schema)
    return pa.Table.from_struct_array(jvm.to_arrow([schema.toInternal(as_tuple(row)) for row in rows], schema))


def arrow_stream(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())
