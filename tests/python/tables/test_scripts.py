"""Each line of the scripts against what Spark answered to it."""

from pathlib import Path

import pytest

from support.scripts import Script, read_scripts

SCRIPTS = read_scripts(Path(__file__).with_name("scripts"))


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(spark, answers, tmp_path, name):
    script = Script(spark.newSession(), tmp_path)  # without the views and functions of other tests
    try:
        outcomes = [script.outcome(line) for line in SCRIPTS[name]]
    finally:
        script.clean_up()
    differences = []
    for number, (line, (answer, failure)) in enumerate(zip(SCRIPTS[name], outcomes, strict=True), 1):
        try:
            answers.check(f"{name} {number:02}", answer, failure)
        except AssertionError as difference:
            differences.append(f"{line}{difference}")
    assert not differences, "\n".join(differences)
