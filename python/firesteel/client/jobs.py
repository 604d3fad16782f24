"""The jobs of a context, and the properties, groups and tags that a thread gives to those it starts."""

from __future__ import annotations

import contextlib
import pickle
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyspark import SparkContext

from firesteel.client import progress
from firesteel.client.errors import EngineError, IllegalArgumentException, as_job_failure
from firesteel.loader import native

if TYPE_CHECKING:
    from firesteel.client.session import SparkSession

_GROUP = "spark.jobGroup.id"
_TAGS = "spark.job.tags"


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.properties: dict[str, str] = {}


def _group_label(group: str) -> str:
    return "group-" + group.encode().hex()  # A session's tag must have no comma.


def _tag_label(tag: str) -> str:
    return "tag-" + tag


class Jobs:
    def __init__(self, engine: native.RddContext, sessions: list[SparkSession], options: dict[str, str]) -> None:
        self._sessions = sessions
        self._options = options
        self.engine = engine
        self.thread = _ThreadState()
        self._running: dict[native.Job, list[str]] = {}

    def tags(self) -> set[str]:
        return set(filter(None, self.thread.properties.get(_TAGS, "").split(",")))

    def labels(self) -> list[str]:
        """What the jobs and queries that this thread starts can be cancelled by."""
        group = self.thread.properties.get(_GROUP)
        return [*map(_tag_label, self.tags()), *([] if group is None else [_group_label(group)])]

    @contextlib.contextmanager
    def start(self) -> Iterator[native.Job]:
        job = native.Job(self.engine, pickle.dumps(self.thread.properties))
        self._running[job] = self.labels()
        try:
            with progress.shown(self._options):
                yield job
        except EngineError as error:
            raise as_job_failure(error, bool(self._sessions)) from None
        finally:
            del self._running[job]
            job.close()

    def cancel(self, label: str | None = None) -> None:
        for job, labels in self._running.copy().items():
            if label is None or label in labels:
                job.cancel()


class JobControl(SparkContext):
    """The methods of a SparkContext that label and cancel jobs."""

    jobs: Jobs
    sessions: list[SparkSession]

    def setLocalProperty(self, key: str, value: str | None) -> None:
        if value is None:
            self.jobs.thread.properties.pop(key, None)
        else:
            self.jobs.thread.properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        return self.jobs.thread.properties.get(key)

    def setJobDescription(self, value: str) -> None:
        self.setLocalProperty("spark.job.description", value)

    def setInterruptOnCancel(self, interruptOnCancel: bool) -> None:
        self.setLocalProperty("spark.job.interruptOnCancel", str(interruptOnCancel).lower())

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setLocalProperty(_GROUP, groupId)
        self.setJobDescription(description)
        self.setInterruptOnCancel(interruptOnCancel)

    def getJobTags(self) -> set[str]:
        return self.jobs.tags()

    def addJobTag(self, tag: str) -> None:
        if not tag or "," in tag:
            raise IllegalArgumentException("Spark job tag cannot be empty or contain ','.", "")
        self.setLocalProperty(_TAGS, ",".join(self.jobs.tags() | {tag}))

    def removeJobTag(self, tag: str) -> None:
        self.setLocalProperty(_TAGS, ",".join(self.jobs.tags() - {tag}) or None)

    def clearJobTags(self) -> None:
        self.setLocalProperty(_TAGS, None)

    def cancelJobGroup(self, groupId: str) -> None:
        self._cancel(_group_label(groupId))

    def cancelJobsWithTag(self, tag: str) -> None:
        self._cancel(_tag_label(tag))

    def cancelAllJobs(self) -> None:
        self.jobs.cancel()
        for session in self.sessions:
            session.interruptAll()

    def _cancel(self, label: str) -> None:
        self.jobs.cancel(label)
        for session in self.sessions:
            session.interruptTag(label)
