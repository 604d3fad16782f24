"""Keeps secrets out of a profile, by Spark's settings for that."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, cast

from firesteel.errors import CommandError
from firesteel.profiling.model import Profile

REDACTED = "*********(redacted)"

_SECRET_NAMES = r"(?i)secret|password|token|access[.]?key"  # Spark's default for spark.redaction.regex
_PASSWORD_IN_URL = re.compile(r"(?<=://)[^\s/:@]+:[^\s@]+(?=@)")
_PARAMETER = re.compile(r"""(?<=[?&;])([\w.-]+)=[^\s&;,'")\]]+""")  # of a URL or a connection string
_PIECE_OF_SOURCE = re.compile(
    r"""(?s)(?P<long>'''|\""").*?(?P=long)|(?P<short>['"])(?:\\.|(?!(?P=short))[^\\\n])*(?P=short)"""
    r"""|[^][(){}'"\n]+|."""
)
_LONGEST_SEPARATOR = 3  # As in `for token in text.split(", ")`.
_SHORTEST_SECRET = 6  # Less, such as "true", would be found in all manner of text.


def _pattern(settings: Mapping[str, str], *keys: str) -> re.Pattern[str] | None:
    for key in keys:
        try:
            if key in settings:
                return re.compile(settings[key])
        except re.error as error:
            raise CommandError(f"no profile is written, as Python cannot read the pattern in {key}: {error}") from None
    return None


class _Redactor:
    def __init__(self, profile: Profile) -> None:
        self._names = _pattern(profile.settings, "spark.redaction.regex") or re.compile(_SECRET_NAMES)
        self._strings = _pattern(profile.settings, "spark.sql.redaction.string.regex", "spark.redaction.string.regex")
        self.settings = {
            key: REDACTED if self._names.search(key) or self._names.search(value) else value
            for key, value in profile.settings.items()
        }
        self._secrets = {value for key, value in profile.settings.items() if self._names.search(key)}
        self._secrets.update(value for key, value in profile.replaced_settings if self._names.search(key))
        self.command = list(map(self._argument, ["", *profile.command], profile.command))
        # The longest first, as one may be part of another.
        self._sought = sorted((each for each in self._secrets if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)

    def _argument(self, before: str, word: str) -> str:
        option = "--conf=" if word.startswith("--conf=") else ""
        name, equals, value = word.removeprefix(option).partition("=")
        if before.startswith("-") and "=" not in before and self._names.search(before):
            self._secrets.add(word)
            return REDACTED
        if equals and self._names.search(word):
            self._secrets.add(value)
            return f"{option}{name}={REDACTED}"
        return word

    def _text(self, text: str) -> str:
        for secret in self._sought:
            text = text.replace(secret, REDACTED)
        text = _PASSWORD_IN_URL.sub(REDACTED, text)
        text = _PARAMETER.sub(lambda pair: f"{pair[1]}={REDACTED}" if self._names.search(pair[1]) else pair[0], text)
        return self._strings.sub(REDACTED, text) if self._strings else text

    def _source(self, source: str) -> str:
        """Drops the strings that follow a secret's name, as in `password="..."` and `set(name, "...")`."""
        pieces: list[str] = []
        depth: int | None = None  # of the brackets that were opened since such a name
        awaits_value = False
        for piece in _PIECE_OF_SOURCE.finditer(source):
            text, quote = piece[0], piece["long"] or piece["short"]
            name = self._names.search(text)
            if quote:
                has_value = name is not None and re.search("[=:]", text[name.end() :]) is not None
                awaits_value = name is not None and not has_value and depth is None
                if (has_value or depth is not None) and len(text) - 2 * len(quote) > _LONGEST_SEPARATOR:
                    text = f"{quote}{REDACTED}{quote}"
            elif depth is not None:
                depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
                if text == "\n" and depth <= 0 and not (awaits_value and pieces[-1].strip() in (",", ":")):
                    depth, awaits_value = None, False
            if name is not None and depth is None:
                depth = 0
            pieces.append(text)
        return "".join(pieces)

    def apply(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str) and name in ("name", "text", "keys", "title", "reason", "finding", "change", "file"):
            return self._text(value)
        if isinstance(value, str) and name in ("source", "command", "settings"):
            return self._text(self._source(value) if name == "source" else value)
        if isinstance(value, list):
            return [self.apply(each, name) for each in value]
        if isinstance(value, dict):
            return {key: self.apply(each, name) for key, each in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value, **{each.name: self.apply(getattr(value, each.name), each.name) for each in fields(value)}
            )
        return value


def redacted(profile: Profile) -> Profile:
    redactor = _Redactor(profile)
    cleared = replace(profile, settings=redactor.settings, command=redactor.command, replaced_settings=[])
    return cast(Profile, redactor.apply(cleared))
