"""Firesteel on Apache Spark: the Python side of the plugin in spark-plugin/."""

DEFAULT_ARCHIVE = "firesteel-env.tar.gz"


class ClusterError(RuntimeError):
    """Something that the user has to put right. Its text says how."""
