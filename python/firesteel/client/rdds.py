"""The methods of PySpark's RDD that go to the JVM themselves, and quicker forms of the most used ones."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from pyspark import RDD, StorageLevel
from pyspark.core.rdd import BoundedFloat, Partitioner, PipelinedRDD, portable_hash
from pyspark.resultiterable import ResultIterable
from pyspark.serializers import BatchedSerializer, CloudPickleSerializer, NoOpSerializer

from firesteel.client.errors import IllegalArgumentException, unsupported
from firesteel.client.imports import collector_paused
from firesteel.client.jvm import method_needing_jvm
from firesteel.client.lineage import Lineage
from firesteel.client.patching import patch
from firesteel.worker import object_files, rdd_functions
from firesteel.worker.blocks import elements_of

_CODECS = {
    "org.apache.hadoop.io.compress.GzipCodec": "gzip",
    "org.apache.hadoop.io.compress.DefaultCodec": "deflate",
    "org.apache.hadoop.io.compress.DeflateCodec": "deflate",
}
# A table on the side that sends gets a little less, as in PySpark.
_SENDING_SHARE = 0.9


def collect(rdd: Any, partitions: Sequence[int] | None = None) -> list[Any]:
    lineage: Lineage = rdd._jrdd
    lineage.context.require_running()
    with lineage.context.jobs.start() as job:
        chosen = range(job.count_partitions(lineage.node)) if partitions is None else partitions
        blocks = job.collect(lineage.node, list(chosen), lineage.context.options)
    blocks.reverse()
    with collector_paused():
        return list(elements_of((blocks.pop() for _ in range(len(blocks))), rdd._jrdd_deserializer))


def through(rdd: Any, function: Any, *first_arguments: Any, keeps_keys: bool = False) -> Any:
    return rdd.mapPartitionsWithIndex(functools.partial(function, *first_arguments), keeps_keys)


def as_blocks(rdd: Any, function: Any, *first_arguments: Any) -> Lineage:
    """For a function that gives the engine's blocks itself."""
    blocks = through(rdd, function, *first_arguments)
    blocks._bypass_serializer = True
    lineage: Lineage = blocks._jrdd
    return lineage


def _save(blocks: Lineage, path: str, compression: str = "none") -> None:
    with blocks.context.jobs.start() as job:
        job.save(blocks.node, path, compression, blocks.context.options)


def _exactly(value: float) -> BoundedFloat:
    return BoundedFloat(value, 1.0, value, value)


@patch(PipelinedRDD)
class _PipelinedRDD:
    def getNumPartitions(self: Any) -> Any:
        return self._prev_jrdd.count_partitions()

    @property
    def _jrdd(self: Any) -> Any:
        if self._jrdd_val is None:
            if self._bypass_serializer:
                self._jrdd_deserializer = NoOpSerializer()
            command = CloudPickleSerializer().dumps((self.func, self._prev_jrdd_deserializer, self._jrdd_deserializer))
            self._jrdd_val = self._prev_jrdd.mapped(command, self.preservesPartitioning)
        return self._jrdd_val


@patch(RDD)
class _Transformations:
    def map(self: Any, f: Any, preservesPartitioning: bool = False) -> Any:
        return through(self, rdd_functions.apply_each, map, f, keeps_keys=preservesPartitioning)

    def flatMap(self: Any, f: Any, preservesPartitioning: bool = False) -> Any:
        return through(self, rdd_functions.flat_map, f, keeps_keys=preservesPartitioning)

    def filter(self: Any, f: Any) -> Any:
        return through(self, rdd_functions.apply_each, filter, f, keeps_keys=True)

    def partitionBy(self: Any, numPartitions: int | None, partitionFunc: Any = portable_hash) -> Any:
        count = self._defaultReducePartitions() if numPartitions is None else numPartitions
        if count < 0:
            raise IllegalArgumentException(f"Number of partitions ({count}) cannot be negative.", "")
        partitioner = Partitioner(count, partitionFunc)
        if self.partitioner == partitioner:
            return self
        serializer = self.ctx._unbatched_serializer
        routed = as_blocks(self, rdd_functions.route, count, partitionFunc, serializer)
        rdd: Any = RDD(routed.shuffled(count, (count, partitionFunc)), self.ctx, BatchedSerializer(serializer))
        rdd.partitioner = partitioner
        return rdd

    def combineByKey(
        self: Any,
        createCombiner: Any,
        mergeValue: Any,
        mergeCombiners: Any,
        numPartitions: int | None = None,
        partitionFunc: Any = portable_hash,
    ) -> Any:
        memory = self._memory_limit()
        functions = (createCombiner, mergeValue, mergeCombiners)
        combined = through(self, rdd_functions.combine_values, *functions, memory * _SENDING_SHARE, keeps_keys=True)
        shuffled = combined.partitionBy(numPartitions, partitionFunc)
        return through(shuffled, rdd_functions.combine_combined, mergeCombiners, memory, keeps_keys=True)

    def groupByKey(self: Any, numPartitions: int | None = None, partitionFunc: Any = portable_hash) -> Any:
        memory = self._memory_limit()
        grouped = through(self, rdd_functions.group_values, memory * _SENDING_SHARE, keeps_keys=True)
        shuffled = grouped.partitionBy(numPartitions, partitionFunc)
        return through(shuffled, rdd_functions.group_groups, memory, keeps_keys=True).mapValues(ResultIterable)


@patch(RDD)
class _Actions:
    def collect(self: Any) -> list[Any]:
        return collect(self)

    def collectWithJobGroup(self: Any, groupId: str, description: str, interruptOnCancel: bool = False) -> list[Any]:
        self.ctx.setJobGroup(groupId, description, interruptOnCancel)
        return collect(self)

    def toLocalIterator(self: Any, prefetchPartitions: bool = False) -> Iterator[Any]:
        lineage: Lineage = self._jrdd

        def blocks() -> Iterator[bytes]:
            with lineage.context.jobs.start() as job:
                for partition in range(job.count_partitions(lineage.node)):
                    yield from job.collect(lineage.node, [partition], lineage.context.options)

        return elements_of(blocks(), self._jrdd_deserializer)

    def lookup(self: Any, key: Any) -> list[Any]:
        values = self.filter(lambda pair: pair[0] == key).values()
        if self.partitioner is None:
            return collect(values)
        # The driver's hashes have another seed than those of the workers.
        return collect(values, self.ctx.parallelize([key], 1).map(self.partitioner).collect())

    def sumApprox(self: Any, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        return _exactly(self.mapPartitions(lambda values: [float(sum(values))]).sum())

    def meanApprox(self: Any, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        stats = self.map(float).stats()
        return _exactly(stats.mean() if stats.count() else math.nan)

    def countApproxDistinct(self: Any, relativeSD: float = 0.05) -> Any:
        if relativeSD < 0.000017:
            raise ValueError("relativeSD should be greater than 0.000017")
        return self.map(portable_hash).distinct().count()

    def saveAsTextFile(self: Any, path: str, compressionCodecClass: str | None = None) -> None:
        if compressionCodecClass and compressionCodecClass not in _CODECS:
            raise unsupported(f"the codec {compressionCodecClass}")
        _save(as_blocks(self, rdd_functions.text_blocks), path, _CODECS.get(compressionCodecClass or "", "none"))

    def saveAsPickleFile(self: Any, path: str, batchSize: int = 10) -> None:
        _save(as_blocks(self, object_files.write, batchSize), path)


@patch(RDD)
class _Properties:
    def getNumPartitions(self: Any) -> Any:
        return self._jrdd.count_partitions()

    def persist(self: Any, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Any:
        if not isinstance(storageLevel, StorageLevel):
            raise TypeError("storageLevel must be of type pyspark.StorageLevel")
        self._jrdd.keep(storageLevel)
        self.is_cached = True
        return self

    def getStorageLevel(self: Any) -> Any:
        return self._jrdd.level

    def getCheckpointFile(self: Any) -> Any:
        return self._jrdd.checkpoint_file if self.isCheckpointed() else None

    def withResources(self: Any, profile: Any) -> Any:
        self._jrdd.resource_profile = profile
        return self

    def getResourceProfile(self: Any) -> Any:
        return self._jrdd.resource_profile


for _name in ("HadoopDataset", "HadoopFile", "NewAPIHadoopDataset", "NewAPIHadoopFile", "SequenceFile"):
    setattr(RDD, f"saveAs{_name}", method_needing_jvm(f"RDD.saveAs{_name}"))
