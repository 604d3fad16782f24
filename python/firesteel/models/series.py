"""A pandas Series, as one row of it.

A column of ints arrives as floats if its batch holds a null, and where batches end is not known here. Such a Series
is *loose*: it is computed in floats, and a row exits wherever the two dtypes could give different answers. The dtype
"inferred" is that of what `apply` returned, which pandas picks for the whole batch. A missing value is NaN, except in
the dtypes "object" and "inferred".
"""

import math
import operator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from firesteel import numpy_loops
from firesteel.models import native

_POWER = numpy_loops.NAMES.index("power")
NAN = math.nan
EXACT = 2**53
# The largest value of each. Beyond it pandas wraps around, and the row exits.
INT_LIMITS = {"int8": 2**7 - 1, "int16": 2**15 - 1, "int32": 2**31 - 1, "int64": 2**63 - 1}
FLOATS = ("float32", "float64")
PER_BATCH = "uses a Series whose dtype depends on the batch"


def is_missing(value: Any) -> Any:
    return value is None or (isinstance(value, float) and value != value)


def whole(value: Any, dtype: str, loose: bool) -> "Series":
    if abs(value) > (min(INT_LIMITS[dtype], EXACT - 1) if loose else INT_LIMITS[dtype]):
        native.exit()
    return Series(float(value) if loose else value, dtype, loose)


def real(value: Any, dtype: str = "float64") -> "Series":
    return Series(native.to_float32(value) if dtype == "float32" else value, dtype)


def truth(value: Any) -> "Series":
    return Series(value, "bool")


def inferred(value: Any) -> "Series":
    if isinstance(value, (datetime, timedelta)) or (type(value) is int and abs(value) >= EXACT):
        native.exit()
    return Series(value, "inferred")


def numeric(operand: Any) -> "Series":
    """A scalar takes the other operand's width, which the dtypes "int" and "float" stand for."""
    if not isinstance(operand, Series):
        if type(operand) is int:
            return Series(operand, "int")
        if type(operand) is not float:
            native.unsupported("combines a Series with something that is not a number")
        return Series(operand, "float")
    if operand.dtype_name == "inferred":
        if operand.value is not None and type(operand.value) not in (int, float):
            native.exit()
        return whole(NAN if operand.value is None else operand.value, "int64", True)
    if operand.dtype_name not in INT_LIMITS and operand.dtype_name not in FLOATS:
        native.unsupported("does arithmetic on a Series that is not of numbers")
    return operand


def as_float(series: "Series") -> Any:
    if series.loose and native.is_negative_zero(series.value):  # As an int it would have no sign.
        native.exit()
    return float(series.value)


def common_dtype(a: "Series", b: "Series") -> str:
    left, right = a.dtype_name, b.dtype_name
    if "float32" in (left, right):
        if left in INT_LIMITS or right in INT_LIMITS:
            native.unsupported(PER_BATCH)
        return "float64" if "float64" in (left, right) else "float32"
    if left in ("float", "float64") or right in ("float", "float64"):
        return "float64"
    if left == "int" or right == "int":
        return right if left == "int" else left
    return left if INT_LIMITS[left] > INT_LIMITS[right] else right


def counted(operand: Any, other: Any) -> Any:
    """Bools are the narrowest ints, but beside a scalar they become the widest."""
    if not isinstance(operand, Series) or operand.dtype_name != "bool":
        return operand
    return Series(int(operand.value), "int8" if isinstance(other, Series) else "int64")


def arithmetic(operation: Any, left: Any, right: Any) -> "Series":
    if is_flag(left) and is_flag(right):
        native.unsupported("does arithmetic on two Series of bools")
    a, b = numeric(counted(left, right)), numeric(counted(right, left))
    dtype = common_dtype(a, b)
    if dtype in FLOATS:
        return real(operation(real(as_float(a), dtype).value, real(as_float(b), dtype).value), dtype)
    loose = a.loose or b.loose
    return whole(operation(whole(a.value, dtype, loose).value, whole(b.value, dtype, loose).value), dtype, loose)


def divide(left: Any, right: Any) -> "Series":
    a, b = numeric(left), numeric(right)
    dtype = "float32" if common_dtype(a, b) == "float32" else "float64"
    return real(native.divide(real(as_float(a), dtype).value, real(as_float(b), dtype).value), dtype)


def floored(operation: Any, left: Any, right: Any) -> "Series":
    """Dividing by zero raises here, so that row exits. In pandas it makes floats of its whole batch."""
    result = arithmetic(operation, left, right)
    if result.dtype_name == "float32":
        native.unsupported("uses // or % on a Series of float32")
    if result.dtype_name in INT_LIMITS and isinstance(right, Series):
        return whole(result.value, result.dtype_name, True)
    return result


def add(left: Any, right: Any) -> "Series":
    if not is_text(left) and not is_text(right):
        return arithmetic(operator.add, left, right)
    a, b = text_of(left), text_of(right)
    return Series(a + b if isinstance(a, str) and isinstance(b, str) else NAN, "str")


def is_text(operand: Any) -> Any:
    return operand.dtype_name == "str" if isinstance(operand, Series) else isinstance(operand, str)


def text_of(operand: Any) -> Any:
    value = value_of(operand)
    is_column_of_text = isinstance(operand, Series) and operand.dtype_name == "str"
    if not is_column_of_text and not isinstance(value, str):
        native.exit()
    return value


def value_of(operand: Any) -> Any:
    return operand.value if isinstance(operand, Series) else operand


def compare(operation: Any, left: "Series", right: Any, if_missing: bool = False) -> "Series":
    if left.dtype_name in ("bool", "object", "inferred") or is_text(left) or is_text(right):
        a, b = left.value, value_of(right)
        if is_missing(a) or is_missing(b):
            return truth(if_missing)
        if type(a) is str and type(b) is str:
            return truth(operation(a, b))
        if is_text(left) or is_text(right) or not isinstance(a, (int, float)) or not isinstance(b, (int, float)):
            native.exit()
        return truth(operation(a, b))
    a, b = left, numeric(right)
    dtype = common_dtype(numeric(a), b)
    if dtype in FLOATS:
        return truth(operation(real(float(a.value), dtype).value, real(float(b.value), dtype).value))
    return truth(operation(a.value, b.value))


def flag(operand: Any) -> Any:
    if (operand.dtype_name != "bool") if isinstance(operand, Series) else type(operand) is not bool:
        native.unsupported("uses a condition that is not a Series of bools without nulls")
    return value_of(operand)


def choose(condition: Any, first: Any, second: Any) -> "Series":
    """For `where`, whose result may become floats or objects in a batch in which the other side is taken."""
    if is_text(first) and (is_text(second) or is_missing_scalar(second)):
        return Series(value_of(first) if condition else NAN if is_missing_scalar(second) else value_of(second), "str")
    if is_flag(first) and is_flag(second):
        return truth(value_of(first) if condition else value_of(second))
    a, b = numeric(first), numeric(second)
    dtype = common_dtype(a, b)
    if "float32" in (a.dtype_name, b.dtype_name):
        native.unsupported(PER_BATCH)
    if a.dtype_name == "float64":
        return real(a.value if condition else as_float(b))
    if dtype == "float64":
        return whole(float(a.value) if condition else float(b.value), "int64", True)
    return whole(float(a.value) if condition else float(b.value), a.dtype_name, True)


def is_flag(operand: Any) -> Any:
    return operand.dtype_name == "bool" if isinstance(operand, Series) else type(operand) is bool


def is_missing_scalar(operand: Any) -> Any:
    return not isinstance(operand, Series) and is_missing(operand)


def apply(series: "Series", function: Any, args: Any = ()) -> Any:
    """Where the batch decides what the function is given, it must give the same for both."""
    value = series.value
    if series.dtype_name in ("datetime", "float32"):
        native.unsupported("applies a function to a Series of timestamps or of float32")
    if series.loose:
        written, seen = native.output_size(), native.number_types_seen()
        result = native.each_element(function, value, *args)
        require_no_more_seen(seen)
        if value != value or native.floor(value) != value:
            return result
        return same(native.each_element(function, int(value), *args), result, written)
    if series.dtype_name == "inferred" and (value is None or type(value) is int):
        return agreed(function, value, NAN if value is None else float(value), args)
    return native.each_element(function, value, *args)


def require_no_more_seen(seen: int) -> None:
    """An exit would not do: the worker would be given the kernel's batch, which is not Spark's."""
    if native.number_types_seen() != seen:
        native.refuse(PER_BATCH)


def agreed(function: Any, one: Any, other: Any, args: Any) -> Any:
    written = native.output_size()
    return same(native.each_element(function, one, *args), native.each_element(function, other, *args), written)


def same(result: Any, twin: Any, written: int) -> Any:
    """Of two runs, neither of which may have added to the `written` bytes of output."""
    if is_missing(result) and is_missing(twin) and native.output_size() == written:
        return result
    is_signed = type(twin) is float and native.is_negative_zero(twin)
    if result != twin or is_signed or (type(result) is bool) != (type(twin) is bool) or native.output_size() != written:
        native.exit()
    return result


def look_up(series: "Series", mapping: Any) -> Any:
    if type(mapping) is not dict or None in mapping or type(next(iter(mapping), "")) not in (str, int):
        native.exit()
    if series.dtype_name == "bool" or type(series.value) is bool:
        native.exit()
    return NAN if is_missing(series.value) else mapping.get(series.value, NAN)


def converted(series: "Series", dtype: Any) -> "Series":
    if is_named(dtype, ("str",)):
        if series.loose or series.dtype_name not in ("str", "bool", "float64", "int8", "int16", "int32", "int64"):
            native.unsupported(PER_BATCH)
        return Series(NAN if is_missing(series.value) else str(series.value), "str")
    if series.dtype_name == "str":
        if not is_named(dtype, ("float", "float64")):
            native.unsupported("parses a Series of text as something other than floats")
        if isinstance(series.value, str) and series.value.strip("0123456789.-"):
            native.exit()
        return real(float(series.value))
    number = Series(int(series.value), "int64") if series.dtype_name == "bool" else numeric(series)
    if is_named(dtype, ("float", "float64", "double")):
        return real(as_float(number))
    if is_named(dtype, ("int", "int64")):
        return whole(int(number.value), "int64", False)
    if is_named(dtype, ("int32",)):
        return whole(int(number.value), "int32", False)
    if not is_named(dtype, ("bool",)):
        native.unsupported("converts a Series to a dtype that has no native version")
    if series.dtype_name == "inferred" and series.value is None:
        native.exit()
    return truth(bool(number.value))


def is_named(dtype: Any, names: Any) -> Any:
    return native.name_of(dtype).removeprefix("numpy.") in names


def rounded(series: "Series", decimals: int) -> "Series":
    """numpy scales, rounds and scales back, which is not Python's round()."""
    number = numeric(series)
    if number.dtype_name == "float32" or not 0 <= decimals <= 15:
        native.unsupported("rounds a Series in a way that has no native version")
    if number.dtype_name in INT_LIMITS and not number.loose:
        return number
    scale = float(10**decimals)
    scaled = number.value * scale
    if abs(scaled) >= (EXACT if number.loose else math.inf) and abs(number.value) != math.inf:
        native.exit()
    return Series(native.divide(native.rint(scaled), scale), number.dtype_name, number.loose)


def bounded(series: "Series", bound: Any, is_beyond: Any) -> "Series":
    if bound is None:
        return series
    if isinstance(bound, Series) or bound != bound:
        native.unsupported("clips a Series by another, or by NaN")
    if series.dtype_name in INT_LIMITS and type(bound) is int:
        limit = whole(bound, series.dtype_name, series.loose).value
        return Series(limit if is_beyond(series.value, limit) else series.value, series.dtype_name, series.loose)
    return choose(not is_beyond(series.value, bound), series, bound)


def power(series: "Series", exponent: Any) -> "Series":
    if isinstance(exponent, Series) or series.dtype_name == "float32":
        native.unsupported("raises a Series to a power in a way that has no native version")
    if exponent == 2 and type(exponent) is int:
        return arithmetic(operator.mul, series, series)
    base = numeric(series)
    if base.dtype_name != "float64" and type(exponent) is not float:
        native.unsupported("raises a Series of ints to a power")
    x = as_float(base)
    if exponent == 0.5 or exponent == 2:
        return real(x * x if exponent == 2 else native.sqrt(x))
    return real(native.divide(1.0, x) if exponent == -1 else native.numpy_loop(_POWER, x, float(exponent)))


class Index(NamedTuple):
    """Every Series here has the batch's own."""


class Items(NamedTuple):
    """A Series as a list or an array, to loop over."""

    series: "Series"

    def __iter__(self) -> Any:
        return iter(self.series)


class Series(NamedTuple):
    value: Any
    dtype_name: str
    loose: bool = False

    def __add__(self, other: Any) -> "Series":
        return add(self, other)

    def __radd__(self, other: Any) -> "Series":
        return add(other, self)

    def __sub__(self, other: Any) -> "Series":
        return arithmetic(operator.sub, self, other)

    def __rsub__(self, other: Any) -> "Series":
        return arithmetic(operator.sub, other, self)

    def __mul__(self, other: Any) -> "Series":
        return arithmetic(operator.mul, self, other)

    def __rmul__(self, other: Any) -> "Series":
        return arithmetic(operator.mul, other, self)

    def __truediv__(self, other: Any) -> "Series":
        return divide(self, other)

    def __rtruediv__(self, other: Any) -> "Series":
        return divide(other, self)

    def __floordiv__(self, other: Any) -> "Series":
        return floored(operator.floordiv, self, other)

    def __mod__(self, other: Any) -> "Series":
        return floored(operator.mod, self, other)

    def __pow__(self, exponent: Any) -> "Series":
        return power(self, exponent)

    def __neg__(self) -> "Series":
        number = numeric(self)
        return Series(-number.value, number.dtype_name, number.loose)

    def __abs__(self) -> "Series":
        number = numeric(self)
        if number.dtype_name in INT_LIMITS:
            return whole(abs(number.value), number.dtype_name, number.loose)
        return Series(abs(number.value), number.dtype_name)

    def __lt__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.lt, self, other)

    def __le__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.le, self, other)

    def __gt__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.gt, self, other)

    def __ge__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.ge, self, other)

    def __eq__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.eq, self, other)

    def __ne__(self, other: Any) -> "Series":  # type: ignore[override]
        return compare(operator.ne, self, other, True)

    def __and__(self, other: Any) -> "Series":
        return truth(flag(self) & flag(other))

    def __or__(self, other: Any) -> "Series":
        return truth(flag(self) | flag(other))

    def __xor__(self, other: Any) -> "Series":
        return truth(flag(self) ^ flag(other))

    def __invert__(self) -> "Series":
        return truth(not flag(self))

    def __round__(self, decimals: int = 0) -> "Series":
        return rounded(self, decimals)

    def __iter__(self) -> Any:
        if self.loose or self.dtype_name in ("inferred", "datetime", "float32"):
            native.unsupported(PER_BATCH)
        return native.elements(self.value)

    @property
    def index(self) -> Index:  # type: ignore[override]
        return Index()

    @property
    def str(self) -> Any:
        return native.texts_of(self)

    @property
    def dt(self) -> Any:
        return native.dates_of(self)

    def abs(self) -> "Series":
        return self.__abs__()

    def round(self, decimals: int = 0) -> "Series":
        return rounded(self, decimals)

    def clip(self, lower: Any = None, upper: Any = None) -> "Series":
        if lower is not None and upper is not None and lower > upper:
            native.exit()
        return bounded(bounded(numeric(self), lower, operator.lt), upper, operator.gt)

    def astype(self, dtype: Any) -> "Series":
        return converted(self, dtype)

    def tolist(self) -> "Items":
        return Items(self)

    @property
    def values(self) -> "Items":
        if self.dtype_name not in ("str", "object"):  # Numbers would be numpy's scalars.
            native.unsupported("uses the array behind a Series of numbers")
        return Items(self)

    def copy(self) -> "Series":
        return self

    def isna(self) -> "Series":
        return truth(is_missing(self.value))

    def notna(self) -> "Series":
        return truth(not is_missing(self.value))

    def fillna(self, value: Any) -> "Series":
        if self.dtype_name == "inferred" and not isinstance(value, Series):
            if not is_missing(self.value) and (type(self.value) is str) != (type(value) is str):
                native.exit()
            return inferred(value if is_missing(self.value) else self.value)
        return choose(not is_missing(self.value), self, value)

    def where(self, cond: Any, other: Any = NAN) -> "Series":
        return choose(flag(cond), self, other)

    def mask(self, cond: Any, other: Any = NAN) -> "Series":
        return choose(not flag(cond), self, other)

    def between(self, left: Any, right: Any) -> "Series":
        return truth(flag(self >= left) & flag(self <= right))

    def isin(self, values: Any) -> "Series":
        if not isinstance(values, (list, tuple, set)) or self.dtype_name in ("datetime", "float32", "object"):
            native.unsupported("uses isin in a way that has no native version")
        if is_missing(self.value):
            if any(is_missing(each) for each in values):
                native.exit()
            return truth(False)
        return truth(self.value in values)

    def apply(self, func: Any, args: Any = ()) -> "Series":
        return inferred(apply(self, func, args))

    def map(self, func: Any, na_action: Any = None) -> "Series":
        if not callable(func):
            return inferred(look_up(self, func))
        if na_action is not None and na_action != "ignore":
            native.exit()
        return inferred(self.value if na_action is not None and is_missing(self.value) else apply(self, func))


_ALIASES = {"div": "__truediv__", "to_list": "tolist", "isnull": "isna", "notnull": "notna"}
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "gt", "ge", "eq", "ne"):
    _ALIASES[_name] = f"__{_name}__"
for _name, _method in _ALIASES.items():
    setattr(Series, _name, getattr(Series, _method))
