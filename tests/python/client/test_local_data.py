"""createDataFrame and the ways out of a DataFrame follow classic PySpark, not Spark Connect."""

import collections
import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import Row
from pyspark.sql.types import LongType, StructField, StructType

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully", "ignore:createDataFrame attempted")

Point = collections.namedtuple("Point", "x y")
MOMENT = datetime.datetime(2024, 2, 29, 23, 59, 59, 123456)

INPUTS = {
    "inferred": ([(1, 2.5, "a", True, b"b", Decimal("1.5"), MOMENT.date(), MOMENT, datetime.timedelta(1, 2))], None),
    "late_type": ([(None, 1)] * 3 + [("a", None)], ["a", "b"]),
    "only_nulls": ([(None,)], None),
    "mixed_with_text": ([(1,), ("a",), (True,), (1e10,)], ["a"]),
    "mixed_numbers": ([(1,), (2.5,)], ["a"]),
    "nested_late_type": ([([],), ([None],), ([1],)], ["a"]),
    "few_names": ([(1, 2)], ["a"]),
    "names_as_tuple": ([(1, 2)], ("a", "b")),
    "repeated_names": ([(1, 2)], ["a", "a"]),
    "rows_by_position": ([Row(b=1, a=2)], "a int, b int"),
    "rows_renamed": ([Row(b=1, a=2)], ["x", "y"]),
    "dicts": ([{"b": 1, "a": 2}, {"c": "x", "a": 3}], None),
    "named_tuples": ([Point(1, Point(2, 3))], None),
    "map_order": ([({"b": 1, "a": 2, "zz": 3, "c": 4},)], None),
    "bare_values": ([1, 2], None),
    "bare_values_typed": ([1, None], "int"),
    "bare_arrays": ([[1, 2]], "array<int>"),
    "text_as_int": ([("1",)], "a int"),
    "int_as_double": ([(1,)], "a double"),
    "out_of_range": ([(300,)], "a tinyint"),
    "anything_as_text": ([(1.5,), ([1],), (True,)], "a string"),
    "decimal_rounding": ([(Decimal("1.005"),), (Decimal("1.025"),)], "d decimal(5,2)"),
    "null_in_required": ([(None,)], StructType([StructField("a", LongType(), False)])),
    "required": ([(1,)], StructType([StructField("a", LongType(), False)])),
    "short_row": ([(1,)], "a int, b int"),
    "no_rows": ([], "a int, b array<string>"),
    "no_rows_no_schema": ([], None),
    "no_columns": ([(), ()], StructType()),
    "pandas": (pd.DataFrame({"a": [1.0, None], "b": ["x", None], "t": [MOMENT, None], 4: [1, 2]}), None),
    "pandas_typed": (pd.DataFrame({"a": [1, 2], "b": [1, 2]}), "x string, y int"),
    "pandas_mixed": (pd.DataFrame({"a": [1, "x"]}), None),
    "pandas_nested": (pd.DataFrame({"a": [[1], []], "s": [{"k": 1}, {"k": 2}]}), ["x", "y"]),
    "pandas_index": (pd.DataFrame({"a": pd.Categorical(["u", "v"])}, index=[7, 3]), None),
    "pandas_few_names": (pd.DataFrame({"a": [1], "b": [2]}), ["x"]),
    "arrow_empty": (pa.table({"a": pa.array([], pa.int32())}), None),
    "pandas_empty": (pd.DataFrame({"a": []}), "a int"),
    "arrow": (pa.table({"a": [1, None], "b": [["x"], None]}), None),
    "numpy": (np.arange(4).reshape(2, 2), None),
}


@pytest.mark.parametrize("name", INPUTS)
def test_create(spark, expect, name):
    expect(lambda: spark.createDataFrame(*INPUTS[name]), ordered=True)


def test_unverified_values_become_null(spark, expect):
    expect(lambda: spark.createDataFrame([("1", 2)], "a int, b double", verifySchema=False))


def test_a_row_may_not_be_none(spark):
    with pytest.raises(ValueError, match="None in the place of a row"):
        spark.createDataFrame([(1,), None], "a int")


def test_generator(spark, expect):
    expect(lambda: spark.createDataFrame(((i, str(i)) for i in range(3)), ["i", "s"]), ordered=True)


@pytest.mark.parametrize("arrow", ["true", "false"])
def test_pandas_round_trip(spark, expect, arrow):
    def round_trip():
        pdf = pd.DataFrame({"i": [1, 2], "f": [0.5, None], "t": [MOMENT, MOMENT], "d": [MOMENT.date(), None]})
        result = spark.createDataFrame(pdf).selectExpr("*", "array(i) AS a", "struct(i) AS s").toPandas()
        return [str(result.dtypes.to_dict()), repr(result.to_dict("list"))]

    expect(
        round_trip,
        conf={"spark.sql.execution.arrow.pyspark.enabled": arrow, "spark.sql.session.timeZone": "Asia/Tokyo"},
    )


def test_empty_result_keeps_its_types(spark, expect):
    df = spark.range(0).selectExpr("id", "CAST(id AS STRING) AS s")
    expect(lambda: [str(df.toPandas().dtypes.to_dict()), str(df.toArrow().schema), df.isEmpty(), df.first()])


def test_large_data_keeps_its_order(spark):
    numbers = np.arange(400_000)
    df = spark.createDataFrame(pd.DataFrame({"n": numbers}))
    assert df.toArrow()["n"].to_numpy().tolist() == numbers.tolist()


def test_an_iterator_fetches_only_what_is_read(spark):
    rows = spark.range(10**15).toLocalIterator()
    assert [next(rows).id for _ in range(3)] == [0, 1, 2]
    rows.close()
