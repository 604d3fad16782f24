"""spark.read.json and csv of strings that are no files."""

import pytest

JSON = ['{"a": 1, "b": {"c": [1]}}', '{"a": 2.5,\n "d": null}', '[{"a": 3}, {"a": 4}]', "[]", "", "{", "7"]
CSV = ["n,name", "", "1,a", '2,"b\nc"', "#3,d", "n,name", "x,e,more", "4"]
BROKEN = "a int, _corrupt_record string"

CASES = {
    "json": ("json", JSON, {}),
    "json, schema": ("json", JSON, {"schema": BROKEN}),
    "json, dropped": ("json", JSON, {"schema": "a int not null", "mode": "DROPMALFORMED"}),
    "json, failing": ("json", JSON, {"schema": "a int", "mode": "FAILFAST"}),
    "json, failing inference": ("json", JSON, {"mode": "FAILFAST"}),
    "json, options": ("json", JSON[:2], {"primitivesAsString": True, "multiLine": True}),
    "json, nested as text": ("json", ['{"a": { "b" : 1.50 }}'], {"schema": "a string"}),
    "json, nothing": ("json", [], {}),
    "json, no fields": ("json", ["{}", "{}"], {}),
    "csv": ("csv", CSV, {}),
    "csv, header": ("csv", CSV, {"header": True, "comment": "#"}),
    "csv, inferred": ("csv", CSV[:6], {"header": True, "inferSchema": True, "comment": "#"}),
    "csv, schema": ("csv", CSV, {"header": True, "schema": "a int, b string, _corrupt_record string"}),
    "csv, dropped": ("csv", CSV, {"schema": "a int, b string", "mode": "DROPMALFORMED"}),
    "csv, separator": ("csv", ["1;2020-01-02", "2;"], {"sep": ";", "inferSchema": True}),
    "csv, nothing": ("csv", [], {"header": True}),
}


@pytest.mark.parametrize("name", CASES)
def test_strings(spark, expect, name):
    form, texts, options = CASES[name]
    frame = spark.createDataFrame([(text,) for text in texts], "value string")
    expect(lambda: getattr(spark.read, form)(frame, **options), ordered=True)


@pytest.mark.parametrize("form, texts", [("json", JSON[:3]), ("csv", CSV[:3])])
def test_an_rdd(spark, expect, form, texts):
    expect(lambda: getattr(spark.read, form)(spark.sparkContext.parallelize(texts, 2)), ordered=True)


@pytest.mark.parametrize("columns", ["1 AS a", "'{}' AS a, '{}' AS b"])
def test_other_columns(spark, expect, columns):
    expect(lambda: spark.read.json(spark.sql(f"SELECT {columns}")))
