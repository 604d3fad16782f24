"""PySpark's Connect client, pointed at the embedded engine and made to behave as classic PySpark does.

All that reaches into PySpark's internals on the driver is in this package. Nothing changes until `install` is called.
"""

from __future__ import annotations

import functools
import importlib
import os
import sys
from typing import TYPE_CHECKING

from firesteel.client.imports import collector_paused, import_connect_client

if TYPE_CHECKING:
    from collections.abc import Mapping

    from pyspark import SparkConf
    from pyspark.sql import DataFrame, SparkSession

    from firesteel._native import Workers
    from firesteel.reports import Report

# Whose frames say nothing about a user's error.
PACKAGES = ("firesteel", "pyspark")
# Settings from the command line, which every context starts with.
default_options: dict[str, str] = {}
# For the next context. The first start while PySpark is being imported.
spare_workers: list[Workers] = []
os.register_at_fork(after_in_child=spare_workers.clear)

_PATCHES = (
    *("columns", "udfs", "frames", "groups", "observations", "threads", "entry_points", "jvm_libraries"),
    "classic_classes",  # Last, as it takes over what the others have made of the client's classes.
)


@functools.cache
def install() -> None:
    """From now on, every Spark session and context in this process is Firesteel's."""
    from firesteel.loader import native

    spare_workers.append(native.Workers(sys.executable))
    with collector_paused():
        import pyspark

        from firesteel.client.errors import unsupported

        if pyspark.SparkContext._active_spark_context is not None:
            raise unsupported("sharing a process with a running Apache Spark")
        import_connect_client()
        for module in _PATCHES:
            importlib.import_module(f"firesteel.client.{module}")
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"  # pyspark.sql.functions reads this on every call
    os.unsetenv("SPARK_CONNECT_MODE_ENABLED")  # It stays in os.environ, but a child process does not inherit it.


def start_session(conf: Mapping[str, object] | SparkConf) -> SparkSession:
    install()
    from firesteel.client.context import Context, as_options
    from firesteel.client.session import SparkSession as Session

    return Session.start(Context.start(as_options(conf)))


def is_user_error(error: BaseException) -> bool:
    from pyspark.errors import PySparkException

    return isinstance(error, PySparkException | KeyboardInterrupt)


def report(df: DataFrame) -> Report:
    from firesteel.reports import Report, UdfReport

    client = getattr(getattr(df, "sparkSession", None), "_client", None)
    service = getattr(client, "service", None)
    if service is None:
        from firesteel.cluster import plugin

        return plugin.report(df)
    udfs = service.report(df._plan.plan(client).SerializeToString())  # type: ignore[operator]
    return Report([UdfReport(name, "native" if native else "python", *rest) for name, native, *rest in udfs])
