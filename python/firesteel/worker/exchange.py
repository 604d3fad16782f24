"""How a task's batches come from the driver, and its results go there."""

import threading
import time
from collections.abc import Iterable, Iterator

import pyarrow as pa

from firesteel.worker.channel import Channel, Tag

_GATHERED_BYTES = 1 << 20
_GATHERED_SECONDS = 0.05


def receive_batch(channel: Channel) -> pa.RecordBatch | None:
    tag, parts = channel.receive()
    return None if tag == Tag.END_OF_INPUT else pa.ipc.open_stream(parts[0]).read_next_batch()


def encode(batch: pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def encode_gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Buffer]:
    """Puts small batches in one message. Each is copied at once, as the function may use its memory again."""
    rest = iter(batches)
    batch = next(rest, None)
    while batch is not None:
        sink, schema, deadline = pa.BufferOutputStream(), batch.schema, time.monotonic() + _GATHERED_SECONDS
        with pa.ipc.new_stream(sink, schema) as writer:
            is_full = False
            while not is_full and batch is not None and batch.schema == schema:
                writer.write_batch(batch)
                is_full = sink.tell() >= _GATHERED_BYTES or time.monotonic() >= deadline
                batch = None if is_full else next(rest, None)
        yield sink.getvalue()
        if is_full:
            batch = next(rest, None)


class Dialogue:
    """For a function that decides when to read and when to answer. It may read ahead, in a thread of its own."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()
        self._is_over = False

    def batches(self) -> Iterator[pa.RecordBatch]:
        while (batch := self._next_batch()) is not None:
            yield batch

    def answer(self, results: pa.Buffer) -> bool:
        """Tells whether the driver wants more."""
        with self._turn:
            self._channel.send(Tag.RESULT, results)
            self._is_over = self._channel.receive()[0] != Tag.RESUME
            return not self._is_over

    def end(self) -> None:
        with self._turn:
            self._is_over = True

    def _next_batch(self) -> pa.RecordBatch | None:
        with self._turn:
            if self._is_over:
                raise RuntimeError("The task has ended, and its input can no longer be read.")
            self._channel.send(Tag.WANT_INPUT)
            return receive_batch(self._channel)
