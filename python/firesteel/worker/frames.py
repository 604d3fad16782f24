"""Groups to and from pandas, with PySpark's results but not its cost for each group, which is about a millisecond."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.conversion import ArrowBatchTransformer, PandasToArrowConversion
from pyspark.sql.pandas.types import _create_converter_from_pandas, to_arrow_type
from pyspark.sql.types import StructField, StructType
from pyspark.worker import RunnerConf, verify_pandas_result

_NUMBERS = (types.IntegralType, types.FloatType, types.DoubleType)


class Slices:
    """Converts many groups at once, but for the columns in which pandas' type depends on a group's own values."""

    def __init__(self, rows: pa.RecordBatch, conf: RunnerConf) -> None:
        self._rows = rows
        self._time_zone: Any = conf.timezone
        self._varying = [index for index, column in enumerate(rows.columns) if _varies(column)]

    def series(self, start: int, end: int) -> list[pd.Series]:
        if end - start == self._rows.num_rows:
            return self._converted(self._rows)
        index = pd.RangeIndex(end - start)
        return [
            self._own(column, start, end) if whole is None else _part(whole, start, end, index)
            for column, whole in enumerate(self._columns)
        ]

    def frame(self, start: int, end: int) -> pd.DataFrame:
        if end - start in (0, self._rows.num_rows) or len(self._varying) == self._rows.num_columns:
            return pd.concat(self._converted(self._rows.slice(start, end - start)), axis=1).copy()
        frame: pd.DataFrame = _part(self._frame, start, end, pd.RangeIndex(end - start))
        for column in self._varying:
            frame.isetitem(column, self._own(column, start, end).copy())
        return frame

    def key(self, start: int) -> tuple[Any, ...]:
        return tuple(
            self._own(column, start, start + 1).iloc[0] if whole is None else whole.iat[start]
            for column, whole in enumerate(self._columns)
        )

    @functools.cached_property
    def _columns(self) -> list[pd.Series | None]:
        return [
            None if column in self._varying else self._own(column, 0, self._rows.num_rows)
            for column in range(self._rows.num_columns)
        ]

    @functools.cached_property
    def _frame(self) -> pd.DataFrame:
        blank = np.zeros(self._rows.num_rows, np.bool_)
        columns = zip(self._rows.schema.names, self._columns, strict=True)
        return pd.concat([pd.Series(blank, name=name) if c is None else c for name, c in columns], axis=1).copy()

    def _own(self, column: int, start: int, end: int) -> pd.Series:
        rows = self._rows.select([column]).slice(start, end - start)
        if _is_number(rows.schema.types[0]):
            return pd.Series(rows.column(0).to_numpy(zero_copy_only=False), name=rows.schema.names[0], copy=False)
        return self._converted(rows)[0]

    def _converted(self, rows: pa.RecordBatch) -> list[Any]:
        return ArrowBatchTransformer.to_pandas(rows, self._time_zone) if rows.num_columns > 0 else []


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _varies(column: pa.Array) -> bool:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return bool(column.null_count > 0)
    return bool(pa.types.is_nested(kind))


def _part(whole: Any, start: int, end: int, index: pd.Index) -> Any:
    part = whole.iloc[start:end].copy()
    part.index = index
    return part


class ColumnWriter:
    """Takes a Series for a declared column."""

    def __init__(self, field: StructField, conf: RunnerConf) -> None:
        self._field = field
        self._conf = conf
        self.type = to_arrow_type(field.dataType, timezone=conf.timezone)
        self._is_number = isinstance(field.dataType, _NUMBERS)
        self._is_text = isinstance(field.dataType, types.StringType)
        self._prepare = _create_converter_from_pandas(
            field.dataType, timezone=conf.timezone, error_on_duplicated_field_names=False
        )

    def to_arrow(self, series: pd.Series) -> pa.Array:
        dtype = series.dtype
        try:
            if self._is_number and isinstance(dtype, np.dtype) and dtype.kind in "iuf":
                return pa.array(series.to_numpy(), self.type, from_pandas=True, safe=self._conf.safecheck)
            if self._is_text and isinstance(dtype, pd.StringDtype):
                return _whole(pa.array(series.array)).cast(self.type)
            if isinstance(dtype, np.dtype):
                prepared = self._prepare(series)
                return pa.Array.from_pandas(prepared, prepared.isnull(), self.type, self._conf.safecheck)
        except Exception:
            pass  # PySpark tries a cast, or else has the right error.
        return PandasToArrowConversion.convert(
            [series],
            StructType([self._field]),
            timezone=self._conf.timezone,
            safecheck=self._conf.safecheck,
            arrow_cast=True,
        ).column(0)


def _whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


class FrameWriter:
    """Takes the DataFrames that a function returns for its groups."""

    def __init__(self, row_type: StructType, conf: RunnerConf) -> None:
        self._row_type = row_type
        self._names = row_type.names
        self._writers = [ColumnWriter(field, conf) for field in row_type]

    def to_arrow(self, frame: Any) -> pa.RecordBatch:
        if type(frame) is not pd.DataFrame or frame.columns.tolist() != self._names:
            verify_pandas_result(frame, self._row_type, assign_cols_by_name=True, truncate_return_schema=False)
            if len(frame.columns) == 0:
                return self._batch([pa.nulls(len(frame), writer.type) for writer in self._writers])
            if any(isinstance(name, str) for name in frame.columns):
                frame = frame[self._names]
        columns = zip(self._writers, frame.items(), strict=False)
        return self._batch([writer.to_arrow(series) for writer, (_, series) in columns])

    def _batch(self, columns: Sequence[pa.Array]) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays(columns, self._names)
