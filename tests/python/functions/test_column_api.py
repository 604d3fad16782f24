"""What only PySpark's Column API, or a setting, can ask for."""

import pytest
from pyspark.sql import functions as F

NESTED = """SELECT * FROM VALUES (named_struct('a', 1, 'd', named_struct('b', 2, 'c', 3))),
    (named_struct('a', 4, 'd', NULL)), (NULL) t(s)"""
COLUMNS = {
    "with_field": lambda: F.col("s").withField("A", F.lit("new")).withField("e", F.col("s.a")),
    "with_inner_field": lambda: F.col("s").withField("d.z", F.lit(1)),
    "drop_fields": lambda: F.col("s").dropFields("d.b", "a", "none"),
    "drop_all_fields": lambda: F.col("s").dropFields("a", "d"),
    "negative": lambda: -F.col("s.a"),
    "power": lambda: F.col("s.a") ** 2,
    "isin_nothing": lambda: F.col("s.a").isin([]),
    "list_literal": lambda: F.lit([1, None]),
    "trim": lambda: F.trim(F.lit("xax"), F.lit("x")),
    "log": lambda: F.log("s.a"),
    "product": lambda: F.product("s.a"),
    "timestamp_diff": lambda: F.timestamp_diff("day", F.lit("2024-01-01"), F.lit("2024-03-01")),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_column(spark, expect, name):
    expect(lambda: spark.sql(NESTED).select(COLUMNS[name]()), ordered=True)


def test_random_values_are_sparks_in_every_partition(spark, expect):
    drawn = spark.range(0, 9000, 1, 3).select(
        "id",
        F.rand(7),
        F.randn(-3),
        F.uuid(5),
        F.randstr(5, 1),
        F.uniform(1, 100, 2),
        F.uniform(0.5, 2, 3),
        F.spark_partition_id(),
        F.monotonically_increasing_id(),
    )
    expect(lambda: drawn.where("id % 1499 = 0"))


@pytest.mark.parametrize("durations", [["1 hour"], ["1 hour", "25 minutes", "5 minutes"], ["1 month"]], ids=str)
def test_time_windows(spark, expect, durations):
    times = spark.sql("SELECT timestamp_seconds(s) t FROM VALUES (-1), (0), (1800), (3600), (NULL) t(s)")
    expect(lambda: times.groupBy(F.window("t", *durations)).count().withColumn("last", F.window_time("window")))


def test_last_key_wins_if_asked(spark, expect):
    expect(lambda: spark.sql("SELECT map(1, 'a', 1, 'b')"), conf={"spark.sql.mapKeyDedupPolicy": "LAST_WIN"})


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("sentences('a')", "`sentences`"),
        ("'a' RLIKE '(?U)a'", r"\(\?U\)"),
        ("'a' RLIKE '(?<=a+)b'", "regular expression"),
        ("date_format(now(), 'G')", "'G'"),
        ("string(X'ff')", "UTF-8"),
        ("format_string('%tY', 1L)", "%t"),
    ],
)
def test_what_is_not_built_is_refused_by_name(spark, expression, named):
    with pytest.raises(Exception, match=f"does not support .*{named}"):
        spark.sql(f"SELECT {expression}").collect()


STEPS = {
    "and_or": lambda x, n, i: (x | (10 / n > i)) if i % 2 else (x & (n * 2 > i)),
    "or": lambda x, n, i: x | (10 / n > i),
    "coalesce": lambda x, n, i: F.coalesce(F.nullif(x.cast("long") + 1, F.lit(i)), n + i),
    "nanvl": lambda x, n, i: F.nanvl(x.cast("double"), n + i),
}


@pytest.mark.parametrize("name", STEPS)
def test_guarded_operands_nest_without_doubling(spark, name):
    """Compares one deep expression with the same steps made one column at a time."""
    n = F.col("n")
    frame = spark.sql("SELECT n, n = 0 AS x FROM VALUES (0), (3), (40), (NULL) t(n)")
    if name == "and_or":
        frame = frame.where("n IS NULL OR n > 0")
    nested, stepwise = F.col("x"), frame
    for i in range(24):
        nested = STEPS[name](nested, n, i)
        stepwise = spark.createDataFrame(*rows_and_schema(stepwise.withColumn("x", STEPS[name](F.col("x"), n, i))))
    assert frame.select("n", nested).collect() == stepwise.collect()


def rows_and_schema(frame):
    return frame.collect(), frame.schema
