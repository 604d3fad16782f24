"""The order of rows and their partitions, wherever a query can see them."""

import functools

import pytest
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from support.frames import cases


def placed(frame):
    return frame.select("*", F.spark_partition_id(), F.monotonically_increasing_id())


def sizes(frame):
    return sorted(row[1] for row in frame.groupBy(F.spark_partition_id()).count().collect())


test_sort = cases(
    {
        "nulls first": lambda t: t.crew.orderBy("pay", F.desc("id")),
        "nulls placed": lambda t: t.crew.orderBy(F.asc_nulls_last("post"), F.desc_nulls_first("pay"), "id"),
        "ties keep their order": lambda t: t.crew.coalesce(1).orderBy("post"),
        "floats": lambda t: t.floats.orderBy(F.desc("x"), "i"),
        "by an expression": lambda t: t.crew.orderBy(F.col("id") % 3, F.lit(1), "id"),
        "nested": lambda t: t.nested.orderBy(F.desc("xs"), "s"),
        "maps": lambda t: t.nested.orderBy("m"),
        "through later steps": lambda t: t.crew.orderBy(F.desc("id")).drop("id").filter(F.col("pay").isin(*range(40))),
        "by an aggregate": lambda t: t.crew.groupBy("post").count().orderBy(F.sum("pay")),
        "by a window": lambda t: t.crew.orderBy(F.row_number().over(Window.orderBy(F.desc("id")))),
        "by position": "SELECT name, pay AS p FROM crew ORDER BY 2 DESC, p, id",
        "by a key not selected": "SELECT count(*) FROM crew GROUP BY post ORDER BY post DESC",
        "after a window": lambda t: t.crew.withColumn("n", F.rank().over(Window.orderBy(F.desc("id")))),
        "union": lambda t: t.posts.orderBy(F.desc("level")).union(t.posts),
        "many unions": lambda t: functools.reduce(DataFrame.union, [t.spark.range(n, n + 2) for n in range(30, 0, -1)]),
    },
    ordered=True,
)

test_limit = cases(
    {
        "first rows": lambda t: t.crew.limit(4),
        "none": lambda t: t.crew.limit(0),
        "after a sort": lambda t: t.crew.orderBy(F.desc("id")).withColumn("n", F.col("id") + 1).limit(3).limit(5),
        "before a filter": lambda t: t.crew.limit(3).filter("id > 1"),
        "offset": lambda t: t.crew.orderBy(F.desc("id")).offset(1).limit(2),
        "tail": lambda t: t.crew.orderBy("pay", "id").tail(2),
        "negative": lambda t: t.crew.limit(-1),
        "of a huge range": lambda t: t.spark.range(10**15).limit(2),
    },
    ordered=True,
)

test_partitions = cases(
    {
        "range": lambda t: placed(t.spark.range(10, -1, -3, 3)),
        "more partitions than rows": lambda t: placed(t.spark.range(0, 2, 1, 5)),
        "local data": lambda t: placed(t.posts),
        "after a filter": lambda t: placed(t.spark.range(9).filter("id % 2 = 0")),
        "filtered afterwards": lambda t: placed(t.spark.range(9)).filter("id % 2 = 0"),
        "after a sort": lambda t: placed(t.crew.orderBy(F.desc("id"))),
        "after a limit": lambda t: placed(t.spark.range(0, 8, 1, 4).withColumn("n", F.col("id") + 1).limit(5)),
        "union": lambda t: placed(t.spark.range(3).union(t.spark.range(0, 3, 1, 3))),
        "coalesce": lambda t: placed(t.spark.range(0, 10, 1, 5).coalesce(2)),
        "by key": lambda t: placed(t.crew.repartition(3, "post")),
        "sorted within": lambda t: t.spark.range(0, 7, 1, 3).sortWithinPartitions(F.desc("id")),
        "evenly": lambda t: sizes(t.spark.range(0, 12, 1, 1).repartition(4)),
        "by ranges": lambda t: sizes(t.spark.range(12).repartitionByRange(3, "id")),
        "random numbers": lambda t: t.spark.range(6).select(F.rand(7)),
        "sample": lambda t: t.spark.range(40).sample(0.3, 11),
        "split": lambda t: t.crew.randomSplit([1.0, 1.0], 5)[1],
    },
    ordered=True,
)

test_guards = cases(
    {
        "a filter guards the next": lambda t: t.spark.range(3).filter("id != 0").filter("6 / id > 3"),
        "a filter guards an earlier column": lambda t: (
            t.spark.range(3).withColumn("r", 6 / F.col("id")).filter("id != 0").select("r", F.col("r") + 1)
        ),
        "when guards an earlier column": lambda t: (
            t.spark.range(3).withColumn("r", 6 / F.col("id")).select(F.when(F.col("id") > 0, F.col("r")))
        ),
        "an unused column": lambda t: t.spark.range(3).withColumn("r", 6 / F.col("id")).count(),
        "unguarded": lambda t: t.spark.range(3).filter("6 / id > 3"),
    }
)

ROWS = 600_000  # several pieces for each thread


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda rows: rows.filter("id % 1000 = 0"), range(0, ROWS, 1000)),
        (lambda rows: rows.filter(F.col("id").isin(*range(0, ROWS, 1000))), range(0, ROWS, 1000)),
        (lambda rows: rows.orderBy(F.desc("id")).filter("id % 1000 = 0"), range(ROWS - 1000, -1, -1000)),
        (lambda rows: rows.union(rows).filter("id % 1000 = 0"), [*range(0, ROWS, 1000)] * 2),
        (lambda rows: rows.offset(ROWS - 200_000).filter("id % 1000 = 0"), range(ROWS - 200_000, ROWS, 1000)),
        (lambda rows: rows.select(F.explode(F.array("id")).alias("id")).filter("id % 999 = 0"), range(0, ROWS, 999)),
        (lambda rows: rows.filter("id % 1000 = 0").agg(F.explode(F.collect_list("id"))), range(0, ROWS, 1000)),
    ],
)
def test_many_rows_keep_their_order(spark, query, expected):
    assert [row[0] for row in query(spark.range(ROWS)).collect()] == list(expected)


@pytest.mark.parametrize(
    "shuffled",
    [
        lambda rows: rows.distinct(),
        lambda rows: rows.groupBy("id").count(),
        lambda rows: rows.join(rows.union(rows).distinct(), "id"),
        lambda rows: rows.intersect(rows),
    ],
)
def test_rows_have_the_same_places_each_time(spark, shuffled):
    rows = shuffled(spark.range(ROWS).select((F.col("id") * 7919 % 600_011).alias("id")))
    numbered = rows.select("id", F.monotonically_increasing_id().alias("place"))
    assert numbered.join(numbered, ["id", "place"]).count() == ROWS
    first, second = rows.repartition(4).randomSplit([1.0, 1.0], 1)
    assert first.union(second).select("id").distinct().count() == ROWS


def test_a_join_with_a_small_side_keeps_the_order_of_the_other(spark):
    joined = spark.range(ROWS).withColumn("k", F.col("id") % 7).join(spark.range(7).toDF("k"), "k")
    assert [row.id for row in joined.head(3)] == [0, 1, 2]
