from pyspark.sql import functions as F

from support.frames import cases


def by_id(t, count, key):
    return t.spark.range(6).repartitionById(count, key).select("id", F.spark_partition_id())


test_with_replacement = cases(
    {
        "less": lambda t: t.spark.range(0, 30, 1, 3).sample(True, 0.5, 7),
        "more": lambda t: t.spark.range(0, 9, 1, 2).sample(True, 2.5, -1),
        "none": lambda t: t.spark.range(9).sample(True, 0.0, 1),
        "negative": lambda t: t.spark.range(9).sample(True, -1.0, 1),
        "long": lambda t: t.spark.range(0, 300_000, 1, 2).sample(True, 1.0, 3).select(F.sum("id"), F.count("*")),
    },
    ordered=True,
)

test_repartition_by_id = cases(
    {
        "wraps around": lambda t: by_id(t, 4, F.col("id").cast("int") - 1),
        "null": lambda t: by_id(t, 4, F.when(F.col("id") > 2, 3)),
        "bigint": lambda t: by_id(t, 4, "id"),
    }
)
