"""Stands where PySpark's RDD class has a JavaRDD, so that the logic of that class runs on the engine's RDDs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyspark import StorageLevel

from firesteel.client.errors import JobFailure, UnsupportedOperationException
from firesteel.client.jvm import JavaObject
from firesteel.loader import native

if TYPE_CHECKING:
    from firesteel.client.context import Context


class _Origin(NamedTuple):
    """For toDebugString. It holds no data, which the engine frees once a shuffle has read it."""

    label: str
    parents: tuple[_Origin, ...]


class Lineage(JavaObject):
    shown_as = "RDD._jrdd"

    def __init__(
        self, context: Context, node: native.Rdd, kind: str, parents: Sequence[Lineage] = (), partitioner: object = None
    ) -> None:
        context.require_running()
        self.context = context
        self.node = node
        # Equal for RDDs that have each key in the same partition.
        self.partitioner = partitioner
        self.level = StorageLevel.NONE
        self.checkpoint_file: str | None = None
        self.resource_profile: Any = None
        self._id = next(context.rdd_ids)
        self._name: str | None = None
        self._origin: _Origin = _Origin(f"{kind}[{self._id}]", tuple(parent._origin for parent in parents))
        self._wants_checkpoint = False

    def mapped(self, command: bytes, keeps_partitioner: bool) -> Lineage:
        partitioner = self.partitioner if keeps_partitioner else None
        return Lineage(self.context, self.node.map(command), "PythonRDD", [self], partitioner)

    def shuffled(self, count: int, partitioner: object) -> Lineage:
        return Lineage(self.context, self.node.shuffle_by_key(count), "ShuffledRDD", [self], partitioner)

    def count_partitions(self) -> int:
        if (count := self.node.known_partitions()) is not None:
            return count
        with self.context.jobs.start() as job:
            return job.count_partitions(self.node)

    def keep(self, level: StorageLevel) -> None:
        if self.level not in (StorageLevel.NONE, level):
            text = "Cannot change storage level of an RDD after it was already assigned a level"
            raise UnsupportedOperationException(text, "")
        self.level = level
        self.node.set_persisted(level != StorageLevel.NONE)

    # The rest have the names that PySpark calls.

    def id(self) -> int:
        return self._id

    def rdd(self) -> Lineage:
        return self

    def name(self) -> str | None:
        return self._name

    def setName(self, name: str) -> None:
        self._name = name

    def toString(self) -> str:
        return f"{self._name} {self._origin.label}" if self._name else self._origin.label

    def toDebugString(self) -> str:
        return f"({self.count_partitions()}) " + "\n |  ".join(_labels(self._origin))

    def union(self, *others: Lineage) -> Lineage:
        parents = [self, *others]
        filled = [parent for parent in parents if parent.count_partitions() > 0]
        if len({parent.partitioner for parent in filled}) == 1 and (shared := filled[0].partitioner) is not None:
            node = native.Rdd.union_by_partition([parent.node for parent in filled])
            return Lineage(self.context, node, "PartitionerAwareUnionRDD", filled, shared)
        return Lineage(self.context, native.Rdd.union([parent.node for parent in parents]), "UnionRDD", parents)

    def cartesian(self, other: Lineage) -> Lineage:
        return Lineage(self.context, self.node.cartesian(other.node), "CartesianRDD", [self, other])

    def zip(self, other: Lineage) -> Lineage:
        return Lineage(self.context, self.node.zip(other.node), "ZippedPartitionsRDD2", [self, other])

    def coalesce(self, count: int, shuffle: bool) -> Lineage:
        node = self.node.shuffle_evenly(count) if shuffle else self.node.coalesce(count)
        return Lineage(self.context, node, "CoalescedRDD", [self])

    def unpersist(self, blocking: bool) -> None:
        self.level = StorageLevel.NONE
        self.node.set_persisted(False)

    def checkpoint(self) -> None:
        folder = self.context.getCheckpointDir()
        if folder is None:
            raise JobFailure("Checkpoint directory has not been set in the SparkContext", "")
        if not self._wants_checkpoint:
            self.checkpoint_file = f"{folder}/rdd-{self._id}"
        self._wants_checkpoint = True
        self.node.checkpoint()

    def localCheckpoint(self) -> None:
        if not self.isCheckpointed():
            self.checkpoint_file = None
        self._wants_checkpoint = True
        self.node.checkpoint()

    def isCheckpointed(self) -> bool:
        return self._wants_checkpoint and self.node.is_settled()

    def isLocallyCheckpointed(self) -> bool:
        return self._wants_checkpoint and self.checkpoint_file is None

    def isBarrier(self) -> bool:
        return False

    def cleanShuffleDependencies(self, blocking: bool) -> None:
        """The engine frees a shuffle when nothing can read it any more."""


def _labels(origin: _Origin) -> Iterator[str]:
    seen = set()
    rest = [origin]
    while rest:
        label, parents = rest.pop()
        if label not in seen:
            seen.add(label)
            yield label
            rest += reversed(parents)
