"""Runs the `firesteel` command, and reads what `profile` writes."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from support.apache import environment

COMMAND = [sys.executable, "-m", "firesteel"]
EXAMPLES = Path(__file__).parents[3] / "examples"
START = "from pyspark.sql import SparkSession, Window, functions as F\nspark = SparkSession.builder.getOrCreate()\n"


def firesteel(folder, *arguments, **variables):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=environment(**variables), capture_output=True, text=True, timeout=600
    )


def write_job(folder, text, start=START):
    (folder / "job.py").write_text(start + textwrap.dedent(text))
    return folder / "job.py"


def profile(folder, *arguments, exit_code=0):
    """Gives the JSON, with what was printed under "stdout"."""
    done = firesteel(folder, "profile", "--json", "-o", "out.html", *arguments)
    assert done.returncode == exit_code, done.stderr[-4000:]
    return json.loads((folder / "out.json").read_text()) | {"stdout": done.stdout}


def marked_faults(job):
    """The rule and line of each `# fault:` comment."""
    lines = enumerate(job.read_text().splitlines(), 1)
    return {(rule, number) for number, line in lines for rule in re.findall(r"# fault: ([\w-]+)", line)}


def found_faults(result):
    return {(advice["rule"], advice["place"] and advice["place"]["line"]) for advice in result["advice"]}


def operators(action, kind):
    return [operator for operator in action["operators"] if operator["kind"] == kind]
