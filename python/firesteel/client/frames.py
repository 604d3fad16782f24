"""Where the Connect client's DataFrame differs from classic PySpark's."""

from typing import Any, cast

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkAttributeError
from pyspark.sql import Column, Row
from pyspark.sql.connect import functions
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.group import GroupedData
from pyspark.sql.connect.plan import LogicalPlan, NAFill
from pyspark.sql.connect.readwriter import DataFrameWriter
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.pandas.conversion import PandasConversionMixin
from pyspark.sql.types import StructType

from firesteel.client.errors import AnalysisException, unsupported_attribute
from firesteel.client.handles import Handle, analyzed
from firesteel.client.patching import patch, refused_attribute, refused_method
from firesteel.client.scala import map_order

_NOT_BUILT = {
    "_jdf": "access to the JVM (DataFrame._jdf)",
    "rdd": "RDDs (DataFrame.rdd)",
    "writeStream": "streaming (DataFrame.writeStream)",
}

_stock_init = DataFrame.__init__
_stock_getitem = DataFrame.__getitem__
_stock_persist = DataFrame.persist
_stock_unpersist = DataFrame.unpersist
_stock_fillna = DataFrame.fillna
_stock_to = DataFrame.to
_stock_agg = GroupedData.agg


@patch(DataFrame)
class _DataFrame(DataFrame):
    def __init__(self, plan: LogicalPlan, session: Any) -> None:
        _stock_init(self, analyzed(plan, session.client), session)
        self._storage_level = StorageLevel.NONE

    @property
    def columns(self) -> list[str]:
        return self._plan.frame.column_names() if isinstance(self._plan, Handle) else self._schema.fieldNames()

    def __getattr__(self, name: str) -> Column:
        if name in _NOT_BUILT:
            raise unsupported_attribute(_NOT_BUILT[name])
        if name.startswith("__") or name not in self.columns:
            raise PySparkAttributeError(errorClass="ATTRIBUTE_NOT_SUPPORTED", messageParameters={"attr_name": name})
        return cast(Column, self[name])

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, int):
            item = "`{}`".format(self.columns[item].replace("`", "``"))
        result = _stock_getitem(self, item)
        if isinstance(item, str) and isinstance(self._plan, Handle) and ("." in item or self.columns.count(item) != 1):
            self.select(item)  # Raises if there is no such column.
        return result

    def collect(self) -> list[Row]:
        table, schema = self._to_table()
        return ArrowTableToRowsConversion.convert(table, cast(StructType, schema), binary_as_bytes=True)

    def isEmpty(self) -> bool:  # type: ignore[override]
        """The stock one keeps its answer, and the DataFrame, for ever."""
        return not self.select().take(1)

    def to(self, schema: StructType) -> Any:
        result: Any = _stock_to(self, schema)
        result._cached_schema = None
        return result

    def fillna(self, value: Any, subset: Any = None) -> Any:
        if isinstance(value, dict) and len(value) == 1:
            [(name, filler)] = value.items()
            if isinstance(name, str) and isinstance(filler, bool | int | float | str):
                # Sent once, it would be taken for a bare value, which fills only columns of its own kind.
                return DataFrame(NAFill(self._plan, [name, name], [filler, filler]), self._session)
        return _stock_fillna(self, value, subset)

    def agg(self, *exprs: Any) -> Any:
        return self.groupBy().agg(*exprs)

    def _to_pandas(self, **kwargs: Any) -> Any:
        return PandasConversionMixin._to_pandas(cast(Any, self), **kwargs)

    def _collect_as_arrow(self, **_: Any) -> list[pa.RecordBatch]:
        return list(self._to_table()[0].to_batches())

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER) -> Any:
        _stock_persist(self, storageLevel)
        self._storage_level = storageLevel
        return self

    def unpersist(self, blocking: bool = False) -> Any:
        _stock_unpersist(self, blocking)
        self._storage_level = StorageLevel.NONE
        return self

    @property
    def storageLevel(self) -> StorageLevel:
        return self._storage_level

    rdd = refused_attribute(_NOT_BUILT["rdd"])
    writeStream = refused_attribute(_NOT_BUILT["writeStream"])
    toJSON = refused_method("RDDs (DataFrame.toJSON)")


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


@patch(DataFrameWriter)
class _DataFrameWriter(DataFrameWriter):
    def mode(self, saveMode: str | None) -> DataFrameWriter:
        if saveMode is None:
            return self
        modes = ["append", "overwrite", "ignore", "error", "errorifexists", "default"]
        if saveMode.lower() not in modes:
            valid = ", ".join(f'"{mode}"' for mode in modes)
            text = f'The specified save mode "{saveMode}" is invalid. Valid save modes include {valid}.'
            raise AnalysisException(f"[INVALID_SAVE_MODE] {text}", "INVALID_SAVE_MODE")
        self._write.mode = saveMode if saveMode.lower() in modes[:3] else "error"
        return self
