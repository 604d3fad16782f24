"""Everyday DataFrame work, for queries.py. Each takes a session and the folder of TPC-H's tables."""

import os
from functools import reduce

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

WORKLOADS = []
PROBES = []  # each of one operator or family of functions, to find what is slow


def workload(function):
    WORKLOADS.append(function)
    return function


def probe(function):
    PROBES.append(function)
    return function


def table(spark, data, name):
    return spark.read.parquet(f"{data}/{name}.parquet")


def total(frame, expression):
    return frame.selectExpr(expression).collect()[0][0]


@workload
def read_csv_inferred(spark, data):
    return total(spark.read.csv(f"{data}/orders.csv", header=True, inferSchema=True), "sum(o_totalprice)")


@workload
def read_json(spark, data):
    return total(spark.read.json(f"{data}/orders.json"), "max(o_clerk)")


@workload
def write_partitioned(spark, data):
    out = os.path.abspath("by_year")
    orders = table(spark, data, "orders").withColumn("year", F.year("o_orderdate"))
    orders.write.mode("overwrite").partitionBy("year").parquet(out)
    return spark.read.parquet(out).filter("year = 1995").count()


@workload
def sort_to_csv(spark, data):
    out = os.path.abspath("sorted")
    table(spark, data, "orders").orderBy("o_totalprice").write.mode("overwrite").csv(out, header=True)
    return spark.read.text(out).filter(~F.col("value").startswith("o_orderkey")).count()


@workload
def many_groups(spark, data):
    parts = table(spark, data, "lineitem").groupBy("l_partkey", "l_suppkey")
    return total(parts.agg(F.avg("l_extendedprice").alias("a"), F.countDistinct("l_shipmode").alias("n")), "sum(a * n)")


@workload
def latest_per_key(spark, data):
    newest = Window.partitionBy("o_custkey").orderBy(F.desc("o_orderdate"), "o_orderkey")
    return total(
        table(spark, data, "orders").withColumn("n", F.row_number().over(newest)).filter("n = 1"), "sum(o_totalprice)"
    )


@workload
def drop_duplicates(spark, data):
    return table(spark, data, "lineitem").dropDuplicates(["l_orderkey", "l_returnflag"]).count()


@workload
def join_and_pivot(spark, data):
    customers = F.broadcast(table(spark, data, "customer"))
    orders = table(spark, data, "orders").join(customers, F.col("o_custkey") == F.col("c_custkey"))
    return total(orders.groupBy("c_nationkey").pivot("c_mktsegment").sum("o_totalprice"), "max(BUILDING)")


@workload
def word_count(spark, data):
    text = F.regexp_replace(F.lower("o_comment"), "[^a-z ]", "")
    words = table(spark, data, "orders").select(F.explode(F.split(text, " ")).alias("word"))
    return total(words.groupBy("word").count(), "max(count)")


@workload
def collect_lists(spark, data):
    modes = table(spark, data, "lineitem").groupBy("l_orderkey").agg(F.collect_list("l_shipmode").alias("modes"))
    return total(modes, "sum(size(array_distinct(modes)))")


@workload
def cache_and_reuse(spark, data):
    slow = table(spark, data, "orders").select("o_orderstatus", F.sha2("o_comment", 256).alias("digest")).cache()
    counts = [slow.filter(F.col("digest").startswith(letter)).count() for letter in "abcde"]
    slow.unpersist()
    return counts


@workload
def to_pandas(spark, data):
    return len(table(spark, data, "orders").drop("o_totalprice").toPandas())


@workload
def from_pandas(spark, data):
    frame = pd.DataFrame({"id": range(500_000), "city": ["Pune", "Köln", "Lima", "Oslo"] * 125_000})
    return spark.createDataFrame(frame).groupBy("city").count().count()


@workload
def collect_rows(spark, data):
    return len(table(spark, data, "customer").collect())


@workload
def apply_in_pandas(spark, data):
    def spread(group):
        return pd.DataFrame({"spread": [group["price"].max() - group["price"].min()]})

    prices = table(spark, data, "orders").select("o_clerk", F.col("o_totalprice").cast("double").alias("price"))
    return total(prices.groupBy("o_clerk").applyInPandas(spread, "spread double"), "sum(spread)")


@workload
def long_plan(spark, data):
    frame = spark.range(1000).withColumn("c0", F.col("id"))
    for i in range(1, 100):
        frame = frame.withColumn(f"c{i}", F.col(f"c{i - 1}") + i)
    return total(frame, "sum(c99)")


@workload
def twenty_unit_tests(spark, data):
    found = 0
    for i in range(20):
        frame = spark.createDataFrame([(1, "a"), (2, "b"), (i, "a")], "id int, tag string")
        shout = F.udf(lambda tag, n=i: tag.upper() * n)
        found += len(frame.withColumn("loud", shout("tag")).groupBy("loud").agg(F.sum("id")).collect())
    return found


@probe
def random_split(spark, data):
    train, test = table(spark, data, "orders").select("o_orderkey", "o_totalprice").randomSplit([0.8, 0.2], seed=1)
    return train.count() + test.count()


@probe
def sample_of_filter(spark, data):
    late = table(spark, data, "lineitem").filter("l_receiptdate > l_commitdate")
    return round(late.sample(0.1, seed=1).count(), -5)


@probe
def add_ids(spark, data):
    return total(table(spark, data, "lineitem").withColumn("id", F.monotonically_increasing_id()), "max(id) > 0")


@probe
def forward_fill(spark, data):
    history = Window.partitionBy("o_custkey").orderBy("o_orderkey")
    urgent = F.when(F.col("o_orderpriority") == "1-URGENT", F.col("o_totalprice"))
    return total(table(spark, data, "orders").withColumn("p", F.last(urgent, True).over(history)), "sum(p)")


@probe
def sessions(spark, data):
    history = Window.partitionBy("o_custkey").orderBy("o_orderdate", "o_orderkey")
    starts = (F.datediff("o_orderdate", F.lag("o_orderdate").over(history)) > 90).cast("int")
    orders = table(spark, data, "orders").withColumn("starts", starts)
    return total(orders.withColumn("session", F.sum("starts").over(history)), "sum(session)")


@probe
def moving_average(spark, data):
    week = Window.partitionBy("o_clerk").orderBy("o_orderkey").rowsBetween(-6, 0)
    price = F.col("o_totalprice").cast("double")
    return total(table(spark, data, "orders").withColumn("a", F.avg(price).over(week)), "max(a)")


@probe
def share_of_group(spark, data):
    share = F.col("o_totalprice") / F.sum("o_totalprice").over(Window.partitionBy("o_custkey"))
    return total(table(spark, data, "orders").withColumn("s", share), "count_if(s > 0.25)")


@probe
def first_per_group(spark, data):
    lines = table(spark, data, "lineitem").groupBy("l_partkey").agg(F.first("l_shipmode").alias("mode"))
    return total(lines, "count(mode)")


@probe
def collect_sets(spark, data):
    modes = table(spark, data, "lineitem").groupBy("l_partkey").agg(F.collect_set("l_shipmode").alias("modes"))
    return total(modes, "sum(size(modes))")


@probe
def one_row_per_key(spark, data):
    return total(table(spark, data, "orders").dropDuplicates(["o_custkey"]), "count(o_comment)")


@probe
def distinct_counts(spark, data):
    counts = F.countDistinct("l_partkey").alias("n"), F.approx_count_distinct("l_orderkey").alias("about")
    return total(table(spark, data, "lineitem").groupBy("l_shipmode").agg(*counts), "sum(n + sign(about))")


@probe
def medians(spark, data):
    price = F.col("o_totalprice").cast("double")
    middles = table(spark, data, "orders").groupBy("o_orderpriority").agg(F.percentile_approx(price, 0.5).alias("m"))
    return total(middles, "round(avg(m), -4)")


@probe
def describe(spark, data):
    return len(table(spark, data, "orders").select("o_custkey", "o_totalprice", "o_shippriority").describe().collect())


@probe
def count_nulls(spark, data):
    orders = table(spark, data, "orders")
    return list(orders.select([F.count(F.when(F.col(c).isNull(), c)).alias(c) for c in orders.columns]).first())


@probe
def rollup(spark, data):
    lines = table(spark, data, "lineitem").rollup("l_returnflag", "l_shipmode").agg(F.sum("l_quantity").alias("q"))
    return total(lines, "sum(q)")


@probe
def peek_at_join(spark, data):
    lines = table(spark, data, "lineitem")
    return len(lines.join(table(spark, data, "orders"), F.col("l_orderkey") == F.col("o_orderkey")).take(20))


@probe
def anti_join(spark, data):
    returned = table(spark, data, "lineitem").filter("l_returnflag = 'R'")
    return table(spark, data, "orders").join(returned, F.col("l_orderkey") == F.col("o_orderkey"), "anti").count()


@probe
def top_rows(spark, data):
    return table(spark, data, "lineitem").orderBy(F.desc("l_extendedprice"), "l_orderkey").take(10)[0].l_orderkey


@probe
def union_in_a_loop(spark, data):
    customers = table(spark, data, "customer")
    parts = [customers.filter(F.col("c_nationkey") == n).withColumn("n", F.lit(n)) for n in range(25)]
    return total(reduce(DataFrame.unionByName, parts), "sum(c_acctbal * n)")


@probe
def clean_text(spark, data):
    phone = F.regexp_replace("c_phone", r"\D", "")
    name = F.initcap(F.trim(F.regexp_extract("o_comment", r"(\w+) (\w+)", 2)))
    digits = total(table(spark, data, "customer").select(phone.alias("p")), "max(p)")
    return [digits, total(table(spark, data, "orders").select(name.alias("n")), "max(n)")]


@probe
def hash_rows(spark, data):
    key = F.md5(F.concat_ws("|", "o_orderkey", "o_clerk", "o_orderdate"))
    return total(table(spark, data, "orders").select(key.alias("k")), "max(k)")


@probe
def date_parts(spark, data):
    day = F.to_date(F.date_format("o_orderdate", "dd/MM/yyyy"), "dd/MM/yyyy")
    parts = table(spark, data, "orders").groupBy(F.year(day), F.weekofyear(day), F.dayofweek(day))
    return parts.count().count()


@probe
def rounded_prices(spark, data):
    price = F.col("l_extendedprice").cast("double") * (1 - F.col("l_discount").cast("double"))
    return total(table(spark, data, "lineitem").select(F.round(price, 2).alias("p")), "sum(p)")


@probe
def json_round_trip(spark, data):
    text = F.to_json(F.struct("o_orderkey", "o_clerk"))
    parsed = F.from_json(text, "o_orderkey long, o_clerk string").alias("o")
    return total(table(spark, data, "orders").select(parsed), "max(o.o_clerk)")


@probe
def array_lambdas(spark, data):
    lengths = F.transform(F.filter(F.split("o_comment", " "), lambda word: word != ""), F.length)
    letters = F.aggregate(lengths, F.lit(0), lambda so_far, n: so_far + n)
    return total(table(spark, data, "orders").select(letters.alias("n")), "sum(n)")


@probe
def copy_parquet(spark, data):
    out = os.path.abspath("copy")
    table(spark, data, "orders").fillna("").repartition(4).write.mode("overwrite").parquet(out)
    return spark.read.parquet(out).count()
