"""Rewrites the table in docs/python-library.md from the compiler's tables and models."""

from collections import defaultdict
from pathlib import Path

from firesteel.loader import native
from firesteel.models import all_models

PAGE = Path(__file__).parents[1] / "docs" / "python-library.md"
MARKER = "<!-- scripts/library_page.py writes the rest of this page. -->\n"

# What the compiler itself understands.
INTRINSICS = [
    *("callable", "getattr", "isinstance", "iter", "next", "pow", "range", "reversed", "slice", "type", "zip"),
    "functools.partial",
]


def table() -> str:
    names = {*INTRINSICS, *all_models(), *(entry.name for entry in native.library_entries())}
    members = defaultdict(list)
    for name in sorted(names, key=lambda name: (name.lower(), name)):
        owner, _, member = name.rpartition(".")
        if not name.startswith(("native.", "series.", "_")) and not member.startswith("_"):
            members[owner].append(f"`{member}`")
    rows = [f"| {f'`{owner}`' if owner else 'builtins'} | {', '.join(members[owner])} |\n" for owner in sorted(members)]
    return "".join(["\n| Module or class | What compiles |\n|---|---|\n", *rows])


def current_page() -> str:
    return PAGE.read_text().partition(MARKER)[0] + MARKER + table()


if __name__ == "__main__":
    PAGE.write_text(current_page())
