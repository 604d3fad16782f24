"""For `firesteel profile`: ties the client's plans and pickled functions to the program's lines."""

import hashlib
import re
from typing import Any

from pyspark.sql.connect import dataframe, group, session
from pyspark.sql.connect.expressions import PythonUDF
from pyspark.sql.connect.plan import LogicalPlan

from firesteel.client.channel import Client
from firesteel.client.context import Context
from firesteel.client.patching import patch
from firesteel.client.session import SparkSession
from firesteel.profiling.calls import Call, Calls, Definition, definition_of

# Those whose instances do not look their methods up in the classic class.
_CONNECT_CLASSES: list[type] = [
    session.SparkSession,
    dataframe.DataFrame,
    dataframe.DataFrameNaFunctions,
    dataframe.DataFrameStatFunctions,
    group.PandasCogroupedOps,
]
_SET_STATEMENT = re.compile(r"(?i)(?:\s|--.*\n)*set\s+`?([^\s=`]+)`?\s*=")


class Watcher:
    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self.frames: dict[int, Call] = {}  # by plan id
        self.functions: dict[str, Definition | None] = {}  # by the SHA-256 of the pickle
        self.settings: dict[str, str] = {}
        self.replaced_settings: list[tuple[str, str]] = []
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

    def _note_settings(self, settings: dict[str, str]) -> None:
        self.replaced_settings += [(key, self.settings[key]) for key in settings if key in self.settings]
        self.settings.update(settings)

    def _watch_settings(self) -> None:
        stock_start, stock_config, stock_sql = Context.start, Client.config, SparkSession.sql

        @patch(Context)
        class _Context:
            @staticmethod
            def start(options: dict[str, str]) -> Context:
                context = stock_start(options)
                self._note_settings(context.options)
                return context

        @patch(Client)
        class _Client:
            def config(client: Any, operation: Any) -> Any:
                self._note_settings({pair.key: pair.value for pair in operation.set.pairs})
                return stock_config(client, operation)

        @patch(SparkSession)
        class _SparkSession:
            def sql(spark: Any, sqlQuery: str, *args: Any, **kwargs: Any) -> Any:
                result = stock_sql(spark, sqlQuery, *args, **kwargs)
                if (found := _SET_STATEMENT.match(sqlQuery)) and (value := spark.conf.get(found[1], None)):
                    self._note_settings({found[1]: value})
                return result
