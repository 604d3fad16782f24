"""`firesteel demo`: one ordinary PySpark job, run with its UDFs compiled and then with them in Python."""

# The UDFs are written as users write them: PySpark would take type hints for a sign of a pandas UDF.
# mypy: allow-untyped-defs

import inspect
import tempfile
import time
from pathlib import Path

from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F
from rich.console import Console
from rich.syntax import Syntax

import firesteel


def job(payments: DataFrame) -> DataFrame:
    import textwrap

    @F.udf("boolean")
    def valid_card(number):
        total = 0
        for position, character in enumerate(reversed(number)):
            digit = int(character) * (2 if position % 2 else 1)
            total += digit - 9 if digit > 9 else digit
        return total % 10 == 0

    @F.udf("string")
    def provider(email):
        return email.strip().lower().split("@")[1]

    @F.udf("long")
    def fee(cents):
        if cents is None:
            return 0
        return 30 + cents * 29 // 1000 if cents < 50_000 else cents // 50

    @F.udf("string")
    def label(name):
        return textwrap.shorten(f"Customers who write from {name} today", width=42)

    return (
        payments.filter(valid_card("card"))
        .groupBy(provider("email").alias("provider"))
        .agg(F.count("*").alias("payments"), F.sum(fee("cents")).alias("fees"))
        .select(label("provider").alias("customers"), "payments", "fees")
        .orderBy("customers")
    )


def _write_payments(spark: SparkSession, rows: int, path: str) -> None:
    spark.range(rows).selectExpr(
        "CAST(4000000000000000 + id * 7919 AS STRING) AS card",
        "concat(' User', CAST(id AS STRING), '@', CASE id % 3"
        " WHEN 0 THEN 'Example.com' WHEN 1 THEN 'example.org' ELSE 'EXAMPLE.net' END) AS email",
        "CASE WHEN id % 101 > 0 THEN id * 37 % 90000 END AS cents",
    ).write.parquet(path)


def _timed_run(spark: SparkSession, path: str, compile_mode: str) -> tuple[DataFrame, list[Row], float]:
    spark.conf.set("spark.firesteel.compile", compile_mode)
    result = job(spark.read.parquet(path))
    result.collect()  # Starts the workers, and compiles.
    start = time.perf_counter()
    rows = result.collect()
    return result, rows, time.perf_counter() - start


def run_demo(rows: int) -> int:
    console = Console(highlight=False, markup=False, soft_wrap=True)

    def section(title: str) -> None:
        console.print(f"\n{title}", style="bold")

    with tempfile.TemporaryDirectory(prefix="firesteel-demo-") as folder, firesteel.session() as spark:
        path = str(Path(folder, "payments"))
        _write_payments(spark, rows, path)
        section(f"An ordinary PySpark job, over {rows:,} made-up payments")
        console.print(Syntax(inspect.getsource(job), "python", theme="ansi_dark"))

        result, compiled_rows, compiled_time = _timed_run(spark, path, "always")
        section("Its result")
        result.show(truncate=False)
        section("Its plan")
        result.explain()
        section("Its UDFs")
        print(firesteel.report(result))

        _, python_rows, python_time = _timed_run(spark, path, "never")
        section("Its time, on a second run")
        print(f"UDFs in Python  {python_time * 1000:7.0f} ms")
        print(f"UDFs compiled   {compiled_time * 1000:7.0f} ms  ({python_time / compiled_time:.0f}x as fast)")
    if compiled_rows != python_rows:
        print(f"The results differ, which is a bug in Firesteel: Python gives {python_rows}")
        return 1
    print("Both give the same result.")
    return 0
