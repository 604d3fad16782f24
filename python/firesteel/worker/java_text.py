"""What toString gives in Java 17 for an unpickled Python value."""

import array
import datetime
import math
from typing import Any

from firesteel.worker import java

_ARRAY_CLASSES = {"b": "B", "B": "S", "h": "S", "H": "I", "i": "I", "f": "F", "d": "D", "u": "C"}


def to_string(value: Any) -> str:
    """`value` has been through java.unpickled."""
    match value:
        case str():
            return value
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case float():
            return double_to_string(value)
        case list():
            return f"[{', '.join(map(_inner, value))}]"
        case set() | frozenset():
            return to_string(java.hash_set_order(value))
        case dict():
            entries = (f"{_inner(key)}={_inner(item)}" for key, item in java.hash_map_order(value).items())
            return f"{{{', '.join(entries)}}}"
        case tuple() | bytes() | array.array():
            return _address(value)
        case complex():
            return f"{double_to_string(value.real)}{'+' if value.imag >= 0 else ''}{double_to_string(value.imag)}i"
        case datetime.date():
            return _calendar(value)
        case datetime.time():
            return (
                f"Time: {value.hour} hours, {value.minute} minutes, {value.second} seconds, "
                f"{value.microsecond} microseconds"
            )
        case datetime.timedelta():
            return (
                f"Timedelta: {value.days} days, {value.seconds} seconds, {value.microseconds} microseconds "
                f"(total: {value.total_seconds():f} seconds)"
            )
    return str(value)


def _inner(value: Any) -> str:
    return to_string(java.unpickled(value))


def _address(value: Any) -> str:
    java.ignored(value)
    if isinstance(value, tuple):
        element = "Ljava.lang.Object;"
    else:
        element = "B" if isinstance(value, bytes) else _ARRAY_CLASSES.get(value.typecode, "J")
    return f"[{element}@{id(value) & 0x7FFFFFFF:x}"


def _calendar(value: datetime.date) -> str:
    """Leaves out the JVM's account of its time zone and of the fields that are not set."""
    fields = {"YEAR": value.year, "MONTH": value.month - 1, "DAY_OF_MONTH": value.day}
    if isinstance(value, datetime.datetime):
        fields |= {"HOUR_OF_DAY": value.hour, "MINUTE": value.minute, "SECOND": value.second}
    return f"java.util.GregorianCalendar[time=?,{','.join(f'{name}={number}' for name, number in fields.items())}]"


def double_to_string(value: float) -> str:
    size = abs(value)
    if 1e-3 <= size < 1e7 or size == 0:
        return repr(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    digits, exponent = _whole_digits(int(size)) if size < 2**63 and size.is_integer() else _fraction_digits(size)
    return f"{'-' if value < 0 else ''}{digits[0]}.{digits[1:].rstrip('0') or '0'}E{exponent}"


def _whole_digits(whole: int) -> tuple[str, int]:
    """Java 17 rounds away only some of the digits that a double cannot vouch for."""
    spare_bits = whole.bit_length() - 55
    unit = 10 ** (len(str(1 << spare_bits)) - 1) if spare_bits > 1 else 1
    digits = str((whole + unit // 2) // unit * unit)
    return digits, len(digits) - 1


def _estimated_exponent(size: float) -> int:
    """By the tangent to log10 at 1.5, and so perhaps one too high, which shows in Java's digits."""
    fraction, power = math.frexp(size)
    return math.floor((2 * fraction - 1.5) * 0.289529654 + 0.176091259 + (power - 1) * 0.301029995663981)


def _fraction_digits(size: float) -> tuple[str, int]:
    """Steele and White's method as Java 17 has it: one margin for both sides, and two digits at least."""
    numerator, denominator = size.as_integer_ratio()
    ulp_numerator, ulp_denominator = math.ulp(size).as_integer_ratio()
    exponent = _estimated_exponent(size)
    parts = 4 if numerator.bit_count() == 1 else 2
    up, down = 10 ** max(-exponent, 0), 10 ** max(exponent, 0)
    rest = numerator * ulp_denominator * parts * up
    margin = ulp_numerator * denominator * up
    scale = denominator * ulp_denominator * parts * down
    common = math.gcd(rest, margin, scale)
    rest, margin, scale = rest // common, margin // common, scale // common
    in_longs = max(rest, 10 * scale).bit_length() < 64

    number = count = 0
    low = high = False
    while count < 2 or not (low or high):
        digit, rest = divmod(rest, scale)
        number, count = number * 10 + digit, count + 1
        rest, margin = rest * 10, margin * 10
        low = rest < margin
        high = 10 * scale < rest + margin < 2**63 if in_longs else rest + margin >= 10 * scale
        if in_longs and margin >= 2**63:
            low = high = True
    past_half = 2 * rest - 10 * scale
    if high and (not low or past_half > 0 or (past_half == 0 and number % 2 == 1)):
        number += 1
    return str(number), exponent + len(str(number)) - count
