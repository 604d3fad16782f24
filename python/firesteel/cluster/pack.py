"""`firesteel pack`: an archive of the current Python environment, for executors."""

import json
import os
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any
from unittest import mock

from firesteel.cluster import ClusterError

# A cluster has its own Spark and no use for the embedded engine, and these are most of an environment's size.
_NOT_NEEDED = ("pyspark/jars/*", "firesteel/_native.*")


def pack(output: Path) -> None:
    """Replaces `output` only when the new archive is whole."""
    if not output.name.endswith(".tar.gz"):
        raise ClusterError(f"the archive's name must end in .tar.gz, and {output} does not")
    try:
        with tempfile.TemporaryDirectory(dir=output.parent, prefix=".firesteel-") as folder:
            draft = Path(folder, output.name)
            _pack_environment(Path(sys.prefix), draft)
            draft.replace(output)
    except OSError as error:
        raise ClusterError(f"cannot write {output}: {error}") from error


def _pack_environment(prefix: Path, output: Path) -> None:
    _refuse_editable_packages()
    if (prefix / "conda-meta").is_dir():
        _pack_conda(prefix, output)
    elif (prefix / "pyvenv.cfg").is_file():
        _pack_venv(prefix, output)
    else:
        raise ClusterError(
            f"{sys.executable} is in neither a venv nor a conda environment, so there is nothing to pack"
        )


def _refuse_editable_packages() -> None:
    """Their code lies outside the environment. Executors do not need Firesteel's own."""
    editable = {each.name for each in metadata.distributions() if _is_editable(each)} - {"firesteel"}
    if editable:
        raise ClusterError(
            f"packages that are installed as editable cannot be packed: {', '.join(sorted(editable))}. "
            "Install them without -e, or uninstall them and pass their code with --py-files."
        )


def _is_editable(package: metadata.Distribution) -> bool:
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    return bool(origin.get("dir_info", {}).get("editable"))


def _without_extras(environment: Any) -> Any:
    for pattern in (*_NOT_NEEDED, "_*firesteel*editable*", "_*editable*firesteel*"):
        environment = environment.exclude(os.path.join("*", "site-packages", pattern))
    return environment


def _pack_conda(prefix: Path, output: Path) -> None:
    import conda_pack

    try:
        environment = conda_pack.CondaEnv.from_prefix(str(prefix), ignore_editable_packages=True)
        _without_extras(environment).pack(str(output), n_threads=-1)
    except conda_pack.CondaPackException as error:
        raise ClusterError(str(error)) from error


def _pack_venv(prefix: Path, output: Path) -> None:
    import venv_pack

    try:
        # It has no option to let the editable Firesteel pass.
        with mock.patch("venv_pack.core.check_no_editable_packages"):
            environment = venv_pack.Env(str(prefix))
        _without_extras(environment).pack(str(output))
    except venv_pack.VenvPackException as error:
        raise ClusterError(str(error)) from error
