"""The native conversions between values and Arrow, against PySpark's own."""

import datetime
import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.sql import types as T
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.pandas.types import to_arrow_type

from firesteel.worker import columns

TIMES = st.datetimes(datetime.datetime(2, 1, 1), datetime.datetime(9998, 1, 1))
LEAVES = {
    T.ByteType(): st.integers(-128, 127),
    T.LongType(): st.integers(-(2**63), 2**63 - 1),
    T.BooleanType(): st.booleans(),
    T.FloatType(): st.floats(allow_nan=False),
    T.StringType(): st.text(max_size=3),
    T.BinaryType(): st.binary(max_size=3),
    T.DateType(): st.dates(),
    T.DecimalType(5, 2): st.decimals(-999, 999, places=2),
    T.DecimalType(38, 9): st.decimals(-(10**18), 10**18, places=9)
    | st.sampled_from([Decimal("1E+28"), Decimal("0E-9")]),
    T.TimestampType(): TIMES,
    T.TimestampNTZType(): TIMES,
    T.DayTimeIntervalType(): st.timedeltas(datetime.timedelta(-9999), datetime.timedelta(9999)),
}
STRAYS = [None, None, True, 128, 2**63, 1.5, "\ud800", b"a", [], (), (1, 2, 3), {"b": None}, {None: 1}]
STRAYS += [Decimal(text) for text in ("1.005", "1000", "NaN", "-Infinity", "1E+99999", "-0")]

types = st.recursive(
    st.sampled_from(list(LEAVES)),
    lambda inner: (
        st.builds(T.ArrayType, inner, st.booleans())
        | st.builds(T.MapType, st.just(T.StringType()), inner, st.booleans())
        | st.builds(
            lambda a, b, nullable: T.StructType().add("a", a, nullable).add("b", b), inner, inner, st.booleans()
        )
    ),
    max_leaves=3,
)


def values_of(data_type, strays):
    if isinstance(data_type, T.ArrayType):
        usual = st.lists(values_of(data_type.elementType, strays), max_size=2)
    elif isinstance(data_type, T.MapType):
        usual = st.dictionaries(LEAVES[data_type.keyType], values_of(data_type.valueType, strays), max_size=2)
    elif isinstance(data_type, T.StructType):
        usual = st.tuples(*(values_of(field.dataType, strays) for field in data_type))
    else:
        usual = LEAVES[data_type]
    return st.integers(0, 5).flatmap(lambda roll: st.sampled_from(strays) if roll == 5 and strays else usual)


def by_pyspark(values, data_type):
    convert = LocalDataToArrowConversion._create_converter(data_type)
    return pa.array(list(map(convert, values)), to_arrow_type(data_type, timezone="UTC"))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_what_is_written_is_what_pyspark_would_make_of_it(data):
    data_type = data.draw(types)
    values = data.draw(st.lists(values_of(data_type, STRAYS), min_size=1, max_size=3))
    array = columns.ExactWriter(to_arrow_type(data_type, timezone="UTC"), takes_internal=False)(values)
    assert array is None or array == by_pyspark(values, data_type)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_what_is_read_is_what_pyspark_would_read(data):
    data_type = data.draw(types)
    values = data.draw(st.lists(values_of(data_type, []), min_size=1, max_size=3))
    array = by_pyspark([*values, None], data_type)[data.draw(st.integers(0, 1)) :]
    convert = ArrowTableToRowsConversion._create_converter(data_type)
    assert repr(columns.read(array, keeps_fold=False)) == repr(list(map(convert, array.to_pylist())))


def test_usual_values_are_written():
    schema = T.StructType().add("a", T.ArrayType(T.StringType())).add("b", T.DecimalType(3, 1))
    write = columns.ExactWriter(to_arrow_type(schema), takes_internal=False)
    assert write([(["a", None], Decimal(1)), {"b": Decimal("-0.5")}, None]) is not None


def test_lists_and_plain_udfs_do_without_pandas():
    script = """
import datetime, sys, firesteel
from pyspark.sql import functions as F
spark = firesteel.session({"spark.firesteel.compile": "never"})
df = spark.createDataFrame([(1, "a", datetime.datetime(2024, 1, 1), {"k": [1.5]})], ["n", "s", "at", "m"])
df.show()
spark.createDataFrame([], df.schema).collect()
def has_pandas(n: int) -> bool:
    return "pandas" in sys.modules
[row] = df.withColumn("loaded", F.udf(has_pandas, "boolean")("n")).collect()
print(row.loaded, "pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "False False"
