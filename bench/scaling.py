#!/usr/bin/env python3
"""Measures how time and memory grow with the rows of the UDF workloads, and planning with the length of a plan."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import resource
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import timing
import udfs
from workload import WORKLOADS

RUNS = 2


def run_udfs(table: Path, scale: float) -> tuple[dict[str, float], int]:
    """The seconds of each workload that compiles, and the peak memory in kilobytes."""
    timing.load(udfs.WORKLOAD_FILE)
    session = timing.open_engine("firesteel")
    seconds = {}
    for name, work in WORKLOADS.items():
        work.range_rows = work.range_rows and int(work.range_rows * scale)
        if not work.opaque:
            seconds[name] = timing.measure(udfs.query("firesteel", session, work, "udf", table), RUNS)["s"]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_new_process(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def add_columns(session: Any, count: int) -> Any:
    from pyspark.sql import functions as F

    frame = session.range(1000).withColumn("c0", F.col("id"))
    for i in range(1, count):
        frame = frame.withColumn(f"c{i}", F.col(f"c{i - 1}") + i)
    return frame.selectExpr(f"sum(c{count - 1})").first()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, help="also write the figures to this file, as JSON")
    args = parser.parse_args()
    source = timing.load(udfs.WORKLOAD_FILE)["TABLE"]
    # Making a table in this process would raise the peak that its children inherit.
    tables = {scale: in_new_process(udfs.make_table, source, udfs.ROWS * scale) for scale in (1, 10)}
    (small, small_peak), (large, large_peak) = (in_new_process(run_udfs, t, scale) for scale, t in tables.items())
    growth = [large[name] / small[name] for name in small]
    session = timing.open_engine("firesteel")
    short, long = (timing.measure(partial(add_columns, session, count), 7)["s"] for count in (100, 1000))
    figures = {
        "Time of the UDF workloads at ten times the rows, geometric mean": statistics.geometric_mean(growth),
        "The same, worst workload": max(growth),
        "Their peak memory at ten times the rows": large_peak / small_peak,
        "Time of 1,000 `withColumn` calls, against 100": long / short,
    }
    for label, factor in figures.items():
        print(f"{label}: {factor:.2f}x")
    if args.save:
        args.save.write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
