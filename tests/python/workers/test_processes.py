"""Workers as processes: what they print, and how they end."""

import os
import select
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

PRELUDE = """
import os, signal, sys, time
import firesteel
from pyspark.sql import functions as F

spark = firesteel.session({"spark.firesteel.compile": "never"})

def run(function, declared="long", arrow=True):
    rows = spark.range(0, 3, 1, 1).select(F.udf(function, declared, useArrow=arrow)("id")).collect()
    return [row[0] for row in rows]
"""


def start(script):
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_prints_and_one_warning_for_each_udf_go_to_standard_error():
    out, err = start("""
        def halve(n): return n / 2
        def noisy(n): print("saw", n, end=";"); return n
        print(run(noisy), run(halve), run(halve), run(lambda n: n, "double", arrow=False))
    """).communicate()
    assert out == "[0, 1, 2] [0, 0, 1] [0, 0, 1] [None, None, None]\n"
    assert "saw 0;saw 1;saw 2;" in err
    assert err.count("halve is declared to return bigint, but returned a value of type float") == 1
    assert err.count("which becomes null") == 1


def test_a_signal_to_the_drivers_group_does_not_reach_workers():
    out, _ = start("""
        signal.signal(signal.SIGINT, lambda *_: None)
        before = run(lambda n: os.getpid())
        os.killpg(0, signal.SIGINT)
        print(run(lambda n: os.getpid()) == before)
    """).communicate()
    assert out == "True\n"


def test_a_worker_that_holds_the_gil_dies_with_a_killed_driver():
    with start("run(lambda n: print(os.getpid()) or sum(range(10**12)))") as driver:
        worker = int(driver.stderr.readline())
        driver.kill()
    deadline = time.monotonic() + 10
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.01)
    if is_running(worker):
        os.kill(worker, signal.SIGKILL)
        pytest.fail("the worker outlived its driver")


def test_a_crash_names_the_udf_and_spares_the_next_query(spark):

    def fragile(n):
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(Exception, match=r"crashed.*SIGKILL.*fragile"):
        spark.range(1).select(F.udf(fragile)("id")).collect()
    assert spark.range(1).select(F.udf(lambda n: os.environ["PYTHONHASHSEED"])("id")).first()[0] == "0"


def test_a_crash_in_a_group_names_the_function_and_spares_the_next_query(spark):

    def fragile(frame):
        os._exit(3)

    with pytest.raises(Exception, match=r"crashed.*exit code 3.*fragile"):
        spark.range(2).groupBy("id").applyInPandas(fragile, "id long").collect()
    assert spark.range(2).groupBy("id").applyInPandas(lambda frame: frame, "id long").count() == 2


def test_a_crash_fails_an_rdds_job_and_spares_the_next(spark):
    numbers = spark.sparkContext.range(4)
    with pytest.raises(Exception, match=r"crashed.*exit code 3.*function of an RDD"):
        numbers.map(lambda n: os._exit(3)).count()
    assert numbers.map(abs).sum() == 6


def test_ctrl_c_ends_a_busy_worker_and_spares_the_session():
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def spin(_):
            print(os.getpid())
            yield sum(range(10**12))
        frame = spark.range(0, 1, 1, 1).mapInArrow(spin, "id long")
        rdd = spark.sparkContext.parallelize([1], 1).mapPartitions(spin)
        for action in [frame.collect, frame.rdd.count, rdd.distinct().count, rdd.toDF("long").collect]:
            try:
                action()
            except KeyboardInterrupt:
                print("stopped", flush=True)
        print(run(lambda n: n + 1))
    """
    with start(script) as driver:
        for _ in range(4):
            worker = int(next(line for line in driver.stderr if line.strip().isdigit()))
            driver.send_signal(signal.SIGINT)
            assert select.select([driver.stdout], [], [], 2)[0]
            assert driver.stdout.readline() == "stopped\n"
            assert not is_running(worker)
        assert driver.stdout.read() == "[1, 2, 3]\n"


def test_a_limit_takes_a_worker_off_its_task_without_killing_it(spark):
    def endless(batches):
        while True:
            yield pa.record_batch({"pid": [os.getpid()] * 5000})

    assert is_running(spark.range(0, 1, 1, 1).mapInArrow(endless, "pid long").first().pid)
    assert spark.range(3).mapInArrow(lambda batches: batches, "id long").count() == 3


def test_a_limit_takes_a_worker_off_an_rdd_too(spark):
    pids = spark.sparkContext.range(0, 10**12, 1, 1).map(lambda _: os.getpid()).toDF("long")
    assert is_running(pids.first().value)


def test_a_traceback_begins_in_the_users_code(spark):

    def divide(n):
        return 1 / n

    with pytest.raises(PythonException) as raised:
        spark.range(1).select(F.udf(divide)("id")).collect()
    files = [line for line in str(raised.value).splitlines() if line.startswith("  File")]
    assert [line.rpartition(" ")[2] for line in files] == ["divide"]
    assert str(raised.value).rstrip().endswith("ZeroDivisionError: division by zero")
