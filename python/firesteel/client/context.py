"""A SparkContext: its settings and its life span, and what it shares with the workers."""

from __future__ import annotations

import atexit
import getpass
import itertools
import os
import re
import sys
import threading
import time
import uuid
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.accumulators import COMPLEX_ACCUMULATOR_PARAM, FLOAT_ACCUMULATOR_PARAM, INT_ACCUMULATOR_PARAM
from pyspark.errors import PySparkRuntimeError
from pyspark.serializers import AutoBatchedSerializer, BatchedSerializer, CPickleSerializer
from pyspark.sql import SparkSession as ClassicSession
from pyspark.sql.utils import to_str

from firesteel.client import default_options, launch_options, spare_workers
from firesteel.client.added_files import AddedFiles
from firesteel.client.errors import IllegalArgumentException
from firesteel.client.jobs import JobControl, Jobs
from firesteel.client.jvm import JavaContext, attribute_needing_jvm, method_needing_jvm, needs_jvm
from firesteel.client.patching import refused_method
from firesteel.client.rdd_sources import RddSources
from firesteel.client.shared_variables import Accumulator, Broadcast, Updates
from firesteel.loader import native
from firesteel.worker.task_context import FILES_VARIABLE

if TYPE_CHECKING:
    from firesteel.client.session import SparkSession

_LOG_LEVELS = ["ALL", "DEBUG", "ERROR", "WARN", "INFO", "OFF", "FATAL", "TRACE"]
_LOCAL_MODE = {
    "spark.app.name": "pyspark-shell",
    "spark.driver.host": "localhost",
    "spark.executor.id": "driver",
    "spark.master": "local[*]",
    "spark.submit.deployMode": "client",
}
_WORKER_VARIABLE = "spark.executorEnv."
_ADDING = {int: INT_ACCUMULATOR_PARAM, float: FLOAT_ACCUMULATOR_PARAM, complex: COMPLEX_ACCUMULATOR_PARAM}

_accumulator_numbers = itertools.count()


def as_options(conf: Mapping[str, object] | SparkConf) -> dict[str, str]:
    pairs = conf.getAll() if isinstance(conf, SparkConf) else conf.items()
    return {key: text for key, value in pairs if (text := to_str(value)) is not None}


def _task_threads(master: str) -> int:
    """A program that asks for one thread may count on its tasks running in turn."""
    cores = len(os.sched_getaffinity(0))
    asked = re.fullmatch(r"local(?:\[(\d+)(?:\s*,\s*\d+)?\])?", master)
    return max(1, min(int(asked[1] or 1), cores)) if asked else cores


def _bytes_in(size: str, plain_unit: str) -> int | None:
    found = re.fullmatch(r"(\d+)([kmgt]?)b?", size.strip().lower())
    return int(found[1]) << 10 * "bkmgt".index(found[2] or plain_unit) if found else None


def _memory_for_blocks(options: dict[str, str]) -> int:
    """Half of the driver's memory, about as in Spark, but at most an eighth of all that the engine may use."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    driver = _bytes_in(options.get("spark.driver.memory", ""), "m") or 1 << 30
    return min(driver // 2, (_bytes_in(options.get("spark.firesteel.memory", ""), "b") or machine) // 8)


class Context(RddSources, JobControl):
    lock: ClassVar[threading.RLock] = threading.RLock()
    # `firesteel.session` may start several. The last is the active one.
    running: ClassVar[list[Context]] = []
    _system_properties: ClassVar[dict[str, str]] = {}

    options: dict[str, str]
    sessions: list[SparkSession]
    workers: native.Workers
    added: AddedFiles
    profiler_collector = None  # type: ignore[assignment]
    _checkpoint_folder: str | None = None

    def __new__(
        cls,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: list[str] | None = None,
        environment: dict[str, Any] | None = None,
        batchSize: int = 0,
        serializer: Any = None,
        conf: SparkConf | None = None,
        gateway: object = None,
        jsc: object = None,
        **profilers: object,
    ) -> Context:
        if gateway or jsc:
            raise needs_jvm("SparkContext(gateway=...)")
        given = {"spark.master": master, "spark.app.name": appName, "spark.home": sparkHome}
        given |= {_WORKER_VARIABLE + name: value for name, value in (environment or {}).items()}
        if pyFiles:
            given["spark.submit.pyFiles"] = ",".join(pyFiles)
        with cls.lock:
            if cls.running:
                raise ValueError(f"Cannot run multiple SparkContexts at once; existing {cls.running[-1]!r}")
            context = cls.start(as_options(conf or {}) | as_options(given))
        context._serialize_with(serializer or CPickleSerializer(), batchSize)
        return context

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """`start` has done the work."""

    @classmethod
    def start(cls, options: dict[str, str]) -> Context:
        context = object.__new__(cls)
        with cls.lock:
            context._configure(cls.defaults() | options)
            context._open()
            cls.running.append(context)
            SparkContext._active_spark_context = context
            try:
                context._add_configured_files()
            except BaseException:
                context.stop()
                raise
        return context

    @classmethod
    def defaults(cls) -> dict[str, str]:
        properties = {key: value for key, value in cls._system_properties.items() if key.startswith("spark.")}
        return launch_options.from_environment() | default_options | properties

    def _configure(self, options: dict[str, str]) -> None:
        self._parallelism = native.default_parallelism(options)  # Checks the settings, too.
        self._started_ms = time.time_ns() // 1_000_000
        identity = {"spark.app.id": f"local-{self._started_ms}", "spark.app.startTime": str(self._started_ms)}
        self._conf = SparkConf(loadDefaults=False)
        self.options = self._conf._conf = _LOCAL_MODE | options | identity
        self.master = self.options["spark.master"]
        self.appName = self.options["spark.app.name"]
        self.sparkHome = self.options.get("spark.home")
        self.pythonExec = sys.executable
        self.pythonVer = "{}.{}".format(*sys.version_info)
        self.environment = {
            key.removeprefix(_WORKER_VARIABLE): value
            for key, value in options.items()
            if key.startswith(_WORKER_VARIABLE)
        }
        self._serialize_with(CPickleSerializer(), 0)

    def _serialize_with(self, serializer: Any, batch_size: int) -> None:
        self._batchSize = batch_size
        self._unbatched_serializer = serializer
        self.serializer = BatchedSerializer(serializer, batch_size) if batch_size else AutoBatchedSerializer(serializer)

    def _open(self) -> None:
        self.sessions = []
        self.rdd_ids = itertools.count()
        self._broadcast_numbers = itertools.count()
        self._process = os.getpid()
        self._temp_folder = native.TempFolder(self.options.get("spark.local.dir", ""))
        self._temp_dir = self._temp_folder.path
        self.added = AddedFiles(os.path.join(self._temp_dir, "files"), self.read_file)
        self.workers = spare_workers.pop() if spare_workers else native.Workers(sys.executable)
        folders = {FILES_VARIABLE: self.added.root, "SPARK_LOCAL_DIRS": self._temp_dir}
        self.workers.set_variables(self.environment | folders)
        self._updates = Updates(self.workers)
        memory = _memory_for_blocks(self.options)
        engine = native.RddContext(self.workers, _task_threads(self.options["spark.master"]), memory, self._temp_dir)
        self.jobs = Jobs(engine, self.sessions, self.options)

    def _add_configured_files(self) -> None:
        adders = {
            "spark.files": self.addFile,
            "spark.submit.pyFiles": self.addPyFile,
            "spark.archives": self.addArchive,
        }
        for key, add in adders.items():
            for path in filter(None, self.options.get(key, "").split(",")):
                add(path.strip())

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> Context:
        with cls.lock:
            return cls.running[-1] if cls.running else cls.start(as_options(conf or {}))

    def stop(self) -> None:
        with self.lock:
            if self not in self.running:
                return
            self.running.remove(self)
            if self._process == os.getpid():  # A forked child leaves all this to its parent.
                self._close()
            self.sessions.clear()
            ClassicSession._instantiatedSession = ClassicSession._activeSession = None
            active = SparkContext._active_spark_context = self.running[-1] if self.running else None
            if active is not None and active.sessions:
                active.sessions[0].activate()

    def _close(self) -> None:
        self.jobs.cancel()
        for session in self.sessions:
            session.close()
        self._updates.close()
        # Tests often start a context each. Workers that have imported a program's modules are not handed on.
        if self.workers.is_unused() and not spare_workers:
            spare_workers.append(self.workers)
        else:
            self.workers.close()
        self.added.close()
        del self._temp_folder

    def require_running(self) -> None:
        if self not in self.running:
            raise PySparkRuntimeError(errorClass="SESSION_OR_CONTEXT_NOT_EXISTS", messageParameters={})

    def getConf(self) -> SparkConf:
        return SparkConf(loadDefaults=False).setAll(list(self.options.items()))

    @classmethod
    def setSystemProperty(cls, key: str, value: str) -> None:
        """As in Spark, those that begin with `spark.` are settings of later contexts."""
        cls._system_properties[key] = value

    @classmethod
    def getSystemProperty(cls, key: str) -> Any:
        return cls._system_properties.get(key)

    def setLogLevel(self, logLevel: str) -> None:
        """Firesteel writes no log, so this only checks the level."""
        if logLevel.upper() not in _LOG_LEVELS:
            text = f"requirement failed: Supplied level {logLevel} did not match one of: {','.join(_LOG_LEVELS)}"
            raise IllegalArgumentException(text, "")

    def broadcast(self, value: Any) -> Broadcast:
        self.require_running()
        number = next(self._broadcast_numbers)
        return Broadcast(number, os.path.join(self._temp_dir, f"broadcast-{number}"), value)

    def accumulator(self, value: Any, accum_param: Any = None) -> Accumulator:
        if accum_param is None:
            accum_param = next((param for kind, param in _ADDING.items() if isinstance(value, kind)), None)
        if accum_param is None:
            raise TypeError(f"No default accumulator param for type {type(value)}")
        return Accumulator(next(_accumulator_numbers), value, accum_param, self._updates)

    def addFile(self, path: str, recursive: bool = False) -> None:
        self.added.add_file(path, recursive)

    def addPyFile(self, path: str) -> None:
        self.added.add_python_file(path)

    def addArchive(self, path: str) -> None:
        self.added.add_archive(path)

    @property
    def listFiles(self) -> list[str]:
        return self.added.files.copy()

    @property
    def listArchives(self) -> list[str]:
        return self.added.archives.copy()

    def setCheckpointDir(self, dirName: str) -> None:
        """The engine keeps checkpoints itself, so nothing is written there."""
        folder = os.fspath(dirName)
        self._checkpoint_folder = f"{folder if ':/' in folder else 'file:' + os.path.abspath(folder)}/{uuid.uuid4()}"

    def getCheckpointDir(self) -> str | None:
        return self._checkpoint_folder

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
    def resources(self) -> dict[str, Any]:
        return {}

    @property
    def defaultParallelism(self) -> int:
        return self._parallelism

    @property
    def defaultMinPartitions(self) -> int:
        return min(self._parallelism, 2)

    @property
    def _jsc(self) -> JavaContext | None:
        """Programs test it for None to see whether the context has stopped."""
        return JavaContext(self) if self in self.running else None

    def _repr_html_(self) -> None:  # type: ignore[override]
        return None

    statusTracker = refused_method("SparkContext.statusTracker")


@atexit.register
def _stop_all() -> None:
    for context in Context.running[::-1]:
        context.stop()


for _name in ("_jvm", "_gateway"):
    setattr(Context, _name, attribute_needing_jvm(f"SparkContext.{_name}"))
for _name in ("hadoopFile", "hadoopRDD", "newAPIHadoopFile", "newAPIHadoopRDD", "sequenceFile"):
    setattr(Context, _name, method_needing_jvm(f"SparkContext.{_name}"))
