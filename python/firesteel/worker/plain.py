"""UDFs that take one row at a time, in Arrow mode and in pickle mode.

PySpark's own loop makes three or four calls around each call of the UDF. This one makes none where it can.
"""

import functools
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkRuntimeError
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import BooleanType, DataType, IntegralType, NumericType
from pyspark.util import PythonEvalType, fail_on_stopiteration
from pyspark.worker import chain, wrap_kwargs_support

from firesteel.worker import jvm
from firesteel.worker.columns import ExactWriter, is_simple, read
from firesteel.worker.notes import Notes
from firesteel.worker.task import Invocation, Task

Column = list[Any]
Warn = Callable[[str, str], None]

# Spark pickles results this many at a time, which shows when a UDF returns an object and changes it later.
_PICKLED_TOGETHER = 100


def evaluate(task: Task, batches: Iterator[pa.RecordBatch], warn: Warn) -> Iterator[pa.RecordBatch]:
    udfs = [_Udf(invocation, warn) for invocation in task.invocations]
    mode = _PickleMode(task, udfs) if task.eval_type == PythonEvalType.SQL_BATCHED_UDF else _ArrowMode(task, udfs)
    names = [f"_{index}" for index in range(len(udfs))]
    for batch in batches:
        yield pa.RecordBatch.from_arrays(mode.evaluate(batch), names)


class _Udf:
    def __init__(self, invocation: Invocation, warn: Warn) -> None:
        functions, types = zip(*map(pickle.loads, invocation.commands), strict=True)
        chained = functools.reduce(chain, functions)
        self.function, self.arguments = wrap_kwargs_support(chained, invocation.positional, invocation.keywords)
        self.return_type: DataType = types[-1]
        self._name = invocation.name
        self._warn = warn
        self._notes = Notes.on(invocation.commands[-1])
        self.has_warned = False

    def apply(self, columns: Sequence[Column], rows: int) -> Column:
        function = self.function
        start = time.monotonic()
        try:
            match [columns[index] for index in self.arguments]:
                case []:
                    return [function() for _ in range(rows)]
                case [only]:
                    return [function(value) for value in only]
                case [first, second]:
                    return [function(a, b) for a, b in zip(first, second, strict=True)]
                case many:
                    return [function(*row) for row in zip(*many, strict=True)]
        except StopIteration as stop:
            raise PySparkRuntimeError(  # noqa: B904
                errorClass="STOP_ITERATION_OCCURRED", messageParameters={"exc": str(stop)}
            )
        finally:
            if self._notes is not None:
                self._notes.add(seconds=time.monotonic() - start)

    def warn_of_loss(self, value: object, outcome: str) -> None:
        if self.has_warned:
            return
        self.has_warned = True
        declared = self.return_type.simpleString()
        loss = f"is declared to return {declared}, but returned a value of type {type(value).__name__}, which {outcome}"
        self._warn(f"{self._name} {declared}", f"the UDF {self._name} {loss}, as on Spark.")
        if self._notes is not None:
            self._notes.add(loss=loss)


class _ArrowMode:
    def __init__(self, task: Task, udfs: list[_Udf]) -> None:
        self._udfs = udfs
        self._casts_safely = task.conf.safecheck
        self._input_types = [field.dataType for field in task.input_type]
        self._writers = [
            LocalDataToArrowConversion._create_converter(udf.return_type, none_on_identity=True) for udf in udfs
        ]
        self._arrow_types = [to_arrow_type(udf.return_type, timezone="UTC") for udf in udfs]
        self._exact_writers = [
            ExactWriter(arrow_type, takes_internal=False) if is_simple(udf.return_type, with_maps=True) else None
            for udf, arrow_type in zip(udfs, self._arrow_types, strict=True)
        ]

    def evaluate(self, batch: pa.RecordBatch) -> list[pa.Array]:
        columns = list(map(read_column, batch.columns, self._input_types))
        return [self._to_arrow(index, udf.apply(columns, batch.num_rows)) for index, udf in enumerate(self._udfs)]

    def _to_arrow(self, index: int, results: Column) -> pa.Array:
        udf, arrow_type = self._udfs[index], self._arrow_types[index]
        if (write := self._exact_writers[index]) and (array := write(results)) is not None:
            return array
        results = _converted(results, self._writers[index])
        try:
            array = pa.array(results, type=arrow_type)
        except pa.ArrowInvalid:
            array = pa.array(results).cast(arrow_type, safe=self._casts_safely)
        if isinstance(udf.return_type, IntegralType) and not udf.has_warned:
            _warn_of_fractions(udf, results)
        return array


def read_column(array: pa.Array, data_type: DataType) -> Column:
    """The arguments that a UDF in Arrow mode gets for a column."""
    if is_simple(data_type, with_maps=True) and (values := read(array, keeps_fold=False)) is not None:
        return values
    convert = ArrowTableToRowsConversion._create_converter(data_type, none_on_identity=True)
    return _converted(ArrowTableToRowsConversion._to_pylist(array), convert)


def _converted(values: Column, convert: Callable[[Any], Any] | None) -> Column:
    return values if convert is None else [convert(value) for value in values]


def _warn_of_fractions(udf: _Udf, results: Column) -> None:
    for value in results:
        if isinstance(value, float | Decimal) and value != int(value):
            udf.warn_of_loss(value, "loses its fraction")
            return


class _PickleMode:
    def __init__(self, task: Task, udfs: list[_Udf]) -> None:
        self._udfs = udfs
        self._input_types = [field.dataType for field in task.input_type]
        self._writers = [jvm.Writer(udf.return_type, udf.warn_of_loss) for udf in udfs]
        for udf in udfs:
            if udf.return_type.needConversion():
                udf.function = chain(udf.function, udf.return_type.toInternal)
        self._may_change = not all(isinstance(udf.return_type, NumericType | BooleanType) for udf in udfs)
        self._calls = [(fail_on_stopiteration(udf.function), udf.arguments) for udf in udfs]

    def evaluate(self, batch: pa.RecordBatch) -> list[pa.Array]:
        columns = list(map(jvm.from_arrow, batch.columns, self._input_types))
        outputs: list[list[pa.Array]] = [[] for _ in self._udfs]
        step = _PICKLED_TOGETHER if self._may_change else max(batch.num_rows, 1)
        for start in range(0, max(batch.num_rows, 1), step):
            end = min(start + step, batch.num_rows)
            results = self._apply([column[start:end] for column in columns], end - start)
            for output, writer, values in zip(outputs, self._writers, results, strict=True):
                output.append(writer.to_arrow(values))
        return [pa.concat_arrays(output) for output in outputs]

    def _apply(self, columns: list[Column], rows: int) -> list[Column]:
        if len(self._udfs) == 1:
            return [self._udfs[0].apply(columns, rows)]
        # All UDFs see a row before any sees the next.
        results: list[Column] = [[] for _ in self._calls]
        for row in range(rows):
            for output, (function, arguments) in zip(results, self._calls, strict=True):
                output.append(function(*[columns[index][row] for index in arguments]))
        return results
