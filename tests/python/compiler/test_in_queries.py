"""Kernels inside the engine, on the vectors that it really passes."""

import json
from datetime import datetime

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


def frame_of(spark, **columns):
    return spark.createDataFrame(pa.table(columns)).coalesce(1)


def checksum(text):
    """Slow enough to be shared among threads, and to be looked up."""
    total = 0
    for _ in range(60):
        for char in text:
            total = (total * 31 + ord(char)) % 1_000_003
    return total


@pytest.mark.parametrize("distinct", [700, 9000])
@pytest.mark.parametrize(
    ("returns", "finish"),
    [("long", lambda n: n), ("string", lambda n: f"the checksum is {n}"), ("array<long>", lambda n: [n] * (n % 3))],
)
def test_slow_rows_with_nulls_and_exits(spark, distinct, returns, finish):
    def function(text, n):
        if text is None or text.endswith("7"):
            return None
        return finish(checksum(text) + n * 2**62 // 2**62)

    texts = [None if row % 97 == 0 else str(row * 7919 % distinct) for row in range(9000)]
    numbers = [2 if row % 500 == 1 else row % 2 for row in range(9000)]
    frame = frame_of(spark, text=texts, n=numbers).select(F.udf(function, returns)("text", "n"))
    expected = {pair: function(*pair) for pair in set(zip(texts, numbers, strict=True))}
    assert [row[0] for row in frame.collect()] == [expected[pair] for pair in zip(texts, numbers, strict=True)]
    (udf,) = firesteel.report(frame).udfs
    exits = sum(n == 2 and expected[text, n] is not None for text, n in zip(texts, numbers, strict=True))
    assert (udf.tier, udf.fallback_rows) == ("native", exits)


def test_a_loop_sees_only_the_dictionary_entries_that_reach_it(spark, tmp_path):
    def from_the_a(word):
        while word is not None and not word.startswith("a"):
            word = word[1:]
        return word

    pq.write_table(pa.table({"word": ["bar", "none", "spa"] * 3000}), tmp_path / "words.parquet")
    words = spark.read.parquet(str(tmp_path / "words.parquet")).filter(F.col("word").contains("a"))
    assert sorted(row[0] for row in words.select(F.udf(from_the_a)("word")).distinct().collect()) == ["a", "ar"]


def user_of(text):
    try:
        return json.loads(text)["user"]
    except (TypeError, ValueError, KeyError):
        return "nobody"


def total_of(text):
    if text is None or not text.startswith("{"):
        return None
    return sum(item["n"] for item in json.loads(text).get("items", [])) * 4 // 4


def names_of(text):
    return sorted(json.loads(text)) if text and text[0] == "{" else []


def without_user(text):
    fields = json.loads(text) if text and text[0] == "{" else {}
    fields.pop("user", None)
    return json.dumps(fields)


@pytest.mark.parametrize("largest", [5, 2**62])
def test_neighbours_that_decode_the_same_text(spark, largest):
    texts = [json.dumps({"user": f"u{n}", "items": [{"n": n}, {"n": 1}], "x": [n]}) for n in range(7000)]
    texts[5:9] = None, "not json", "{}", "[1"
    texts[3000] = json.dumps({"items": [{"n": largest}]})
    functions = [(total_of, "long"), (without_user, "string"), (user_of, "string"), (names_of, "array<string>")]
    frame = frame_of(spark, text=texts).select(*(F.udf(function, returns)("text") for function, returns in functions))
    assert [list(row) for row in frame.collect()] == [[function(text) for function, _ in functions] for text in texts]
    assert [udf.fallback_rows for udf in firesteel.report(frame).udfs] == [int(largest > 5), 0, 0, 0]


def test_neighbours_share_only_equal_calls(spark):
    def reader(column, layout, field):
        def read(text):
            return datetime.strptime(text.strip(), layout).timetuple()[field]

        return F.udf(read, "int")(column)

    dates = frame_of(spark, a=[" 01/02/2024"] * 3, b=["05/06/2024"] * 3)
    readers = [
        reader(column, layout, field) for column in "ab" for layout in ("%d/%m/%Y", "%m/%d/%Y") for field in (1, 2)
    ]
    assert {tuple(row) for row in dates.select(*readers).collect()} == {(2, 1, 1, 2, 6, 5, 5, 6)}
