"""Threads that take over the job group, tags and properties of the thread that made them."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import pyspark
import pyspark.util
from pyspark import InheritableThread
from pyspark.sql.connect.session import SparkSession

from firesteel.client.context import Context
from firesteel.client.patching import patch


def _inheritance(session: SparkSession | None) -> Callable[[], None]:
    """Gives what the new thread calls."""
    properties = {context.jobs: context.jobs.thread.properties.copy() for context in Context.running}
    tags = set(session.getTags()) if session else set()

    def inherit() -> None:
        for jobs, values in properties.items():
            jobs.thread.properties = values.copy()
        if session is not None:
            SparkSession._set_default_and_active_session(session)
            session.client.thread_local.tags = tags.copy()

    return inherit


def inheritable_thread_target(f: Any) -> Any:
    """`f` is the target, or else a session, and then the result takes the target."""
    session = f if isinstance(f, SparkSession) else None
    inherit = _inheritance(session)

    def wrap(target: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(target)
        def run(*args: Any, **kwargs: Any) -> Any:
            inherit()
            return target(*args, **kwargs)

        return run

    return wrap(f) if session is None else wrap


@patch(InheritableThread)
class _InheritableThread:
    def __init__(self: Any, target: Any, *args: Any, session: Any = None, **kwargs: Any) -> None:
        def run(*arguments: Any, **keywords: Any) -> None:
            self._inherit()
            target(*arguments, **keywords)

        self._session = session
        threading.Thread.__init__(self, *args, target=run, **kwargs)  # type: ignore[misc]

    def start(self: Any) -> None:
        self._inherit = _inheritance(self._session)
        threading.Thread.start(self)


for _module in (pyspark, pyspark.util):
    vars(_module)["inheritable_thread_target"] = inheritable_thread_target
