"""`print`, and loggers that have no handler, whose warnings go to stderr as they are."""

import logging
import sys
from typing import Any, NamedTuple

from firesteel.models import model, native

DEBUG, INFO, WARNING, ERROR, CRITICAL = 10, 20, 30, 40, 50


@model("print")
def print_(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    if file is not None and file is not sys.stdout and file is not sys.stderr:
        native.unsupported("prints to a file")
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


_ROOT: Any = logging.getLogger()  # which a snapshot shows as a Logger, if it has no handler


class ExistingLoggers(NamedTuple):
    names: frozenset[str] = frozenset()


_LOGGERS: Any = logging.Logger.manager  # which a snapshot shows as ExistingLoggers


def _declare_root_function(name: str, level: int) -> None:
    """These give the root logger a handler, which puts the level and its name before each message."""
    prefix = f"{logging.getLevelName(level)}:root:"

    @model(f"logging.{name}")
    def log_to_root(message: Any, *args: Any) -> None:
        if level >= _ROOT.lowest_level:
            native.write(prefix + _text(message, args) + "\n")


for _level in (DEBUG, INFO, WARNING, ERROR, CRITICAL):
    _declare_root_function(logging.getLevelName(_level).lower(), _level)


@model("logging.getLogger")
def get_logger(name: Any = None) -> Any:
    """The logger of `name` may have been set up where the UDF's module was imported."""
    if name is not None and name in _LOGGERS.names:
        native.unsupported("gets a logger that exists already")
    return _ROOT
