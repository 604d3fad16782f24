"""Profiles a job on Apache Spark, from its event log."""

import bisect
import collections
import pickle
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from firesteel.cluster.submit import CommandLine
from firesteel.errors import CommandError, UsageError
from firesteel.profiling import spark_plans
from firesteel.profiling.event_log import Application, Job, read_event_log
from firesteel.profiling.model import Action, Place, Profile, Udf
from firesteel.profiling.spark_driver import CALL_PROPERTY, Notes
from firesteel.profiling.spark_lines import Lines


def profile_job(line: CommandLine) -> Profile:
    command = ["firesteel", "submit", *line.words()]
    script = Path(line.job[0])
    is_cluster = "cluster" in line.values("--deploy-mode") or "spark.submit.deployMode=cluster" in line.values("--conf")
    is_elsewhere = is_cluster or line.values("--remote")
    if is_elsewhere or script.suffix != ".py":
        raise UsageError(
            "only a Python script whose driver runs on this machine can be profiled as it runs. "
            "Submit the job with --conf spark.eventLog.enabled=true, and profile its event log."
        )
    with tempfile.TemporaryDirectory(prefix="firesteel-profile-") as folder:
        logs, notes_file, launcher = Path(folder, "logs"), Path(folder, "notes"), Path(folder, script.name)
        logs.mkdir()
        arguments = f"{str(script.absolute())!a}, {str(notes_file)!a}"
        launcher.write_text(f"from firesteel.profiling import spark_driver\nspark_driver.run({arguments})\n")
        logging = {"enabled": "true", "dir": logs.as_uri(), "compress": "false"}
        options = [*line.options, *(("--conf", f"spark.eventLog.{key}={value}") for key, value in logging.items())]
        exit_code = _submit(CommandLine(options, [str(launcher), *line.job[1:]]))
        if not any(logs.iterdir()):
            failure = CommandError("no profile is written: the job started no SparkContext, or chose its own event log")
            failure.exit_code = exit_code or 1
            raise failure
        notes = pickle.loads(notes_file.read_bytes()) if notes_file.exists() else Notes()
        profile = _profile([read_event_log(log) for log in sorted(logs.iterdir())], notes)
    profile.command, profile.exit_code = command, exit_code
    return profile


def profile_event_log(path: Path) -> Profile:
    return _profile([read_event_log(path)], Notes())


def _submit(line: CommandLine) -> int:
    """Ctrl-C reaches the job by itself, and what it has done until then still gets a profile."""
    with subprocess.Popen([sys.executable, "-m", "firesteel", "submit", *line.words()]) as job:
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: job.terminate())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return job.returncode if job.returncode >= 0 else 128 - job.returncode


def _profile(applications: list[Application], notes: Notes) -> Profile:
    start = min(application.start for application in applications)
    udfs: dict[object, Udf] = {}
    lines = Lines(notes)
    actions = [action for each in applications for action in _actions(each, notes, lines, udfs, start)]
    settings = {key: value for application in applications for key, value in application.settings.items()}
    seconds = max(application.end for application in applications) - start
    actions.sort(key=lambda action: action.start)
    return Profile("spark", [applications[0].name], seconds, None, settings, actions, list(udfs.values()))


def _call_number(jobs: list[Job], time: float, notes: Notes) -> int | None:
    """A query that the driver answers by itself has no job to tell."""
    for job in jobs:
        if CALL_PROPERTY in job.properties and notes.calls:
            return int(job.properties[CALL_PROPERTY])
    started = bisect.bisect(notes.calls, time - notes.epoch + 0.001, key=lambda call: call.start)
    return started - 1 if started > 0 and notes.calls[started - 1].end >= time - notes.epoch else None


def _call_site(description: str) -> tuple[str, Place | None]:
    """Only some of PySpark's actions tell Spark their line."""
    found = re.fullmatch(r"(\S+) at (.+):(\d+)", description)
    if found is None:
        return description or "job", None
    name = {"showString": "show", "collectToPython": "collect", "collectAsArrowToPython": "toPandas"}.get(
        found[1], found[1]
    )
    return name, Place.at(found[2], int(found[3])) if found[2].endswith(".py") else None


def _actions(
    application: Application, notes: Notes, lines: Lines, udfs: dict[object, Udf], start: float
) -> list[Action]:
    """The queries and jobs of one call are one action. Where the calls are not known, each is its own."""
    jobs_of = collections.defaultdict(list)
    for job in application.jobs:
        jobs_of[job.query if job.query in application.queries else None].append(job)
    parts = [(query, jobs_of[number]) for number, query in application.queries.items()]
    actions: dict[object, Action] = {}
    for query, jobs in [*parts, *((None, [job]) for job in jobs_of[None])]:
        span = query or jobs[0]
        number = _call_number(jobs, span.start, notes)
        key = id(application.queries.get(query.root, query) if query else span) if number is None else ("call", number)
        if key not in actions and number is not None:
            call = notes.calls[number]
            seconds = min(call.end + notes.epoch, application.end) - call.start - notes.epoch
            actions[key] = Action(call.name, call.place, call.start + notes.epoch - start, seconds)
        elif key not in actions:
            sites = [job.properties.get("callSite.short", "") for job in jobs]
            name, place = _call_site(next(filter(None, sites), span.description))
            actions[key] = Action(name, place, span.start - start, span.end - span.start)
        action = actions[key]
        action.has_failed |= span.has_failed
        if query is None or application.queries.get(query.root, query) is query:
            action.engine_seconds += span.end - span.start
        for stage in (
            application.stages[number] for job in jobs for number in job.stages if number in application.stages
        ):
            if stage.number not in action.stage_seconds:
                action.stage_seconds[stage.number] = sum(stage.task_seconds)
                action.work_seconds += sum(stage.task_seconds)
                action.bytes_read += stage.bytes_read
                action.bytes_spilled += stage.bytes_spilled
                action.bytes_shuffled = (action.bytes_shuffled or 0) + stage.bytes_shuffled
        first = len(action.operators)
        if query is not None:
            runs = spark_plans.add_plan(action, query, application.stages)
            lines.place(action, first, number)
            for operator, udf in runs:
                _count(udfs, lines.define(udf, operator), action)
        else:
            spark_plans.add_stages(action, jobs[0], application.stages)
    return list(actions.values())


def _count(udfs: dict[object, Udf], run: Udf, action: Action) -> None:
    total = udfs.setdefault((run.name, run.place, run.tier), run)
    total.elapsed_seconds += action.elapsed(run.seconds)
    if total is not run:
        total.rows += run.rows
        total.exit_rows += run.exit_rows
        total.seconds += run.seconds
