"""Where the Connect client differs from classic PySpark, or breaks down, and we follow classic."""

import functools
import operator
from decimal import Decimal

import numpy as np
import pytest
from pyspark.errors import AnalysisException, ParseException, PythonException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

COLUMNS = ["price", "qty", "region_id", "discount", "tax", "weight", "Z", "a_long_column_name"]


def numbers(spark):
    return spark.createDataFrame([(1, 10.0, "a"), (2, None, "b"), (4, 25.0, "a")], "i int, d double, s string")


def dropped_view(spark):
    spark.range(2).createOrReplaceTempView("early")
    df = spark.sql("SELECT * FROM early")
    spark.range(5).createOrReplaceTempView("early")
    return [
        df.count(),
        spark.catalog.tableExists("early"),
        spark.catalog.dropTempView("early"),
        df.count(),
        spark.catalog.dropTempView("early"),
    ]


def correlated(spark):
    inner = spark.range(3).toDF("k").where(F.col("k") == F.col("i").outer()).select("k")
    return numbers(spark).where(inner.exists())


QUERIES = {
    "error_when_made": lambda spark: numbers(spark).select("nope") and None,
    "missing_item": lambda spark: numbers(spark)["nope"] is None,
    "has_attribute": lambda spark: [hasattr(numbers(spark), name) for name in ("i", "I", "nope")],
    "item_in_other_case": lambda spark: (df := numbers(spark)).select(df["I"], df[2]),
    "views_bind_early": dropped_view,
    "bad_view_name": lambda spark: numbers(spark).createTempView("a.b"),
    "sql_command": lambda spark: spark.sql("DROP VIEW IF EXISTS absent"),
    "sql_named": lambda spark: spark.sql("SELECT :a AS a, :b AS b", {"a": "it's", "b": 2}),
    "sql_positional": lambda spark: spark.sql("SELECT ? + ? AS c", [1, 2.5]),
    "sql_frame": lambda spark: spark.sql("SELECT sum(i) AS n FROM {df}", df=numbers(spark)),
    "decimals": lambda spark: spark.range(1).select(
        *(F.lit(Decimal(text)) for text in ("1.50", "1E+3", "-0.001", "0"))
    ),
    "agg_names": lambda spark: numbers(spark).agg({"*": "count", "i": "mean", "d": "MAX"}),
    "cov_and_corr": lambda spark: [
        numbers(spark).cov("i", "d"),
        numbers(spark).corr("i", "d"),
        numbers(spark).limit(1).cov("i", "d"),
    ],
    "fill_one_column": lambda spark: numbers(spark).na.fill({"d": "7"}),
    "empty_subsets": lambda spark: [
        (df := numbers(spark)).dropna(subset=[]).count(),
        df.dropna("all", subset=[]).count(),
        df.fillna(0, []).replace("a", "z", []).fillna({}).collect(),
    ],
    "numpy_operands": lambda spark: numbers(spark).select(F.col("i") + np.int64(1), F.col("i") == np.int8(2)),
    "sum_in_other_case": lambda spark: numbers(spark).groupBy().sum("I", "d"),
    "pivot_on_null": lambda spark: numbers(spark).groupBy().pivot("d", (10.0, None)).count(),
    "collected_maps": lambda spark: spark.sql("SELECT array(map('b', 1, 'a', 2)) AS m"),
    "is_local": lambda spark: [numbers(spark).isLocal(), spark.sql("SHOW TABLES").isLocal()],
    "corr_of_text": lambda spark: numbers(spark).corr("i", "s"),
    "sample_by": lambda spark: spark.range(40).withColumn("k", F.col("id") % 3).sampleBy("k", {0: 0.3, 1: 1.0}, 7),
    "regex": lambda spark: (df := numbers(spark)).select(df.colRegex("`[id]`"), df.colRegex("s")),
    "frames": lambda spark: numbers(spark).select(
        F.sum("i").over(Window.orderBy("i").rowsBetween(-1, 0)).alias("a"),
        F.sum("i")
        .over(Window.partitionBy("s").orderBy(F.desc("i")).rangeBetween(0, Window.unboundedFollowing))
        .alias("b"),
    ),
    "grouping_sets": lambda spark: numbers(spark).groupingSets([["s"], []], "s").count(),
    "scalar_subquery": lambda spark: numbers(spark).where(F.col("i") > numbers(spark).agg(F.min("i")).scalar()),
    "correlated_subquery": correlated,
    "bad_save_mode": lambda spark: numbers(spark).write.mode("upsert") and None,
    "cached": lambda spark: [(df := numbers(spark).cache()).is_cached, df.count(), df.unpersist().is_cached],
    "unknown_setting": lambda spark: spark.conf.get("nope"),
    "setting_with_default": lambda spark: spark.conf.get("spark.sql.caseSensitive", "true"),
    "bad_zone": lambda spark: spark.conf.set("spark.sql.session.timeZone", "Mars"),
    "ddl": lambda spark: spark.range(1).selectExpr("id", "array(1) AS `a b`").schema.toDDL(),
    "session_type": lambda spark: [isinstance(spark, SparkSession), SparkSession.builder.getOrCreate() is spark],
}


@pytest.mark.parametrize("name", QUERIES)
def test_query(spark, expect, name):
    expect(lambda: QUERIES[name](spark), digits=12)


@pytest.mark.parametrize("count", [2, 4, 5, 8, 60])
def test_agg_orders_a_dict_as_the_jvm_does(spark, expect, count):
    names = [*COLUMNS, *(f"c{i}" for i in range(60))][:count]
    df = spark.range(1).select(*(F.col("id").alias(name) for name in names))
    expect(lambda: df.agg(dict.fromkeys(names, "max")).columns)


def test_udfs_capture_when_first_applied(spark, expect):
    def query():
        factor = [1]
        scale = F.udf(lambda x: x * factor[0], "long")
        factor[0] = 2
        first = scale("id")
        factor[0] = 3
        registered = spark.udf.register("scaled", scale)
        factor[0] = 4
        return spark.range(1, 2).select(first, scale("id"), registered("id"), F.expr("scaled(id)"))

    expect(query)


def test_foreach_visits_each_row_once(spark, tmp_path):
    spark.range(3).foreach(lambda row: (tmp_path / str(row.id)).mkdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "1", "2"]


def test_clear_cache(spark):
    df = spark.range(3).cache()
    spark.catalog.clearCache()
    assert not df.storageLevel.useMemory


def test_a_long_chain_of_frames(spark):
    df = spark.range(3)
    for _ in range(3000):
        df = df.withColumn("id", df.id + 1)
    assert [row.id for row in df.collect()] == [3000, 3001, 3002]


def test_a_deep_expression(spark):
    total = functools.reduce(operator.add, [F.col("id")] * 500)
    listed = functools.reduce(operator.or_, (F.col("id") == i for i in range(1, 1000, 2)))
    df = spark.range(4).where(listed).orderBy(total.desc()).select(total.alias("total"))
    assert [row.total for row in df.collect()] == [1500, 500]


def test_an_expression_that_doubles_is_refused_quickly(spark):
    with pytest.raises(AnalysisException, match="FIRESTEEL_LIMIT"):
        functools.reduce(lambda column, _: column + column, range(100), F.col("id"))


def test_errors_are_classic_pysparks(spark):
    from pyspark.errors.exceptions import captured

    with pytest.raises(captured.AnalysisException) as caught:
        spark.range(1).select("nope")
    assert caught.value.getCondition() == "UNRESOLVED_COLUMN.WITH_SUGGESTION"
    assert str(caught.value).startswith("[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column, variable, or function parameter")
    with pytest.raises(ParseException):
        spark.sql("SELEC 1")
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        spark.range(1).select(F.udf(lambda x: 1 // x, "long")("id")).collect()
