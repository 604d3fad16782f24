"""The `firesteel` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from firesteel import __version__
from firesteel.cluster import DEFAULT_ARCHIVE, ClusterError


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key, value


def _row_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive number, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="firesteel", description="Runs unedited PySpark programs, with Python UDFs compiled to native code."
    )
    parser.add_argument("--version", action="version", version=f"firesteel {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    run = commands.add_parser(
        "run",
        help="run a PySpark script on the embedded engine",
        description="Runs a PySpark script on the embedded engine, with no JVM.",
        usage="firesteel run [-h] [--conf KEY=VALUE] (SCRIPT | -m MODULE) [ARGS ...]",
    )
    run.add_argument(
        "--conf",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a Spark setting, unless the script sets it itself; may be repeated",
    )
    run.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as `python -m` does")
    run.add_argument("script", nargs=argparse.REMAINDER, metavar="SCRIPT", help="the script and its arguments")

    submit = commands.add_parser(
        "submit",
        help="run a PySpark script on Apache Spark, with its UDFs compiled",
        description="Runs spark-submit with Firesteel's plugin. Any option of spark-submit is passed on.",
        usage="firesteel submit [-h] [--environment ARCHIVE] [SPARK-SUBMIT OPTIONS] SCRIPT [ARGS ...]",
    )
    submit.add_argument(
        "--environment",
        metavar="ARCHIVE",
        help=f"what `firesteel pack` made, for the executors (default on a cluster: {DEFAULT_ARCHIVE}, if it exists)",
    )

    pack = commands.add_parser(
        "pack",
        help="archive this Python environment for executors",
        description="Archives the venv or conda environment that Firesteel runs in, for `firesteel submit` to ship.",
    )
    pack.add_argument("-o", "--output", type=Path, default=DEFAULT_ARCHIVE, help="the archive (default: %(default)s)")

    demo = commands.add_parser(
        "demo",
        help="run a job with UDFs on made-up data, and show its plan and timings",
        description="Runs a job with UDFs on made-up data, and shows its plan and timings.",
    )
    demo.add_argument("--rows", type=_row_count, default=1_000_000, help="how many rows (default: %(default)s)")
    return parser


def _pack(output: Path) -> int:
    from firesteel.cluster.pack import pack

    pack(output)
    option = "" if str(output) == DEFAULT_ARCHIVE else f" --environment {output}"
    megabytes = output.stat().st_size / 1e6
    print(f"Packed {sys.prefix} into {output} ({megabytes:,.0f} MB). `firesteel submit{option}` ships it.")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run_command(list(sys.argv[1:] if argv is None else argv))
    except ClusterError as error:
        print(f"firesteel: {error}", file=sys.stderr)
        return 1


def _run_command(argv: list[str]) -> int:
    # Its options are spark-submit's, which argparse would reorder or take for its own.
    if argv[:1] == ["submit"] and argv[1:] not in ([], ["-h"], ["--help"]):
        from firesteel.cluster.submit import submit

        submit(argv[1:])
    parser = _parser()
    args = parser.parse_args(argv)
    if args.command == "submit":
        parser.error("submit needs a script")
    if args.command == "pack":
        return _pack(args.output)
    if args.command == "demo":
        from firesteel.demo import run_demo

        return run_demo(args.rows)

    from firesteel import runner

    if args.module:
        return runner.run_module([*args.module, *args.script], dict(args.conf))
    if args.script and args.module is None:
        return runner.run_script(args.script, dict(args.conf))
    parser.error("run needs a script, or -m and a module")
