"""The `replace` methods of datetime, whose defaults are no values that a table entry could name."""

from datetime import date, datetime, time
from typing import Any

from firesteel.models import model


def _kept() -> None:
    """The default of every field."""


def _either(given: Any, old: Any) -> Any:
    return old if given is _kept else given


@model("datetime.date.replace")
def replace_in_date(self: date, year: Any = _kept, month: Any = _kept, day: Any = _kept) -> date:
    return date(_either(year, self.year), _either(month, self.month), _either(day, self.day))


@model("datetime.time.replace")
def replace_in_time(
    self: time, hour: Any = _kept, minute: Any = _kept, second: Any = _kept, microsecond: Any = _kept
) -> time:
    return time(
        _either(hour, self.hour),
        _either(minute, self.minute),
        _either(second, self.second),
        _either(microsecond, self.microsecond),
    )


@model("datetime.datetime.replace")
def replace_in_datetime(
    self: datetime,
    year: Any = _kept,
    month: Any = _kept,
    day: Any = _kept,
    hour: Any = _kept,
    minute: Any = _kept,
    second: Any = _kept,
    microsecond: Any = _kept,
    tzinfo: Any = _kept,
) -> datetime:
    return datetime(
        _either(year, self.year),
        _either(month, self.month),
        _either(day, self.day),
        _either(hour, self.hour),
        _either(minute, self.minute),
        _either(second, self.second),
        _either(microsecond, self.microsecond),
        _either(tzinfo, self.tzinfo),
    )
