"""Work that is larger than spark.firesteel.memory spills, into a folder that does not outlive the next run."""

import subprocess
import sys

import pytest

import firesteel

JOB = """
import resource, sys, firesteel
from pyspark.sql import Window, functions as F

spark = firesteel.session({"spark.firesteel.memory": "256m", "spark.local.dir": sys.argv[2]})
n = 3_000_000
text = F.udf(lambda i: f"{i * 7919 % n:0200d}")
rows = spark.range(n).withColumn("text", text("id"))
number = F.col("text").cast("long")
ranked = rows.withColumn("place", F.row_number().over(Window.partitionBy(number % 100).orderBy("text")))
frames = {
    "sort": lambda: rows.orderBy("text").select(number - F.monotonically_increasing_id()),
    "window": lambda: ranked.select(F.floor(number / 100) + 1 - F.col("place")),
    "join": lambda: rows.join(rows.withColumnRenamed("id", "other"), "text").select(F.col("id") - F.col("other")),
    "groups": lambda: rows.groupBy("text").count().select(F.col("count") - 1),
    "cache": lambda: rows.cache().select(number - F.col("id") * 7919 % n),
}
zeros = frames[sys.argv[1]]().toDF("zero").selectExpr("count_if(zero = 0)").first()[0]
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(zeros, int(peak.split()[1]) // 1024)
"""
KILLED = """
import os, sys, firesteel
firesteel.session({"spark.local.dir": sys.argv[1]}).range(1).count()
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("work", ["sort", "window", "join", "groups", "cache"])
def test_600_megabytes_fit_in_256(work, tmp_path):
    done = subprocess.run([sys.executable, "-c", JOB, work, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    right_rows, peak_megabytes = map(int, done.stdout.split())
    assert right_rows == 3_000_000
    assert peak_megabytes < 600
    assert not list(tmp_path.iterdir())


def test_the_next_run_removes_what_a_killed_one_left(tmp_path):
    def run_and_list():
        subprocess.run([sys.executable, "-c", KILLED, tmp_path])
        return set(tmp_path.iterdir())

    with firesteel.session({"spark.local.dir": str(tmp_path)}) as running:
        running.range(1).count()
        (tmp_path / "firesteel-results").mkdir()
        in_use = set(tmp_path.iterdir())
        left = run_and_list() - in_use
        assert left
        assert all(folder.stat().st_mode & 0o077 == 0 for folder in left)
        after = run_and_list()
        assert in_use <= after
        assert not left & after


def test_too_little_memory_is_refused():
    with firesteel.session({"spark.firesteel.memory": "1m"}) as small, pytest.raises(Exception, match="at least 128m"):
        small.range(1).count()
