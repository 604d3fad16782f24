#!/usr/bin/env python3
"""Runs the benchmarks, and writes their tables and chart into docs/performance.md."""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "performance.md"
OPAQUE = "indented"

Seconds = dict[str, dict[str, float]]  # by workload, then by engine


def milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1e3:,.{1 if seconds < 0.01 else 0}f}"


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}x"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])


def speedups(seconds: Seconds, ours: str, peer: str) -> dict[str, float]:
    return {name: row[peer] / row[ours] for name, row in seconds.items() if peer in row and name != OPAQUE}


def udf_table(titles: dict[str, str], seconds: Seconds) -> str:
    """The first of the titles is ours."""
    rows = [[f"`{name}`", *(milliseconds(row.get(column)) for column in titles)] for name, row in seconds.items()]
    ours, *peers = titles
    means = (statistics.geometric_mean(speedups(seconds, ours, peer).values()) for peer in peers)
    return table(["Workload", *titles.values()], [*rows, ["**Our speed-up**", "", *(f"**{times(m)}**" for m in means)]])


def draw_udfs(titles: dict[str, str], seconds: Seconds) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "firesteel"})
    figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    names = sorted(seconds.keys() - {OPAQUE}, key=lambda name: -seconds[name]["firesteel/udf"])
    looks = zip(titles, "osD^", ["#d9480f", "#1864ab", "#74c0fc", "#868e96"], strict=True)
    for layer, (column, marker, colour) in enumerate(looks):
        values = [seconds[name][column] * 1e3 for name in names]
        axes.plot(values, names, marker, color=colour, label=titles[column], zorder=9 - layer)
    axes.set(xscale="log", xlabel="milliseconds, on a logarithmic scale")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="#e9ecef")
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0)
    figure.legend(loc="outside upper center", ncols=len(titles), frameon=False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


def embedded_udfs(seconds: Seconds) -> str:
    titles = {
        "firesteel/udf": "Firesteel UDF",
        "sail/udf": "Sail UDF",
        "sail/builtin": "Sail built-ins",
        "duckdb/builtin": "DuckDB SQL",
    }
    draw_udfs(titles, seconds)
    return udf_table(titles, seconds)


def query_table(seconds: Seconds) -> str:
    rows = []
    for peer, title in {"sail": "Sail", "duckdb": "DuckDB"}.items():
        if ratios := speedups(seconds, "firesteel", peer):
            losses = sorted((ratio, name) for name, ratio in ratios.items() if ratio < 1)
            worst = ", ".join(f"`{name}` {times(ratio)}" for ratio, name in losses[:5])
            means = [statistics.geometric_mean(seconds[name][c] for name in ratios) for c in ("firesteel", peer)]
            cells = [*map(milliseconds, means), f"**{times(means[1] / means[0])}**", f"{len(losses)} of {len(ratios)}"]
            rows.append([title, *cells, worst])
    return table(["Peer", "Our time", "Its time", "Our speed-up", "Losses", "The worst"], rows)


def growth_table(figures: dict[str, float]) -> str:
    return table(["What", "Factor"], ([label, f"{factor:.1f}x"] for label, factor in figures.items()))


PLUGIN = {"firesteel-on-spark/udf": "UDF with the plugin", "spark/udf": "UDF without", "spark/builtin": "Built-ins"}
SUITES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "udfs": ("udfs.py --engines firesteel,sail,duckdb", embedded_udfs),
    "plugin": ("udfs.py --engines firesteel-on-spark,spark", partial(udf_table, PLUGIN)),
    "tpch": ("queries.py tpch --scale 3 --engines firesteel,sail,duckdb", query_table),
    "tpcds": ("queries.py tpcds --engines firesteel,sail,duckdb", query_table),
    "frames": ("queries.py frames --engines firesteel,sail", query_table),
    "start": ("queries.py start --engines firesteel,sail", query_table),
    "scaling": ("scaling.py", growth_table),
}


def measure(command: str) -> Any:
    script, *arguments = command.split()
    with tempfile.NamedTemporaryFile("r") as saved:
        subprocess.run([sys.executable, HERE / script, *arguments, "--save", saved.name], check=True)
        return json.load(saved)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(SUITES), default=list(SUITES))
    for suite in parser.parse_args().only:
        command, write = SUITES[suite]
        block = f"<!-- {suite} -->\n{write(measure(command))}\n<!-- end -->"
        PAGE.write_text(re.sub(rf"<!-- {suite} -->.*?<!-- end -->", block, PAGE.read_text(), count=1, flags=re.DOTALL))


if __name__ == "__main__":
    main()
