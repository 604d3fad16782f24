"""Imports PySpark's Connect client without pandas and gRPC, which are half of its start-up and which few jobs need."""

import contextlib
import gc
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

_DEFERRED = {
    "pandas": ["pandas.api", "pandas.api.types"],
    "grpc": [],
    "grpc_status": [],
    "pyspark.testing": ["pyspark.testing.utils"],  # It imports pandas.
    "urllib.request": [],
}


class _StandIn(ModuleType):
    """Stands for a module or for something in it, and imports the real thing when it is first needed."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if any(isinstance(sys.modules.get(package), _StandIn) for package in _DEFERRED):
            return _StandIn(f"{self.__name__}.{name}")  # The client is only naming it, as in an annotation.
        return getattr(self._real(), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._real()(*args, **kwargs)

    def _real(self) -> Any:
        import pkgutil

        return pkgutil.resolve_name(self.__name__)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no garbage, which the collector would only search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def import_connect_client() -> None:
    import pyarrow  # noqa: F401 (It must not meet a stand-in.)
    import pyspark.sql

    # All that the package's __init__.py does is import its dependencies to check their versions.
    if "pyspark.sql.connect" not in sys.modules and (spec := importlib.util.find_spec("pyspark.sql.connect")):
        sys.modules[spec.name] = vars(pyspark.sql)["connect"] = importlib.util.module_from_spec(spec)

    names = [name for top, parts in _DEFERRED.items() if top not in sys.modules for name in (top, *parts)]
    sys.modules.update({name: _StandIn(name) for name in names})
    try:
        importlib.import_module("pyspark.sql.connect.session")
    finally:
        for name in names:
            del sys.modules[name]
