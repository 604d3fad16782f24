"""What the benchmarks share: one process per engine, repeated runs, a check of the answers, and ratios."""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import engines

Run = Callable[[], Any]
Results = dict[str, dict[str, Any]]  # workload -> column -> figures
TRUST = ["spark", "duckdb", "sail", "firesteel-on-spark", "firesteel"]  # whose answer is taken as right


@dataclass
class Ratio:
    ours: str
    peers: list[str]  # held against the fastest of these, workload by workload
    covers: Callable[[str], bool] = lambda workload: True


def options(doc: str | None, ratios: dict[str, Ratio]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--engines", default="firesteel,sail,spark,duckdb")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("-k", default="", help="only workloads whose name contains this")
    parser.add_argument(
        "--want",
        action="append",
        default=[],
        metavar="RATIO=N",
        help=f"of {', '.join(ratios)}; worst_RATIO=N holds for every workload",
    )
    parser.add_argument("--save", type=Path, help="also write the seconds to this file, as JSON")
    parser.add_argument("--child-output", type=Path, help=argparse.SUPPRESS)
    return parser


def load(file: Path) -> dict[str, Any]:
    """Runs a file of workloads as a main script, so that its UDFs pickle by value."""
    module: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(file.read_text(), str(file), "exec"), module)
    return module


def open_engine(engine: str) -> Any:
    if engine == "duckdb":
        import duckdb

        return duckdb.connect(config={"default_null_order": "nulls_first_on_asc_last_on_desc"})  # as Spark
    session = engines.open_session(engine)
    session.range(10).collect()
    return session


def measure(run: Run, runs: int) -> dict[str, Any]:
    """Slow workloads get two runs; quick ones go on until the JVM or the caches are warm."""
    seconds: list[float] = []
    while len(seconds) < 2 or (len(seconds) <= runs and sum(seconds) < 5):
        start = time.perf_counter()
        answer = run()
        seconds.append(time.perf_counter() - start)
    return {"s": statistics.median(seconds[1:]), "first": seconds[0], "answer": answer}


def compare(
    args: argparse.Namespace, ratios: dict[str, Ratio], runs_on: Callable[[str], Iterable[tuple[str, str, Run]]]
) -> int:
    """`runs_on(engine)` yields (workload, column, run). It is called in a process of its own for each engine."""
    results: Results = {}
    if args.child_output:
        for name, column, run in runs_on(args.engines):
            try:
                results.setdefault(name, {})[column] = measure(run, args.runs)
            except Exception as error:
                print(f"{column} fails on {name}: {' '.join(str(error).split())[:150]}", file=sys.stderr)
                results.setdefault(name, {})[column] = None
        args.child_output.write_text(json.dumps(results, default=float))
        os._exit(0)  # an engine's server threads must not keep the process alive

    for engine in args.engines.split(","):
        with tempfile.NamedTemporaryFile("r") as output:
            child = [engines.python_for(engine), "-W", "ignore", *sys.argv, "--engines", engine]
            subprocess.run([*child, "--child-output", output.name], check=True)
            for name, row in json.load(output).items():
                results.setdefault(name, {}).update(row)
    if args.save:
        seconds = {name: {column: run["s"] for column, run in row.items() if run} for name, row in results.items()}
        args.save.write_text(json.dumps(seconds))
    return report(results, ratios, {label: float(goal) for label, goal in (want.split("=") for want in args.want)})


def agrees(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(agrees, a, b))
    return a == b or (
        all(isinstance(x, (int, float)) for x in (a, b)) and math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)
    )


def report(results: Results, ratios: dict[str, Ratio], wanted: dict[str, float]) -> int:
    faults = [f"{column} fails on {name}" for name, row in results.items() for column in row if not row[column]]
    results = {name: {column: row[column] for column in row if row[column]} for name, row in results.items()}
    columns = list(dict.fromkeys(column for row in results.values() for column in row))
    print(f"{'ms (first run)':22}" + "".join(f"{column[-21:]:>22}" for column in columns))
    for name, row in results.items():
        cells = (f"{row[c]['s'] * 1e3:.1f} ({row[c]['first'] * 1e3:.0f})" if c in row else "-" for c in columns)
        print(f"{name:22}" + "".join(f"{cell:>22}" for cell in cells))
        trusted = sorted(row, key=lambda column: TRUST.index(column.split("/")[0]))
        faults += [
            f"{c} answers differently on {name}" for c in row if not agrees(row[c]["answer"], row[trusted[0]]["answer"])
        ]
    figures = {}
    for label, ratio in ratios.items():
        rows = [row for name, row in results.items() if ratio.covers(name) and row.keys() & set(ratio.peers)]
        if rows and all(ratio.ours in row for row in rows):
            each = [min(row[c]["s"] for c in ratio.peers if c in row) / row[ratio.ours]["s"] for row in rows]
            figures[label], figures[f"worst_{label}"] = statistics.geometric_mean(each), min(each)
            print(f"{label}: {figures[label]:.2f}x geometric mean, worst {min(each):.2f}x")
    short = [
        f"{label} {figures.get(label, 0):.2f}x < {goal}x"
        for label, goal in wanted.items()
        if figures.get(label, 0) < goal
    ]
    print("; ".join(faults + short) or "answers agree")
    # A refused rewrite in built-ins counts only through the ratio that needs it.
    ours = [fault for fault in faults if fault.startswith("firesteel") and "/builtin fails" not in fault]
    return 1 if short or ours or not results else 0
