"""Runs one task: feeds its functions the driver's batches, and sends back what they make of them."""

import functools
import itertools
from collections.abc import Callable, Iterator

import pyarrow as pa
from pyspark.util import PythonEvalType as Kind

from firesteel.worker import analysis, plain, table_functions, vectorised
from firesteel.worker.channel import Channel, Tag
from firesteel.worker.dialogue import Results, converse
from firesteel.worker.errors import JvmError
from firesteel.worker.exchange import decode, encode, encode_gathered
from firesteel.worker.task import Task

Batches = Iterator[pa.RecordBatch]

_PLAIN = (Kind.SQL_BATCHED_UDF, Kind.SQL_ARROW_BATCHED_UDF)
_ANSWER_EACH_BATCH = (*_PLAIN, Kind.SQL_SCALAR_PANDAS_UDF, Kind.SQL_SCALAR_ARROW_UDF)
_TAKE_PARTITIONS: dict[int, Callable[[Task, Batches], Batches]] = {
    Kind.SQL_SCALAR_PANDAS_ITER_UDF: vectorised.evaluate_scalars,
    Kind.SQL_SCALAR_ARROW_ITER_UDF: vectorised.evaluate_scalars,
    Kind.SQL_MAP_PANDAS_ITER_UDF: vectorised.map_partition,
    Kind.SQL_MAP_ARROW_ITER_UDF: vectorised.map_partition,
}


def run_task(task: Task, channel: Channel) -> None:
    if task.eval_type in _ANSWER_EACH_BATCH:
        _answer_each_batch(task, channel)
    else:
        converse(channel, functools.partial(_results, task))


def _answer_each_batch(task: Task, channel: Channel) -> None:
    def received() -> Batches:
        while parts := channel.receive()[1]:
            yield decode(parts[0])

    # The driver listens only after it has sent a batch, so nothing may fail before that.
    rest = received()
    first = next(rest, None)
    if first is None:
        return
    batches = itertools.chain([first], rest)
    if task.eval_type in _PLAIN:
        results = plain.evaluate(task, batches, lambda udf, text: channel.send_text(Tag.WARNING, udf, text))
    else:
        results = vectorised.evaluate_scalars(task, batches)
    for batch in results:
        channel.send(Tag.RESULT, encode(batch))


def _results(task: Task, inputs: Iterator[bytes]) -> Results:
    batches = map(decode, inputs)
    if "analyze" in task.details:
        return [encode(analysis.analyze(task, next(batches)))]
    if task.eval_type in _TAKE_PARTITIONS:
        streams = map(encode, _checked(task, _TAKE_PARTITIONS[task.eval_type](task, batches)))
        yield from zip(streams)
    else:
        yield from zip(encode_gathered(_checked(task, _evaluator_of_small_batches(task.eval_type)(task, batches))))
    return None


def _evaluator_of_small_batches(kind: int) -> Callable[[Task, Batches], Batches]:
    if kind in (Kind.SQL_TABLE_UDF, Kind.SQL_ARROW_TABLE_UDF):
        return table_functions.evaluate_rows
    if kind == Kind.SQL_ARROW_UDTF:
        return table_functions.evaluate_batches
    from firesteel.worker import aggregates, grouped_maps  # Only these import pandas.

    return grouped_maps.EVALUATORS.get(kind, aggregates.evaluate)


def _checked(task: Task, results: Batches) -> Batches:
    """Leaves out empty batches, which may have any columns. The driver checks the types."""
    fields = task.row_type.fields if "row_type" in task.details else []
    required = [index for index, field in enumerate(fields) if not field.nullable]
    name = task.invocations[0].name
    for batch in results:
        if batch.num_rows == 0:
            continue
        if batch.num_columns < len(fields):
            text = f"Invalid schema from {name}(): expected {len(fields)} columns, got {batch.num_columns}."
            raise JvmError("Execution", "ARROW_TYPE_MISMATCH", text)
        for index in required:
            if batch.column(index).null_count > 0:
                text = f"{name}() gave a null in the column {fields[index].name}, which is declared not null."
                raise JvmError("Execution", "", text)
        yield batch
