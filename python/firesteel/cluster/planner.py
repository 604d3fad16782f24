"""The worker in which the plugin has snapshots taken. Spark starts it, and Snapshot.scala asks the questions."""

import io
import json
import os
import pickle
import re
import sys
from types import ModuleType
from typing import IO, Any

from pyspark.core.broadcast import Broadcast
from pyspark.serializers import read_int, write_int, write_with_length
from pyspark.sql.worker.utils import worker_run
from pyspark.worker_util import get_sock_file_to_executor

from firesteel import library_names, snapshot
from firesteel.cluster.traits import traits

_LOCAL_TIME = re.compile(rb'[".](timestamp|fromtimestamp|astimezone|mktime|localtime|ctime)"')


class _Unpickler(pickle.Unpickler):
    """Notes whether the pickle only names something of the user's, which each machine imports for itself."""

    imports_own_code = False

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        self.imports_own_code |= not library_names.is_library(module)
        return found


def _load(command: bytes) -> tuple[Any, bool]:
    unpickler = _Unpickler(io.BytesIO(command))
    loaded = unpickler.load()
    if isinstance(loaded, Broadcast):  # PySpark sends a large function so.
        return _load(loaded.value)
    return loaded[0], unpickler.imports_own_code


def _varies_by_machine(node: dict[str, Any]) -> bool:
    """Whether it is a module of the user's, or one of the library's from which the like of `sys.prefix` is read."""
    name = node.get("name", "")
    if "attributes" not in node or name.startswith("firesteel."):
        return False
    if node["type"] == "instance":
        return " " not in name  # Only a module's has none.
    members = vars(sys.modules[name]) if name in sys.modules else {}
    return any(
        (name not in library_names.LIGHT or attribute.startswith("__"))
        and not (callable(members[attribute]) or isinstance(members[attribute], float | ModuleType))
        for attribute in members.keys() & node["attributes"]
    )


def _refusal(reason: str) -> tuple[bytes, bool]:
    return json.dumps({"refusal": reason}).encode(), False


def _take(commands: list[bytes], takes_series: bool) -> tuple[bytes, bool]:
    """Also gives whether every interpreter with our traits would take the same."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        return _refusal("PYTHONHASHSEED is not 0")
    try:
        functions, imports = zip(*map(_load, commands), strict=True)
        taken = snapshot.take(list(functions), takes_series)
    except Exception as error:  # It is the user's error only if the UDF comes to run.
        return _refusal(f"a worker cannot unpickle it: {error!a}")
    return taken, not any(imports) and not any(map(_varies_by_machine, json.loads(taken).get("objects", ())))


def _answer(infile: IO[bytes], outfile: IO[bytes]) -> None:
    takes_series, *commands = (infile.read(read_int(infile)) for _ in range(read_int(infile)))
    taken, is_portable = _take(commands, bool(takes_series))
    parts = [taken, traits(bool(takes_series)).encode(), b"1" * is_portable, b"1" * bool(_LOCAL_TIME.search(taken))]
    write_int(len(parts), outfile)
    for part in parts:
        write_with_length(part, outfile)


def main(infile: IO[bytes], outfile: IO[bytes]) -> None:
    worker_run(_answer, infile, outfile)


def connect_and_answer() -> None:
    """Where Spark starts the worker itself, with no daemon."""
    with get_sock_file_to_executor() as socket:
        main(socket, socket)
