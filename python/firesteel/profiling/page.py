"""A profile as one HTML page, with no script and nothing to fetch."""

import collections
import html
import os
import shlex
import textwrap
from collections.abc import Iterable, Iterator
from importlib import resources

from firesteel.profiling.model import Action, Advice, Place, Profile, Udf
from firesteel.profiling.words import counted, duration, size, where

_MOST_ACTIONS = 100
_MOST_OPERATORS = 400
_DEEPEST_INDENT = 24
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class _Markup(str):
    """What `_tag` has made. Every other string is escaped."""


_Content = str | None | Iterable["_Content"]


def _markup(content: _Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, _Markup) else html.escape(content)
    return "" if content is None else "".join(map(_markup, content))


def _tag(name_and_classes: str, *content: _Content, **attributes: str | None) -> _Markup:
    name, *classes = name_and_classes.split(".")
    attributes["class"] = " ".join(filter(None, classes)) or None
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items() if value is not None)
    return _Markup(f"<{name}{written}>{_markup(content)}</{name}>")


def _percent(part: float, whole: float) -> str:
    return f"{100 * min(1, part / whole) if whole > 0 else 0:.2f}%"


def _meter(part: float, whole: float) -> _Markup:
    return _tag("span.meter", _tag("span", style=f"width:{_percent(part, whole)}"))


def _prose(text: str) -> list[str]:
    """What stands between backticks is code."""
    return [_tag("code", part) if number % 2 else part for number, part in enumerate(text.split("`"))]


def _where(place: Place | None) -> _Markup:
    return _tag("span.place", where(place), title=place.file if place else None)


def _facts(facts: dict[str, str | None]) -> _Markup:
    return _tag(
        "dl.facts", (_tag("div", _tag("dt", name), _tag("dd", value)) for name, value in facts.items() if value)
    )


def _optional_size(count: int | None) -> str | None:
    return None if count is None else size(count)


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _bytes(actions: list[Action]) -> dict[str, str | None]:
    return {
        "Read": size(sum(action.bytes_read for action in actions)),
        "Skipped": _optional_size(_total(action.bytes_skipped for action in actions)),
        "Shuffled": _optional_size(_total(action.bytes_shuffled for action in actions)),
        "Spilled": size(sum(action.bytes_spilled for action in actions)),
    }


def _header(profile: Profile, title: str, anchors: dict[int, str]) -> _Markup:
    engine = "the embedded engine" if profile.engine == "embedded" else "Apache Spark"
    native = sum(udf.tier == "native" for udf in profile.udfs)
    totals = {
        "Time": duration(profile.seconds),
        "In actions": duration(sum(action.seconds for action in profile.actions)),
        "UDFs compiled": f"{native} of {len(profile.udfs)}" if profile.udfs else None,
    }
    spans = (
        _tag(
            "a",
            _tag("span", action.name) if action.seconds > 0.06 * profile.seconds else None,
            href=f"#{anchors[id(action)]}",
            style=f"left:{_percent(action.start, profile.seconds)};width:{_percent(action.seconds, profile.seconds)}",
            title=f"{action.name} {where(action.place)}: {duration(action.seconds)}",
        )
        for action in profile.actions
        if id(action) in anchors and action.seconds > 0.001 * profile.seconds
    )
    return _tag(
        "header",
        _tag("p.eyebrow", f"Firesteel profile, on {engine}"),
        _tag("h1", title, _tag("span.badge.bad", f"exit code {profile.exit_code}") if profile.exit_code else None),
        _facts(totals | _bytes(profile.actions)),
        _tag("nav.timeline", spans),
        _tag("p.axis", _tag("span", "0 s"), _tag("span", duration(profile.seconds))),
    )


def _advice(advice: Advice, profile: Profile) -> _Markup:
    if advice.rule == "lossy-type":
        cost = [_tag("span.badge.bad", "wrong results")]
    else:
        cost = [_tag("strong", duration(advice.seconds)), _meter(advice.seconds, profile.advice[0].seconds)]
    return _tag(
        "li",
        _tag("div.cost", cost),
        _tag(
            "div",
            _tag("h3", advice.title, _where(advice.place)),
            _tag("pre.line", advice.place.source) if advice.place and advice.place.source else None,
            _tag("p.finding", _prose(advice.finding)),
            _tag("p.change", _prose(advice.change)),
        ),
    )


def _notes(action: Action, index: int) -> Iterator[str]:
    operator = action.operators[index]
    if scan := operator.scan:
        yield f"{size(scan.bytes_read)} read of {size(scan.file_bytes)} in {counted(scan.files, 'file')}"
        if scan.stored_rows is not None and scan.stored_rows != operator.rows:
            yield f"{scan.stored_rows:,} rows before filters"
        if scan.files_skipped:
            yield f"{counted(scan.files_skipped, 'file')} pruned"
        if scan.row_groups:
            yield f"{scan.row_groups_read:,} of {counted(scan.row_groups, 'row group')}"
    if operator.input_rows:
        yield " and ".join(f"{rows:,}" for rows in operator.input_rows) + " rows in"
        drawn = [action.operators[each].rows for each in action.inputs(index)]
        if None not in drawn and set(drawn) != set(operator.input_rows):
            yield "the engine joined in another order"
    if operator.bytes_shuffled is not None:
        yield f"{size(operator.bytes_shuffled)} shuffled"
    if operator.bytes_spilled:
        yield f"{size(operator.bytes_spilled)} spilled"
    if (tasks := operator.tasks) and tasks.count > 1:
        median, longest = duration(tasks.median_seconds), duration(tasks.longest_seconds)
        yield f"{tasks.count:,} tasks: median {median}, longest {longest}"
    if operator.was_skipped:
        yield "left out, as nothing could see its effect"


def _guides(action: Action) -> list[list[_Markup]]:
    """The lines of the tree, left of each operator. A run of single inputs is not indented."""
    children = collections.defaultdict(list)
    for index, operator in enumerate(action.operators[:_MOST_OPERATORS]):
        children[operator.parent].append(index)
    passing: dict[int | None, list[str]] = {None: []}  # what goes on down beside an operator's inputs
    guides = []
    for index, operator in enumerate(action.operators[:_MOST_OPERATORS]):
        above, siblings = passing[operator.parent], children[operator.parent]
        branches = operator.parent is not None and index != siblings[-1]
        passing[index] = [*above, "pass"] if branches else above
        top = "" if operator.parent is None or branches else "up"
        own = [*above, "branch"] if branches else above
        node = ".".join(["node", top, "down" if children[index] else "", "side" if branches else ""])
        guides.append([_tag(f"i.{kind}") for kind in (*own[-_DEEPEST_INDENT:], node)])
    return guides


def _plan(action: Action) -> _Markup:
    longest = max(operator.seconds or 0 for operator in action.operators)
    rows = []
    for index, guides in enumerate(_guides(action)):
        operator = action.operators[index]
        seconds = operator.seconds
        label = _tag(
            "div.operator",
            _tag("b", operator.name),
            _tag("span.badge.warn", "python") if operator.runs_python else None,
            _tag("span.badge", "subquery") if operator.is_subquery else None,
            _tag("details", _tag("summary", _tag("code", operator.text[:20_000]))) if operator.text else None,
            _tag("small", " · ".join(notes)) if (notes := list(_notes(action, index))) else None,
        )
        rows.append(
            _tag(
                "tr.hot" if seconds and seconds == longest else "tr",
                _tag("td.tree", _tag("div", guides, label)),
                _tag("td", _where(operator.place)),
                _tag("td.number", "" if operator.rows is None else f"{operator.rows:,}"),
                _tag("td.number", duration(seconds) if seconds else ""),
                _tag("td.bar", _meter(seconds, longest) if seconds else None),
            )
        )
    heads = [
        _tag("th", "Operator"),
        _tag("th", "Line"),
        _tag("th.number", "Rows"),
        _tag("th.number", "Work"),
        _tag("th"),
    ]
    hidden = len(action.operators) - _MOST_OPERATORS
    return _tag(
        "div.scroll",
        _tag("table.plan", _tag("thead", _tag("tr", heads)), _tag("tbody", rows)),
        _tag("p.note", f"{hidden:,} more operators are only in the JSON.") if hidden > 0 else None,
    )


def _action(runs: list[Action], anchor: str, longest: float, is_open: bool) -> _Markup:
    """A line that ran several times shows the plan of its slowest run."""
    action = max(runs, key=lambda run: run.seconds)
    seconds = sum(run.seconds for run in runs)
    summary = _tag(
        "summary",
        _tag("div.cost", _tag("strong", duration(seconds)), _meter(seconds, longest)),
        _tag(
            "div",
            _tag(
                "h3",
                action.name,
                _where(action.place),
                _tag("span.badge", f"{len(runs):,} runs") if len(runs) > 1 else None,
                _tag("span.badge.bad", "failed") if any(run.has_failed for run in runs) else None,
            ),
            _tag("pre.line", action.place.source) if action.place and action.place.source else None,
        ),
    )
    times = {"In the engine": duration(sum(run.engine_seconds for run in runs))}
    body = (
        [_facts({**times, **_bytes(runs)}), _plan(action)] if action.operators else [_tag("p.note", "It has no plan.")]
    )
    return _tag("details.action", summary, _tag("div.body", body), id=anchor, open="" if is_open else None)


def _udf(udf: Udf) -> _Markup:
    facts = {
        "Run time": duration(udf.seconds),
        "Rows": f"{udf.rows:,}",
        "Compile time": None if udf.compile_seconds is None else duration(udf.compile_seconds),
        "Exit rows": f"{udf.exit_rows:,}" if udf.tier == "native" else None,
    }
    badge = _tag("span.badge.good" if udf.tier == "native" else "span.badge.warn", udf.tier)
    return _tag(
        "article.udf",
        _tag("h3", udf.name, badge, _where(udf.place)),
        _tag("p.finding", udf.reason) if udf.reason else None,
        _facts(facts),
        _tag("pre.source", textwrap.dedent(udf.source).rstrip()) if udf.source else None,
    )


def _section(title: str, aside: str, *content: _Content) -> _Markup:
    return _tag("section", _tag("h2", title, _tag("span", aside)), content, id=title.lower())


def render(profile: Profile, title: str) -> str:
    ranked = profile.slowest_lines()
    shown = ranked[:_MOST_ACTIONS]
    anchors = {id(run): f"action-{rank}" for rank, runs in enumerate(shown) for run in runs}
    longest = sum(run.seconds for run in shown[0]) if shown else 0
    actions = [_action(runs, anchors[id(runs[0])], longest, rank == 0) for rank, runs in enumerate(shown)]
    left_out = f"{len(ranked) - len(shown):,} quicker ones are only in the JSON." if len(ranked) > len(shown) else ""
    settings = [_tag("tr", _tag("td", key), _tag("td", value)) for key, value in sorted(profile.settings.items())]
    body = _tag(
        "main",
        _header(profile, os.path.basename(title), anchors),
        _section(
            "Advice",
            "by the time that is at stake",
            _tag("ol.advice", (_advice(advice, profile) for advice in profile.advice))
            if profile.advice
            else _tag("p.clean", "None of the known faults was found."),
        ),
        _section(
            "Actions",
            "slowest first; work is summed over threads or tasks",
            _tag("div.actions", actions) if actions else _tag("p.note", "The job ran none."),
            _tag("p.note", left_out) if left_out else None,
        ),
        _section("UDFs", "", map(_udf, sorted(profile.udfs, key=lambda udf: -udf.seconds))) if profile.udfs else None,
        _section("Run", "", _tag("pre.source", shlex.join(profile.command)), _tag("table.settings", settings)),
    )
    style = (resources.files(__package__) / "page.css").read_text()
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"{_tag('title', 'Profile of ', os.path.basename(title))}<style>{style}</style></head>"
        f"<body>{body}</body></html>\n"
    )
