"""The functions of re, json, html, string, hmac, difflib and urllib.parse that only arrange calls of others."""

import hashlib
import re
import urllib.parse
from html.entities import html5
from typing import Any, NamedTuple

from firesteel.models import model, native


@model("re.search")
def search(pattern: Any, string: Any, flags: int = 0) -> Any:
    return re.compile(pattern, flags).search(string)


@model("re.match")
def match(pattern: Any, string: Any, flags: int = 0) -> Any:
    return re.compile(pattern, flags).match(string)


@model("re.fullmatch")
def fullmatch(pattern: Any, string: Any, flags: int = 0) -> Any:
    return re.compile(pattern, flags).fullmatch(string)


@model("re.findall")
def findall(pattern: Any, string: Any, flags: int = 0) -> Any:
    return re.compile(pattern, flags).findall(string)


@model("re.finditer")
def finditer(pattern: Any, string: Any, flags: int = 0) -> Any:
    return re.compile(pattern, flags).finditer(string)


@model("re.split")
def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> Any:
    return re.compile(pattern, flags).split(string, maxsplit)


@model("re.subn")
def subn(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return re.compile(pattern, flags).subn(repl, string, count)


@model("re.sub")
def sub(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return pattern_sub(re.compile(pattern, flags), repl, string, count)


@model("re.Pattern.sub")
def pattern_sub(self: Any, repl: Any, string: Any, count: int = 0) -> Any:
    if not callable(repl):
        return native.substitute(self, repl, string, count)
    parts = native.cut_at_matches(self, string, count)
    for at in range(1, len(parts), 2):
        text = repl(parts[at])
        parts[at] = "" if text is None else text
    return "".join(parts)


@model("json.dumps")
def dumps(
    obj: Any,
    *,
    ensure_ascii: Any = True,
    indent: Any = None,
    separators: Any = None,
    default: Any = None,
    sort_keys: Any = False,
) -> Any:
    if default is not None and default is not str:
        native.exit()
    if separators is None:
        separators = (", " if indent is None else ",", ": ")
    after_item, after_key = separators
    return native.to_json(obj, ensure_ascii, sort_keys, default is not None, indent, after_item, after_key)


@model("html.escape")
def html_escape(s: Any, quote: Any = True) -> Any:
    s = s.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return s.replace('"', "&quot;").replace("'", "&#x27;") if quote else s


@model("html.unescape")
def html_unescape(s: Any) -> Any:
    return native.unescape_html(s, html5)


@model("string.capwords")
def capwords(s: Any, sep: Any = None) -> Any:
    return (" " if sep is None else sep).join([word.capitalize() for word in s.split(sep)])


@model("urllib.parse.urlencode")
def urlencode(query: Any) -> str:
    if not isinstance(query, dict):
        native.exit()
    return "&".join([_quoted(name) + "=" + _quoted(value) for name, value in query.items()])


def _quoted(value: Any) -> str:
    return urllib.parse.quote_plus(value if isinstance(value, bytes) else str(value))


class Hmac(NamedTuple):
    code: bytes

    def digest(self) -> bytes:
        return self.code

    def hexdigest(self) -> str:
        return self.code.hex()


@model("hmac.new")
def hmac_new(key: Any, msg: Any, digestmod: Any) -> Hmac:
    return Hmac(hmac_digest(key, msg, digestmod))


@model("hmac.digest")
def hmac_digest(key: Any, msg: Any, digest: Any) -> Any:
    return native.keyed_digest(key, msg, digest() if callable(digest) else hashlib.new(digest))


class SequenceMatcher(NamedTuple):
    score: float

    def ratio(self) -> float:
        return self.score


@model("difflib.SequenceMatcher")
def sequence_matcher(isjunk: Any = None, a: Any = "", b: Any = "", autojunk: Any = True) -> SequenceMatcher:
    if isjunk is not None:
        native.exit()
    return SequenceMatcher(native.similarity(a, b))


@model("difflib.get_close_matches")
def get_close_matches(word: Any, possibilities: Any, n: int = 3, cutoff: float = 0.6) -> list[Any]:
    if n <= 0 or not 0 <= cutoff <= 1 or not isinstance(word, str):
        native.exit()
    scored = [(native.similarity(each, word), each) for each in possibilities]
    return [each for score, each in sorted(scored, reverse=True)[:n] if score >= cutoff]
