import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

PROBABILITIES = [0.0, 0.1, 0.25, 0.5, 0.9, 1.0]


def mixed(spark):
    rows = [(1, "a`", None), (2, "b", 1.5), (2, None, float("nan")), (2, "b", -3.0)]
    return spark.createDataFrame(rows, "i int, s string, d double")


def scattered(spark, rows, partitions):
    return spark.range(0, rows, 1, partitions).select((F.col("id") * 7919 % 100_003).alias("x"))


# With more partitions, Spark's own answer depends on which task ends first.
@pytest.mark.parametrize(("rows", "partitions"), [(100, 1), (1000, 2), (130_000, 1)])
@pytest.mark.parametrize("error", [0.0, 0.0001, 0.01, 0.25])
def test_quantiles_have_sparks_error(spark, expect, rows, partitions, error):
    expect(lambda: scattered(spark, rows, partitions).approxQuantile("x", PROBABILITIES, error))


def observed(spark):
    observation = Observation()
    df = mixed(spark).observe(observation, F.count("*").alias("rows"), F.max("s"))
    return [df.filter("i > 1").count(), observation.get]


def frequent(df, columns, support):
    items = df.freqItems(columns, support)
    return items.select(*(F.sort_array(name).alias(name) for name in items.columns))


QUERIES = {
    "quantiles_skip_null_and_nan": lambda spark: mixed(spark).approxQuantile(["i", "d"], [0.5, 1.0], 0.0),
    "quantiles_of_nothing": lambda spark: mixed(spark).limit(0).approxQuantile(["i"], [0.5], 0.1),
    "quantiles_of_text": lambda spark: mixed(spark).approxQuantile("s", [0.5], 0.0),
    "crosstab": lambda spark: mixed(spark).crosstab("d", "s"),
    "frequent_items": lambda spark: frequent(mixed(spark), ["i", "s", "d"], None),
    "few_counters": lambda spark: frequent(spark.range(0, 500, 1, 1).selectExpr("id * id % 12 AS k"), ["k"], 0.3),
    "transpose": lambda spark: mixed(spark).limit(2).select("i", "s").transpose(),
    "zip_with_index": lambda spark: mixed(spark).filter("i > 1").zipWithIndex("n"),
    "observe": observed,
}


@pytest.mark.parametrize("name", QUERIES)
def test_query(spark, expect, name):
    expect(lambda: QUERIES[name](spark))


def test_input_files(spark, tmp_path):
    spark.range(1).write.parquet(str(tmp_path / "a b"))
    files = spark.read.parquet(str(tmp_path / "a b")).filter("id > 0").inputFiles()
    assert sorted(files) == sorted(path.as_uri() for path in tmp_path.glob("a b/*.parquet"))
