"""Columns of any depth.

The stock client walks an expression by recursion and nests it in one message, so a sum of fifty columns passes the
depth limit of protobuf. Here each expression is measured once, when it is made, and every few levels it is packed into
bytes, which nothing has to descend into again.
"""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspark.errors.utils
import pyspark.sql.connect.column
from pyspark.sql.connect import proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.expressions import Expression, SortOrder, SubqueryExpression
from pyspark.sql.connect.functions import lit
from pyspark.sql.connect.plan import LogicalPlan

from firesteel.client.errors import AnalysisException, wrong_type
from firesteel.client.jvm import needs_jvm
from firesteel.client.patching import patch

_LEVELS_PER_PACK = 12
_MAX_NODES = 5_000_000


class _Shape(NamedTuple):
    levels: int  # above the packed parts
    nodes: int  # counting a shared one each time
    subqueries: tuple[LogicalPlan, ...]


_LEAF = _Shape(1, 1, ())


class _Packed(NamedTuple):
    """Takes the place of an expression's `to_plan`."""

    serialized: bytes

    def __call__(self, client: object) -> proto.Expression:
        expression = proto.Expression()
        expression.extension.type_url = "type.googleapis.com/spark.connect.Expression"
        expression.extension.value = self.serialized
        return expression


def _measure(expression: Any) -> _Shape:
    known: _Shape | None = vars(expression).get("_shape")
    if known is not None:
        return known
    levels, nodes, subqueries = _LEAF
    children = expression.children
    if isinstance(expression, SubqueryExpression):
        subqueries, children = (expression._plan,), expression._in_subquery_values
    for child in map(_measure, children):
        levels = max(levels, child.levels + 1)
        nodes += child.nodes
        subqueries += child.subqueries
    if nodes > _MAX_NODES:
        raise AnalysisException(f"[FIRESTEEL_LIMIT] A column may have at most {_MAX_NODES:,} parts.", "FIRESTEEL_LIMIT")
    if levels > _LEVELS_PER_PACK and not isinstance(expression, SortOrder):  # Its message is taken apart by its user.
        expression.to_plan = _Packed(expression.to_plan(None).SerializeToString())
        levels = 1
    expression._shape = shape = _Shape(levels, nodes, subqueries)
    return shape


class _OuterReference(Expression):
    """A column of an enclosing query. A DataFrame that uses one cannot be analysed until it is placed in that query."""

    def __init__(self, column: Expression) -> None:
        super().__init__()
        self._column = column

    @property
    def children(self) -> Sequence[Expression]:
        return [self._column]

    def to_plan(self, session: Any) -> proto.Expression:
        expression = self._column.to_plan(session)
        expression.common.origin.python_origin.fragment = _OUTER_MARK
        return expression

    def __repr__(self) -> str:
        return f"lazy({self._column!r})"


_OUTER_MARK = "firesteel:Column.outer"


def has_outer_reference(serialized_relation: bytes) -> bool:
    return _OUTER_MARK.encode() in serialized_relation


_stock_init = Column.__init__
_stock_getattr = Column.__getattr__


@patch(Column)
class _Column(Column):
    def __init__(self, expr: Expression) -> None:
        _stock_init(self, expr)
        _measure(expr)

    def __getattr__(self, item: Any) -> Any:
        if item == "_jc":
            raise needs_jvm("Column._jc")
        return _stock_getattr(self, item)

    def __eq__(self, other: object) -> Any:
        return _operator("==", self, other)

    def outer(self) -> Column:
        return Column(_OuterReference(self._expr))


@patch(LogicalPlan)
class _LogicalPlan:
    @staticmethod
    def _collect_references(columns: Sequence[Any]) -> list[LogicalPlan]:
        return [plan for column in columns for plan in _measure(_expression_of(column)).subqueries]


def _expression_of(column: object) -> Expression:
    expression = column._expr if isinstance(column, Column) else column
    if not isinstance(expression, Expression):
        raise wrong_type("col", column, "Column or str")
    return expression


_stock_operator = pyspark.sql.connect.column._bin_op


def _operator(name: str, column: Any, other: Any, reverse: bool = False) -> Any:
    """Classic PySpark takes any literal as the other operand, and a NumPy number as Python's."""
    if not isinstance(other, Column):
        other = lit(other.item() if isinstance(other, np.generic) else other)
    return _stock_operator(name, column, other, reverse)


vars(pyspark.sql.connect.column)["_bin_op"] = _operator

# Otherwise every operator walks the stack to note its line, which only the JVM's errors would show.
pyspark.errors.utils._enable_debugging_cache = False  # type: ignore[assignment]
# The advice is about clusters, and classic PySpark does not raise it as a warning.
warnings.filterwarnings("ignore", "WARN WindowExpression: No Partition Defined")
