"""slow_job.py, with each piece of advice followed. Only the amounts differ, as that job drops their cents.

firesteel profile examples/tuned_job.py data
"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("sales").getOrCreate()
folder = sys.argv[1]


@F.udf("string")
def domain(customer):
    return customer.rstrip(">").split("@")[1]


@F.udf("double")
def euros(cents, quantity):
    return cents * quantity / 100


orders = spark.read.parquet(f"{folder}/orders").filter(F.col("day").between("2025-01-01", "2025-12-31"))
prices = spark.read.parquet(f"{folder}/prices").groupBy("product_id").agg(F.max_by("cents", "version").alias("cents"))

priced = orders.join(prices, "product_id")
sales = priced.select("order_id", domain("customer").alias("shop"), euros("cents", "quantity").alias("euros")).cache()

sales.groupBy("shop").agg(F.round(F.sum("euros")).alias("euros")).orderBy("shop").show(3)
sales.orderBy(F.desc("euros"), "order_id").limit(3).show()
orders.groupBy("channel").agg(F.median("quantity").alias("median")).orderBy("channel").show(3)
print("customers:", orders.select("customer").distinct().count())
