"""The `firesteel` command."""

import argparse
from collections.abc import Sequence

from firesteel import __version__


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

    demo = commands.add_parser(
        "demo",
        help="run a job with UDFs on made-up data, and show its plan and timings",
        description="Runs a job with UDFs on made-up data, and shows its plan and timings.",
    )
    demo.add_argument("--rows", type=_row_count, default=1_000_000, help="how many rows (default: %(default)s)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if args.command == "demo":
        from firesteel.demo import run_demo

        return run_demo(args.rows)

    from firesteel import runner

    if args.module:
        return runner.run_module([*args.module, *args.script], dict(args.conf))
    if args.script and args.module is None:
        return runner.run_script(args.script, dict(args.conf))
    parser.error("run needs a script, or -m and a module")
