"""What `explain`, the SQL tab and `firesteel.report` say on Apache Spark."""

import textwrap

import numpy as np
import pytest
from pyspark.sql import functions as F

import firesteel
from support.apache import Driver, connect_server, plan_of, same_as_spark, settings


def grow(n):
    return n * 2**62 % 10


def indent(n):
    return textwrap.indent(str(n), "> ")


def check_tiers(spark):
    frame = spark.range(5).select(F.udf(grow, "long")("id"), F.udf(indent)("id"))
    for mode in ("simple", "formatted"):
        plan = plan_of(frame, mode)
        assert "grow(id#" in plan
        assert ": native" in plan
        assert "indent: python (test_reports.py:" in plan
    assert [udf.fallback_rows for udf in firesteel.report(frame).udfs] == [0, 0]
    assert [tuple(row) for row in frame.collect()] == [(grow(n), indent(n)) for n in range(5)]
    native, python = firesteel.report(frame).udfs
    assert (native.name, native.tier, native.reason, native.fallback_rows) == ("grow", "native", "", 3)
    assert (python.name, python.tier) == ("indent", "python")
    assert "textwrap.indent" in python.reason


def test_tiers_reasons_and_exits(spark):
    check_tiers(spark)


def test_the_sql_tab_has_exits_and_tiers(spark):
    spark.range(5).select(F.udf(grow, "long")("id")).collect()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    store = spark._jsparkSession.sharedState().statusStore()
    execution = store.executionsList().last()
    metrics = [execution.metrics().apply(i) for i in range(execution.metrics().size())]
    exits = next(each for each in metrics if each.name() == "rows of grow left to Python")
    assert f"{exits.accumulatorId()} -> 3" in store.executionMetrics(execution.executionId()).toString()
    assert (
        ": native"
        in store.planGraph(execution.executionId()).allNodes().toString() + execution.physicalPlanDescription()
    )


def reason_for(frame):
    (udf,) = firesteel.report(frame).udfs
    return udf.reason


def test_what_kernels_cannot_promise_stays_in_python(spark):
    numbers = spark.range(1, 4).selectExpr("cast(id as double) x")
    frame = same_as_spark(spark, lambda: numbers.select(F.pandas_udf(lambda x: np.exp(x), "double")("x")), "python")
    assert "numpy" in reason_for(frame)
    assert "variant" in reason_for(numbers.select(F.udf(lambda v: v is None)(F.parse_json(F.lit("1")))))
    assert "collated" in reason_for(numbers.select(F.udf(str, "string collate utf8_lcase", useArrow=False)("x")))
    assert "scalar" in reason_for(numbers.mapInPandas(lambda batches: batches, "x double"))
    for key, value in [("spark.sql.execution.pyspark.binaryAsBytes", "false"), ("spark.firesteel.compile", "never")]:
        with settings(spark, {key: value}):
            assert key in reason_for(numbers.select(F.udf(grow)("x")))


def test_a_wrong_setting_is_refused(spark):
    with settings(spark, {"spark.firesteel.compile": "yes"}), pytest.raises(Exception, match="auto, always or never"):
        spark.range(1).select(F.udf(grow)("id")).collect()


@pytest.fixture
def other_spark(tmp_path):
    """Spark reads its version from the first such file on the class path."""
    (tmp_path / "spark-version-info.properties").write_text("version=4.9.0")
    with Driver.start(tmp_path, {"spark.master": "local", "spark.driver.extraClassPath": str(tmp_path)}) as driver:
        yield driver


@pytest.fixture
def other_log(other_spark):
    return other_spark.log


def test_another_version_of_spark_is_left_alone(other_spark, other_log):
    frame = other_spark.newSession().range(2).select(F.udf(grow, "long", useArrow=False)("id"))
    assert "BatchEvalPython" in plan_of(frame)
    assert "Udfs" not in plan_of(frame)
    assert other_log.read_text().count("the plugin is for Apache Spark 4.3, and this is 4.9.0") == 1


@pytest.fixture
def connect(tmp_path):
    with connect_server(tmp_path) as url, Driver.start(tmp_path, {"spark.remote": url}) as driver:
        yield driver


def test_spark_connect(connect):
    assert "connect" in type(connect).__module__
    check_tiers(connect)
    words = F.udf(lambda text: text.split("-"), "array<string>")
    same_as_spark(connect, lambda: connect.createDataFrame([("a-b",)], "text string").select(words("text")))
