#!/usr/bin/env python3
"""Times work other than plain UDFs on several engines in one run.

    queries.py tpch --scale 3        # the 22 queries, as SQL text; tpcds has 99
    queries.py frames                # everyday DataFrame work over TPC-H's tables
    queries.py probes                # the same, one operator at a time
    queries.py start                 # a tiny script with one UDF, as a whole process

The query texts are read from Sail's package.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import engines
import timing
from timing import Ratio, Run

RATIOS = {"vs_peer": Ratio("firesteel", ["spark", "sail"]), "vs_duckdb": Ratio("firesteel", ["duckdb"])}
TINY_SCRIPT = """import os, engines
from pyspark.sql import functions as F
frame = engines.open_session({engine!r}).createDataFrame([(1, "a")], "id int, tag string")
print(frame.select(F.udf(lambda tag: tag.upper())("tag")).first()[0], flush=True)
os._exit(0)
"""


def make_tables(suite: str, scale: int) -> Path:
    folder = Path(tempfile.gettempdir()) / f"{suite}-{scale}"
    if not folder.exists():
        import duckdb

        draft = Path(tempfile.mkdtemp())
        generator = Path(sys.executable).with_name("tpcgen-cli")
        subprocess.run([generator, suite, "parquet", "-s", str(scale), f"--output-dir={draft}"], check=True)
        for kind in ["csv", "json"] if suite == "tpch" else []:
            duckdb.execute(f"COPY (FROM '{draft}/orders.parquet') TO '{draft}/orders.{kind}'")
        draft.rename(folder)
    return folder


def start(engine: str) -> str:
    Path("tiny.py").write_text(TINY_SCRIPT.format(engine=engine))
    env = {**os.environ, "PYTHONPATH": str(Path(engines.__file__).parent)}
    return subprocess.run([sys.executable, "tiny.py"], env=env, check=True, capture_output=True, text=True).stdout


def rough(row: list[Any]) -> list[str]:
    return [str(value) if value is None or isinstance(value, str) else f"{float(value):.5g}" for value in row]


def sql_suite(suite: str, engine: str, session: Any, tables: Path) -> Iterator[tuple[str, Run]]:
    for table in tables.glob("*.parquet"):
        if engine == "duckdb":
            session.execute(f"CREATE VIEW {table.stem} AS FROM '{table}'")
        else:
            session.read.parquet(str(table)).createOrReplaceTempView(table.stem)

    def run(text: str) -> Any:
        answer = []
        text = text.replace("`", '"') if engine == "duckdb" else text
        for statement in filter(str.strip, text.replace("create view", "create temporary view").split(";")):
            rows = session.execute(statement).fetchall() if engine == "duckdb" else session.sql(statement).collect()
            if statement.lstrip().lower().startswith(("select", "with")):
                answer = [[str(value) if isinstance(value, date) else value for value in row] for row in rows[:10]]
        return sorted(answer, key=rough)  # some queries leave ties in their order

    (texts,) = Path(engines.python_for("sail")).parent.parent.glob(f"lib/*/site-packages/pysail/data/{suite}/queries")
    for file in sorted(texts.glob("q*.sql"), key=lambda file: int(file.stem[1:])):
        yield file.stem, partial(run, re.sub(r"--.*", "", file.read_text()))


def frame_suite(suite: str, session: Any, tables: Path) -> Iterator[tuple[str, Run]]:
    module = timing.load(Path(__file__).resolve().with_name("frame_workloads.py"))
    for work in module["WORKLOADS" if suite == "frames" else "PROBES"]:
        yield work.__name__, partial(work, session, tables)


def main() -> int:
    parser = timing.options(__doc__, RATIOS)
    parser.add_argument("suite", choices=["tpch", "tpcds", "frames", "probes", "start"])
    parser.add_argument("--scale", type=int, default=1)
    args = parser.parse_args()
    is_sql = args.suite.startswith("tpc")
    tables = make_tables(args.suite if is_sql else "tpch", args.scale)

    def runs_on(engine: str) -> Iterator[tuple[str, str, Run]]:
        if engine == "duckdb" and not is_sql:
            return
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):  # Workloads write there.
            if args.suite == "start":
                yield "start", engine, partial(start, engine)
                return
            session = timing.open_engine(engine)
            suite = (
                sql_suite(args.suite, engine, session, tables) if is_sql else frame_suite(args.suite, session, tables)
            )
            yield from ((name, engine, run) for name, run in suite if args.k in name)

    return timing.compare(args, RATIOS, runs_on)


if __name__ == "__main__":
    sys.exit(main())
