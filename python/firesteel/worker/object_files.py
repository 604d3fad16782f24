"""The files of saveAsPickleFile: Hadoop sequence files whose values are Java's serialized form of a byte[][]."""

import io
import os
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from pyspark.serializers import AutoBatchedSerializer, BatchedSerializer, CPickleSerializer

from firesteel.worker.blocks import blocks_of

# Version 6, the classes of keys and values, no compression and no metadata.
_HEADER = b'SEQ\x06!org.apache.hadoop.io.NullWritable"org.apache.hadoop.io.BytesWritable' + bytes(6)
_MARKER_SIZE = 16
_MARKER_FOLLOWS = -1
_BYTES_BETWEEN_MARKERS = 100 << 10

# What comes before the length of the outer array, of the first inner one, and of each later one.
_OUTER = bytes.fromhex("aced0005 7572 0003 5b5b42 4bfd19156767db37 02 0000 7870")
_FIRST = bytes.fromhex("7572 0002 5b42 acf317f8060854e0 02 0000 7870")
_LATER = bytes.fromhex("7571 007e0002")

_INT = struct.Struct("!i")


def write(batch_size: int, _: int, elements: Iterable[Any]) -> Iterator[bytes]:
    pickler = CPickleSerializer()
    serializer = BatchedSerializer(pickler, batch_size) if batch_size else AutoBatchedSerializer(pickler)
    marker = os.urandom(_MARKER_SIZE)  # Where a reader can start.
    block = bytearray(_HEADER + marker)
    for pickled in blocks_of(elements, serializer):
        if len(block) >= _BYTES_BETWEEN_MARKERS:
            yield bytes(block)
            block = bytearray(_INT.pack(_MARKER_FOLLOWS) + marker)
        value = _OUTER + _INT.pack(1) + _FIRST + _INT.pack(len(pickled)) + pickled
        block += struct.pack("!3i", _INT.size + len(value), 0, len(value)) + value
    yield bytes(block)


def read(_: int, blocks: Iterable[bytes]) -> Iterator[Any]:
    file = _Reader(iter(blocks))
    file.expect(_HEADER)
    file.take(_MARKER_SIZE)
    while file.has_more():
        if file.number() == _MARKER_FOLLOWS:
            file.take(_MARKER_SIZE)
            continue
        file.take(2 * _INT.size)
        file.expect(_OUTER)
        for index in range(file.number()):
            file.expect(_LATER if index else _FIRST)
            yield from CPickleSerializer().loads(file.take(file.number()))


class _Reader:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._block = io.BytesIO()
        self._left = 0

    def has_more(self) -> bool:
        while self._left == 0 and (block := next(self._blocks, None)) is not None:
            self._block, self._left = io.BytesIO(block), len(block)
        return self._left > 0

    def take(self, size: int) -> bytes:
        parts = []
        while size != 0:
            if size < 0 or not self.has_more():
                raise ValueError("pickleFile has met a file that is damaged or cut short.")
            parts.append(self._block.read(size))
            size -= len(parts[-1])
            self._left -= len(parts[-1])
        return b"".join(parts)

    def number(self) -> int:
        return int(_INT.unpack(self.take(_INT.size))[0])

    def expect(self, start: bytes) -> None:
        if self.take(len(start)) != start:
            raise ValueError("pickleFile reads only the uncompressed files of saveAsPickleFile.")
