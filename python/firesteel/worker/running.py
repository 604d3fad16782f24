"""Runs one task: feeds its functions the driver's batches, and sends back what they make of them."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator

import pyarrow as pa
from pyspark.util import PythonEvalType as Kind

from firesteel.worker import analysis, plain, table_functions, vectorised
from firesteel.worker.channel import Channel, Tag
from firesteel.worker.errors import JvmError
from firesteel.worker.exchange import Dialogue, encode, encode_gathered, receive_batch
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
        _converse(task, channel)


def _answer_each_batch(task: Task, channel: Channel) -> None:
    def received() -> Batches:
        while (batch := receive_batch(channel)) is not None:
            yield batch

    # The driver listens only after it has sent a batch, so nothing may fail before that.
    first = receive_batch(channel)
    if first is None:
        return
    batches = itertools.chain([first], received())
    if task.eval_type in _PLAIN:
        results = plain.evaluate(task, batches, lambda udf, text: channel.send_text(Tag.WARNING, udf, text))
    else:
        results = vectorised.evaluate_scalars(task, batches)
    for batch in results:
        channel.send(Tag.RESULT, encode(batch))


def _converse(task: Task, channel: Channel) -> None:
    dialogue = Dialogue(channel)
    messages = _messages(task, dialogue.batches())
    try:
        is_complete = all(map(dialogue.answer, messages))
    finally:
        dialogue.end()
    if is_complete:
        channel.send(Tag.FINISHED)
        return
    with contextlib.suppress(BaseException):  # Nobody listens.
        messages.close()


def _messages(task: Task, batches: Batches) -> Generator[pa.Buffer, None, None]:
    if "analyze" in task.details:
        yield encode(analysis.analyze(task, next(batches)))
    elif task.eval_type in _TAKE_PARTITIONS:
        yield from map(encode, _checked(task, _TAKE_PARTITIONS[task.eval_type](task, batches)))
    else:
        yield from encode_gathered(_checked(task, _evaluator_of_small_batches(task.eval_type)(task, batches)))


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
