"""Tells whether a function might remember one call in the next. If it cannot, workers may share its task.

It reads the user's own code and all that this can reach. Installed libraries are taken to keep no state that shows.
"""

import datetime
import decimal
import dis
import enum
import functools
import importlib.util
import pickle
import re
import site
import sys
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

from pyspark import Broadcast

from firesteel import library_names

_FROZEN = frozenset(
    {NoneType, bool, int, float, complex, str, bytes, range, re.Pattern, decimal.Decimal}
    | {datetime.date, datetime.datetime, datetime.time, datetime.timedelta, datetime.timezone}
)
# These show the order of the calls, or reach what cannot be followed.
_TELLING_NAMES = frozenset(
    {"random", "print", "open", "TaskContext", "environ", "globals", "vars", "setattr", "eval", "exec", "modules"}
    | {"__dict__", "import_module", "__import__"}
)
_CHANGING_NAMES = frozenset(
    {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add", "discard", "update", "popitem"}
    | {"setdefault", "difference_update", "intersection_update", "symmetric_difference_update", "getattr"}
    | {"heappush", "heappop", "heappushpop", "heapreplace", "heapify", "insort", "insort_left", "insort_right"}
    | {"setitem", "delitem", "__setitem__", "__delitem__"}
)
_MOST_OBJECTS = 100_000


def may_keep_state(commands: list[bytes]) -> bool:
    try:
        return _Search().finds_state([pickle.loads(command)[0] for command in commands])
    except Exception:  # It is the user's error only if the function comes to run.
        return True


class _Search:
    def __init__(self) -> None:
        self._has_container = False
        self._changes_contents = False  # of any list, dict or set, its own too
        self._names: set[str] = set()

    def finds_state(self, functions: list[Any]) -> bool:
        seen: dict[int, object] = {}
        while functions:
            value = functions.pop()
            if type(value) in _FROZEN or id(value) in seen:
                continue
            seen[id(value)] = value
            reached = self._reached_from(value)
            if reached is None or len(seen) > _MOST_OBJECTS:
                return True
            functions.extend(reached)
        changes = self._changes_contents or not _CHANGING_NAMES.isdisjoint(self._names)
        return (self._has_container and changes) or not _TELLING_NAMES.isdisjoint(self._names)

    def _reached_from(self, value: Any) -> Iterable[Any] | None:
        """None for what may be state itself."""
        kind = type(value)
        if kind in (tuple, frozenset):
            return list(value)
        if kind in (list, set, dict):
            self._has_container = True
            return [*value, *value.values()] if kind is dict else list(value)
        if kind is functools.partial:
            return [value.func, value.args, *value.keywords.values()]
        if isinstance(value, Broadcast | enum.Enum):
            return [value.value]
        if kind is ModuleType:
            self._names.update(value.__name__.split("."))
            return [] if _is_installed(value.__name__) else [v for k, v in vars(value).items() if k[:2] != "__"]
        if kind is BuiltinFunctionType:
            self._names.add(value.__name__)
            return [] if isinstance(value.__self__, ModuleType | type) else [value.__self__]
        if (kind is FunctionType or isinstance(value, type)) and _is_installed(value.__module__) and _is_named(value):
            self._names.update([value.__name__, *value.__module__.split(".")])
            return []
        if kind.__name__ == "ufunc":
            return []
        return self._reached_from_function(value) if kind is FunctionType else None

    def _reached_from_function(self, function: FunctionType) -> list[Any] | None:
        reached = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *vars(function).values()]
        reached += [cell.cell_contents for cell in function.__closure__ or ()]
        for instruction in _instructions(function.__code__):
            operation, name = instruction.opname, instruction.argval
            if _sets_variable(instruction, function) or (operation == "IMPORT_NAME" and not _is_installed(name)):
                return None
            if operation == "LOAD_GLOBAL" and name in function.__globals__:
                reached.append(function.__globals__[name])
            if operation in ("STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE") or (
                operation == "BINARY_OP" and instruction.argrepr.endswith("=")
            ):
                self._changes_contents = True
            if instruction.opcode in dis.hasname:
                self._names.update(name.split("."))
        return reached


def _sets_variable(instruction: dis.Instruction, function: FunctionType) -> bool:
    """One that may outlive the call."""
    action, _, place = instruction.opname.partition("_")
    if action not in ("STORE", "DELETE"):
        return False
    if place == "ATTR":
        return instruction.argval not in ("columns", "index")  # of a pandas DataFrame
    return place == "GLOBAL" or (place == "DEREF" and instruction.argval in function.__code__.co_freevars)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_named(value: Any) -> bool:
    """A closure that a library has made, or a wrapper that bears its name, may hold anything."""
    return getattr(sys.modules.get(value.__module__), value.__qualname__, None) is value


def _is_installed(module_name: str) -> bool:
    if library_names.is_library(module_name):
        return True
    root = module_name.partition(".")[0]
    spec = None if root in ("", "__main__") else importlib.util.find_spec(root)
    return spec is not None and (spec.origin or "").startswith(tuple(site.getsitepackages()))
