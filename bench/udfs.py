#!/usr/bin/env python3
"""Times UDF workloads on several engines in one run, checks that their answers agree, and prints ratios.

    udfs.py --engines firesteel,sail,spark,duckdb

`udf` is the function as people write it, with the engine's defaults (Arrow, the faster of Spark's two
transports); `builtin` is the expert's rewrite with no Python. Each figure is the median of the runs
after the first, from a new DataFrame to the collected answer.
"""

from __future__ import annotations

import hashlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import timing
from timing import Ratio, Run
from workload import WORKLOADS, Workload

WORKLOAD_FILE = Path(__file__).with_name("udf_workloads.py")
ROWS = 4_000_000


def opaque(name: str) -> bool:
    return WORKLOADS[name].opaque


def compilable(name: str) -> bool:
    return not opaque(name)


RATIOS = {
    "vs_peer_udf": Ratio("firesteel/udf", ["spark/udf", "sail/udf"], compilable),
    "vs_peer_builtin": Ratio("firesteel/udf", ["spark/builtin", "sail/builtin"], compilable),
    "vs_duckdb_sql": Ratio("firesteel/udf", ["duckdb/builtin"], compilable),
    "builtin_vs_peer": Ratio("firesteel/builtin", ["spark/builtin", "sail/builtin"], compilable),
    "opaque_vs_peer": Ratio("firesteel/udf", ["spark/udf", "sail/udf"], opaque),
    "plugin_vs_spark_udf": Ratio("firesteel-on-spark/udf", ["spark/udf"], compilable),
    "plugin_vs_spark_builtin": Ratio("firesteel-on-spark/udf", ["spark/builtin"], compilable),
}
FORMS = {"duckdb": ["builtin"], "firesteel-on-spark": ["udf"]}  # the others run both


def make_table(sql: str, rows: int) -> Path:
    folder = Path(tempfile.gettempdir()) / f"udf-bench-{hashlib.md5(sql.encode()).hexdigest()[:8]}-{rows}"
    if not folder.exists():
        import duckdb

        draft = Path(tempfile.mkdtemp())
        duckdb.execute(f"COPY ({sql.replace('$rows', str(rows))}) TO '{draft}/part-0.parquet'")
        draft.rename(folder)
    return folder


def require_native(frame: Any) -> None:
    import firesteel

    udfs = firesteel.report(frame).udfs
    if not udfs or any(udf.tier != "native" for udf in udfs):
        raise RuntimeError(f"not compiled: {[udf.reason for udf in udfs]}")


def query(engine: str, session: Any, work: Workload, form: str, table: Path) -> Run | None:
    if engine == "duckdb":
        source = f"range({work.range_rows}) t(id)" if work.range_rows else f"'{table}/*.parquet'"
        sql = f"SELECT {work.summary} FROM (SELECT {work.duckdb} AS r FROM {source}) WHERE {work.where or 'true'}"
        return (lambda: session.execute(sql).fetchone()[0]) if work.duckdb else None
    if form == "builtin" and not work.builtin:
        return None
    from pyspark.sql import functions as F

    checked = form == "builtin" or work.opaque or not engine.startswith("firesteel")

    def run() -> Any:
        nonlocal checked
        if form == "builtin":
            result = F.expr(work.builtin)
        else:
            result = (F.pandas_udf if work.pandas else F.udf)(work.function, work.returns)(*work.columns)
        frame = session.range(work.range_rows) if work.range_rows else session.read.parquet(str(table))
        frame = frame.withColumn("r", result)
        frame = (frame.filter(work.where) if work.where else frame).selectExpr(work.summary)
        answer = frame.collect()[0][0]
        if not checked:
            require_native(frame)
            checked = True
        return answer

    return run


def main() -> int:
    parser = timing.options(__doc__, RATIOS)
    parser.add_argument("file", nargs="?", type=Path, default=WORKLOAD_FILE)
    parser.add_argument("--rows", type=int, default=ROWS)
    args = parser.parse_args()
    table = make_table(timing.load(args.file)["TABLE"], args.rows)

    def runs_on(engine: str) -> Iterator[tuple[str, str, Run]]:
        session = timing.open_engine(engine)
        for name, work in WORKLOADS.items():
            for form in FORMS.get(engine, ["udf", "builtin"]):
                if args.k in name and (run := query(engine, session, work, form, table)):
                    yield name, f"{engine}/{form}", run

    return timing.compare(args, RATIOS, runs_on)


if __name__ == "__main__":
    sys.exit(main())
