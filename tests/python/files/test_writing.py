import gzip
import os

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from support.files import listed, save_all, written
from support.frames import cases

AWKWARD = ["a,b", 'say "hi"', "back\\slash", 'both \\ and "', " pad ", " ", "", None, "two\nlines\n", "#hash", "é€"]


def awkward(form, **options):
    rows = [(value, value) for value in AWKWARD]
    return lambda t: written(t, t.spark.createDataFrame(rows, "a string, `b c` string"), form, **options)


def flat_types(t):
    return t.all_types.select(*t.all_types.columns[:14], F.expr("interval '1 2' day to hour").alias("span"))


def numbers(t, *keys):
    return t.spark.createDataFrame([(n, key) for n, key in enumerate(keys)], "n int, k string").coalesce(1)


def overwritten(t, frame, **options):
    numbers(t, "a", "b").write.partitionBy("k").csv(t.path)
    os.remove(t.path + "/_SUCCESS")
    frame.write.options(**options).partitionBy("k").csv(t.path, mode="overwrite")
    return listed(t)


test_formats = cases(
    {
        "csv": awkward("csv", header=True),
        "csv, doubled quotes": awkward("csv", escape='"', sep="\t", lineSep="\r\n"),
        "csv, all quoted": awkward("csv", quoteAll=True, header=True),
        "csv, markers": awkward("csv", nullValue="NA", emptyValue="-", escapeQuotes=False),
        "csv, padding kept": awkward("csv", ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False),
        "csv, latin-1": awkward("csv", encoding="ISO-8859-1"),
        "csv, UTF-16": awkward("csv", encoding="UTF-16"),
        "csv, gzip": awkward("csv", compression="gzip"),
        "csv, types": lambda t: written(t, flat_types(t), "csv"),
        "csv, patterns": lambda t: written(
            t, flat_types(t).select("day", "at"), "csv", dateFormat="d/M", timestampFormat="H:mm", timeZone="+05:30"
        ),
        "csv, a lone null": lambda t: written(t, numbers(t, "a", None).select("k"), "csv"),
        "csv, no rows": lambda t: written(t, numbers(t, "a").where("n > 0"), "csv", header=True),
        "csv, nested": lambda t: written(t, t.nested, "csv"),
        "csv, repeated names": lambda t: written(t, numbers(t, "a").select("k", "k"), "csv", header=True),
        "json": awkward("json"),
        "json, nulls kept": lambda t: written(t, t.nested, "json", ignoreNullFields=False, compression="gzip"),
        "json, types": lambda t: written(t, t.all_types, "json"),
        "text": lambda t: written(t, numbers(t, *AWKWARD).select("k"), "text", lineSep="|"),
        "text, not a string": lambda t: written(t, t.spark.range(1), "text"),
    }
)

test_folders = cases(
    {
        "partitioned": lambda t: written(t, numbers(t, "a", "b", "a"), "json", partitionBy="k"),
        "rows per file": lambda t: written(t, numbers(t, *"abcde"), "csv", maxRecordsPerFile=2, header=True),
        "rows per file and folder": lambda t: written(
            t, numbers(t, *"abaa"), "csv", maxRecordsPerFile=2, partitionBy="k"
        ),
        "static overwrite": lambda t: overwritten(t, numbers(t, "b", "c")),
        "dynamic overwrite": lambda t: overwritten(t, numbers(t, "b", "c"), partitionOverwriteMode="dynamic"),
        "dynamic overwrite without rows": lambda t: overwritten(
            t, numbers(t, "b").where("n > 0"), partitionOverwriteMode="dynamic"
        ),
        "column in files and folders": lambda t: t.spark.read.csv(
            save_all(t, {"k=1/j=x/f": "a,K,b\np,q,r", "k=2/j=y/f": "a,K,b\ns,t,u"}), header=True
        ).where("k > 1"),
        "declared in files and folders": lambda t: t.spark.read.json(
            save_all(t, {"k=1/f": '{"k": 5, "a": 2}'}), "k long, a int"
        ),
    }
)


def test_the_setting_makes_an_overwrite_dynamic(spark, expect, tmp_path):
    def overwrite():
        for start in (0, 1):
            rows = spark.range(start, start + 2).select(F.lit(start).alias("run"), "id")
            rows.write.partitionBy("id").parquet(str(tmp_path / "data"), mode="overwrite")
        return spark.read.parquet(str(tmp_path / "data"))

    expect(overwrite, conf={"spark.sql.sources.partitionOverwriteMode": "dynamic"})


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_sort_reaches_the_file(spark, tmp_path, form):
    spark.range(300_000).orderBy(F.desc("id")).write.save(str(tmp_path / "data"), form, compression="gzip")
    rows = spark.read.load(str(tmp_path / "data"), form, "id long")
    assert rows.toArrow()["id"].to_pylist() == list(range(299_999, -1, -1))


def test_a_failed_dynamic_overwrite_leaves_the_old_data(spark, tmp_path):
    spark.range(2).select("id", F.lit(1).alias("k")).write.partitionBy("k").csv(str(tmp_path), mode="append")
    failing = spark.range(3).select(1 / F.col("id"), F.lit(1).alias("k"))
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        failing.write.option("partitionOverwriteMode", "dynamic").partitionBy("k").csv(str(tmp_path), mode="overwrite")
    assert sorted(os.listdir(tmp_path)) == ["_SUCCESS", "k=1"]
    assert spark.read.csv(str(tmp_path)).count() == 2


@pytest.mark.parametrize("keys", [3, 150])
@pytest.mark.parametrize("form", ["parquet", "json"])
def test_each_folder_gets_one_file_with_its_rows_in_order(spark, tmp_path, form, keys):
    count = 260_000  # several batches
    rows = spark.range(count).selectExpr("id", "if(id % 7 > 0, repeat(id, 3), NULL) AS text", "array(id) AS ids")
    rows.withColumn("k", rows.id % keys).write.save(str(tmp_path / "t"), form, partitionBy="k")
    assert len(list(tmp_path.glob("t/k=*/part-*"))) == keys
    for key in (1, keys - 1):
        read = spark.read.load(str(tmp_path / f"t/k={key}"), form, rows.schema)
        assert read.toArrow().to_pydict() == rows.where(rows.id % keys == key).toArrow().to_pydict()


def test_a_gzip_file_of_many_batches_is_one_text(spark, tmp_path):
    spark.range(100_000).write.csv(str(tmp_path / "t"), header=True, compression="gzip")
    (file,) = tmp_path.glob("t/part-*")
    assert gzip.decompress(file.read_bytes()).decode().split() == ["id", *map(str, range(100_000))]
