"""User-defined table functions."""

import datetime
import sys
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark import cloudpickle
from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StringType, StructType
from pyspark.sql.udtf import (
    AnalyzeResult,
    OrderingColumn,
    PartitioningColumn,
    SelectedColumn,
    SkipRestOfInputTableException,
)

cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Words:
    def eval(self, text, separator=" "):
        yield from enumerate(text.split(separator) if text else [])


class Total:
    def __init__(self):
        self.total = 0

    def eval(self, number):
        self.total += 10 // (number + 1)
        yield (str(number),)

    def terminate(self):
        yield (f"total {self.total}",)


class Gather:
    def __init__(self):
        self.rows = []

    def eval(self, row, most=9):
        if len(self.rows) == most:
            raise SkipRestOfInputTableException("enough")
        self.rows.append(row)

    def terminate(self):
        yield (repr(self.rows),)


class Describe:
    @staticmethod
    def analyze(*arguments, **keywords):
        named = [*enumerate(arguments), *keywords.items()]
        return AnalyzeResult(StructType().add(repr(named), IntegerType()))

    def eval(self, *arguments, **keywords):
        yield (len(arguments),)


@dataclass
class Prefixed(AnalyzeResult):
    prefix: str = ""


class Arranged(Gather):
    def __init__(self, result):
        super().__init__()
        self.rows.append(result.prefix)

    @staticmethod
    def analyze(row):
        return Prefixed(
            StructType().add("text", StringType()),
            partitionBy=[PartitioningColumn("id % 2")],
            orderBy=[OrderingColumn("id", ascending=False)],
            select=[SelectedColumn("id"), SelectedColumn("length(text)", "size")],
            prefix="rows",
        )


class Refuses:
    @staticmethod
    def analyze():
        raise ValueError("no")

    def eval(self):
        yield (1,)


class Doubled:
    def eval(self, batch):
        yield pa.table({"n": [2 * value for value in batch["id"].to_pylist()]})


class Repeated:
    def eval(self, values):
        yield pa.table({"n": values.to_pylist() * 2})


class Calls:
    def __init__(self, spark, use_arrow):
        self.spark = spark
        self.use_arrow = use_arrow
        self.lines = spark.createDataFrame([(1, "a b"), (2, None), (3, "c"), (4, "d,e f")], "id int, text string")
        self.lines.createOrReplaceTempView("lines")
        self.words = self.register("words", Words, "at int, word string")
        spark.udtf.register("same_words", F.udtf(Words, returnType="at int, word string").asDeterministic())
        self.gather = self.register("gather", Gather, "text string")
        self.describe = self.register("described", Describe, None)
        self.register("total", Total, "text string")
        self.register("arranged", Arranged, None)
        self.sql = spark.sql

    def register(self, name, handler, schema):
        return self.spark.udtf.register(name, F.udtf(handler, returnType=schema, useArrow=self.use_arrow))

    def giving(self, schema, *rows):
        class Give:
            def eval(self):
                yield from rows

        return F.udtf(Give, returnType=schema, useArrow=self.use_arrow)()


DAY = datetime.date(2024, 2, 29)

# What the worker does differs by mode.
IN_BOTH_MODES = {
    "call": lambda c: c.words(F.lit("a b")),
    "keywords": lambda c: c.words(separator=F.lit(","), text=F.lit("a,b c")),
    "lateral": lambda c: c.sql("SELECT * FROM lines, LATERAL words(text)"),
    "terminate": lambda c: c.sql("SELECT * FROM range(0, 4, 1, 2), LATERAL total(id)"),
    "table_partitioned": lambda c: c.sql("SELECT * FROM gather(TABLE(lines) PARTITION BY id % 2 ORDER BY id DESC)"),
    "skips_rest": lambda c: c.sql("SELECT * FROM gather(TABLE(lines) WITH SINGLE PARTITION ORDER BY id, most => 2)"),
    "analyze_arranges": lambda c: c.sql("SELECT * FROM arranged(TABLE(lines))"),
    "raises": lambda c: c.sql("SELECT * FROM total(-1)"),
    "wrong_arguments": lambda c: c.words(),
    "arguments": lambda c: c.sql(
        "SELECT * FROM gather(named_struct('d', date'2024-01-02', 'm', map(1, 1.5), 'b', x'41', 'a', array(1, null)))"
    ),
    "types": lambda c: c.giving(
        "d date, m map<string,int>, s struct<a:int>, n decimal(4,1), a array<double>",
        (DAY, {"a": 1}, (1,), Decimal("1.5"), [1.5]),
        (None,) * 5,
    ),
    "kinds_of_row": lambda c: c.giving("a int, b string", [1, "x"], Row(b="y", a=2), {"a": 3, "b": "z"}),
    "none_as_row": lambda c: c.giving("a int, b int", None),
    "bare_value": lambda c: c.giving("a int", 1),
    "misfit": lambda c: c.giving("a double, b string", (1, 2)),
    "text_as_int": lambda c: c.giving("a int", ("x",)),
    "too_many_columns": lambda c: c.giving("a int", (1, 2)),
    "null_in_not_null": lambda c: c.giving(StructType().add("a", IntegerType(), False), (None,)),
    "no_rows": lambda c: c.giving("a int"),
}

PLANS = {
    "sql": lambda c: c.sql("SELECT w.b FROM WORDS('a-b', separator => '-') AS w(a, b)"),
    "lateral_alias": lambda c: c.sql("SELECT l.id, w.b FROM lines l JOIN LATERAL words(l.text) w(a, b) WHERE a = 0"),
    "lateral_twice": lambda c: c.sql(
        "SELECT id, b.word FROM lines, LATERAL words(text) a, LATERAL words(a.word, ',') b"
    ),
    "lateral_on": lambda c: c.sql("SELECT * FROM lines JOIN LATERAL words(text) ON at < id - 2"),
    "lateral_left": lambda c: c.sql("SELECT * FROM lines LEFT JOIN LATERAL words(text)"),
    "lateral_left_on_true": lambda c: c.sql("SELECT * FROM lines LEFT JOIN LATERAL words(text) ON true"),
    "lateral_left_on": lambda c: c.sql("SELECT * FROM lines LEFT JOIN LATERAL words(text) ON at = 1"),
    "lateral_constant": lambda c: c.sql("SELECT * FROM range(0, 2, 1, 1), LATERAL total(1)"),
    "lateral_count": lambda c: c.sql("SELECT count(*) FROM lines, LATERAL words(text)"),
    "lateral_select": lambda c: c.sql(
        "SELECT * FROM lines, LATERAL (SELECT upper(word) FROM same_words(text) WHERE at = 0)"
    ),
    "lateral_join": lambda c: c.lines.lateralJoin(c.words(F.col("text").outer())).select(c.lines.id, "word"),
    "lateral_join_left": lambda c: c.lines.lateralJoin(c.words(F.col("text").outer()).alias("w"), how="left"),
    "filter_comes_later": lambda c: c.sql("SELECT * FROM range(-1, 2, 1, 1), LATERAL total(id) WHERE id >= 0"),
    "subquery_as_argument": lambda c: c.sql("SELECT * FROM words((SELECT max(text) FROM lines))"),
    "in_subquery": lambda c: c.sql("SELECT * FROM lines WHERE text IN (SELECT word FROM words('c x'))"),
    "table": lambda c: c.sql("SELECT * FROM gather(TABLE(SELECT id FROM range(0, 4, 1, 2)))"),
    "table_by_keyword": lambda c: c.sql(
        "SELECT * FROM gather(most => 1, row => TABLE(lines) PARTITION BY (id > 2, id > 0) ORDER BY (text DESC, id))"
    ),
    "table_of_nothing": lambda c: c.sql(
        "SELECT * FROM gather(TABLE(SELECT * FROM lines WHERE id > 9) WITH SINGLE PARTITION)"
    ),
    "table_only_ordered": lambda c: c.sql("SELECT * FROM gather(TABLE(lines) ORDER BY id)"),
    "two_tables": lambda c: c.sql("SELECT * FROM gather(TABLE(lines), TABLE(lines))"),
    "as_table": lambda c: c.gather(c.lines.asTable().partitionBy(F.col("id") > 1).orderBy(F.desc("id")), F.lit(2)),
    "as_one_partition": lambda c: c.gather(c.lines.asTable().withSinglePartition().orderBy("id")),
    "analyze": lambda c: c.sql("SELECT * FROM described(1 + 1, date'2024-01-02', array('a'), x => null)"),
    "analyze_column": lambda c: c.sql("SELECT * FROM lines, LATERAL described(id)"),
    "analyze_table": lambda c: c.describe(c.lines.asTable()),
    "analyze_raises": lambda c: F.udtf(Refuses)(),
    "arranged_twice": lambda c: c.sql("SELECT * FROM arranged(TABLE(lines) PARTITION BY id)"),
    "arrow_table": lambda c: F.arrow_udtf(Doubled, returnType="n int")(c.lines.asTable()),
    "arrow_partitioned": lambda c: F.arrow_udtf(Doubled, returnType="n int")(c.lines.asTable().partitionBy("text")),
    "arrow_values": lambda c: F.arrow_udtf(Repeated, returnType="n long")(F.lit(3)),
    "arrow_lateral": lambda c: c.lines.lateralJoin(F.arrow_udtf(Repeated, returnType="n long")(F.col("id").outer())),
}


@pytest.mark.parametrize("mode", ["arrow", "pickle"])
@pytest.mark.parametrize("name", IN_BOTH_MODES)
def test_rows(spark, expect, name, mode):
    expect(lambda: IN_BOTH_MODES[name](Calls(spark, mode == "arrow")))


@pytest.mark.parametrize("name", PLANS)
def test_plan(spark, expect, name):
    expect(lambda: PLANS[name](Calls(spark, True)))
