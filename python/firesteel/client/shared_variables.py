"""Broadcast variables and accumulators, on the driver."""

from __future__ import annotations

import collections
import os
import pickle
import threading
from typing import Any

import pyspark
from pyspark.accumulators import _accumulatorRegistry

from firesteel.loader import native
from firesteel.worker.task_context import destroyed_broadcast, find_broadcast


class Broadcast(pyspark.Broadcast[Any]):
    """Lies in a file, which each worker reads once. As in Spark, later changes to the value do not show."""

    def __init__(self, number: int, path: str, value: object) -> None:
        super().__init__(path=path)
        self._number = number
        with open(path, "wb") as file:
            self.dump(value, file)

    def unpersist(self, blocking: bool = False) -> None:
        """Workers drop it when they get another."""

    def destroy(self, blocking: bool = False) -> None:
        self._require_file()
        os.unlink(self._path)

    def __reduce__(self) -> tuple[Any, Any]:
        self._require_file()
        return find_broadcast, (self._number, self._path)

    def _require_file(self) -> None:
        if not os.path.exists(self._path):
            raise destroyed_broadcast(self._number)


class Updates:
    """Brings what tasks have added to the accumulators of a context."""

    def __init__(self, workers: native.Workers) -> None:
        self._workers: native.Workers | None = workers
        self._waiting: collections.deque[tuple[int, int | float | bytes]] = collections.deque()
        self._lock = threading.RLock()

    def apply(self) -> None:
        with self._lock:
            if self._workers is not None:
                self._waiting += self._workers.take_updates()
            while self._waiting:
                number, term = self._waiting.popleft()
                if isinstance(accumulator := _accumulatorRegistry.get(number), Accumulator):
                    accumulator.merge(pickle.loads(term) if isinstance(term, bytes) else term)

    def close(self) -> None:
        with self._lock:
            if self._workers is not None:
                self._waiting += self._workers.take_updates()
            self._workers = None


class Accumulator(pyspark.Accumulator[Any]):
    """Takes in the updates of finished tasks whenever its value is used. `add` stays PySpark's, as tasks get that."""

    _total: Any

    def __init__(self, number: int, value: object, param: Any, updates: Updates) -> None:
        self._updates = updates
        super().__init__(number, value, param)

    def merge(self, term: object) -> None:
        self._total = self.accum_param.addInPlace(self._total, term)

    @property
    def _value(self) -> Any:
        self._updates.apply()
        return self._total

    @_value.setter
    def _value(self, value: Any) -> None:
        self._total = value

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        self._updates.apply()
        self._total = value
