"""Functions of a partition that give what PySpark's own give, in the same order, with fewer calls for each element.

They are here, not in the client, so that a worker can unpickle them by name.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from pyspark.core.rdd import portable_hash
from pyspark.errors import PySparkRuntimeError
from pyspark.shuffle import Aggregator, ExternalGroupBy, ExternalMerger, get_used_memory

from firesteel.worker.blocks import BatchSizer

Function = Callable[..., Any]
Pairs = Iterable[tuple[Any, Any]]

_TEXT_BLOCK_SIZE = 64 << 10
_SHUFFLED_TOGETHER = 1 << 20  # bytes
_MOST_BETWEEN_MEMORY_CHECKS = 20_000


def _stop_iteration_error() -> Exception:
    return PySparkRuntimeError(errorClass="STOP_ITERATION_OCCURRED", messageParameters={"exc": ""})


def apply_each(how: Function, function: Function, _: int, elements: Iterable[Any]) -> Iterator[Any]:
    """`how` is map or filter, which take a StopIteration from the function for the end of the elements."""
    ended = []

    def note_end() -> Iterator[Any]:
        ended.append(True)
        yield from ()

    def check_end() -> Iterator[Any]:
        if not ended:
            raise _stop_iteration_error()
        yield from ()

    return itertools.chain(how(function, itertools.chain(elements, note_end())), check_end())


def flat_map(function: Function, partition: int, elements: Iterable[Any]) -> Iterator[Any]:
    return itertools.chain.from_iterable(apply_each(map, function, partition, elements))


def route(count: int, place_of: Function, serializer: Any, _: int, pairs: Pairs) -> Iterator[bytes]:
    """Blocks of pairs, each after the number of the partition that it goes to."""
    # portable_hash is slow, and is `hash` for these.
    plain = (str, int, float, bytes) if place_of is portable_hash else ()
    sizer = BatchSizer(_SHUFFLED_TOGETHER, first_count=16)
    for batch in sizer.batches(pairs):
        buckets = defaultdict(list)
        for key, value in batch:
            code = hash(key) if type(key) in plain else place_of(key)
            buckets[code % count].append((key, value))
        blocks = {partition: serializer.dumps(bucket) for partition, bucket in buckets.items()}
        sizer.note(sum(map(len, blocks.values())))
        for partition, block in blocks.items():
            yield b"%d" % partition
            yield block


def _merge(merger: ExternalMerger[Any, Any, Any], pairs: Pairs, add: Function, add_rest: Function) -> Iterator[Any]:
    """Fills the merger's table while that fits in memory, and leaves the rest to the merger, which spills."""
    pairs = iter(pairs)
    count = 100
    while first := list(itertools.islice(pairs, 1)):
        try:
            add(merger.data, itertools.chain(first, itertools.islice(pairs, count)))
        except StopIteration:
            raise _stop_iteration_error() from None
        count = min(2 * count, _MOST_BETWEEN_MEMORY_CHECKS)
        if get_used_memory() >= merger.memory_limit:
            add_rest(pairs)
    return iter(merger.items())


def combine_values(create: Function, merge: Function, combine: Function, memory: float, _: int, pairs: Pairs) -> Any:
    def add(table: dict[Hashable, Any], some: Pairs) -> None:
        for key, value in some:
            table[key] = merge(table[key], value) if key in table else create(value)

    merger: Any = ExternalMerger(Aggregator(create, merge, combine), memory)
    return _merge(merger, pairs, add, merger.mergeValues)


def combine_combined(combine: Function, memory: float, _: int, pairs: Pairs) -> Any:
    def add(table: dict[Hashable, Any], some: Pairs) -> None:
        for key, value in some:
            table[key] = combine(table[key], value) if key in table else value

    merger: Any = ExternalMerger(Aggregator(combine, combine, combine), memory)
    return _merge(merger, pairs, add, merger.mergeCombiners)


def _appended(values: list[Any], value: Any) -> list[Any]:
    values.append(value)
    return values


def _extended(values: list[Any], more: list[Any]) -> list[Any]:
    values.extend(more)
    return values


_LISTS: Any = Aggregator(lambda value: [value], _appended, _extended)


def group_values(memory: float, _: int, pairs: Pairs) -> Any:
    def add(table: dict[Hashable, list[Any]], some: Pairs) -> None:
        for key, value in some:
            if key in table:
                table[key].append(value)
            else:
                table[key] = [value]

    merger: Any = ExternalMerger(_LISTS, memory)
    return _merge(merger, pairs, add, merger.mergeValues)


def group_groups(memory: float, _: int, pairs: Pairs) -> Any:
    def add(table: dict[Hashable, list[Any]], some: Pairs) -> None:
        for key, values in some:
            if key in table:
                table[key].extend(values)
            else:
                table[key] = values

    merger: Any = ExternalGroupBy(_LISTS, memory)
    return _merge(merger, pairs, add, merger.mergeCombiners)


def text_blocks(_: int, elements: Iterable[Any]) -> Iterator[bytes]:
    lines = (
        each if isinstance(each, str) else each.decode(errors="replace") if isinstance(each, bytes) else str(each)
        for each in elements
    )
    sizer = BatchSizer(_TEXT_BLOCK_SIZE)
    for batch in sizer.batches(lines):
        block = ("\n".join(batch) + "\n").encode()
        sizer.note(len(block))
        yield block


def records(size: int, _: int, blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        data = rest + block
        end = len(data) - len(data) % size
        yield from (data[start : start + size] for start in range(0, end, size))
        rest = data[end:]
    if rest:
        raise EOFError(f"A file ends within a record of {size} bytes.")
