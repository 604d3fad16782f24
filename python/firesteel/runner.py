"""Runs a program as `python` would, with Firesteel in the place of Spark."""

import builtins
import os
import runpy
import signal
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType

from firesteel import client
from firesteel.client import launch_options


def run_script(argv: list[str], conf: dict[str, str]) -> int:
    path = os.path.abspath(argv[0])
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        print(f"firesteel: can't open file {path!r}: {error.strerror}", file=sys.stderr)
        return 2

    def execute() -> None:
        main = sys.modules["__main__"] = ModuleType("__main__")
        loader = SourceFileLoader("__main__", path)
        vars(main).update(__file__=path, __cached__=None, __loader__=loader, __builtins__=builtins, __annotations__={})
        exec(compile(source, path, "exec", dont_inherit=True), vars(main))

    return _run(execute, argv, os.path.dirname(os.path.realpath(path)), conf)


def run_module(argv: list[str], conf: dict[str, str]) -> int:
    if argv[0] == "pytest":
        plugins = [os.environ.get("PYTEST_PLUGINS"), "firesteel.pytest_plugin"]
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        launch_options.pass_on(conf)
    return _run(lambda: runpy.run_module(argv[0], run_name="__main__", alter_sys=True), argv, os.getcwd(), conf)


def _run(program: Callable[[], object], argv: list[str], folder: str, conf: dict[str, str]) -> int:
    client.install()
    client.default_options.update(conf)
    sys.argv = argv
    if not sys.flags.safe_path:
        sys.path[0] = folder
    try:
        program()
    except SystemExit:
        raise
    except BaseException as error:
        _hide_our_frames(error)
        sys.excepthook(type(error), error, error.__traceback__)
        return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    return 0


def _hide_our_frames(error: BaseException | None) -> None:
    """The runner's frames always go. Those of the client go where the error is meant for the user."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        hidden = (__name__, "runpy", *(client.PACKAGES if client.is_user_error(error) else ()))
        kept = []
        entry = error.__traceback__
        while entry is not None:
            module = f"{entry.tb_frame.f_globals.get('__name__')}."
            if not any(module.startswith(f"{package}.") for package in hidden):
                kept.append(entry)
            entry = entry.tb_next
        error.__traceback__ = None
        for entry in reversed(kept):
            error.__traceback__ = TracebackType(error.__traceback__, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
        error = error.__cause__ or error.__context__
