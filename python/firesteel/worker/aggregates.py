"""UDFs that give one value for a group, or for the frame of each row of a window."""

import itertools
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.types import StructField
from pyspark.util import PythonEvalType as Kind
from pyspark.util import fail_on_stopiteration

from firesteel.worker import groups
from firesteel.worker.frames import ColumnWriter, Slices
from firesteel.worker.task import Invocation, Task
from firesteel.worker.vectorised import Batches, in_pyspark

# A Series of several of one of these is converted as a Series of each would be.
_SCALARS = frozenset([float, str, bool, np.float64, np.float32, np.int64, np.int32, np.bool_])


def evaluate(task: Task, batches: Batches) -> Batches:
    frames = task.details.get("window_bound_types", b"").decode().split(",")
    if task.eval_type == Kind.SQL_GROUPED_AGG_PANDAS_UDF and "bounded" not in frames:
        return _in_pandas(task, batches, repeats="unbounded" in frames)
    return _over_frames(task, batches, frames) if "window_bound_types" in task.details else _by_pyspark(task, batches)


class _Udf:
    """Gathers its results until they are asked for."""

    def __init__(self, invocation: Invocation, name: str, task: Task) -> None:
        function, return_type = pickle.loads(invocation.commands[0])
        self._function = fail_on_stopiteration(function)
        self._invocation = invocation
        self._writer = ColumnWriter(StructField(name, return_type), task.conf)
        self._converted: list[pa.Array] = []
        self._values: list[Any] = []

    def call(self, columns: list[pd.Series]) -> None:
        keywords = {keyword: columns[index] for keyword, index in self._invocation.keywords.items()}
        value = self._function(*[columns[index] for index in self._invocation.positional], **keywords)
        if self._values and type(value) is not type(self._values[0]):
            self._convert()
        self._values.append(value)
        if type(value) not in _SCALARS and not (type(value) is int and abs(value) < 2**63):
            self._convert()

    def take_results(self) -> pa.Array:
        if self._values:
            self._convert()
        converted, self._converted = self._converted, []
        return pa.concat_arrays(converted)

    def _convert(self) -> None:
        self._converted.append(self._writer.to_arrow(pd.Series(self._values)))
        self._values = []


def _in_pandas(task: Task, batches: Batches, repeats: bool) -> Batches:
    udfs = [_Udf(invocation, f"_{index}", task) for index, invocation in enumerate(task.invocations)]
    for block in groups.blocks(task, batches):
        arguments = Slices(block.rows.select(range(task.argument_count)), task.conf)
        for start, end in block.spans():
            columns = arguments.series(start, end)
            for udf in udfs:
                udf.call(columns)
        results = [udf.take_results() for udf in udfs]
        if repeats:
            group_of_row = pa.array(np.arange(len(block.starts) - 1).repeat(np.diff(block.starts)))
            yield _batch([column.take(group_of_row) for column in results])
        else:
            yield _batch(results + [key.take(block.starts[:-1]) for key in block.rows.columns[task.argument_count :]])


def _by_pyspark(task: Task, batches: Batches) -> Batches:
    key: list[pa.Array] = []

    def arguments() -> Iterator[Batches]:
        for group in groups.streamed(task, batches):
            first = next(group)
            key[:] = first.slice(0, 1).columns[task.argument_count :]
            yield (batch.select(range(task.argument_count)) for batch in itertools.chain([first], group))

    return (_batch(results.columns + key) for results in in_pyspark(task, arguments()))


def _over_frames(task: Task, batches: Batches, frames: list[str]) -> Batches:
    """The driver's bounds count from 1, include the end, and are null for an empty frame. PySpark's are for slices."""
    bounds = {
        tuple(udf.positional[:2]) for udf, frame in zip(task.invocations, frames, strict=True) if frame == "bounded"
    }

    def with_slices(batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = batch.columns
        for first, last in bounds:
            columns[first] = pc.subtract(batch.column(first), 1).fill_null(0)
            columns[last] = batch.column(last).fill_null(0)
        return pa.RecordBatch.from_arrays(columns, batch.schema.names)

    in_pandas = task.eval_type == Kind.SQL_GROUPED_AGG_PANDAS_UDF
    eval_type = Kind.SQL_WINDOW_AGG_PANDAS_UDF if in_pandas else Kind.SQL_WINDOW_AGG_ARROW_UDF
    return in_pyspark(task, groups.streamed(task, map(with_slices, batches)), eval_type=eval_type)


def _batch(columns: list[pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(columns, [f"_{index}" for index in range(len(columns))])
