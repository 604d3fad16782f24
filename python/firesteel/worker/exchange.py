"""Arrow batches as the parts of messages."""

import time
from collections.abc import Iterable, Iterator

import pyarrow as pa

_GATHERED_BYTES = 1 << 20
_GATHERED_SECONDS = 0.05


def decode(stream: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(stream).read_next_batch()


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
