import contextlib
import io

import pytest


def printed(action):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        action()
    return output.getvalue()


def awkward(spark):
    rows = [(1, "a\nb\t日本😀", None), (22, "x" * 30, 1.5), (None, "😀" * 30, -0.0), (4, "\a\b\f\r\v\\ｱ", 1e21)]
    return spark.createDataFrame(rows, "i int, `名\ts` string, d double")


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("truncate", [True, False, 3, 4, 6])
def test_layout(spark, expect, truncate, vertical):
    expect(lambda: printed(lambda: awkward(spark).show(20, truncate, vertical)))


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("rows", [-1, 0, 1, 2, 4, 2**31 - 1])
def test_row_count(spark, expect, rows, vertical):
    expect(lambda: printed(lambda: awkward(spark).select("i").show(rows, vertical=vertical)))


def test_no_columns(spark, expect):
    expect(lambda: printed(awkward(spark).select().show))


def test_repeated_names(spark, expect):
    expect(lambda: printed(spark.range(2).selectExpr("id", "id + 1 AS id").show))


def test_nested_values(spark, expect):
    df = spark.createDataFrame(
        [([1, None], {"k": b"ab"}, (True, None))], "a array<int>, m map<string,binary>, s struct<x:boolean,y:date>"
    )
    expect(lambda: printed(lambda: (df.show(), df.printSchema(), df.printSchema(1))))


@pytest.mark.parametrize("method", ["_repr_html_", "__repr__"])
@pytest.mark.parametrize("eager", ["true", "false"])
def test_notebook_display(spark, expect, method, eager):
    conf = {"spark.sql.repl.eagerEval.enabled": eager, "spark.sql.repl.eagerEval.maxNumRows": "1"}
    expect(lambda: getattr(spark.createDataFrame([("<a&'\">",), ("b",)], ["<c>"]), method)(), conf=conf)
