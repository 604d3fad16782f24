"""From DataFrames to RDDs and back, against Spark's answers."""

import datetime
import json
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StructType

MOMENT = datetime.datetime(2024, 2, 29, 13, 5, 7, 250)
VALUES = [(1, "é", 2.5, Decimal("1.50"), MOMENT, MOMENT.date(), b"ab", [1, None], {"k": 1}, Row(x=1, y=[2.0]), None)]
TYPES = (
    "i int, s string, f float, d decimal(5,2), t timestamp, day date, b binary, a array<long>, m map<string,int>, "
    "r struct<x:int,y:array<double>>, n string"
)


def people(spark):
    return spark.sparkContext.parallelize([("Ann", 31), ("Bob", None), ("Cy", 31), ("Di", 5), ("Ed", 5)], 3)


def texts(spark, *items):
    return spark.sparkContext.parallelize(items)


TO_RDD = {
    "range": lambda spark: spark.range(0, 11, 1, 4),
    "empty_partitions": lambda spark: spark.range(0, 12, 1, 6).filter("id in (2, 3, 7)"),
    "values": lambda spark: spark.createDataFrame(VALUES, TYPES),
    "same_names": lambda spark: spark.range(2).select("id", "id", F.lit("a").alias("count")),
    "no_columns": lambda spark: spark.range(3).select(),
    "by_key": lambda spark: spark.range(9).repartition(3, "id"),
    "sorted": lambda spark: spark.range(9).orderBy(F.desc("id")),
    "grouped": lambda spark: spark.range(9).groupBy().count(),
    "limited": lambda spark: spark.range(9).limit(3),
    "united": lambda spark: spark.range(3).union(spark.range(0, 3, 1, 3)),
    "udf": lambda spark: spark.range(5).select(F.udf(lambda x: x * 2, "long")("id").alias("x")).filter("x > 2"),
    "python_below_union": lambda spark: (
        (df := spark.range(4).mapInArrow(lambda batches: batches, "id long")).union(df).coalesce(3)
    ),
    "there_and_back": lambda spark: people(spark).toDF(["name", "age"]).filter("age > 9"),
}


@pytest.mark.parametrize("name", TO_RDD)
def test_rows_of_a_frame(spark, expect, name):
    def partitions():
        rdd = TO_RDD[name](spark).rdd
        return rdd.getNumPartitions(), rdd.map(repr).glom().collect(), repr(rdd.collect()), repr(rdd.take(1))

    expect(partitions)


TO_FRAME = {
    "tuples": lambda spark: people(spark).toDF(),
    "some_names": lambda spark: people(spark).toDF(["name"]),
    "text_schema": lambda spark: spark.createDataFrame(people(spark), "name string, age short"),
    "rows": lambda spark: people(spark).map(lambda p: Row(name=p[0], inner=Row(age=p[1]))).toDF(),
    "dicts": lambda spark: people(spark).map(lambda p: {"name": p[0], "age": p[1]}).toDF(["x", "y"]),
    "nulls_first": lambda spark: people(spark).filter(lambda p: p[0] > "B").toDF(),
    "sampled": lambda spark: people(spark).toDF(sampleRatio=1.0),
    "values": lambda spark: spark.sparkContext.parallelize(VALUES).toDF(TYPES),
    "single_values": lambda spark: spark.sparkContext.range(3).toDF(IntegerType()),
    "later_type_differs": lambda spark: spark.sparkContext.parallelize([(1, "a"), (2.5, 7), ("x", None)]).toDF(),
    "empty": lambda spark: spark.createDataFrame(spark.sparkContext.emptyRDD(), "a int").union(spark.range(1)),
    "empty_count": lambda spark: spark.createDataFrame(spark.sparkContext.emptyRDD(), "a int").groupBy().count(),
    "no_columns": lambda spark: spark.createDataFrame(spark.sparkContext.emptyRDD(), StructType([])),
    "nothing_to_infer": lambda spark: spark.sparkContext.emptyRDD().toDF(),
    "no_rows": lambda spark: spark.sparkContext.range(3).toDF(),
    "ids": lambda spark: people(spark).toDF().select("*", F.spark_partition_id(), F.monotonically_increasing_id()),
    "shuffled": lambda spark: people(spark).map(lambda p: (p[1] or 0, p[0])).reduceByKey(max).toDF(),
    "limit": lambda spark: spark.sparkContext.range(0, 10**5, 1, 4).map(lambda x: (x,)).toDF().limit(3),
    "self_join": lambda spark: (
        (df := people(spark).toDF(["n", "age"])).join(df, "age").toDF("a", "b", "c").orderBy("b", "c")
    ),
    "indexed": lambda spark: spark.range(5, 9).rdd.zipWithIndex().toDF(["row", "index"]),
    "same_schema": lambda spark: (df := spark.createDataFrame(VALUES, TYPES)).rdd.toDF(df.schema),
    "joined_to_source": lambda spark: (
        (df := spark.range(4)).rdd.map(lambda r: (r.id, -r.id)).toDF(["id", "x"]).join(df, "id").orderBy("id")
    ),
    "json": lambda spark: spark.read.json(spark.sparkContext.parallelize(['{"a": 1}', '[{"b":\n[2]}]', b'{"a": 3}'])),
    "json_of_dicts": lambda spark: spark.read.json(spark.sparkContext.parallelize([{"a": 1, "b": "x"}])),
    "csv": lambda spark: spark.read.csv(spark.sparkContext.parallelize(["a,b", "1,x"]), header=True, inferSchema=True),
    "json_in_order": lambda spark: spark.read.json(
        spark.sparkContext.parallelize(range(9), 4).map(lambda n: json.dumps({"n": "x" * n}, indent=1)), multiLine=True
    ),
    "json_with_schema": lambda spark: (
        spark.read.schema("a int not null, bad string")
        .option("columnNameOfCorruptRecord", "bad")
        .json(texts(spark, '{"a": 1}', "", "{"))
    ),
    "json_corrupt_only": lambda spark: (
        spark.read.json(texts(spark, '{"a": 1}', "x")).filter("_corrupt_record is not null").select("_corrupt_record")
    ),
    "json_nothing": lambda spark: spark.read.json(spark.sparkContext.emptyRDD()),
    "json_nothing_with_schema": lambda spark: spark.read.json(spark.sparkContext.emptyRDD(), "a int"),
    "json_of_frame": lambda spark: spark.read.json(texts(spark, '{"a": 1.5}').toDF("string")),
    "csv_headers": lambda spark: spark.read.csv(
        texts(spark, "", "#no", "a;b", "1;x", "a;b", "2;y\r\n"), sep=";", header=True, comment="#"
    ),
    "csv_lines_in_quotes": lambda spark: spark.read.csv(texts(spark, '1,"a\nb"', "2"), "n int, t string"),
    "csv_nothing": lambda spark: spark.read.csv(spark.sparkContext.emptyRDD(), "a int", header=True),
}


@pytest.mark.parametrize("name", TO_FRAME)
def test_frame_of_an_rdd(spark, expect, name):
    expect(lambda: TO_FRAME[name](spark), ordered=True)


def test_json_of_rows(spark, expect):
    expect(lambda: spark.createDataFrame(VALUES, TYPES).toJSON().collect())


def test_rows_are_checked_when_they_are_computed(spark):
    df = spark.createDataFrame(people(spark), "name int, age int")
    with pytest.raises(Exception, match="FIELD_DATA_TYPE_UNACCEPTABLE"):
        df.collect()


def test_an_error_of_the_query_fails_the_job(spark):
    with pytest.raises(Exception, match="DIVIDE_BY_ZERO"):
        spark.range(9).selectExpr("1 / (id - 8)").rdd.count()


def test_first_rows_do_not_need_the_whole_query(spark):
    assert spark.range(10**12).rdd.map(lambda row: row.id).take(3) == [0, 1, 2]


def test_a_large_sorted_result_keeps_its_order(spark):
    rdd = spark.range(50_000).orderBy(F.desc("id")).rdd
    assert rdd.map(lambda row: row.id).collect() == list(range(49_999, -1, -1))


ARRANGED = {
    "sorted": lambda df: df.orderBy("key"),
    "window": lambda df: df.select("key", F.row_number().over(Window.partitionBy("key").orderBy("id"))),
    "by_key": lambda df: df.mapInArrow(lambda batches: batches, df.schema).repartition("key"),
}


@pytest.mark.parametrize("name", ARRANGED)
def test_the_rows_of_a_key_stay_in_one_partition(spark, name):
    def keys_of(batches):
        yield pa.record_batch({"key": [len({key for batch in batches for key in batch["key"].unique().to_pylist()})]})

    df = ARRANGED[name](spark.range(120_000).withColumn("key", F.col("id") % 7))
    assert df.rdd.mapPartitions(lambda rows: {row.key for row in rows}).count() == 7
    assert sum(row.key for row in df.mapInArrow(keys_of, "key long").collect()) == 7
