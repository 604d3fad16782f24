"""`firesteel profile`: which engine runs the job, and where its profile goes."""

import contextlib
import dataclasses
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from firesteel.cluster.submit import CommandLine
from firesteel.errors import CommandError, UsageError
from firesteel.profiling.model import Profile


@dataclasses.dataclass
class _Request:
    line: CommandLine  # with only the options that are Spark's
    page: Path
    json: Path | None
    is_module: bool
    is_event_log: bool


def _looks_like_log(path: Path) -> bool:
    if path.is_dir():
        return True
    with path.open("rb") as file:
        return file.read(9) == b'{"Event":' or bool(re.search(r"\.(zstd|lz4|lzf|snappy|gz|inprogress)$", path.name))


def _read_request(arguments: list[str]) -> _Request:
    """argparse would reorder spark-submit's options, or take the job's for its own."""
    options: list[str] = []
    page = json_name = None
    is_module = is_event_log = False
    while arguments and arguments[0].startswith("-") and not (is_module or is_event_log):
        word = arguments.pop(0)
        name, equals, value = word.partition("=")
        if name == "--json":
            names_file = not equals and len(arguments) > 1 and arguments[0].endswith(".json")
            json_name = arguments.pop(0) if names_file else value
        elif name in ("-m", "--event-log"):
            is_module, is_event_log = name == "-m", name != "-m"
            arguments[:0] = [value] if equals else []
        elif name in ("-o", "--output"):
            page = value if equals or not arguments else arguments.pop(0)
        else:
            takes_value = not CommandLine.parse([word, "value"]).job
            options += [word, *([arguments.pop(0)] if takes_value and arguments else [])]
    if not arguments:
        raise UsageError("profile needs a script, -m and a module, or an event log")
    if not is_module:
        try:
            is_event_log = _looks_like_log(Path(arguments[0])) or is_event_log
        except OSError as error:
            raise UsageError(f"can't open file {os.path.abspath(arguments[0])!r}: {error.strerror}") from None
    if is_event_log and (options or arguments[1:]):
        raise UsageError("an event log comes last, and only after -o and --json")
    stem = arguments[0] if is_module else Path(arguments[0]).absolute().stem
    page_path = Path(page or f"{stem}.profile.html").absolute()
    if page_path.suffix not in (".html", ".htm"):
        raise UsageError(f"the name of the page must end in .html, and {page} does not")
    json_path = (
        None if json_name is None else Path(json_name).absolute() if json_name else page_path.with_suffix(".json")
    )
    if json_path is not None and json_path.suffix != ".json":
        raise UsageError(f"the name of the JSON must end in .json, and {json_name} does not")
    line = CommandLine(CommandLine.parse(options).options, arguments)
    return _Request(line, page_path, json_path, is_module, is_event_log)


def _exit_code(run: Callable[[], int]) -> int:
    try:
        return run()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1


def _measure(request: _Request) -> Profile:
    line = request.line
    spark_options = [option[0] for option in line.options if option[0] != "--conf"]
    if request.is_event_log or spark_options:
        from firesteel.profiling import on_spark

        if request.is_module:
            raise UsageError(f"Apache Spark, which {spark_options[0]} asks for, cannot run a module")
        return on_spark.profile_event_log(Path(line.job[0])) if request.is_event_log else on_spark.profile_job(line)

    from firesteel import runner
    from firesteel.profiling import embedded

    if wrong := [text for text in line.values("--conf") if "=" not in text[1:]]:
        raise UsageError(f"--conf expects KEY=VALUE, not {wrong[0]!r}")
    conf = {key: value for key, _, value in (text.partition("=") for text in line.values("--conf"))}
    run = runner.run_module if request.is_module else runner.run_script
    words = CommandLine(line.options, ["-m"] * request.is_module + line.job).words()
    return embedded.profile_job(lambda: _exit_code(lambda: run(list(line.job), conf)), ["firesteel", "run", *words])


def profile(arguments: list[str]) -> int:
    """Gives the job's exit code."""
    # Before the job, whose own modules may then hide those that these import.
    from rich.console import Console

    from firesteel.profiling import advice, page, redaction, summary

    request = _read_request(list(arguments))
    for path in filter(None, (request.page, request.json)):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CommandError(f"cannot write {path}")
    # Our own, as the job may replace or close sys.stdout.
    stdout = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding=sys.stdout.encoding, errors="replace")
    measured = _measure(request)
    measured.advice = advice.advise(measured)
    shown = redaction.redacted(measured)

    title = shown.command[0] if request.is_event_log else request.line.job[0]
    written = {request.page: page.render(shown, title)}
    if request.json is not None:
        fields = dataclasses.asdict(shown)
        del fields["replaced_settings"]
        written[request.json] = json.dumps(fields, indent=1) + "\n"
    for path, text in written.items():
        try:
            path.write_text(text, encoding="utf-8", errors="replace")
        except OSError as error:
            raise CommandError(f"cannot write {path}: {error.strerror}") from None
    with contextlib.suppress(ValueError, AttributeError):
        sys.stdout.flush()
    with stdout:
        console = Console(file=stdout, highlight=False, markup=False, emoji=False)
        summary.print_summary(shown, console)
        console.print("\nWritten: " + ", ".join(map(str, written)), soft_wrap=True)
    return shown.exit_code or 0
