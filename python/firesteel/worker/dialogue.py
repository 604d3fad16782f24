"""The worker's side of a task whose function decides when to read and when to answer."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

from firesteel.worker.channel import Channel, Tag

# Yields the parts of each message. Those that it returns go with the end, which frees the worker even if the driver
# reads no further.
Results = Generator[Sequence[Any], None, Sequence[Any] | None]


def converse(channel: Channel, results_of: Callable[[Iterator[bytes]], Results]) -> None:
    dialogue = _Dialogue(channel)
    results = results_of(dialogue.inputs())
    try:
        while dialogue.answer(next(results)):
            pass
    except StopIteration as end:
        dialogue.end()
        channel.send(Tag.FINISHED, *(end.value or ()))
    finally:
        dialogue.end()
        with contextlib.suppress(BaseException):  # Nobody listens.
            results.close()


class _Dialogue:
    """The function may read ahead in a thread, as `pipe` does, which must not go on asking after the task."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()
        self._is_over = False

    def inputs(self) -> Iterator[bytes]:
        while (parts := self._ask()) is not None:
            yield from parts

    def answer(self, parts: Sequence[Any]) -> bool:
        """Tells whether the driver wants more."""
        with self._turn:
            self._channel.send(Tag.RESULT, *parts)
            self._is_over = self._channel.receive()[0] != Tag.RESUME
            return not self._is_over

    def end(self) -> None:
        with self._turn:
            self._is_over = True

    def _ask(self) -> list[bytes] | None:
        with self._turn:
            if self._is_over:
                return None
            self._channel.send(Tag.WANT_INPUT)
            tag, parts = self._channel.receive()
            return parts if tag == Tag.BATCH else None
