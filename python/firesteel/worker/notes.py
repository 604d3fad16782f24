"""What only a worker can tell `firesteel profile` of a UDF. Each note is a line of JSON, appended to one file."""

import hashlib
import json
import os
import time

NOTES_VARIABLE = "FIRESTEEL_PROFILE_NOTES"


class Notes:
    def __init__(self, path: str, command: bytes) -> None:
        self._path = path
        self._digest = hashlib.sha256(command).hexdigest()

    @classmethod
    def on(cls, command: bytes) -> "Notes | None":
        path = os.environ.get(NOTES_VARIABLE)
        return cls(path, command) if path and os.path.exists(path) else None

    def add(self, **facts: object) -> None:
        with open(self._path, "ab", buffering=0) as file:
            file.write(json.dumps({"digest": self._digest, "time": time.monotonic(), **facts}).encode() + b"\n")
