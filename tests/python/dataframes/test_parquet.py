import os
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from support.frames import cases


def stored(t, frame, **options):
    frame.write.parquet(t.path, **options)
    return t.spark.read.parquet(t.path)


def from_pyarrow(t, tables, **options):
    """`tables` maps each file's relative path to its columns."""
    for name, columns in tables.items():
        path = Path(t.path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path, **options)
    return t.spark.read


def folders(t, *names):
    return from_pyarrow(t, {f"{name}/f.parquet": {"n": [i]} for i, name in enumerate(names)}).parquet(t.path)


def twice(t, mode):
    t.spark.range(2).write.parquet(t.path)
    t.spark.range(5, 7).write.mode(mode).parquet(t.path)
    return t.spark.read.parquet(t.path)


def data_files(t, frame):
    frame.write.parquet(t.path)
    return sum(name.endswith(".parquet") for name in os.listdir(t.path))


def folder_names(t):
    values = ["a/b", "..", "x y", "50%", "é=1", None, ""]
    frame = t.spark.createDataFrame(list(enumerate(values)), "i int, k string")
    frame.write.partitionBy("k").parquet(t.path)
    return sorted(name for name in os.listdir(t.path) if name[0] != "."), sorted(t.spark.read.parquet(t.path).collect())


FOREIGN = {
    "u8": pa.array([255], pa.uint8()),
    "u32": pa.array([2**32 - 1], pa.uint32()),
    "u64": pa.array([2**64 - 1], pa.uint64()),
    "wall": pa.array([datetime(2020, 1, 2, 3)], pa.timestamp("ms")),
    "at": pa.array([datetime(2020, 1, 2, 3)], pa.timestamp("us", "Asia/Tokyo")),
    "fixed": pa.array([b"ab"], pa.binary(2)),
    "words": pa.array(["w"]).dictionary_encode(),
    "file_row_number": [7],
    "deep": [[{"a": [1], "b": "x"}]],
}

test_round_trip = cases(
    {
        "all types": lambda t: stored(t, t.all_types),
        "odd names": lambda t: stored(t, t.posts.toDF("a \"b\".'c'", "select")),
        "void": lambda t: stored(t, t.posts.select("level", F.lit(None).alias("n"), F.array().alias("ns"))),
        "file names": lambda t: stored(t, t.spark.sql("SELECT 1, 'a b%é' AS k"), partitionBy="k").select(
            F.split(F.input_file_name(), "/")[t.path.count("/") + 3].alias("folder")
        ),
        "no rows": lambda t: stored(t, t.crew.filter("id < 0")),
        "no rows in many partitions": lambda t: stored(t, t.crew.filter("id < 0").repartition(3)),
        "nan is above all": lambda t: stored(t, t.floats.filter("i != 4").coalesce(1)).filter("x > 5"),
        "compressed": lambda t: stored(t, t.crew, compression="zstd"),
        "partitioned": lambda t: stored(t, t.crew, partitionBy=["post", "pay"]),
        "pruned": lambda t: stored(t, t.crew, partitionBy=["post", "pay"]).filter("pay + 1 > 16 AND id > 1"),
        "pruned to nothing": lambda t: stored(t, t.crew, partitionBy="pay").filter("pay = 1"),
        "folder names": folder_names,
        "files follow partitions": lambda t: data_files(t, t.spark.range(9).repartition(3)),
        "one file": lambda t: data_files(t, t.spark.range(9).coalesce(1)),
        "repeated names": lambda t: stored(t, t.crew.select("id", F.col("pay").alias("ID"))),
        "only partition columns": lambda t: stored(t, t.posts, partitionBy=["post", "level"]),
        **{mode: lambda t, mode=mode: twice(t, mode) for mode in ("append", "overwrite", "ignore", "error")},
    }
)

test_read = cases(
    {
        "foreign types": lambda t: from_pyarrow(t, {"f": FOREIGN}).parquet(t.path),
        "int96": lambda t: from_pyarrow(
            t,
            {"f": {"at": [datetime(2020, 1, 2, 3)], "in": [[datetime(1999, 1, 1)]]}},
            use_deprecated_int96_timestamps=True,
        ).parquet(t.path),
        "first file's schema": lambda t: from_pyarrow(
            t, {"a": {"x": [1], "y": [2]}, "b": {"Y": [3], "z": [4]}}
        ).parquet(t.path),
        "merged": lambda t: from_pyarrow(t, {"a": {"s": [{"x": 1}]}, "b": {"n": [2], "s": [{"y": 3}]}}).parquet(
            t.path, mergeSchema=True
        ),
        "types differ": lambda t: from_pyarrow(t, {"a": {"x": [1]}, "b": {"x": [1.5]}}).parquet(t.path),
        "given schema": lambda t: (
            from_pyarrow(t, {"f": {"n": pa.array([1], pa.int32()), "s": [{"a": 1, "b": 2}]}})
            .schema("S struct<b:long,c:int>, N long, absent string")
            .parquet(t.path)
        ),
        "hidden and nested files": lambda t: from_pyarrow(
            t, {name: {"x": [name]} for name in ("a", "_b", ".c", "d/e")}
        ).parquet(t.path),
        "recursive": lambda t: from_pyarrow(t, {name: {"x": [name]} for name in ("a", "k=1/e")}).parquet(
            t.path, recursiveFileLookup=True
        ),
        "glob": lambda t: from_pyarrow(t, {name: {"x": [name]} for name in ("a1", "b1", "c1")}).parquet(
            t.path + "/{a,c}*"
        ),
        "patterns in names": lambda t: from_pyarrow(
            t, {name: {"x": [name]} for name in ("a*", "a[1]", "a1", "it's")}
        ).parquet(t.path),
        "base path": lambda t: from_pyarrow(t, {"k=1/f": {"x": [1]}, "k=2/f": {"x": [2]}}).parquet(
            t.path + "/k=2", basePath=t.path
        ),
        "partition numbers": lambda t: folders(t, "a=01/b=1/c=1/d=1.5", "a=2/b=3000000000/c=0.5/d=3000000000"),
        "partition times": lambda t: folders(t, "a=2024-02-29/b=2024-01-01/c=2024-1-1", "a=2023-01-01/b=x/c=2024-1-2"),
        "partition names differ": lambda t: folders(t, "a=1", "b=2"),
        "missing": lambda t: t.spark.read.parquet(t.path),
        "empty folder": lambda t: os.mkdir(t.path) or t.spark.read.parquet(t.path),
    }
)


def test_a_sort_reaches_the_files(spark, tmp_path):
    rows = spark.range(300_000).withColumn("k", F.col("id") % 2).orderBy(F.desc("id"))
    rows.write.parquet(str(tmp_path / "plain"))
    rows.write.partitionBy("k").parquet(str(tmp_path / "split"))
    assert pq.read_table(tmp_path / "plain")["id"].to_pylist() == list(range(299_999, -1, -1))
    assert pq.read_table(tmp_path / "split" / "k=1")["id"].to_pylist() == list(range(299_999, -1, -2))
    assert spark.read.parquet(str(tmp_path / "plain")).tail(1)[0].id == 0


def test_a_failed_overwrite_leaves_the_old_data(spark, tmp_path):
    path = str(tmp_path / "data")
    spark.range(3).write.parquet(path)
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.range(-300_000, 1).select(1 / F.col("id")).write.mode("overwrite").parquet(path)
    assert os.listdir(tmp_path) == ["data"]
    assert [row.id for row in spark.read.parquet(path).collect()] == [0, 1, 2]


def test_a_job_may_overwrite_what_it_reads(spark, tmp_path):
    path = str(tmp_path / "data")
    spark.range(3).write.parquet(path)
    spark.read.parquet(path).select((F.col("id") * 2).alias("id")).write.mode("overwrite").parquet(path)
    assert [row.id for row in spark.read.parquet(path).collect()] == [0, 2, 4]


def test_a_broken_file_is_named(spark, tmp_path):
    (tmp_path / "broken.parquet").write_bytes(b"PAR1 and nothing more")
    with pytest.raises(PySparkException, match=r"broken\.parquet"):
        spark.read.parquet(str(tmp_path))


@pytest.mark.parametrize(
    ("action", "named"),
    [
        (lambda spark, path: spark.read.option("modifiedAfter", "2020-01-01T00:00:00").parquet(path), "modifiedafter"),
        (lambda spark, path: spark.range(1).write.option("parquet.block.size", 1).parquet(path), "block.size"),
        (lambda spark, path: spark.read.orc(path), "orc"),
        (lambda spark, path: spark.range(1).write.parquet("hdfs://" + path), "hdfs"),
    ],
)
def test_what_is_not_built_is_refused_by_name(spark, tmp_path, action, named):
    with pytest.raises(PySparkException, match=named):
        action(spark, str(tmp_path / "data"))
    assert os.listdir(tmp_path) == []


def test_unread_fields_of_a_struct_stay_in_the_file(spark, tmp_path):
    values = [{"a": 1, "b": "x", "c": {"d": 2}}, None, {"a": None, "b": "y", "c": None}]
    path = tmp_path / "f.parquet"
    pq.write_table(pa.table({"s": values}), path, use_dictionary=False)
    frame = spark.read.parquet(str(path))
    assert frame.select(F.col("s").isNull(), "s.a").collect() == [(False, 1), (True, None), (False, None)]
    with path.open("r+b") as file:
        file.seek(pq.read_metadata(path).row_group(0).column(1).data_page_offset)
        file.write(b"\xff" * 16)
    renamed = frame.withColumnRenamed("s", "t")
    assert renamed.select("t.a", "t.c").collect() == [(1, (2,)), (None, None), (None, None)]
    assert frame.filter("s.c.d = 2").count() == 1
    with pytest.raises(PySparkException):
        frame.select("s.b").collect()
