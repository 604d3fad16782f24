"""Turns the plugin on, and asks it for reports."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firesteel.cluster import ClusterError
from firesteel.reports import Report, UdfReport

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SPARK_VERSION = "4.3"
_CLASS_PATH = "spark.driver.defaultExtraClassPath"
_SPARKS_OWN_CLASS_PATH = "hive-jackson/*"


def jar() -> Path:
    path = Path(str(resources.files("firesteel") / "firesteel-spark.jar"))
    if not path.is_file():
        raise ClusterError(
            "this Firesteel was built without its plugin for Apache Spark. "
            "Install a JDK 17 or later and Maven, and then install Firesteel again."
        )
    return path


def spark_home() -> Path:
    spec = importlib.util.find_spec("pyspark")
    return Path(os.environ.get("SPARK_HOME") or os.path.dirname(spec.origin or "" if spec else ""))


def check_version(home: Path) -> bool:
    """Warns of a Spark that the plugin is not for. The jar would too, but PySpark 3 never loads it."""
    versions = [core.stem.split("-", 2)[2] for core in home.glob("jars/spark-core_*-*.jar")]
    if not versions or versions[0].startswith(f"{_SPARK_VERSION}."):
        return True
    print(
        f"firesteel: the plugin is for Apache Spark {_SPARK_VERSION}, and this is {versions[0]}. "
        "It is off, and UDFs run in Python as usual.",
        file=sys.stderr,
    )
    return False


def settings() -> dict[str, str]:
    """Uses neither spark.jars nor spark.sql.extensions, where it would replace the user's, or they its own."""
    if not check_version(spark_home()):
        return {}
    _add_to_running_jvm()
    return {
        _CLASS_PATH: os.pathsep.join([_SPARKS_OWN_CLASS_PATH, str(jar())]),
        "spark.pyspark.driver.python": sys.executable,
    }


def _add_to_running_jvm() -> None:
    """Under spark-submit, in a shell, or after an earlier session, it is too late to set the class path."""
    context = getattr(sys.modules.get("pyspark.core.context"), "SparkContext", None)
    if "PYSPARK_GATEWAY_PORT" in os.environ or getattr(context, "_gateway", None) is not None:
        from pyspark.core.context import SparkContext

        SparkContext._ensure_initialized()
        java: Any = SparkContext._jvm.java  # type: ignore[union-attr]
        java.lang.Thread.currentThread().getContextClassLoader().addURL(java.net.URL(jar().as_uri()))


def report(df: DataFrame) -> Report:
    if not hasattr(df, "sparkSession") or not hasattr(df, "hint"):
        raise TypeError(f"report() takes a DataFrame, not {type(df).__name__}")
    client = "classic" if "_jdf" in vars(df) else "connect"
    answer = df.select("*").hint("firesteel_report", client)  # A hint keeps the JVM's type of rows, which range() has.
    if answer.columns != ["name", "tier", "reason", "fallback_rows"]:
        raise TypeError("report() takes a DataFrame of a Firesteel session, or of Apache Spark 4.3 with the plugin on")
    return Report([UdfReport(*row) for row in answer.collect()])
