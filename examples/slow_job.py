"""A sales report with ten common faults, each named at its line. tuned_job.py is the same report without them.

firesteel profile examples/slow_job.py data
"""

import email.utils
import sys

import pandas as pd
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("sales").getOrCreate()
folder = sys.argv[1]


@F.udf("string")
def domain(customer):
    address = email.utils.parseaddr(customer)[1]  # fault: python-udf
    return address.split("@")[1]


@F.udf("int")  # fault: lossy-type
def euros(cents, quantity):
    return cents * quantity / 100


def basket(rows):
    return pd.DataFrame({"channel": rows["channel"][:1], "median": [rows["quantity"].median()]})


orders = spark.read.parquet(f"{folder}/orders_as_received")  # fault: small-files
orders = orders.filter(F.year("day") == 2025)  # fault: unpushed-filter
prices = spark.read.parquet(f"{folder}/prices")

priced = orders.join(prices, "product_id")  # fault: multiplying-join
latest = priced.groupBy(*orders.columns).agg(F.max_by("cents", "version").alias("cents"))
sales = latest.withColumns({"shop": domain("customer"), "euros": euros("cents", "quantity")})  # fault: recomputed

by_day = sales.orderBy("day")  # fault: needless-sort
by_day.groupBy("shop").agg(F.round(F.sum("euros")).alias("euros")).orderBy("shop").show(3)

ranked = sales.withColumn("rank", F.row_number().over(Window.orderBy(F.desc("euros"), "order_id")))  # fault: one-window
ranked.filter("rank <= 3").select("order_id", "shop", "euros").show()

baskets = orders.groupBy("channel").applyInPandas(basket, "channel string, median double")  # fault: skew
baskets.orderBy("channel").show(3)

rows = orders.collect()  # fault: large-collect
print("customers:", len({row.customer for row in rows}))
