"""The interval of months, days and microseconds that make_interval gives."""

import contextlib
import io

import pytest

ROWS = """
values (1, 14, 40, 25, 1.5, date'2020-01-31', timestamp'2021-03-13 12:00:00'),
       (0, 0, 0, 0, 0, date'2020-02-29', timestamp'2021-11-06 12:00:00'),
       (-1, 1, -3, null, -61.000001, null, timestamp'2020-02-29 23:00:00'),
       (0, -1, 1, -1, -0.000001, date'1970-01-01', null) as t(y, m, d, h, s, day, moment)
"""
SPAN = "make_interval(y, m, 1, d, h, 2, s)"
DAYS = "make_interval(y, m, 0, d)"


def select(spark, columns):
    """PySpark cannot collect this type, so the answer is what show() prints."""
    frame = spark.sql(f"select {columns} from {ROWS}")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        frame.show(truncate=False)
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.getvalue().splitlines()]
    return [[field.dataType.simpleString(), field.nullable] for field in frame.schema], list(filter(None, lines))


@pytest.mark.parametrize(
    "columns",
    [
        f"{SPAN}, {DAYS}, make_interval(), make_interval(y), make_interval(null), make_interval('1', 2.9)",
        f"try_{SPAN}, try_make_interval(2147483647, m), try_make_interval(1)",
        "make_interval(2147483647, m)",
        "make_interval(0, 0, 0, 0, 2147483647, 2147483647, 999999999999.999999)",
        f"cast({SPAN} as string), array({DAYS}), named_struct('a', {DAYS}), coalesce({SPAN}, {DAYS}), typeof({DAYS})",
        f"concat('in ', {DAYS})",
        f"{SPAN} + {DAYS}, {SPAN} - {DAYS}, -{SPAN}, +{SPAN}, {SPAN} + null",
        f"{SPAN} * 1.5, 2 * {SPAN}, {SPAN} / 7, {DAYS} * -0.3",
        f"{SPAN} / 0",
        f"{SPAN} * 1e30",
        "make_interval(0, 2147483647) + make_interval(0, 1)",
        f"moment + {SPAN}, {SPAN} + moment, moment - {SPAN}, cast(moment as timestamp_ntz) + {SPAN}",
        f"day + {DAYS}, day - {DAYS}, {DAYS} + day",
        f"day + {SPAN}",
        f"'2020-01-01' + {DAYS}",
        f"{DAYS} - day",
        f"{DAYS} + interval 1 day",
        f"{DAYS} + 1",
        f"{DAYS} = make_interval(0, 0, 1, -7), {DAYS} <=> {SPAN}",
        f"{DAYS} < {SPAN}",
        f"max({DAYS})",
        f"sum({DAYS})",
        f"abs({DAYS})",
        f"count(distinct {DAYS}), first({DAYS})",
        f"cast({DAYS} as int)",
        f"extract(year from {SPAN}), extract(month from {SPAN}), extract(day from {SPAN}), date_part('h', {SPAN})",
        f"extract(minute from {SPAN}), extract(second from {SPAN})",
        "cast('1 year 2 days -3 seconds' as interval), cast('nonsense' as interval), cast(null as interval)",
        f"hash({SPAN}), xxhash64({SPAN})",
    ],
)
def test_expressions(spark, expect, columns):
    expect(lambda: select(spark, columns), conf={"spark.sql.session.timeZone": "America/New_York"})


@pytest.mark.parametrize(
    "columns",
    ["make_interval(2147483647, m), make_interval(1)", f"day + {SPAN}, day - {SPAN}", f"{SPAN} / 0, {SPAN} * 1e30"],
)
def test_without_ansi(spark, expect, columns):
    expect(lambda: select(spark, columns), conf={"spark.sql.ansi.enabled": "false"})


@pytest.mark.parametrize(
    ("text", "units"),
    [
        (" -1-2 ", "year to month"),
        ("interval -''-1-2'' year to month", "year to month"),
        ("INTERVAL ''1'' YEAR", "year to month"),
        ("1-12", "year to month"),
        ("+14", "month"),
        ("1 02:03:04.5", "day to second"),
        ("INTERVAL ''100:30'' HOUR TO MINUTE", "hour to minute"),
        ("1 02", "day"),
        ("1.5", "second"),
    ],
)
def test_strings_cast_to_ansi_intervals(spark, expect, text, units):
    expect(lambda: select(spark, f"cast('{text}' as interval {units}), try_cast('x' as interval {units})"))


def test_has_no_order(spark, expect):
    expect(lambda: spark.sql(f"select y from {ROWS} order by {DAYS}"))


def test_cannot_be_written(spark, expect, tmp_path):
    expect(lambda: spark.sql(f"select {DAYS} as span from {ROWS}").write.parquet(str(tmp_path / "out")))
