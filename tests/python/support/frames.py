"""Small DataFrames with repeats, nulls and ties, and a way to make a test of each query over them."""

import functools
import math
from datetime import date, datetime
from decimal import Decimal

import pytest


class Frames:
    """Each frame is made once for each test, so that a query can name it twice."""

    def __init__(self, spark):
        self.spark = spark

    @functools.cached_property
    def crew(self):
        rows = [
            (1, "Ana", "deck", 30, None),
            (2, "Ben", "deck", 20, 1),
            (3, "Cal", "deck", 20, 1),
            (4, "Dee", "galley", 15, 1),
            (5, "Eli", "galley", None, 4),
            (6, "Fay", None, 40, 4),
        ]
        return self.spark.createDataFrame(rows, "id int, name string, post string, pay int, chief int")

    @functools.cached_property
    def posts(self):
        rows = [("deck", 1), ("galley", 2), ("galley", 3), ("bridge", 4), (None, 5)]
        return self.spark.createDataFrame(rows, "post string, level int")

    @functools.cached_property
    def floats(self):
        values = [0.0, -0.0, math.nan, None, math.inf, -1.5, math.nan]
        return self.spark.createDataFrame(list(enumerate(values)), "i int, x double")

    @functools.cached_property
    def nested(self):
        rows = [(1, [3, None, 1], {"a": 1}, (1, "x")), (2, [], {}, (None, None)), (3, None, None, None)]
        return self.spark.createDataFrame(rows, "i int, xs array<int>, m map<string,int>, s struct<n:int,t:string>")

    @functools.cached_property
    def all_types(self):
        columns = (
            "b boolean, t tinyint, h smallint, n int, l long, f float, d double, c decimal(4,2), w decimal(30,3), "
            "s string, y binary, day date, at timestamp, wall timestamp_ntz, xs array<struct<A:int,b:array<string>>>, "
            "m map<string,struct<v:double>>, r struct<p:int,q:struct<z:string>>"
        )
        moment = datetime(1969, 12, 31, 23, 59, 59, 999999)
        numbers = (True, -128, 32767, -1, 2**63 - 1, 0.1, math.nan, Decimal("-99.99"), Decimal("1" * 27 + ".125"))
        others = ("a long é text\0 with 'quotes'", b"\0\xff", date(1, 1, 1), moment, moment)
        nested = ([(1, ["x", None]), None], {"k": (1.5,), "n": None}, (None, ("z",)))
        return self.spark.createDataFrame([numbers + others + nested, (None,) * 17], columns)

    def sql(self, query):
        self.crew.createOrReplaceTempView("crew")
        self.posts.createOrReplaceTempView("posts")
        return self.spark.sql(query)


def cases(queries, **options):
    """A test for each of `queries`, which maps a name to a function of Frames or to SQL text."""

    @pytest.mark.parametrize("name", queries)
    def test(name, spark, expect, tmp_path):
        frames = Frames(spark)
        frames.path = str(tmp_path / "data")
        query = queries[name]
        expect(lambda: frames.sql(query) if isinstance(query, str) else query(frames), **options)

    return test
