"""Profiles a job on the embedded engine."""

import bisect
import contextlib
import hashlib
import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pyspark.util import PythonEvalType

from firesteel import client
from firesteel.loader import native
from firesteel.profiling import plan_text
from firesteel.profiling.calls import Call, Calls, Definition
from firesteel.profiling.model import Action, Condition, Operator, Place, Profile, Scan, Tasks, Udf
from firesteel.worker.notes import NOTES_VARIABLE

Record = dict[str, Any]  # as src/engine/insight/query_profile.cpp and firesteel.worker.notes write them

_WORTH_SHOWING = 0.02  # seconds of a call that runs no plan, such as one that lists files


def profile_job(run: Callable[[], int], command: list[str]) -> Profile:
    """`run` runs the job in this process, and gives its exit code."""
    start = time.monotonic()
    client.install()
    from firesteel.client.watching import Watcher

    watcher = Watcher(Calls())
    native.start_profiling()
    process = os.getpid()
    with tempfile.NamedTemporaryFile(prefix="firesteel-notes-") as notes_file:
        os.environ[NOTES_VARIABLE] = notes_file.name
        exit_code = run()
        with contextlib.suppress(KeyboardInterrupt):
            threading._shutdown()  # type: ignore[attr-defined]  # Waits for the job's threads, as Python does at exit.
        if os.getpid() != process:  # A child that the job forked has come to the end of it.
            sys.stdout.flush()
            os._exit(exit_code)
        seconds = time.monotonic() - start
        notes = list(map(json.loads, Path(notes_file.name).read_bytes().splitlines()))
    queries = [json.loads(query.decode(errors="replace")) for query in native.take_query_profiles()]
    reader = _Reader(watcher.calls.all, watcher.frames, watcher.functions, notes, start)
    actions = reader.actions(queries)
    profile = Profile("embedded", command, seconds, exit_code, watcher.settings, actions, list(reader.udfs.values()))
    profile.replaced_settings = watcher.replaced_settings
    return profile


def _takes(eval_type: int) -> Literal["values", "batches"]:
    is_plain = eval_type in (PythonEvalType.SQL_BATCHED_UDF, PythonEvalType.SQL_ARROW_BATCHED_UDF)
    return "values" if is_plain else "batches"


def _claim_kernel_time(action: Action, record: Record) -> None:
    """DuckDB may call a kernel from within the operator that uses its result, and count the time there."""
    operator = action.operators[-1]
    in_kernels = sum(udf.get("seconds", 0) for udf in record["udfs"])
    missing = in_kernels + sum(record.get("task_seconds", ())) - (operator.seconds or 0)
    for above in action.above(len(action.operators) - 1) if missing > in_kernels / 2 > 0 else ():
        if (above.seconds or 0) >= 0.9 * in_kernels:
            moved = min(in_kernels, above.seconds or 0)
            above.seconds, operator.seconds = (above.seconds or 0) - moved, (operator.seconds or 0) + moved
            return


def _fingerprints(records: list[Record]) -> list[str]:
    """Empty above any input but files, since the text of such an input does not tell what its rows are."""
    inputs: list[list[str]] = [[] for _ in records]
    fingerprints = [""] * len(records)
    for index, record in reversed(list(enumerate(records))):
        if all(inputs[index]) and (inputs[index] or "scan" in record):
            functions = [link["digest"] for udf in record["udfs"] for link in (udf, *udf.get("inner", ()))]
            stored = record.get("scan", {}).get("file_bytes")
            facts = record["name"], plan_text.without_ids(record["text"]), functions, stored, inputs[index]
            fingerprints[index] = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
        if record["parent"] is not None:
            inputs[record["parent"]].append(fingerprints[index])
    return fingerprints


class _Reader:
    def __init__(
        self,
        calls: list[Call],
        frames: dict[int, Call],
        functions: dict[str, Definition | None],
        notes: list[Record],
        start: float,
    ) -> None:
        self.udfs: dict[tuple[object, ...], Udf] = {}
        self._calls = calls
        self._frames = frames
        self._functions = functions
        self._start = start
        self._losses = {note["digest"]: note["loss"] for note in notes if "loss" in note}
        self._timings = sorted((note["time"], note["digest"], note["seconds"]) for note in notes if "seconds" in note)

    def actions(self, queries: list[Record]) -> list[Action]:
        by_call: dict[int, list[Record]] = {call.number: [] for call in self._calls if call.runs_rdd}
        actions = []
        for query in sorted(queries, key=lambda query: query["start"]):
            if (call := self._call_of(query)) is not None:
                by_call.setdefault(call.number, []).append(query)
            elif query["operators"]:  # As for toLocalIterator, whose rows are fetched after it has returned.
                place = self._place(query["operators"][0]["frame"])
                actions.append(self._action("query", place, query["start"], query["end"], [query]))
        for number, own in by_call.items():
            call = self._calls[number]
            end = max([min(call.end, time.monotonic()), *(query["end"] for query in own)])
            actions.append(self._action(call.name, call.place, call.start, end, own))
            actions[-1].has_failed = call.has_failed
        shown = [action for action in actions if action.operators or action.seconds >= _WORTH_SHOWING]
        return sorted(shown, key=lambda action: action.start)

    def _call_of(self, query: Record) -> Call | None:
        """Of the calls that were under way, the one that made its plan, or else the latest."""
        started = bisect.bisect(self._calls, query["start"], key=lambda call: call.start)
        running = [call for call in self._calls[max(0, started - 1000) : started] if call.end >= query["start"]]
        makers = [self._frames.get(operator["frame"]) for operator in query["operators"]] if len(running) > 1 else []
        own = [call for call in running if any(call is maker for maker in makers)]
        # Among threads, each call ends soon after its own query.
        return min(own or running, key=lambda call: abs(call.end - query["end"]), default=None)

    def _place(self, frame: int | None) -> Place | None:
        return self._frames[frame].place if frame in self._frames else None

    def _action(self, name: str, place: Place | None, start: float, end: float, queries: list[Record]) -> Action:
        action = Action(name, place, start - self._start, end - start, bytes_skipped=0)
        for query in queries:
            action.engine_seconds += query["end"] - query["start"]
            action.work_seconds += query["result_seconds"] + sum(each["seconds"] for each in query["operators"])
            action.bytes_spilled += query["bytes_spilled"]
            if query["operators"]:
                self._add_plan(action, query)
        for query in queries:
            for record in query["operators"]:
                self._add_udfs(action, query, record)
        scans = [operator.scan for operator in action.operators if operator.scan]
        action.bytes_read = sum(scan.bytes_read for scan in scans)
        action.bytes_skipped = sum(scan.bytes_skipped or 0 for scan in scans)
        return action

    def _add_plan(self, action: Action, query: Record) -> None:
        root = len(action.operators)
        rows = query["operators"][0]["rows"]
        action.operators.append(Operator("Result", "result", "", None, action.place, rows=rows))
        action.operators[root].seconds = query["result_seconds"]
        for record, fingerprint in zip(query["operators"], _fingerprints(query["operators"]), strict=True):
            parent = root if record["parent"] is None else root + 1 + record["parent"]
            place = self._place(record["frame"]) or action.operators[parent].place
            same = ("rows", "seconds", "keys", "input_rows", "is_subquery", "sees_order", "was_skipped")
            operator = Operator(record["name"], record["kind"], record["text"], parent, place, fingerprint=fingerprint)
            vars(operator).update({key: record[key] for key in same})
            operator.identity = "" if record["frame"] is None else f"{record['name']} {record['frame']}"
            operator.conditions = [
                Condition(each["text"], self._place(each["frame"]) or place) for each in record["conditions"]
            ]
            operator.runs_python = not all(udf["is_native"] for udf in record["udfs"])
            if "scan" in record:
                operator.scan = Scan(**record["scan"])
            if "task_rows" in record:
                operator.tasks = Tasks.of(record["task_seconds"], record["task_rows"], record["largest_group"] or None)
            action.operators.append(operator)
            _claim_kernel_time(action, record)

    def _add_udfs(self, action: Action, query: Record, operator: Record) -> None:
        shares = self._shares([run["digest"] for run in operator["udfs"] if "seconds" not in run], query)
        for run in operator["udfs"]:
            udf = self._udf(run, operator)
            seconds = (
                run["seconds"] if "seconds" in run else sum(operator.get("task_seconds", ())) * shares[run["digest"]]
            )
            udf.seconds += seconds
            udf.elapsed_seconds += action.elapsed(seconds)
            udf.rows += run.get("rows", sum(operator.get("task_rows", ())))
            udf.exit_rows += run.get("exit_rows", 0)
            udf.loss = udf.loss or self._losses.get(run["digest"], "")
            if run["is_native"]:
                udf.compile_seconds = (udf.compile_seconds or 0) + run["compile_seconds"]

    def _shares(self, digests: list[str], query: Record) -> dict[str, float]:
        """UDFs that go through the workers together share that time as they shared the time inside them."""
        inside = dict.fromkeys(digests, 1e-9)
        first, end = (bisect.bisect(self._timings, (query[edge],)) for edge in ("start", "end"))
        for _, digest, seconds in self._timings[first:end] if len(digests) > 1 else ():
            if digest in inside:
                inside[digest] += seconds
        total = sum(inside.values())
        return {digest: seconds / total / digests.count(digest) for digest, seconds in inside.items()}

    def _udf(self, run: Record, operator: Record) -> Udf:
        """A chain, such as g(f(x)), runs as one function."""
        chain = [run, *reversed(run.get("inner", ()))]
        definitions = [known for link in chain if (known := self._functions.get(link["digest"]))]
        place = definitions[0].place if definitions else self._place(operator["frame"])
        name = " of ".join(link["name"] for link in chain)
        udf = Udf(
            name,
            _takes(run["eval_type"]) if operator["kind"] == "udf" else "groups",
            "native" if run["is_native"] else "python",
            run["reason"],
            place,
            "\n".join(definition.source for definition in definitions),
        )
        return self.udfs.setdefault((name, place, udf.tier), udf)
