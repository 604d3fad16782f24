"""Reads the outermost fields of a request. Its plan may be nested deeper than Python's protobuf can parse."""

from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from pyspark.sql.connect import proto


class Envelope:
    def __init__(self, request_type: Any, request: bytes) -> None:
        self._numbers = {field.name: field.number for field in request_type.DESCRIPTOR.fields}
        self._fields = [(field.field_number, field.data) for field in UnknownFieldSet(Empty.FromString(request))]

    def all(self, name: str) -> list[bytes]:
        number = self._numbers.get(name)
        return [data for found, data in self._fields if found == number and isinstance(data, bytes)]

    def text(self, name: str) -> str:
        return b"".join(self.all(name)[-1:]).decode()

    def user(self) -> str:
        return str(proto.UserContext.FromString(b"".join(self.all("user_context"))).user_id)
