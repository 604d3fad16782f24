"""Spark's physical plans and their metrics, as the operators of a profile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from firesteel.profiling import plan_text
from firesteel.profiling.event_log import Event, Job, Query, Stage
from firesteel.profiling.model import Action, Condition, Kind, Operator, Scan, Tasks, Udf

# These only hold the operator below them.
_WRAPPERS = re.compile(
    r"AdaptiveSparkPlan|WholeStageCodegen|InputAdapter|ColumnarToRow|RowToColumnar|\w+QueryStage|AQEShuffleRead"
    r"|(Scalar|Adaptive)?Subquery|InterpretedUdfs|WriteFiles"
)
_KINDS: dict[str, Kind] = {
    r"Scan (parquet|orc|csv|json|text|avro|xml|binaryFile)": "scan",
    r"InMemoryTableScan|ReusedExchange|Scan In-memory": "cache",
    r"Project": "project",
    r"Filter": "filter",
    r"CompiledUdfs|(Arrow|Batch)EvalPython$": "udf",
    r".*(InPandas|InArrow|Python|UDTF)": "python",
    r"Generate": "generate",
    r"Window$": "window",
    r".*Aggregate": "aggregate",
    r".*Join|CartesianProduct": "join",
    r".*Limit$(?<!GroupLimit)|TakeOrderedAndProject": "limit",
    r"Exchange": "shuffle",
}
# Each is the time of its own operator alone.
_OWN_TIMES = {
    "scan time",
    "sort time",
    "time to build hash map",
    "time in kernels",
    "shuffle write time",
    "fetch wait time",
    "time to build",
    "time to broadcast",
}
_PYTHON_TIMES = "time to execute Python code", "time to run Python workers"  # the first that there is


@dataclass
class _Metrics:
    values: dict[str, float] = field(default_factory=dict)  # times in seconds
    stages: dict[str, set[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, node: Event, query: Query) -> "_Metrics":
        metrics = cls()
        for metric in node["metrics"]:
            if (number := metric["accumulatorId"]) in query.metrics:
                scale = {"timing": 1e-3, "nsTiming": 1e-9}.get(metric["metricType"], 1)
                metrics.values[metric["name"]] = query.metrics[number] * scale
                metrics.stages[metric["name"]] = query.stages_of_metric.get(number, set())
        return metrics

    def count(self, name: str) -> int | None:
        return int(self.values[name]) if name in self.values else None

    def all_stages(self) -> set[int]:
        return self.stages.get("shuffle records written") or set().union(*self.stages.values())


def _kind(name: str, text: str) -> Kind:
    if name == "Exchange" and "REPARTITION" in text:
        return "repartition"
    if name == "Sort" and re.search(r"\], true\b", text):
        return "sort"
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, name)), "other")


def _keys(operator: Operator) -> list[str]:
    text = operator.text
    if operator.kind == "window":
        parts = plan_text.split(plan_text.enclosed(text, "windowspecdefinition("))
        return [part for part in parts if not re.search(r" NULLS (FIRST|LAST)$|^specifiedwindowframe", part)]
    if operator.kind in ("shuffle", "repartition"):
        return plan_text.split(plan_text.enclosed(text, "hashpartitioning("))[:-1]
    if operator.kind == "aggregate":
        return plan_text.split(plan_text.enclosed(text, "keys=[" if "keys=[" in text else "key=["))
    has_keys = re.match(r".*HashJoin|SortMergeJoin|FlatMap|.*AggregatePython", operator.name)
    return plan_text.split(plan_text.enclosed(text, "[")) if has_keys else []


def _operator(node: Event, metrics: _Metrics, parent: int) -> Operator:
    name = node["nodeName"].strip()
    text = re.sub(r"^(Scan In-memory table|FileScan \S+|\w+) ?|, \[plan_id=\d+\]", "", node["simpleString"])
    operator = Operator(name, _kind(name, text), text, parent)
    if operator.kind == "scan":
        properties = node["metadata"]  # The line has them cut short.
        shown = ("DataFilters", "Location", "PartitionFilters", "PushedFilters", "ReadSchema")
        operator.text = f"[{plan_text.enclosed(text, '[')}] " + ", ".join(
            f"{key}: {properties.get(key, '')}" for key in shown
        )
        stored = metrics.count("size of files read") or 0
        operator.scan = Scan(name.split()[1].lower(), metrics.count("number of files read") or 0, stored, 0)
        operator.scan.stored_rows = metrics.count("number of output rows")
    operator.identity = name + re.sub(r"pythonUDF\d+#\d+L?", "", operator.text) if "#" in text else ""
    operator.rows = metrics.count("shuffle records written" if name == "Exchange" else "number of output rows")
    times = [seconds for metric, seconds in metrics.values.items() if metric in _OWN_TIMES]
    times += [metrics.values[metric] for metric in _PYTHON_TIMES if metric in metrics.values][:1]
    operator.seconds = sum(times) if times else None
    operator.keys = _keys(operator)
    operator.conditions = [Condition(each, None) for each in plan_text.conjuncts(text) if operator.kind == "filter"]
    operator.sees_order = bool(
        re.search(r"\b(partial_)?(first|last|collect_list|monotonically_increasing_id|rand)\(", text)
    )
    operator.runs_python = operator.kind in ("udf", "python") and name != "CompiledUdfs"
    operator.bytes_shuffled = metrics.count("shuffle bytes written")
    operator.bytes_in_memory = metrics.count("data size")
    operator.bytes_spilled = metrics.count("spill size") or 0
    return operator


def _udfs(operator: Operator, metrics: _Metrics, notes: str) -> Iterator[Udf]:
    """`notes` is the text of the plugin's operator above Spark's, with its reasons."""
    if operator.kind == "python":
        found = re.search(r"([\w<>]+)\([^\[\]]*\)#\d+", operator.text)
        calls = [found[0]] if found else []
    else:
        calls = plan_text.split(plan_text.enclosed(operator.text, "["))
    reasons = [note.partition(": python (")[2][:-1] for note in plan_text.split(plan_text.enclosed(notes, "["))]
    is_plain = operator.name != "ArrowEvalPython" or re.search(r", 10[01]\b", operator.text)
    for number, call in enumerate(calls):
        name = call.partition("(")[0]
        udf = Udf(name, "values" if is_plain else "batches", "python", "the plugin was off", None)
        if operator.kind == "python":
            udf.takes, udf.reason = "groups", "it is not a scalar UDF"
        elif not operator.runs_python:
            udf.tier, udf.reason = "native", ""
            udf.exit_rows = metrics.count(f"rows of {name} left to Python") or 0
        elif number < len(reasons):
            udf.reason = reasons[number]
        udf.source = call  # until Lines.define has used it
        udf.seconds = (operator.seconds or 0) / len(calls)
        yield udf


class _Plan:
    def __init__(self, action: Action, query: Query, stages: dict[int, Stage]) -> None:
        self._action, self._query, self._stages = action, query, stages
        self.udfs: list[tuple[Operator, Udf]] = []

    def add(self, node: Event, parent: int, stages: set[int], above: Event | None = None) -> Operator | None:
        """`stages` are those of the generated code that it is a part of."""
        metrics = _Metrics.of(node, self._query)
        name = node["nodeName"]
        if _WRAPPERS.match(name) and not name.startswith("Subquery") and node["children"]:
            stages = set() if name == "InputAdapter" else metrics.stages.get("duration", stages)
            return self.add(node["children"][0], parent, stages, node)
        index = len(self._action.operators)
        operator = _operator(node, metrics, parent)
        operator.is_subquery = "Subquery" in name
        self._action.operators.append(operator)
        # What a cache or an exchange already holds did not run again.
        children = [] if name.startswith("Reused") else node["children"]
        added = [self.add(child, index, stages) for child in children]
        inputs = [each for each in added if each is not None and not each.is_subquery]
        if operator.kind == "cache" and not any(each.rows for each in self._action.operators[index + 1 :]):
            del self._action.operators[index + 1 :]
            self.udfs = [(owner, udf) for owner, udf in self.udfs if owner.rows]
        own_stages = metrics.all_stages() or stages or {stage for each in inputs for stage in each.stages}
        operator.stages = sorted(own_stages & self._action.stage_seconds.keys())
        if operator.rows is None and len(inputs) == 1 and operator.kind in ("project", "sort", "window", "other"):
            operator.rows = inputs[0].rows if name not in ("WindowGroupLimit", "Expand") else None
        if operator.kind == "join" and all(each.rows is not None for each in inputs):
            operator.input_rows = [each.rows or 0 for each in inputs]
        if operator.scan is not None:
            self._count_bytes(operator, operator.scan)
        if operator.kind in ("udf", "python"):
            notes = above["simpleString"] if above and above["nodeName"] == "InterpretedUdfs" else ""
            for udf in _udfs(operator, metrics, notes):
                udf.rows = (operator.rows if operator.kind == "udf" else inputs[0].rows) or 0
                self.udfs.append((operator, udf))
        return operator

    def _count_bytes(self, operator: Operator, scan: Scan) -> None:
        """Spark counts them for a stage."""
        read = sum(self._stages[stage].bytes_read for stage in operator.stages)
        scan.bytes_read = min(read, scan.file_bytes) if len(operator.stages) != 1 else read


def _tasks(stage: Stage) -> Tasks | None:
    return Tasks.of(stage.task_seconds, stage.task_rows) if stage.task_seconds else None


def add_plan(action: Action, query: Query, stages: dict[int, Stage]) -> list[tuple[Operator, Udf]]:
    """Gives its calls of UDFs."""
    root = len(action.operators)
    action.operators.append(Operator("Result", "result", "", None))
    plan = _Plan(action, query, stages)
    top = plan.add(query.plan, root, set())
    action.operators[root].rows = top.rows if top else None
    # A stage's tasks go to the operator that decides how its rows are shared out: the first with keys, or the first.
    for number in {stage for operator in action.operators[root:] for stage in operator.stages}:
        own = [operator for operator in reversed(action.operators[root:]) if number in operator.stages]
        reads_files = any(operator.kind in ("scan", "cache") for operator in own)
        keyed = [each for each in own if each.keys and each.kind not in ("shuffle", "repartition") and not reads_files]
        (keyed or own)[0].tasks = _tasks(stages[number])
    return plan.udfs


def add_stages(action: Action, job: Job, stages: dict[int, Stage]) -> None:
    """For a job of RDDs, which has no plan."""
    parent = None
    for number in sorted(job.stages, reverse=True):
        stage = stages[number]
        operator = Operator(f"Stage {number}", "other", stage.name, parent, action.place, stages=[number])
        operator.seconds, operator.tasks = sum(stage.task_seconds), _tasks(stage)
        operator.bytes_shuffled, operator.bytes_spilled = stage.bytes_shuffled or None, stage.bytes_spilled
        parent = len(action.operators)
        action.operators.append(operator)
