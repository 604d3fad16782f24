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
_STRING = re.compile(r"""(?s)('''|\"""|['"])((?:\\.|(?!\1).)*)\1""")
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
        self.command = list(map(self._argument, ["", *profile.command], profile.command))
        self._secrets = {secret for secret in self._secrets if len(secret) >= _SHORTEST_SECRET}

    def _argument(self, before: str, word: str) -> str:
        name, equals, value = word.rpartition("=") if word.startswith("--conf=") else word.partition("=")
        if before.startswith("-") and "=" not in before and self._names.search(before):
            self._secrets.add(word)
            return REDACTED
        if equals and self._names.search(word):
            self._secrets.add(value)
            return f"{name}={REDACTED}"
        return word

    def _text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        text = _PASSWORD_IN_URL.sub(REDACTED, text)
        return self._strings.sub(REDACTED, text) if self._strings else text

    def _line(self, line: str) -> str:
        """Drops the strings that follow a secret's name, as in `password="..."` and `set(name, "...")`."""
        name = self._names.search(line)
        return line if name is None else _STRING.sub(lambda string: _hidden(string, name.end()), line)

    def apply(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str) and name in ("name", "text", "keys", "title", "reason", "finding", "change", "file"):
            return self._text(value)
        if isinstance(value, str) and name in ("source", "command", "settings"):
            return self._text("\n".join(map(self._line, value.split("\n"))) if name == "source" else value)
        if isinstance(value, list):
            return [self.apply(each, name) for each in value]
        if isinstance(value, dict):
            return {key: self.apply(each, name) for key, each in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value, **{each.name: self.apply(getattr(value, each.name), each.name) for each in fields(value)}
            )
        return value


def _hidden(string: re.Match[str], end_of_name: int) -> str:
    names_and_gives = string.start() < end_of_name <= string.end() and re.search(
        "[=:]", string.string[end_of_name : string.end()]
    )
    return f"{string[1]}{REDACTED}{string[1]}" if string.start() >= end_of_name or names_and_gives else string[0]


def redacted(profile: Profile) -> Profile:
    redactor = _Redactor(profile)
    return cast(Profile, redactor.apply(replace(profile, settings=redactor.settings, command=redactor.command)))
