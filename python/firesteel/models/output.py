"""`print`, and loggers that have no handler, whose warnings go to stderr as they are."""

from typing import Any, NamedTuple

from firesteel.models import model, native

DEBUG, INFO, WARNING, ERROR, CRITICAL = 10, 20, 30, 40, 50


@model("print")
def print_(*values: Any, sep: Any = None, end: Any = None, flush: Any = False) -> None:
    native.write((" " if sep is None else sep).join([str(value) for value in values]))
    native.write("\n" if end is None else end)


class Logger(NamedTuple):
    lowest_level: int

    def log(self, level: int, message: Any, *args: Any) -> None:
        _log(self, level, message, args)

    def debug(self, message: Any, *args: Any) -> None:
        _log(self, DEBUG, message, args)

    def info(self, message: Any, *args: Any) -> None:
        _log(self, INFO, message, args)

    def warning(self, message: Any, *args: Any) -> None:
        _log(self, WARNING, message, args)

    def error(self, message: Any, *args: Any) -> None:
        _log(self, ERROR, message, args)

    def critical(self, message: Any, *args: Any) -> None:
        _log(self, CRITICAL, message, args)


def _log(logger: Logger, level: int, message: Any, args: tuple[Any, ...]) -> None:
    if level >= logger.lowest_level and level >= WARNING:
        native.write(_text(message, args))
        native.write("\n")


def _text(message: Any, args: tuple[Any, ...]) -> Any:
    if not args:
        return str(message)
    if isinstance(args[0], dict):
        native.exit()
    try:
        return str(message) % args
    except Exception:  # logging reports this, with a traceback, and goes on
        native.exit()
