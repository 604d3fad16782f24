"""The sessions of the clients. Each has its own settings, temporary views, functions, files and Python workers."""

import contextlib
import shutil
import sys
import tempfile
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Iterator
from typing import Self

from pyspark.errors import PySparkException
from pyspark.sql.connect import proto

from firesteel.errors import UsageError
from firesteel.loader import native
from firesteel.server.artifacts import Artifacts
from firesteel.server.errors import failure
from firesteel.server.executions import Execution
from firesteel.worker.task_context import FILES_VARIABLE

# In seconds. The first two are Spark's.
_SESSION_TIMEOUT = 60 * 60
_EXECUTION_TIMEOUT = 5 * 60
_WORKER_TIMEOUT = 60

# What the client asks of every server.
_PROTOCOL_SETTINGS = {
    "spark.connect.session.planCompression.threshold": "-1",
    "spark.connect.session.planCompression.defaultAlgorithm": "NONE",
    "spark.sql.connect.serverStacktrace.enabled": "false",
    "spark.sql.pyspark.jvmStacktrace.enabled": "false",
}


class Recent(OrderedDict[str, str]):
    def remember(self, key: str, value: str = "") -> None:
        self[key] = value
        if len(self) > 1000:
            self.popitem(last=False)


class Session:
    def __init__(self, session_id: str, conf: dict[str, str], engine_owner: native.Workers) -> None:
        self.id = session_id
        self.server_side_id = str(uuid.uuid4())
        self.calls = 0
        self.last_used = time.monotonic()
        self.workers = native.Workers(sys.executable)
        self.workers.share_engine_of(engine_owner)
        self.service = native.Service(self.workers, conf)
        self._folder = tempfile.mkdtemp(prefix="firesteel-")
        self.artifacts = Artifacts(self._folder, self.workers, self.service)
        self.workers.set_variables({FILES_VARIABLE: self.artifacts.files.root, "SPARK_LOCAL_DIRS": self._folder})
        self.error_messages = Recent()
        self._lock = threading.Lock()
        self._executions: dict[str, Execution] = {}
        self._released = Recent()

    def start(self, request: bytes, operation_id: str, *, reattachable: bool) -> Execution:
        header = proto.ExecutePlanResponse(
            session_id=self.id, server_side_session_id=self.server_side_id, operation_id=operation_id
        )
        with self._lock:
            if operation_id in self._executions or operation_id in self._released:
                raise failure(
                    "INVALID_HANDLE.OPERATION_ALREADY_EXISTS", f"The operation {operation_id} exists already."
                )
            execution = Execution(self.service.execute_plan(request), header, reattachable=reattachable)
            return self._executions.setdefault(operation_id, execution)

    def execution(self, operation_id: str) -> Execution:
        """A client that hears of no such operation starts it again, which a write must not do."""
        with self._lock:
            if operation_id in self._released:
                raise failure("INVALID_HANDLE.OPERATION_ABANDONED", f"The operation {operation_id} has been released.")
            if operation_id not in self._executions:
                raise failure("INVALID_HANDLE.OPERATION_NOT_FOUND", f"There is no operation {operation_id}.")
            return self._executions[operation_id]

    def release(self, operation_id: str, until: str | None = None) -> None:
        with self._lock:
            execution = self._executions.get(operation_id)
            if execution is not None and until is None:
                del self._executions[operation_id]
                self._released.remember(operation_id)
        if execution is not None:
            execution.close() if until is None else execution.release_until(until)

    def release_unread(self, since: float) -> None:
        for operation_id, execution in self._executions.copy().items():
            if execution.last_read < since:
                self.release(operation_id)

    def close(self) -> None:
        self.release_unread(since=float("inf"))
        self.service.release_session()
        self.workers.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class Sessions:
    """As on Spark, they share the tables, the global temporary views and the cache."""

    def __init__(self, conf: dict[str, str]) -> None:
        self._conf = _PROTOCOL_SETTINGS | conf
        self._engine_owner = native.Workers(sys.executable)
        self._engine_owner.close()
        try:
            self._engine = native.Service(self._engine_owner, self._conf)  # Keeps what is shared between two clients.
        except PySparkException as error:
            raise UsageError(str(error)) from None
        self._lock = threading.Lock()
        self._open: dict[tuple[str, str], Session] = {}
        self._closed = Recent()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for user, session_id in list(self._open):
            self.release(user, session_id)
        self._engine.release_session()

    @contextlib.contextmanager
    def use(self, user: str, session_id: str, server_side_id: str) -> Iterator[Session]:
        """Opens the session at its first call. `server_side_id` is what the client has seen of it, if anything."""
        with self._lock:
            session = self._open.get((user, session_id))
            if session is None and f"{session_id} {user}" in self._closed:
                raise failure("INVALID_HANDLE.SESSION_CLOSED", f"The session {session_id} has been closed.")
            if server_side_id and (session is None or session.server_side_id != server_side_id):
                raise failure("INVALID_HANDLE.SESSION_CHANGED", "The server has restarted. Start a new session.")
            if session is None:
                _require_uuid(session_id)
                session = self._open[user, session_id] = Session(session_id, self._conf, self._engine_owner)
            session.calls += 1
        try:
            yield session
        finally:
            with self._lock:
                session.calls -= 1
                session.last_used = time.monotonic()

    def release(self, user: str, session_id: str, *, may_return: bool = False) -> None:
        with self._lock:
            session = self._open.pop((user, session_id), None)
            if session is not None and not may_return:
                self._closed.remember(f"{session_id} {user}")
        if session is not None:
            session.close()

    def end_idle(self) -> None:
        """Most clients exit without a word."""
        now = time.monotonic()
        for (user, session_id), session in self._open.copy().items():
            if session.calls > 0:
                continue
            session.release_unread(since=now - _EXECUTION_TIMEOUT)
            if now - session.last_used > _SESSION_TIMEOUT:
                self.release(user, session_id)
            elif now - session.last_used > _WORKER_TIMEOUT:
                session.workers.end_idle()


def _require_uuid(session_id: str) -> None:
    try:
        uuid.UUID(session_id)
    except ValueError:
        raise failure("INVALID_HANDLE.FORMAT", "A session's id must be a UUID.") from None
