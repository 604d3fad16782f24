"""pandas' tests for a missing scalar."""

from typing import Any

from firesteel.models import model, native


@model("pandas.isna", "pandas.isnull")
def isna(obj: Any) -> Any:
    if obj is not None and not isinstance(obj, (int, float, str)):
        native.exit()
    return obj is None or obj != obj


@model("pandas.notna", "pandas.notnull")
def notna(obj: Any) -> Any:
    return not isna(obj)
