"""What `firesteel.report` returns."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class UdfReport:
    name: str
    tier: Literal["native", "python"]
    reason: str
    """Why the UDF runs in Python. Empty for a native one."""
    fallback_rows: int
    """How many rows native code left to Python in the last run."""

    @property
    def note(self) -> str:
        if self.tier == "python" or self.fallback_rows == 0:
            return self.reason
        return f"{self.fallback_rows:,} {'row' if self.fallback_rows == 1 else 'rows'} left to Python"


@dataclass(frozen=True, repr=False)
class Report:
    udfs: list[UdfReport]

    def __repr__(self) -> str:
        if not self.udfs:
            return "The query calls no UDF."
        rows = [("UDF", "tier", "note"), *((udf.name, udf.tier, udf.note) for udf in self.udfs)]
        width = max(len(name) for name, _, _ in rows)
        return "\n".join(f"{name:{width}}  {tier:6}  {note}".rstrip() for name, tier, note in rows)
