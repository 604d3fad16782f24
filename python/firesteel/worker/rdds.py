"""Runs one task of an RDD, as src/engine/rdd/python_task.cpp describes it."""

import gc
import pickle
import threading
from collections.abc import Iterator

from firesteel.worker.blocks import blocks_of, elements_of
from firesteel.worker.channel import Channel, Tag
from firesteel.worker.task_context import in_task

_MESSAGE_SIZE = 256 << 10
# Tasks build large tables of small objects, which the collector would search over and over at its usual pace.
_ALLOCATIONS_PER_COLLECTION = 200_000


def run_task(message: list[bytes], channel: Channel) -> None:
    stage, task, partition, properties, *steps = message
    source = _Source(channel)
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, *thresholds[1:])
    with in_task(channel, int(partition), int(stage), int(task), pickle.loads(properties) if properties else None):
        try:
            last = _send_all_but_last(_apply(steps, source.blocks()), channel)
        finally:
            source.close()
            gc.set_threshold(*thresholds)
        channel.send(Tag.FINISHED, *last)


class _Source:
    """A function may read its input in a thread, as `pipe` does, and that must not go on asking after the task."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._lock = threading.Lock()
        self._is_open = True

    def blocks(self) -> Iterator[bytes]:
        while (blocks := self._ask()) is not None:
            yield from blocks

    def close(self) -> None:
        with self._lock:
            self._is_open = False

    def _ask(self) -> list[bytes] | None:
        with self._lock:
            if not self._is_open:
                return None
            self._channel.send(Tag.WANT_INPUT)
            tag, blocks = self._channel.receive()
        return blocks if tag == Tag.BATCH else None


def _apply(steps: list[bytes], blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Elements go from one function to the next without being serialized."""
    functions, readers, writers = zip(*map(pickle.loads, steps[1::2]), strict=True)
    elements = elements_of(blocks, readers[0])
    for function, partition in zip(functions, steps[::2], strict=True):
        elements = iter(function(int(partition), elements))
    return blocks_of(elements, writers[-1])


def _send_all_but_last(blocks: Iterator[bytes], channel: Channel) -> list[bytes]:
    gathered: list[bytes] = []
    size = 0
    for block in blocks:
        gathered.append(block)
        size += len(block)
        if size >= _MESSAGE_SIZE:
            channel.send(Tag.RESULT, *gathered)
            gathered, size = [], 0
    return gathered
