"""Functions of whole batches. They run in PySpark's own code, which spends no time per row."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark.serializers import CPickleSerializer
from pyspark.sql.conversion import ArrowBatchTransformer
from pyspark.worker import EvalConf, read_udfs
from pyspark.worker_message import UDFInfo

from firesteel.worker.task import Task

Batches = Iterator[pa.RecordBatch]


def in_pyspark(task: Task, data: Any, *, eval_type: int | None = None, offsets: list[int] | None = None) -> Batches:
    """`data` and `offsets`, which take the place of the arguments' columns, are as Spark's JVM would send them."""
    udfs = [
        UDFInfo([memoryview(command) for command in udf.commands], offsets or udf.positional, udf.keywords, result_id=0)
        for udf in task.invocations
    ]
    apply: Any = read_udfs(CPickleSerializer(), udfs, eval_type or task.eval_type, task.conf, EvalConf({}))[0]
    results: Batches = apply(task.partition, data)
    return results


def evaluate_scalars(task: Task, batches: Batches) -> Batches:
    return in_pyspark(task, batches)


def map_partition(task: Task, batches: Batches) -> Batches:
    return flattened(in_pyspark(task, map(ArrowBatchTransformer.wrap_struct, batches)))


def flattened(batches: Batches) -> Batches:
    """PySpark gives rows as one column of structs."""
    return (pa.RecordBatch.from_struct_array(batch.column(0)) for batch in batches)
