from collections.abc import Callable
from types import FunctionType
from typing import Any, NoReturn

from firesteel.client.errors import unsupported, unsupported_attribute


def replace_member(target: type, name: str, member: Any) -> None:
    """`help` and doctest still find PySpark's text for it."""
    stock = vars(target).get(name)
    if isinstance(stock, FunctionType | property) and isinstance(member, FunctionType | property) and stock.__doc__:
        member.__doc__ = stock.__doc__
        if isinstance(member, FunctionType):
            member.__module__ = target.__module__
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
