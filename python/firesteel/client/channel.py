"""The Connect client, with calls into the engine in place of gRPC."""

import atexit
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import pyarrow as pa
from pyspark.sql.connect import proto
from pyspark.sql.connect.client import ChannelBuilder, SparkConnectClient
from pyspark.sql.connect.types import proto_schema_to_pyspark_data_type
from pyspark.sql.metrics import ExecutionInfo
from pyspark.sql.types import StructType

from firesteel.client import progress
from firesteel.client.context import Context
from firesteel.client.patching import refused_method
from firesteel.loader import native


class _Channel(ChannelBuilder):
    """Is its own builder, and offers what the generated stub asks of a grpc.Channel."""

    host = "in-process"
    userAgent = "firesteel"

    def __init__(self, service: native.Service) -> None:
        super().__init__()
        self._service = service

    def toChannel(self) -> Any:
        return self

    def unary_unary(self, path: str, response_deserializer: Callable[[bytes], Any], **_: Any) -> Callable[..., Any]:
        method = path.rpartition("/")[2]
        service = self._service
        handlers = {"AnalyzePlan": service.analyze_plan, "Config": service.config, "Interrupt": service.interrupt}
        handle = handlers.get(method) or refused_method(f"Spark Connect's {method}")
        return lambda request, **_: response_deserializer(handle(request.SerializeToString()))

    def unary_stream(self, path: str, **_: Any) -> Callable[..., Any]:
        return self.execute_plan

    def stream_unary(self, path: str, **_: Any) -> Callable[..., Any]:
        return refused_method("adding artifacts to a session")

    def execute_plan(self, request: proto.ExecutePlanRequest, **_: Any) -> Iterator[proto.ExecutePlanResponse]:
        with contextlib.closing(self._service.execute_plan(request.SerializeToString())) as responses:
            yield from map(proto.ExecutePlanResponse.FromString, responses)

    def close(self) -> None:
        self._service.release_session()


def _measure(observations: dict[str, Callable[[], None]]) -> None:
    for measure in observations.values():
        measure()


class Client(SparkConnectClient):
    """Leaves out what only a network calls for: retries, reattachment and compression."""

    def __init__(self, context: Context) -> None:
        self._jobs = context.jobs
        self._options = context.options
        self.service = native.Service(context.workers, context.options)
        super().__init__(_Channel(self.service), use_reattachable_execute=False)
        atexit.unregister(self._on_exit)  # Contexts are stopped at exit, after the program's own handlers.

    def to_table(self, plan: proto.Plan, observations: Any) -> tuple[pa.Table, StructType | None, ExecutionInfo]:
        request = self._execute_plan_request_with_metadata()
        request.plan.CopyFrom(plan)
        schema: Any = None
        batches = []
        limit = self._result_limit()
        with progress.shown(self._options), contextlib.closing(self._channel.execute_plan(request)) as responses:
            for response in responses:
                if response.HasField("schema"):
                    schema = proto_schema_to_pyspark_data_type(response.schema)
                batches.append(pa.ipc.open_stream(response.arrow_batch.data).read_next_batch())
                limit.add(batches[-1].get_total_buffer_size())
        _measure(observations)
        return pa.Table.from_batches(batches), schema, ExecutionInfo([], [], request.operation_id)

    def _result_limit(self) -> native.ResultLimit:
        values: Any = {} if self.is_closed else self.get_config_dict("spark.driver.maxResultSize")
        return native.ResultLimit(values)

    def to_table_as_iterator(self, plan: proto.Plan, observations: Any) -> Iterator[StructType | pa.Table]:
        yield from super().to_table_as_iterator(plan, {})
        _measure(observations)

    def execute_command(self, command: proto.Command, observations: Any = None) -> Any:
        with progress.shown(self._options):
            result = super().execute_command(command)
        if command.HasField("write_operation"):
            _measure(observations)
        return result

    def checkpoint(self, command: proto.Command) -> str:
        """Gives the id of the relation that has the rows."""
        request = self._execute_plan_request_with_metadata()
        request.plan.command.CopyFrom(command)
        results = [response.checkpoint_command_result for response in self._channel.execute_plan(request)]
        return str(next(filter(None, (result.relation.relation_id for result in results))))

    def release_session(self) -> None:
        self.service.release_session()

    def _execute_plan_request_with_metadata(self, operation_id: str | None = None) -> proto.ExecutePlanRequest:
        request = super()._execute_plan_request_with_metadata(operation_id)
        request.tags.extend(self._jobs.labels())
        return request

    def _retrying(self) -> Any:
        return [contextlib.nullcontext()]

    def _set_relation_in_plan(self, plan: proto.Plan, relation: proto.Relation) -> None:
        plan.root.CopyFrom(relation)

    def _set_command_in_plan(self, plan: proto.Plan, command: proto.Command) -> None:
        plan.command.CopyFrom(command)

    def _handle_error(self, error: Exception, operation_id: str | None = None) -> NoReturn:
        raise error
