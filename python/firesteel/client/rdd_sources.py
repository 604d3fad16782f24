"""The methods of a SparkContext that make RDDs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence, Sized
from typing import TYPE_CHECKING, Any, cast

from pyspark import RDD, SparkContext
from pyspark.serializers import BatchedSerializer, CPickleSerializer, NoOpSerializer, PairDeserializer, UTF8Deserializer

from firesteel.client import rdds
from firesteel.client.errors import IllegalArgumentException
from firesteel.client.lineage import Lineage
from firesteel.loader import native
from firesteel.worker import object_files, rdd_functions
from firesteel.worker.blocks import Lines, blocks_of, in_batches

if TYPE_CHECKING:
    from firesteel.client.context import Context

_LARGEST_BATCH = 1024


class RddSources(SparkContext):
    def _rdd(self, node: native.Rdd, kind: str, serializer: Any) -> RDD[Any]:
        return RDD(Lineage(cast("Context", self), node, kind), self, serializer)

    def _of_blocks(self, blocks: Iterable[bytes], partitions: int, rows: int, serializer: Any) -> RDD[Any]:
        node = native.Rdd.of_blocks(cast("Context", self).jobs.engine, blocks, partitions, rows)
        return self._rdd(node, "ParallelCollectionRDD", serializer)

    def _of_files(self, open_files: Any, path: str, serializer: Any, *arguments: int) -> RDD[Any]:
        node = open_files(os.fspath(path), cast("Context", self).options, *arguments)
        return self._rdd(node, "HadoopRDD", serializer).setName(os.fspath(path))

    def read_file(self, path: str) -> list[bytes]:
        """From any store that the engine can read."""
        blocks: list[bytes] = self._of_files(native.Rdd.of_bytes, path, NoOpSerializer()).collect()
        return blocks

    def emptyRDD(self) -> RDD[Any]:
        return self._rdd(
            native.Rdd.of_blocks(cast("Context", self).jobs.engine, [], 0, 0), "EmptyRDD", NoOpSerializer()
        )

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD[Any]:
        count = self.defaultParallelism if numSlices is None else int(numSlices)
        if count < 1:
            raise IllegalArgumentException("Positive number of partitions required", "")
        if isinstance(c, range):
            runs = (c[int(run * len(c) / count) : int((run + 1) * len(c) / count)] for run in range(count))
            pickler = CPickleSerializer()
            ranges = self._of_blocks(map(pickler.dumps, runs), count, len(c), in_batches(pickler))
            return ranges.mapPartitions(iter)  # Workers count them out, so that the limit on results holds.
        items: Any = c if isinstance(c, Sized) else list(c)
        batch = max(1, min(len(items) // count, self._batchSize or _LARGEST_BATCH))
        serializer = BatchedSerializer(self._unbatched_serializer, batch)
        return self._of_blocks(blocks_of(items, serializer), count, len(items), serializer)

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD[str]:
        least = minPartitions or self.defaultMinPartitions
        return self._of_files(native.Rdd.of_lines, name, in_batches(Lines(use_unicode)), least)

    def wholeTextFiles(self, path: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD[Any]:
        pairs = PairDeserializer(UTF8Deserializer(use_unicode), UTF8Deserializer(use_unicode))
        return self._of_files(native.Rdd.of_whole_texts, path, pairs, minPartitions or self.defaultMinPartitions)

    def binaryFiles(self, path: str, minPartitions: int | None = None) -> RDD[Any]:
        pairs = PairDeserializer(UTF8Deserializer(), NoOpSerializer())
        least = max(minPartitions or self.defaultMinPartitions, self.defaultParallelism)
        return self._of_files(native.Rdd.of_whole_files, path, pairs, least)

    def binaryRecords(self, path: str, recordLength: int) -> Any:
        if recordLength < 1:
            raise IllegalArgumentException("The length of a record must be positive.", "")
        return rdds.through(
            self._of_files(native.Rdd.of_bytes, path, NoOpSerializer()), rdd_functions.records, recordLength
        )

    def pickleFile(self, name: str, minPartitions: int | None = None) -> Any:
        return rdds.through(self._of_files(native.Rdd.of_bytes, name, NoOpSerializer()), object_files.read)

    def union(self, rdds: list[RDD[Any]]) -> RDD[Any]:
        if any(rdd._jrdd_deserializer != rdds[0]._jrdd_deserializer for rdd in rdds):
            rdds = [rdd._reserialize() for rdd in rdds]
        return RDD(rdds[0]._jrdd.union(*(rdd._jrdd for rdd in rdds[1:])), self, rdds[0]._jrdd_deserializer)

    def runJob(
        self, rdd: RDD[Any], partitionFunc: Any, partitions: Sequence[int] | None = None, allowLocal: bool = False
    ) -> list[Any]:
        return rdds.collect(rdd.mapPartitions(partitionFunc), partitions)
