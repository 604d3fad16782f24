"""Reads what Spark writes under spark.eventLog.dir for one application."""

import collections
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from firesteel.errors import CommandError

Event = dict[str, Any]


@dataclass
class Stage:
    number: int
    name: str = ""
    task_seconds: list[float] = field(default_factory=list)
    task_rows: list[int] = field(default_factory=list)  # read from files and shuffles
    bytes_read: int = 0
    bytes_spilled: int = 0
    bytes_shuffled: int = 0


@dataclass
class Span:
    description: str
    start: float  # seconds since 1970
    end: float = 0
    has_failed: bool = False


@dataclass
class Job(Span):
    query: int | None = None
    stages: list[int] = field(default_factory=list)  # that it ran
    properties: dict[str, str] = field(default_factory=dict)


@dataclass
class Query(Span):
    root: int = 0  # the query that it is a part of, or else itself
    plan: Event = field(default_factory=dict)  # the last, as adaptive execution changes it
    metrics: collections.Counter[int] = field(default_factory=collections.Counter)
    stages_of_metric: dict[int, set[int]] = field(default_factory=lambda: collections.defaultdict(set))


@dataclass
class Application:
    name: str = ""
    start: float = 0
    end: float = 0
    settings: dict[str, str] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    stages: dict[int, Stage] = field(default_factory=dict)
    queries: dict[int, Query] = field(default_factory=dict)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    numbered = [(int(found[1]), file) for file in path.iterdir() if (found := re.match(r"events_(\d+)_", file.name))]
    if not numbered:
        raise CommandError(f"{path} is no event log. Name the file or the eventlog_v2_* folder of one application.")
    return [file for _, file in sorted(numbered)]


def _events(file: Path) -> Iterator[Event]:
    codec = Path(file.name.removesuffix(".inprogress").removesuffix(".compact")).suffix
    if codec in (".lz4", ".lzf", ".snappy"):
        raise CommandError(f"{file} is compressed with {codec[1:]}, and only zstd, Spark's default, can be read")
    with pa.input_stream(file, compression={".zstd": "zstd", ".gz": "gzip"}.get(codec)) as stream:
        for line in io.BufferedReader(stream):
            if line.endswith(b"\n"):  # The last is cut short while the application runs.
                yield json.loads(line)


class _Reader:
    def __init__(self) -> None:
        self.application = Application()
        self._jobs: dict[int, Job] = {}
        self._job_of_stage: dict[int, Job] = {}

    def _time(self, milliseconds: int) -> float:
        self.application.end = max(self.application.end, milliseconds / 1000)
        return milliseconds / 1000

    def read(self, event: Event) -> None:
        application = self.application
        query = application.queries.get(event.get("executionId", -1))
        match event["Event"].rpartition(".")[2].removeprefix("SparkListener"):
            case "ApplicationStart":
                application.name, application.start = event["App Name"], self._time(event["Timestamp"])
            case "ApplicationEnd":
                self._time(event["Timestamp"])
            case "EnvironmentUpdate":
                application.settings.update(event["Spark Properties"])
            case "JobStart":
                self._start_job(event)
            case "JobEnd" if job := self._jobs.get(event["Job ID"]):
                job.end = self._time(event["Completion Time"])
                job.has_failed = event["Job Result"]["Result"] != "JobSucceeded"
            case "StageSubmitted" if job := self._job_of_stage.get(number := event["Stage Info"]["Stage ID"]):
                application.stages.setdefault(number, Stage(number, event["Stage Info"]["Stage Name"]))
                job.stages += [] if number in job.stages else [number]
            case "TaskEnd" if (
                event["Task End Reason"]["Reason"] == "Success" and event["Stage ID"] in application.stages
            ):
                self._end_task(event)
            case "SQLExecutionStart":
                number = event["executionId"]
                query = application.queries[number] = Query(event["description"], self._time(event["time"]))
                query.root, query.plan = event.get("rootExecutionId", number), event["sparkPlanInfo"]
                application.settings.update(event.get("modifiedConfigs") or {})
            case "SQLAdaptiveExecutionUpdate" if query:
                query.plan = event["sparkPlanInfo"]
            case "DriverAccumUpdates" if query:
                for metric, value in event["accumUpdates"]:
                    query.metrics[metric] = value
            case "SQLExecutionEnd" if query:
                query.end, query.has_failed = self._time(event["time"]), bool(event.get("errorMessage"))

    def _start_job(self, event: Event) -> None:
        properties = event.get("Properties") or {}
        names = [stage["Stage Name"] for stage in sorted(event["Stage Infos"], key=lambda stage: stage["Stage ID"])]
        job = self._jobs[event["Job ID"]] = Job("".join(names[-1:]), self._time(event["Submission Time"]))
        job.properties = properties
        job.query = int(properties["spark.sql.execution.id"]) if "spark.sql.execution.id" in properties else None
        self._job_of_stage.update(dict.fromkeys(event["Stage IDs"], job))
        self.application.jobs.append(job)

    def _end_task(self, event: Event) -> None:
        stage, task, metrics = self.application.stages[event["Stage ID"]], event["Task Info"], event["Task Metrics"]
        self._time(task["Finish Time"])
        stage.task_seconds.append(metrics["Executor Run Time"] / 1000)
        shuffled_rows = metrics["Shuffle Read Metrics"]["Total Records Read"]
        stage.task_rows.append(metrics["Input Metrics"]["Records Read"] + shuffled_rows)
        stage.bytes_read += metrics["Input Metrics"]["Bytes Read"]
        stage.bytes_spilled += metrics["Disk Bytes Spilled"]
        stage.bytes_shuffled += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
        number = self._job_of_stage[stage.number].query
        if number is None or (query := self.application.queries.get(number)) is None:
            return
        for update in task["Accumulables"]:
            if update.get("Metadata") == "sql" and str(update.get("Update")).isdecimal():
                query.metrics[update["ID"]] += int(update["Update"])
                query.stages_of_metric[update["ID"]].add(stage.number)


def read_event_log(path: Path) -> Application:
    reader = _Reader()
    for file in _files(path):
        try:
            for event in _events(file):
                reader.read(event)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise CommandError(f"cannot read {file} as Spark's event log: {type(error).__name__}: {error}") from None
    application = reader.application
    if not application.start:
        raise CommandError(f"{path} does not have the start of a Spark application")
    for span in [*application.jobs, *application.queries.values()]:
        span.end = span.end or application.end
    return application
