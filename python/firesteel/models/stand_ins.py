"""What a snapshot shows in place of some captured objects."""

from typing import Any, NamedTuple

from firesteel.models import native

_IMMUTABLE = (str, int, float, bytes, type(None))


class Broadcast(NamedTuple):
    value: object


class Accumulator(NamedTuple):
    """One that adds up numbers."""

    number: int

    def add(self, term: Any) -> None:
        native.accumulate(self.number, term)

    def __iadd__(self, term: Any) -> Any:  # type: ignore[misc]
        native.accumulate(self.number, term)
        return self


class FunctionTable(NamedTuple):
    """A dict that has functions among its values."""

    places: dict[Any, int]
    pairs: list[tuple[Any, Any]]
    contents: list[Any]

    def __getitem__(self, key: Any) -> Any:
        return self.contents[self.places[key]]

    def __contains__(self, key: Any) -> bool:
        return key in self.places

    def __iter__(self) -> Any:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self.contents[self.places[key]] if key in self.places else default

    def keys(self) -> Any:
        return self.places.keys()

    def items(self) -> Any:
        return iter(self.pairs)

    def values(self) -> Any:
        return iter(self.contents)


class DefaultTable(NamedTuple):
    """A defaultdict, which indexing adds to. Nothing else is offered, as it would show what earlier rows added."""

    known: dict[Any, Any]
    factory: Any

    def __getitem__(self, key: Any) -> Any:
        native.require_pure()
        if key in self.known:
            return self.known[key]
        value = self.factory()
        if not isinstance(value, _IMMUTABLE):
            native.refuse("adds containers to a captured defaultdict, which outlives the row")
        return value


class Cached(NamedTuple):
    """A function behind functools.cache, on arguments that only equal their like."""

    function: Any

    def __call__(self, *args: Any) -> Any:
        native.require_pure()
        for each in args:
            if each is not None and type(each) not in (str, int):
                native.exit()
        result = self.function(*args)
        if not isinstance(result, _IMMUTABLE):
            native.refuse("caches results that may be containers, which outlive the row")
        return result
