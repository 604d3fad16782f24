"""Python values into and out of a DataFrame, by classic PySpark's rules rather than the Connect client's."""

import copy
import datetime
import decimal
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql.connect.plan import LocalRelation
from pyspark.sql.types import (
    Row,
    StructType,
)

from firesteel.client.errors import from_worker
from firesteel.client.imports import collector_paused
from firesteel.worker import rows
from firesteel.worker.errors import JvmError

# The type alone of such a value decides its Spark type.
_SCALARS = frozenset([type(None), bool, int, float, str, bytes, decimal.Decimal, datetime.date, datetime.datetime])


class ListRelation(LocalRelation):
    """Rows from a Python list, which classic Spark makes an RDD of."""


def distinct_shapes(data: Iterable[Any]) -> Iterator[Any]:
    """Leaves out the rows that cannot add to an inferred schema, because one like them came before."""
    seen = set()
    for row in data:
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


def renamed(schema: StructType, names: Iterable[str]) -> StructType:
    fields = [copy.copy(field) for field in schema]
    for index, name in enumerate(names):
        fields[index].name = name
    return StructType(fields)


def rows_to_table(values: list[Any], schema: StructType) -> pa.Table:
    try:
        return rows.to_table(values, schema)
    except JvmError as error:
        raise from_worker(error) from None


def table_to_rows(table: pa.Table, schema: StructType) -> list[Row]:
    with collector_paused():
        return rows.from_table(table, schema)
