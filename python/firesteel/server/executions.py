"""A query that outlives the call that started it, so that a client can come back for the rest of its result."""

import collections
import threading
import time
from collections.abc import Callable, Iterator

from pyspark.sql.connect import proto

from firesteel.loader import native
from firesteel.server.errors import failure

_MOST_AHEAD = 8 << 20  # bytes that no stream has taken yet; the query waits while there are more
_MOST_KEPT = 64 << 20  # bytes that were sent, and that the client has not released
_LONGEST_STREAM = 120  # seconds, after which the client reattaches. It has a deadline for each call.


class Execution:
    """Its responses are numbered from 0, and a number is the response's id."""

    def __init__(self, responses: native.Responses, header: proto.ExecutePlanResponse, *, reattachable: bool) -> None:
        self.reattachable = reattachable
        self.last_read = time.monotonic()
        self._responses = responses
        self._header = header
        self._changed = threading.Condition()
        self._kept: collections.deque[bytes] = collections.deque()
        self._first = 0  # the number of the first that is kept
        self._sent = 0
        self._kept_bytes = self._unsent_bytes = 0
        self._reader = 0  # only the latest stream goes on
        self._has_ended = self._is_closed = False
        self._error: Exception | None = None
        threading.Thread(target=self._fetch, daemon=True).start()

    def stream(self, after: str | None, is_connected: Callable[[], bool]) -> Iterator[bytes]:
        deadline = time.monotonic() + _LONGEST_STREAM
        with self._changed:
            number = 0 if after is None else self._number_of(after) + 1
            self._reader = reader = self._reader + 1
            self._changed.notify_all()
        while is_connected() and not (self.reattachable and time.monotonic() > deadline):
            with self._changed:
                self.last_read = time.monotonic()
                response = self._take(number, reader)
                if response is None and self._has_ended:
                    return
                if response is None:
                    self._changed.wait(timeout=1)
                    continue
            yield response
            number += 1

    def release_until(self, response_id: str) -> None:
        with self._changed:
            last = self._number_of(response_id)
            while self._first <= last:
                self._drop_first()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._kept.clear()
            self._first = self._sent
            self._changed.notify_all()
        self._responses.close()

    def _number_of(self, response_id: str) -> int:
        if not response_id.isdecimal() or int(response_id) >= self._sent:
            raise failure("INVALID_CURSOR.POSITION_NOT_FOUND", f"No response has the id {response_id}.")
        return int(response_id)

    def _take(self, number: int, reader: int) -> bytes | None:
        if self._is_closed:
            raise failure("OPERATION_CANCELED", "Operation has been canceled.")
        if reader != self._reader:
            raise failure("INVALID_CURSOR.DISCONNECTED", "Another call has reattached to the operation.")
        if number < self._first:
            raise failure("INVALID_CURSOR.POSITION_NOT_AVAILABLE", f"The response {number} is no longer kept.")
        if number == self._first + len(self._kept):
            if self._error is not None:
                raise self._error
            return None
        response = self._kept[number - self._first]
        if number == self._sent:
            self._sent += 1
            self._unsent_bytes -= len(response)
            while self._first < number and self._kept_bytes - self._unsent_bytes > _MOST_KEPT * self.reattachable:
                self._drop_first()
            self._changed.notify_all()
        return response

    def _drop_first(self) -> None:
        self._kept_bytes -= len(self._kept.popleft())
        self._first += 1

    def _add(self, response: bytes) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._unsent_bytes < _MOST_AHEAD or self._is_closed)
            if self._is_closed:
                return
            self._header.response_id = str(self._first + len(self._kept))
            response += self._header.SerializeToString()  # Serialized messages merge when they are joined.
            self._kept.append(response)
            self._kept_bytes += len(response)
            self._unsent_bytes += len(response)
            self._changed.notify_all()

    def _fetch(self) -> None:
        error = None
        try:
            for response in self._responses:
                self._add(response)
            if self.reattachable:
                complete = proto.ExecutePlanResponse(result_complete=proto.ExecutePlanResponse.ResultComplete())
                self._add(complete.SerializeToString())
        except Exception as caught:
            error = caught
        with self._changed:
            self._error, self._has_ended = error, True
            self._changed.notify_all()
