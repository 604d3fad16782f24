"""Shows how far a long query has come, on a terminal's stderr or in a notebook. Nowhere else."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any, Protocol

from firesteel.loader import native

_QUIET_SECONDS = 2
_FRAME_SECONDS = 0.2


class _Screen(Protocol):
    def show(self, done: float | None, label: str) -> None: ...
    def clear(self) -> None: ...


class _Terminal:
    def show(self, done: float | None, label: str) -> None:
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        width = max(0, min(30, columns - len(label) - 4))
        filled = "" if done is None else "=" * int(done * (width - 1)) + ">"
        self._write(f"[{filled:{width}}] {label}"[: columns - 1])

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        """The cursor goes back, so that whatever else is printed covers the bar."""
        sys.stderr.write(f"\r{line}\x1b[K\r")
        sys.stderr.flush()


class _Notebook:
    def __init__(self) -> None:
        self._output: Any = None

    def show(self, done: float | None, label: str) -> None:
        value = "" if done is None else f' value="{done:.3f}"'
        content = {"text/html": f"<progress{value}></progress> {label}", "text/plain": label}
        if self._output is None:
            self._output = sys.modules["IPython.display"].display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)

    def clear(self) -> None:
        self._output.update({"text/html": "", "text/plain": ""}, raw=True)


def _screen() -> _Screen | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _Notebook()
    is_terminal = hasattr(sys.stderr, "isatty") and not sys.stderr.closed and sys.stderr.isatty()
    return _Terminal() if is_terminal and os.environ.get("TERM") != "dumb" else None


def _draw(screen: _Screen, ended: threading.Event) -> None:
    start = time.monotonic()
    statements: set[int | None] = set()
    if ended.wait(_QUIET_SECONDS):
        return
    with contextlib.suppress(OSError, ValueError):  # The terminal may go away.
        while not ended.is_set() or not statements:
            statement, done = native.current_progress() or (None, None)
            statements.add(statement)
            step = len(statements - {None})
            parts = [
                f"step {step}" if step > 1 else "",
                "" if done is None else f"{done:.0%}",
                f"{time.monotonic() - start:.0f} s",
            ]
            screen.show(done, "  ".join(filter(None, parts)))
            ended.wait(_FRAME_SECONDS)
        screen.clear()


_drawing = threading.Lock()


@contextlib.contextmanager
def shown(options: dict[str, str]) -> Iterator[None]:
    """Around a call into the engine. Of the threads that are in one, the first has the screen."""
    screen = _screen() if options.get("spark.ui.showConsoleProgress", "").lower() != "false" else None
    if screen is None or not _drawing.acquire(blocking=False):
        yield
        return
    ended = threading.Event()
    drawer = threading.Thread(target=_draw, args=(screen, ended), name="firesteel-progress", daemon=True)
    try:
        native.track_progress()
        drawer.start()
        yield
    finally:
        ended.set()
        _drawing.release()
        if drawer.ident is not None:
            drawer.join()
