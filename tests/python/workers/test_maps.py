"""mapInPandas, applyInPandas, cogroup and their Arrow forms."""

import datetime
import sys
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark import TaskContext, cloudpickle
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, StructField, StructType

cloudpickle.register_pickle_by_value(sys.modules[__name__])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SMALL_BATCHES = {"spark.sql.execution.arrow.maxRecordsPerBatch": "2"}
NOT_NULL = StructType([StructField("v", LongType(), False)])


def sales(spark):
    rows = [("b", 1, 1.5), ("a", 2, None), (None, 3, 3.5), ("b", None, 4.5), ("a", 5, 5.5), ("b", 6, 6.5)]
    return spark.createDataFrame(rows, "k string, n int, x double")


def prices(spark):
    return spark.createDataFrame([("a", 10), ("c", 30), (None, 0), ("a", 11)], "key string, price long")


def every_type(spark):
    schema = (
        "k int, flag boolean, tiny byte, big long, real float, text string, raw binary, day date, at timestamp, "
        "local timestamp_ntz, span interval day to second, money decimal(6,2), items array<int>, "
        "pairs map<string,int>, point struct<x:int,y:string>"
    )
    at = datetime.datetime(2024, 3, 10, 12, 30)
    values = (True, 1, 2**60 + 1, 0.5, "é", b"z", at.date(), at, at, datetime.timedelta(1), Decimal("1.25"))
    values += ([1, None], {"a": 1}, (1, "y"))
    return spark.createDataFrame([(1, *values), (2, *values), (2, *[None] * 14), (3, *[None] * 14)], schema)


def giving(value):
    def give(batches):
        yield value

    return give


def count_rows(batches):
    yield pd.DataFrame({"part": [TaskContext.get().partitionId()], "rows": [sum(map(len, batches))]})


def batch_sizes(batches):
    for batch in batches:
        yield pa.record_batch({"rows": [batch.num_rows]})


def endless(batches):
    while True:
        yield pd.DataFrame({"v": [7] * 100})


def describe(frame):
    text = [f"{name} {column.dtype} {column.tolist()!r}" for name, column in frame.items()]
    return pd.DataFrame({"text": [*text, repr(frame.index), repr(frame.columns)]})


def describe_key(key, frame):
    return pd.DataFrame({"text": [repr(key)]})


def describe_table(key, table):
    return pa.table({"text": [f"{key!r} {table.schema.to_string()} {table.to_pydict()}"]})


def frames_of_group(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        yield pd.DataFrame({"text": [f"{frame.x.tolist()} {frame.index}"]})


def first_frame(key: tuple, frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame({"text": [f"{key} {len(next(frames))}"]})


def batches_of_group(key: tuple[pa.Scalar, ...], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield pa.record_batch({"text": [f"{key[0]} {batch['x'].to_pylist()}"]})


def change_in_place(frame):
    frame.loc[0, "x"] = -1.0
    frame["x"] *= 2
    return frame


def describe_pair(key, left, right):
    return pd.DataFrame({"text": [f"{key!r} {left.to_dict('list')} {right.to_dict('list')} {list(right.dtypes)}"]})


def by_key(spark, function, schema="text string"):
    return sales(spark).groupBy("k").applyInPandas(function, schema)


def returning(spark, frame, schema):
    return by_key(spark, lambda group: frame, schema)


def pairs(spark):
    return sales(spark).groupBy("k").cogroup(prices(spark).groupBy("key"))


def counting(spark):
    seen = []

    def count(frame):
        seen.append(1)
        return pd.DataFrame({"n": [len(seen)]})

    return by_key(spark, count, "n long")


def self_join(spark):
    doubled = spark.range(3).mapInPandas(lambda frames: (frame * 2 for frame in frames), "id long")
    return doubled.alias("a").join(doubled.alias("b"), F.col("a.id") < F.col("b.id"))


MAPS = {
    "filter": lambda s: sales(s).mapInPandas(lambda frames: (f[f.x > 2] for f in frames), sales(s).schema),
    "types": lambda s: every_type(s).mapInPandas(lambda frames: frames, every_type(s).schema),
    "arrow_types": lambda s: every_type(s).mapInArrow(lambda batches: batches, every_type(s).schema),
    "what_pandas_sees": lambda s: every_type(s).coalesce(1).mapInPandas(lambda fs: map(describe, fs), "text string"),
    "empty_partitions": lambda s: s.range(0, 2, 1, 5).mapInPandas(count_rows, "part int, rows int"),
    "filtered_to_nothing": lambda s: s.range(0, 9, 1, 3).where("id > 99").mapInPandas(count_rows, "part int, rows int"),
    "hash_partitions": lambda s: sales(s).repartition(3, "k").mapInPandas(count_rows, "part int, rows int"),
    "after_shuffle": lambda s: sales(s).orderBy("x").mapInPandas(count_rows, "part int, rows int"),
    "keeps_partitions": lambda s: (
        s.range(0, 5, 1, 3)
        .mapInArrow(lambda b: b, "id long")
        .select(F.spark_partition_id(), F.monotonically_increasing_id())
    ),
    "batch_sizes": lambda s: s.range(0, 25_000, 1, 2).mapInArrow(batch_sizes, "rows long"),
    "endless": lambda s: s.range(0, 1, 1, 1).mapInPandas(endless, "v long").limit(3),
    "count": lambda s: s.range(0, 4, 1, 2).mapInPandas(giving(pd.DataFrame({"v": [1, 2, 3]})), "v long").count(),
    "no_input_columns": lambda s: s.range(0, 3, 1, 1).select().mapInArrow(batch_sizes, "rows long"),
    "list_of_frames": lambda s: s.range(2).mapInPandas(lambda frames: list(frames), "id long"),
    "extra_column": lambda s: s.range(2).mapInPandas(giving(pd.DataFrame({"v": [1], "w": [2]})), "v long"),
    "missing_column": lambda s: s.range(2).mapInPandas(giving(pd.DataFrame({"w": [2]})), "v long"),
    "no_frame": lambda s: s.range(2).mapInPandas(giving([1]), "v long"),
    "empty_frame": lambda s: s.range(2).mapInPandas(giving(pd.DataFrame()), "v long"),
    "arrow_nullable_for_not_null": lambda s: s.range(2).mapInArrow(giving(pa.record_batch({"v": [1]})), NOT_NULL),
    "arrow_other_name": lambda s: s.range(2).mapInArrow(giving(pa.record_batch({"w": [1]})), "v long"),
    "arrow_other_order": lambda s: s.range(2).mapInArrow(
        giving(pa.record_batch({"w": [1], "v": [2]})), "v long, w long"
    ),
    "arrow_extra_column": lambda s: s.range(2).mapInArrow(giving(pa.record_batch({"v": [1], "w": [2]})), "v long"),
    "arrow_table": lambda s: s.range(2).mapInArrow(giving(pa.table({"v": [1]})), "v long"),
    "raises": lambda s: s.range(2).mapInPandas(lambda frames: (frame.nope for frame in frames), "v long"),
    "self_join": self_join,
    "barrier": lambda s: s.range(0, 2, 1, 1).mapInPandas(lambda frames: frames, "id long", barrier=True),
}

GROUPS = {
    "centered": lambda s: by_key(s, lambda f: f.assign(x=f.x - f.x.mean()), sales(s).schema),
    "what_pandas_sees": lambda s: every_type(s).groupBy("k").applyInPandas(describe, "text string"),
    "types": lambda s: (
        every_type(s).drop("big").groupBy("k").applyInPandas(lambda f: f, every_type(s).drop("big").schema)
    ),
    "keys": lambda s: sales(s).groupBy(F.col("n") % 2, "k", F.lit(1.5)).applyInPandas(describe_key, "text string"),
    "keys_of_every_type": lambda s: (
        every_type(s).groupBy(*every_type(s).drop("pairs").columns).applyInPandas(describe_key, "text string")
    ),
    "zeros_and_nans": lambda s: (
        s.createDataFrame([(0.0,), (-0.0,), (float("nan"),), (float("nan"),)], "x double")
        .groupBy("x")
        .applyInPandas(lambda f: pd.DataFrame({"n": [len(f)]}), "n long")
    ),
    "no_keys": lambda s: sales(s).groupBy().applyInPandas(describe, "text string"),
    "no_rows": lambda s: sales(s).where("n > 99").groupBy().applyInPandas(describe, "text string"),
    "udf_as_key": lambda s: (
        sales(s).groupBy(F.udf(lambda k: k == "a", "boolean")("k")).applyInPandas(describe, "text string")
    ),
    "after_sort": lambda s: sales(s).orderBy(F.desc("x")).groupBy("k").applyInPandas(describe, "text string"),
    "in_place": lambda s: by_key(s, change_in_place, sales(s).schema),
    "state": counting,
    "old_api": lambda s: (
        sales(s).groupBy("k").apply(F.pandas_udf(lambda f: f.head(1), sales(s).schema, F.PandasUDFType.GROUPED_MAP))
    ),
    "by_name": lambda s: returning(s, pd.DataFrame({"b": [1], "a": [2]}), "a long, b long"),
    "by_position": lambda s: returning(s, pd.DataFrame([(1, "x")]), "a long, b string"),
    "wrong_name": lambda s: returning(s, pd.DataFrame({"b": [1]}), "a long"),
    "wrong_count": lambda s: returning(s, pd.DataFrame([(1, 2)]), "a long"),
    "whole_floats": lambda s: returning(s, pd.DataFrame({"a": [1.0, None]}), "a int"),
    "fractions": lambda s: returning(s, pd.DataFrame({"a": [1.5]}), "a int"),
    "overflow": lambda s: returning(s, pd.DataFrame({"a": [2**40]}), "a int"),
    "nan": lambda s: returning(s, pd.DataFrame({"a": [float("nan"), 1]}), "a double"),
    "number_as_string": lambda s: returning(s, pd.DataFrame({"a": [1]}), "a string"),
    "category": lambda s: returning(s, pd.DataFrame({"a": pd.Categorical(["x", None])}), "a string"),
    "nothing": lambda s: returning(s, pd.DataFrame(), "a long"),
    "none": lambda s: returning(s, None, "a long"),
    "series": lambda s: returning(s, pd.Series([1]), "a long"),
    "raises": lambda s: by_key(s, lambda f: f["nope"]),
    "unknown_key": lambda s: sales(s).groupBy("nope").applyInPandas(describe, "text string"),
    "iterator": lambda s: by_key(s, frames_of_group),
    "iterator_left_unread": lambda s: by_key(s, first_frame),
    "arrow": lambda s: sales(s).groupBy("k").applyInArrow(describe_table, "text string"),
    "arrow_sum": lambda s: sales(s).groupBy("k").applyInArrow(lambda t: pa.table({"x": [pc.sum(t["x"])]}), "x double"),
    "arrow_wrong_type": lambda s: sales(s).groupBy("k").applyInArrow(lambda t: t.select(["n"]), "n long"),
    "arrow_iterator": lambda s: sales(s).groupBy("k").applyInArrow(batches_of_group, "text string"),
    "cogroup": lambda s: pairs(s).applyInPandas(describe_pair, "text string"),
    "cogroup_merge": lambda s: pairs(s).applyInPandas(
        lambda a, b: a.merge(b, left_on="k", right_on="key")[["x", "price"]], "x double, price long"
    ),
    "cogroup_arrow": lambda s: pairs(s).applyInArrow(
        lambda key, a, b: pa.table({"text": [f"{key} {a.to_pydict()} {b.to_pydict()}"]}), "text string"
    ),
    "cogroup_with_itself": lambda s: (
        (d := sales(s)).groupBy("k").cogroup(d.groupBy("k")).applyInPandas(describe_pair, "text string")
    ),
    "cogroup_without_keys": lambda s: (
        sales(s).groupBy().cogroup(prices(s).groupBy()).applyInPandas(describe_pair, "text string")
    ),
    "cogroup_unequal_keys": lambda s: (
        sales(s).groupBy("k", "n").cogroup(prices(s).groupBy("key")).applyInPandas(describe_pair, "text string")
    ),
}


@pytest.mark.parametrize("name", MAPS)
def test_map(spark, expect, name):
    expect(lambda: MAPS[name](spark), ordered=name != "self_join")


@pytest.mark.parametrize("name", GROUPS)
def test_groups(spark, expect, name):
    expect(lambda: GROUPS[name](spark), conf=SMALL_BATCHES)


def test_many_groups_of_uneven_size(spark, expect):
    def summary(key, frame):
        return pd.DataFrame({"k": [key[0]], "n": [len(frame)], "ordered": [frame.id.is_monotonic_increasing]})

    keyed = spark.range(0, 60_000, 1, 3).withColumn("k", F.expr("if(id % 2 = 0, -1, id % 301)"))
    groups = keyed.groupBy("k").applyInPandas(summary, "k long, n long, ordered boolean")
    expect(lambda: groups.selectExpr("count(*)", "sum(k * n)", "max(n)", "every(ordered)"))


def test_times_in_another_zone(spark, expect):
    def shift(frame):
        return frame.assign(text=frame["at"].astype(str), at=frame["at"] + pd.Timedelta(hours=1))[["at", "text"]]

    def build():
        times = every_type(spark).select("k", "at")
        return times.groupBy("k").applyInPandas(shift, "at timestamp, text string")

    expect(build, conf={"spark.sql.session.timeZone": "America/New_York"})


@pytest.mark.parametrize(
    ("batch", "schema", "message"),
    [
        (pa.record_batch({"v": [1, None]}), NOT_NULL, "null in the column v"),
        (pa.record_batch({"v": [1]}), "v int", "expected int, got bigint"),
        (pa.record_batch({"v": [1]}), "v long, w long", "expected 2 columns, got 1"),
    ],
)
def test_batch_that_spark_cannot_read(spark, batch, schema, message):
    with pytest.raises(Exception, match=message):
        spark.range(1).mapInArrow(giving(batch), schema).collect()
