"""The advice about UDFs."""

import os
import re
from collections.abc import Iterator

from firesteel.profiling.model import Advice, Place, Profile, Udf
from firesteel.profiling.words import duration

_MANY_CALLS = 50_000
_SOME_CALLS = 1_000  # With fewer, the time may be all that of starting the workers.
_SLOW = 2.0  # seconds
_SLOWER_THAN_VECTORISED = 2e-6  # seconds for each row

# By what the compiler's reason says.
_CHANGES = {
    "spark.firesteel.compile is never": "Leave `spark.firesteel.compile` at `auto`.",
    "plugin was off": "Run the job with `firesteel submit`, which compiles what it can and says why not the rest.",
    "changes a captured|outlives|state|global|nonlocal": "Do not change anything outside the function. "
    "Count with an accumulator, and build a lookup table before the job.",
    "too large|too deeply|recursive": "Split it into smaller UDFs, and write recursion as a loop.",
    "more data than": "Join with the captured data as a DataFrame.",
    "as a whole|other rows|to the next|each batch|needs pandas": "Make each result depend on its own row alone, "
    "and compute what concerns the whole column with an aggregate or a window.",
    "shares a list": "Copy the list or dict before changing it.",
    "column of type": "Cast the column to a plain type before the call.",
    "left the kernel": "Handle the common case without raising, with integers of 64 bits and with supported calls.",
}
_OTHERWISE = (
    "Write that line with what the compiler knows (str, re, datetime, json, math and more: docs/python-library.md). "
    "If the call must stay, put it in a branch that few rows take, or run the UDF on the distinct values and join."
)


def advise(profile: Profile) -> Iterator[Advice]:
    for udf in profile.udfs:
        if udf.loss:
            yield Advice(
                "lossy-type",
                f"The return type of {udf.name} changes its results",
                udf.place,
                0,
                f"It {udf.loss}. Spark does so without a word.",
                "Declare the type that it returns, or convert the value in the function.",
            )
        if udf.tier == "python" and _is_slow(udf):
            place, cause = _cause(udf)
            change = next((text for words, text in _CHANGES.items() if re.search(words, cause)), _OTHERWISE)
            finding = (
                f"It is not compiled, because {cause}. Its {udf.rows:,} rows take {duration(udf.elapsed_seconds)}."
            )
            yield Advice("python-udf", f"{udf.name} runs in Python", place, udf.elapsed_seconds, finding, change)
        if udf.tier == "native" and udf.exit_rows >= max(_MANY_CALLS, udf.rows / 10):
            yield Advice(
                "exit-rows",
                f"{udf.name} leaves many rows to Python",
                udf.place,
                udf.elapsed_seconds,
                f"{udf.exit_rows:,} of its {udf.rows:,} rows need something that the compiled code lacks.",
                _CHANGES["left the kernel"],
            )


def _is_slow(udf: Udf) -> bool:
    """A pandas UDF that works on whole columns is well written, compiled or not."""
    takes_long = udf.elapsed_seconds >= _SLOW
    if udf.takes == "values":
        return udf.rows >= _MANY_CALLS or (takes_long and udf.rows >= _SOME_CALLS)
    is_by_row = udf.seconds > _SLOWER_THAN_VECTORISED * udf.rows
    return udf.takes == "batches" and udf.rows >= _MANY_CALLS and takes_long and is_by_row


def _cause(udf: Udf) -> tuple[Place | None, str]:
    """The compiler's reason begins with the line, if one is to blame."""
    found = re.fullmatch(r"(.+?):(\d+): (.*)", udf.reason, re.DOTALL)
    if found is None:
        return udf.place, udf.reason if re.match(r"(it|a|the|most|spark)\b", udf.reason) else f"it {udf.reason}"
    is_own_file = udf.place is not None and os.path.basename(found[1]) == os.path.basename(udf.place.file)
    return Place.at(udf.place.file if udf.place and is_own_file else found[1], int(found[2])), f"it {found[3]}"
