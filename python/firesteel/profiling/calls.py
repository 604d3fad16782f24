"""Notes each call that a program makes of PySpark's API, with its line, and the functions that it makes UDFs of."""

import functools
import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FrameType, FunctionType
from typing import Any

from firesteel.profiling.model import Place


@dataclass
class Call:
    number: int
    name: str
    place: Place
    start: float  # by time.monotonic
    end: float = float("inf")
    has_failed: bool = False
    runs_rdd: bool = False


class _Stack(threading.local):
    def __init__(self) -> None:
        self.calls: list[Call] = []


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in ("pyspark", "firesteel")


class Calls:
    def __init__(self) -> None:
        self.all: list[Call] = []
        self._lock = threading.Lock()
        self._stack = _Stack()

    def current(self) -> Call | None:
        return self._stack.calls[-1] if self._stack.calls else None

    def watch(self, engines_own: Iterable[type]) -> None:
        """Takes the classes that only one of the engines uses."""
        from pyspark import RDD, sql

        writers = sql.DataFrameWriter, sql.DataFrameWriterV2
        for owner in (RDD, sql.SparkSession, sql.Catalog, sql.GroupedData, sql.DataFrameReader, *writers, *engines_own):
            for name, member in list(vars(owner).items()):
                if isinstance(member, FunctionType) and not name.startswith("_"):
                    setattr(owner, name, self._watched(name, member))

    def make(self, call: Call, run: Callable[[], object]) -> object:
        """For a subclass to do more around each call."""
        return run()

    def _watched(self, name: str, method: FunctionType) -> Callable[..., object]:
        @functools.wraps(method)
        def watched(*args: object, **kwargs: object) -> object:
            frame = sys._getframe(1)
            if _is_ours(frame) and self._stack.calls:
                return method(*args, **kwargs)
            while _is_ours(frame) and frame.f_back is not None:
                frame = frame.f_back
            place = Place.at(frame.f_code.co_filename, frame.f_lineno)
            with self._lock:
                call = Call(len(self.all), name, place, time.monotonic())
                self.all.append(call)
            self._stack.calls.append(call)
            try:
                result = self.make(call, lambda: method(*args, **kwargs))
                call.runs_rdd = _is_rdd(next(iter(args), None)) and not _is_rdd(result)
                return result
            except BaseException:
                call.has_failed = True
                raise
            finally:
                call.end = time.monotonic()
                self._stack.calls.pop()

        return watched


def _is_rdd(value: object) -> bool:
    from pyspark import RDD

    return isinstance(value, RDD)


@dataclass(frozen=True)
class Definition:
    place: Place
    source: str


def definition_of(function: Any) -> Definition | None:
    """Of the program's own code inside the function, where PySpark or functools has wrapped that."""
    function = inspect.unwrap(function) if callable(function) else function
    while isinstance(function, functools.partial):
        function = function.args[0] if function.func.__module__.startswith("firesteel") else function.func
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return None if code is None else _definition_of_code(code, code.co_filename)


@functools.cache
def _definition_of_code(code: Any, file: str) -> Definition:
    place = Place.at(file, code.co_firstlineno)
    try:
        return Definition(place, inspect.getsource(code))
    except (OSError, SyntaxError):
        return Definition(place, place.source)
