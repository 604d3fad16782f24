"""Runs a job in Apache Spark's driver, and notes what its event log lacks: which line made which operator."""

import os
import pickle
import runpy
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from firesteel.profiling.calls import Call, Calls, Definition, definition_of

CALL_PROPERTY = "firesteel.profile.call"  # of each job that a call starts
NO_CALL = -1


@dataclass
class Notes:
    epoch: float = field(default_factory=lambda: time.time() - time.monotonic())  # of the calls' clock
    calls: list[Call] = field(default_factory=list)
    steps: list[tuple[int, str]] = field(default_factory=list)  # a call's number, and a logical operator that it made
    # Each time that a UDF is applied to columns: the number of the next call, the UDF's name, and its function.
    functions: list[tuple[int, str, Definition]] = field(default_factory=list)


class _SparkCalls(Calls):
    def __init__(self, notes: Notes) -> None:
        super().__init__()
        self.all = notes.calls
        self._steps = notes.steps

    def make(self, call: Call, run: Callable[[], object]) -> object:
        from pyspark import SparkContext

        context = SparkContext._active_spark_context
        if context is not None:
            context.setLocalProperty(CALL_PROPERTY, str(call.number))
        result = run()
        if (frame := getattr(result, "__dict__", {}).get("_jdf")) is not None and hasattr(result, "withColumn"):
            plan = frame.queryExecution().analyzed()
            self._steps.append((call.number, plan.simpleString(1000)))
            # These may end in a select that Spark has added.
            if call.name in ("join", "filter", "where", "sort", "orderBy") and plan.nodeName() == "Project":
                self._steps.append((call.number, plan.child().simpleString(1000)))
        return result


def _watch(notes: Notes) -> None:
    from pyspark.sql.classic import dataframe
    from pyspark.sql.pandas.group_ops import PandasCogroupedOps, PandasGroupedOpsMixin
    from pyspark.sql.udf import UserDefinedFunction

    frames = dataframe.DataFrame, dataframe.DataFrameNaFunctions, dataframe.DataFrameStatFunctions
    _SparkCalls(notes).watch([*frames, PandasGroupedOpsMixin, PandasCogroupedOps])
    stock_make = UserDefinedFunction._create_judf
    stock_call = UserDefinedFunction.__call__

    def note(udf: Any, call: int) -> None:
        if (definition := definition_of(udf.func)) is not None:
            notes.functions.append((call, udf._name, definition))

    def make(udf: Any, *args: Any, **kwargs: Any) -> Any:
        note(udf, NO_CALL)  # One that is registered for SQL is never applied in Python.
        return stock_make(udf, *args, **kwargs)

    def apply(udf: Any, *args: Any, **kwargs: Any) -> Any:
        note(udf, len(notes.calls))
        return stock_call(udf, *args, **kwargs)

    UserDefinedFunction._create_judf = make  # type: ignore[method-assign, assignment]
    UserDefinedFunction.__call__ = apply  # type: ignore[method-assign, assignment]


def run(script: str, notes_file: str) -> None:
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    notes = Notes()
    _watch(notes)
    try:
        runpy.run_path(script, run_name="__main__")
    finally:
        Path(notes_file).write_bytes(pickle.dumps(notes))
