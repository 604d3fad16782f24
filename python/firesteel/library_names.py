"""The public names of the library's functions and classes, by which the compiler's tables know them."""

import importlib
import sys
from types import BuiltinFunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType
from typing import Any

# Light modules of which some part compiles. Where two hold an object, the earlier names it.
LIGHT = (
    *("builtins", "math", "operator", "re", "datetime", "time", "calendar", "json", "hashlib", "base64", "binascii"),
    *("decimal", "unicodedata", "string", "urllib.parse", "collections", "itertools", "functools", "logging"),
    *("html", "hmac", "zlib", "bisect", "heapq", "statistics", "ast", "difflib", "random", "uuid", "posixpath"),
)
HEAVY = ("numpy", "pandas")
_LIBRARY_ROOTS = frozenset({*sys.stdlib_module_names, *HEAVY, "pyspark", "pyarrow"})
_ELSEWHERE = {"NoneType": type(None)}

# What `import numpy` in a UDF's body can give without the import being run.
HEAVY_CONSTANTS = {"numpy": {"nan": float("nan"), "inf": float("inf"), "pi": 3.141592653589793, "e": 2.718281828459045}}

_names: dict[int, tuple[str, object]] = {}
_indexed: set[str] = set()


def is_library(module_name: object) -> bool:
    """A user's module may bear the name of one of the standard library, but is then not in its folder."""
    root = module_name.partition(".")[0] if isinstance(module_name, str) else ""
    if root not in sys.stdlib_module_names:
        return root in _LIBRARY_ROOTS
    file = getattr(sys.modules.get(root), "__file__", None)
    return file is None or file.startswith((sys.base_prefix, sys.base_exec_prefix))


def module_for_import(name: str) -> ModuleType | None:
    return importlib.import_module(name) if name in LIGHT and is_library(name) else sys.modules.get(name)


def public_name(value: Any) -> str | None:
    """None for what is not a function or class of the library."""
    if not callable(value):
        return None
    if value is getattr(sys.modules.get("pyspark.sql.types"), "Row", None):
        return "Row"
    _index_new_modules()
    if id(value) in _names:
        return _names[id(value)][0]
    if isinstance(value, MethodDescriptorType | WrapperDescriptorType):
        return _member_name(value.__objclass__, value.__name__)
    if isinstance(value, BuiltinFunctionType) and isinstance(value.__self__, type):
        return _member_name(value.__self__, value.__name__)
    return None


def _member_name(owner: type, name: str) -> str | None:
    owner_name = public_name(owner)
    return owner_name and f"{owner_name}.{name}"


def _index_new_modules() -> None:
    for module_name in (*LIGHT, *HEAVY):
        if module_name in _indexed or module_name not in sys.modules or not is_library(module_name):
            continue
        _indexed.add(module_name)
        members = {**_ELSEWHERE, **vars(sys.modules[module_name])} if module_name == "builtins" else None
        prefix = "" if members else f"{module_name}."
        for name, value in (members or vars(sys.modules[module_name])).items():
            if callable(value) and not name.startswith("_") and _is_at_home(value, name, module_name):
                _names.setdefault(id(value), (prefix + name, value))


def _is_at_home(value: object, name: str, module_name: str) -> bool:
    """Not a patch, which would be named as what it replaced, nor what the module merely imported."""
    home = getattr(value, "__module__", None) or type(getattr(value, "__self__", value)).__module__
    if not is_library(home):
        return False
    root = home.lstrip("_").partition(".")[0]
    is_own = root == module_name.partition(".")[0] or root not in (*LIGHT, *HEAVY, "urllib")
    return is_own and (module_name in HEAVY or getattr(value, "__name__", name).endswith(name) or root != "builtins")
