"""Runs one task of an RDD, as src/engine/rdd/python_task.cpp describes it."""

import functools
import gc
import pickle
from collections.abc import Iterator

from firesteel.worker.blocks import blocks_of, elements_of
from firesteel.worker.channel import Channel
from firesteel.worker.dialogue import Results, converse
from firesteel.worker.task_context import in_task

_MESSAGE_SIZE = 256 << 10
# Tasks build large tables of small objects, which the collector would search over and over at its usual pace.
_ALLOCATIONS_PER_COLLECTION = 200_000


def run_task(message: list[bytes], channel: Channel) -> None:
    stage, task, partition, properties, *steps = message
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, *thresholds[1:])
    try:
        with in_task(channel, int(partition), int(stage), int(task), pickle.loads(properties) if properties else None):
            converse(channel, functools.partial(_results, steps))
    finally:
        gc.set_threshold(*thresholds)


def _apply(steps: list[bytes], blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Elements go from one function to the next without being serialized."""
    functions, readers, writers = zip(*map(pickle.loads, steps[1::2]), strict=True)
    elements = elements_of(blocks, readers[0])
    for function, partition in zip(functions, steps[::2], strict=True):
        elements = iter(function(int(partition), elements))
    return blocks_of(elements, writers[-1])


def _results(steps: list[bytes], inputs: Iterator[bytes]) -> Results:
    gathered: list[bytes] = []
    size = 0
    for block in _apply(steps, inputs):
        gathered.append(block)
        size += len(block)
        if size >= _MESSAGE_SIZE:
            yield gathered
            gathered, size = [], 0
    return gathered
