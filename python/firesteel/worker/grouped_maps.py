"""applyInPandas and applyInArrow, over groups and over pairs of groups."""

import inspect
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql.conversion import ArrowBatchTransformer
from pyspark.util import PythonEvalType, fail_on_stopiteration

from firesteel.worker import groups
from firesteel.worker.frames import FrameWriter, Slices
from firesteel.worker.task import Task
from firesteel.worker.vectorised import Batches, flattened, in_pyspark


def apply_in_pandas(task: Task, batches: Batches) -> Batches:
    function, takes_key = _load(task, frames=1)
    writer = FrameWriter(task.row_type, task.conf)
    for block in groups.blocks(task, batches):
        values, keys = (Slices(block.rows.select(part), task.conf) for part in _values_and_keys(task))
        for start, end in block.spans():
            frame = values.frame(start, end)
            yield writer.to_arrow(function(keys.key(start), frame) if takes_key else function(frame))


def apply_in_pyspark(task: Task, batches: Batches) -> Batches:
    data = groups.streamed(task, batches)
    if task.eval_type != PythonEvalType.SQL_GROUPED_MAP_PANDAS_ITER_UDF:
        data = (map(ArrowBatchTransformer.wrap_struct, group) for group in data)
    return flattened(in_pyspark(task, data, offsets=_offsets(*_values_and_keys(task))))


def cogroup_in_pandas(task: Task, batches: Batches) -> Batches:
    function, takes_key = _load(task, frames=2)
    writer = FrameWriter(task.row_type, task.conf)
    left_columns, right_columns, key_columns = _cogroup_columns(task)
    for block in groups.blocks(task, batches):
        left, right = _sides(block)
        lefts = Slices(left.rows.select(left_columns), task.conf)
        rights = Slices(right.rows.select(right_columns), task.conf)
        keys = Slices(block.rows.select(key_columns), task.conf)
        for start, left_span, right_span in zip(block.starts, left.spans(), right.spans(), strict=False):
            frames = lefts.frame(*left_span), rights.frame(*right_span)
            yield writer.to_arrow(function(keys.key(start), *frames) if takes_key else function(*frames))


def cogroup_in_arrow(task: Task, batches: Batches) -> Batches:
    def pairs() -> Iterator[tuple[list[pa.RecordBatch], ...]]:
        for block in groups.blocks(task, batches):
            left, right = _sides(block)
            for (a, b), (c, d) in zip(left.spans(), right.spans(), strict=True):
                yield [left.rows.slice(a, b - a)], [right.rows.slice(c, d - c)]

    left_columns, right_columns, keys = _cogroup_columns(task)
    return flattened(in_pyspark(task, pairs(), offsets=_offsets(left_columns, keys) + _offsets(right_columns, keys)))


EVALUATORS: dict[int, Callable[[Task, Batches], Batches]] = {
    PythonEvalType.SQL_GROUPED_MAP_PANDAS_UDF: apply_in_pandas,
    PythonEvalType.SQL_GROUPED_MAP_PANDAS_ITER_UDF: apply_in_pyspark,
    PythonEvalType.SQL_GROUPED_MAP_ARROW_UDF: apply_in_pyspark,
    PythonEvalType.SQL_GROUPED_MAP_ARROW_ITER_UDF: apply_in_pyspark,
    PythonEvalType.SQL_COGROUPED_MAP_PANDAS_UDF: cogroup_in_pandas,
    PythonEvalType.SQL_COGROUPED_MAP_ARROW_UDF: cogroup_in_arrow,
}


def _load(task: Task, frames: int) -> tuple[Callable[..., Any], bool]:
    function, _ = pickle.loads(task.invocations[0].commands[0])
    return fail_on_stopiteration(function), len(inspect.getfullargspec(function).args) != frames


def _values_and_keys(task: Task) -> tuple[list[int], list[int]]:
    return list(range(task.argument_count)), list(range(task.argument_count, len(task.input_type)))


def _offsets(values: list[int], keys: list[int]) -> list[int]:
    return [1 + len(keys) + len(values), len(keys), *keys, *values]


def _cogroup_columns(task: Task) -> tuple[list[int], list[int], list[int]]:
    """The first column tells whether a row is of the right side. Those of its other side are null."""
    (_, *values), keys = _values_and_keys(task)
    count = int(task.details["left_columns"])
    return values[:count], values[count:], keys


def _sides(block: groups.Block) -> list[groups.Block]:
    is_right = block.rows.column(0).to_numpy(zero_copy_only=False)
    return [
        groups.Block(block.rows.filter(pa.array(mask)), np.append(0, mask.cumsum())[block.starts].tolist())
        for mask in (~is_right, is_right)
    ]
