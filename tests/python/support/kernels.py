"""Compiles a function and runs its kernel, without the engine."""

import copy
import re
import time
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion

from firesteel import numpy_loops, snapshot
from firesteel.loader import native

numpy_loops.lend_to_kernels()

_SIMPLE = {
    "void": types.NullType(),
    "boolean": types.BooleanType(),
    "byte": types.ByteType(),
    "short": types.ShortType(),
    "int": types.IntegerType(),
    "long": types.LongType(),
    "float": types.FloatType(),
    "double": types.DoubleType(),
    "string": types.StringType(),
    "binary": types.BinaryType(),
    "date": types.DateType(),
    "timestamp": types.TimestampType(),
    "timestamp_ntz": types.TimestampNTZType(),
    "interval": types.DayTimeIntervalType(),
}


class NotCompiled(Exception):
    pass


class _Exited:
    def __repr__(self):
        return "EXITED"


EXITED = _Exited()


class Outcome(NamedTuple):
    values: list
    output: str
    sums: list


def parse_type(text):
    """DDL, which PySpark itself parses only with a session. A field is `name type` or `name:type`."""
    return _parse(re.findall(r"\w+|[<>(),]", text)[::-1])


def _parse(tokens):
    name = tokens.pop()
    if name in _SIMPLE:
        return _SIMPLE[name]
    parts = []
    while tokens.pop() not in ">)" and tokens[-1] != ">":
        if name == "struct":
            parts.append(types.StructField(tokens.pop(), _parse(tokens)))
        else:
            parts.append(int(tokens.pop()) if name == "decimal" else _parse(tokens))
    if name == "struct":
        return types.StructType(parts)
    return {"array": types.ArrayType, "map": types.MapType, "decimal": types.DecimalType}[name](*parts)


class Kernel:
    def __init__(
        self, function, columns, returns, mode="arrow", nullable=True, time_zone="UTC", unused_fields=(), generate=True
    ):
        """`function` may also be a chain of functions, or a snapshot."""
        chain = function if isinstance(function, list) else [function]
        taken = function if isinstance(function, bytes) else snapshot.take(chain, mode == "pandas")
        self.columns = parse_type(f"struct<{columns}>")
        self.returns = parse_type(returns)
        for field in self.columns:
            field.nullable = nullable
        start = time.thread_time()
        try:
            self.native = native.CompiledUdf(
                taken, mode, self.columns.json(), self.returns.json(), time_zone, list(unused_fields)
            )
        except ValueError as refusal:
            raise NotCompiled(str(refusal)) from None
        if generate:
            self.native.generate()
        self.compile_seconds = time.thread_time() - start

    def encode(self, rows):
        table = LocalDataToArrowConversion.convert([as_tuple(row) for row in rows], self.columns, False)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return sink.getvalue().to_pybytes()

    def run(self, rows):
        """As machine code. Where two runs can be compared, the interpreter of the IR must agree."""
        rows = list(rows)
        encoded = self.encode(rows)
        outcome = self.run_as("machine code", encoded)
        if self.native.is_pure():
            for row, *both in zip(rows, outcome.values, self.run_as("interpreted", encoded).values, strict=True):
                assert both[0] is EXITED or repr(both[0]) == repr(both[1]), f"{row!r}: compiled and interpreted: {both}"
        return outcome

    def run_as(self, execution, encoded):
        stream, exits, output, sums = self.native.run(encoded, execution=execution)
        schema = types.StructType([types.StructField("result", self.returns)])
        values = [row[0] for row in ArrowTableToRowsConversion.convert(pa.ipc.open_stream(stream).read_all(), schema)]
        for row in exits:
            values[row] = EXITED
        return Outcome(values, output, sums)


def as_tuple(row):
    return row if type(row) is tuple else (row,)


def run(function, columns, returns, rows, mode="arrow"):
    """Each row's result, or EXITED. A row is a tuple, or a bare value where there is one column."""
    return Kernel(function, columns, returns, mode).run(rows).values


def check(function, columns, rows, exits=0):
    """The kernel agrees with CPython on the repr of each result. Apart from rows that raise, `exits` rows leave it."""
    left = []
    for row, actual in zip(rows, run([function, repr], columns, "string", rows), strict=True):
        try:
            expected = repr(function(*copy.deepcopy(as_tuple(row))))
        except Exception as error:
            assert actual is EXITED, f"{row!r} gave {actual}, but CPython raises {error!r}"
            continue
        if actual is EXITED:
            left.append(row)
        else:
            assert actual == expected, f"{row!r} gave {actual}, but CPython gives {expected}"
    assert len(left) == exits, f"these rows left the kernel: {left!r}"
