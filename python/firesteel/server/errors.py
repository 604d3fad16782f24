"""The engine's errors as Spark's server reports its own."""

import json

from google.protobuf.any_pb2 import Any
from google.rpc import code_pb2, error_details_pb2, status_pb2
from pyspark.errors import PySparkException

from firesteel.client import errors

# The client chooses its exception by the name of the JVM's.
_JVM_CLASSES: dict[type[Exception], str] = {
    errors.ParseException: "org.apache.spark.sql.catalyst.parser.ParseException",
    errors.AnalysisException: "org.apache.spark.sql.AnalysisException",
    errors.ArithmeticException: "java.lang.ArithmeticException",
    errors.ArrayIndexOutOfBoundsException: "java.lang.ArrayIndexOutOfBoundsException",
    errors.DateTimeException: "java.time.DateTimeException",
    errors.NumberFormatException: "java.lang.NumberFormatException",
    errors.IllegalArgumentException: "java.lang.IllegalArgumentException",
    errors.PythonException: "org.apache.spark.api.python.PythonException",
    errors.SparkNoSuchElementException: "org.apache.spark.SparkNoSuchElementException",
    errors.SparkRuntimeException: "org.apache.spark.SparkRuntimeException",
    errors.UnsupportedOperationException: "java.lang.UnsupportedOperationException",
}
_LONGEST_MESSAGE = 1500  # bytes. gRPC allows 8 KB of trailers, where it stands twice, and once escaped.


def failure(condition: str, text: str) -> errors.SparkException:
    return errors.SparkException(f"[{condition}] {text}", condition)


def status_of(error: Exception, error_id: str) -> status_pb2.Status:
    """With `error_id`, the client fetches the whole of a long message."""
    name = next((name for kind, name in _JVM_CLASSES.items() if isinstance(error, kind)), None)
    name = name or "org.apache.spark.SparkException"
    info = error_details_pb2.ErrorInfo(reason=name, domain="org.apache.spark", metadata={"classes": json.dumps([name])})
    if isinstance(error, PySparkException) and (condition := error.getCondition()):
        info.metadata["errorClass"] = condition
    message = str(error).encode(errors="replace")
    if len(message) > _LONGEST_MESSAGE:
        info.metadata["errorId"] = error_id
    detail = Any()
    detail.Pack(info)
    shortened = message[:_LONGEST_MESSAGE].decode(errors="ignore")
    return status_pb2.Status(code=code_pb2.INTERNAL, message=shortened, details=[detail])
