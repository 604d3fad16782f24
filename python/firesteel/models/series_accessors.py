"""`Series.str` and `Series.dt`."""

import re
from typing import Any, NamedTuple

from firesteel.models import model, native
from firesteel.models.series import NAN, Series, is_missing, truth, whole

# Up to here, Arrow changes the case of each letter as Python does, except for the sharp s.
_LAST_PLAIN_LETTER = "\u012f"
_UNSURE_SYNTAX = re.compile(r"\\[^dDsSwW\W]|[*+?}]\+|\)[*+{]|\[:|\{,|\(\?")
_PATTERN_SIGNS = frozenset("\\.^$*+?{}[]|()")


@model("native.texts_of")
def texts_of(series: Series) -> "Texts":
    if series.dtype_name == "inferred":  # A missing value would show whether the batch became text or objects.
        if not isinstance(series.value, str):
            native.exit()
        return Texts(Series(series.value, "str"))
    if series.dtype_name not in ("str", "parts"):
        native.unsupported("uses .str of a Series that is not of text")
    return Texts(series)


@model("native.dates_of")
def dates_of(series: Series) -> "Dates":
    if series.dtype_name != "datetime":
        native.unsupported("uses .dt of a Series that is not of timestamps")
    return Dates(series.value)


def _text(texts: "Texts") -> Any:
    if texts.series.dtype_name != "str":
        native.unsupported("uses .str on lists in a way that has no native version")
    return texts.series.value


def _changed(texts: "Texts", change: Any) -> Series:
    text = _text(texts)
    return Series(change(text) if isinstance(text, str) else NAN, "str")


def _tested(texts: "Texts", test: Any) -> Series:
    text = _text(texts)
    return truth(isinstance(text, str) and test(text))


def _plain(text: str) -> str:
    if not text.isascii() and ("ß" in text or max(text) > _LAST_PLAIN_LETTER):
        native.exit()
    return text


def _ascii(text: str) -> str:
    if not text.isascii():
        native.exit()
    return text


def _literal(pattern: Any, regex: Any) -> Any:
    if not isinstance(pattern, str) or not pattern or (regex and not _PATTERN_SIGNS.isdisjoint(pattern)):
        native.unsupported("splits a Series by a regular expression")
    return pattern


def _matches(pattern: Any, text: str) -> Any:
    """Arrow's regular expressions agree with Python's on printable ASCII, but for empty matches and some syntax."""
    if not isinstance(pattern, str) or not pattern.isascii() or _UNSURE_SYNTAX.search(pattern):
        native.unsupported("uses a pattern on a Series that Arrow may read differently")
    if not _ascii(text).isprintable():
        native.exit()
    found = False
    for match in re.finditer(pattern, text):
        found = True
        if match.start() == match.end():
            native.exit()
    return found


def _is_pattern(pattern: Any, regex: Any) -> Any:
    return regex and not (isinstance(pattern, str) and _PATTERN_SIGNS.isdisjoint(pattern))


class Texts(NamedTuple):
    series: Series

    def __getitem__(self, key: Any) -> Series:  # type: ignore[override]
        if native.is_slice(key):
            return self.slice(*native.bounds_of(key))
        return self.get(key)

    def get(self, i: int) -> Series:
        value = self.series.value
        item = value[i] if not is_missing(value) and -len(value) <= i < len(value) else NAN
        return Series(item, "str" if self.series.dtype_name == "str" else "inferred")

    def slice(self, start: Any = None, stop: Any = None, step: None = None) -> Series:
        if step is not None:
            native.unsupported("slices a Series of text with a step")
        return _changed(self, lambda text: text[start:stop])

    def len(self) -> Series:
        value = self.series.value
        return whole(NAN if is_missing(value) else len(value), "int64", True)

    def lower(self) -> Series:
        return _changed(self, lambda text: _plain(text).lower())

    def upper(self) -> Series:
        return _changed(self, lambda text: _plain(text).upper())

    def title(self) -> Series:
        return _changed(self, lambda text: _ascii(text).title())

    def capitalize(self) -> Series:
        return _changed(self, lambda text: _ascii(text).capitalize())

    def strip(self, to_strip: Any = None) -> Series:
        return _changed(self, lambda text: text.strip(to_strip))

    def lstrip(self, to_strip: Any = None) -> Series:
        return _changed(self, lambda text: text.lstrip(to_strip))

    def rstrip(self, to_strip: Any = None) -> Series:
        return _changed(self, lambda text: text.rstrip(to_strip))

    def zfill(self, width: int) -> Series:
        return _changed(self, lambda text: text.zfill(width))

    def replace(self, pat: Any, repl: str, *, regex: bool = False) -> Series:
        if regex and "\\" in repl:
            native.unsupported("uses groups in a replacement on a Series")
        if _is_pattern(pat, regex):
            return _changed(self, lambda text: re.sub(pat, repl, text) if _matches(pat, text) else text)
        return _changed(self, lambda text: text.replace(_literal(pat, False), repl))

    def contains(self, pat: Any, *, regex: bool = True, na: Any = False) -> Series:
        if na is not False:
            native.unsupported("uses str.contains with na=")
        return _tested(self, lambda text: _matches(pat, text) if _is_pattern(pat, regex) else pat in text)

    def startswith(self, pat: Any) -> Series:
        return _tested(self, lambda text: text.startswith(pat))

    def endswith(self, pat: Any) -> Series:
        return _tested(self, lambda text: text.endswith(pat))

    def isdigit(self) -> Series:
        return _tested(self, lambda text: _ascii(text).isdigit())

    def isalpha(self) -> Series:
        return _tested(self, lambda text: _ascii(text).isalpha())

    def split(self, pat: Any = None, *, n: int = -1) -> Series:
        text = _text(self)
        separator = None if pat is None else _literal(pat, len(pat) != 1)
        return Series(text.split(separator, n or -1) if isinstance(text, str) else NAN, "parts")


def _field(dates: "Dates", read: Any) -> Series:
    return whole(NAN if dates.moment is None else read(dates.moment), "int32", True)


class Dates(NamedTuple):
    moment: Any

    @property
    def year(self) -> Series:
        return _field(self, lambda moment: moment.year)

    @property
    def quarter(self) -> Series:
        return _field(self, lambda moment: (moment.month + 2) // 3)

    @property
    def month(self) -> Series:
        return _field(self, lambda moment: moment.month)

    @property
    def day(self) -> Series:
        return _field(self, lambda moment: moment.day)

    @property
    def hour(self) -> Series:
        return _field(self, lambda moment: moment.hour)

    @property
    def minute(self) -> Series:
        return _field(self, lambda moment: moment.minute)

    @property
    def second(self) -> Series:
        return _field(self, lambda moment: moment.second)

    @property
    def dayofweek(self) -> Series:
        return _field(self, lambda moment: moment.weekday())

    @property
    def day_of_week(self) -> Series:
        return self.dayofweek

    @property
    def weekday(self) -> Series:
        return self.dayofweek

    @property
    def date(self) -> Series:
        if self.moment is None:  # NaT, which is neither None nor a date
            native.exit()
        return Series(self.moment.date(), "object")

    def strftime(self, date_format: str) -> Series:
        return Series(NAN if self.moment is None else self.moment.strftime(date_format), "str")

    def day_name(self) -> Series:
        return self.strftime("%A")

    def month_name(self) -> Series:
        return self.strftime("%B")
