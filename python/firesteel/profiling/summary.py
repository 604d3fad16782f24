"""The few lines that `firesteel profile` prints."""

import re
import textwrap

from rich.console import Console
from rich.text import Text

from firesteel.profiling.model import Place, Profile
from firesteel.profiling.words import counted, duration, where

_MOST_ACTIONS = 5
_MOST_ADVICE = 10


def _text(text: str, style: str = "") -> Text:
    """A name from the job's data must not steer the terminal."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), style)


def _entry(cost: str, place: Place | None, title: Text) -> Text:
    return Text.assemble(f"  {cost:>7}  ", _text(where(place), "cyan"), "  " if place else "", title)


def print_summary(profile: Profile, console: Console) -> None:
    in_actions = sum(action.seconds for action in profile.actions)
    heading = (
        f"{duration(profile.seconds)}, of which {duration(in_actions)} in {counted(len(profile.actions), 'action')}"
    )
    console.print(Text.assemble("\n", ("Profile", "bold"), f"  {heading}"))
    for runs in profile.slowest_lines()[:_MOST_ACTIONS]:
        name = runs[0].name + (f", {len(runs):,} runs" if len(runs) > 1 else "")
        console.print(_entry(duration(sum(run.seconds for run in runs)), runs[0].place, _text(name)), soft_wrap=True)

    console.print(Text("\nAdvice" if profile.advice else "\nNo advice: none of the known faults was found.", "bold"))
    shown = [each for rank, each in enumerate(profile.advice) if rank < _MOST_ADVICE or each.rule == "lossy-type"]
    for advice in shown:
        cost = duration(advice.seconds) if advice.seconds else ""
        console.print(_entry(cost, advice.place, _text(advice.title, "bold")), soft_wrap=True)
        for line in textwrap.wrap(advice.change, max(40, min(console.width, 110) - 12), break_on_hyphens=False):
            console.print(_text(" " * 11 + line), soft_wrap=True)
    if len(profile.advice) > len(shown):
        console.print(f"  and {len(profile.advice) - len(shown)} more, on the page")
