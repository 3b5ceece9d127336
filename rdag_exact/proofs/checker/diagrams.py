"""What the checks of claims about path diagrams share."""

from typing import Any

from .reading import Model, characteristic, require


def word_prime(text: Any) -> int:
    """Return a prime that fits a machine word."""
    prime = characteristic(text)
    require(0 < prime < 2**64, "expected a prime below 2^64")
    return prime


def ancestors(model: Model) -> list[set[int]]:
    """Return for each vertex those with a directed path to it, itself included."""
    parents: list[set[int]] = [set() for _ in model.labels]
    for tail, head, _ in model.edges:
        parents[head].add(tail)
    found = [{vertex} for vertex in range(len(parents))]
    for own in found:
        pending = list(own)
        while pending:
            pending += (new := parents[pending.pop()] - own)
            own |= new
    return found
