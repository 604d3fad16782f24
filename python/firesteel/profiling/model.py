"""What a job did, on either engine. The JSON is these classes, field by field."""

from __future__ import annotations

import linecache
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

FORMAT_VERSION = 1

# "repartition" is one that the job asks for, and "shuffle" one that Spark adds. "python" takes groups or partitions.
Kind = Literal[
    "scan",
    "cache",
    "project",
    "filter",
    "udf",
    "python",
    "generate",
    "window",
    "aggregate",
    "join",
    "sort",
    "limit",
    "repartition",
    "shuffle",
    "result",
    "other",
]


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    source: str

    @classmethod
    def at(cls, file: str, line: int) -> Place:
        return cls(file, line, linecache.getline(file, line).strip())


@dataclass
class Scan:
    format: str
    files: int
    file_bytes: int
    bytes_read: int
    bytes_skipped: int | None = None
    files_skipped: int | None = None
    stored_rows: int | None = None  # in the files that were read
    row_groups: int = 0
    row_groups_read: int = 0


@dataclass
class Tasks:
    """The parts in which an operator's work was shared out."""

    count: int
    median_seconds: float
    longest_seconds: float
    rows: int
    rows_of_longest: int
    largest_group: int | None = None

    @classmethod
    def of(cls, seconds: Sequence[float], rows: Sequence[int], largest_group: int | None = None) -> Tasks:
        longest, its_rows = max(zip(seconds, rows, strict=True))
        return cls(len(seconds), statistics.median_low(seconds), longest, sum(rows), its_rows, largest_group)


@dataclass
class Condition:
    text: str
    place: Place | None


@dataclass
class Operator:
    name: str
    kind: Kind
    text: str
    parent: int | None  # among the operators of the action, of which each comes before its inputs
    place: Place | None = None
    identity: str = ""  # the same wherever the same DataFrame is computed
    fingerprint: str = ""  # the same wherever the same steps are taken on the same files
    is_subquery: bool = False
    rows: int | None = None
    seconds: float | None = None  # of all threads or tasks
    stages: list[int] = field(default_factory=list)  # on Spark
    keys: list[str] = field(default_factory=list)
    input_rows: list[int] = field(default_factory=list)  # of a join
    conditions: list[Condition] = field(default_factory=list)
    sees_order: bool = False
    was_skipped: bool = False
    runs_python: bool = False
    scan: Scan | None = None
    tasks: Tasks | None = None
    bytes_shuffled: int | None = None
    bytes_in_memory: int | None = None  # of what was shuffled
    bytes_spilled: int = 0


@dataclass
class Action:
    name: str
    place: Place | None
    start: float  # seconds after the start of the job
    seconds: float
    engine_seconds: float = 0  # of which a query was running
    work_seconds: float = 0  # of all threads or tasks
    has_failed: bool = False
    bytes_read: int = 0
    bytes_skipped: int | None = None
    bytes_spilled: int = 0
    bytes_shuffled: int | None = None
    operators: list[Operator] = field(default_factory=list)
    stage_seconds: dict[int, float] = field(default_factory=dict)

    @cached_property
    def _inputs(self) -> list[list[int]]:
        inputs: list[list[int]] = [[] for _ in self.operators]
        for index, operator in enumerate(self.operators):
            if operator.parent is not None and not operator.is_subquery:
                inputs[operator.parent].append(index)
        return inputs

    def inputs(self, index: int) -> list[int]:
        return self._inputs[index]

    def above(self, index: int) -> Iterator[Operator]:
        operator = self.operators[index]
        while operator.parent is not None and not operator.is_subquery:
            operator = self.operators[operator.parent]
            yield operator

    def below(self, index: int) -> Iterator[Operator]:
        """As far as there is one input."""
        while len(self.inputs(index)) == 1:
            [index] = self.inputs(index)
            yield self.operators[index]

    def subtree(self, index: int) -> list[Operator]:
        end = index + 1
        while end < len(self.operators) and (parent := self.operators[end].parent) is not None and parent >= index:
            end += 1
        return self.operators[index:end]

    def elapsed(self, work_seconds: float) -> float:
        """What part of the action's time that much work stands for."""
        return work_seconds * self.engine_seconds / max(self.work_seconds, self.engine_seconds, 1e-9)

    def cost(self, *operators: Operator) -> float:
        """Spark does not time every operator. For the others, what is left of their stages counts."""
        stages = {stage for operator in operators if operator.seconds is None for stage in operator.stages}
        timed = sum(each.seconds or 0 for each in self.operators if stages.intersection(each.stages)) if stages else 0
        untimed = max(0, sum(self.stage_seconds[stage] for stage in stages) - timed)
        return self.elapsed(untimed + sum(operator.seconds or 0 for operator in operators))


@dataclass
class Udf:
    """With its figures for the whole job."""

    name: str
    takes: Literal["values", "batches", "groups"]
    tier: Literal["native", "python"]
    reason: str
    place: Place | None
    source: str = ""
    rows: int = 0
    exit_rows: int = 0
    compile_seconds: float | None = None
    seconds: float = 0  # of all threads or tasks
    elapsed_seconds: float = 0
    loss: str = ""  # what its declared type did to a result


@dataclass
class Advice:
    rule: str
    title: str
    place: Place | None
    seconds: float  # of the job's time, in what the advice is about
    finding: str
    change: str


@dataclass
class Profile:
    engine: Literal["embedded", "spark"]
    command: list[str]
    seconds: float
    exit_code: int | None
    settings: dict[str, str]
    actions: list[Action]
    udfs: list[Udf]
    advice: list[Advice] = field(default_factory=list)
    version: int = FORMAT_VERSION
    replaced_settings: list[tuple[str, str]] = field(default_factory=list)  # only for redaction, and not in the JSON

    def slowest_lines(self) -> list[list[Action]]:
        """The runs of each line together, as of one in a loop."""
        by_line: dict[object, list[Action]] = {}
        for action in self.actions:
            by_line.setdefault((action.name, action.place or action.start), []).append(action)
        return sorted(by_line.values(), key=lambda runs: -sum(run.seconds for run in runs))
