"""Runs the `analyze` method of a table function, for src/analyzer/table_functions.cpp."""

import io
import pickle

import pyarrow as pa
from pyspark.serializers import read_int, write_int, write_with_length

from firesteel.worker import jvm
from firesteel.worker.task import Task


def analyze(task: Task, arguments: pa.RecordBatch) -> pa.RecordBatch:
    from pyspark.sql.worker.analyze_udtf import _main

    answer = io.BytesIO()
    _main(_request(task, arguments), answer)
    answer.seek(0)
    schema = answer.read(read_int(answer)).decode()
    pickled = answer.read(read_int(answer))
    result = pickle.loads(pickled)
    order = result.orderBy
    row = (
        schema,
        pickled,
        bool(result.withSinglePartition),
        [key.name for key in result.partitionBy],
        [key.name for key in order],
        [bool(key.ascending) for key in order],
        [bool(key.ascending if key.overrideNullsFirst is None else key.overrideNullsFirst) for key in order],
        [column.name for column in result.select],
        [column.alias for column in result.select],
    )
    return pa.RecordBatch.from_struct_array(jvm.to_arrow([row], task.row_type))


def _request(task: Task, arguments: pa.RecordBatch) -> io.BytesIO:
    """As Spark's JVM writes it."""
    [call] = task.invocations
    keywords = {column: keyword for keyword, column in call.keywords.items()}
    request = io.BytesIO()
    write_with_length(call.name.encode(), request)
    write_with_length(call.commands[0], request)
    write_int(len(task.input_type), request)
    for column, (field, kind) in enumerate(zip(task.input_type, task.details["analyze"].decode(), strict=True)):
        write_with_length(field.dataType.json().encode(), request)
        request.write(bytes([kind == "c"]))
        if kind == "c":
            [value] = jvm.internal_values(arguments.column(column), field.dataType)
            write_with_length(pickle.dumps(value), request)
        request.write(bytes([kind == "t", column in keywords]))
        if column in keywords:
            write_with_length(keywords[column].encode(), request)
    request.seek(0)
    return request
