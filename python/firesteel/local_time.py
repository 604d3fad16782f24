"""How this process reads the clock and names dates, which a kernel that stands in for it must follow."""

import locale
import os
import time

# What a snapshot calls the ways to write or read the name of a month or a day.
_USES_OF_NAMES = frozenset({"strftime", "strptime", "format", "format_map", "__format__"})


def zone_name() -> str:
    """In the time zone database. A kernel leaves local times to the interpreter if there is no such zone."""
    if time.tzname == ("UTC", "UTC") and time.timezone == 0:
        return "UTC"
    setting = os.environ.get("TZ", "/etc/localtime").removeprefix(":")
    return os.path.realpath(setting).rpartition("/zoneinfo/")[2] if os.path.isabs(setting) else setting


def may_depend_on_locale(names: set[str]) -> bool:
    is_c = locale.setlocale(locale.LC_TIME).partition(".")[0] in ("C", "POSIX")
    return not is_c and not names.isdisjoint(_USES_OF_NAMES)
