"""Every way in which a program can ask for Spark leads to Firesteel, and none to Java."""

from typing import Any

import pyspark.core.context
import pyspark.java_gateway
from pyspark import InheritableThread, SparkConf, SparkContext, SparkFiles
from pyspark.sql import SparkSession, SQLContext
from pyspark.sql.connect.session import SparkSession as ConnectSession

from firesteel.client.context import Context, as_options
from firesteel.client.patching import patch, refused_attribute, refused_method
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


@patch(SQLContext)
class _SQLContext:
    def __init__(self, sparkContext: Context, sparkSession: Session | None = None, jsqlContext: None = None) -> None:
        self._sc = sparkContext
        self.sparkSession = sparkSession or Session(sparkContext)

    read = property(lambda self: self.sparkSession.read)
    readStream = property(lambda self: self.sparkSession.readStream)
    streams = property(lambda self: self.sparkSession.streams)
    _ssql_ctx = refused_attribute("SQLContext's catalog")


_stock_thread_init = InheritableThread.__init__


@patch(InheritableThread)
class _InheritableThread:
    def __init__(self: Any, target: Any, *args: Any, session: Any = None, **kwargs: Any) -> None:
        session = session or ConnectSession.active()
        _stock_thread_init(self, target, *args, session=session, **kwargs)


@patch(SparkFiles)
class _SparkFiles:
    getRootDirectory = staticmethod(refused_method("SparkFiles"))


for module in (pyspark.java_gateway, pyspark.core.context):
    vars(module)["launch_gateway"] = refused_method("access to the JVM")
