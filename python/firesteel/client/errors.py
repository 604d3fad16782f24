"""The exceptions that the engine raises. Each is a subclass of the one that classic PySpark raises in its place."""

from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException, PySparkTypeError, QueryContext
from pyspark.errors.exceptions import captured

from firesteel.worker.errors import JvmError


class EngineError(captured.CapturedException):
    """Answers for itself what a CapturedException asks the JVM."""

    def __init__(self, text: str, condition: str) -> None:
        PySparkException.__init__(self, text, condition or None, {})
        self.args = (text, condition)
        self._desc = text

    def __str__(self) -> str:
        return self._message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args

    def getCondition(self) -> str | None:
        return self._errorClass

    def getMessage(self) -> str:
        return self._message

    def getMessageParameters(self) -> dict[str, str]:
        return {}

    def getSqlState(self) -> None:
        return None

    def getQueryContext(self) -> list[QueryContext]:
        return []


class AnalysisException(EngineError, captured.AnalysisException): ...


class ParseException(EngineError, captured.ParseException): ...


class ArithmeticException(EngineError, captured.ArithmeticException): ...


class ArrayIndexOutOfBoundsException(EngineError, captured.ArrayIndexOutOfBoundsException): ...


class DateTimeException(EngineError, captured.DateTimeException): ...


class IllegalArgumentException(EngineError, captured.IllegalArgumentException): ...


class NumberFormatException(EngineError, captured.NumberFormatException): ...


class PythonException(EngineError, captured.PythonException): ...


class SparkNoSuchElementException(EngineError, captured.SparkNoSuchElementException): ...


class SparkRuntimeException(EngineError, captured.SparkRuntimeException): ...


class UnsupportedOperationException(EngineError, captured.UnsupportedOperationException): ...


class SparkException(EngineError): ...


class JobFailure(SparkException, Py4JJavaError):  # type: ignore[misc]
    """Programs catch the failure of an RDD's job as a Py4JJavaError, and ask its `java_exception` for the message."""

    @property
    def errmsg(self) -> str:
        return self._message

    @property
    def java_exception(self) -> "JobFailure":
        return self

    def toString(self) -> str:
        return self._message


def as_job_failure(error: EngineError, has_session: bool) -> EngineError:
    """Classic PySpark gives errors their own classes only once it has made a session."""
    return error if has_session and not isinstance(error, SparkException) else JobFailure(*error.args)


class UnsupportedAttribute(UnsupportedOperationException, AttributeError):
    """Also an AttributeError, because libraries test for the JVM with `hasattr`."""


def from_worker(error: JvmError) -> EngineError:
    """For the conversions that the driver shares with the workers."""
    classes = {"Arithmetic": ArithmeticException, "IllegalArgument": IllegalArgumentException}
    return classes.get(error.kind, SparkException)(str(error), error.condition)


def wrong_type(name: str, value: object, expected: str) -> PySparkTypeError:
    parameters = {"arg_name": name, "expected_type": expected, "arg_type": type(value).__name__}
    return PySparkTypeError(errorClass="NOT_EXPECTED_TYPE", messageParameters=parameters)


def _refusal(feature: str) -> tuple[str, str]:
    return f"[FIRESTEEL_UNSUPPORTED] Firesteel does not support {feature} yet.", "FIRESTEEL_UNSUPPORTED"


def unsupported(feature: str) -> UnsupportedOperationException:
    return UnsupportedOperationException(*_refusal(feature))


def unsupported_attribute(feature: str) -> UnsupportedAttribute:
    return UnsupportedAttribute(*_refusal(feature))
