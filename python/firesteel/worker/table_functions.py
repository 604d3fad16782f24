"""User-defined table functions. PySpark makes the object, calls it and checks its rows, but converts each call's rows
by themselves, which costs far more than most calls. Here the rows of many calls are converted together."""

import copy
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkRuntimeError
from pyspark.serializers import CPickleSerializer
from pyspark.sql import types
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.udtf import SkipRestOfInputTableException
from pyspark.util import PythonEvalType
from pyspark.worker import EvalConf, read_udtf
from pyspark.worker_message import UDTFInfo

from firesteel.worker import jvm, plain
from firesteel.worker.columns import ExactWriter, is_simple
from firesteel.worker.task import Task
from firesteel.worker.vectorised import Batches, flattened

Rows = list[Any]

_ROWS_PER_BATCH = 2048
_INDEXES = ExactWriter(pa.int32(), takes_internal=False)
_MUTABLE = (types.ArrayType, types.MapType, types.StructType, types.BinaryType)


def evaluate_batches(task: Task, batches: Batches) -> Batches:
    return flattened(_load(task)(task.partition, batches))


def evaluate_rows(task: Task, batches: Batches) -> Batches:
    mode = _PickleMode(task) if task.eval_type == PythonEvalType.SQL_TABLE_UDF else _ArrowMode(task)
    may_change = any(isinstance(field.dataType, _MUTABLE) for field in task.row_type)
    source = _Source(task, batches, mode.read)
    batch = None
    rows: Rows = []
    origins: list[int] = []  # in `batch`, for each of `rows`

    def gathered() -> Batches:
        if rows:
            yield source.beside(mode.write(rows), batch, origins)

    for given in mode.calls(iter(source)):
        if source.batch is not batch or len(rows) >= _ROWS_PER_BATCH:
            yield from gathered()
            batch, rows, origins = source.batch, [], []
        is_frozen = not may_change and all(type(row) is tuple for row in given)
        rows += given if is_frozen else copy.deepcopy(given)
        origins += [source.row] * len(given)
    yield from gathered()


def _load(task: Task) -> Any:
    [call] = task.invocations
    key_count = int(task.details.get("partition_keys", 0))
    fields = len(task.input_type[int(task.details["table_arg_offsets"])].dataType) if key_count else 0  # type: ignore[arg-type]
    analyzed = task.details.get("analyze_result")
    info = UDTFInfo(
        call.positional,
        call.keywords,
        list(range(fields - key_count, fields)),
        None if analyzed is None else memoryview(analyzed),
        memoryview(call.commands[0]),
        task.row_type.json(),
        call.name,
    )
    conf = EvalConf({"table_arg_offsets": task.details.get("table_arg_offsets", b"").decode()})
    return read_udtf(CPickleSerializer(), info, task.eval_type, task.conf, conf)[0]


class _Source:
    """The arguments of each call. As in Spark, what `terminate` gives stands beside the last row that was read."""

    def __init__(self, task: Task, batches: Batches, read: Callable[[pa.Array, types.DataType], Rows]) -> None:
        self._task = task
        self._batches = batches
        self._read = read
        self.batch: Any = None
        self.row = 0

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        fields = self._task.input_type.fields[: self._task.argument_count]
        for batch in self._batches:
            self.batch = batch
            columns = [self._read(batch.column(index), field.dataType) for index, field in enumerate(fields)]
            calls = zip(*columns, strict=True) if columns else itertools.repeat((), batch.num_rows)
            for row, arguments in enumerate(calls):
                self.row = row
                yield arguments

    def beside(self, results: pa.RecordBatch, batch: Any, origins: list[int]) -> pa.RecordBatch:
        if self._task.companions == 0:
            return results
        passed = batch.select(range(self._task.argument_count, batch.num_columns)).take(_INDEXES(origins))
        return pa.RecordBatch.from_arrays(results.columns + passed.columns, results.schema.names + passed.schema.names)


class _PickleMode:
    read = staticmethod(jvm.from_arrow)

    def __init__(self, task: Task) -> None:
        self._task = task

    def calls(self, arguments: Iterator[tuple[Any, ...]]) -> Iterable[Rows]:
        results: Iterable[Rows] = _load(self._task)(self._task.partition, arguments)
        return results

    def write(self, rows: Rows) -> pa.RecordBatch:
        return _as_batch(jvm.to_arrow(rows, self._task.row_type))


class _ArrowMode:
    read = staticmethod(plain.read_column)

    def __init__(self, task: Task) -> None:
        self._is_simple = is_simple(task.row_type, with_maps=True)
        self._write_exactly = ExactWriter(to_arrow_type(task.row_type, timezone="UTC"), takes_internal=False)
        self._loop = inspect.getclosurevars(_load(task)).nonlocals
        self._convert = inspect.getclosurevars(self._loop["evaluate_rows"]).nonlocals["convert_rows_to_arrow"]
        self._check = inspect.getclosurevars(self._convert).nonlocals["check_return_value"]

    def calls(self, arguments: Iterator[tuple[Any, ...]]) -> Iterator[Rows]:
        method, offsets = self._loop["eval_method"], self._loop["args_kwargs_offsets"]
        try:
            try:
                for row in arguments:
                    yield self._call(method, [row[offset] for offset in offsets])
            except SkipRestOfInputTableException:
                pass
            if self._loop["terminate"] is not None:
                yield self._call(self._loop["terminate"], [])
        finally:
            if self._loop["cleanup"] is not None:
                self._loop["cleanup"]()

    def write(self, rows: Rows) -> pa.RecordBatch:
        if self._is_simple and (array := self._write_exactly(rows)) is not None:
            return _as_batch(array)
        try:
            return pa.concat_batches(self._convert(rows, "eval"))
        except PySparkRuntimeError:
            pass  # Its text would have all these rows.
        return pa.concat_batches([batch for row in rows for batch in self._convert([row], "eval")])

    def _call(self, method: Callable[..., Any], arguments: list[Any]) -> Rows:
        try:
            result = method(*arguments)
        except SkipRestOfInputTableException:
            raise
        except Exception as error:
            details = {"method_name": method.__name__, "error": str(error)}
            raise PySparkRuntimeError(errorClass="UDTF_EXEC_ERROR", messageParameters=details)  # noqa: B904
        return list(self._check(result, method.__name__))


def _as_batch(rows: pa.StructArray) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(rows.flatten(), [field.name for field in rows.type])
