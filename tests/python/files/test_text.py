import gzip
import os

from pyspark.sql import functions as F

from support.files import read, save_all
from support.frames import cases


def text(content, schema=None, **options):
    return lambda t: read(t, "text", content, schema, **options)


def partition_starts(t):
    lines = text("".join(f"{i:0>99}\n" for i in range(70_000)))(t)
    return lines.groupBy(F.spark_partition_id().alias("part")).agg(F.min("value").cast("int")).orderBy("part")


test_reading = cases(
    {
        "line endings": text("\ufeffa\r\n\nb\rc\r\r\n d \n"),
        "separator": text("a|||b\n||", lineSep="||"),
        "whole": text("\ufeffa\r\nb\n", wholetext=True),
        "whole and empty": text("", wholetext=True),
        "gzip": text(gzip.compress(b"a\nb"), name="f.gz"),
        "own name": text("a", "line string"),
        "not a string": text("1", "n int"),
        "counted": lambda t: text("a\n\n")(t).count(),
        "empty folder": lambda t: os.mkdir(t.path) or t.spark.read.text(t.path),
        "partitioned": lambda t: t.spark.read.text(save_all(t, {"k=1/f": "a\nb", "k=2/f": "c"})),
        "partitions of a large file": partition_starts,
    },
    ordered=True,
)
