"""Broadcast variables and accumulators, against Spark's answers."""

import os

import pytest
from pyspark import AccumulatorParam
from pyspark.sql import functions as F

import firesteel


def counting(accumulator, term=lambda x: 1):
    def count(x):
        accumulator.add(term(x))
        return x

    return count


def test_accumulators_of_each_kind(sc, expect):
    class Sets(AccumulatorParam):
        def zero(self, value):
            return set()

        def addInPlace(self, first, second):
            return first | second

    def totals():
        whole, real, seen = sc.accumulator(5), sc.accumulator(0.5), sc.accumulator({-1}, Sets())

        def visit(x):
            nonlocal whole
            whole += 2**62
            real.add(x / 8)
            seen.add({x % 3})

        sc.range(10).foreach(visit)
        whole += 1
        return whole.value, str(real), sorted(seen.value)

    expect(totals)


RUNS = {
    "twice": lambda rdd: (rdd.count(), rdd.count()),
    "cached": lambda rdd: (rdd.cache().first(), rdd.count(), rdd.map(str).count()),
    "unpersisted": lambda rdd: (rdd.cache().count(), rdd.unpersist().count()),
    "shuffled": lambda rdd: ((keyed := rdd.keyBy(str).reduceByKey(max)).count(), keyed.count()),
    "taken": lambda rdd: rdd.take(3),
    "sorted": lambda rdd: rdd.sortBy(str).collect(),
    "as_frame": lambda rdd: rdd.map(lambda x: (x,)).toDF().count(),
    "united": lambda rdd: rdd.union(rdd).coalesce(1).count(),
}


@pytest.mark.parametrize("name", RUNS)
def test_how_often_a_function_runs(sc, expect, name):
    calls = sc.accumulator(0)
    RUNS[name](sc.range(20).map(counting(calls)))
    expect(lambda: calls.value)


QUERIES = {
    "collect": lambda df: df.collect(),
    "twice": lambda df: (df.collect(), df.agg(F.sum("x")).collect()),
    "unused": lambda df: df.count(),
    "cached": lambda df: (df.cache().count(), df.collect(), df.unpersist()),
    "as_rdd": lambda df: (df.rdd.getNumPartitions(), df.rdd.count()),
}


@pytest.mark.parametrize("term", [lambda x: x, lambda x: x << 70 if x % 7 == 0 else 1], ids=["small", "large"])
@pytest.mark.parametrize("name", QUERIES)
def test_accumulator_in_a_udf(spark, expect, name, term):
    total = spark.sparkContext.accumulator(0)
    QUERIES[name](spark.range(30).select(F.udf(counting(total, term), "long")("id").alias("x")))
    expect(lambda: total.value)


def test_a_udf_below_a_limit_counts_the_rows_that_it_saw(spark):
    calls = spark.sparkContext.accumulator(0)
    spark.range(30).select(F.udf(counting(calls), "long")("id")).take(3)
    assert calls.value == 3


def batches_counted(total):
    def count(frames):
        for frame in frames:
            total.add(len(frame))
            yield frame

    return count


def rows_counted(total):
    class Rows:
        def eval(self, number):
            total.add(1)
            yield (number,)

    return F.udtf(Rows, returnType="x long")


def pandas_counted(total, declared="long", kind=None, result=lambda rows: rows):
    return F.pandas_udf(lambda rows: total.add(len(rows)) or result(rows), declared, kind)


TASKS = {
    "series": lambda df, total: df.select(pandas_counted(total)("id")).collect(),
    "aggregate": lambda df, total: (
        df.groupBy("key").agg(pandas_counted(total, kind=F.PandasUDFType.GROUPED_AGG, result=sum)("id")).collect()
    ),
    "groups": lambda df, total: (
        df.groupBy("key").applyInPandas(lambda rows: total.add(len(rows)) or rows, df.schema).count()
    ),
    "partitions": lambda df, total: df.mapInPandas(batches_counted(total), df.schema).count(),
    "two_stages_as_rdd": lambda df, total: (
        df.mapInArrow(batches_counted(total), df.schema).mapInArrow(lambda batches: batches, df.schema).rdd.count()
    ),
    "cache_as_rdd": lambda df, total: [
        (kept := df.select(F.udf(counting(total), "long")("id")).cache()).rdd.count(),
        kept.count(),
        kept.unpersist(),
    ],
    "table_function": lambda df, total: df.lateralJoin(rows_counted(total)(F.col("id").outer())).collect(),
    "foreach": lambda df, total: df.foreach(lambda row: total.add(1)),
    "local_iterator": lambda df, total: list(df.select(F.udf(counting(total), "long")("id")).toLocalIterator()),
}


@pytest.mark.parametrize("name", TASKS)
def test_accumulator_in_each_kind_of_task(spark, expect, name):
    total = spark.sparkContext.accumulator(0)
    TASKS[name](spark.range(30).withColumn("key", F.col("id") % 4), total)
    expect(lambda: total.value)


def test_a_query_that_starts_again_counts_once(spark):
    calls = spark.sparkContext.accumulator(0)
    halved = F.pandas_udf(lambda numbers: 100 // (numbers - 9000), "double")
    counted = F.udf(counting(calls), "long")
    spark.range(10_000).select(halved(counted("id"))).collect()
    assert calls.value == 10_000


def test_value_can_be_reset(sc):
    total = sc.accumulator(0)
    sc.range(4).foreach(total.add)
    total.value = 100
    sc.range(4).foreach(total.add)
    assert total.value == 106


def test_a_failed_task_adds_nothing(sc):
    total = sc.accumulator(0)
    with pytest.raises(Exception, match="VALUE_NOT_ACCESSIBLE"):
        sc.range(0, 5, 1, 1).map(counting(total)).foreach(lambda x: x == 3 and total.value)
    sc.range(2).foreach(counting(total))
    assert total.value == 2


def test_broadcast(spark, expect):
    def results():
        table = {1: "one"}
        shared = spark.sparkContext.broadcast(table)
        table[2] = "too late"
        in_udf = spark.range(3).select(F.udf(lambda x: shared.value.get(x))("id")).collect()
        shared.unpersist()
        return shared.value, in_udf, spark.sparkContext.range(3).map(lambda x: shared.value.get(x)).collect()

    expect(results)


def test_a_udf_with_shared_variables_is_compiled_and_counts_the_rows_that_leave(spark):
    factors, calls = spark.sparkContext.broadcast({0: 3, 1: 2**62}), spark.sparkContext.accumulator(0)

    def scaled(x):
        calls.add(1)
        return x * factors.value[int(x % 100 == 99)] % 10

    df = spark.range(10_000).agg(F.sum(F.udf(scaled, "long")("id")))
    assert df.collect() == [(sum(x * (2**62 if x % 100 == 99 else 3) % 10 for x in range(10_000)),)]
    [udf] = firesteel.report(df).udfs
    assert (udf.tier, calls.value) == ("native", 10_000)
    assert 0 < udf.fallback_rows <= 100


def test_a_worker_loads_a_broadcast_once(sc):
    class Stamp:
        def __reduce__(self):
            return os.urandom, (8,)

    shared = sc.broadcast(Stamp())
    seen = sc.range(0, 40, 1, 40).map(lambda _: (os.getpid(), shared.value)).collect()
    assert len(set(seen)) == len(dict(seen))


def test_a_destroyed_broadcast_cannot_be_used(sc):
    shared = sc.broadcast(1)
    rdd = sc.range(2).map(lambda x: x + shared.value)
    assert rdd.collect() == [1, 2]
    shared.destroy()
    for use in (rdd.collect, rdd.count):
        with pytest.raises(Exception, match="after it was destroyed"):
            use()
