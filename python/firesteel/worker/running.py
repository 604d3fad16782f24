"""Runs one task: feeds its UDFs the driver's batches, and sends back what they make of them."""

import itertools
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.serializers import CPickleSerializer
from pyspark.util import PythonEvalType
from pyspark.worker import EvalConf, RunnerConf, read_udfs
from pyspark.worker_message import UDFInfo

from firesteel.worker import plain
from firesteel.worker.channel import Channel, Tag
from firesteel.worker.task import Task

_PLAIN = (PythonEvalType.SQL_BATCHED_UDF, PythonEvalType.SQL_ARROW_BATCHED_UDF)
_TAKE_ITERATORS = (PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF, PythonEvalType.SQL_SCALAR_ARROW_ITER_UDF)


def run_task(task: Task, channel: Channel) -> None:
    takes_iterator = task.eval_type in _TAKE_ITERATORS
    batches = _batches(channel, ask_first=takes_iterator)
    if not takes_iterator:
        # The driver listens only after it has sent a batch, so nothing may fail before that.
        first = next(batches, None)
        if first is None:
            return
        batches = itertools.chain([first], batches)

    TaskContext._setTaskContext(_task_context(task.partition))
    try:
        for results in _evaluate(task, batches, channel):
            channel.send(Tag.RESULT, _encode(results))
    finally:
        TaskContext._setTaskContext(None)
    if takes_iterator:
        channel.send(Tag.FINISHED)


def _task_context(partition: int) -> TaskContext:
    return TaskContext(
        stageId=0,
        partitionId=partition,
        attemptNumber=0,
        taskAttemptId=partition,
        cpus=1,
        cpuAmount=Decimal(1),
        resources={},
        localProperties={},
    )


def _batches(channel: Channel, ask_first: bool) -> Iterator[pa.RecordBatch]:
    while True:
        if ask_first:
            channel.send(Tag.WANT_INPUT)
        tag, parts = channel.receive()
        if tag == Tag.END_OF_INPUT:
            return
        yield pa.ipc.open_stream(parts[0]).read_next_batch()


def _encode(batch: pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def _evaluate(task: Task, batches: Iterator[pa.RecordBatch], channel: Channel) -> Iterator[pa.RecordBatch]:
    if task.eval_type in _PLAIN:
        return plain.evaluate(task, batches, lambda udf, text: channel.send_text(Tag.WARNING, udf, text))

    # Vectorised UDFs run in PySpark's own code, which spends no time per row.
    conf = {
        "spark.sql.session.timeZone": task.time_zone,
        "spark.sql.execution.pandas.convertToArrowArraySafely": str(task.casts_safely),
    }
    udfs = [
        UDFInfo([memoryview(command) for command in udf.commands], udf.positional, udf.keywords, result_id=0)
        for udf in task.invocations
    ]
    apply: Any = read_udfs(CPickleSerializer(), udfs, task.eval_type, RunnerConf(conf), EvalConf({}))[0]
    names = [f"_{index}" for index in range(len(task.input_type))]  # A pandas UDF can see them.
    results: Iterator[pa.RecordBatch] = apply(task.partition, (batch.rename_columns(names) for batch in batches))
    return results
