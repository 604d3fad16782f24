"""Where the Connect client's DataFrame differs from classic PySpark's."""

import collections
import functools
from collections.abc import Callable, Iterator
from typing import Any, cast

import pyarrow as pa
from pyspark import StorageLevel
from pyspark._globals import _NoValue
from pyspark.errors import PySparkAttributeError
from pyspark.sql import Column, Row, SQLContext
from pyspark.sql.connect import functions
from pyspark.sql.connect.catalog import Catalog
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import CachedRemoteRelation, Checkpoint, LogicalPlan, NAFill, RemoveRemoteCachedRelation
from pyspark.sql.connect.readwriter import DataFrameWriter
from pyspark.sql.pandas.conversion import PandasConversionMixin
from pyspark.sql.types import StructType

from firesteel.client.channel import Client
from firesteel.client.errors import AnalysisException, SparkException
from firesteel.client.handles import Handle, analyzed
from firesteel.client.jvm import attribute_needing_jvm, needs_jvm
from firesteel.client.local_data import table_to_rows
from firesteel.client.patching import patch
from firesteel.worker.rows import visit_each, visit_partition

_NEED_JVM = {
    "_jdf": "DataFrame._jdf",
    "writeStream": "streaming (DataFrame.writeStream)",
}

_stock_init = DataFrame.__init__
_stock_getitem = DataFrame.__getitem__
_stock_persist = DataFrame.persist
_stock_unpersist = DataFrame.unpersist
_stock_fillna = DataFrame.fillna
_stock_dropna = DataFrame.dropna
_stock_replace = DataFrame.replace
_stock_to = DataFrame.to
_stock_input_files = DataFrame.inputFiles
_stock_save = DataFrameWriter.save
_stock_create_table = Catalog.createTable


@patch(DataFrame)
class _DataFrame(DataFrame):
    def __init__(self, plan: LogicalPlan, session: Any) -> None:
        _stock_init(self, analyzed(plan, session.client), session)
        self._is_cached = False

    @property
    def columns(self) -> list[str]:
        return self._plan.frame.column_names() if isinstance(self._plan, Handle) else self._schema.fieldNames()

    def __getattr__(self, name: str) -> Column:
        if name in _NEED_JVM:
            raise needs_jvm(_NEED_JVM[name])
        if name.startswith("__") or (count := self.columns.count(name)) == 0:
            raise PySparkAttributeError(errorClass="ATTRIBUTE_NOT_SUPPORTED", messageParameters={"attr_name": name})
        return self._col(name) if count == 1 and "." not in name else cast(Column, self[name])

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, int):
            item = "`{}`".format(self.columns[item].replace("`", "``"))
        result = _stock_getitem(self, item)
        if isinstance(item, str) and isinstance(self._plan, Handle) and ("." in item or self.columns.count(item) != 1):
            self.select(item)  # Raises if there is no such column.
        return result

    def collect(self) -> list[Row]:
        table, schema = self._to_table()
        return table_to_rows(table, cast(StructType, schema))

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Row]:
        client = self._session.client
        for part in client.to_table_as_iterator(self._plan.to_proto(client), self._plan.observations):
            if isinstance(part, pa.Table):
                yield from table_to_rows(part, self._schema)

    def foreach(self, f: Callable[[Row], None]) -> None:
        self.foreachPartition(functools.partial(visit_each, f))

    def foreachPartition(self, f: Callable[[Iterator[Row]], None]) -> None:
        self.mapInArrow(functools.partial(visit_partition, f, self.schema), StructType()).collect()

    def isLocal(self) -> bool:  # type: ignore[override]
        return isinstance(self._plan, Handle) and self._plan.is_local

    @property
    def sql_ctx(self) -> SQLContext:
        return SQLContext(self._session.sparkContext, cast(Any, self._session))

    @property
    def _sc(self) -> Any:  # type: ignore[override]
        return self._session.sparkContext

    def isEmpty(self) -> bool:  # type: ignore[override]
        """The stock one keeps its answer, and the DataFrame, for ever."""
        return not self.select().take(1)

    def inputFiles(self) -> list[str]:  # type: ignore[override]
        return list(_stock_input_files(self))

    def to(self, schema: StructType) -> Any:
        result: Any = _stock_to(self, schema)
        result._cached_schema = None
        return result

    # In a message, an empty subset would mean all columns.

    def dropna(self, how: str = "any", thresh: int | None = None, subset: Any = None) -> Any:
        if subset in ([], ()):
            needed = int(how == "all") if thresh is None else thresh
            return self.filter(functions.lit(needed <= 0))
        return _stock_dropna(self, how, thresh, subset)

    def replace(self, to_replace: Any, value: Any = _NoValue, subset: Any = None) -> Any:
        return self if subset in ([], ()) else _stock_replace(self, to_replace, value, subset)

    def fillna(self, value: Any, subset: Any = None) -> Any:
        if (not value) if isinstance(value, dict) else subset in ([], ()):
            return self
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
        self._is_cached = True
        return self

    def unpersist(self, blocking: bool = False) -> Any:
        _stock_unpersist(self, blocking)
        self._is_cached = False
        return self

    @property
    def is_cached(self) -> bool:  # type: ignore[override]
        return self._is_cached

    def checkpoint(self, eager: bool = True) -> Any:
        if self._session.sparkContext.getCheckpointDir() is None:
            raise SparkException("Checkpoint directory has not been set in the SparkContext", "")
        return self.localCheckpoint(eager)

    def localCheckpoint(self, eager: bool = True, storageLevel: StorageLevel | None = None) -> Any:
        """The stock one asserts that its result has no handle, and gives it to the active session."""
        client = cast(Client, self._session.client)
        relation_id = client.checkpoint(Checkpoint(self._plan, True, eager, storageLevel).command(client))
        return self._session._create_remote_dataframe(relation_id)

    writeStream = attribute_needing_jvm(_NEED_JVM["writeStream"])


@patch(CachedRemoteRelation)
class _CachedRemoteRelation(CachedRemoteRelation):
    def __del__(self) -> None:
        """The stock one calls gRPC by another road."""
        client = self._spark_session.client
        if not client.is_closed:
            client.execute_command(RemoveRemoteCachedRelation(self).command(client))


@patch(Catalog)
class _Catalog(Catalog):
    def createTable(self, tableName: str, *args: Any, **kwargs: Any) -> Any:
        """The stock one gives a DataFrame that would create the table again."""
        _stock_create_table(self, tableName, *args, **kwargs)
        return self._sparkSession.table(tableName)


@patch(DataFrameWriter)
class _DataFrameWriter(DataFrameWriter):
    def save(self, path: str | None = None, format: str | None = None, *args: Any, **kwargs: Any) -> None:
        if (format or self._write.source or "").lower() != "noop":
            return _stock_save(self, path, format, *args, **kwargs)
        client = self._spark.client
        collections.deque(client.to_table_as_iterator(self._df.to_proto(client), self._df.observations), maxlen=0)
        return None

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
