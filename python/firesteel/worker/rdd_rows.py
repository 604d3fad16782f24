"""The rows of a DataFrame as the elements of an RDD, and the other way round."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.serializers import FramedSerializer
from pyspark.sql.types import DataType, Row, StructType

from firesteel.worker import rows
from firesteel.worker.blocks import BatchSizer

_BLOCK_SIZE = 64 << 10
_FIRST_ROWS = 64


class ArrowRows(FramedSerializer):
    """Reads the blocks of src/engine/rdd/frames.cpp, whose last column is the partition."""

    def __init__(self, schema: StructType) -> None:
        self.schema = schema

    def loads(self, obj: bytes) -> list[Row]:
        table = pa.ipc.open_stream(obj).read_all()
        return rows.from_table(table.remove_column(len(self.schema)), self.schema)


def arrow_blocks(schema: DataType, verify: bool, _: int, elements: Iterable[Any]) -> Iterator[bytes]:
    sizer = BatchSizer(_BLOCK_SIZE, _FIRST_ROWS)
    for batch in sizer.batches(elements):
        table = rows.to_table(*rows.checked_rows(batch, schema, verify))
        sizer.note(table.nbytes + table.num_rows)
        yield rows.arrow_stream(table).tobytes()
