"""Rewrites the table in docs/functions.md from the registry."""

from pathlib import Path

from firesteel.loader import native

PAGE = Path(__file__).parents[1] / "docs" / "functions.md"
MARKER = "<!-- scripts/functions_page.py writes the rest of this page. -->\n"


def row(title: str, names: list[str]) -> str:
    return f"| {title} | " + ", ".join(f"`{name}`".replace("|", r"\|") for name in names) + " |\n"


def current_page() -> str:
    rows = [row(title, names) for title, names in native.function_families()]
    return "".join([PAGE.read_text().partition(MARKER)[0], MARKER, "\n| Family | Functions |\n|---|---|\n", *rows])


if __name__ == "__main__":
    PAGE.write_text(current_page())
