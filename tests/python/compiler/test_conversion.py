"""A kernel converts a result as Spark does, or leaves the row to a worker.

Arrow mode is checked against PySpark's own converter. Pickle mode happens in Spark's JVM, so it is checked against the
workers' version of that, which has tests against answers recorded from Spark.
"""

import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.types import StructField, StructType

from firesteel.worker import java, jvm
from support.kernels import EXITED, Kernel, parse_type

VALUES = [
    *(None, True, 0, -7, 300, 2**24 + 1, 2**31, 2**53 + 1, 1.5, -2.0, 1e7, 1e300, math.nan, -math.inf, "", "12"),
    *("a text of more than twelve bytes", b"x", Decimal("1.005"), date(2024, 2, 29)),
    *(datetime(2024, 2, 29, 1, 2, 3), timedelta(days=-1, seconds=5), [], [1, None], [1.5, "a", [True]], (1, "x")),
    *([1, "x"], {}, {"a": 1}, {"b": "x", "a": 2}, {"zinc": 1, "iron": 2, "tin": 3}, {3: 1, 19: 2}, [(1, "x"), None]),
]
# For each type, a value that must stay in the kernel.
TYPES = {
    "boolean": True,
    "byte": -7,
    "int": 300,
    "long": 2**53 + 1,
    "float": 1.5,
    "double": 1e300,
    "string": -7,
    "binary": b"x",
    "decimal(10,2)": Decimal("1.005"),
    "decimal(30,2)": Decimal("1.005"),
    "date": date(2024, 2, 29),
    "timestamp": datetime(2024, 2, 29, 1, 2, 3),
    "timestamp_ntz": datetime(2024, 2, 29, 1, 2, 3),
    "interval": timedelta(days=-1, seconds=5),
    "array<int>": [1, None],
    "array<string>": [1.5, "a", [True]],
    "map<string,int>": {"zinc": 1, "iron": 2, "tin": 3},
    "map<long,double>": {3: 1, 19: 2},
    "struct<a:int,b:string>": {"b": "x", "a": 2},
    "array<struct<a:int,b:string>>": [(1, "x"), None],
}


def sparks_answer(value, data_type, mode):
    schema = StructType([StructField("result", data_type)])
    if mode == "arrow":
        table = LocalDataToArrowConversion.convert([(value,)], schema, False)
    else:
        table = pa.table({"result": jvm.to_arrow([data_type.toInternal(value)], data_type)})
    return ArrowTableToRowsConversion.convert(table, schema)[0][0]


@pytest.mark.parametrize("mode", ["arrow", "pickle"])
@pytest.mark.parametrize("returns", TYPES)
def test_results(returns, mode):
    kernel = Kernel(lambda n: VALUES[n], "n long", returns, mode)
    kernel.run(range(len(VALUES)))  # The first result that is lost exits, to be warned of.
    results = [kernel.run([n]).values[0] for n in range(len(VALUES))]
    for value, result in zip(VALUES, results, strict=True):
        if result is EXITED:
            assert repr(value) != repr(TYPES[returns])
        else:
            assert repr(result) == repr(sparks_answer(value, parse_type(returns), mode)), value


def test_result_of_another_type_takes_its_arrow_batch_along():
    """Arrow takes "1" and 3 as ints, but not in one batch."""
    assert Kernel(lambda n: n if n > 2 else str(n), "n long", "int").run([1, 3]).values == [EXITED, EXITED]


def test_first_lost_result_exits_and_later_ones_do_not():
    kernel = Kernel(lambda n: n * 2**31, "n long", "int", "pickle")
    assert kernel.run([0, 1, 3, 2]).values == [0, EXITED, -(2**31), 0]


@pytest.mark.parametrize("size", [2, 3, 6, 7, 12, 13, 40])
def test_maps_pass_through_a_java_hash_map_in_pickle_mode(size):
    chance = random.Random(size)
    maps = [{"".join(chance.choices("abé😀", k=5)): 1 for _ in range(size)} for _ in range(20)]
    sent = [java.sent_map(list(each.items()), java.hash_code) for each in maps]
    assert Kernel(list, "m map<string,int>", "array<string>", "pickle").run(maps).values == [list(m) for m in sent]
    returned = Kernel(lambda m: m, "m map<string,int>", "map<string,int>", "pickle").run(maps).values
    assert [list(m) for m in returned] == [list(java.hash_map_order(m)) for m in sent]


def test_text_of_every_length_comes_back_whole():
    texts = ["abcdefghijklmnopqé"[:size] for size in range(19)]
    assert Kernel(lambda s: s, "s string", "string").run(texts).values == texts
