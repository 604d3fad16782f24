"""The rules of advice. Each goes by sizes where it can, so that a job gets the same advice on a slow machine."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator

from firesteel.profiling import plan_text, udf_advice
from firesteel.profiling.model import Action, Advice, Operator, Profile
from firesteel.profiling.words import counted, duration, size, where

MANY_ROWS = 100_000
MANY_FILES = 100
SMALL_FILE = 1_000_000  # bytes
FITS_BROADCAST = 100_000_000  # bytes in memory
NOTICEABLE = 0.25  # seconds

_BY_ROW = ("project", "filter", "udf")

Rule = Callable[[Profile, Action, int], Iterator[Advice]]  # is asked about each operator


def advise(profile: Profile) -> list[Advice]:
    """The costliest first. What several actions find at one line is one piece, with the sum of their times."""
    found = [*udf_advice.advise(profile), *_recomputed(profile)]
    for action in profile.actions:
        for index in range(len(action.operators)):
            found += (advice for rule in _RULES for advice in rule(profile, action, index))
    merged: dict[object, Advice] = {}
    for advice in sorted(found, key=lambda advice: -advice.seconds):
        key = advice.rule, advice.place, advice.title
        merged.setdefault(key, dataclasses.replace(advice, seconds=0)).seconds += advice.seconds
    return sorted(merged.values(), key=lambda advice: -advice.seconds)


def _keys(operator: Operator) -> str:
    return plan_text.without_ids(", ".join(operator.keys))


def _input_rows(action: Action, index: int) -> int:
    counting = (below for below in action.below(index) if below.rows is not None or below.kind == "limit")
    return next((below.rows or 0 for below in counting), 0)


def _small_files(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    operator = action.operators[index]
    scan = operator.scan
    if scan is not None and scan.files >= MANY_FILES and scan.file_bytes / scan.files < SMALL_FILE:
        yield Advice(
            "small-files",
            "Many small files",
            operator.place,
            action.cost(operator),
            f"The scan opens {scan.files:,} files of {size(scan.file_bytes / scan.files)} on average, "
            "and pays for each before it reads a row.",
            f"Compact them once into {counted(scan.file_bytes // 128_000_000 + 1, 'file')}, with `coalesce` before the "
            "write, or partition the data by a coarser column.",
        )


_RANGE = 'Compare `{column}` itself with the two ends of a range, as in `F.col("{column}").between(first, last)`.'
_PREFIX = 'Test for a prefix with `F.col("{column}").startswith(...)`.'
_CLEAN = "Store `{column}` in that form when the data is written, and compare the column itself."
_CONSTANT = "Apply the {what} to the constant, and compare `{column}` itself."
_BEFORE_UDF = "Put a filter on the stored columns before the UDF, or write the test with built-in functions."
_REWRITES = {
    **dict.fromkeys(("year", "to_date", "date_format", "date_trunc", "trunc", "datediff", "unix_timestamp"), _RANGE),
    **dict.fromkeys(("substring", "substr", "left"), _PREFIX),
    **dict.fromkeys(("lower", "upper", "trim"), _CLEAN),
    **dict.fromkeys(("date_add", "date_sub", "add_months", "cast", "arithmetic"), _CONSTANT),
}


def _wrapping(text: str, column: str) -> str | None:
    """Which of the functions that can be written otherwise hides the column."""
    name = re.escape(column)
    calls = re.findall(rf"(\w+)\((?:\w+, )?(?:cast\()?{name}(?![\dL])(, \d+)?", text)
    for function, start in calls:
        takes_middle = function.startswith("substr") and start not in (", 0", ", 1")
        widens = function == "cast" and re.search(rf"cast\({name} as (int|bigint|double|decimal)", text)
        if function == "cast" and re.search(rf"cast\({name} as date", text):
            return "to_date"
        if function in _REWRITES and not takes_middle and not widens:
            return str(function)
    return "arithmetic" if re.search(rf"\({name} [-+*/] [\d.]+\) [<>=]", text) else None


def _picks_values(condition: str) -> bool:
    """Whether statistics could answer it, were its one column not wrapped."""
    tests = plan_text.split(condition[1:-1], " OR ") if condition.startswith("(") else [condition]
    return (
        len(plan_text.column_ids(condition)) == 1
        and "NOT " not in condition
        and re.search(r" (=|<=>|[<>]=?|IN|INSET) ", condition) is not None
        and set(re.findall(r"(\w+)\(", condition)) <= {*_REWRITES, "decimal"}
        and all(len(re.findall(plan_text.COLUMN, test)) == 1 for test in tests)
    )


def _rewrite(condition: str, source: Operator, between: list[Operator]) -> str | None:
    """What would let the scan test the condition, given the selects and UDFs between the two."""
    computed = plan_text.column_ids(condition) - plan_text.column_ids(source.text)
    if any(step.runs_python and computed & plan_text.column_ids(step.text) for step in between):
        return _BEFORE_UDF
    for item in (item for step in between for item in plan_text.split(plan_text.enclosed(step.text, "["))):
        value, defines, column = item.rpartition(" AS ")
        if defines:
            condition = value.join(re.split(rf"{re.escape(column)}(?!\d)", condition))
    if not _picks_values(condition):
        return None
    stored = re.findall(r"(?:^|,)([^:,]+):", source.text.rpartition("ReadSchema: struct<")[2])
    pushed = plan_text.enclosed(source.text, "PushedFilters: [")
    for column in map(str.strip, plan_text.split(plan_text.enclosed(source.text, "["), ",")):
        name = plan_text.without_ids(column)
        is_tested = re.search(rf"(Equal|Than|In|With)\w*\({re.escape(name)},", pushed)
        if name in stored and not is_tested and (function := _wrapping(condition, column)):
            return _REWRITES[function].format(column=name, what=function)
    return None


def _unpushed_filter(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    operator = action.operators[index]
    if operator.kind != "filter":
        return
    between = list(itertools.takewhile(lambda step: step.kind in _BY_ROW, action.below(index)))
    source = next(itertools.islice(action.below(index), len(between), None), operator)
    scan = source.scan
    if scan is None or scan.format not in ("parquet", "orc") or scan.row_groups_read * 2 < scan.row_groups:
        return
    stored, kept = scan.stored_rows or 0, operator.rows
    later = [step for step in action.above(index) if step.kind not in _BY_ROW]
    ends_early = any(step.kind == "limit" and step.name != "TakeOrderedAndProject" for step in later[:1])
    if kept is None or stored < MANY_ROWS or kept * 3 > stored or ends_early:
        return
    # A join or a top few may drop rows inside the scan too, as may a condition on another column. Then only an
    # equality is likely to be what drops most.
    tested = {
        frozenset(plan_text.column_ids(each.text))
        for each in operator.conditions
        if not each.text.startswith("isnotnull(")
    }
    shares_credit = len(tested) > 1 or (
        profile.engine == "embedded" and not between and any(step.kind in ("join", "limit") for step in later)
    )
    for condition in operator.conditions:
        change = _rewrite(condition.text, source, between)
        if change is not None and (change == _BEFORE_UDF or not shares_credit or re.search(" = | IN ", condition.text)):
            yield Advice(
                "unpushed-filter",
                "A filter that could not be pushed into the scan",
                condition.place,
                action.cost(source, *between, operator) * (1 - kept / stored),
                f"`{plan_text.without_ids(condition.text)}` tests a computed value, so the statistics of the files are "
                f"of no use: {stored:,} rows are read, and {kept:,} go on.",
                change,
            )


def _multiplying_join(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    join = action.operators[index]
    rows = join.rows or 0
    if join.kind != "join" or len(join.input_rows) != 2 or rows < MANY_ROWS or rows < 2 * sum(join.input_rows):
        return
    if join.keys:
        cause = f"both sides have several rows for one `{_keys(join)}`"
        change = "Add the missing column to the condition, or aggregate or deduplicate one side before the join."
    else:
        cause = "it has no equal keys"
        change = "Add an equality of keys to its condition, unless every pair is wanted."
    # The rows cost time until an operator makes them fewer.
    carrying = [join]
    for above in action.above(index):
        carrying.append(above)
        if above.rows is None or above.rows < rows:
            break
    larger, smaller = sorted(join.input_rows, reverse=True)
    finding = f"It makes {rows:,} rows of {larger:,} and {smaller:,}, because {cause}."
    yield Advice("multiplying-join", "A join that multiplies rows", join.place, action.cost(*carrying), finding, change)


def _one_window(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    window = action.operators[index]
    has_partitions = any(map(plan_text.column_ids, window.keys))  # A constant makes none.
    if window.kind == "window" and not has_partitions and (rows := _input_rows(action, index)) >= MANY_ROWS:
        yield Advice(
            "one-window",
            "A window with no partition",
            window.place,
            action.cost(window),
            f"All {rows:,} rows are one partition, which Spark gives to a single task.",
            "Add `partitionBy`. For the first few rows use `orderBy(...).limit(n)`, for a total an aggregate, and for "
            "ids `monotonically_increasing_id()`.",
        )


def _needless_arrangement(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    operator = action.operators[index]
    if operator.kind not in ("sort", "repartition") or (rows := _input_rows(action, index)) < MANY_ROWS:
        return
    passes = (
        ("project", "filter", "shuffle", "generate", "udf")
        if operator.kind == "sort"
        else ("project", "filter", "shuffle")
    )
    later = next((above for above in action.above(index) if above.kind not in passes or above.sees_order), None)
    if later is None or later.sees_order or later.kind not in ("aggregate", "join", "sort", "repartition", "window"):
        return
    if operator.kind == "sort" and later.kind == "window":
        return  # It breaks the window's ties.
    if operator.kind == "repartition":
        spreads_work = later.kind == "join" and (
            not later.keys or ("Broadcast" in later.name and profile.engine == "spark")
        )
        if spreads_work or (operator.keys and set(operator.keys) <= set(later.keys)):
            return
    what, call = ("sort", "orderBy") if operator.kind == "sort" else ("repartition", "repartition")
    cost = " The engine left it out this time." if operator.was_skipped else ""
    at = f" at {where(later.place)}" if later.place and later.place != operator.place else ""
    yield Advice(
        f"needless-{what}",
        f"A needless {what}",
        operator.place,
        action.cost(operator),
        f"The {later.kind}{at} arranges these {rows:,} rows anew.{cost}",
        f"Remove the `{call}`, or move it to the end if the result needs it.",
    )


def _large_collect(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    result = action.operators[index]
    collects = action.name in ("collect", "toPandas", "take", "head", "tail")
    if result.kind == "result" and collects and (result.rows or 0) >= MANY_ROWS:
        yield Advice(
            "large-collect",
            f"A large {action.name}",
            action.place,
            max(0, action.seconds - action.elapsed(action.work_seconds)),
            f"It brings {result.rows:,} rows into the driver's memory as Python objects."
            if action.name != "toPandas"
            else f"It brings {result.rows:,} rows into the driver's memory.",
            "Filter or aggregate first, so that only the answer comes back, or write the rows to files.",
        )


def _uneven_tasks(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    operator = action.operators[index]
    tasks = operator.tasks
    if tasks is None:
        return
    # All threads wait for the longest task.
    waited = min(tasks.longest_seconds - tasks.median_seconds, action.engine_seconds)
    # A function of rows or partitions gets them as a repartition below has shared them out.
    keyed = (
        operator
        if operator.keys
        else next((step for step in action.below(index) if step.kind not in _BY_ROW), operator)
    )
    most_rows = tasks.largest_group or tasks.rows_of_longest
    fair_share = tasks.rows / tasks.count
    is_lopsided = most_rows >= 0.75 * tasks.rows or (tasks.count >= 4 and most_rows >= 4 * fair_share)
    by_key = keyed.keys and (keyed is operator or keyed.kind == "repartition")
    if by_key and is_lopsided and most_rows >= MANY_ROWS and (tasks.count > 1 or tasks.largest_group):
        changes = {
            "join": "Broadcast the other side, or join the hot key apart, or add a random salt to it.",
            "python": "Use built-in aggregates if they can do the work, or group by a finer key.",
        }
        yield Advice(
            "skew",
            "A skewed key",
            keyed.place,
            waited or min(tasks.longest_seconds, action.engine_seconds),
            f"One {'group' if tasks.largest_group else 'task'} gets {most_rows:,} of the {tasks.rows:,} rows, as they "
            f"are shared out by `{_keys(keyed)}`. It takes {duration(tasks.longest_seconds)}.",
            changes.get(keyed.kind, "Filter out the hot key if it is a null or a default, or else use a finer key."),
        )
    elif (
        profile.engine == "spark"
        and tasks.count >= 4
        and waited >= 2
        and tasks.longest_seconds >= 5 * tasks.median_seconds
    ):
        has_more_rows = tasks.rows_of_longest >= 2 * fair_share > 0
        yield Advice(
            "straggler",
            "A straggling task",
            operator.place,
            waited,
            f"One of {tasks.count:,} tasks takes {duration(tasks.longest_seconds)}, and the median "
            f"{duration(tasks.median_seconds)}. It has {tasks.rows_of_longest:,} of the {tasks.rows:,} rows.",
            "Split the input more evenly: a large file that cannot be split, such as gzip, is one task."
            if has_more_rows
            else "Look for rows that are slow to process, and `repartition` to spread them. If it is the machine that "
            "is slow, set `spark.speculation` to true.",
        )


def _missed_broadcast(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    join = action.operators[index]
    if join.kind != "join" or len(action.inputs(index)) != 2:
        return
    sides = [_shuffle_under(action, side) for side in action.inputs(index)]
    # An outer join cannot broadcast the side whose rows it keeps.
    kind = re.search(r"\b(Left|Right|Full)(Outer|Semi|Anti)\b", join.text)
    for side in {"Left": [1], "Right": [0], "Full": []}[kind[1]] if kind else [0, 1]:
        small, large = sides[side], sides[1 - side]
        if small is None or large is None or small.bytes_in_memory is None or (large.rows or 0) < MANY_ROWS:
            continue
        if small.bytes_in_memory <= min(FITS_BROADCAST, (large.bytes_in_memory or 0) / 10):
            yield Advice(
                "missed-broadcast",
                "A missed broadcast",
                join.place,
                action.cost(large, join),
                f"It shuffles {large.rows:,} rows ({size(large.bytes_shuffled or 0)}) to meet a side of only "
                f"{size(small.bytes_in_memory)}.",
                f"Wrap the {('left', 'right')[side]} side in `F.broadcast(...)`, so that the other stays where it is.",
            )


def _shuffle_under(action: Action, index: int) -> Operator | None:
    steps = (action.operators[index], *action.below(index))
    first = next((step for step in steps if step.kind != "other"), None)
    return first if first is not None and first.kind == "shuffle" else None


def _spilling_shuffle(profile: Profile, action: Action, index: int) -> Iterator[Advice]:
    operator = action.operators[index]
    shuffle = _shuffle_under(action, action.inputs(index)[0]) if action.inputs(index) else None
    if (
        shuffle is not None
        and shuffle.keys
        and operator.bytes_spilled >= max(64_000_000, (shuffle.bytes_in_memory or 0) / 2)
    ):
        yield Advice(
            "spilling-shuffle",
            "A shuffle whose partitions do not fit in memory",
            operator.place,
            action.cost(operator),
            f"After {size(shuffle.bytes_shuffled or 0)} were shuffled by `{_keys(shuffle)}`, its tasks spill "
            f"{size(operator.bytes_spilled)}.",
            "Select fewer columns or filter before it, or raise `spark.sql.shuffle.partitions`.",
        )


_RULES: list[Rule] = [
    _small_files,
    _unpushed_filter,
    _multiplying_join,
    _one_window,
    _needless_arrangement,
    _large_collect,
    _uneven_tasks,
    _missed_broadcast,
    _spilling_shuffle,
]


def _is_worth_keeping(operator: Operator) -> bool:
    """A cache is no faster than a scan of Parquet, with a filter or a select on it."""
    parses_text = operator.scan is not None and operator.scan.format not in ("parquet", "orc")
    return parses_text or operator.kind in ("udf", "python", "join", "aggregate", "window")


def _recomputed(profile: Profile) -> Iterator[Advice]:
    runs: dict[object, list[tuple[Action, int]]] = collections.defaultdict(list)
    for action in profile.actions:
        for index, operator in enumerate(action.operators):
            for same in filter(None, (operator.identity, operator.fingerprint)) if operator.rows else ():
                runs[same, operator.rows].append((action, index))

    # From the top down, so that each piece of work is counted once, for the last DataFrame that all its runs share.
    counted_already: set[int] = set()
    repeated = [each for each in runs.values() if len(each) > 1]
    for each in sorted(
        repeated, key=lambda each: (-max(len(action.subtree(index)) for action, index in each), -len(each))
    ):
        trees = [
            (action, action.subtree(index))
            for action, index in each
            if id(action.operators[index]) not in counted_already
        ]
        if len(trees) < 2 or not all(any(map(_is_worth_keeping, tree)) for _, tree in trees):
            continue
        costs = sorted(action.cost(*tree) for action, tree in trees)
        if sum(costs[:-1]) < max(NOTICEABLE, 0.03 * profile.seconds):
            continue
        counted_already.update(id(operator) for _, tree in trees for operator in tree)
        top = trees[0][1][0]
        rows = counted(top.rows or 0, "row")
        users = list(dict.fromkeys(where(action.place) or action.name for action, _ in trees))
        named = ", ".join(users[:4]) + (" and others" if len(users) > 4 else "")
        is_one_frame = len({tree[0].identity for _, tree in trees}) == 1
        yield Advice(
            "recomputed",
            "A DataFrame that is computed again",
            top.place,
            sum(costs[:-1]),
            f"It is computed {len(trees)} times, for {named}. It has {rows}.",
            "Call `.cache()` on it, and `.unpersist()` after its last use."
            if is_one_frame
            else "Make it once and call `.cache()` on it, or use `CACHE TABLE` if it is a view.",
        )
