"""Kernels inside the engine, on the vectors that it really passes."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

import firesteel

WORDS = ["a", "12", None, "a text of more than twelve bytes", "9" * 30, "7"]


@pytest.mark.parametrize(("returns", "finish"), [("string", str), ("int", len)])
def test_dictionary_column_with_nulls_and_exits(spark, tmp_path, returns, finish):
    def function(word):
        return None if word == "a" else finish(str(int(word) * 2) if word and word.isdigit() else f"<{word}>")

    words = [WORDS[n * n % 11 % len(WORDS)] for n in range(5000)]
    pq.write_table(pa.table({"word": words}), tmp_path / "words.parquet")
    frame = spark.read.parquet(str(tmp_path / "words.parquet")).select(F.udf(function, returns)("word"))
    assert [row[0] for row in frame.collect()] == [function(word) for word in words]
    (udf,) = firesteel.report(frame).udfs
    assert (udf.tier, udf.fallback_rows) == ("native", words.count("9" * 30))
