"""Runs the expressions in cases/ against Spark's answers: name, type, nullability, and values or error.

A line that starts with FROM gives the rows for the lines below it, and may go on over indented lines. Any other line is
expressions with " ; " between them. After BOTH they run with ANSI mode on and off, and after NEAR their floats are
compared to 13 digits. ZONE sets the session's time zone for the rest of the file.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import types


@dataclass
class Case:
    expression: str
    table: str
    conf: dict
    digits: int

    def query(self):
        order = " ORDER BY i" if " OVER " in self.expression else ""
        return f"SELECT {self.expression} {self.table}{order}"


def read_cases(path):
    table, zone = "", "UTC"
    for line in re.sub(r"\n +", " ", path.read_text(encoding="utf-8")).split("\n"):
        word, _, rest = line.partition(" ")
        if word == "FROM":
            table = line
        elif word == "ZONE":
            zone = rest
        elif word not in ("", "#"):
            for expression in (rest if word in ("BOTH", "NEAR") else line).split(" ; "):
                for ansi in ["true", "false"] if word == "BOTH" else ["true"]:
                    conf = {"spark.sql.ansi.enabled": ansi, "spark.sql.session.timeZone": zone}
                    name = f"{table.rpartition(' AS ')[2].partition('(')[0]}{'' if ansi == 'true' else ' legacy'}"
                    case = Case(expression, table, conf, 13 if word == "NEAR" else 17)
                    yield pytest.param(case, id=f"{name}: {expression}")


CASES = [case for path in sorted(Path(__file__).with_name("cases").glob("*.txt")) for case in read_cases(path)]


def type_text(kind, nullable):
    """With ! after what is never null."""
    if isinstance(kind, types.ArrayType):
        text = f"array<{type_text(kind.elementType, kind.containsNull)}>"
    elif isinstance(kind, types.MapType):
        text = f"map<{type_text(kind.keyType, True)},{type_text(kind.valueType, kind.valueContainsNull)}>"
    elif isinstance(kind, types.StructType):
        text = f"struct<{','.join(f'{f.name}:{type_text(f.dataType, f.nullable)}' for f in kind)}>"
    else:
        text = kind.simpleString()
    return text if nullable else f"{text}!"


def value_text(value, digits):
    if isinstance(value, dict):
        return f"{{{', '.join(sorted(value_text(entry, digits) for entry in value.items()))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(value_text(item, digits) for item in value)}]"
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    return repr(value) if isinstance(value, str | bytes) else str(value)


def describe(frame, case):
    names = ["" if f.name == case.expression else f"{f.name}: " for f in frame.schema]
    head = ", ".join(name + type_text(f.dataType, f.nullable) for name, f in zip(names, frame.schema, strict=True))
    rows = [" ".join(value_text(value, case.digits) for value in row) for row in frame.collect()]
    return f"{head} = {' | '.join(rows)}"


@pytest.mark.parametrize("case", CASES)
def test_sql(spark, expect, case):
    expect(lambda: describe(spark.sql(case.query()), case), conf=case.conf)


def test_answers_do_not_depend_on_the_shape_of_vectors(spark):
    """A join and a filter give long vectors whose cells are constant, or chosen by a selection."""

    def answers(expression, table):
        return set(spark.sql(f"SELECT DISTINCT string(struct({expression})) {table}").collect())

    compared = 0
    for case in (parameters.values[0] for parameters in CASES[::9]):
        try:
            expected = answers(case.expression, case.table)
        except PySparkException:
            continue
        if len(expected) > 1 and " OVER " not in case.expression:
            assert answers(case.expression, f"{case.table}, range(700) r WHERE hash(r.id) % 3 = 0") == expected, case
            compared += 1
    assert compared > 50
