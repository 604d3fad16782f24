"""A job for test_standalone.py. Its first argument is a folder that all of the cluster's processes see."""

import os
import signal
import sys
import threading
import time
from pathlib import Path

import tariffs
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import firesteel

ROWS = 200_000
folder = Path(sys.argv[1])
spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .config("spark.sql.shuffle.partitions", "8")
    .config("spark.sql.adaptive.forceOptimizeSkewedJoin", "true")
    .config("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "64k")
    .config("spark.sql.adaptive.advisoryPartitionSizeInBytes", "64k")
    .getOrCreate()
)


def key_of(n):
    return 0 if n % 10 else n % 1000


def pause(price):
    """Holds the first task that gets here, so that its executor dies in the middle of the join."""
    if not (folder / "executor").exists():
        (folder / str(os.getpid())).write_text(Path(f"/proc/{os.getppid()}/stat").read_text().split()[3])
        (folder / str(os.getpid())).replace(folder / "executor")
        time.sleep(3)
    return price


def kill_executor():
    while not (folder / "executor").exists():
        time.sleep(0.05)
    os.kill(int((folder / "executor").read_text()), signal.SIGKILL)


def udf(function):
    return F.udf(function, "long", useArrow=False)  # The packed environment has no PyArrow.


orders = spark.range(0, ROWS, 1, 8).select("id", udf(key_of)("id").alias("key"))
rates = spark.range(1000).selectExpr("id key", "id % 7 + 1 rate")
prices = orders.join(rates, "key").select(udf(tariffs.price)("id", "rate").alias("price"))
total = prices.select(F.sum(udf(pause)(F.col("price") + 0)))
threading.Thread(target=kill_executor, daemon=True).start()

print("right:", total.collect()[0][0] == sum(tariffs.price(n, key_of(n) % 7 + 1) for n in range(ROWS)))
print("skewed:", "skew=true" in total._jdf.queryExecution().executedPlan().toString())
print("tiers:", *(f"{udf.name}={udf.tier}" for udf in firesteel.report(total).udfs))
