"""A worker's life. Until a UDF has to run, it loads only what taking a snapshot needs."""

import contextlib
import functools
import gc
import importlib
import io
import json
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from typing import cast

import pyspark

from firesteel import _values, snapshot
from firesteel.worker import rdds
from firesteel.worker.channel import Channel, Tag
from firesteel.worker.errors import JvmError
from firesteel.worker.state import may_keep_state
from firesteel.worker.task import Task, read_task, uses_pandas
from firesteel.worker.task_context import as_if_in_task, find_added_files, in_task, refuse_barriers

_PLUMBING = tuple(os.path.dirname(path) + os.sep for path in (pyspark.__file__, __file__))


def main() -> None:
    gc.freeze()
    gc.set_threshold(50_000)  # The values of a batch stay alive together, and would be searched again and again.
    gc.enable()
    _values.keep_spare_memory()
    del sys.argv[1:]
    # Whole lines, so that those of several workers do not mix.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(line_buffering=True, write_through=False)
    find_added_files()
    refuse_barriers()
    channel = Channel()
    while True:
        tag, parts = channel.receive()
        if tag == Tag.SURROUNDINGS:
            _adopt_surroundings([os.fsdecode(part) for part in parts])
        elif tag == Tag.SNAPSHOT:
            with _reporting_failure(channel), as_if_in_task():
                channel.send(Tag.RESULT, _take_snapshot(parts))
        elif tag == Tag.STATE_QUESTION:
            _load_runner(uses_pandas(int(parts[0])))  # Here, so that its time is not held against the task.
            with _reporting_failure(channel), as_if_in_task():
                channel.send(Tag.RESULT, b"may" if may_keep_state(parts[1:]) else b"")
        elif tag == Tag.RDD_TASK:
            with _reporting_failure(channel):
                rdds.run_task(parts, channel)
        else:
            # The driver does not listen yet, so a failure here must end the process rather than be reported.
            task = read_task(parts)
            run_task = _load_runner(uses_pandas(task.eval_type))
            with _reporting_failure(channel), in_task(channel, task.partition):
                run_task(task, channel)


@functools.cache
def _load_runner(with_pandas: bool) -> Callable[[Task, Channel], None]:
    """Hides these libraries from the garbage collector, which would walk them for every few batches of lists."""
    gc.collect()
    gc.disable()
    if with_pandas:
        import pandas  # noqa: F401
    from firesteel.worker.running import run_task

    gc.freeze()
    gc.enable()
    return run_task


@contextlib.contextmanager
def _reporting_failure(channel: Channel) -> Iterator[None]:
    try:
        yield
    except JvmError as error:
        channel.send_text(Tag.FAILURE, error.kind, error.condition, error.text)
    except BaseException as error:
        channel.send_text(Tag.FAILURE, "Python", "", _describe(error))


def _adopt_surroundings(parts: list[str]) -> None:
    folder, path_size, *rest = parts
    search_path, variables = rest[: int(path_size)], rest[int(path_size) :]
    if os.path.isdir(folder):
        os.chdir(folder)
    sys.path[:] = search_path
    importlib.invalidate_caches()
    os.environ.clear()
    os.environ.update((name, value) for name, _, value in (entry.partition("=") for entry in variables) if name)
    time.tzset()
    find_added_files()


def _take_snapshot(parts: list[bytes]) -> bytes:
    takes_series, *commands = parts
    try:
        functions = [pickle.loads(command)[0] for command in commands]
    except Exception as error:  # It is the user's error only if the UDF comes to run.
        return json.dumps({"refusal": f"a worker cannot unpickle it: {error!a}"}).encode()
    return snapshot.take(functions, bool(takes_series))


def _describe(error: BaseException) -> str:
    """As Spark does, begins the traceback in the user's code, if it gets there."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename.startswith(_PLUMBING):
        frames = frames.tb_next
    if frames is not None:
        error.__cause__ = None
    lines = traceback.format_exception(type(error), error, frames or error.__traceback__)
    return "An exception was thrown from the Python worker:\n" + "".join(lines).rstrip("\n")
