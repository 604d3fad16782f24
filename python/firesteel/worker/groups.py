"""Finds the groups in a task's batches, by their sizes."""

import collections
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from firesteel.worker.task import Task

Batches = Iterator[pa.RecordBatch]

_ROWS_PER_BLOCK = 10_000


class Block(NamedTuple):
    """Several small groups, or one large."""

    rows: pa.RecordBatch
    starts: list[int]  # of each group, and then the end

    def spans(self) -> Iterator[tuple[int, int]]:
        return itertools.pairwise(self.starts)


class _Reader:
    def __init__(self, batches: Batches) -> None:
        self._batches = batches
        self._batch: pa.RecordBatch | None = None
        self._used = 0

    def take(self, count: int) -> pa.RecordBatch:
        parts = []
        while count > 0:
            if self._batch is None or self._used == self._batch.num_rows:
                self._batch, self._used = next(self._batches), 0
            parts.append(self._batch.slice(self._used, count))
            self._used += parts[-1].num_rows
            count -= parts[-1].num_rows
        return parts[0] if len(parts) == 1 else pa.concat_batches(parts)


def blocks(task: Task, batches: Batches) -> Iterator[Block]:
    reader = _Reader(batches)
    starts = [0]
    for size in task.group_sizes:
        if len(starts) > 1 and starts[-1] + size > _ROWS_PER_BLOCK:
            yield Block(reader.take(starts[-1]), starts)
            starts = [0]
        starts.append(starts[-1] + size)
    if len(starts) > 1:
        yield Block(reader.take(starts[-1]), starts)


def streamed(task: Task, batches: Batches) -> Iterator[Batches]:
    """Each group in the batches that Spark makes of it, read only when they are asked for."""
    reader = _Reader(batches)
    for size in task.group_sizes:
        most = task.conf.arrow_max_records_per_batch if task.conf.arrow_max_records_per_batch > 0 else size
        group = map(reader.take, [min(most, size - first) for first in range(0, size, most)])
        yield group
        collections.deque(group, maxlen=0)
