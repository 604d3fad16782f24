"""Library functions written in Python, for the compiler to inline. They are never run.

A model wins over a table entry of its name, except inside that model. `native.name(...)` calls the table entry
"native.name", or one of the compiler's intrinsics. An iterator may be read only once, except by `next(variable)`.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_models: dict[str, Callable[..., Any]] = {}

native: Any = ModuleType("native")


def model(*names: str) -> Callable[[_Function], _Function]:
    """Declares the model of a function ("re.search") or a method ("re.Pattern.sub")."""

    def register(function: _Function) -> _Function:
        _models.update(dict.fromkeys(names, function))
        return function

    return register


@functools.cache
def all_models(series: bool = True) -> dict[str, Callable[..., Any]]:
    """The models of a Series are many, and only pandas UDFs need them."""
    names = [each.name for each in pkgutil.iter_modules(__path__) if series or not each.name.startswith("series")]
    modules = {importlib.import_module(f"{__name__}.{name}").__name__ for name in names}
    return {name: function for name, function in _models.items() if function.__module__ in modules}
