"""foreach, foreachPartition and toLocalIterator."""

import datetime
import itertools

import pytest
from pyspark import TaskContext
from pyspark.sql import functions as F


def events(spark):
    rows = [(1, datetime.datetime(2024, 1, 2, 3), {"b": 1, "a": 2}, (0.5,)), (2, None, None, None)]
    return spark.createDataFrame(rows, "id int, at timestamp, tags map<string,int>, point struct<x:double>")


def written(folder):
    return {path.name: path.read_text() for path in sorted(folder.iterdir())}


def test_foreach(spark, expect, tmp_path):
    expect(lambda: [events(spark).foreach(lambda r: (tmp_path / str(r.id)).write_text(repr(r))), written(tmp_path)])


def test_foreach_partition(spark, expect, tmp_path):
    def save(rows):
        (tmp_path / str(TaskContext.get().partitionId())).write_text(repr(list(rows)))
        yield "a generator runs too"

    expect(lambda: [spark.range(0, 2, 1, 3).select("id", "id").foreachPartition(save), written(tmp_path)])


def test_foreach_that_raises(spark):
    with pytest.raises(Exception, match="ZeroDivisionError"):
        spark.range(2).foreach(lambda row: 1 / row.id)


def test_local_iterator(spark, expect):
    expect(lambda: list(events(spark).toLocalIterator()))


def test_local_iterator_gives_rows_before_the_query_ends(spark):
    rows = spark.range(10**14).select(F.col("id") + 1).toLocalIterator()
    assert [row[0] for row in itertools.islice(rows, 3)] == [1, 2, 3]
    assert spark.range(2).count() == 2
    assert next(rows)[0] == 4
