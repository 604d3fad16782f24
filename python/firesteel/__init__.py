"""Unedited PySpark programs, with Python UDFs compiled to native code."""

# Workers import this package too, so what is costly is imported only where it is used.
from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping

    from pyspark import SparkConf
    from pyspark.sql import DataFrame, SparkSession

    from firesteel.reports import Report

__all__ = ["report", "session", "spark_conf"]
__version__ = "0.1.0"


def session(conf: Mapping[str, object] | SparkConf | None = None) -> SparkSession:
    """Starts a session on the embedded engine, with the Spark settings in `conf`, and makes it the active one."""
    from firesteel import client

    return client.start_session({} if conf is None else conf)


def spark_conf() -> dict[str, str]:
    """The settings that turn the plugin on in Apache Spark. Give them to the builder of a new session."""
    from firesteel.cluster import plugin

    return plugin.settings()


def report(df: DataFrame) -> Report:
    """Tells how each UDF of `df` runs: as native code, or else in Python and why."""
    from firesteel import client

    return client.report(df)
