"""Plans that loops make: they run, or are refused at once."""

import functools

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def test_a_column_rewritten_from_itself_many_times(spark):
    frame, values = spark.range(3).withColumn("v", F.col("id")), [0, 1, 2]
    for step in range(300):
        frame = frame.withColumn("v", F.when(F.col("v") % 2 == 0, F.col("v") + step).otherwise(F.col("v") - 1))
        values = [v + step if v % 2 == 0 else v - 1 for v in values]
    assert [row.v for row in frame.filter("v > 0").collect()] == [v for v in values if v > 0]


def test_many_columns_added_one_by_one(spark):
    frame = spark.range(2)
    for step in range(1000):
        frame = frame.withColumn(f"c{step}", F.col("id") + step)
    assert frame.collect()[1] == (1, *range(1, 1001))


def test_many_filters(spark):
    frame = functools.reduce(lambda rows, n: rows.filter(F.col("id") != n), range(1000), spark.range(1002))
    assert [row.id for row in frame.collect()] == [1000, 1001]


def test_many_unions(spark):
    frame = functools.reduce(DataFrame.union, (spark.range(n, n + 1) for n in range(500)))
    assert [row.id for row in frame.collect()] == list(range(500))


def test_a_plan_that_doubles_at_each_step_is_refused(spark):
    frame = spark.range(1)
    for _ in range(40):
        frame = frame.union(frame)
    with pytest.raises(AnalysisException, match="at most 200000 operators"):
        frame.count()


def test_a_type_that_is_nested_too_deep_is_refused(spark):
    frame = spark.range(1)
    with pytest.raises(AnalysisException, match="nested at most 100 deep"):
        for _ in range(200):
            frame = frame.select(F.array("id").alias("id"))
