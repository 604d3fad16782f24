"""What a task sees of its SparkContext: the TaskContext, added files, broadcast variables and accumulators."""

import contextlib
import os
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NoReturn

from pyspark import BarrierTaskContext, Broadcast, SparkFiles, TaskContext, accumulators
from pyspark.errors import PySparkRuntimeError

from firesteel.worker.channel import Channel, Tag
from firesteel.worker.errors import JvmError

FILES_VARIABLE = "FIRESTEEL_FILES"


class _Broadcasts:
    """The loaded variables, by their files."""

    def __init__(self) -> None:
        self._kept: dict[str, Broadcast[Any]] = {}
        self._in_use: dict[str, Broadcast[Any]] = {}

    def find(self, path: str) -> Broadcast[Any]:
        return self._in_use.setdefault(path, self._kept.get(path) or Broadcast(path=path))

    def end_task(self) -> None:
        """A new one displaces those not in use, so that a loop that broadcasts in each round does not fill memory."""
        if self._in_use.keys() - self._kept.keys():
            self._kept = self._in_use
        self._in_use = {}


_broadcasts = _Broadcasts()


def _refuse_barrier() -> NoReturn:
    raise JvmError("Execution", "FIRESTEEL_UNSUPPORTED", "Firesteel does not support BarrierTaskContext yet.")


def refuse_barriers() -> None:
    """The tasks of a barrier stage run as any others, and so cannot wait for each other."""
    BarrierTaskContext.get = _refuse_barrier  # type: ignore[method-assign]


def find_added_files() -> None:
    SparkFiles._is_running_on_worker = True
    SparkFiles._root_directory = os.environ.get(FILES_VARIABLE)


def find_broadcast(number: int, path: str) -> Broadcast[Any]:
    """Its value is read from the file when it is first used, and serves the later tasks of this worker too."""
    if not os.path.exists(path):
        raise destroyed_broadcast(number)
    return _broadcasts.find(path)


def destroyed_broadcast(number: int) -> Exception:
    return PySparkRuntimeError(f"Attempted to use Broadcast({number}) after it was destroyed")


@contextlib.contextmanager
def as_if_in_task(
    partition: int = 0, stage: int = 0, task: int | None = None, properties: dict[str, str] | None = None
) -> Iterator[None]:
    """Wherever the program's code may run. Outside a task, a module that asks for a session would launch a JVM."""
    accumulators._accumulatorRegistry.clear()
    TaskContext(  # Makes itself the current one.
        stageId=stage,
        partitionId=partition,
        attemptNumber=0,
        taskAttemptId=partition if task is None else task,
        cpus=1,
        cpuAmount=Decimal(1),
        resources={},
        localProperties=properties or {},
    )
    try:
        yield
    finally:
        TaskContext._setTaskContext(None)
        _broadcasts.end_task()


@contextlib.contextmanager
def in_task(channel: Channel, partition: int, *details: Any) -> Iterator[None]:
    """If the task succeeds, tells the driver what it has added to accumulators."""
    with as_if_in_task(partition, *details):
        yield
    updates = []
    for number, accumulator in accumulators._accumulatorRegistry.items():
        updates += [b"%d" % number, b"%d" % partition, accumulators.pickleSer.dumps(accumulator._value)]
    channel.send(Tag.UPDATES, *updates)
