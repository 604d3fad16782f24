"""Datetime patterns under the legacy policy, against Spark's answers."""

import pytest
from pyspark.sql import functions as F

LEGACY = {"spark.sql.legacy.timeParserPolicy": "LEGACY", "spark.sql.session.timeZone": "Europe/Berlin"}

# The texts of a pattern have bars between them.
PARSED = {
    "MM/dd/yyyy": (
        "1/2/2020|01/02/2020 10:00|13/02/2020| 1/ 2/2020|1/2/20|02/30/2020|1/2/2020x|1-2-2020||1/2/-5|1/2/0|1/2"
    ),
    "M/d/yy H:mm": "12/1/2010 8:26|12/1/10 8:26|12/1/95 8:6|12/1/5 0:00|12/1/10 24:00|12/1/00 1:00",
    "yyyyMMdd": "20200102|2020012|202001021|2020|20200230| 2020102|2020-01-02",
    "yyyy-MM-dd HH:mm:ss": (
        "2020-03-29 02:30:00|2020-10-25 02:30:00|2020-01-02  3:4:5.678|2020-01-02T03:04:05|"
        "9999-12-31 23:59:59|1950-06-01 00:00:60"
    ),
    "HH:mm:ss.SSS": "01:02:03.5|01:02:03.045|01:02:03.123456|01:02:03",
    "dMMMyyyy": "1Jan2020|12JANUARY2020|12 jun2020|12Sept2020|1212020",
    "EEE MMM dd HH:mm:ss Z yyyy": (
        "Wed Oct 10 20:19:24 +0000 2018|Thu Oct 10 20:19:24 +0000 2018|wednesday Oct 10 20:19:24 -0530 2018|"
        "Wed Oct 10 20:19:24 +05:30 2018|Wed Oct 10 20:19:24 UTC 2018|Wed Oct 10 20:19:24 GMT+1:30 2018"
    ),
    "hh:mm:ss aa": "12:00:00 AM|12:00:00 pm|13:00:00 PM|0:00:00 AM|1:00:00PM",
    "HH:mm a": "03:00 PM|15:00 PM|03:00 AM",
    "yyyy-mm-dd hh": "2020-07-02 12|2020-61-02 01",
    "yyyy-MM-dd'T'kk:mmXXX": "2020-01-02T24:04Z|2020-01-02T03:04+05:30|2020-01-02T03:04+0530|2020-01-02t03:04Z",
    "yyyyDDD X": "2020366 +01|2021366 +01|202032 -0130",
    "[yyyy] 'o''clock' ''": "[2020] o'clock '|2020",
    "yyyy-qq": "2020-01",
}


def texts(spark, joined):
    return spark.createDataFrame(zip(joined.split("|")), "text string")


@pytest.mark.parametrize("pattern", PARSED)
def test_parsing(spark, expect, pattern):
    parsed = F.try_to_timestamp("text", F.lit(pattern)).alias("time")
    expect(lambda: texts(spark, PARSED[pattern]).select("text", parsed), ordered=True, conf=LEGACY)


def test_a_text_that_does_not_fit_is_an_error(spark, expect):
    expect(lambda: texts(spark, "2020-02-30").select(F.to_date("text", "yyyy-MM-dd")), conf=LEGACY)


@pytest.mark.parametrize(
    "pattern", ["Y YY w ww W F u E EEEE", "G y yy yyyyy M MMM MMMMM LL ddd D", "h K k a S SSSSSS Z ZZZZZ X XX XXX"]
)
def test_formatting(spark, expect, pattern):
    days = "2020-12-26|2020-12-27 12:00:00.0456|2021-01-01|2022-01-02|2022-12-31 23:59:59.9|2023-07-30|2024-06-01"
    expect(lambda: texts(spark, days).select(F.date_format("text", pattern).alias("shown")), ordered=True, conf=LEGACY)


READ = {
    "inferred": (
        {"inferSchema": True},
        None,
        "2020-01-02,2020-01-02 03:04:05,2020-01-02T03:04:05.678Z,2020-01-02T03:04:05Z,1/2/2020",
    ),
    "defaults": (
        {},
        "d date, t timestamp",
        "2020-1-2,2020-01-02 03:04:05|2020-13-45,2020-01-02T25:04:05.6+01:00|2020-01-02 03:04,2020|2020,x",
    ),
    "patterns": (
        {"dateFormat": "M/d/yy", "timestampFormat": "MM/dd/yyyy hh:mm:ss.SSSSSS a"},
        "d date, t timestamp",
        (
            "1/2/2020,1/2/2020 1:02:03.123456 PM|2/30/95 x,2/30/2020 12:00:00.5 am|2020-01-02,2020-01-02|"
            " 1/2/5,3/29/2020 2:30:00.0 AM"
        ),
    ),
    "inferred_by_pattern": (
        {"inferSchema": True, "timestampFormat": "M/d/yyyy H:mm", "dateFormat": "d.M.y"},
        None,
        "12/1/2010 8:26,1.2.2020,2020-01-02",
    ),
}


@pytest.mark.parametrize("name", READ)
def test_reading(spark, expect, tmp_path, name):
    options, schema, lines = READ[name]
    (tmp_path / "in.csv").write_text(lines.replace("|", "\n"))
    expect(lambda: spark.read.csv(str(tmp_path), schema, **options), ordered=True, conf=LEGACY)


def test_reading_json(spark, expect, tmp_path):
    (tmp_path / "in.json").write_text('{"d": "2020-2-30", "t": "2020-01-02 03:04:05"}\n{"d": "18000", "t": 5}')
    expect(lambda: spark.read.json(str(tmp_path), "d date, t timestamp"), ordered=True, conf=LEGACY)


def test_a_week_that_would_choose_the_day_is_refused(spark):
    session = spark.newSession()
    session.conf.set("spark.sql.legacy.timeParserPolicy", "LEGACY")
    with pytest.raises(Exception, match="'YYYY' in the legacy pattern"):
        session.sql("SELECT to_date('2020-01-02', 'YYYY-MM-dd')").collect()
