import ast
import concurrent.futures
import inspect
import time
import tomllib
from pathlib import Path

import pytest
from pyspark import SparkConf
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import firesteel
from firesteel.loader import native

ROOT = Path(__file__).parents[3]


def test_sessions_are_separate_and_the_earlier_one_comes_back(spark):
    with firesteel.session(SparkConf().setAppName("second").setMaster("local[3]")) as second:
        second.range(1).createTempView("only_here")
        assert SparkSession.getActiveSession() is second
        assert (second.sparkContext.appName, second.sparkContext.defaultParallelism) == ("second", 3)
        assert not spark.catalog.tableExists("only_here")
        df = second.range(1)
    assert SparkSession.getActiveSession() is spark
    with pytest.raises(PySparkException, match="stopped"):
        df.collect()


def test_a_bad_setting_starts_no_session(spark):
    with pytest.raises(PySparkException, match="INVALID_CONF_VALUE"):
        firesteel.session({"spark.firesteel.compile": "sometimes"})
    assert SparkSession.builder.getOrCreate() is spark


def test_threads_share_a_session(spark):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda n: spark.range(n).where("id % 2 = 0").count(), range(0, 80, 2)))
    assert counts == list(range(40))


def test_a_query_can_be_interrupted_by_its_tag(spark):
    def endless():
        spark.addTag("endless")
        spark.range(10**15).agg(F.max(F.col("id") % 7)).collect()

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        query = pool.submit(endless)
        while not query.done() and not spark.interruptTag("endless"):
            time.sleep(0.01)
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            query.result()


def test_a_result_that_is_too_large_stops_early():
    with firesteel.session({"spark.driver.maxResultSize": "1m"}) as small:
        endless = small.range(10**14)
        for action in (endless.collect, endless.toPandas, small.sparkContext.range(10**14).collect):
            with pytest.raises(
                PySparkException, match=r"iB\) is bigger than spark.driver.maxResultSize \(1024.0 KiB\)"
            ):
                action()
        assert sum(1 for _ in small.range(200_000).toLocalIterator()) == 200_000


def test_report(spark):
    import textwrap

    square = F.udf(lambda x: x * x % 10, "long")
    indent = F.udf(lambda x: textwrap.indent(str(x), ">"))
    df = spark.createDataFrame([(2,), (3,), (2**40,)], "x long").select(square("x"), indent("x"))
    df.collect()
    report = firesteel.report(df)
    compiled, interpreted = sorted(report.udfs, key=lambda udf: udf.tier)
    assert (compiled.name, compiled.tier, compiled.reason, compiled.fallback_rows) == ("<lambda>", "native", "", 1)
    assert interpreted.tier == "python"
    assert "textwrap" in interpreted.reason
    assert "<lambda>  native  1 row left to Python" in str(report)
    assert str(firesteel.report(spark.range(1))) == "The query calls no UDF."


def test_report_takes_only_a_frame():
    with pytest.raises(TypeError, match="takes a DataFrame"):
        firesteel.report([])


def test_the_stub_lists_what_the_native_module_has():
    def declared(body):
        definitions = [node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
        attributes = {node.target.id: {} for node in body if isinstance(node, ast.AnnAssign)}
        return attributes | {node.name: declared(node.body) for node in definitions if not node.name.startswith("__")}

    def present(owner):
        members = {name: member for name, member in vars(owner).items() if not name.startswith("__")}
        return {name: present(member) if inspect.isclass(member) else {} for name, member in members.items()}

    assert declared(ast.parse((ROOT / "python/firesteel/_native.pyi").read_text()).body) == present(native)


def test_the_version_is_the_packages():
    assert firesteel.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
