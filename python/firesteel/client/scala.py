"""The order in which classic Spark sees the keys of a Python dict, which decides the columns of `agg({...})`."""

import itertools
from collections.abc import Iterator, Mapping
from typing import cast

from firesteel.worker import java

_MASK = 0xFFFFFFFF
_SMALL_MAP = 4
_BITS_PER_LEVEL = 5


def _improved_hash(key: str) -> int:
    code = java.hash_code(key)
    code = (code + ~(code << 9)) & _MASK
    code ^= code >> 14
    code = (code + (code << 4)) & _MASK
    return code ^ (code >> 10)


def _trie_order(keys: list[str], shift: int) -> Iterator[str]:
    """A node of the trie gives its own keys, and then those of its children."""
    if shift >= _MASK.bit_length():
        yield from keys
        return

    def slot(key: str) -> int:
        return (_improved_hash(key) >> shift) % (1 << _BITS_PER_LEVEL)

    slots = [list(group) for _, group in itertools.groupby(sorted(keys, key=slot), slot)]
    yield from (group[0] for group in slots if len(group) == 1)
    for group in slots:
        if len(group) > 1:
            yield from _trie_order(group, shift + _BITS_PER_LEVEL)


def map_order(mapping: Mapping[str, object]) -> list[str]:
    """The dict becomes a Java HashMap, and then a Scala Map, which keeps that order only while it is small."""
    keys = java.hash_set_order(cast(set[str], mapping.keys()))
    return keys if len(keys) <= _SMALL_MAP else list(_trie_order(keys, 0))
