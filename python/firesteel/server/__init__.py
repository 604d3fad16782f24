"""`firesteel serve`: the engine behind Spark Connect's gRPC service."""

import hmac
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from firesteel.client.imports import import_connect_client
from firesteel.errors import CommandError, UsageError

TOKEN_VARIABLE = "SPARK_CONNECT_AUTHENTICATE_TOKEN"  # Spark's own, which its clients read too

# Without TLS, a client sends its token only to "localhost".
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPTIONS = [
    ("grpc.max_receive_message_length", 128 << 20),
    ("grpc.so_reuseport", 0),  # Else two servers would share a port, and each get some of the calls.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
]
_MOST_CALLS = 1024  # Each running query holds a thread.


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    needs_token: bool
    certificate: Path | None
    key: Path | None

    def check(self) -> None:
        if (self.certificate is None) != (self.key is None):
            raise UsageError("--tls-cert and --tls-key go together")
        if self.host not in _LOOPBACK and not (self.certificate and self.needs_token):
            raise UsageError(
                f"a client can run any code as this user, so listening on {self.host} needs a token and TLS: "
                "give --tls-cert and --tls-key, and leave out --no-token"
            )

    def url(self, port: int, token: str | None) -> str:
        host = socket.getfqdn() if self.host in ("0.0.0.0", "::") else self.host
        host = "localhost" if host in _LOOPBACK and not self.certificate else host
        parameters = (";use_ssl=true" if self.certificate else "") + (f";token={token}" if token else "")
        return f"sc://{_address(host, port)}{'/' if parameters else ''}{parameters}"


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class _TokenCheck(grpc.ServerInterceptor):  # type: ignore[misc]
    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        given = dict(handler_call_details.invocation_metadata).get("authorization", "")
        if hmac.compare_digest(given.encode(), self._expected):
            return continuation(handler_call_details)
        text = "The token is missing or wrong. Connect with the URL that `firesteel serve` printed."
        return grpc.stream_stream_rpc_method_handler(lambda _, call: call.abort(grpc.StatusCode.UNAUTHENTICATED, text))


def _listen(server: grpc.Server, endpoint: Endpoint) -> int:
    address = _address(endpoint.host, endpoint.port)
    try:
        if endpoint.certificate is None or endpoint.key is None:
            return int(server.add_insecure_port(address))
        pair = endpoint.key.read_bytes(), endpoint.certificate.read_bytes()
        return int(server.add_secure_port(address, grpc.ssl_server_credentials([pair])))
    except OSError as error:
        raise CommandError(f"cannot read {error.filename}: {error.strerror}") from None
    except RuntimeError:
        other_cause = ", or the certificate and key are no pair of PEM files" if endpoint.certificate else ""
        raise CommandError(f"cannot listen on {address}. The port may be in use{other_cause}.") from None


def serve(endpoint: Endpoint, conf: dict[str, str]) -> None:
    """Until SIGINT or SIGTERM."""
    endpoint.check()
    import_connect_client()  # Without pandas, which the server has no use for.
    from firesteel.server.service import handler
    from firesteel.server.sessions import Sessions

    chosen_token = os.environ.pop(TOKEN_VARIABLE, None)
    token = (chosen_token or secrets.token_urlsafe(32)) if endpoint.needs_token else None
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    with Sessions(conf) as sessions:
        checks = [_TokenCheck(token)] if token else []
        threads = ThreadPoolExecutor(_MOST_CALLS)
        server = grpc.server(threads, [handler(sessions)], checks, _OPTIONS, maximum_concurrent_rpcs=_MOST_CALLS)
        port = _listen(server, endpoint)
        server.start()
        how = f", and with {TOKEN_VARIABLE} set as it is here" if token and chosen_token else ""
        print(f"Serving Spark Connect until Ctrl-C. Connect to this URL{how}:", file=sys.stderr)
        print(endpoint.url(port, None if chosen_token else token), flush=True)
        while not stopping.wait(timeout=20):
            sessions.end_idle()
        server.stop(grace=None).wait()
