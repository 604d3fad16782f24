"""Every way in which a program can ask for Spark leads to Firesteel, and none to Java."""

from typing import Any

import pyspark.core.context
import pyspark.java_gateway
from pyspark import SparkConf, SparkContext, SparkFiles
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import HiveContext, SparkSession, SQLContext
from pyspark.sql.connect.session import SparkSession as ConnectSession

from firesteel.client.context import Context, as_options
from firesteel.client.jvm import attribute_needing_jvm, method_needing_jvm
from firesteel.client.patching import patch
from firesteel.client.session import SparkSession as Session


def _context_for(options: dict[str, str]) -> Context:
    return Context.running[-1] if Context.running else Context.start(options)


@patch(SparkSession.Builder, ConnectSession.Builder)
class _Builder:
    _options: dict[str, Any]

    def getOrCreate(self) -> Session:
        options = as_options(self._options)
        with Context.lock:
            return Session(_context_for(options), options=options)

    def create(self) -> Session:
        options = as_options(self._options)
        with Context.lock:
            session = Session.start(_context_for(options))
        session.configure(options)
        return session


@patch(SparkSession)
class _SparkSession:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return Session(*args, **kwargs)


@patch(SparkContext)
class _SparkContext:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return Context(*args, **kwargs)

    @staticmethod
    def getOrCreate(conf: SparkConf | None = None) -> Context:
        return Context.getOrCreate(conf)

    setSystemProperty = staticmethod(Context.setSystemProperty)
    getSystemProperty = staticmethod(Context.getSystemProperty)


_stock_conf_init = SparkConf.__init__


@patch(SparkConf)
class _SparkConf:
    def __init__(self: Any, loadDefaults: bool = True, *args: Any, **kwargs: Any) -> None:
        """Classic PySpark's has the settings that the JVM was launched with, once there is one."""
        _stock_conf_init(self, loadDefaults, *args, **kwargs)
        if loadDefaults and Context.running and self._conf is not None:
            self._conf |= Context.defaults()


@patch(SQLContext, HiveContext)
class _SQLContext:
    sparkSession: Session

    def __init__(self, sparkContext: Context, sparkSession: Session | None = None, jsqlContext: None = None) -> None:
        self._sc = sparkContext
        self.sparkSession = sparkSession or Session(sparkContext)

    @classmethod
    def getOrCreate(cls, sc: Context | None = None) -> Any:
        return cls(sc or Context.getOrCreate())

    def tables(self, dbName: str | None = None) -> Any:
        return self.sparkSession.sql("SHOW TABLES" + (" IN `{}`".format(dbName.replace("`", "``")) if dbName else ""))

    def tableNames(self, dbName: str | None = None) -> list[str]:
        return [table.tableName for table in self.tables(dbName).collect()]

    # Its methods for the cache have the catalog's names.
    _ssql_ctx = property(lambda self: self.sparkSession.catalog)
    _jsc = property(lambda self: self._sc._jsc)
    _jvm = attribute_needing_jvm("SQLContext._jvm")
    read = property(lambda self: self.sparkSession.read)
    readStream = property(lambda self: self.sparkSession.readStream)
    streams = property(lambda self: self.sparkSession.streams)


@patch(SparkFiles)
class _SparkFiles:
    @staticmethod
    def getRootDirectory() -> str:
        if not Context.running:
            raise PySparkRuntimeError(errorClass="SESSION_OR_CONTEXT_NOT_EXISTS", messageParameters={})
        return Context.running[-1].added.root


for module in (pyspark.java_gateway, pyspark.core.context):
    vars(module)["launch_gateway"] = method_needing_jvm("launching Spark's gateway")
