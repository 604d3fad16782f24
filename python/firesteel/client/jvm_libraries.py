"""PySpark's libraries that need a JVM fail where they are used, and not where a program imports them in passing."""

import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

from firesteel.client.jvm import method_needing_jvm, needs_jvm

_PANDAS = "pyspark.pandas"


def _refuse_stages(module: Any) -> None:
    module.JavaWrapper._new_java_obj = staticmethod(method_needing_jvm("pyspark.ml"))


def _refuse_vector_columns(module: Any) -> None:
    module.vector_to_array = module.array_to_vector = method_needing_jvm("pyspark.ml")


# The rest of pyspark.ml, such as its vectors, is plain Python.
_AFTER_IMPORT: dict[str, Callable[[ModuleType], None]] = {
    "pyspark.ml.wrapper": _refuse_stages,
    "pyspark.ml.functions": _refuse_vector_columns,
}


class _PandasMember(type):
    """Stands for any class or function of pyspark.pandas. It is a class, so that `isinstance` can ask for it."""

    def __call__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise needs_jvm(_PANDAS)

    def __getattr__(cls, name: str) -> NoReturn:
        raise needs_jvm(_PANDAS)


class _PandasModule(ModuleType):
    """assertDataFrameEqual imports the real one, which takes a second, and fails from pandas 3.1 on."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _PandasMember(name, (), {})


class _Importer:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        if f"{name}.".startswith(f"{_PANDAS}."):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _AFTER_IMPORT else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_refuse(module: ModuleType) -> None:
                execute(module)
                _AFTER_IMPORT[name](module)

            vars(spec.loader)["exec_module"] = execute_and_refuse
        return spec

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _PandasModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """It has no code."""


for _name in _AFTER_IMPORT.keys() & sys.modules.keys():
    _AFTER_IMPORT[_name](sys.modules[_name])
sys.meta_path.insert(0, _Importer())
