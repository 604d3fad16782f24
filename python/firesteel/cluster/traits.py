"""What of an interpreter decides a UDF's answer. An executor runs this module to compare its own with the driver's."""

import os
import sys
from importlib import metadata

from firesteel import local_time


def traits(takes_series: bool) -> str:
    found = {
        "python": f"{sys.implementation.name} {sys.version_info.major}.{sys.version_info.minor}",
        "zone": local_time.zone_name(),
        "hash seed": os.environ.get("PYTHONHASHSEED"),
    }
    for library in ("numpy", "pandas") if takes_series else ():
        if installed := next(iter(metadata.distributions(name=library)), None):
            found[library] = installed.version
    return "".join(f"trait {name}={value}\n" for name, value in found.items())


if __name__ == "__main__":
    sys.stdout.write(traits(takes_series=True))
