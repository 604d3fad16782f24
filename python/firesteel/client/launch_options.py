"""The settings that a context starts with before the program gives any, as those of spark-submit would be."""

import os
import shlex

VARIABLE = "PYSPARK_SUBMIT_ARGS"
_SETTINGS = {
    "--master": "spark.master",
    "--name": "spark.app.name",
    "--driver-memory": "spark.driver.memory",
    "--driver-java-options": "spark.driver.extraJavaOptions",
    "--py-files": "spark.submit.pyFiles",
    "--files": "spark.files",
    "--archives": "spark.archives",
}


def from_environment() -> dict[str, str]:
    """The other options of spark-submit are about jars and clusters."""
    options = {}
    words = iter(shlex.split(os.environ.get(VARIABLE, "")))
    for word in words:
        name, _, attached = word.partition("=")
        if name in ("--conf", "-c"):
            key, _, value = (attached or next(words, "")).partition("=")
            options[key] = value
        elif name in _SETTINGS:
            options[_SETTINGS[name]] = attached or next(words, "")
    return options


def pass_on(options: dict[str, str]) -> None:
    """To the processes that this one starts."""
    words = [word for key, value in options.items() for word in ("--conf", f"{key}={value}")]
    if words:
        os.environ[VARIABLE] = f"{shlex.join(words)} {os.environ.get(VARIABLE, 'pyspark-shell')}"
