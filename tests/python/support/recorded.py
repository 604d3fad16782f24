"""Compares what a query gives with what Apache Spark gave.

`pytest --record FILE` runs the tests of FILE that use the `expect` fixture on real Spark, which needs Java, and writes
the answers beside it. Without the option they run on Firesteel.
"""

import json
import re

RAISED_IN_UDF = re.compile(r"^(?:[\w.]+\.)?(\w*(?:Error|Exception|Invalid|Operation))\b", re.MULTILINE)
CONDITION = re.compile(r"\[([A-Z][A-Z_0-9]+)[\].]")


def plain(value, digits):
    """The value as JSON that keeps its type visible."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, list | tuple):
        return [plain(item, digits) for item in value]
    if isinstance(value, dict):
        return {"map": [[plain(key, digits), plain(item, digits)] for key, item in value.items()]}
    if isinstance(value, bytes | bytearray):
        return {"bytes": value.hex()}
    if isinstance(value, float) and digits:
        return {"float": f"{value:.{digits}g}"}
    return {type(value).__name__: str(value)}


def error_name(error):
    """The exception that a UDF raised, else Spark's condition without its sub-class."""
    if type(error).__name__ == "PythonException" and (raised := RAISED_IN_UDF.findall(str(error))):
        return raised[-1]
    condition = CONDITION.search(str(error))
    return condition.group(1) if condition else type(error).__name__


def answer_of(result, ordered, digits):
    if not hasattr(result, "collect"):
        return {"value": plain(result, digits)}
    rows = [plain(row, digits) for row in result.collect()]
    columns = [f"{f.name}: {f.dataType.simpleString()}{'' if f.nullable else ' not null'}" for f in result.schema]
    return {"columns": columns, "rows": rows if ordered else sorted(rows, key=json.dumps)}


class Answers:
    """The answers of one test module."""

    def __init__(self, module_path, recording):
        self.path = module_path.with_suffix(".answers.json")
        self.recording = recording
        self.by_name = json.loads(self.path.read_text(encoding="utf-8")) if self.path.exists() else {}

    def expect(self, name, spark, build, *, ordered=False, digits=None, conf=None):
        """`build()` gives a DataFrame or a plain value, or raises. Floats are rounded to `digits`, if given."""
        before = {key: spark.conf.get(key, None) for key in conf or {}}
        failure = None
        try:
            for key, value in (conf or {}).items():
                spark.conf.set(key, value)
            answer = answer_of(build(), ordered, digits)
        except Exception as error:
            answer, failure = {"error": error_name(error)}, error
        finally:
            for key, value in before.items():
                spark.conf.unset(key) if value is None else spark.conf.set(key, value)
        self.check(name, answer, failure)

    def check(self, name, answer, failure=None):
        if self.recording:
            self.by_name[name] = answer
            return
        assert name in self.by_name, f"no answer for {name}: run pytest --record on this file"
        expected = self.by_name[name]
        # Compared as text, which tells True from 1.
        assert json.dumps(answer) == json.dumps(expected), f"\nSpark: {expected}\n   we: {answer}\n{failure or ''}"

    def save(self):
        lines = (f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in sorted(self.by_name.items()))
        self.path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
