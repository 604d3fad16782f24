"""Where the Connect client's GroupedData differs from classic PySpark's."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Column
from pyspark.sql.connect import functions
from pyspark.sql.connect.group import GroupedData
from pyspark.sql.types import NumericType

from firesteel.client.errors import AnalysisException, unsupported
from firesteel.client.patching import patch
from firesteel.client.scala import map_order

_stock_agg = GroupedData.agg
_stock_numeric_agg = GroupedData._numeric_agg
_stock_pivot = GroupedData.pivot


def _named_aggregate(column: str, function: str) -> Column:
    name = function.lower()
    name = {"average": "avg", "mean": "avg", "std": "stddev", "size": "count"}.get(name, name)
    if name == "count":
        return functions.count(functions.col(column))
    return functions.call_function(name, column)


@patch(GroupedData)
class _GroupedData(GroupedData):
    def agg(self, *exprs: Any) -> Any:
        if len(exprs) == 1 and isinstance(functions_by_column := exprs[0], dict) and functions_by_column:
            exprs = tuple(_named_aggregate(name, functions_by_column[name]) for name in map_order(functions_by_column))
        return _stock_agg(self, *exprs)

    def _numeric_agg(self, function: str, cols: Sequence[str]) -> Any:
        """The stock one finds a column only by its exact name."""
        if not cols:
            return _stock_numeric_agg(self, function, cols)
        for name, field in zip(cols, self._df.select(*cols).schema, strict=False):
            if not isinstance(field.dataType, NumericType):
                text = "is not a numeric column. Aggregation function can only be applied on a numeric column."
                raise AnalysisException(f'"{name}" {text}', "")
        return _stock_agg(self, *(functions.call_function(function, name) for name in cols))

    def pivot(self, pivot_col: str, values: Any = None) -> GroupedData:
        """The stock one takes only a list of numbers and strings, and no null."""
        pivoted = _stock_pivot(self, pivot_col)
        if values is not None:
            pivoted._pivot_values = [functions.lit(value) for value in values]
            if not pivoted._pivot_values:
                raise unsupported("a pivot on an empty list of values")
        return pivoted
