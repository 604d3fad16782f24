"""Writes the made-up orders that slow_job.py and tuned_job.py read.

firesteel run examples/make_data.py data [ORDERS]
"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

folder = sys.argv[1]
count = int(sys.argv[2]) if len(sys.argv) > 2 else 2_000_000
spark = SparkSession.builder.getOrCreate()


def pick(salt, choices):
    return F.pmod(F.xxhash64("id", F.lit(salt)), F.lit(choices))


orders = spark.range(count).select(
    F.col("id").alias("order_id"),
    F.date_add(F.lit("2021-01-01").cast("date"), (F.col("id") * 1826 / count).cast("int")).alias("day"),
    F.format_string("Customer %1$d <c%1$d@shop%2$d.example>", pick(1, 50_000), pick(2, 12)).alias("customer"),
    F.when(pick(3, 10) < 9, "web").otherwise(F.format_string("store %d", pick(4, 20))).alias("channel"),
    pick(5, 2_000).alias("product_id"),
    (pick(6, 5) + 1).alias("quantity"),
)
orders.write.mode("overwrite").parquet(f"{folder}/orders")
orders.write.mode("overwrite").option("maxRecordsPerFile", count // 300).parquet(f"{folder}/orders_as_received")

# Ten versions of each product's price.
prices = spark.range(20_000).select(
    (F.col("id") % 2_000).alias("product_id"),
    F.expr("id div 2000").alias("version"),
    (pick(7, 9_000) + 99).alias("cents"),
)
prices.write.mode("overwrite").parquet(f"{folder}/prices")
