"""Turns the plugin on, and asks it for reports."""

from __future__ import annotations

import os
import sys
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from firesteel.cluster import ClusterError
from firesteel.reports import Report, UdfReport

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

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


def settings() -> dict[str, str]:
    """Uses neither spark.jars nor spark.sql.extensions, where it would replace the user's, or they its own."""
    return {
        _CLASS_PATH: os.pathsep.join([_SPARKS_OWN_CLASS_PATH, str(jar())]),
        "spark.pyspark.driver.python": sys.executable,
    }


def report(df: DataFrame) -> Report:
    if not hasattr(df, "sparkSession") or not hasattr(df, "hint"):
        raise TypeError(f"report() takes a DataFrame, not {type(df).__name__}")
    client = "classic" if "_jdf" in vars(df) else "connect"
    answer = df.hint("firesteel_report", client)
    if answer.columns != ["name", "tier", "reason", "fallback_rows"]:
        raise TypeError("report() takes a DataFrame of a Firesteel session, or of Apache Spark 4.3 with the plugin on")
    return Report([UdfReport(*row) for row in answer.collect()])
