"""A SparkSession that is the Connect client's in what it does, and classic's in its type and in createDataFrame."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, NoReturn

import pyarrow as pa
import pyspark
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession as ClassicSession
from pyspark.sql.connect.conf import RuntimeConf
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import LocalRelation
from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.pandas.conversion import SparkConversionMixin
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import DataType, StructType

from firesteel.client import local_data, rdd_frames
from firesteel.client.channel import Client
from firesteel.client.context import Context
from firesteel.client.errors import wrong_type
from firesteel.client.jvm import JavaContext, needs_jvm
from firesteel.client.patching import refused_method
from firesteel.worker.rows import checked_rows

_WAREHOUSE = "spark.sql.warehouse.dir"
_NEED_JVM = {
    "_jvm": "SparkSession._jvm",
    "_jsparkSession": "SparkSession._jsparkSession",
    "readStream": "streaming (SparkSession.readStream)",
    "streams": "streaming (SparkSession.streams)",
}


_classic_inference = ClassicSession._inferSchemaFromList


def _is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module: if nobody has, `value` cannot be of its class."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


class _ClassicConf:
    """What classic PySpark's conversions to and from pandas ask of the JVM."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def getConfs(self, keys: list[str]) -> list[str]:
        values = {key: str(value) for key, value in self._client.get_config_dict(*keys).items()}
        for key in values.keys() & {"spark.sql.execution.arrow.pyspark.enabled"}:
            (older_name,) = self._client.get_configs("spark.sql.execution.arrow.enabled")
            values[key] = str(*self._client.get_config_with_defaults((key, older_name)))
        return [values[key].lower() if values[key].lower() in ("true", "false") else values[key] for key in keys]


class SparkSession(ClassicSession, ConnectSession):  # type: ignore[misc]
    _client: Client
    _sc: Context

    def __new__(
        cls, sparkContext: Context, jsparkSession: None = None, options: Mapping[str, str] = {}
    ) -> SparkSession:
        """The context's first session, with `options` applied."""
        with Context.lock:
            sparkContext.require_running()
            session = sparkContext.sessions[0] if sparkContext.sessions else cls.start(sparkContext)
        session.configure(options)
        return session

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """`open` has done the work."""

    @classmethod
    def open(cls, context: Context) -> SparkSession:
        session = object.__new__(cls)
        session._sc = context
        session._client = Client(context)
        session._session_id = session._client._session_id
        context.sessions.append(session)
        return session

    @classmethod
    def start(cls, context: Context) -> SparkSession:
        session = cls.open(context)
        session.activate()
        session._share_warehouse()
        return session

    def configure(self, options: Mapping[str, str]) -> None:
        RuntimeConf(self._client)._set_all(dict(options), silent=False)
        if _WAREHOUSE in options:
            self._share_warehouse()

    def _share_warehouse(self) -> None:
        """As in Spark, the context and its later sessions get the folder, made absolute."""
        self._sc.options[_WAREHOUSE] = str(*self._client.get_configs(_WAREHOUSE))

    def activate(self) -> None:
        ConnectSession._default_session = ConnectSession._active_session.session = self
        ClassicSession._instantiatedSession = ClassicSession._activeSession = self

    def close(self) -> None:
        self._client.close()

    def stop(self) -> None:
        self._sc.stop()

    def __del__(self) -> None:
        """The context closes its sessions."""

    def newSession(self) -> SparkSession:
        self._sc.require_running()
        return self.open(self._sc)

    @property
    def sparkContext(self) -> Context:
        return self._sc

    @property
    def _jsc(self) -> JavaContext | None:
        return self._sc._jsc

    @property
    def version(self) -> str:
        return pyspark.__version__

    def __getattr__(self, name: str) -> Any:
        if name in _NEED_JVM:
            raise needs_jvm(_NEED_JVM[name])
        raise AttributeError(f"'SparkSession' object has no attribute '{name}'")

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(errorClass="CONTEXT_ONLY_VALID_ON_DRIVER", messageParameters={})

    def _repr_html_(self) -> None:  # type: ignore[override]
        return None

    readStream = property(lambda self: self.__getattr__("readStream"))
    streams = property(lambda self: self.__getattr__("streams"))
    cloneSession = refused_method("SparkSession.cloneSession")

    def createDataFrame(  # type: ignore[override]
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> Any:
        if isinstance(schema, str):
            schema = self._parse_ddl(schema)
        if isinstance(data, pyspark.RDD):
            return rdd_frames.to_frame(self, data, schema, samplingRatio, verifySchema)
        if _is_instance(data, "pandas", "DataFrame"):
            from_pandas: Any = SparkConversionMixin.createDataFrame
            return from_pandas(self, data, schema, samplingRatio, verifySchema)
        if isinstance(data, pa.Table) and data.num_rows == 0 and not isinstance(schema, DataType):
            schema = from_arrow_schema(data.rename_columns(schema or data.column_names).schema)
        if isinstance(data, pa.Table | DataFrame) or _is_instance(data, "numpy", "ndarray"):
            return ConnectSession.createDataFrame(self, data, schema)
        return self._create_dataframe(data, schema, samplingRatio, verifySchema)

    # The rest is called by the two stock versions of createDataFrame.

    @property
    def _jconf(self) -> _ClassicConf:
        return _ClassicConf(self._client)

    def _create_from_pandas_with_arrow(self, pdf: Any, schema: Any, *settings: Any) -> Any:
        named = pdf.iloc[:, : len(schema)] if isinstance(schema, list | tuple | StructType) else pdf
        df: Any = ConnectSession.createDataFrame(self, named, schema)
        df._plan.is_local = True  # The stock method has put a renaming on top.
        return df

    def _cache_local_relation(self, local_relation: LocalRelation, *limits: int) -> LocalRelation:  # type: ignore[override]
        return local_relation

    def _create_dataframe(self, data: Any, schema: Any, samplingRatio: Any, verifySchema: bool) -> Any:
        rows = list(data)
        if isinstance(schema, DataType):
            rows, struct = checked_rows(rows, schema, verifySchema)
            table = local_data.rows_to_table(rows, struct)
        elif schema is None or isinstance(schema, list | tuple):
            names = None if schema is None else list(schema)
            inferred = _classic_inference(self, list(local_data.distinct_shapes(rows)), names)
            table = local_data.rows_to_table(rows, inferred)
            struct = local_data.renamed(inferred, schema or [])
        else:
            raise wrong_type("schema", schema, "list, None or StructType")
        return DataFrame(local_data.ListRelation(table, struct.json()), self)
