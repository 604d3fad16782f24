#!/usr/bin/env python3
"""Runs the examples in the docstrings of PySpark's RDD, SparkContext and their companions on Firesteel.

Prints the docstrings that fail, and the share that passes. With -v, it shows how each one failed. A word
chooses those whose names hold it.
"""

import contextlib
import doctest
import importlib
import sys
import tempfile

import numpy as np
from pyspark import SparkContext

import firesteel

MODULES = ["core.rdd", "core.context", "core.broadcast", "core.files", "accumulators", "conf", "taskcontext"]


def main() -> None:
    np.set_printoptions(legacy="1.25")  # As when the examples were written.
    modules = [importlib.import_module(f"pyspark.{name}") for name in MODULES]
    tests = [test for module in modules for test in doctest.DocTestFinder().find(module) if test.examples]
    tests = [test for test in tests if all(word in test.name for word in sys.argv[1:] if word != "-v")]
    failed = [test.name for test in tests if not passes(test)]
    print(*failed, sep="\n")
    print(f"{len(tests) - len(failed)} of {len(tests)} docstrings pass ({1 - len(failed) / len(tests):.1%})")


def passes(test: doctest.DocTest) -> bool:
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        firesteel.session({"spark.master": "local[4]", "spark.app.name": "PythonTest"}) as spark,
    ):
        spark.sparkContext.setCheckpointDir(folder)
        test.globs |= {"spark": spark, "sc": spark.sparkContext, "__name__": "__main__"}
        if any("SparkContext(" in example.source for example in test.examples):
            spark.stop()
        result = runner.run(test, out=sys.stdout.write if "-v" in sys.argv else len)
        SparkContext.getOrCreate().stop()
        return not result.failed


if __name__ == "__main__":
    main()
