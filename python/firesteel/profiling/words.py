"""Figures and places as people read them."""

import os

from firesteel.profiling.model import Place


def duration(seconds: float) -> str:
    if seconds >= 120:
        return "{} min {} s".format(*divmod(round(seconds), 60))
    if seconds >= 0.9995:
        return f"{seconds:.1f} s" if seconds >= 10 else f"{seconds:.2f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.0005 else "<1 ms"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.1f} {unit}" if count < 10 and unit != "B" else f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def where(place: Place | None) -> str:
    return "" if place is None else f"{os.path.basename(place.file)}:{place.line}"
