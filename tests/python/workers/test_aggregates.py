"""pandas and Arrow UDFs that aggregate a group or a window's frame."""

import sys
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark import cloudpickle
from pyspark.sql import Window
from pyspark.sql import functions as F

cloudpickle.register_pickle_by_value(sys.modules[__name__])


def mean(values: pd.Series) -> float:
    return values.mean()


def listed(values: pd.Series) -> str:
    return f"{values.name} {values.dtype} {values.tolist()} {values.index}"


def weighted(values: pd.Series, weights: pd.Series) -> float:
    return (values * weights).sum() / weights.sum()


def as_list(values: pd.Series) -> list:
    return values.dropna().tolist()


def sizes(batches: Iterator[pd.Series]) -> str:
    return str([len(batch) for batch in batches])


def arrow_sum(values: pa.Array) -> float:
    return pc.sum(values)


def arrow_sizes(batches: Iterator[pa.Array]) -> str:
    return str([len(batch) for batch in batches])


def fails(values: pd.Series) -> float:
    raise KeyError("no")


class Udfs:
    def __init__(self, spark):
        rows = [("b", 1, 1.5), ("a", 2, None), (None, 3, 3.5), ("b", None, 4.5), ("a", 5, 5.5), ("b", 6, 4.5)]
        self.df = spark.createDataFrame(rows, "k string, n int, x double")
        self.groups = self.df.groupBy("k")
        self.mean = F.pandas_udf(mean, "double")
        self.listed = F.pandas_udf(listed, "string")
        self.weighted = F.pandas_udf(weighted, "double")
        self.arrow_sum = F.arrow_udf(arrow_sum, "double")
        self.by_key = Window.partitionBy("k")
        self.ordered = self.by_key.orderBy("x")
        self.spark = spark

    def over(self, window, udf=None):
        return self.df.withColumn("r", (udf or self.listed)("n").over(window))

    def sql(self, text):
        self.spark.udf.register("py_mean", self.mean)
        self.df.createOrReplaceTempView("measures")
        return self.spark.sql(text)


CASES = {
    "mean": lambda u: u.groups.agg(u.mean("x")),
    "what_pandas_sees": lambda u: u.groups.agg(u.listed("n"), u.listed("k"), u.listed(F.col("x") + 1)),
    "keywords": lambda u: u.groups.agg(u.weighted(weights="n", values="x"), u.weighted("x", weights=F.lit(2))),
    "in_expressions": lambda u: u.df.groupBy(F.col("n") % 2).agg((u.mean("x") + u.mean("n")).alias("r")).where("r > 7"),
    "with_plain_udfs": lambda u: u.groups.agg(F.udf(str)(u.mean(F.udf(lambda n: n, "int")("n")))),
    "whole": lambda u: u.df.agg(u.mean("x")),
    "in_select": lambda u: u.df.select(u.mean("x")),
    "whole_of_nothing": lambda u: u.df.where("n > 99").agg(u.listed("x")),
    "groups_of_nothing": lambda u: u.df.where("n > 99").groupBy("k").agg(u.mean("x")),
    "unused": lambda u: u.groups.agg(F.pandas_udf(fails, "double")("x")).select("k"),
    "rollup": lambda u: u.df.rollup("k", F.col("n") > 2).agg(u.mean("x")),
    "array": lambda u: u.groups.agg(F.pandas_udf(as_list, "array<double>")("x")),
    "float_as_int": lambda u: u.groups.agg(F.pandas_udf(mean, "int")("x")),
    "whole_float_as_int": lambda u: u.groups.agg(F.pandas_udf(mean, "int")(F.lit(2))),
    "raises": lambda u: u.groups.agg(F.pandas_udf(fails, "double")("x")),
    "iterator": lambda u: u.groups.agg(F.pandas_udf(sizes, "string")("x")),
    "arrow": lambda u: u.groups.agg(u.arrow_sum("x"), u.arrow_sum("n")),
    "arrow_iterator": lambda u: u.groups.agg(F.arrow_udf(arrow_sizes, "string")("x")),
    "with_built_in": lambda u: u.groups.agg(u.mean("x"), F.sum("x")),
    "nested": lambda u: u.groups.agg(u.mean(u.mean("x"))),
    "pivot": lambda u: u.groups.pivot("n").agg(u.mean("x")),
    "ungrouped_column": lambda u: u.df.select("k", u.mean("x")),
    "sql": lambda u: u.sql("SELECT k, py_mean(x) FROM measures GROUP BY k HAVING py_mean(n) > 3"),
    "sql_having_built_in": lambda u: u.sql("SELECT k, py_mean(x) FROM measures GROUP BY k HAVING count(*) > 1"),
    "sql_distinct": lambda u: u.sql("SELECT py_mean(DISTINCT x) FROM measures"),
    "sql_window": lambda u: u.sql("SELECT n, py_mean(x) OVER (ORDER BY n ROWS 1 PRECEDING) FROM measures"),
    "window": lambda u: u.over(u.by_key),
    "window_of_all": lambda u: u.df.select("n", u.mean("x").over(Window.partitionBy())),
    "window_whole_but_ordered": lambda u: u.over(
        u.by_key.orderBy(F.desc("n")).rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    ),
    "window_growing": lambda u: u.over(u.ordered),
    "window_sliding": lambda u: u.over(u.ordered.rowsBetween(-1, 1)),
    "window_shrinking": lambda u: u.over(u.ordered.rowsBetween(0, Window.unboundedFollowing)),
    "window_empty_before": lambda u: u.over(u.ordered.rowsBetween(-2, -1), u.mean),
    "window_empty_after": lambda u: u.over(u.ordered.rowsBetween(2, 3), u.mean),
    "window_range": lambda u: u.over(Window.orderBy(F.desc("n")).rangeBetween(-1, 2)),
    "window_arrow": lambda u: u.over(u.ordered.rowsBetween(-1, 0), u.arrow_sum),
    "window_arrow_whole": lambda u: u.df.select("k", u.arrow_sum("x").over(u.by_key)),
    "windows_mixed": lambda u: u.df.select(
        u.mean("x").over(u.ordered),
        F.rank().over(u.ordered),
        u.mean("n").over(u.ordered.rowsBetween(-1, 0)),
        u.mean("x").over(u.by_key),
    ),
    "window_over_groups": lambda u: u.groups.agg(u.mean(F.sum("x")).over(Window.partitionBy())),
    "window_of_scalar_udf": lambda u: u.over(u.by_key, F.udf(str)),
}


@pytest.mark.parametrize("name", CASES)
def test_aggregate(spark, expect, name):
    expect(lambda: CASES[name](Udfs(spark)), digits=12, conf={"spark.sql.execution.arrow.maxRecordsPerBatch": "2"})


def test_large_windows(spark, expect):
    keyed = spark.range(0, 50_000, 1, 3).withColumn("k", F.col("id") % 7)
    centered = keyed.select("id", (F.col("id") - Udfs(spark).mean("id").over(Window.partitionBy("k"))).alias("r"))
    expect(lambda: centered.selectExpr("count(*)", "sum(id * r)"), digits=12)
