import datetime
import re
import textwrap

import pytest
from pyspark.sql import functions as F

from support.apache import plan_of, settings


@pytest.fixture(scope="module")
def sales(spark, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("explain") / "sales")
    rows = [(n, f"s{n}", datetime.date(2024, 1, 1 + n), n % 2) for n in range(6)]
    spark.createDataFrame(rows, "n int, s string, day date, part int").write.partitionBy("part").parquet(path)
    return spark.read.parquet(path)


def listed(plan, name):
    return re.search(rf"{name}: \[(.*?)\](?:, [A-Z]\w+:|\n)", plan)[1]


# The names are those of Spark's org.apache.spark.sql.sources filters.
@pytest.mark.parametrize(
    ("condition", "pushed"),
    [
        ("n > 3", "GreaterThan(n,3)"),
        ("3 >= n", "LessThanOrEqual(n,3)"),
        ("n = 3L", "EqualTo(n,3)"),
        ("n != 3", "Not(EqualTo(n,3))"),
        ("n in (1, 2)", "In(n, [1,2])"),
        ("n < 1 or n is null", "Or(LessThan(n,1),IsNull(n))"),
        ("day >= '2024-01-03' and startswith(s, 's')", "GreaterThanOrEqual(day,2024-01-03), StringStartsWith(s,s)"),
        ("year(day) = 2024", ""),
        ("n = 1 or s = 's2'", ""),
        ("part = 1", ""),
    ],
)
def test_pushed_filters(sales, condition, pushed):
    assert listed(plan_of(sales.filter(condition)), "PushedFilters") == pushed


def test_a_scan_tells_its_folders_and_columns(sales):
    plan = plan_of(sales.filter("part = 1 and n > 0").select("s"))
    assert re.fullmatch(r"\(part#\d+ = 1\)", listed(plan, "PartitionFilters"))
    assert "ReadSchema: struct<n:int,s:string>" in plan


def test_a_filter_that_is_derived_from_a_udf_is_pushed(sales):
    plan = plan_of(sales.filter(F.udf(lambda n: n is not None and n > 3, "boolean")("n")))
    assert "(n,4)" in listed(plan, "PushedFilters")


def test_join_strategies(spark):
    left, right = spark.range(3), spark.range(4).toDF("other")
    assert "BroadcastHashJoin LeftOuter" in plan_of(left.join(right, left.id == right.other + 1, "left"))
    assert "BroadcastNestedLoopJoin Inner" in plan_of(left.join(right, left.id < right.other))
    assert "CartesianProduct" in plan_of(left.crossJoin(right))


def test_each_udf_has_its_tier_and_the_line_to_blame(spark):
    def wrapped(n):
        return textwrap.fill(str(n))

    plan = plan_of(spark.range(3).select(F.udf(lambda n: n + 1, "long")("id"), F.udf(wrapped)("id")))
    assert re.search(r"<lambda>\(id#0L\) AS \S+: native", plan)
    assert f"test_explain.py:{wrapped.__code__.co_firstlineno + 1}: calls textwrap.fill" in plan


@pytest.mark.parametrize(
    ("mode", "headings"),
    [
        ("simple", ["Physical Plan"]),
        ("formatted", ["Physical Plan"]),
        ("cost", ["Optimized Logical Plan", "Physical Plan"]),
        ("codegen", ["UDF 1 / 1"]),
        ("extended", ["Parsed Logical Plan", "Analyzed Logical Plan", "Optimized Logical Plan", "Physical Plan"]),
    ],
)
def test_modes(spark, mode, headings):
    spark.udf.register("twice", lambda n: 2 * n, "long")
    query = "SELECT twice(id) FROM range(3) WHERE id IN (SELECT id FROM range(2))"
    plan = plan_of(spark.sql(query), mode)
    assert re.findall("^== (.*) ==$", plan, re.MULTILINE) == headings
    assert spark.sql(f"EXPLAIN {mode.replace('simple', '')} {query}").first()[0] + "\n" == plan


def test_it_runs_nothing(spark):
    assert "ArrowEvalPython" in plan_of(spark.range(3).select(F.udf(lambda n: open("/no/such/file"))("id")))  # noqa: SIM115


def test_redaction(spark):
    with settings(spark, {"spark.sql.redaction.string.regex": "hunter\\d"}):
        plan = plan_of(spark.range(1).filter("cast(id as string) = 'hunter2'"), "extended")
    assert "hunter" not in plan
    assert "= *********(redacted))" in plan


def test_a_notebook_gets_a_table_when_the_setting_asks(spark):
    frame = spark.createDataFrame([("<i>",), ("b",)], "`<b>` string")
    assert frame._repr_html_() is None
    with settings(spark, {"spark.sql.repl.eagerEval.enabled": "true", "spark.sql.repl.eagerEval.maxNumRows": "1"}):
        assert "<tr><th>&lt;b&gt;</th></tr>\n<tr><td>&lt;i&gt;</td></tr>\n</table>" in frame._repr_html_()
