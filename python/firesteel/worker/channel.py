"""Messages to and from the driver, as src/workers/message.h describes them."""

import enum
import os
import struct
import sys
import threading
from typing import Any

_SOCKET = 3
_LIFELINE = 4
_HEADER = struct.Struct("QQ")


class Tag(enum.IntEnum):
    SURROUNDINGS = 0
    SNAPSHOT = enum.auto()
    STATE_QUESTION = enum.auto()
    TASK = enum.auto()
    RDD_TASK = enum.auto()
    BATCH = enum.auto()
    END_OF_INPUT = enum.auto()
    RESUME = enum.auto()
    RESULT = enum.auto()
    FAILURE = enum.auto()
    WARNING = enum.auto()
    WANT_INPUT = enum.auto()
    FINISHED = enum.auto()
    UPDATES = enum.auto()


class Channel:
    def __init__(self) -> None:
        os.set_inheritable(_SOCKET, False)
        os.set_inheritable(_LIFELINE, False)
        self._reader = os.fdopen(_SOCKET, "rb", closefd=False)
        self._writer = os.fdopen(_SOCKET, "wb", closefd=False)
        self._writing = threading.Lock()  # A UDF may read its iterator ahead, in a thread.
        self._printed = (sys.stdout, sys.stderr)

    def receive(self) -> tuple[int, list[bytes]]:
        tag, count = _HEADER.unpack(self._read(_HEADER.size))
        return tag, [self._read(size) for size in struct.unpack(f"{count}Q", self._read(8 * count))]

    def send(self, tag: Tag, *parts: Any) -> None:
        """Each part is a buffer of bytes."""
        for stream in self._printed:  # Once it has its answer, the driver may end this process.
            if not stream.closed:
                stream.flush()
        with self._writing:
            self._writer.write(struct.pack(f"{2 + len(parts)}Q", tag, len(parts), *map(len, parts)))
            self._writer.writelines(parts)
            self._writer.flush()

    def send_text(self, tag: Tag, *parts: str) -> None:
        self.send(tag, *(part.encode(errors="backslashreplace") for part in parts))

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            os._exit(0)  # The driver is gone, and no handler in a UDF may keep us alive.
        return data
