"""Firesteel on Apache Spark: the Python side of the plugin in spark-plugin/."""

from firesteel.errors import CommandError

DEFAULT_ARCHIVE = "firesteel-env.tar.gz"


class ClusterError(CommandError):
    """Something that the user has to put right. Its text says how."""
