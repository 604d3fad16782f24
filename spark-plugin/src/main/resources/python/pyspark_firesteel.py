"""Spark's daemon runs a worker module only if its name starts with `pyspark`."""

from firesteel.cluster.planner import connect_and_answer, main

__all__ = ["main"]

if __name__ == "__main__":
    connect_and_answer()
