"""What a UDF does not read, and what nothing reads of its result, is left out. The errors of those are not."""

import pytest
from pyspark.sql import functions as F

PARTS = "struct<head:string,size:int,rest:string>"


def first(a, b):
    return a


def parts(text):
    return {"head": text[:1].upper(), "size": len(text), "rest": text[1:].lower()}


def rows(spark):
    return spark.createDataFrame([(1, "Ab", 0), (2, "cDE", 5)], "id long, text string, n int")


@pytest.mark.parametrize(
    "unused",
    [
        "text",
        "array(text)",
        "id",
        "10 div n",
        "CAST(text AS INT)",
        "DATE '9999-12-31' + n",
        "array(DATE '9999-12-31' + n)",
    ],
)
def test_unused_argument(spark, expect, unused):
    expect(lambda: rows(spark).withColumn("b", F.expr(unused)).select(F.udf(first, "long")("id", "b").alias("r")))


def test_unused_argument_from_a_udf_that_raises(spark, expect):
    expect(lambda: rows(spark).select(F.udf(first, "long")("id", F.udf(lambda n: 1 // n)("n")).alias("r")))


@pytest.mark.parametrize("other", ["n", "10 div n"])
def test_unread_field_of_an_argument(spark, expect, other):
    row = F.struct("id", "text", F.expr(other).alias("other"))
    expect(lambda: rows(spark).select(F.udf(lambda row: row.text * 2)(row).alias("r")))


def test_argument_that_is_read_by_its_name(spark, expect):
    def either(a, b):
        return str(a + 1) if a == 1 else eval("b")

    expect(lambda: rows(spark).select(F.udf(either)("id", "text").alias("r")))


def test_unused_column_of_the_wrong_type(spark, expect, tmp_path):
    def build():
        rows(spark).write.mode("overwrite").parquet(str(tmp_path / "rows"))
        stored = spark.read.schema("id long, text double").parquet(str(tmp_path / "rows"))
        return stored.select(F.udf(first, "long")("id", "text").alias("r"))

    expect(build)


@pytest.mark.parametrize(
    "use",
    [
        lambda frame: frame.select("p.head"),
        lambda frame: frame.filter("p.size > 2").select(F.col("p").alias("q")).select("q.rest"),
        lambda frame: frame.filter("p.size > 2").select("p"),
        lambda frame: frame.select("p").union(frame.select("p")).select("p.rest"),
        lambda frame: frame.select("p").distinct().select("p.size").orderBy("size"),
        lambda frame: frame.select("p.head", F.to_json("p").alias("whole")),
    ],
    ids=["field", "alias", "output", "union", "distinct", "whole"],
)
def test_fields_of_a_result(spark, expect, use):
    expect(lambda: use(rows(spark).withColumn("p", F.udf(parts, PARTS)("text"))))


@pytest.mark.parametrize(
    "function", [lambda text: (text, 1, text[2]), lambda text: (text, 2**40, "")], ids=["raises", "overflows"]
)
def test_unused_field_that_fails(spark, expect, function):
    expect(lambda: rows(spark).select(F.udf(function, PARTS)("text")["head"].alias("r")))
