import runpy
from pathlib import Path


def test_the_manual_lists_every_function():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "functions_page.py"))
    assert script["PAGE"].read_text() == script["current_page"](), "run scripts/functions_page.py"
