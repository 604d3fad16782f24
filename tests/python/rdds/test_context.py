"""The SparkContext, and the classes by which programs know Spark, against Spark's answers."""

import functools
import http.server
import os
import threading
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from pyspark import SparkConf, SparkContext, SparkFiles, sql
from pyspark.sql import SparkSession, SQLContext
from pyspark.sql import functions as F
from pyspark.sql.conf import RuntimeConfig

QUESTIONS = {
    "identity": lambda spark, sc: [
        SparkContext.getOrCreate() is sc,
        SparkSession(sc).sparkContext is sc,
        spark.range(1)._sc is sc,
    ],
    "settings": lambda spark, sc: [
        sc.getConf().get("spark.submit.deployMode"),
        SparkConf(False).get("spark.master"),
    ],
    "application": lambda spark, sc: [
        spark.conf.get("spark.app.id") == sc.applicationId,
        sc.version,
        sc.defaultMinPartitions,
    ],
    "classes": lambda spark, sc: [
        isinstance(spark.read, sql.DataFrameReader),
        isinstance(spark.range(1).write, sql.DataFrameWriter),
        isinstance(spark.range(1).groupBy(), sql.GroupedData),
        isinstance(spark.catalog, sql.Catalog),
        isinstance(spark.udf, sql.UDFRegistration),
        isinstance(spark.conf, RuntimeConfig),
    ],
    "no_session_in_a_task": lambda spark, sc: spark.range(1).select(
        F.udf(lambda _: SparkSession.builder.getOrCreate())("id")
    ),
    "no_sink": lambda spark, sc: spark.range(3).selectExpr("1 / id").write.format("noop").mode("overwrite").save(),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_context(spark, sc, expect, name):
    expect(lambda: QUESTIONS[name](spark, sc))


def test_there_is_one_context_at_a_time(sc):
    with pytest.raises(ValueError, match="Cannot run multiple SparkContexts"):
        SparkContext("local")


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_sql_context(sc, expect):
    def answers():
        context = SQLContext(sc)
        context.registerDataFrameAsTable(context.createDataFrame([(1,)], ["a"]), "of_context")
        context.registerFunction("one_more", lambda a: a + 1)
        seen = ["of_context" in context.tableNames(), context.sql("SELECT one_more(a) FROM of_context").collect()]
        context.dropTempTable("of_context")
        return [*seen, "of_context" in context.tableNames()]

    expect(answers)


MOCKED = {
    "pyspark.sql.DataFrameWriter.parquet": lambda spark: spark.range(1).write.mode("append").parquet("/dev/null/x"),
    "pyspark.sql.DataFrameReader.csv": lambda spark: spark.read.csv("/dev/null/x"),
    "pyspark.sql.Catalog.tableExists": lambda spark: spark.catalog.tableExists("x"),
    "pyspark.sql.SparkSession.sql": lambda spark: spark.sql("x"),
    "pyspark.sql.SparkSession.createDataFrame": lambda spark: spark.createDataFrame([]),
    "pyspark.SparkContext.textFile": lambda spark: spark.sparkContext.textFile("x"),
}


@pytest.mark.parametrize("method", MOCKED)
def test_a_mock_takes_the_place_of_a_method(spark, expect, method):
    with mock.patch(method, return_value="mocked"):
        expect(lambda: MOCKED[method](spark))


def test_a_program_can_wrap_a_method_and_add_one(spark, expect, monkeypatch):
    stock = sql.GroupedData.count
    monkeypatch.setattr(sql.GroupedData, "count", lambda groups: stock(groups).toDF("wrapped"))
    monkeypatch.setattr(sql.GroupedData, "added", lambda groups: groups.count(), raising=False)
    expect(lambda: spark.range(3).groupBy().added())


def in_tasks(spark, function):
    return [spark.sparkContext.range(1).map(function).first(), spark.range(1).select(F.udf(function)("id")).first()[0]]


def test_added_files(spark, sc, expect, tmp_path):
    (tmp_path / "rates.txt").write_text("0.2")
    (tmp_path / "added_module.py").write_text("NAME = 'module'")
    with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
        archive.writestr("added_package/__init__.py", "NAME = 'package'")

    def read(_):
        import added_module
        import added_package

        return f"{Path(SparkFiles.get('rates.txt')).read_text()} {added_module.NAME} {added_package.NAME}"

    sc.addFile(str(tmp_path / "rates.txt"))
    sc.addPyFile(str(tmp_path / "added_module.py"))
    sc.addPyFile(str(tmp_path / "package.zip"))
    expect(lambda: [read(0), *in_tasks(spark, read)])


def test_a_file_added_from_a_server(spark, sc, expect, tmp_path):
    (tmp_path / "served.csv").write_text("a\n1\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            sc.addFile(f"http://127.0.0.1:{server.server_port}/served.csv")
            rows = spark.read.csv("file://" + SparkFiles.get("served.csv"), header=True)
            expect(lambda: [rows.collect(), in_tasks(spark, lambda _: os.path.getsize(SparkFiles.get("served.csv")))])
        finally:
            server.shutdown()
