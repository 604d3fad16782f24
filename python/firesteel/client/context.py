"""SparkContext as a handle: its settings, its name and its life span."""

from __future__ import annotations

import atexit
import getpass
import inspect
import sys
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError, PySparkValueError
from pyspark.sql.utils import to_str

from firesteel.client import default_options
from firesteel.client.errors import IllegalArgumentException, unsupported
from firesteel.client.patching import refused_attribute, refused_method
from firesteel.loader import native

if TYPE_CHECKING:
    from firesteel.client.session import SparkSession

_LOG_LEVELS = ["ALL", "DEBUG", "ERROR", "WARN", "INFO", "OFF", "FATAL", "TRACE"]


def as_options(conf: Mapping[str, object] | SparkConf) -> dict[str, str]:
    pairs = conf.getAll() if isinstance(conf, SparkConf) else conf.items()
    return {key: text for key, value in pairs if (text := to_str(value)) is not None}


class Context(SparkContext):
    lock: ClassVar[threading.RLock] = threading.RLock()
    # `firesteel.session` may start several. The last is the active one.
    running: ClassVar[list[Context]] = []

    options: dict[str, str]
    sessions: list[SparkSession]
    _parallelism: int
    _started_ms: int

    def __new__(
        cls,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        *,
        conf: SparkConf | None = None,
        **others: Any,
    ) -> Context:
        if given := [name for name, value in others.items() if value]:
            raise unsupported(f"SparkContext({given[0]}=...)")
        with cls.lock:
            if cls.running:
                raise PySparkValueError(f"Cannot run multiple SparkContexts at once; existing {cls.running[-1]!r}")
            return cls.start(as_options(conf or {}) | as_options({"spark.master": master, "spark.app.name": appName}))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """`start` has done the work."""

    @classmethod
    def start(cls, options: dict[str, str]) -> Context:
        options = default_options | options
        context = object.__new__(cls)
        context._parallelism = native.default_parallelism(options)  # Checks the settings, too.
        context._started_ms = time.time_ns() // 1_000_000
        identity = {"spark.app.id": f"local-{context._started_ms}", "spark.app.name": "pyspark-shell"}
        context.options = identity | {"spark.master": "local[*]"} | options
        context.master = context.options["spark.master"]
        context.appName = context.options["spark.app.name"]
        context.pythonVer = "{}.{}".format(*sys.version_info)
        context.sessions = []
        with cls.lock:
            cls.running.append(context)
            SparkContext._active_spark_context = context
        return context

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> Context:
        with cls.lock:
            return cls.running[-1] if cls.running else cls.start(as_options(conf or {}))

    def stop(self) -> None:
        with self.lock:
            if self not in self.running:
                return
            self.running.remove(self)
            for session in self.sessions:
                session.close()
            self.sessions.clear()
            active = SparkContext._active_spark_context = self.running[-1] if self.running else None
            if active is not None and active.sessions:
                active.sessions[0].activate()

    def require_running(self) -> None:
        if self not in self.running:
            raise PySparkRuntimeError(errorClass="SESSION_OR_CONTEXT_NOT_EXISTS", messageParameters={})

    def getConf(self) -> SparkConf:
        return SparkConf().setAll(list(self.options.items()))

    @property
    def _conf(self) -> SparkConf:  # type: ignore[override]
        return self.getConf()

    def setLogLevel(self, logLevel: str) -> None:
        """Firesteel writes no log, so this only checks the level."""
        if logLevel.upper() not in _LOG_LEVELS:
            text = f"requirement failed: Supplied level {logLevel} did not match one of: {','.join(_LOG_LEVELS)}"
            raise IllegalArgumentException(text, "")

    def setJobDescription(self, value: str) -> None:
        """Only Spark's web UI would show it."""

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        """Only Spark's web UI would show it, as cancelJobGroup is refused."""

    def sparkUser(self) -> str:
        return getpass.getuser()

    @property
    def version(self) -> str:
        return pyspark.__version__

    @property
    def applicationId(self) -> str:
        return self.options["spark.app.id"]

    @property
    def startTime(self) -> int:
        return self._started_ms

    @property
    def uiWebUrl(self) -> None:
        return None

    @property
    def defaultParallelism(self) -> int:
        return self._parallelism

    @property
    def defaultMinPartitions(self) -> int:
        return min(self._parallelism, 2)

    def _repr_html_(self) -> None:  # type: ignore[override]
        return None


@atexit.register
def _stop_all() -> None:
    for context in Context.running[::-1]:
        context.stop()


def _refuse_the_rest() -> None:
    for name in ("_jvm", "_jsc", "_gateway"):
        setattr(Context, name, refused_attribute(f"access to the JVM (SparkContext.{name})"))
    for name, member in inspect.getmembers_static(SparkContext, lambda member: hasattr(member, "__get__")):
        if not name.startswith("_") and name not in vars(Context):
            refuse = refused_attribute if isinstance(member, property) else refused_method
            setattr(Context, name, refuse(f"SparkContext.{name}"))


_refuse_the_rest()
