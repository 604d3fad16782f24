"""numpy's reductions of a list of numbers."""

import bisect
import math
from typing import Any

from firesteel.models import model, native
from firesteel.models.scalars import Scalar


@model("numpy.sum")
def total(a: Any) -> Scalar:
    return Scalar(native.pairwise_sum(native.plain_floats(a)))


@model("numpy.mean", "numpy.average")
def mean(a: Any) -> Scalar:
    return Scalar(native.pairwise_sum(native.plain_floats(a)) / len(a), True)


@model("numpy.var")
def variance(a: Any, *, ddof: int = 0) -> Scalar:
    centre = mean(a).number
    if len(a) <= ddof:
        native.exit()
    return Scalar(native.pairwise_sum([(x - centre) * (x - centre) for x in a]) / (len(a) - ddof), True)


@model("numpy.std")
def deviation(a: Any, *, ddof: int = 0) -> Scalar:
    return Scalar(math.sqrt(variance(a, ddof=ddof).number), True)


@model("numpy.min", "numpy.amin")
def smallest(a: Any) -> Scalar:
    return Scalar(min(native.plain_floats(a)))


@model("numpy.max", "numpy.amax")
def largest(a: Any) -> Scalar:
    return Scalar(max(native.plain_floats(a)))


@model("numpy.argmin")
def place_of_smallest(a: Any) -> Scalar:
    return Scalar(a.index(smallest(a).number))


@model("numpy.argmax")
def place_of_largest(a: Any) -> Scalar:
    return Scalar(a.index(largest(a).number))


@model("numpy.median")
def median(a: Any) -> Scalar:
    values = sorted(native.plain_floats(a))
    return Scalar((values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2, True)


@model("numpy.percentile")
def percentile(a: Any, q: Any) -> Scalar:
    if not isinstance(q, (int, float)):
        native.exit()
    return quantile(a, q / 100)


@model("numpy.quantile")
def quantile(a: Any, q: Any) -> Scalar:
    values = sorted(native.plain_floats(a))
    if not isinstance(q, float) or not 0 <= q <= 1:
        native.exit()
    place = (len(values) - 1) * q
    low, high, share = values[int(place)], values[math.ceil(place)], place - int(place)
    return Scalar(low + (high - low) * share if share < 0.5 else high - (high - low) * (1 - share))


@model("numpy.digitize")
def digitize(x: Any, bins: Any, right: bool = False) -> Scalar:
    edges, (value,) = native.plain_floats(bins), native.plain_floats([x])
    if edges != sorted(edges):
        native.exit()
    return Scalar(bisect.bisect_left(edges, value) if right else bisect.bisect_right(edges, value))
