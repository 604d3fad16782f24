"""The methods of Spark Connect's service. Requests and responses stay serialized, as the engine takes them."""

import contextlib
import itertools
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import grpc
import pyspark
from grpc_status import rpc_status
from pyspark.sql.connect import proto

from firesteel.client.errors import unsupported
from firesteel.server.envelope import Envelope
from firesteel.server.errors import status_of
from firesteel.server.sessions import Session, Sessions

_SERVICE = proto.base_pb2.DESCRIPTOR.services_by_name["SparkConnectService"]


def handler(sessions: Sessions) -> grpc.GenericRpcHandler:
    service = _Service(sessions)
    methods = {method.name: service.refusal(method.name) for method in _SERVICE.methods} | {
        "ExecutePlan": grpc.unary_stream_rpc_method_handler(service.execute_plan),
        "ReattachExecute": grpc.unary_stream_rpc_method_handler(service.reattach_execute),
        "AddArtifacts": grpc.stream_unary_rpc_method_handler(service.add_artifacts),
        "ReleaseSession": grpc.unary_unary_rpc_method_handler(service.release_session),
        "AnalyzePlan": service.unary(proto.AnalyzePlanRequest, proto.AnalyzePlanResponse, _analyze_plan),
        "Config": service.unary(proto.ConfigRequest, proto.ConfigResponse, _config),
        "Interrupt": service.unary(proto.InterruptRequest, proto.InterruptResponse, _interrupt),
        "ReleaseExecute": service.unary(proto.ReleaseExecuteRequest, proto.ReleaseExecuteResponse, _release_execute),
        "ArtifactStatus": service.unary(
            proto.ArtifactStatusesRequest, proto.ArtifactStatusesResponse, _artifact_status
        ),
        "FetchErrorDetails": service.unary(
            proto.FetchErrorDetailsRequest, proto.FetchErrorDetailsResponse, _fetch_error_details
        ),
    }
    return grpc.method_handlers_generic_handler(_SERVICE.full_name, methods)


def _analyze_plan(session: Session, request: bytes) -> bytes:
    if not Envelope(proto.AnalyzePlanRequest, request).all("spark_version"):
        return session.service.analyze_plan(request)
    version = proto.AnalyzePlanResponse.SparkVersion(version=pyspark.__version__)
    return _serialized(proto.AnalyzePlanResponse(spark_version=version))


def _config(session: Session, request: bytes) -> bytes:
    return session.service.config(request)


def _interrupt(session: Session, request: bytes) -> bytes:
    return session.service.interrupt(request)


def _release_execute(session: Session, request: bytes) -> bytes:
    asked = proto.ReleaseExecuteRequest.FromString(request)
    session.release(asked.operation_id, asked.release_until.response_id if asked.HasField("release_until") else None)
    return _serialized(proto.ReleaseExecuteResponse(operation_id=asked.operation_id))


def _artifact_status(session: Session, request: bytes) -> bytes:
    response = proto.ArtifactStatusesResponse()
    for name in proto.ArtifactStatusesRequest.FromString(request).names:
        response.statuses[name].exists = session.artifacts.has(name)
    return _serialized(response)


def _fetch_error_details(session: Session, request: bytes) -> bytes:
    message = session.error_messages.pop(proto.FetchErrorDetailsRequest.FromString(request).error_id, None)
    if message is None:
        return b""
    error = proto.FetchErrorDetailsResponse.Error(message=message, error_type_hierarchy=["firesteel.Error"])
    return _serialized(proto.FetchErrorDetailsResponse(root_error_idx=0, errors=[error]))


def _serialized(message: Any) -> bytes:
    return bytes(message.SerializeToString())


def _signature(session: Session, response_type: Any) -> bytes:
    return _serialized(response_type(session_id=session.id, server_side_session_id=session.server_side_id))


class _Service:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    @contextlib.contextmanager
    def _call(
        self, request_type: Any, request: bytes, call: grpc.ServicerContext
    ) -> Iterator[tuple[Session, Envelope]]:
        """Ends the call with the status of whatever is raised."""
        session = None
        try:
            envelope = Envelope(request_type, request)
            seen_id = envelope.text("client_observed_server_side_session_id")
            with self._sessions.use(envelope.user(), envelope.text("session_id"), seen_id) as session:
                yield session, envelope
        except Exception as error:
            error_id = str(uuid.uuid4())
            if session is not None:
                session.error_messages.remember(error_id, str(error))
            call.abort_with_status(rpc_status.to_status(status_of(error, error_id)))

    def unary(self, request_type: Any, response_type: Any, answer: Callable[[Session, bytes], bytes]) -> Any:
        def handle(request: bytes, call: grpc.ServicerContext) -> bytes:
            with self._call(request_type, request, call) as (session, _):
                return answer(session, request) + _signature(session, response_type)

        return grpc.unary_unary_rpc_method_handler(handle)

    def refusal(self, method: str) -> Any:
        status = rpc_status.to_status(status_of(unsupported(f"Spark Connect's {method}"), ""))
        return grpc.stream_stream_rpc_method_handler(lambda _, call: call.abort_with_status(status))

    def execute_plan(self, request: bytes, call: grpc.ServicerContext) -> Iterator[bytes]:
        with self._call(proto.ExecutePlanRequest, request, call) as (session, envelope):
            options = map(proto.ExecutePlanRequest.RequestOption.FromString, envelope.all("request_options"))
            reattachable = any(option.reattach_options.reattachable for option in options)
            operation_id = envelope.text("operation_id") or str(uuid.uuid4())
            request += _serialized(proto.ExecutePlanRequest(operation_id=operation_id))
            execution = session.start(request, operation_id, reattachable=reattachable)
            try:
                yield from execution.stream(None, call.is_active)
            finally:
                if not reattachable:
                    session.release(operation_id)

    def reattach_execute(self, request: bytes, call: grpc.ServicerContext) -> Iterator[bytes]:
        with self._call(proto.ReattachExecuteRequest, request, call) as (session, envelope):
            execution = session.execution(envelope.text("operation_id"))
            yield from execution.stream(envelope.text("last_response_id") or None, call.is_active)

    def add_artifacts(self, requests: Iterator[bytes], call: grpc.ServicerContext) -> bytes:
        first = next(requests, None)
        if first is None:
            return b""
        with self._call(proto.AddArtifactsRequest, first, call) as (session, _):
            response = proto.AddArtifactsResponse()
            parsed = map(proto.AddArtifactsRequest.FromString, itertools.chain([first], requests))
            for name in session.artifacts.receive(parsed):
                response.artifacts.add(name=name, is_crc_successful=True)
            return _serialized(response) + _signature(session, proto.AddArtifactsResponse)

    def release_session(self, request: bytes, _: grpc.ServicerContext) -> bytes:
        asked = proto.ReleaseSessionRequest.FromString(request)
        self._sessions.release(asked.user_context.user_id, asked.session_id, may_return=asked.allow_reconnect)
        return _serialized(proto.ReleaseSessionResponse(session_id=asked.session_id))
