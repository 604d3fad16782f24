"""From a DataFrame to an RDD, and back."""

from __future__ import annotations

import functools
import operator
from typing import Any

from pyspark import RDD
from pyspark.sql import SparkSession as ClassicSession
from pyspark.sql.connect import functions, proto
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import LogicalPlan
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.types import DataType, StringType

from firesteel.client import rdds
from firesteel.client.errors import wrong_type
from firesteel.client.lineage import Lineage
from firesteel.client.local_data import renamed
from firesteel.client.patching import patch
from firesteel.loader import native
from firesteel.worker import rdd_rows, rows
from firesteel.worker.blocks import in_batches


class _Scan(LogicalPlan):
    def __init__(self, frame: native.Frame) -> None:
        super().__init__(None)
        self._frame = frame

    def plan(self, session: Any) -> proto.Relation:
        relation = self._create_proto_relation()
        relation.cached_remote_relation.relation_id = self._frame.id
        return relation


def to_frame(session: Any, rdd: RDD[Any], schema: Any, sampling_ratio: float | None, verify: bool) -> DataFrame:
    if isinstance(schema, DataType):
        given = schema
        _, struct = rows.checked_rows([], schema, verify=False)
    elif schema is None or isinstance(schema, list | tuple):
        given = ClassicSession._inferSchema(session, rdd, sampling_ratio, None if schema is None else list(schema))
        struct = renamed(given, schema or [])
        verify = False
    else:
        raise wrong_type("schema", schema, "list, None or StructType")
    blocks = rdds.as_blocks(rdd, rdd_rows.arrow_blocks, given, verify)
    with blocks.context.jobs.start() as job:
        plan = job.scan(blocks.node, struct.json())
    return DataFrame(_Scan(session.client.service.adopt_frame(plan)), session)


def _to_rdd(df: Any) -> RDD[Any]:
    placed = df.select("*", functions.spark_partition_id())
    context = df.sparkSession.sparkContext
    lineage = Lineage(context, native.Rdd.of_frame(placed._plan.frame), "MapPartitionsRDD")
    return RDD(lineage, context, in_batches(rdd_rows.ArrowRows(df.schema)))


@patch(DataFrame)
class _DataFrame:
    @property
    def rdd(self: Any) -> Any:
        if "_rdd" not in vars(self):
            self._rdd = _to_rdd(self)
        return self._rdd

    def toJSON(self: Any, use_unicode: bool = True) -> Any:
        texts = self.select(functions.to_json(functions.struct("*"))).rdd.map(operator.itemgetter(0))
        return texts if use_unicode else texts.map(str.encode)


@patch(RDD)
class _RDD:
    def toDF(self: Any, schema: Any = None, sampleRatio: float | None = None) -> Any:
        active: Any = SparkSession.getActiveSession()
        session = active if active is not None and active.sparkContext is self.ctx else ClassicSession(self.ctx)
        return session.createDataFrame(self, schema, sampleRatio)


def _also_reading_rdds(read: Any) -> Any:
    @functools.wraps(read)
    def read_any(self: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(path, RDD):
            texts = path.map(str)
            if read.__name__ == "csv":
                texts = texts.map(operator.methodcaller("removesuffix", "\n"))
            path = to_frame(self._client, texts, StringType(), None, verify=False)
        return read(self, path, *args, **kwargs)

    return read_any


for _format in ("csv", "json", "xml"):
    setattr(DataFrameReader, _format, _also_reading_rdds(getattr(DataFrameReader, _format)))
