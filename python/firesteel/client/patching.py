from collections.abc import Callable
from types import FunctionType
from typing import NoReturn

from firesteel.client.errors import unsupported, unsupported_attribute


def patch(*targets: type) -> Callable[[type], None]:
    """Puts the methods and properties of the decorated class into each of `targets`.

    PySpark makes its objects by naming their classes, so a subclass would never be used.
    """

    def apply(source: type) -> None:
        for name, member in vars(source).items():
            if isinstance(member, FunctionType | property | staticmethod | classmethod):
                for target in targets:
                    setattr(target, name, member)

    return apply


def refused_method(feature: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise unsupported(feature)

    return refuse


def refused_attribute(feature: str) -> property:
    def refuse(self: object) -> NoReturn:
        raise unsupported_attribute(feature)

    return property(refuse)
