"""numpy's scalars, and its functions of one number. A scalar may only become a float, an int or a bool.

Where numpy would warn, as of an overflow or a division by zero, the row exits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from firesteel import numpy_loops
from firesteel.models import model, native


class Flag(NamedTuple):
    holds: bool

    def __bool__(self) -> bool:
        return self.holds


class Scalar(NamedTuple):
    number: Any
    is_float64: bool = False  # else it may be an int64, whatever `number` is

    def __float__(self) -> float:
        return float(self.number)

    def __int__(self) -> int:
        return int(self.number)

    def __bool__(self) -> bool:
        return bool(self.number)

    def __round__(self, ndigits: Any = None) -> Any:
        return round(self.number) if ndigits is None else _rounded(self, ndigits)

    def __neg__(self) -> "Scalar":
        return Scalar(-_float64(self), True)

    def __abs__(self) -> "Scalar":
        return Scalar(abs(_float64(self)), True)

    def __add__(self, other: Any) -> Any:
        return _real(operator.add, _float64(self), _operand(other))

    def __radd__(self, other: Any) -> Any:
        return _real(operator.add, _operand(other), _float64(self))

    def __sub__(self, other: Any) -> Any:
        return _real(operator.sub, _float64(self), _operand(other))

    def __rsub__(self, other: Any) -> Any:
        return _real(operator.sub, _operand(other), _float64(self))

    def __mul__(self, other: Any) -> Any:
        return _real(operator.mul, _float64(self), _operand(other))

    def __rmul__(self, other: Any) -> Any:
        return _real(operator.mul, _operand(other), _float64(self))

    def __truediv__(self, other: Any) -> Any:
        return _real(operator.truediv, _float64(self), _operand(other))

    def __rtruediv__(self, other: Any) -> Any:
        return _real(operator.truediv, _operand(other), _float64(self))

    def __pow__(self, other: Any) -> Any:
        return _real(operator.pow, _float64(self), _operand(other))

    def __lt__(self, other: Any) -> Any:
        return Flag(_float64(self) < _operand(other))

    def __le__(self, other: Any) -> Any:
        return Flag(_float64(self) <= _operand(other))

    def __gt__(self, other: Any) -> Any:
        return Flag(_float64(self) > _operand(other))

    def __ge__(self, other: Any) -> Any:
        return Flag(_float64(self) >= _operand(other))

    def __eq__(self, other: Any) -> Any:
        return Flag(_float64(self) == _operand(other))

    def __ne__(self, other: Any) -> Any:
        return Flag(_float64(self) != _operand(other))


def _float64(scalar: Scalar) -> Any:
    return scalar.number if scalar.is_float64 else native.exit()


def _operand(x: Any) -> float:
    """As a float64, which is what numpy makes of an int64 too."""
    if isinstance(x, Scalar):
        return float(x.number)
    if isinstance(x, bool) or not isinstance(x, (int, float)):
        native.exit()
    return float(x)


def _real(function: Callable[..., Any], *arguments: float) -> Scalar:
    try:
        result = function(*arguments)
    except (ArithmeticError, ValueError):
        native.exit()
    return Scalar(result if math.isfinite(result) else native.exit(), True)


def _rounded(scalar: Scalar, digits: int) -> Scalar:
    scaled = scalar.number * float(10**digits) if 0 <= digits <= 4 else math.nan
    if not abs(scaled) < 2**53:
        native.exit()
    return Scalar(math.copysign(round(scaled) / 10**digits, scaled), scalar.is_float64)


def _of_same_type(x: Any) -> Scalar:
    """For the functions that give an int64 for an int."""
    if isinstance(x, Scalar):
        return x
    if not abs(_operand(x)) < 2**39:
        native.exit()
    return Scalar(float(x), isinstance(x, float))


@model("numpy.isnan")
def isnan(x: Any, /) -> Flag:
    return Flag(math.isnan(_operand(x)))


@model("numpy.isinf")
def isinf(x: Any, /) -> Flag:
    return Flag(math.isinf(_operand(x)))


@model("numpy.isfinite")
def isfinite(x: Any, /) -> Flag:
    return Flag(math.isfinite(_operand(x)))


@model("numpy.round", "numpy.around")
def around(a: Any, decimals: int = 0) -> Scalar:
    return _rounded(_of_same_type(a), decimals)


def _declare_same_type(function: Callable[[Any], Any], *names: str) -> None:
    @model(*(f"numpy.{name}" for name in names))
    def of_same_type(x: Any, /) -> Scalar:
        scalar = _of_same_type(x)
        return Scalar(function(scalar.number), scalar.is_float64)


def _declare_real(function: Callable[[Any], Any], *names: str) -> None:
    @model(*(f"numpy.{name}" for name in names))
    def real_function(x: Any, /) -> Scalar:
        return _real(function, _operand(x))


def _declare_loop(name: str, number: int) -> None:
    _declare_real(lambda x: native.numpy_loop(number, x), name, name.replace("arc", "a"))


_declare_same_type(abs, "abs", "absolute")
_declare_same_type(lambda x: native.floor(x), "floor")
_declare_same_type(lambda x: native.ceil(x), "ceil")
_declare_real(math.sqrt, "sqrt")
_declare_real(math.radians, "radians", "deg2rad")
_declare_real(math.degrees, "degrees", "rad2deg")
for _name in numpy_loops.UNARY:
    _declare_loop(_name, numpy_loops.NAMES.index(_name))
_ARCTAN2 = numpy_loops.NAMES.index("arctan2")


@model("numpy.arctan2", "numpy.atan2")
def arctan2(y: Any, x: Any, /) -> Scalar:
    return _real(lambda a, b: native.numpy_loop(_ARCTAN2, a, b), _operand(y), _operand(x))
