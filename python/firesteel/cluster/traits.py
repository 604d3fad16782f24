"""What of an interpreter decides a UDF's answer. An executor runs this module to compare its own with the driver's."""

import os
import sys

from firesteel import local_time


def traits() -> str:
    python = f"{sys.implementation.name} {sys.version_info.major}.{sys.version_info.minor}"
    return f"{python}, {local_time.zone_name()}, PYTHONHASHSEED={os.environ.get('PYTHONHASHSEED')}"


if __name__ == "__main__":
    sys.stdout.write(traits())
