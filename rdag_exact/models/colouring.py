"""Colour classes: from a user's colour names to numbers and back."""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar

# Any hashable value may be a label or a colour.
Label: TypeAlias = Any
Colour: TypeAlias = Any
Edge: TypeAlias = tuple[Label, Label]
Vertices: TypeAlias = Mapping[Label, Colour] | Iterable[Label]
Edges: TypeAlias = Mapping[Edge, Colour] | Iterable[Edge]

T = TypeVar("T")


@dataclass(frozen=True)
class Own:
    """The key of an unnamed colour whose vertex or edge is also the name of another colour."""

    member: Hashable

    def __str__(self) -> str:
        return f"{self.member} (unnamed)"


def number_colours(members: Sequence[Any], colours: Sequence[Colour]) -> tuple[tuple[int, ...], tuple[Colour, ...]]:
    """Return each member's colour as a number, in order of first use, and the key of each number."""
    keys = dict.fromkeys(colours)
    if None in keys:
        colours = [_own_key(x, keys) if colour is None else colour for x, colour in zip(members, colours, strict=True)]
        keys = dict.fromkeys(colours)
    if len(keys) == len(colours):
        return tuple(range(len(keys))), tuple(keys)
    number = dict(zip(keys, count()))
    return tuple(map(number.__getitem__, colours)), tuple(keys)


def _own_key(member: Hashable, named: dict[Colour, None]) -> Colour:
    while member in named:
        member = Own(member)
    return member


def is_unnamed(key: Colour, members: Sequence[Any]) -> bool:
    """Whether a colour is its one member's own."""
    while isinstance(key, Own):
        key = key.member
    return len(members) == 1 and bool(key == members[0])


def display_names(
    keys: Sequence[Colour], edges: Container[Edge], edge_text: Callable[[Edge], str] = str
) -> Mapping[Colour, str]:
    """Return a distinct name for each colour. One that is keyed by an edge is written like that edge."""
    names: dict[str, Colour] = {}
    for key in keys:
        name = edge_text(key) if key in edges else str(key)
        while name in names:
            name += "'"
        names[name] = key
    return MappingProxyType(dict(zip(keys, names, strict=True)))


def sort_key(label: Label) -> tuple[int, int | str]:
    """Order labels of mixed types: integers first, the rest by their text."""
    return (0, label) if isinstance(label, int) else (1, repr(label))


def classes_of(numbers: Iterable[int], items: Iterable[T], size: int) -> tuple[tuple[T, ...], ...]:
    """Return, for each number below ``size``, the items that have it."""
    classes: list[list[T]] = [[] for _ in range(size)]
    for number, item in zip(numbers, items, strict=True):
        classes[number].append(item)
    return tuple(map(tuple, classes))
