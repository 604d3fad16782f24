"""`firesteel submit`: spark-submit, with the plugin and a packed environment added to what the user asks for."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from firesteel.cluster import DEFAULT_ARCHIVE, ClusterError, plugin

_SWITCHES = {"--help", "-h", "--supervise", "--verbose", "-v", "--version", "--load-spark-defaults", "--usage-error"}
_PROPERTY = re.compile(r"\s*([^\s=:#!][^\s=:]*)\s*[=:]?\s*(.*?)\s*")
_ENVIRONMENT_FOLDER = "environment"
_PACKED_PYTHON = f"./{_ENVIRONMENT_FOLDER}/bin/python"


@dataclass
class CommandLine:
    """spark-submit's options, of which the last of a name counts, and then the script with its own arguments."""

    options: list[tuple[str, ...]] = field(default_factory=list)
    job: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "CommandLine":
        line, rest = cls(), list(arguments)
        while rest and rest[0].startswith("-"):
            name = rest.pop(0)
            if name in _SWITCHES:
                line.options.append((name,))
            elif name.startswith("--") and "=" in name:
                line.options.append(tuple(name.split("=", 1)))
            elif rest:
                line.options.append(("--conf" if name == "-c" else name, rest.pop(0)))
            else:
                raise ClusterError(f"{name} needs a value")
        line.job = rest
        return line

    def values(self, name: str) -> list[str]:
        return [option[-1] for option in self.options if option[0] == name]

    def take(self, name: str) -> str | None:
        values = self.values(name)
        self.options = [option for option in self.options if option[0] != name]
        return values[-1] if values else None

    def words(self) -> list[str]:
        return [*(word for option in self.options for word in option), *self.job]


def submit(arguments: Sequence[str]) -> NoReturn:
    _require_java()
    home = plugin.spark_home()
    if not (home / "bin" / "spark-submit").is_file():
        raise ClusterError(f"{home} has no bin/spark-submit. Set SPARK_HOME to Apache Spark's folder, or unset it.")
    command = [str(home / "bin" / "spark-submit"), *with_plugin(CommandLine.parse(arguments), home).words()]
    # As if this environment were activated: Spark's default interpreter is the python3 on the PATH.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    sys.stderr.flush()
    os.execve(command[0], command, {**os.environ, "SPARK_HOME": str(home), "PATH": path})


def with_plugin(line: CommandLine, home: Path) -> CommandLine:
    settings = _settings(line, home)

    def extend(option: str, key: str, item: str) -> None:
        """The option hides the setting, so it has to carry the setting's items too."""
        own = line.take(option) or settings.get(key)
        line.options.append((option, f"{own},{item}" if own else item))

    def set_default(key: str, value: str) -> None:
        if key not in settings:
            line.options.append(("--conf", f"{key}={value}"))

    def chosen(option: str, key: str, variable: str) -> str:
        return [settings.get(key, os.environ.get(variable, "")), *line.values(option)][-1]

    master = chosen("--remote", "spark.remote", "SPARK_REMOTE") or chosen("--master", "spark.master", "MASTER")
    if master.startswith("sc://"):
        line.take("--environment")
        _say("a Spark Connect server uses its own plugin and environment, so none are sent")
        return line
    has_own_python = "spark.pyspark.python" in settings
    archive = _environment(line.take("--environment"), master, has_own_python)
    if plugin.check_version(home):
        extend("--jars", "spark.jars", plugin.jar().as_uri())
    if archive is not None:
        extend("--archives", "spark.archives", f"{archive}#{_ENVIRONMENT_FOLDER}")
        set_default("spark.pyspark.python", _PACKED_PYTHON)
        if line.values("--class") and not has_own_python:  # A Connect server reads only this.
            set_default("spark.sql.execution.pyspark.python", _PACKED_PYTHON)
    is_client = chosen("--deploy-mode", "spark.submit.deployMode", "DEPLOY_MODE") != "cluster"
    names_python = has_own_python or "PYSPARK_PYTHON" in os.environ
    if is_client and "PYSPARK_DRIVER_PYTHON" not in os.environ and (archive or not names_python):
        set_default("spark.pyspark.driver.python", sys.executable)
    return line


def _environment(named: str | None, master: str, has_own_python: bool) -> str | None:
    """The URL of the archive to ship. With no `master`, the script may still choose a cluster."""
    if named is not None and "://" not in named and not os.path.isfile(named):
        raise ClusterError(f"there is no environment {named}. `firesteel pack --output {named}` makes it.")
    if master.partition("[")[0] == "local":
        if named is not None:
            _say(f"{master} runs UDFs in the driver's own environment, so {named} is not used")
        return None
    if named is None:
        if not master or has_own_python or not os.path.isfile(DEFAULT_ARCHIVE):
            return None
        _say(f"the executors get the Python environment in {DEFAULT_ARCHIVE}")
        named = DEFAULT_ARCHIVE
    return named if "://" in named else Path(named).absolute().as_uri()


def _say(note: str) -> None:
    print(f"firesteel: {note}", file=sys.stderr)


def _settings(line: CommandLine, home: Path) -> dict[str, str]:
    """Those that spark-submit would read from files and from --conf."""
    files = [Path(name) for name in line.values("--properties-file")[-1:]]
    if not files or line.values("--load-spark-defaults"):
        files.insert(0, Path(os.environ.get("SPARK_CONF_DIR", home / "conf"), "spark-defaults.conf"))
    files += map(Path, line.values("--extra-properties-file"))
    settings = {key: value for file in files if file.is_file() for key, value in _read_properties(file)}
    return settings | {key: value for key, _, value in (text.partition("=") for text in line.values("--conf"))}


def _read_properties(file: Path) -> list[tuple[str, str]]:
    text = re.sub(r"\\\r?\n[ \t]*", "", file.read_text(errors="replace"))
    entries = filter(None, map(_PROPERTY.fullmatch, text.splitlines()))
    return [(entry[1], re.sub(r"\\(.)", r"\1", entry[2])) for entry in entries]


def _require_java() -> None:
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which(os.path.join(java_home, "bin", "java") if java_home else "java"):
        where = f"JAVA_HOME, which is {java_home}, has none" if java_home else "there is no java on the PATH"
        raise ClusterError(
            f"Apache Spark needs Java 17 or later, and {where}. "
            "Install it, or use `firesteel run`, which needs no Java."
        )
