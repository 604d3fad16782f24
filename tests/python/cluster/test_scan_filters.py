"""A filter on a UDF's result reaches Apache Spark's scans."""

import math
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

from support.apache import plan_of, same_as_spark


def sales(spark, folder):
    columns = ["id", "id / 2 amount", "element_at(array('DE', 'FR', 'JP', null), int(id % 4) + 1) country"]
    spark.range(400).selectExpr(*columns).write.parquet(str(folder / "t"), partitionBy="country")
    return spark.read.parquet(str(folder / "t"))


def pushed(frame, kind):
    found = re.search(rf"^{kind}: \[(.*)\]$", plan_of(frame, "formatted"), re.MULTILINE)
    return found[1] if found else ""


def test_ranges_and_partitions(spark, tmp_path):
    table = sales(spark, tmp_path)
    fee = F.udf(lambda amount: None if amount is None else amount * 0.1, "double")
    region = F.udf(lambda country: {"DE": "Europe", "FR": "Europe"}.get(country, "Other"))

    cheap = same_as_spark(spark, lambda: table.withColumn("fee", fee("amount")).filter("fee < 10"))
    assert "LessThanOrEqual(amount,99.9" in pushed(cheap, "PushedFilters")
    dear = same_as_spark(spark, lambda: table.filter(fee("amount") > 10))
    assert "GreaterThanOrEqual(amount,100.0" in pushed(dear, "PushedFilters")

    other = same_as_spark(spark, lambda: table.filter((region("country") != "Europe") & (fee("amount") <= 5)))
    assert re.search(r"JP.*isnull\(country", pushed(other, "PartitionFilters"))
    assert "DE" not in pushed(other, "PartitionFilters")


def test_rows_that_raise_are_kept(spark, tmp_path):
    table = sales(spark, tmp_path)
    small = F.udf(lambda n: n < 10, "boolean")
    invert = F.udf(lambda n: 1 / (n - 300), "double")
    for condition in (invert("id") < -0.5, small("id") & (invert("id") < 5)):
        with pytest.raises(PythonException, match="ZeroDivisionError"):
            table.filter(condition).collect()


@pytest.mark.parametrize("kind", ["float", "double"])
def test_both_zeros_are_kept(spark, tmp_path, kind):
    for name, zero in (("plus", 0.0), ("minus", -0.0)):
        pq.write_table(pa.table({"x": pa.array([zero] * 9, kind)}), tmp_path / f"{name}.parquet")
    table, same = spark.read.parquet(str(tmp_path)), F.udf(lambda x: x, kind)
    for condition in (same("x") == 0, same("x").between(0, 1), same("x").between(-1, 0)):
        frame = same_as_spark(spark, lambda condition=condition: table.filter(condition))
        assert len(frame.collect()) == 18
        assert "GreaterThanOrEqual(x," in pushed(frame, "PushedFilters")


def test_days_that_the_old_calendar_lacks_are_kept(spark, tmp_path):
    (tmp_path / "t.csv").write_text("1582-10-09\n1582-10-12\n2024-01-01\n")
    table, same = spark.read.csv(str(tmp_path / "t.csv"), "d date"), F.udf(lambda d: d, "date")

    def since(day):
        return same_as_spark(spark, lambda: table.filter(same("d") >= F.expr(f"date'{day}'")).selectExpr("string(d)"))

    assert len(since("1582-10-10").collect()) == 2
    assert "GreaterThanOrEqual(d,2000-01-01)" in pushed(since("2000-01-01"), "PushedFilters")


def test_nan_that_statistics_leave_out_is_kept(spark, tmp_path):
    pq.write_table(pa.table({"x": [1.0, 2.0, math.nan]}), tmp_path / "t.parquet")
    double = F.udf(lambda x: None if x is None else x * 2, "double")
    frame = same_as_spark(spark, lambda: spark.read.parquet(str(tmp_path / "t.parquet")).filter(double("x") > 10))
    assert frame.count() == 1
