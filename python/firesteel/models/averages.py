"""The functions of statistics that need no exact arithmetic."""

import math
from typing import Any

from firesteel.models import model, native


@model("statistics.fmean")
def fmean(data: Any) -> Any:
    values = _some(data)
    return math.fsum(values) / len(values)


@model("statistics.median")
def median(data: Any) -> Any:
    values = sorted(_some(data))
    middle = len(values) // 2
    return values[middle] if len(values) % 2 else (values[middle - 1] + values[middle]) / 2


def _some(data: Any) -> list[Any]:
    values = list(data)
    if not values:
        native.exit()
    return values
