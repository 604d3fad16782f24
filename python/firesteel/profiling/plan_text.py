"""Reads the text of operators, which both engines write in Spark's words."""

import re

COLUMN = r"#\d+L?"


def column_ids(text: str) -> set[str]:
    return set(re.findall(r"#(\d+)", text))


def without_ids(text: str) -> str:
    return re.sub(COLUMN, "", text)


def split(text: str, separator: str = ", ") -> list[str]:
    """At the separators that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"[][()]|{re.escape(separator)}", text):
        if found[0] != separator:
            depth += 1 if found[0] in "([" else -1
        elif depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]] if text else []


def enclosed(text: str, opening: str) -> str:
    """What stands between the first `opening`, which ends in a bracket, and the bracket that closes it."""
    _, found, rest = text.partition(opening)
    depth = 1
    for bracket in re.finditer(r"[][()]", rest):
        depth += 1 if bracket[0] in "([" else -1
        if depth == 0:
            return rest[: bracket.start()]
    return rest if found else ""


def conjuncts(condition: str) -> list[str]:
    found, pending = [], [condition]
    while pending:
        text = pending.pop()
        parts = split(text[1:-1], " AND ") if text.startswith("(") and enclosed(text, "(") == text[1:-1] else []
        if len(parts) > 1:
            pending += reversed(parts)
        else:
            found.append(text)
    return found
