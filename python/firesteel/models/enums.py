"""Stand-ins for a user's Enum class and its members, which show only their names and values."""

import enum
from typing import Any, NamedTuple

from firesteel.models import native


class Member(NamedTuple):
    name: str
    value: Any


class Enumeration:
    def __init__(self, original: type[enum.Enum]) -> None:
        members = original.__members__
        vars(self).update({name: Member(member.name, member.value) for name, member in members.items()})
        self._members_ = {member.value: (member.name, member.value) for member in original}
        self._complaint_ = f" is not a valid {original.__qualname__}"

    def __call__(self, value: Any) -> Member:
        if value is not None and not isinstance(value, (int, float, str)):
            native.exit()
        if value not in self._members_:
            raise ValueError(repr(value) + self._complaint_)
        name, known = self._members_[value]
        return Member(name, known)


def is_plain(value: Any) -> bool:
    """Whether it is an Enum class of ints or strings that changes nothing of how members are found and named."""
    is_enum = type(value) is enum.EnumType
    if not is_enum or enum.Flag in value.__mro__ or not value.__members__:
        return False
    own = {name for base in value.__mro__ if base.__module__ not in ("enum", "builtins") for name in vars(base)}
    changed = own & {"name", "value", "_missing_", "__init__", "__getattribute__", "__new_member__"}
    return not changed and all(type(member.value) in (int, str) for member in value)
