"""Date formats and time zones, against CPython."""

import calendar
import random
import time
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from support.library import SCALE, check, float_of, mutated

COUNT = 4000 * SCALE


def moment_of(rng):
    year = rng.choice([2023, 2024, rng.randint(1950, 2080), rng.randint(2, 9998)])
    offset = timezone(timedelta(minutes=rng.choice([0, 330, -480])))
    clock = timedelta(rng.randrange(366), rng.randrange(86400), rng.choice([0, 500, 123456]))
    return datetime(year, 1, 1, tzinfo=offset) + clock


def format_of(rng, directives):
    separators = ["", "", "-", "/", " ", ":", "T", ", ", "年", "%%"]
    return "".join(
        "%" + each + rng.choice(separators) for each in rng.sample(directives, rng.randint(1, min(5, len(directives))))
    )


def test_strptime():
    def parse(text, layout):
        try:
            return repr(datetime.strptime(text, layout))
        except ValueError as error:
            return str(error)

    rng = random.Random(1)
    rows = []
    for _ in range(2 * COUNT):
        layout = format_of(rng, rng.choice([[*"YymdHIMSfjbBaApzZ"], [*"YmdHMSf"], [*"YWUwa"], [*"GVu"]]))
        text = moment_of(rng).strftime(layout)
        rows.append((rng.choice([text, text.replace("0", ""), text.upper(), mutated(rng, text, "0136 :Zé٣")]), layout))
    check(parse, "string, string", rows, native=0.6)


def test_strftime():
    def write(text, layout):
        moment = datetime.fromisoformat(text)
        return repr([each.strftime(layout) for each in (moment, moment.date(), moment.time())])

    rng = random.Random(2)
    directives = [*"YymdHIMSfjbBaApPzZUWVGuweklcxXDFTRh", "-d", "-m", "-H", "-I", "-j", "-y", "-Y"]
    check(
        write,
        "string, string",
        [(str(moment_of(rng)), format_of(rng, rng.choice([directives, [*"YymdHMS"]]))) for _ in range(COUNT)],
        native=0.9,
    )


def test_iso_texts():
    def parse(text, as_date):
        try:
            return repr(date.fromisoformat(text) if as_date else datetime.fromisoformat(text))
        except ValueError as error:
            return str(error)

    rng = random.Random(3)
    texts = [
        moment_of(rng).isoformat()[: rng.choice([10, 16, 19, 23, 99])] + rng.choice(["", "", "Z"]) for _ in range(COUNT)
    ]
    rows = [(rng.choice([text, mutated(rng, text, "09-:.+WT é")]), rng.random() < 0.3) for text in texts]
    check(parse, "string, boolean", rows, native=0.3)


def test_durations_from_floats():
    def durations(a, b):
        delta = timedelta(hours=a, microseconds=b)
        return repr((delta, str(delta), delta.total_seconds(), delta * b, delta / 7, timedelta(days=b, seconds=a)))

    rng = random.Random(4)
    check(durations, "double, double", [(float_of(rng), float_of(rng)) for _ in range(COUNT)], native=0.3)


@pytest.fixture
def _process_zone(monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("_process_zone")
@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Australia/Lord_Howe", "Europe/Dublin", "ABC-5:45"])
def test_the_zone_of_the_process(zone):
    def convert(seconds):
        local, naive = datetime.fromtimestamp(seconds), datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
        tuples = time.localtime(seconds), time.mktime(naive.timetuple()), calendar.timegm(time.gmtime(seconds))
        return repr((local, naive.timestamp(), naive.astimezone(UTC), date.fromtimestamp(seconds), tuples))

    rng = random.Random(5)
    changes = [1710064800, 1730624400, 1712415600, 1728142200]
    rows = [(rng.choice(changes) + rng.uniform(-1e5, 1e5),) for _ in range(500)]
    check(convert, "double", rows + [(rng.uniform(-4e9, 9e9),) for _ in range(500)], native=0 if ":" in zone else 0.9)


def test_names_and_lengths_of_months():
    def describe(year, month):
        return f"{calendar.month_name[month]} {calendar.day_abbr[month % 7]} {calendar.monthrange(year, month)[1]}"

    check(describe, "int, int", [(year, month) for year in (1900, 2024) for month in range(1, 13)], native=1)
