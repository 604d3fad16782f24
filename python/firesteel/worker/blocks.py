"""The elements of an RDD to and from the blocks of bytes that the engine moves, by PySpark's serializers."""

import itertools
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from pyspark.serializers import AutoBatchedSerializer, BatchedSerializer, FramedSerializer


class _Frames:
    """Looks like the stream that a serializer reads: each block comes after its length."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._parts = (part for block in blocks for part in (struct.pack("!i", len(block)), block))

    def read(self, size: int) -> bytes:
        return next(self._parts, b"")


def elements_of(blocks: Iterable[bytes], serializer: Any) -> Iterator[Any]:
    elements: Iterable[Any] = serializer.load_stream(_Frames(blocks))
    return iter(elements)


def blocks_of(elements: Iterable[Any], serializer: Any) -> Iterator[bytes]:
    if isinstance(serializer, AutoBatchedSerializer):
        return _growing_batches(iter(elements), serializer)
    if isinstance(serializer, BatchedSerializer):
        return map(serializer.serializer.dumps, serializer._batched(elements))
    return map(serializer.dumps, elements)


def _growing_batches(elements: Iterator[Any], serializer: Any) -> Iterator[bytes]:
    sizer = BatchSizer(serializer.bestSize)
    for batch in sizer.batches(elements):
        block = serializer.serializer.dumps(batch)
        sizer.note(len(block))
        yield block


class BatchSizer:
    """Cuts elements of any size into batches of about so many bytes, going by what the last batch came to."""

    def __init__(self, best_bytes: int, first_count: int = 1) -> None:
        self._best_bytes = best_bytes
        self._count = first_count

    def batches(self, elements: Iterable[Any]) -> Iterator[list[Any]]:
        elements = iter(elements)
        while batch := list(itertools.islice(elements, self._count)):
            yield batch

    def note(self, size: int) -> None:
        if size < self._best_bytes:
            self._count *= 2
        elif size > 10 * self._best_bytes:
            self._count = max(self._count // 2, 1)


def in_batches(serializer: FramedSerializer) -> BatchedSerializer:
    """For a serializer that loads a block as any number of elements."""
    return BatchedSerializer(serializer, BatchedSerializer.UNKNOWN_BATCH_SIZE)


class Lines(FramedSerializer):
    """Reads the blocks of a text file, whose lines all end in the same byte."""

    def __init__(self, use_unicode: bool) -> None:
        self.use_unicode = use_unicode

    def loads(self, obj: bytes) -> list[str] | list[bytes]:
        if self.use_unicode and obj.endswith(b"\n"):
            return obj[:-1].decode().split("\n")
        lines = obj[:-1].split(obj[-1:])
        return [line.decode() for line in lines] if self.use_unicode else lines
