"""Workers share the task of a function that keeps no state, and no other."""

import collections
import functools
import itertools
import math
import os
import random
import re
import sys
import textwrap
import time

import numpy as np
import pandas as pd
import pytest
from pyspark import cloudpickle
from pyspark.sql import functions as F

from firesteel.worker.state import may_keep_state

cloudpickle.register_pickle_by_value(sys.modules[__name__])

RATES = {"a": (1, 2.5), "b": [3]}
WORD = re.compile(r"\w+")
SEEN = set()
COUNTS = collections.Counter()
IDS = itertools.count()
IN_PYTHON = {"spark.firesteel.compile": "never"}
calls = 0


def builds_a_list(n):
    parts = []
    for word in WORD.findall(n):
        parts.append(word)
    return parts


def counts_globally(n):
    global calls
    calls += 1


def counts_in_a_default(n, seen=[]):  # noqa: B006
    seen += [n]


def counts_in_an_attribute(n):
    counts_in_an_attribute.last = n


def counts_in_a_closure():
    total = 0

    def add(n):
        nonlocal total
        total += n

    return add


class Model:
    def __call__(self, n):
        return n


STATELESS = {
    "library": lambda n: textwrap.indent(str(math.sqrt(np.abs(n))), "> "),
    "lookup": lambda n: RATES.get(n, RATES["a"]),
    "helper": functools.partial(lambda n, more: builds_a_list(n), more=1),
    "built_in": len,
}
STATEFUL = {
    "global": counts_globally,
    "through_a_helper": lambda n: [counts_globally(n) for _ in "a"],
    "default": counts_in_a_default,
    "attribute": counts_in_an_attribute,
    "closure": counts_in_a_closure(),
    "set": lambda n: SEEN.add(n),
    "bound_method": SEEN.add,
    "inside_a_table": lambda n: RATES["b"].append(n),
    "counter": lambda n: COUNTS[n],
    "iterator": lambda n: next(IDS),
    "object": Model(),
    "random": lambda n: random.random(),
    "numpy_random": lambda n: np.random.rand(),
    "prints": lambda n: print(n),
}


@pytest.mark.parametrize("name", STATELESS | STATEFUL)
def test_state_is_found(name):
    command = cloudpickle.dumps(((STATELESS | STATEFUL)[name], None))
    assert may_keep_state([command]) == (name in STATEFUL)


def slow_pid(n):
    time.sleep(0.1)
    return os.getpid()


def test_a_small_costly_input_is_shared_unless_its_partitions_were_chosen(spark):
    def workers(frame):
        rows = frame.select("id", F.udf(slow_pid, "long")("id").alias("pid")).collect()
        assert [row.id for row in rows] == list(range(10))
        return len({row.pid for row in rows})

    assert workers(spark.range(0, 10, 1, 1)) == 2
    assert workers(spark.range(10).coalesce(1)) == 1


def test_shared_tasks_keep_their_batches_and_places(spark, expect):
    def first_of_batch(values: pd.Series) -> pd.Series:
        return values * 0 + values.iloc[0]

    def build():
        first = F.pandas_udf(first_of_batch, "long")("id").alias("first")
        rows = spark.range(0, 45_001, 1, 1).select("id", F.col("id").cast("string").alias("text"), first)
        placed = rows.withColumn("place", F.monotonically_increasing_id())
        return placed.groupBy("first").agg(F.count("*"), F.every(F.expr("place = id AND text = string(id)")))

    expect(build, conf=IN_PYTHON)


def test_state_lasts_for_a_whole_partition(spark, expect):
    number = F.udf(lambda _: next(IDS), "long")
    expect(lambda: spark.range(0, 30_000, 1, 1).agg(F.max(number("id"))), conf=IN_PYTHON)
