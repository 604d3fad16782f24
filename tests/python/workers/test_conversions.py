"""What UDFs that run in CPython are given, and what becomes of their results."""

import array
import collections
import datetime
import decimal

import pytest
from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

INTERPRETED = {"spark.firesteel.compile": "never"}
JAVA_EXCEPTIONS = ["PickleException", "NullPointerException"]
modes = pytest.mark.parametrize("arrow", [False, True], ids=["pickle", "arrow"])

RESULTS = {
    "tinyint": ["127", "200", "-129"],
    "int": [
        *["2**31", "2**63 - 1", "2**63", "True", "1.9", "float('nan')", "'12'", "D('7.5')", "(1,)"],
        *["date(2020, 1, 1)", "numpy.int64(1)", "[numpy.int64(1)]", "D('Infinity')"],
    ],
    "bigint": ["-2**63", "-2**63 - 1"],
    "float": ["0.1", "1e39", "1", "D('NaN')"],
    "double": ["1", "2**53 + 1", "True", "'1.5'", "D('1.5')", "D('NaN')", "numpy.float64(1)"],
    "boolean": ["False", "2", "'true'"],
    "decimal(5,2)": ["D('1.005')", "D('-0.001')", "D('999.995')", "D('1E+400')", "D('NaN')", "1", "1.5"],
    "string": [
        *["True", "2**70", "D('1E+3')", "D('-0.0')", "D('NaN')", "1j", "time(1, 2)", "timedelta(1, 2, 3)"],
        *[r"'a\ud83d\ude00b'", "['a', None, [1.0, False]]", "{1, 2, 33, 'a', 17}", "set(range(100, 0, -8))"],
        *["frozenset([17, 1, 33, 2])", "Row(a=1)", "Counter('ab')", "OrderedDict(b=1, a=2)"],
        "[1e7, 9999999.0, 1e-3, 9.999e-4, 1e-5, -0.0, float('nan'), float('-inf'), 1.5e300, 12345678.9]",
        "[2e23, 1e23, 5e-324, 2.0**-44, 1.9e22, 2.0**62, 2.0**63, 1.7976931348623157e308, 2.2250738585072014e-308]",
        "{'a': 1.0, 2: None, None: True, 1.5: [D('1.0')], True: 'x', 2**40: 1, -5: 2}",
        "{D('1.5'): 1, D('-22'): 2, 2**70: 3, D('1E+30'): 1, -2**80: 0}",
    ],
    "binary": [r"'é\ud800'", "bytearray(b'a')", "b''", "[1]"],
    "date": ["date(1, 1, 1)", "datetime(2020, 1, 1, 5)", "1", "'2020-01-01'"],
    "timestamp": ["datetime(1969, 12, 31, 1, 2, 3, 4)", "date(2020, 1, 1)"],
    "timestamp_ntz": ["datetime(2020, 1, 1, 1, 2, 3, 4)"],
    "interval day to second": ["timedelta(-1, 2, 3)"],
    "void": ["None", "1"],
    "array<int>": ["[1, None, 2**32 + 5, 'x']", "(1, 2)", "'ab'", "{1}", r"b'a\xff'", "array('i', [1])"],
    "array<string>": ["['a', 1, 1e10, None]", "[]"],
    "array<date>": ["(date(2020, 1, 1), None)"],
    "map<string,int>": [
        *["{'😀': 1, 'b': 2, 'é': 3, 'Aa': 4, 'BB': None}", "{None: 1}", "[('a', 1)]", "OrderedDict(b=1, a=2)"],
        *["defaultdict(int, a=1)", "{f'key{i}': i for i in range(12)}", "{str(i): i for i in range(40)}"],
    ],
    "map<int,int>": ["{'a': 1}", "{i * 16: i for i in range(10, 0, -1)}", "{8: 0, 4: 0, 0: 0}", "{4: 0, 2: 0}"],
    "struct<a:int,b:string>": ["(1, 'x')", "[1, 2]", "(1,)", "{'b': 'x'}", "Row(b='x', a=1)", "'ab'"],
    "struct<a:int not null,b:array<struct<c:date>>>": ["(1, [(date(2020, 1, 2),), None])", "(None, None)"],
}


def interpret(expect, build):
    def outcome():
        try:
            return build().collect()
        except Exception as error:
            java_exceptions = [name for name in JAVA_EXCEPTIONS if name in str(error)]
            if not java_exceptions:
                raise
            return java_exceptions[0]

    expect(outcome, conf=INTERPRETED)


def evaluator(source):
    names = {"D": decimal.Decimal, "Row": Row, "array": array.array}
    names |= {name: getattr(datetime, name) for name in ["date", "datetime", "time", "timedelta"]}
    names |= {name: getattr(collections, name) for name in ["Counter", "OrderedDict", "defaultdict"]}
    return lambda: eval(source, names | {"numpy": __import__("numpy")})


@modes
@pytest.mark.parametrize(("declared", "source"), [(kind, text) for kind, texts in RESULTS.items() for text in texts])
def test_result(spark, expect, arrow, declared, source):
    result = F.udf(evaluator(source), declared, useArrow=arrow)()
    # collect() would put a map in an order of its own.
    column = F.map_entries(result) if declared.startswith("map") else result
    interpret(expect, lambda: spark.range(0, 1, 1, 1).select(column))


@modes
@pytest.mark.parametrize("element", [T.IntegerType(), T.StringType()], ids=["int", "string"])
def test_null_where_the_type_allows_none(spark, expect, arrow, element):
    udf = F.udf(lambda: [None], T.ArrayType(element, containsNull=False), useArrow=arrow)
    interpret(expect, lambda: spark.range(0, 1, 1, 1).select(udf()))


@modes
@pytest.mark.parametrize(
    "argument",
    [
        "null",
        "0.1F",
        "x'41'",
        "0.00000000",
        "cast(1e20 as decimal(38, 0))",
        "date'0001-01-01'",
        "timestamp'1969-12-31 01:02:03.000004'",
        "timestamp_ntz'2020-01-01 01:02:03'",
        "interval '-1 02' day to hour",
        "array(named_struct('d', date'2020-01-01', 'r', array(1, null)), null)",
        "named_struct('a', 1, 'a', 2)",
        "map('b', 1, 'a', 2, 'zz', 3, 'q', 4)",
        "map(100L, 1, -1L, 2, 17L, 3, 12884901888L, 1)",
        "map(1.5F, 1, 2.5F, 2, 0.1F, 3)",
        "map(1.5, 1, 2.5, 2, 0.1, 3, 7.7, 1)",
        "map(true, 1, false, 2)",
        "map(date'2020-01-05', 1, date'2020-01-01', 2, date'2020-01-20', 3)",
        "map(" + ", ".join(f"{key}, 0" for key in range(100, 0, -8)) + ")",
    ],
)
def test_argument(spark, expect, arrow, argument):
    udf = F.udf(lambda value: repr(value), useArrow=arrow)
    interpret(expect, lambda: spark.range(0, 1, 1, 1).select(udf(F.expr(argument))))


@modes
def test_an_object_changed_after_it_was_returned(spark, expect, arrow):
    box = [0]

    def count():
        box[0] += 1
        return box

    udf = F.udf(count, "array<int>", useArrow=arrow)
    interpret(expect, lambda: spark.range(0, 250, 1, 1).select(udf()[0].alias("n")).distinct().orderBy("n"))


@modes
def test_keywords_and_several_udfs(spark, expect, arrow):
    digits = F.udf(lambda a, b, c=0: a * 100 + b * 10 + c, "long", useArrow=arrow)
    columns = [digits("id", F.lit(2), F.lit(3)), digits(b="id", a=F.lit(4)), digits("id", c="id", b=F.lit(0))]
    interpret(expect, lambda: spark.range(0, 3, 1, 1).select(*columns))


@modes
def test_stop_iteration_does_not_end_the_rows(spark, expect, arrow):
    udf = F.udf(lambda n: next(iter([])), "long", useArrow=arrow)
    interpret(expect, lambda: spark.range(3).select(udf("id")))


def test_pandas_sees_the_session_zone_and_numbered_series(spark, expect):
    describe = F.pandas_udf(lambda ids, times: times.map(lambda time: f"{ids.name} {times.name} {time}"), "string")
    column = describe("id", F.col("id").cast("timestamp")).alias("seen")
    expect(lambda: spark.range(2).select(column), conf=INTERPRETED | {"spark.sql.session.timeZone": "Asia/Tokyo"})
