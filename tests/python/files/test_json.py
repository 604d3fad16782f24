import gzip
import json

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from support.files import read
from support.frames import cases


def lines(*records, schema=None, **options):
    return lambda t: read(t, "json", "\n".join(records), schema, **options)


def whole(content, schema=None, **options):
    return lambda t: read(t, "json", content, schema, multiLine=True, **options)


def typed(type_name, *values, **options):
    return lines(*(f'{{"v": {value}}}' for value in values), schema=f"v {type_name}, _corrupt_record string", **options)


def on_text(column, *texts):
    return lambda t: t.spark.createDataFrame([(text,) for text in texts], "text string").select(column())


MIXED = ('{"a": 1, "b": "x"}', '{"a": "one", "b": "y"}', '{"a": 3, "b"', "", "7", "null", '[{"a": 4}, {"a": 4.5}]')
SCHEMA = "a long, b string, _corrupt_record string"
SPELLED = '{"v": {"a": 1.50,  "b": [1e2, "\\u0041"]}, "w": 1.50}'

test_inference = cases(
    {
        "sorted and merged": lines('{"z": 1, "B": {"y": 1}, "é": true}', '{"z": 2.5, "B": {"x": [1, 2.5]}, "a": null}'),
        "no common type": lines('{"a": 1, "b": [1], "c": {"d": 1}}', '{"a": true, "b": {"x":  1}, "c": 1.50}'),
        "nothing to go by": lines('{"a": [], "b": {}, "c": "", "d": [{}], "": 1}', '{"c": 1}'),
        "large numbers": lines('{"a": 1, "b": 1.5, "c": 1' + "0" * 40 + "}", '{"a": 1' + "0" * 20 + ', "b": 1e2}'),
        "as strings": lines('{"a": 1.0, "b": [true]}', primitivesAsString=True),
        "decimals": lines('{"a": 1.50, "b": "2.5", "c": 0.001}', '{"a": 100}', prefersDecimal=True),
        "timestamps": lines('{"a": "2020-01-02 03:04:05", "b": "x"}', inferTimestamp=True),
        "without null fields": lines('{"a": null, "b": [], "c": 1}', dropFieldIfAllNull=True),
        "names in two cases": lines('{"a": 1}', '{"A": 2, "b": 1}'),
        "malformed": lines(*MIXED),
        "malformed and dropped": lines(*MIXED, mode="DROPMALFORMED"),
        "malformed and failing": lines(*MIXED, mode="FAILFAST"),
        "pretty, read by line": lines("{", '"a": 1', "}"),
        "empty file": lines(),
    },
    ordered=True,
)

test_reading = cases(
    {
        "permissive": lines(*MIXED, schema=SCHEMA),
        "dropped": lines(*MIXED, schema=SCHEMA, mode="DROPMALFORMED"),
        "dropped and pruned": lambda t: lines(*MIXED, schema=SCHEMA, mode="DROPMALFORMED")(t).select("b"),
        "counted": lambda t: lines(*MIXED, "[]", schema=SCHEMA)(t).count(),
        "failing": lines(*MIXED, schema=SCHEMA, mode="FAILFAST"),
        "text after the value": lines('{"a": 1},', '{"a": 2}{"a": 3}'),
        "repeated key": lines('{"a": 1, "a": 2}', schema=SCHEMA),
        "dialect": lines("{'a': NaN}", '{"a": -Infinity}', '{"a": 01}', "{a: 1}", '{"b": "\t"}'),
        "strict dialect": lines("{'a': 1}", '{"a": NaN}', '{"a": 2}', allowSingleQuotes=False),
        "integers": typed("int", "1", "1.0", '"1"', "3000000000", '""', "true"),
        "doubles": typed("double", "1", '"NaN"', '"1.5"', "1e400", "-0"),
        "decimals": typed("decimal(4,1)", "1.25", '"1,0"', "1000"),
        "timestamps": typed("timestamp", "86400", '"2020-01-02T03:04:05+01:00"', "1.5"),
        "dates": typed("date", '"2/1/2020"', '"2020-01-02"', dateFormat="d/M/yyyy"),
        "bytes": typed("binary", '"YWI="', '"YW!="', '""'),
        "arrays": typed("array<struct<n:int>>", '[{"n": 1}, null]', '[{"n": "x"}, {"n": 2}]', '[{"n": 1}, 2]', "{}"),
        "maps": typed("map<string,int>", '{"a": 1}', '{"a": "x", "b": 2}', "[]"),
        "spelling by line": lines(SPELLED, schema="v string, w string"),
        "spelling in a whole file": whole(SPELLED, "v string, w string"),
        "spelling with an encoding": lines(SPELLED, schema="v string, w string", encoding="UTF-8"),
        "spelling in gzip": whole(gzip.compress(SPELLED.encode()), "v string, w string", name="f.json.gz"),
        "bad bytes": lambda t: read(t, "json", b'{"b": "caf\xe9s"}\n{"b": "ok"}', "a long, b string"),
        "array in a whole file": whole('\ufeff[\n {"a": 1},\n {"b": "x"}\n]\n'),
        "one bad element": whole('[{"a": 1}, {"a": "x"}]', SCHEMA),
        "lines in a whole file": whole('{"a": 1}\n{"a": 2}\n'),
        "whole file cut short": whole('[{"a": 1},\n{"a"', SCHEMA),
        "UTF-16": whole('{"b": "é"}'.encode("utf-16"), encoding="UTF-16"),
        "line separator": lines('{"a": 1};{"a":\n2}', lineSep=";"),
    },
    ordered=True,
)

test_functions = cases(
    {
        "from_json": on_text(lambda: F.from_json("text", SCHEMA), *MIXED, None),
        "from_json, array": on_text(lambda: F.from_json("text", "array<struct<a:long>>"), *MIXED),
        "from_json, map": on_text(lambda: F.from_json("text", "map<string,string>"), SPELLED, "[]"),
        "from_json, failing": on_text(lambda: F.from_json("text", SCHEMA, {"mode": "FAILFAST"}), *MIXED),
        "to_json": lambda t: t.all_types.select(F.to_json(F.struct("*")).alias("text")),
        "to_json, pretty": lambda t: t.nested.select(F.to_json(F.struct("*"), {"pretty": "true"})),
        "from_csv": on_text(lambda: F.from_csv("text", SCHEMA), "1,a", 'x,"b,c"', "1", "", "1,a\nb", None),
        "to_csv": lambda t: t.all_types.select(F.to_csv(F.struct(*t.all_types.columns[:14])).alias("text")),
        "schema_of_json": lambda t: t.spark.range(1).select(
            *(F.schema_of_json(text) for text in ('{"b": [1], "a b": {"c": 1.5}}', "[]", "[{}]", "{}", "1", "null"))
        ),
        "schema_of_csv": lambda t: t.spark.range(1).select(F.schema_of_csv("1|a||2.5", {"sep": "|"})),
        "inferred schema": on_text(lambda: F.from_json("text", F.schema_of_json('{"a": 0}')), '{"a": 5}'),
    },
    ordered=True,
)


def test_a_large_file_gives_every_row_in_order(spark, tmp_path):
    count = 150_000
    records = ({"id": i, "tags": ["some text"] * (i % 4), "inner": {"n": i}} for i in range(count))
    (tmp_path / "large.json").write_text("\n".join(map(json.dumps, records)) + '\n{"id": 0.5, "late": true}')
    rows = spark.read.json(str(tmp_path))
    assert rows.schema.simpleString() == "struct<id:double,inner:struct<n:bigint>,late:boolean,tags:array<string>>"
    table = rows.select("inner.n", F.array_size("tags").alias("size")).toArrow()
    assert table["n"].to_pylist() == [*range(count), None]
    assert table["size"].to_pylist() == [*(i % 4 for i in range(count)), None]


def test_an_encoding_is_not_guessed(spark, tmp_path):
    (tmp_path / "wide.json").write_bytes('{"a": 1}'.encode("utf-16"))
    with pytest.raises(PySparkException, match=r"wide\.json.*encoding"):
        spark.read.json(str(tmp_path), multiLine=True)
