"""A task as the driver describes it, in src/workers/worker_pool.cpp."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from pyspark.sql.types import StructType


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
    time_zone: str
    casts_safely: bool
    invocations: list[Invocation]


def read_task(message: list[bytes]) -> Task:
    eval_type, partition, input_type, time_zone, casts_safely, *rest = message
    parts = iter(rest)
    return Task(
        int(eval_type),
        int(partition),
        StructType.fromJson(json.loads(input_type)),
        time_zone.decode(),
        casts_safely == b"true",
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
