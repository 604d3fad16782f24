"""A task as the driver describes it, in src/workers/worker_pool.cpp."""

import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyspark.sql.types import StructType
from pyspark.util import PythonEvalType

if TYPE_CHECKING:
    from pyspark.worker import RunnerConf


@dataclass
class Invocation:
    name: str
    commands: list[bytes]  # a chain, innermost first
    positional: list[int]  # input columns
    keywords: dict[str, int]


@dataclass
class Task:
    eval_type: int
    partition: int
    input_type: StructType
    companions: int  # the last so many input columns are keys, or pass through
    group_sizes: list[int]
    details: dict[str, bytes]
    invocations: list[Invocation]

    @property
    def argument_count(self) -> int:
        return len(self.input_type) - self.companions

    @functools.cached_property
    def row_type(self) -> StructType:
        """Only for a function that gives rows."""
        return StructType.fromJson(json.loads(self.details["row_type"]))

    @functools.cached_property
    def conf(self) -> "RunnerConf":
        from pyspark.worker import RunnerConf

        return RunnerConf({key: text.decode() for key, text in self.details.items() if key != "analyze_result"})


def uses_pandas(eval_type: int) -> bool:
    return any(number == eval_type for name, number in vars(PythonEvalType).items() if "PANDAS" in name)


def read_task(message: list[bytes]) -> Task:
    eval_type, partition, input_type, companions, group_sizes, detail_count, *rest = message
    parts = iter(rest)
    return Task(
        int(eval_type),
        int(partition),
        StructType.fromJson(json.loads(input_type)),
        int(companions),
        list(map(int, group_sizes.split())),
        {next(parts).decode(): next(parts) for _ in range(int(detail_count))},
        [_read_invocation(name.decode(), parts) for name in parts],
    )


def _read_invocation(name: str, parts: Iterator[bytes]) -> Invocation:
    commands = [next(parts) for _ in range(int(next(parts)))]
    arguments = [(int(next(parts)), next(parts).decode()) for _ in range(int(next(parts)))]
    return Invocation(
        name,
        commands,
        [column for column, keyword in arguments if not keyword],
        {keyword: column for column, keyword in arguments if keyword},
    )
