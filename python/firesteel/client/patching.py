import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, NoReturn

from firesteel.client.errors import unsupported, unsupported_attribute


def _copy_of(function: FunctionType) -> Any:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return functools.update_wrapper(copy, function)


def replace_member(target: type, name: str, member: Any) -> None:
    """`help` and doctest still find PySpark's text for it."""
    stock = vars(target).get(name)
    text = stock.__doc__ if isinstance(stock, FunctionType | property) else None
    if text and isinstance(member, property):
        member = property(member.fget, member.fset, member.fdel, text)
    elif text and isinstance(member, FunctionType):
        member = _copy_of(member)  # It may serve under several names.
        member.__doc__, member.__module__ = text, target.__module__
    setattr(target, name, member)


def patch(*targets: type) -> Callable[[type], None]:
    """Puts the methods and properties of the decorated class into each of `targets`.

    PySpark makes its objects by naming their classes, so a subclass would never be used.
    """

    def apply(source: type) -> None:
        for name, member in vars(source).items():
            if isinstance(member, FunctionType | property | staticmethod | classmethod):
                for target in targets:
                    replace_member(target, name, member)

    return apply


def refused_method(feature: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise unsupported(feature)

    return refuse


def refused_attribute(feature: str) -> property:
    def refuse(self: object) -> NoReturn:
        raise unsupported_attribute(feature)

    return property(refuse)
