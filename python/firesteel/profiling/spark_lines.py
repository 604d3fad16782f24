"""Finds the line of each of Spark's physical operators, among the logical ones that the job's calls made."""

import collections
import re

from firesteel.profiling import plan_text
from firesteel.profiling.calls import Definition
from firesteel.profiling.model import Action, Operator, Place, Udf
from firesteel.profiling.spark_driver import Notes

# The kinds that define no column, with how their logical operators begin.
_LOGICAL_NAMES = {
    "filter": ("Filter",),
    "join": ("Join",),
    "sort": ("Sort",),
    "limit": ("GlobalLimit", "Sort"),
    "repartition": ("Repartition",),
    "aggregate": ("Aggregate", "Deduplicate"),
}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w#.]+", text))


class Lines:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._definers: dict[str, int] = {}  # the call that first names each column
        self._steps = collections.defaultdict(list)
        self._functions: dict[str, Definition] = {}  # by the id of the result
        applied = collections.defaultdict(list)
        for call, _, definition in notes.functions:
            applied[call].append(definition)
        for call, text in notes.steps:
            # Spark numbers the results in the order in which the UDFs were applied.
            results = sorted(set(re.findall(r"\)#(\d+)", text)) - self._definers.keys(), key=int)
            self._functions.update(zip(results, applied[call], strict=False))
            for column in plan_text.column_ids(text):
                self._definers.setdefault(column, call)
            for kind, names in _LOGICAL_NAMES.items():
                if text.startswith(names):
                    self._steps[kind].append((call, _words(text)))

    def _closest(self, kind: str, text: str, before: int | None) -> int | None:
        """The step of that kind whose text is most like this, and has a column or a number in common with it."""
        words = _words(text)
        scores = [
            (len(words & own) / len(words | own), call)
            for call, own in self._steps[kind]
            if (before is None or call <= before) and any(re.search(r"\d", word) for word in words & own)
        ]
        return max(scores)[1] if scores else None

    def _call_of(self, operator: Operator, before: int | None) -> int | None:
        if operator.kind in _LOGICAL_NAMES:
            return self._closest(operator.kind, plan_text.enclosed(operator.text, "orderBy=[") or operator.text, before)
        if operator.kind in ("shuffle", "other", "cache") or (
            operator.kind == "project" and " AS " not in operator.text
        ):
            return None
        return self._latest_definer(operator.text)

    def _latest_definer(self, text: str) -> int | None:
        return max(
            (self._definers[each] for each in plan_text.column_ids(text) if each in self._definers), default=None
        )

    def _place(self, call: int | None) -> Place | None:
        return None if call is None else self._notes.calls[call].place

    def place(self, action: Action, first: int, call: int | None) -> None:
        """An operator of which nothing is known has the line of the one above it."""
        for operator in action.operators[first:]:
            above = action.place if operator.parent is None else action.operators[operator.parent].place
            operator.place = self._place(self._call_of(operator, call)) or above
            for condition in operator.conditions:
                condition.place = self._place(self._closest("filter", condition.text, call)) or operator.place

    def define(self, udf: Udf, operator: Operator) -> Udf:
        """Spark knows a function only by its name, which all lambdas share."""
        named = [definition for _, name, definition in self._notes.functions if name == udf.name]
        result = re.findall(r"\)#(\d+)", udf.source)[-1:]
        definition = self._functions.get("".join(result))
        if definition not in named:
            definition = named[0] if len(set(named)) == 1 else None
        used_at = self._place(self._latest_definer(udf.source)) or operator.place
        udf.place, udf.source = (definition.place, definition.source) if definition else (used_at, "")
        return udf
