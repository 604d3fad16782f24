"""On which rows a UDF runs. One that raises on a row shows whether it saw that row."""

import pandas as pd
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

from support.frames import Frames


def share(column):
    return F.udf(lambda n: 12 // n, "long")(column)


def odd(column):
    return F.udf(lambda n: n % 2 == 1, "boolean")(column)


def shout(column):
    return F.udf(lambda text: text.upper())(column)


def counter(column):
    calls = []
    return F.udf(lambda _: calls.append(None) or len(calls), "int")(column)


def batch_size(column):
    def size(values: pd.Series) -> pd.Series:
        return pd.Series([len(values)] * len(values))

    return F.pandas_udf(size, "int")(column)


def millions(column):
    return F.pandas_udf(lambda values: values * 1_000_000, "double")(column)


def numbers(t):
    return t.spark.range(4)


QUERIES = {
    "unguarded": lambda t: numbers(t).select(share("id")),
    "unused": lambda t: numbers(t).withColumn("s", share("id")).drop("s"),
    "counted": lambda t: numbers(t).withColumn("s", share("id")).count(),
    "a later filter guards it": lambda t: numbers(t).withColumn("s", share("id")).filter("s > 4 AND id > 0"),
    "so does a comparison that no null passes": lambda t: t.crew.filter(F.col("post") > shout("post")),
    "but not if it is nondeterministic": lambda t: (
        numbers(t).withColumn("s", F.udf(lambda n: 12 // n, "long").asNondeterministic()("id")).filter("id > 0")
    ),
    "when does not": lambda t: numbers(t).select(F.when(F.col("id") > 0, share("id"))),
    "or does not": lambda t: numbers(t).filter((F.col("id") == 0) | (share("id") > 4)),
    "a udf filter guards a column": lambda t: numbers(t).filter(odd("id")).select(share("id")),
    "but not another udf filter": lambda t: numbers(t).filter(odd("id")).filter(share("id") > 4),
    "a later limit guards it": lambda t: t.spark.range(2, -1, -1, 1).select(share("id")).limit(2),
    "a filter above a join": lambda t: (
        numbers(t).withColumn("s", share("id")).join(t.posts, F.col("id") < F.col("level")).filter("id > 2")
    ),
    "a join key is not null": lambda t: t.crew.withColumn("loud", shout("post")).join(t.posts, "post"),
    "a filter above a union": lambda t: (
        numbers(t).withColumn("s", share("id")).union(t.spark.sql("SELECT 1, 1")).filter("id > 0")
    ),
    "a filter on a group's key": lambda t: numbers(t).groupBy("id").agg(F.sum(share("id"))).filter("id > 0"),
    "as a key": lambda t: numbers(t).groupBy(odd("id")).count(),
    "over aggregates": lambda t: t.crew.groupBy("post").agg(share(F.count("*"))),
    "in a sort": lambda t: t.crew.orderBy(share("id"), "id").limit(3),
    "in a window": lambda t: t.crew.select(
        "id", share(F.rank().over(Window.partitionBy(odd("id")).orderBy("id"))).alias("n")
    ),
    "in a join's keys": lambda t: t.crew.join(t.posts, share("id") == share("level"), "left"),
    "over both sides": lambda t: t.crew.join(t.posts, odd(F.col("id") + F.col("level"))).count(),
    "over both sides of an outer join": lambda t: t.crew.join(t.posts, odd(F.col("id") + F.col("level")), "left"),
    "inside another": lambda t: t.crew.select(odd(share("id")), share(share("id") + 1), batch_size(share("id"))),
    "sharing a list": lambda t: (
        numbers(t)
        .select(F.array("id", "id").alias("xs"))
        .select(F.udf(lambda xs: xs.pop(), "long")("xs"), F.udf(lambda xs: len(xs), "int")("xs"))
    ),
    "on a literal": lambda t: numbers(t).select(share(F.lit(3)), F.udf(lambda: "none")()),
    "before a generator": lambda t: numbers(t).select(F.explode(F.udf(lambda n: [n] * n, "array<long>")("id"))),
    "all types pass by": lambda t: t.all_types.withColumn("n", counter("n")),
    "state starts afresh in each partition": lambda t: t.spark.range(0, 7, 1, 3).select("id", counter("id")),
    "state follows a sort": lambda t: t.crew.orderBy(F.desc("id")).select("id", counter("id")),
    "state after a repartition": lambda t: t.crew.repartition(3, "post").select("id", counter("id")),
    "batches end with partitions": lambda t: (
        t.spark.range(0, 25_001, 1, 2).groupBy(batch_size("id").alias("size")).count()
    ),
    "a far null makes floats of its batch": lambda t: (
        t.spark.range(0, 9000, 1, 1)
        .select(millions(F.nullif("id", F.lit(8999)).cast("int")).alias("m"))
        .agg(F.min("m"))
    ),
    "no rows": lambda t: numbers(t).filter("id < 0").select(share("id"), batch_size("id")),
}


@pytest.mark.parametrize("compile_mode", ["always", "never"])
@pytest.mark.parametrize("name", QUERIES)
def test_udf(spark, answers, expect, name, compile_mode):
    answers.expect(name, spark, lambda: QUERIES[name](Frames(spark)), conf={"spark.firesteel.compile": compile_mode})
