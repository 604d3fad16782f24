import random

from pyspark.sql import functions as F

from support.frames import cases


def with_noise(frame):
    return frame.withColumn("noise", F.udf(lambda _: random.SystemRandom().random(), "double")("id"))


def is_kept(t):
    frame = with_noise(t.crew).cache()
    first = frame.collect()
    return first == frame.collect(), frame.filter("id = 2").select("noise").first().noise == first[1].noise


def is_dropped(t):
    frame = with_noise(t.crew).cache()
    return frame.collect() == frame.unpersist().collect()


def derived_before(t):
    frame = with_noise(t.crew)
    twice = frame.join(frame.select("id", F.col("noise").alias("again")), "id")
    frame.cache()
    return twice.filter("noise = again").count()


def in_a_subquery(t):
    frame = with_noise(t.crew).cache()
    return frame.filter(F.col("noise").isin(frame.select("noise"))).count()


def rewritten(t, mode):
    t.crew.write.parquet(t.path)
    frame = t.spark.read.parquet(t.path).cache()
    before = frame.count()
    frame.filter("id > 2").write.mode(mode).parquet(t.path)
    return before, frame.count()


test_cache = cases(
    {
        "is kept": is_kept,
        "is dropped": is_dropped,
        "serves frames derived before": derived_before,
        "in a subquery": in_a_subquery,
        "after an append": lambda t: rewritten(t, "append"),
        "after an overwrite": lambda t: rewritten(t, "overwrite"),
        "all types": lambda t: t.all_types.cache(),
        "order": lambda t: t.crew.orderBy(F.desc("id")).cache().select("name"),
        "partitions": lambda t: t.spark.range(0, 7, 1, 3).cache().select(F.monotonically_increasing_id()),
        "large partitions": lambda t: (
            t.spark.range(0, 400_000, 1, 2).cache().select(F.monotonically_increasing_id()).tail(1)
        ),
        "one inside another": lambda t: t.crew.cache().filter("id > 2").cache().groupBy().count(),
        "a dropped column": lambda t: t.crew.select("name").cache().filter("id > 4"),
        "all rows are computed": lambda t: t.spark.range(3).select("id", 1 / F.col("id")).cache().filter("id > 0"),
    },
    ordered=True,
)


def test_a_relative_path_is_cached_by_where_it_led(spark, tmp_path, monkeypatch):
    frames = []
    for count in (1, 2):
        spark.range(count).write.parquet(str(tmp_path / str(count) / "table/k=1"))
        monkeypatch.chdir(tmp_path / str(count))
        frames.append(spark.read.option("basePath", "table").parquet("table/k=1").cache())
        assert frames[-1].count() == count
    spark.range(5).write.mode("append").parquet(str(tmp_path / "1/table/k=1"))
    assert [frame.count() for frame in frames] == [6, 2]
