"""Loads the native module, as `from firesteel.loader import native`.

The module calls DuckDB's C API, whose symbols it finds in the `duckdb` wheel's library.
"""

import ctypes
import importlib.util
import os

_DUCKDB_VERSION = "2.0.1"


def _load_duckdb() -> None:
    # Loaded as a plain library: importing `duckdb` would also set up its whole Python API.
    spec = importlib.util.find_spec("_duckdb")
    if spec is None or spec.origin is None:
        raise ImportError(f"Firesteel needs the package duckdb=={_DUCKDB_VERSION}, which is not installed.")
    library = ctypes.CDLL(spec.origin, mode=os.RTLD_GLOBAL)
    library.duckdb_library_version.restype = ctypes.c_char_p
    found = library.duckdb_library_version().decode().removeprefix("v")
    if found != _DUCKDB_VERSION:
        raise ImportError(f"Firesteel needs the package duckdb=={_DUCKDB_VERSION}, but {found} is installed.")


_load_duckdb()

from firesteel import _native as native  # noqa: E402

__all__ = ["native"]
