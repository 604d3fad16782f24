"""Inputs large enough for several threads and for the engine's shortcuts, held against plain Python."""

import itertools
import random
from collections import defaultdict, namedtuple

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

Event = namedtuple("Event", "n user day note noise")


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(3)
    notes = [None, None, "", "short", "long enough to lie outside its cell"]
    days = [None, *range(6)]
    return [
        Event(n, rng.randrange(3000), rng.choice(days), rng.choice(notes), rng.randbytes(48)) for n in range(70_000)
    ]


@pytest.fixture(scope="module")
def events(spark, rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "rows.parquet"
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names=Event._fields), path, row_group_size=5000)
    return spark.read.parquet(str(path))


def by_user(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row.user].append(row)
    return groups


def latest_first(row):
    return row.day is None, -(row.day or 0)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_lists_and_ends_follow_the_order(events, rows, is_sorted):
    if is_sorted:
        events, rows = events.orderBy(F.desc("day")), sorted(rows, key=latest_first)
    calls = F.collect_list("note"), F.collect_list(F.struct("n", F.array("note"))), F.first("note"), F.last("day", True)
    found = {user: tuple(values) for user, *values in events.groupBy("user").agg(*calls).collect()}
    assert found == {
        user: (
            [row.note for row in group if row.note is not None],
            [(row.n, [row.note]) for row in group],
            group[0].note,
            next((row.day for row in reversed(group) if row.day is not None), None),
        )
        for user, group in by_user(rows).items()
    }


def test_lists_of_a_rollup(events, rows):
    found = events.filter("day > 3").rollup("day").agg(F.collect_list("n")).collect()
    assert dict(found) == {
        day: [row.n for row in rows if (row.day or 0) > 3 and day in (None, row.day)] for day in (None, 4, 5)
    }


def test_the_first_row_of_each_key(events, rows):
    numbered = events.withColumn("r", F.row_number().over(Window.partitionBy("user").orderBy(F.desc("day"))))
    expected = {min(group, key=latest_first).n for group in by_user(rows).values()}
    assert {(row.n, row.r) for row in numbered.filter("r = 1").collect()} == {(n, 1) for n in expected}
    assert numbered.filter("r < 2").join(numbered.filter("r = 2"), "user").count() == len(expected)
    assert {row.n for row in events.dropDuplicates(["user"]).collect()} == {g[0].n for g in by_user(rows).values()}


def test_peers_in_a_range_keep_their_order(events, rows):
    history = Window.partitionBy("user").orderBy(F.desc("day"))
    found = events.select(
        "n", F.last("note", True).over(history), F.last("n").over(history), F.first("n").over(history)
    )
    expected = {}
    for group in by_user(rows).values():
        group.sort(key=latest_first)
        note = None
        for _, run in itertools.groupby(group, latest_first):
            peers = list(run)
            note = next((row.note for row in reversed(peers) if row.note is not None), note)
            expected |= {row.n: [note, peers[-1].n, group[0].n] for row in peers}
    assert {n: values for n, *values in found.collect()} == expected


@pytest.mark.parametrize("shape", ["scan", "filter", "union"])
def test_ids_count_the_rows_of_each_partition(spark, events, shape):
    spark.conf.set("spark.sql.files.maxPartitionBytes", "1m")
    try:
        frame = {"scan": events, "filter": events.filter("day > 1"), "union": events.filter("day = 1").union(events)}
        numbered = frame[shape].select("n", F.spark_partition_id().alias("p"), F.monotonically_increasing_id())
        found, odd = numbered.collect(), numbered.filter("n % 2 = 1").collect()
    finally:
        spark.conf.unset("spark.sql.files.maxPartitionBytes")
    partitions = [(p, list(run)) for p, run in itertools.groupby(found, lambda row: row.p)]
    assert len(partitions) > 2
    assert [row[2] for row in found] == [(p << 33) + i for p, run in partitions for i in range(len(run))]
    assert odd == [row for row in found if row.n % 2]


@pytest.mark.parametrize("how", ["inner", "left", "semi", "anti"])
@pytest.mark.parametrize("wanted", [range(0, 70_000, 7), range(69_990, 70_000)], ids=["early", "late"])
def test_the_first_rows_of_a_join(spark, events, how, wanted):
    others = spark.range(wanted.start, wanted.stop, wanted.step).withColumnRenamed("id", "n")
    expected = [n for n in range(70_000) if how == "left" or (n in wanted) != (how == "anti")]
    assert [row.n for row in events.join(others, "n", how).take(20)] == expected[:20]


def test_a_grouping_that_is_used_twice(spark):
    totals = spark.range(300_000).groupBy((F.col("id") % 5).alias("k")).agg(F.sum("id").alias("total"))
    pairs = totals.alias("a").join(totals.alias("b"), F.col("a.k") + 1 == F.col("b.k")).select("a.total", "b.total")
    assert sorted(pairs.collect()) == [(sum(range(k, 300_000, 5)), sum(range(k + 1, 300_000, 5))) for k in range(4)]


def test_a_condition_on_a_key_reaches_the_other_side_of_a_left_join(spark):
    left, right = spark.range(6).toDF("a"), spark.range(0, 6, 2).toDF("b")
    found = left.join(right, F.col("a") == F.col("b"), "left").filter("a > 1 AND a <= 4")
    assert found.collect() == [(2, 2), (3, None), (4, 4)]


def test_groupings_in_and_beside_a_cache(spark):
    counts = spark.range(300_000).groupBy((F.col("id") % 10).alias("k")).count()
    cached = counts.filter("k = 1").union(counts.filter("k = 2")).cache()
    found = cached.union(counts.filter("k = 8")).union(counts.filter("k = 9")).collect()
    cached.unpersist()
    assert found == [(k, 30_000) for k in (1, 2, 8, 9)]


def test_a_udf_guards_a_grouping_that_is_used_twice(spark):
    inverses = spark.range(300_000).selectExpr("id % 3 AS k").groupBy("k").agg(F.max(1 / F.col("k")))
    guarded = inverses.filter(F.udf(lambda k: k != 0, "boolean")("k"))
    assert sorted(guarded.union(guarded).collect()) == [(1, 1.0), (1, 1.0), (2, 0.5), (2, 0.5)]


def test_ids_in_a_correlated_subquery(spark):
    numbered = spark.range(0, 12, 1, 2).filter("id % 2 = 0").withColumn("m", F.monotonically_increasing_id())
    found = spark.sql("SELECT id, (SELECT max(m) FROM {s} s WHERE s.id = r.id * 2) FROM range(3) r", s=numbered)
    assert sorted(found.collect()) == [(0, 0), (1, 1), (2, 2)]


def test_ends_after_joins_with_one_row(spark):
    four = spark.range(5).agg(F.max("id").alias("m"))
    assert spark.range(3).join(four, F.col("id") == F.col("m"), "right").agg(F.first("m")).first()[0] == 4
    forty = four.select(F.explode(F.sequence(F.lit(1), F.col("m") * 10)).alias("e"))
    assert spark.range(2).crossJoin(forty).groupBy("id").agg(F.last("e")).collect() == [(0, 40), (1, 40)]


def test_limits_of_joins_in_a_loop(spark):
    frame = spark.range(3)
    for _ in range(25):
        frame = spark.range(250_000).join(frame, "id", "semi").limit(10)
    assert frame.count() == 3


def test_zeros_keep_their_sign(spark):
    zeros = spark.range(30_000).selectExpr("id % 3 AS k", "-1D * 0 * id AS d").selectExpr("*", "float(d) AS f")
    kept = zeros.dropDuplicates(["k"]).select("d", "f").union(zeros.agg(F.first("d"), F.last("f")))
    assert {str(value) for row in kept.collect() for value in row} == {"-0.0"}


@pytest.mark.parametrize("is_sorted", [False, True])
def test_threads_write_rows_in_their_order(spark, tmp_path, is_sorted):
    numbers = spark.range(500_000).selectExpr("id", "id % 3 AS k")
    expected = range(500_000)[:: -1 if is_sorted else 1]
    numbers = numbers.orderBy(F.desc("id")) if is_sorted else numbers
    numbers.select("id").write.csv(str(tmp_path / "whole"))
    numbers.write.partitionBy("k").csv(str(tmp_path / "parts"))
    for folder, wanted in [("whole", list(expected)), ("parts/k=1", [n for n in expected if n % 3 == 1])]:
        [file] = (tmp_path / folder).glob("part-*")
        assert list(map(int, file.read_text().split())) == wanted
