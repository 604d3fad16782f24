"""A pandas UDF's arguments and result, and the functions of pandas and numpy that take a Series."""

import importlib.util
import math
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from firesteel import numpy_loops
from firesteel.models import model, native
from firesteel.models import series as model_of_series
from firesteel.models.series import INT_LIMITS, NAN, PER_BATCH, Index, Series, as_float, is_missing, numeric, real

_DTYPES = {"tinyint": "int8", "smallint": "int16", "int": "int32", "bigint": "int64"}
_EPOCH = datetime(1970, 1, 1)
# In microseconds. Within these years, pandas and the system agree on every zone's rules.
_LAST_MOMENT = 2_145_000_000_000_000


def _has_pandas_3() -> bool:
    """Importing pandas to ask would take longer than compiling."""
    spec = importlib.util.find_spec("pandas")
    return bool(spec and spec.origin and any(Path(spec.origin).parent.parent.glob("pandas-3.*.dist-info")))


_HAS_PANDAS_3 = _has_pandas_3()


class Array(NamedTuple):
    """What numpy.where gives."""

    series: Series


class Frame(NamedTuple):
    columns: Any


@model("native.call_with_series")
def call_with_series(chain: Any, columns: Any, result_type: str, zone: str, has_loop: bool) -> Any:
    if not _HAS_PANDAS_3:
        native.unsupported("is a pandas UDF, and those compile only with pandas 3")
    if "timestamp" in result_type or "map<" in result_type or "interval" in result_type:
        native.unsupported("is a pandas UDF that returns " + result_type)
    arguments: Any = ()
    for value, column_type, nullable in columns:
        arguments = (*arguments, _column(value, column_type, nullable, zone))
    if has_loop:
        return _in_each_dtype(lambda chosen: _result(chain, chosen, result_type), (), arguments)
    return _result(chain, arguments, result_type)


def _in_each_dtype(run: Any, chosen: Any, columns: Any) -> Any:
    """A loop would show whether a loose Series has ints or floats, so the UDF is run with both."""
    if len(chosen) == len(columns):
        return run(chosen)
    column = columns[len(chosen)]
    if not column.loose:
        return _in_each_dtype(run, (*chosen, column), columns)
    written, seen = native.output_size(), native.number_types_seen()
    with_floats = _in_each_dtype(run, (*chosen, real(column.value)), columns)
    model_of_series.require_no_more_seen(seen)
    if is_missing(column.value):
        return with_floats
    with_ints = _in_each_dtype(run, (*chosen, Series(int(column.value), column.dtype_name)), columns)
    return model_of_series.same(with_ints, with_floats, written)


def _result(chain: Any, arguments: Any, result_type: str) -> Any:
    for function in chain:
        arguments = (native.call_on_batch(function, arguments),)
    result = arguments[0]
    if not result_type.startswith("struct"):
        return _cell(result, result_type)
    if not isinstance(result, Frame):
        native.unsupported("returns a struct that is not a DataFrame of Series")
    fields = {}
    for name, column in result.columns:
        fields[name] = _cell(column, "")
    return fields


def _column(value: Any, column_type: str, nullable: bool, zone: str) -> Series:
    if column_type in _DTYPES:
        return model_of_series.whole(NAN if value is None else value, _DTYPES[column_type], nullable)
    if column_type in ("float", "double", "string"):
        dtype = "str" if column_type == "string" else "float32" if column_type == "float" else "float64"
        return Series(NAN if value is None else value, dtype)
    if column_type.startswith("timestamp"):
        if value is None:
            return Series(None, "datetime")
        if not 0 <= value <= _LAST_MOMENT:
            native.exit()
        micros = native.wall_clock(zone, value) if column_type == "timestamp" else value
        return Series(_EPOCH + timedelta(microseconds=micros), "datetime")
    if column_type not in ("boolean", "date", "binary") and not column_type.startswith("decimal"):
        native.unsupported("is a pandas UDF that takes " + column_type)
    return Series(value, "bool" if column_type == "boolean" and not nullable else "object")


def _cell(series: Any, result_type: str) -> Any:
    if not isinstance(series, Series) or series.dtype_name == "datetime":
        native.unsupported("returns something that is not a Series of plain values")
    if series.dtype_name in ("object", "inferred"):
        return series.value
    if result_type.startswith("decimal"):
        native.unsupported("returns numbers for a decimal column")
    if result_type == "float" and series.dtype_name in INT_LIMITS and abs(series.value) > 2**24:
        native.exit()
    if result_type in _DTYPES and type(series.value) is float:
        if series.value != series.value:
            return None
        if native.floor(series.value) != series.value:
            native.exit()
        return int(series.value)
    return as_float(series) if series.loose else series.value


@model("pandas.Series", "series.Series")
def new_series(data: Any, index: Any = None) -> Series:
    if index is not None and not isinstance(index, Index):
        native.unsupported("gives a Series an index")
    if isinstance(data, Series):
        return data
    return data.series if isinstance(data, Array) else model_of_series.inferred(native.collected(data))


@model("pandas.DataFrame")
def new_frame(data: Any) -> Frame:
    return Frame(native.keyword_items(data))


@model("series.isna", "series.isnull")
def isna(obj: Series) -> Series:
    return obj.isna()


@model("series.notna", "series.notnull")
def notna(obj: Series) -> Series:
    return obj.notna()


@model("series.where")
def where(condition: Any, x: Any, y: Any, /) -> Array:
    holds = model_of_series.flag(condition)
    x, y = (x.series if isinstance(x, Array) else x), (y.series if isinstance(y, Array) else y)
    if model_of_series.is_text(x) and model_of_series.is_text(y):
        text = model_of_series.value_of(x) if holds else model_of_series.value_of(y)
        if isinstance(text, str) and text.endswith("\0"):  # numpy's text is padded with zeros.
            native.exit()
        return Array(Series(text, "str"))
    if model_of_series.is_flag(x) and model_of_series.is_flag(y):
        return Array(model_of_series.choose(holds, x, y))
    return Array(_picked(holds, numeric(x), numeric(y)))


def _picked(condition: Any, a: Series, b: Series) -> Series:
    dtype = model_of_series.common_dtype(a, b)
    if dtype == "float32":
        native.unsupported(PER_BATCH)
    if dtype == "float64":
        return real(as_float(a) if condition else as_float(b))
    return model_of_series.whole(
        a.value if condition else b.value, dtype if dtype != "int" else "int64", a.loose or b.loose
    )


@model("series.minimum")
def minimum(x: Any, y: Any, /) -> Series:
    a, b = _untied(x, y)
    return _picked(a.value < b.value or a.value != a.value, a, b)


@model("series.maximum")
def maximum(x: Any, y: Any, /) -> Series:
    a, b = _untied(x, y)
    return _picked(a.value > b.value or a.value != a.value, a, b)


def _untied(x: Any, y: Any) -> Any:
    """Which of two zeros numpy picks depends on the processor."""
    a, b = numeric(x), numeric(y)
    if a.value == b.value and native.is_negative_zero(a.value) != native.is_negative_zero(b.value):
        native.exit()
    return a, b


@model("series.abs", "series.absolute")
def absolute(x: Series, /) -> Series:
    return x.abs()


@model("series.pow")
def power(x: Series, exponent: Any, /) -> Series:
    return model_of_series.power(x, exponent)


@model("series.square")
def square(x: Series, /) -> Series:
    return x * x


@model("series.round", "series.around")
def around(a: Series, decimals: int = 0) -> Series:
    return a.round(decimals)


@model("series.clip")
def clip(a: Series, a_min: Any, a_max: Any) -> Series:
    return a.clip(a_min, a_max)


@model("series.isnan")
def isnan(x: Series, /) -> Series:
    return numeric(x).isna()


def _wide(x: Any) -> Any:
    number = numeric(x)
    if number.dtype_name in ("float32", "int8", "int16"):  # numpy works on these in fewer bits.
        native.unsupported("calls numpy on a Series of narrow numbers")
    return as_float(number)


def _declare_rounding(name: str, function: Callable[[Any], Any]) -> None:
    @model(f"series.{name}")
    def rounding(x: Series, /) -> Series:
        number = numeric(x)
        if number.dtype_name in INT_LIMITS and not number.loose:
            return number
        return Series(function(number.value), number.dtype_name, number.loose)


def _declare_real(name: str, function: Callable[[Any], Any]) -> None:
    @model(f"series.{name}")
    def real_function(x: Series, /) -> Series:
        return real(native.each_element(function, _wide(x)))


_declare_rounding("floor", lambda x: native.floor(x))
_declare_rounding("ceil", lambda x: native.ceil(x))
_declare_real("rint", lambda x: native.rint(x))
_declare_real("sqrt", lambda x: native.sqrt(x))
_declare_real("radians", math.radians)
_declare_real("degrees", math.degrees)


def _declare_loop(name: str, number: int) -> None:
    _declare_real(name, lambda x: native.numpy_loop(number, x))


for _name in numpy_loops.UNARY:
    for _alias in {_name, _name.replace("arc", "a")}:
        _declare_loop(_alias, numpy_loops.NAMES.index(_name))
_ARCTAN2 = numpy_loops.NAMES.index("arctan2")


@model("series.arctan2", "series.atan2")
def arctan2(y: Any, x: Any, /) -> Series:
    return real(native.each_element(lambda a, b: native.numpy_loop(_ARCTAN2, a, b), _wide(y), _wide(x)))
