"""Calls every entry of the library's tables with its samples, in a kernel and in CPython.

Entries named "native.*" have no counterpart in Python. They are reached through the models and the language.
"""

import importlib
import os
import random
import re
import subprocess
import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest
from pyspark.sql import Row

from firesteel import library_names
from firesteel.loader import native
from support.library import SCALE, check

ROWS = 80 * SCALE
MOST_KINDS_WRITTEN_OUT = 8
ENTRIES = [entry for entry in native.library_entries() if not entry.name.startswith("native.")]
NAMESPACE = {
    "Row": Row,
    **{name: importlib.import_module(name) for name in {each.partition(".")[0] for each in library_names.LIGHT}},
}
importlib.import_module("urllib.parse")

CAPTURABLE = {type(None), float, str, bytes, tuple, list, dict, set, frozenset}
CAPTURABLE |= {date, datetime, time, timedelta, timezone, Decimal, re.Pattern}
# What to look at in an object that has no exact repr.
VIEWS = {
    "re.Match": "{0} and ({0}.span(), {0}.groups())",
    "re.Pattern": "{0}.pattern",
    "hashlib.HASH": "{0}.hexdigest()",
    "random.Random": "{0}.random()",
    "uuid.UUID": "str({0})",
}


def evaluate(samples):
    return eval(samples, NAMESPACE)


def can_capture(value):
    return type(value) in CAPTURABLE or (isinstance(value, int) and -(2**63) <= value < 2**63)


def argument_source(parameter, must_be_new, rng, namespace):
    """An expression for the argument of row `row`."""
    sources = [parameter.samples] if parameter.samples else [samples for _, samples in parameter.kinds if samples]
    column = f"column{len(namespace)}"
    pools = [[value for value in evaluate(source) if can_capture(value)] for source in sources]
    if must_be_new or not any(pools) or (parameter.samples and len(pools[0]) < len(evaluate(parameter.samples))):
        source = " + ".join(sources[:MOST_KINDS_WRITTEN_OUT])
        namespace[column] = tuple(rng.choices(range(len(evaluate(source))), k=ROWS))
        return f"({source})[{column}[row]]"
    namespace[column] = [rng.choice(pool) for pool in rng.choices([pool for pool in pools if pool], k=ROWS)]
    return f"{column}[row]"


def call_source(entry, by_keyword):
    """All arguments by position where allowed, or else the required ones and some others by keyword."""
    arguments = []
    for at, parameter in enumerate(entry.parameters):
        if parameter.passing == "*":
            arguments += [f"a{at}[0]", f"a{at}[-1]"][: 1 + by_keyword]
        elif parameter.passing == "**":
            arguments += [f"a=a{at}"] * by_keyword
        elif parameter.passing == "keyword" or (by_keyword and parameter.passing == "either"):
            arguments.append(f"{parameter.name}=a{at}")
        elif not (by_keyword and parameter.has_default):
            arguments.append(f"a{at}")
    if entry.form == "function":
        return f"{entry.name}({', '.join(arguments)})"
    member = "a0." + entry.name.rpartition(".")[2]
    return member if entry.form == "attribute" else f"{member}({', '.join(arguments[1:])})"


def view_source(name, kinds):
    names = [kind for kind, _ in kinds if kind != "NoneType"]
    if names and all(kind.startswith("dict_") for kind in names):
        return f"list({name})"
    return VIEWS[names[0]].format(name) if len(names) == 1 and names[0] in VIEWS else name


def probe_source(entry, rng, namespace):
    lines = ["def probe(row, variant):"]
    for at, parameter in enumerate(entry.parameters):
        lines.append(f"    a{at} = {argument_source(parameter, entry.mutates, rng, namespace)}")
    shown = view_source("result", entry.result_kinds)
    if entry.has_effect:
        shown = "'returned'"
    elif entry.name.startswith("collections."):
        shown = "list(result.items())"
    elif entry.returns_iterator:
        shown = "len(list(result))"
    elif entry.mutates:
        shown = f"({shown}, {view_source('a0', entry.parameters[0].kinds)})"
    calls = dict.fromkeys(call_source(entry, by_keyword) for by_keyword in (False, True))
    lines += [
        "    try:",
        f"        result = {' if variant % 2 else '.join(calls)}",
        "    except Exception as error:",
        "        return str(error) if variant > 1 else type(error).__name__",
        f"    return repr({shown})",
    ]
    return "\n".join(lines)


@pytest.mark.skipif(not sys.flags.hash_randomization, reason="the entries are tested in this process")
def test_entries_with_the_hash_seed_of_a_worker():
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", __file__]
    result = subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": "0"}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("entry", [] if sys.flags.hash_randomization else ENTRIES, ids=lambda entry: entry.name)
def test_entry(entry):
    namespace = dict(NAMESPACE)
    source = probe_source(entry, random.Random(entry.signature), namespace)
    print(source)
    exec(source, namespace)
    rows = [(row, variant) for row in range(ROWS) for variant in range(4)]
    shows_an_enum = sys.version_info >= (3, 12) and entry.name in ("calendar.weekday", "calendar.monthrange")
    check(namespace["probe"], "int, int", rows, native=0 if shows_an_enum else 0.002)
