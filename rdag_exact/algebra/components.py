"""Connected components of a hypergraph."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")


def connected_components(members_of: Mapping[T, Iterable[Hashable]]) -> Iterator[list[T]]:
    """Yield the keys by component, where two keys are adjacent if they have a member in common."""
    holders = defaultdict(list)
    for key, members in members_of.items():
        for member in members:
            holders[member].append(key)
    seen: set[T] = set()
    for start in members_of:
        if start not in seen:
            seen.add(start)
            component = [start]
            for key in component:
                for member in members_of[key]:
                    for other in holders.pop(member, ()):
                        if other not in seen:
                            seen.add(other)
                            component.append(other)
            yield component
