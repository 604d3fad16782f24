"""What needs a JVM is refused at once, by name. Only what scripts commonly set through it is offered without one."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from firesteel.client.errors import UnsupportedAttribute

if TYPE_CHECKING:
    from firesteel.client.context import Context

# To name the library that asks for the JVM, rather than the attribute that it asks for.
_LIBRARIES = {
    "pyspark.ml": "pyspark.ml",
    "pyspark.mllib": "pyspark.mllib",
    "pyspark.streaming": "streaming (pyspark.streaming)",
    "awsglue": "AWS Glue",
    "delta": "Delta Lake",
    "graphframes": "GraphFrames",
    "pydeequ": "Deequ",
    "sparknlp": "Spark NLP",
}
_HADOOP = "spark.hadoop."


def needs_jvm(feature: str) -> UnsupportedAttribute:
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module = f"{frame.f_globals.get('__name__')}."
        feature = next((name for package, name in _LIBRARIES.items() if module.startswith(f"{package}.")), feature)
    text = f"Firesteel does not support {feature} without a JVM: run this job on Spark with `firesteel submit`."
    return UnsupportedAttribute(f"[FIRESTEEL_UNSUPPORTED] {text}", "FIRESTEEL_UNSUPPORTED")


def method_needing_jvm(feature: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise needs_jvm(feature)

    return refuse


def attribute_needing_jvm(feature: str) -> property:
    return property(method_needing_jvm(feature))


class JavaObject:
    """Stands for an object of the JVM, and refuses the methods that it lacks."""

    shown_as: str

    def __getattr__(self, name: str) -> Any:
        raise needs_jvm(f"{self.shown_as}.{name}")


class JavaContext(JavaObject):
    shown_as = "SparkContext._jsc"

    def __init__(self, context: Context) -> None:
        self._context = context

    def sc(self) -> JavaContext:
        return self

    def isStopped(self) -> bool:
        return self._context not in self._context.running

    def applicationId(self) -> str:
        return self._context.applicationId

    def hadoopConfiguration(self) -> _HadoopConfiguration:
        return _HadoopConfiguration(self._context)


class _HadoopConfiguration(JavaObject):
    """Its keys are the settings spark.hadoop.*."""

    shown_as = "SparkContext._jsc.hadoopConfiguration()"

    def __init__(self, context: Context) -> None:
        self._context = context

    def get(self, key: str, default: str | None = None) -> str | None:
        return self._context.options.get(_HADOOP + key, default)

    def set(self, key: str, value: object) -> None:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        for session in self._context.sessions:
            session.conf.set(_HADOOP + key, text)
        self._context.options[_HADOOP + key] = text

    setBoolean = setInt = setLong = set

    def unset(self, key: str) -> None:
        for session in self._context.sessions:
            session.conf.unset(_HADOOP + key)
        self._context.options.pop(_HADOOP + key, None)
