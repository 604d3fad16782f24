import gzip
import random
import zlib

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from support.files import read, save_all
from support.frames import cases


def csv(content, schema=None, **options):
    return lambda t: read(t, "csv", content, schema, **options)


def odd_lines(**options):
    chance = random.Random(7)
    lines = ("".join(chance.choices('""",,\\ab Né', k=chance.randint(1, 9))) for _ in range(120))
    return csv("\n".join(lines), "a string, b string, c string", **options)


def inferred(*columns, **options):
    """Each of `columns` is the values of one, separated by semicolons."""
    rows = zip(*(column.split(";") for column in columns), strict=True)
    content = "\n".join("|".join(row) for row in rows)
    return lambda t: read(t, "csv", content, sep="|", inferSchema=True, **options).dtypes


def typed(type_name, *values, **options):
    return csv("\n".join(f"{value}|{value}" for value in values), f"text string, value {type_name}", sep="|", **options)


PEOPLE = "id,name\n1,Zoë\n2,Bo\n"
RAGGED = "1,2.5,a\nx,2.5,b\n3\n4,1.0,d,extra\n5,,\n"
SCHEMA = "id int, v double, s string"
WITH_CORRUPT = "id int, _corrupt_record string, v double, s string"

test_layout = cases(
    {
        "odd quoting": odd_lines(),
        "odd quoting, doubled quotes": odd_lines(escape='"', nullValue="N"),
        "odd quoting, trimmed": odd_lines(ignoreLeadingWhiteSpace=True, ignoreTrailingWhiteSpace=True, emptyValue="E"),
        "odd quoting, no quote": odd_lines(quote=""),
        "tab as two characters": csv("a\tb\n", sep="\\t"),
        "long delimiter": csv('a||"b||c"||\n|||x||y', delimiter="||"),
        "sep wins": csv("a;b,c", sep=";", delimiter=","),
        "line endings": csv("a,1\r\nb,2\rc,3\n\r\nd,4"),
        "line separator": csv("a,1;b,2;c,3\n", lineSep=";"),
        "byte order mark": csv("\ufeff" + PEOPLE, header=True),
        "comments": csv("\n#x\nid\n #y\n#z\n1\n", header=True, comment="#"),
        "headers": csv(",id,Name,name, padded ,id,NA\n0,1,a,b,c,2,3\n", header=True, nullValue="NA"),
        "only a header": csv("a,b\n", header=True, inferSchema=True),
        "header again": csv("n\n1\nn\n2\n", header=True, inferSchema=True),
        "empty file": csv(""),
        "blank file": csv("\n \n", header=True),
        "empty file with a schema": csv("", SCHEMA),
        "header of the largest file": lambda t: t.spark.read.csv(
            save_all(t, {"a": "x,y\n1,2\n", "b": "p,q\n3,4\n5,6\n", "c": ""}), header=True
        ),
        "lines in quotes": csv('a,b\r\n1,"x\r\ny"\r\n\r\n2,"""q"""\r\n', header=True, multiLine=True, escape='"'),
        "lines in quotes, read by line": csv('a,b\n1,"x\ny"\n', header=True),
        "quote left open": csv('\ufeffa,b\n1,"x\n2,y\n', header=True, multiLine=True),
        "latin-1": csv(PEOPLE.encode("latin-1"), header=True, encoding="iso-8859-1"),
        "latin-1 taken for UTF-8": csv(PEOPLE.encode("latin-1"), header=True),
        "ascii": csv(PEOPLE, header=True, encoding="us-ascii"),
        "UTF-16": csv(PEOPLE.encode("utf-16"), header=True, encoding="UTF-16", multiLine=True),
        "UTF-16 by line": csv(PEOPLE.encode("utf-16"), "a string, b string", encoding="UTF-16"),
        "windows-1252": csv(PEOPLE, encoding="windows-1252"),
        "utf8": csv(PEOPLE, encoding="utf8"),
        "gzip": csv(gzip.compress(b"a,1\n") + gzip.compress(b"b,2\n"), name="f.csv.gz", inferSchema=True),
        "deflate": csv(zlib.compress(b"a,1\n"), name="f.deflate"),
        "gzip cut short": csv(gzip.compress(PEOPLE.encode())[:-12], SCHEMA, name="f.gz"),
        "not gzip": csv(PEOPLE, SCHEMA, name="f.gz"),
    },
    ordered=True,
)

test_types = cases(
    {
        "integers": inferred("1;+2", "1;3000000000", "1;" + "9" * 19, "1.;2", "1;" + "9" * 39, "1; 2", "007;8", ";"),
        "doubles": inferred("1;1.5", "1e3;1", "NaN;-Inf", "nan;1", "1d;2f", "1,000;1", "true;FALSE", "true;1"),
        "times": inferred("2020-01-02;", "2020-01-02;2020-01-02 03:04:05", "2020-1-2;", "2020-01-02;5", "2020-02-30;"),
        "time patterns": inferred(
            "1/2/2020;", "1.2.2020 3:04;", "2020-01-02;", dateFormat="d/M/yyyy", timestampFormat="d.M.yyyy H:mm"
        ),
        "no dates": inferred("2020-01-02", preferDate=False),
        "byte": typed("byte", "127", "128", "-0", "1.0", " 1"),
        "double": typed("double", " 1.5 ", "inf", "Inf", "-Infinity", "1e400", "0x1p3", "?", nanValue="?"),
        "decimal": typed("decimal(5,2)", "1.005", "1,00", "1000", "1e2", " 1"),
        "date": typed("date", "2020-1-2", "2020", "2020-01-02T10", "20200102", "2020-02-30"),
        "timestamp": typed("timestamp", "2020-01-02 03:04", "2020-01-02T03:04:05+01:00", timeZone="Asia/Tokyo"),
        "timestamp_ntz": typed("timestamp_ntz", "2020-01-02 03:04:05.5", "2020-01-02T03:04:05Z"),
        "nested": typed("array<int>", "1"),
    },
    ordered=True,
)

test_malformed = cases(
    {
        "permissive": csv(RAGGED, WITH_CORRUPT),
        "own name": csv(RAGGED, SCHEMA + ", bad string", columnNameOfCorruptRecord="bad"),
        "pruned": lambda t: csv(RAGGED, WITH_CORRUPT)(t).select("v", "_corrupt_record"),
        "cached": lambda t: csv(RAGGED, WITH_CORRUPT)(t).cache().select("_corrupt_record"),
        "only the record": lambda t: csv(RAGGED, WITH_CORRUPT)(t).select("_corrupt_record"),
        "record of another type": csv(RAGGED, "id int, _corrupt_record int"),
        "dropped": csv(RAGGED, SCHEMA, mode="DROPMALFORMED"),
        "dropped and pruned": lambda t: csv(RAGGED, SCHEMA, mode="dropMalformed")(t).select("id"),
        "dropped and counted": lambda t: csv(RAGGED, SCHEMA, mode="DROPMALFORMED")(t).count(),
        "counted with multiLine": lambda t: csv(RAGGED, SCHEMA, mode="DROPMALFORMED", multiLine=True)(t).count(),
        "record with multiLine": csv('1,2,a\r\nx,2,"b\r\nc"\r\n3', WITH_CORRUPT, multiLine=True),
        "fail fast": csv(RAGGED, SCHEMA, mode="FAILFAST"),
        "fail fast and pruned": lambda t: csv(RAGGED, SCHEMA, mode="FAILFAST")(t).select("s"),
    },
    ordered=True,
)


@pytest.mark.parametrize("multi_line", [False, True])
def test_a_large_file_gives_every_row_in_order(spark, tmp_path, multi_line):
    count = 300_000
    path = tmp_path / "large.csv"
    lines = (f'{i},"text, with a comma {i}",{i if i + 1 < count else 0.5}\r\n' for i in range(count))
    path.write_text("id,text,late\r\n" + "".join(lines), newline="")
    rows = spark.read.csv(str(path), header=True, inferSchema=True, multiLine=multi_line)
    assert rows.dtypes == [("id", "int"), ("text", "string"), ("late", "double")]
    assert rows.toArrow()["id"].to_pylist() == list(range(count))
    assert rows.where(F.col("text") != F.concat(F.lit("text, with a comma "), "id")).count() == 0


def test_failing_fast_names_the_file_the_record_and_the_field(spark, tmp_path):
    (tmp_path / "prices.csv").write_text("1,2.5,a\n2,cheap,b\n")
    with pytest.raises(PySparkException, match=r"prices\.csv.*2,cheap,b.*`v` is not a valid DOUBLE"):
        spark.read.csv(str(tmp_path), SCHEMA, mode="FAILFAST").collect()


def test_a_file_that_has_gone_is_named(spark, tmp_path):
    (tmp_path / "gone.csv").write_text("1\n")
    rows = spark.read.csv(str(tmp_path))
    (tmp_path / "gone.csv").unlink()
    with pytest.raises(PySparkException, match=r"FILE_NOT_EXIST.*gone\.csv"):
        rows.collect()


@pytest.mark.parametrize(
    ("option", "value"),
    [("locale", "de-DE"), ("samplingRatio", 0.1), ("unescapedQuoteHandling", "SKIP_VALUE"), ("heder", True)],
)
def test_an_option_that_is_not_honoured_is_refused_by_name(spark, tmp_path, option, value):
    (tmp_path / "file.csv").write_text("1\n")
    with pytest.raises(PySparkException, match=option):
        spark.read.option(option, value).csv(str(tmp_path), inferSchema=True)
