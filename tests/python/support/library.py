"""Random arguments for the library's functions, and their comparison with CPython."""

import math
import os
import struct
import warnings

from support.kernels import EXITED, run

# For a long run, set this to 10 or more.
SCALE = int(os.environ.get("FIRESTEEL_FUZZ_SCALE", "1"))


def check(function, columns, rows, native):
    """`function` returns a str. At least the share `native` of the rows must stay in the kernel."""
    rows = list(rows)
    named = ", ".join(f"c{at} {column}" for at, column in enumerate(columns.split(", ")))
    results = run(function, named, "string", rows)
    stayed = [(row, result) for row, result in zip(rows, results, strict=True) if result is not EXITED]
    with warnings.catch_warnings(action="ignore"):
        wrong = [(row, result, expected) for row, result in stayed if result != (expected := _outcome(function, row))]
    assert not wrong, f"{len(wrong)} rows differ. Arguments, kernel, CPython:\n" + "\n".join(map(repr, wrong[:8]))
    assert len(stayed) >= native * len(rows), f"only {len(stayed)} of {len(rows)} rows stayed in the kernel"


def _outcome(function, row):
    try:
        return function(*row)
    except Exception as error:
        return error


def text_of(rng, parts, most):
    return "".join(rng.choices(parts, k=rng.randint(0, most)))


def mutated(rng, text, alphabet):
    """With one character added, removed or replaced."""
    at = rng.randint(0, len(text))
    return text[:at] + rng.choice(["", rng.choice(alphabet)]) + text[at + rng.randint(0, 1) :]


def int_of(rng):
    return rng.choice([1, -1]) * rng.getrandbits(rng.choice([0, 3, 10, 24, 53, 63]))


def float_of(rng):
    return rng.choice([1, -1]) * rng.choice(
        [
            rng.randrange(10 ** rng.randint(1, 7)) / 10 ** rng.randint(0, 5),
            (rng.randrange(2000) + 0.5) / 10 ** rng.randint(0, 3),
            rng.randrange(64) / 2 ** rng.randint(0, 6),
            rng.random() * 10 ** rng.randint(-7, 18),
            rng.choice([0.0, 1e16, 9.9999996, 1e-5, math.inf, math.nan, struct.unpack("d", rng.randbytes(8))[0]]),
        ]
    )
