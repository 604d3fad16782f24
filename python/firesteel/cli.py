"""The `firesteel` command."""

import argparse
import os
import signal
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from firesteel import __version__
from firesteel.cluster import DEFAULT_ARCHIVE
from firesteel.errors import CommandError


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key, value


def _row_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive number, not {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def _help(description: str, examples: str) -> dict[str, Any]:
    return {
        "description": textwrap.fill(description, 78),
        "epilog": "examples:\n" + textwrap.indent(textwrap.dedent(examples).strip(), "  "),
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }


def _add_conf(command: argparse.ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "--conf", type=_setting, action="append", default=[], metavar="KEY=VALUE", help=f"{meaning}; may be repeated"
    )


def _add_run(commands: Any) -> None:
    run = commands.add_parser(
        "run",
        help="run a PySpark script on the embedded engine",
        usage="firesteel run [-h] [--conf KEY=VALUE] (SCRIPT | -m MODULE) [ARGS ...]",
        **_help(
            "Runs a PySpark script on the embedded engine, with no JVM, and exits with the script's code.",
            """
            firesteel run job.py input/ output/
            firesteel run --conf spark.sql.ansi.enabled=false -m package.job
            """,
        ),
    )
    _add_conf(run, "a Spark setting, unless the script sets it itself")
    run.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as `python -m` does")
    run.add_argument("script", nargs=argparse.REMAINDER, metavar="SCRIPT", help="the script and its arguments")


def _add_profile(commands: Any) -> None:
    profile = commands.add_parser(
        "profile",
        help="run a script, and say where its time went and what to change",
        usage="firesteel profile [-h] [-o PAGE] [--json] [OPTIONS] (SCRIPT | -m MODULE) [ARGS ...]\n"
        "       firesteel profile [-h] [-o PAGE] [--json] EVENT-LOG",
        **_help(
            "Runs a script, prints where its time went and what to change, writes a page with the details, and exits "
            "with the script's code. With any option of spark-submit other than --conf, the script runs on Apache "
            "Spark, as under `firesteel submit`. Of Spark's event log, it profiles the run that wrote it.",
            """
            firesteel profile job.py input/
            firesteel profile --json --master yarn --num-executors 8 job.py
            firesteel profile spark-events/eventlog_v2_app-20260101120000-0007
            """,
        ),
    )
    profile.add_argument("-o", "--output", metavar="PAGE", help="the page (default: NAME.profile.html, in this folder)")
    profile.add_argument("--json", nargs="?", metavar="FILE.json", help="write JSON too (default: beside the page)")
    _add_conf(profile, "a Spark setting")


def _add_submit(commands: Any) -> None:
    submit = commands.add_parser(
        "submit",
        help="run a PySpark script on Apache Spark, with its UDFs compiled",
        usage="firesteel submit [-h] [--environment ARCHIVE] [SPARK-SUBMIT OPTIONS] SCRIPT [ARGS ...]",
        **_help(
            "Runs spark-submit with Firesteel's plugin. Any option of spark-submit is passed on.",
            """
            firesteel submit --master 'local[*]' job.py
            firesteel submit --master yarn --environment env.tar.gz job.py input/
            """,
        ),
    )
    submit.add_argument(
        "--environment",
        metavar="ARCHIVE",
        help=f"what `firesteel pack` made, for the executors (default on a cluster: {DEFAULT_ARCHIVE}, if it exists)",
    )


def _add_pack(commands: Any) -> None:
    pack = commands.add_parser(
        "pack",
        help="archive this Python environment for executors",
        **_help(
            "Archives the venv or conda environment that Firesteel runs in, for `firesteel submit` to ship.",
            "firesteel pack -o env.tar.gz",
        ),
    )
    pack.add_argument("-o", "--output", type=Path, default=DEFAULT_ARCHIVE, help="the archive (default: %(default)s)")


def _add_serve(commands: Any) -> None:
    serve = commands.add_parser(
        "serve",
        help="serve Spark Connect to remote clients",
        **_help(
            "Serves Spark Connect, and prints the sc:// URL to connect to. A client can run any code as this user, so "
            "it needs a token: a random one, or that in SPARK_CONNECT_AUTHENTICATE_TOKEN.",
            """
            firesteel serve
            firesteel serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem
            """,
        ),
    )
    serve.add_argument(
        "--host", default="localhost", help="the address; any but loopback needs TLS (default: %(default)s)"
    )
    serve.add_argument("--port", type=_port, default=15002, help="0 takes a free one (default: %(default)s)")
    serve.add_argument("--tls-cert", type=Path, metavar="FILE", help="the chain of certificates, in PEM")
    serve.add_argument("--tls-key", type=Path, metavar="FILE", help="the private key, in PEM")
    serve.add_argument("--no-token", action="store_true", help="let in every user of this machine; only on loopback")
    _add_conf(serve, "a Spark setting that each session starts with")


def _add_demo(commands: Any) -> None:
    demo = commands.add_parser(
        "demo",
        help="run a job with UDFs on made-up data, and show its timings",
        **_help(
            "Runs a job with UDFs on made-up data, and shows its plan and timings.", "firesteel demo --rows 5000000"
        ),
    )
    demo.add_argument("--rows", type=_row_count, default=1_000_000, help="how many rows (default: %(default)s)")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="firesteel",
        **_help(
            "Runs unedited PySpark programs, with Python UDFs compiled to native code. It exits with 2 for a wrong "
            "command line, 1 for another failure, 130 after Ctrl-C, and otherwise with the script's code.",
            """
            firesteel run job.py
            firesteel profile job.py
            firesteel submit --master yarn job.py
            firesteel serve --help
            """,
        ),
    )
    parser.add_argument("--version", action="version", version=f"firesteel {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for add in (_add_run, _add_profile, _add_submit, _add_pack, _add_serve, _add_demo):
        add(commands)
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
    except CommandError as error:
        print(f"firesteel: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # As under `| head`. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


def _run_command(argv: list[str]) -> int:
    # Their options are spark-submit's, which argparse would reorder or take for its own.
    if argv[:1] in (["submit"], ["profile"]) and argv[1:] not in ([], ["-h"], ["--help"]):
        if argv[0] == "profile":
            from firesteel.profiling.command import profile

            return profile(argv[1:])
        from firesteel.cluster.submit import submit

        submit(argv[1:])
    parser = _parser()
    args = parser.parse_args(argv)
    if args.command in ("submit", "profile"):
        parser.error(f"{args.command} needs a script")
    if args.command == "serve":
        from firesteel.server import Endpoint, serve

        serve(Endpoint(args.host, args.port, not args.no_token, args.tls_cert, args.tls_key), dict(args.conf))
        return 0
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
