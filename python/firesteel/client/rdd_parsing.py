"""spark.read.json and spark.read.csv of strings that lie in an RDD or a DataFrame.

The engine writes them to a file, so that the same readers parse them as parse any other.
"""

import copy
import functools
import inspect
import operator
import tempfile
from typing import Any

from pyspark import RDD
from pyspark.sql import DataFrame
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.types import StringType

from firesteel.client import rdds
from firesteel.client.errors import unsupported
from firesteel.worker import rdd_functions

# These are about the bytes of a file, and Spark passes over them too.
_FILE_OPTIONS = {"linesep", "multiline", "encoding", "charset", "pathglobfilter", "recursivefilelookup"}


def _texts_of(source: Any) -> Any:
    if isinstance(source, RDD):
        return source.map(str)
    if [field.dataType for field in source.schema] != [StringType()]:
        raise unsupported("parsing a DataFrame that has other columns than one of strings")
    return source.rdd.map(operator.itemgetter(0))


def _csv_records(texts: Any, options: dict[str, str]) -> Any:
    """Spark takes every record that equals the first for a header."""
    records = texts.map(operator.methodcaller("removesuffix", "\n"))
    if options.get("header", "").lower() != "true":
        return records
    header = records.filter(functools.partial(rdd_functions.is_csv_record, options.get("comment"))).take(1)
    return texts.context.parallelize(header, 1) + records.filter(functools.partial(operator.ne, *header or [None]))


def _parse(reader: Any, source: Any, kind: str, schema: Any) -> Any:
    options = {key: value for key, value in reader._options.items() if key.lower() not in _FILE_OPTIONS}
    texts = _texts_of(source)
    if kind == "csv":
        texts = _csv_records(texts, {key.lower(): value for key, value in options.items()})
    blank = texts.context.parallelize([""], 1)  # The readers pass over it, but would refuse a file without any.
    blocks = rdds.as_blocks(blank + texts, rdd_functions.record_blocks)
    blocks.localCheckpoint()  # So all cores compute the partitions, and one file has them in order.
    reader._options = options | {"lineSep": rdd_functions.RECORD_END}
    with tempfile.TemporaryDirectory(dir=blocks.context._temp_dir) as folder:
        rdds.save(blocks.coalesce(1, shuffle=False), f"{folder}/records")
        return reader.load(f"{folder}/records", kind, schema).localCheckpoint()


def _also_reading_strings(kind: str) -> Any:
    read = getattr(DataFrameReader, kind)

    @functools.wraps(read)
    def read_any(self: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(path, RDD | DataFrame):
            return read(self, path, *args, **kwargs)
        _, _, *options = inspect.signature(read).bind(self, path, *args, **kwargs).arguments.items()
        reader = copy.copy(self)
        reader._options = dict(self._options)
        reader._set_opts(**dict(options))
        return _parse(reader, path, kind, None)

    return read_any


for _kind in ("csv", "json"):
    setattr(DataFrameReader, _kind, _also_reading_strings(_kind))
