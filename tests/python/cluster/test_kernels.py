"""Compiled UDFs inside Apache Spark give what its own Python workers give."""

import datetime as dt
import math
import os
import threading
import time
from decimal import Decimal

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

import firesteel
from support.apache import plan_of, same_as_spark, settings, wait_until

NO_CODEGEN = {"spark.sql.codegen.wholeStage": "false"}
COLUMNS = {
    "boolean": [True, False],
    "tinyint": [-128, 7],
    "smallint": [-32768, 300],
    "int": [-(2**31), 1],
    "bigint": [2**63 - 1, -1],
    "float": [0.1, -math.inf],
    "double": [-0.0, 1e300],
    "string": ["", "naïve, and longer than a cell 🙂"],
    "binary": [b"\xff\x00", b"\x80" * 20],
    "date": [dt.date(1999, 12, 31), dt.date(2024, 2, 29)],
    "timestamp": [dt.datetime(2024, 3, 31, 2, 30, 0, 1), dt.datetime(1969, 1, 1)],
    "timestamp_ntz": [dt.datetime(2001, 9, 9), dt.datetime(2100, 1, 1, 1)],
    "interval day to second": [dt.timedelta(days=-1), dt.timedelta(microseconds=5)],
    "decimal(4,1)": [Decimal("-999.9"), Decimal("0.5")],
    "decimal(9,2)": [Decimal("-0.01"), Decimal("1234567.89")],
    "decimal(18,0)": [Decimal(10**18 - 1), Decimal(-3)],
    "decimal(28,2)": [Decimal("-1.28"), Decimal(10**25)],
    "array<smallint>": [[], [1, None, *range(70)]],
    "array<array<string>>": [[None, [], ["a", None]], [["thirteen bytes"]]],
    "array<decimal(22,0)>": [[Decimal(128), None, Decimal(-129)], [Decimal(0)]],
    "array<decimal(3,1)>": [[Decimal("-1.5"), None], []],
    "map<string,array<boolean>>": [{}, {"k": [True, None], "l": None}],
    "struct<a:tinyint,b:decimal(20,0),c:struct<d:string>>": [(-1, None, ("x",)), (None, Decimal(-1), None)],
}


def every_type(spark):
    rows = [*zip(*COLUMNS.values(), strict=True), (None,) * len(COLUMNS)]
    return spark.createDataFrame(rows, ", ".join(f"c{i} {kind}" for i, kind in enumerate(COLUMNS)))


def identities(frame, arrow):
    return [
        F.udf(lambda x: x, each.dataType, useArrow=arrow)(each.name).alias(f"r{each.name}") for each in frame.schema
    ]


def exits(frame):
    return [udf.fallback_rows for udf in firesteel.report(frame).udfs]


@pytest.mark.parametrize(
    ("arrow", "from_file", "conf"),
    [
        (True, False, {}),
        (False, True, {}),
        (False, False, NO_CODEGEN),
        (True, True, NO_CODEGEN | {"spark.sql.columnVector.offheap.enabled": "true"}),
    ],
)
def test_every_type_passes_through(spark, tmp_path, arrow, from_file, conf):
    source = every_type(spark)
    if from_file:
        source.write.parquet(str(tmp_path / "t"))
        source = spark.read.parquet(str(tmp_path / "t"))
    with settings(spark, conf):
        frame = same_as_spark(spark, lambda: source.select("*", *identities(source, arrow)))
    assert set(exits(frame)) == {0}


def test_nested_results_have_the_bytes_that_spark_groups_by(spark):
    source = every_type(spark).drop("c21", "c6")
    source = source.select(F.struct(*source.columns).alias("s"))
    assert source.union(source.select(*identities(source, arrow=True))).distinct().count() == 3


@pytest.mark.parametrize("arrow", [True, False])
@pytest.mark.parametrize("conf", [{}, NO_CODEGEN])
def test_rare_exits_keep_their_places(spark, tmp_path, arrow, conf):
    def label(n, text):
        return f"{text}:{n * 2**70 if n % 5000 == 17 else n}"

    columns = ["id", "concat('t', id % 7) few", "cast(id as string) many", "array(id) a"]
    spark.range(30_000).selectExpr(*columns).write.parquet(str(tmp_path / "t"))
    udf = F.udf(label, useArrow=arrow)
    with settings(spark, conf):
        frame = same_as_spark(
            spark, lambda: spark.read.parquet(str(tmp_path / "t")).select("*", udf("id", "few"), udf("id", "many"))
        )
    assert exits(frame) == [6, 6]


def test_a_scan_is_read_without_making_rows(spark, tmp_path):
    spark.range(9000).selectExpr("if(id % 9 = 0, null, concat('k', id % 5)) k", "id % 2 p").write.parquet(
        str(tmp_path / "t"), partitionBy="p"
    )
    table, upper = spark.read.parquet(str(tmp_path / "t")), F.udf(lambda k, p=0: k and k.upper() * (p + 1))
    frame = same_as_spark(spark, lambda: table.select(upper("k"), upper("k", p=F.col("p"))))
    assert "ColumnarToRow" not in plan_of(frame)


def test_a_udf_whose_rows_all_exit_for_a_long_partition(spark):
    huge = F.udf(lambda n: (n + 2**62) * 4 % 1000, "long")
    frame = same_as_spark(spark, lambda: spark.range(0, 300_000, 1, 1).select(F.sum(huge("id") * F.col("id"))))
    assert exits(frame) == [300_000]


def test_operators_around_kernels(spark):
    double, odd = F.udf(lambda n: n * 2, "long"), F.udf(lambda n: n % 2 == 1, "boolean", useArrow=False)
    words, constant = F.udf(lambda n: ["w"] * (n % 3), "array<string>"), F.udf(lambda: "c")
    spark.udf.register("twice", double)
    left = spark.range(10_000).withColumn("k", F.col("id") % 50)
    right = spark.range(50).selectExpr("id k", "explode(sequence(1, 3)) v")
    queries = [
        lambda: left.join(F.broadcast(right), "k").select(double(F.col("id") + F.col("v")), constant()),
        lambda: left.hint("merge").join(right, double(left.k) == right.k).filter(odd("v")).groupBy("v").count(),
        lambda: left.select(F.explode(F.sequence(F.lit(0), F.lit(9000))).alias("n")).limit(20_000).select(double("n")),
        lambda: left.groupBy(odd("k")).agg(double(F.sum(double(double("id") + 1)))),
        lambda: left.filter(odd("id")).select(F.explode(words("id")), "k").limit(7),
        lambda: left.union(left).orderBy(double("id").desc()).select(double(double("k"))).limit(5),
        lambda: spark.sql("select twice(id) from range(9) where id < (select max(twice(id)) from range(3))"),
        lambda: spark.range(0).union(left.select("id").filter("id < 0")).select(double("id")),
    ]
    for query in queries:
        same_as_spark(spark, query)


def test_cached_rows_are_input_and_a_cached_udf_is_reported(spark):
    double = F.udf(lambda n: n * 2, "long")
    cached = spark.range(5000).select(double("id").alias("n")).cache()
    assert cached.count() == 5000
    assert len(exits(same_as_spark(spark, lambda: cached.select(double("n"), "n")))) == 2
    cached.unpersist()


def test_compiled_and_interpreted_udfs_share_an_operator(spark):
    opaque, double = F.udf(lambda n: os.path.exists(f"/no/{n}"), "boolean"), F.udf(lambda n: n * 2, "long")
    same_as_spark(spark, lambda: spark.range(20).select(opaque("id"), double("id"), "id"), "native python")


def test_a_udf_sees_what_another_has_done_to_their_list(spark):
    change, size = F.udf(lambda a: a.append(1), "int", useArrow=False), F.udf(lambda a: len(a), "int", useArrow=False)
    same_as_spark(
        spark, lambda: spark.range(3).select(F.array("id").alias("a")).select(change("a"), size("a")), "python"
    )


def test_the_input_files_name_is_that_of_the_row(spark, tmp_path):
    (tmp_path / "n.csv").write_text("1\n2\n")
    table, double = spark.read.csv(str(tmp_path / "n.csv"), "n long"), F.udf(lambda n: n * 2, "long")
    same_as_spark(spark, lambda: table.select(double("n"), F.input_file_name()), "python")
    same_as_spark(spark, lambda: table.withColumn("file", F.input_file_name()).select(double("n"), "file"))


def test_an_exception_is_the_users(spark):
    invert = F.udf(lambda n: 1 / (n - 7000), "double")
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        spark.range(10_000).select(F.sum(invert("id"))).collect()


def test_a_limit_stops_before_a_later_exception(spark):
    check = F.udf(lambda n: 1 / (n - 3000) != 0, "boolean", useArrow=False)
    same_as_spark(spark, lambda: spark.range(0, 4000, 1, 1).filter(check("id")).limit(3))


@pytest.mark.parametrize("arrow", [True, False])
def test_an_early_exit_does_not_bring_a_later_exception_forward(spark, arrow):
    check = F.udf(lambda n: (n + 2**62) * 4 > 0 if n % 7000 == 1 else 1 / (n - 30_000) != 0, "boolean", useArrow=arrow)
    checked = spark.range(0, 40_000, 1, 1).filter(check("id"))
    for rows in (3, 7005):
        same_as_spark(spark, lambda rows=rows: checked.limit(rows))
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        checked.count()


def test_a_limit_stops_the_operators_between_it_and_a_kernel(spark):
    doubled = spark.range(0, 200, 1, 1).select(F.udf(lambda n: n * 2, "long")("id").alias("n"))
    same_as_spark(spark, lambda: doubled.filter("1 / (n - 100) != 0").limit(3).agg(F.sum("n")))


def test_arguments_are_seeded_as_they_are_for_a_worker(spark):
    show, numbers = F.udf(lambda *values: str(values)), spark.range(0, 4, 1, 2)
    arguments = ["id", F.rand(1), F.monotonically_increasing_id()]
    same_as_spark(spark, lambda: numbers.select(show(*arguments)).coalesce(1))
    same_as_spark(spark, lambda: numbers.select(F.lit("")).union(numbers.select(show(*arguments))))


def test_text_that_is_not_utf8_goes_to_python(spark):
    size = F.udf(lambda s: len(s), "int", useArrow=False)
    broken = spark.range(0, 2, 1, 1).selectExpr("cast(if(id = 0, x'61c3', x'a962') as string) s")
    assert exits(same_as_spark(spark, lambda: broken.select(size("s")))) == [2]


def test_an_exit_takes_its_batch_to_pandas(spark):
    @F.pandas_udf("double")
    def scaled(n):
        return n.map(lambda x: float(x * 2**40))

    numbers = spark.range(0, 1000, 1, 1).selectExpr("if(id = 450, shiftleft(1L, 40), id) n")
    with settings(spark, {"spark.sql.execution.arrow.maxRecordsPerBatch": "300"}):
        assert exits(same_as_spark(spark, lambda: numbers.select(scaled("n")))) == [300]


def test_broadcasts_and_large_closures(spark):
    names = spark.sparkContext.broadcast({1: "one"})
    table = {n: str(n) * 3 for n in range(100_000)}
    look_up = F.udf(lambda n: names.value.get(n, table[n]))
    same_as_spark(spark, lambda: spark.range(4).select(look_up("id")))


def test_accumulators_count_each_row_once(spark):
    count, total, huge = (spark.sparkContext.accumulator(zero) for zero in (0, 0.0, 0))

    def note(n):
        count.add(1)
        total.add(0.5)
        huge.add(2**62)
        return (n + 4) * 2**62 % 7 if n % 4000 == 0 else n

    frame = spark.range(10_000).select(F.sum(F.udf(note, "long")("id")))
    frame.collect()
    assert (count.value, total.value, huge.value) == (10_000, 5000.0, 10_000 * 2**62)
    assert exits(frame) == [3]


@pytest.mark.parametrize("setting", ["auto", "always"])
def test_numbers_with_nulls_and_exits_in_any_place_of_a_vector(spark, tmp_path, setting):
    columns = ["if(id % 11 = 0, null, int(id)) n", "if(id % 1001 = 5, shiftleft(1L, 62), id) m", "id / 7 x"]
    spark.range(0, 100_003, 1, 1).selectExpr("id", *columns).write.parquet(str(tmp_path / "t"))
    grade = F.udf(lambda n, x: None if n is None else "a rather high one" if x > 999 else "low")
    scale = F.udf(lambda m: m * 4 // 8, "long")
    table = spark.read.parquet(str(tmp_path / "t"))
    with settings(spark, {"spark.firesteel.compile": setting}):
        frame = same_as_spark(spark, lambda: table.select(F.sum(F.hash("id", grade("n", "x"), scale("m")))))
    assert sorted(exits(frame)) == [0, 100]


def test_a_stream_runs_kernels(spark, tmp_path):
    spark.range(100).write.parquet(str(tmp_path / "t"))
    stream = spark.readStream.schema("id long").parquet(str(tmp_path / "t"))
    doubled = stream.select(F.udf(lambda n: n * 2, "long")("id").alias("n"))
    query = doubled.writeStream.format("memory").queryName("doubled").trigger(availableNow=True).start()
    query.awaitTermination()
    assert sorted(row.n for row in spark.table("doubled").collect()) == list(range(0, 200, 2))
    assert ": native" in plan_of(query, False)


def test_deep_recursion_needs_none_of_the_threads_stack(spark):
    def depth(n):
        return 0 if n == 0 else 1 + depth(n - 1)

    same_as_spark(spark, lambda: spark.range(0, 400, 20).select(F.udf(depth, "long")("id")))


def test_results_that_outgrow_native_memory_go_to_python(spark):
    long_text = F.udf(lambda n: "x" * 40_000, useArrow=False)
    frame = spark.range(0, 4000, 1, 1).select(F.sum(F.length(long_text("id"))))
    assert frame.collect()[0][0] == 4000 * 40_000
    assert exits(frame) == [4000]


def test_a_killed_task_stops_its_kernel(spark):
    def endless(n):
        while n >= 0:
            n = (n + 1) % 1000
        return n

    frame = spark.range(0, 1, 1, 1).select(F.udf(endless, "long")("id"))
    assert firesteel.report(frame).udfs[0].tier == "native"
    scheduler = spark.sparkContext._jsc.sc().taskScheduler()

    def cancel():
        wait_until(lambda: scheduler.runningTasksByExecutors().apply("driver") == 1)
        time.sleep(1)
        spark.sparkContext.cancelAllJobs()

    threading.Thread(target=cancel).start()
    with pytest.raises(Exception, match="cancel"):
        frame.collect()
    wait_until(lambda: scheduler.runningTasksByExecutors().apply("driver") == 0, seconds=30)
