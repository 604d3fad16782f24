"""Results of RDDs, with their partitions and their order, against Spark's."""

import operator
import re

import pytest
from py4j.protocol import Py4JJavaError
from pyspark import StorageLevel, TaskContext
from pyspark.errors import PythonException

WORDS = "the quick brown fox jumps over the lazy dog and the fox sleeps".split()  # noqa: SIM905


def numbers(sc, partitions=3):
    return sc.parallelize(list(range(23)), partitions)


def pairs(sc):
    return sc.parallelize([(word, index) for index, word in enumerate(WORDS)], 3)


def others(sc):
    return sc.parallelize([("fox", "a"), ("cat", "b"), ("the", "c"), ("fox", "d"), (None, "e")], 2)


TRANSFORMATIONS = {
    "list": numbers,
    "few_items": lambda sc: sc.parallelize("ab", 5),
    "many_items": lambda sc: sc.parallelize(list(range(5000)), 3).mapPartitions(lambda rows: [len(list(rows))]),
    "generator": lambda sc: sc.parallelize(x * x for x in range(7)),
    "dict": lambda sc: sc.parallelize({"a": 1, "b": 2}),
    "range": lambda sc: sc.range(20, -5, -3, 4),
    "empty_range": lambda sc: sc.range(0),
    "empty": lambda sc: sc.emptyRDD().map(str),
    "chain": lambda sc: numbers(sc).filter(lambda x: x % 3).flatMap(lambda x: [x] * (x % 4)).map(str),
    "union": lambda sc: numbers(sc).union(sc.range(3)).union(sc.emptyRDD()) + pairs(sc),
    "union_indexes": lambda sc: sc.union(
        [numbers(sc, 2).mapPartitionsWithIndex(lambda i, _: [(i, TaskContext.get().partitionId())])] * 2
    ).mapPartitionsWithIndex(lambda i, rows: [(i, list(rows))]),
    "union_alike": lambda sc: pairs(sc).partitionBy(2).mapValues(str).union(others(sc).partitionBy(2)),
    "union_unlike": lambda sc: pairs(sc).partitionBy(2).union(others(sc).partitionBy(3)),
    "coalesce": lambda sc: numbers(sc, 7).map(str).coalesce(3),
    "coalesce_more": lambda sc: numbers(sc).coalesce(9),
    "repartition_3": lambda sc: sc.range(0, 130, 1, 4).repartition(3),
    "repartition_8": lambda sc: sc.range(0, 130, 1, 5).repartition(8),
    "zip": lambda sc: numbers(sc).zip(numbers(sc).map(str)),
    "zip_twice": lambda sc: numbers(sc).zip(numbers(sc)).zip(numbers(sc).map(str)),
    "zip_ranges": lambda sc: sc.range(300).zip(sc.range(300, 600)),
    "cartesian": lambda sc: sc.parallelize("abc", 2).cartesian(sc.parallelize([1, 2, 3, 4], 2)),
    "cartesian_twice": lambda sc: (two := sc.parallelize("ab", 1)).cartesian(two).cartesian(two),
    "zipWithIndex": lambda sc: numbers(sc).filter(lambda x: x % 5 < 2).zipWithIndex(),
    "zipWithUniqueId": lambda sc: numbers(sc).zipWithUniqueId(),
    "sample": lambda sc: numbers(sc).sample(True, 0.7, 5),
    "randomSplit": lambda sc: numbers(sc).randomSplit([1, 2], 3)[1],
    "distinct": lambda sc: sc.parallelize([*WORDS, 1, 1.0, True, None, (1, "a"), (1, "a"), b"x", -1, -2], 3).distinct(),
    "reduceByKey": lambda sc: pairs(sc).reduceByKey(operator.sub),
    "reduceByKey_tuples": lambda sc: pairs(sc).map(lambda p: ((p[0][0], None, p[1] % 2), 1)).reduceByKey(max, 4),
    "groupByKey": lambda sc: pairs(sc).groupByKey(2).mapValues(list),
    "groupBy": lambda sc: numbers(sc).groupBy(lambda x: x % 4, 3, lambda key: -key).mapValues(list),
    "aggregateByKey": lambda sc: pairs(sc).aggregateByKey([], lambda a, x: [*a, x], operator.add),
    "foldByKey": lambda sc: pairs(sc).foldByKey(100, operator.add),
    "partitionBy_lists": lambda sc: sc.parallelize([[1, 2], [2, 3], "ab"]).partitionBy(2),
    "join": lambda sc: pairs(sc).join(others(sc)),
    "join_alike": lambda sc: pairs(sc).reduceByKey(max, 2).join(others(sc).partitionBy(2)),
    "leftOuterJoin": lambda sc: others(sc).leftOuterJoin(pairs(sc), 2),
    "fullOuterJoin": lambda sc: others(sc).fullOuterJoin(pairs(sc)),
    "cogroup": lambda sc: others(sc).cogroup(pairs(sc)).mapValues(lambda groups: [list(each) for each in groups]),
    "subtract": lambda sc: numbers(sc).subtract(sc.range(5, 15)),
    "intersection": lambda sc: numbers(sc).intersection(sc.range(15, 40)),
    "sortBy": lambda sc: sc.range(200).sortBy(lambda x: x * 37 % 11, False, 3),
    "sortByKey": lambda sc: pairs(sc).sortByKey(),
    "sortByKey_one": lambda sc: pairs(sc).sortByKey(numPartitions=1),
    "pipe": lambda sc: numbers(sc).pipe("cat"),
    "cached": lambda sc: numbers(sc).map(str).cache().map(len),
    "barrier": lambda sc: numbers(sc, 2).barrier().mapPartitions(lambda rows: [sum(rows)]),
}


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_partitions(sc, expect, name):
    expect(lambda: TRANSFORMATIONS[name](sc).glom().collect())


ACTIONS = {
    "take": lambda sc: sc.range(0, 100, 1, 20).filter(lambda x: x > 70).take(7),
    "take_stops": lambda sc: sc.range(10).map(lambda x: 1 // (3 - x)).take(2),
    "take_of_pipe": lambda sc: [sc.range(200_000).pipe("cat").take(2), sc.range(3).collect()],
    "reduce": lambda sc: numbers(sc).reduce(operator.sub),
    "reduce_empty": lambda sc: sc.emptyRDD().reduce(max),
    "treeAggregate": lambda sc: numbers(sc, 12).treeAggregate("", lambda a, x: f"{a}{x},", operator.add),
    "stats": lambda sc: str(numbers(sc).stats()),
    "histogram": lambda sc: numbers(sc).histogram(4),
    "countByValue": lambda sc: dict(sc.parallelize(WORDS).countByValue()),
    "takeSample": lambda sc: numbers(sc).takeSample(False, 4, 1),
    "lookup": lambda sc: pairs(sc).sortByKey().lookup("fox"),
    "toLocalIterator": lambda sc: list(pairs(sc).groupByKey().keys().toLocalIterator()),
    "runJob": lambda sc: sc.runJob(numbers(sc), lambda rows: [sum(rows)], [2, 0]),
    "isEmpty": lambda sc: [sc.emptyRDD().isEmpty(), sc.parallelize([]).isEmpty(), numbers(sc).isEmpty()],
    "approximate": lambda sc: [numbers(sc).countApprox(10_000), float(numbers(sc).meanApprox(10_000))],
    "level": lambda sc: str(numbers(sc).persist(StorageLevel.DISK_ONLY).getStorageLevel()),
    "other_level": lambda sc: numbers(sc).cache().persist(StorageLevel.DISK_ONLY),
    "nested": lambda sc: (inner := numbers(sc)).map(lambda _: inner.count()).collect(),
    "no_slices": lambda sc: sc.parallelize([1], -1).collect(),
}


@pytest.mark.parametrize("name", ACTIONS)
def test_action(sc, expect, name):
    expect(lambda: ACTIONS[name](sc))


FAILURES = {
    "function": lambda sc: numbers(sc).map(lambda x: 1 // (x - 22)),
    "before_shuffle": lambda sc: numbers(sc).reduceByKey(max),
    "unhashable": lambda sc: sc.parallelize([([1], 2)]).groupByKey(),
    "stop_in_map": lambda sc: sc.parallelize([1], 1).map(lambda x: next(iter([]))),
    "stop_in_filter": lambda sc: numbers(sc).filter(lambda x: next(iter([]))),
    "stop_in_flatMap": lambda sc: numbers(sc).flatMap(lambda x: next(iter([]))),
    "stop_in_reduce": lambda sc: pairs(sc).reduceByKey(lambda a, b: next(iter([]))),
    "no_iterator": lambda sc: numbers(sc).mapPartitions(lambda rows: None),
    "zip_sizes": lambda sc: sc.range(4).zip(sc.range(6)).map(str),
}


@pytest.mark.parametrize("name", FAILURES)
def test_failure(sc, expect, name):
    def failure():
        try:
            return FAILURES[name](sc).collect()
        except Exception as error:
            kinds = [kind for kind in (Py4JJavaError, PythonException) if isinstance(error, kind)]
            return [kinds[0].__name__, re.findall(r"^(?:[\w.]+\.)?(\w+Error): ", str(error), re.MULTILINE)[-1]]

    expect(failure)


def test_a_function_may_go_on_after_an_error_of_the_one_before(sc, expect):
    def skipping(rows):
        while True:
            try:
                yield next(rows)
            except ZeroDivisionError:
                yield "skipped"
            except StopIteration:
                return

    expect(lambda: sc.range(0, 4, 1, 1).map(lambda x: 6 // (x - 1)).mapPartitions(skipping).collect())


def test_task_context(sc, expect):
    def describe(_):
        context = TaskContext.get()
        return [(context.partitionId(), context.attemptNumber(), context.cpus(), context.getLocalProperty("color"))]

    sc.setLocalProperty("color", "red")
    expect(lambda: numbers(sc).mapPartitions(describe).collect())
    sc.setLocalProperty("color", None)


def test_checkpoints(sc, expect, tmp_path):
    def states():
        sc.setCheckpointDir(str(tmp_path))
        reliable, local = numbers(sc).map(str), numbers(sc).map(str)
        reliable.checkpoint()
        local.localCheckpoint()
        before = [reliable.isCheckpointed(), local.isLocallyCheckpointed()]
        firsts = [reliable.map(len).first(), local.first()]
        after = [[rdd.isCheckpointed(), rdd.isLocallyCheckpointed()] for rdd in (reliable, local)]
        return before, firsts, after, reliable.getCheckpointFile().startswith(f"file:{tmp_path}/"), local.collect()

    expect(states)
