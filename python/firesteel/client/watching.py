"""For `firesteel profile`: ties the client's plans and pickled functions to the program's lines."""

import hashlib
from typing import Any

from pyspark.sql.connect import dataframe, group, session
from pyspark.sql.connect.expressions import PythonUDF
from pyspark.sql.connect.plan import LogicalPlan

from firesteel.client.channel import Client
from firesteel.client.context import Context
from firesteel.client.patching import patch
from firesteel.profiling.calls import Call, Calls, Definition, definition_of

# Those whose instances do not look their methods up in the classic class.
_CONNECT_CLASSES: list[type] = [
    session.SparkSession,
    dataframe.DataFrame,
    dataframe.DataFrameNaFunctions,
    dataframe.DataFrameStatFunctions,
    group.PandasCogroupedOps,
]


class Watcher:
    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self.frames: dict[int, Call] = {}  # by plan id
        self.functions: dict[str, Definition | None] = {}  # by the SHA-256 of the pickle
        self.settings: dict[str, str] = {}
        calls.watch(_CONNECT_CLASSES)
        self._watch_plans()
        self._watch_settings()

    def _watch_plans(self) -> None:
        stock_plan_id, stock_to_plan = LogicalPlan._fresh_plan_id, PythonUDF.to_plan

        @patch(LogicalPlan)
        class _LogicalPlan:
            @staticmethod
            def _fresh_plan_id() -> int:
                plan_id = stock_plan_id()
                if call := self.calls.current():
                    self.frames[plan_id] = call
                return plan_id

        @patch(PythonUDF)
        class _PythonUDF:
            def to_plan(udf: Any, client: Any) -> Any:
                message = stock_to_plan(udf, client)
                self.functions[hashlib.sha256(message.command).hexdigest()] = definition_of(udf._func)
                return message

    def _watch_settings(self) -> None:
        stock_start, stock_config = Context.start, Client.config

        @patch(Context)
        class _Context:
            @staticmethod
            def start(options: dict[str, str]) -> Context:
                context = stock_start(options)
                self.settings.update(context.options)
                return context

        @patch(Client)
        class _Client:
            def config(client: Any, operation: Any) -> Any:
                self.settings.update({pair.key: pair.value for pair in operation.set.pairs})
                return stock_config(client, operation)
