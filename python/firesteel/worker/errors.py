from typing import Literal


class JvmError(Exception):
    """What Spark raises outside Python, when it cannot take a value that Python gave it."""

    def __init__(self, kind: Literal["Arithmetic", "IllegalArgument", "Execution"], condition: str, text: str) -> None:
        super().__init__(f"[{condition}] {text}" if condition else text)
        self.kind = kind
        self.condition = condition
        self.text = text
