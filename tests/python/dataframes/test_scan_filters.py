"""A filter on a UDF's result gives the scan one on its arguments, which keeps each row that is wanted or raises."""

import datetime as dt
import math
import random
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

SEED = 7
RANDOM_FUNCTIONS = 40
DAY = dt.date(2024, 2, 29)
NOON = dt.datetime(2024, 2, 29, 12)
REGIONS = {"DE": "Europe", "FR": "Europe", "IN": "Asia"}


def classify(amount):
    if amount is None:
        return None
    if amount > 100_000:
        return "HIGH"
    return "MEDIUM" if amount > 10_000 else "LOW"


def fee(amount):
    return None if amount is None else amount * 0.001


def write(folder, **columns):
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), folder / "rows.parquet", row_group_size=100)
    return str(folder)


def spoil_row_group(folder, group):
    """Reading it then fails, so a query that succeeds has skipped it."""
    path = folder / "rows.parquet"
    chunk = pq.read_metadata(path).row_group(group).column(0)
    with path.open("r+b") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)


DOUBLES = [float(n) * 1000 for n in range(300)]
DAYS = [DAY + dt.timedelta(days=n - 20) for n in range(300)]
TIMES = [(NOON + dt.timedelta(hours=n - 30)).replace(tzinfo=dt.UTC) for n in range(300)]

# The values, the UDF, and a condition on its result that none of the second hundred values meets.
PRUNED = {
    "a product": (DOUBLES, fee, "double", lambda r: r < 10),
    "a class": ([x / 2 for x in DOUBLES], classify, "string", lambda r: r == "HIGH"),
    "two ends": (range(300), lambda n: abs(n - 150), "int", lambda r: (r > 100) | r.isNull()),
    "a truncation": (range(300), lambda n: int(n * 1.19), "int", lambda r: (r >= 10) & (r <= 20)),
    "a bucket": (range(300), lambda n: n // 10 * 10, "long", lambda r: r.isin(20, 250)),
    "a truth": (range(300), lambda n: n in {3, 5, 280}, "boolean", lambda r: r),
    "decimals": ([Decimal(n) / 4 for n in range(300)], lambda d: float(d) * 2, "double", lambda r: r < 9.5),
    "a date": (TIMES, lambda t: t.date(), "date", lambda r: r == DAY),
    "a date of fields": (TIMES, lambda t: dt.date(t.year, t.month, t.day), "date", lambda r: r == DAY),
    "a date as text": (TIMES, lambda t: t.strftime("%Y-%m-%d"), "string", lambda r: r == "2024-02-29"),
    "a prefix": (TIMES, lambda t: t.isoformat()[:7], "string", lambda r: r < "2024-03"),
    "a month": (DAYS, lambda d: d.year * 100 + d.month, "int", lambda r: r == 202402),
    "an epoch": (range(0, 3_000_000, 10_000), lambda s: dt.datetime.fromtimestamp(s).day, "int", lambda r: r < 0),
}


def as_given(value):
    return value.replace(tzinfo=None) if isinstance(value, dt.datetime) else value


@pytest.mark.parametrize("name", PRUNED)
def test_row_groups_are_skipped(spark, tmp_path, name):
    values, function, returns, condition = PRUNED[name]
    results = spark.createDataFrame([(function(as_given(value)),) for value in values], f"r {returns}")
    frame = spark.read.parquet(write(tmp_path, x=list(values)))
    spoil_row_group(tmp_path, 1)
    found = frame.select(F.udf(function, returns)("x").alias("r")).filter(condition(F.col("r")))
    assert found.collect() == results.filter(condition(F.col("r"))).collect()


def test_a_pandas_udf_skips_row_groups(spark, tmp_path):
    def tenth(values: pd.Series) -> pd.Series:
        return values / 10

    frame = spark.read.parquet(write(tmp_path, x=DOUBLES))
    spoil_row_group(tmp_path, 1)
    assert frame.filter(F.pandas_udf(tenth, "double")("x") < 250).count() == 3


def test_partitions_are_skipped(spark, tmp_path):
    for country in ["DE", "FR", "IN", "__HIVE_DEFAULT_PARTITION__"]:
        write(tmp_path / f"country={country}", x=[1, 2])
    frame = spark.read.parquet(str(tmp_path))
    (tmp_path / "country=IN" / "rows.parquet").write_bytes(b"spoilt")
    region = F.udf(lambda code: REGIONS.get((code or "de").upper()))
    assert frame.filter(region("country") == "Europe").count() == 6


def test_partitions_keep_their_numbers(spark, tmp_path):
    for year in [2022, 2023, 2024]:
        write(tmp_path / f"year={year}", x=[1])
    frame = spark.read.parquet(str(tmp_path))
    expected = [row for row in frame.select("year", F.spark_partition_id()).collect() if row.year == 2024]
    recent = frame.filter(F.udf(lambda year: year - 2000, "int")("year") == 24)
    assert recent.select("year", F.spark_partition_id()).collect() == expected


@pytest.mark.parametrize("bad", [None, math.nan, math.inf, 1e300])
def test_a_row_that_raises_is_kept(spark, tmp_path, bad):
    frame = spark.read.parquet(write(tmp_path, x=[*DOUBLES, bad]))
    with pytest.raises(PythonException):
        frame.filter(F.udf(lambda x: int(x * 2), "long", useArrow=True)("x") < 10).collect()


def test_a_row_on_which_another_udf_raises_is_kept(spark, tmp_path):
    frame = spark.read.parquet(write(tmp_path, x=DOUBLES, y=range(-150, 150)))
    inverse = F.udf(lambda y: 1 / y, "double")
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        frame.filter((F.udf(fee, "double")("x") < 10) & (inverse("y") < 0)).collect()


@pytest.mark.parametrize(
    ("values", "function", "wanted"),
    [
        ([dt.date(2020, 12, 1) + dt.timedelta(n) for n in range(60)], lambda d: d.strftime("%G-%m"), "2020-01"),
        ([-1.0, -0.0, 0.0, 1.0], lambda x: "none" if x < 0 else str(x), "0.0"),
    ],
    ids=["the year of a week", "zeros"],
)
def test_results_out_of_order_are_kept(spark, tmp_path, values, function, wanted):
    found = spark.read.parquet(write(tmp_path, x=values)).filter(F.udf(function)("x") == wanted)
    assert found.count() == [function(value) for value in values].count(wanted) > 0


def test_a_row_that_prints_is_kept(spark, tmp_path, capfd):
    frame = spark.read.parquet(write(tmp_path, x=range(300)))
    assert frame.filter(F.udf(lambda n: print("saw", n) or n, "long")("x") < 1).count() == 1
    assert "saw 299" in capfd.readouterr().err


def random_expression(rng, depth):
    def constant():
        return repr(rng.choice([0, 1, -1, 2, 7, -30, 1000, 0.5, -0.25, 1e-3, 1e18, 0.0]))

    if depth == 0:
        return "x"
    a, b = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    forms = [
        *(f"({a} {op} {constant()})" for op in ["+", "*", "/", "//", "%"]),
        *(f"({a} {op} {b})" for op in "-*/"),
        *(f"{name}({a})" for name in ["abs", "int", "round", "-", "math.floor", "math.sqrt", "math.log"]),
        f"({constant()} / {a})",
        f"({a}) ** 2",
        f"max({a}, {constant()})",
        f"({a} if {b} {rng.choice(['<', '==', '>='])} {constant()} else {constant()})",
        f"({a} or {constant()})",
    ]
    return rng.choice(forms)


def passes(function, value, symbol, limit):
    """None where it raises."""
    try:
        result = function(value)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return {"<": result < limit, "=": result == limit, ">=": not result < limit}[symbol]


NEAR = [n + step for n in [0, 7, -30, 1000, 2**31, 2**62] for step in range(-3, 4)]
AWKWARD = {
    "long": [*NEAR, -(2**63), 2**63 - 1, None],
    "double": [*(n / 4 for n in NEAR), -0.0, 1e-300, 1e300, -1e300, math.inf, -math.inf, math.nan, None],
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_random_functions_keep_what_cpython_wants_or_raises_on(spark, tmp_path, capsys, kind):
    rng, values = random.Random(SEED), AWKWARD[kind]
    frame = spark.read.parquet(write(tmp_path, x=values, n=range(len(values))))
    derived = 0
    for _ in range(RANDOM_FUNCTIONS):
        source = f"lambda x: float({random_expression(rng, rng.randint(1, 3))})"
        function = eval(source, {"math": math})
        symbol, limit = rng.choice(["<", "=", ">="]), rng.choice([0.0, 1.0, -2.5, 250.0])
        verdicts = [passes(function, value, symbol, limit) for value in values]
        raising = [n for n, verdict in enumerate(verdicts) if verdict is None]
        found = frame.withColumn("r", F.udf(function, "double")("x")).filter(f"r {symbol} {limit}D")
        kept = [row.n for row in found.filter(~F.col("n").isin(raising)).collect()]
        assert kept == [n for n, verdict in enumerate(verdicts) if verdict], (source, symbol, limit)
        for n in rng.sample(raising, min(len(raising), 3)):
            with pytest.raises(PythonException):
                found.filter(F.col("n") == n).collect()
        found.explain()
        derived += "(x," in capsys.readouterr().out.partition("PushedFilters")[2]
    assert derived > RANDOM_FUNCTIONS / 3
