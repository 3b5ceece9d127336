"""Families of models with parameters. As in the paper, a parent has a larger label than its children."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from numbers import Real
from typing import Literal

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, one_of, whole_number
from rdag_exact.errors.limits import EDGES, VERTICES

from .colouring import Colour, Edge
from .directed import RDAG

__all__ = ["chain", "complete", "pattern", "random_model", "shared_parents", "star"]


def _size(name: str, value: int, edges: Callable[[int], int]) -> int:
    size = whole_number(name, value, 1)
    VERTICES.check(size)
    EDGES.check(edges(size))
    return size


def shared_parents(parents: int, children: int = 2) -> RDAG:
    """Return Example 5.5: children of one colour, each with the same parents, and one edge colour a parent."""
    children = _size("children", children, int)
    parents = _size("parents", parents, lambda size: size * children)
    lower, upper = range(1, children + 1), range(children + 1, children + parents + 1)
    vertices = dict.fromkeys(lower, "blue") | dict.fromkeys(upper, "black")
    return RDAG(vertices, {(parent, child): f"t{parent}" for parent in upper for child in lower})


def star(leaves: int, *, equal_coefficients: bool = True) -> RDAG:
    """Return one parent with children of one colour. Two leaves give the paper's running example."""
    centre = _size("leaves", leaves, int) + 1
    edges = {(centre, leaf): "red" if equal_coefficients else None for leaf in range(1, centre)}
    return RDAG(dict.fromkeys(range(1, centre), "blue") | {centre: "black"}, edges)


def chain(size: int, lags: int = 1) -> RDAG:
    """Return an autoregression: each vertex depends on the ``lags`` before it, with one edge colour a lag.

    The first ``lags`` vertices have no parents and a colour apart.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.chain(3)
    RDAG.parse('later: 1, 2; start: 3; lag1: 2 -> 1, 3 -> 2')
    """
    lags = whole_number("lags", lags, 1)
    size = _size("size", size, lambda size: max(size - lags, 0) * lags)
    vertices = {vertex: "later" if vertex + lags <= size else "start" for vertex in range(1, size + 1)}
    later = range(1, size - lags + 1)
    return RDAG(vertices, {(child + lag, child): f"lag{lag}" for child in later for lag in range(1, lags + 1)})


def complete(size: int, colouring: Literal["none", "variances", "lags"] = "none") -> RDAG:
    """Return a complete DAG: uncoloured, with equal ``"variances"``, or with one edge colour a distance too."""
    labels = range(1, _size("size", size, _pairs) + 1)
    one_of("colouring", colouring, ("none", "variances", "lags"))
    edges = {(j, i): f"lag{j - i}" if colouring == "lags" else None for i, j in combinations(labels, 2)}
    return RDAG(dict.fromkeys(labels, None if colouring == "none" else "all"), edges)


def _pairs(size: int) -> int:
    return size * (size - 1) // 2


def pattern(rows: Iterable[Sequence[Colour]]) -> RDAG:
    """Return two layers from a table with a row for each child and a column for each parent.

    An entry is the colour of that edge; ``0`` or ``None`` is no edge. Thresholds depend on such tables alone.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.pattern([["a", 0], ["b", "a"]])
    RDAG.parse('child: c1, c2; parent: p1, p2; a: p1 -> c1, p2 -> c2; b: p1 -> c2')
    """
    try:
        table = [[None if colour in {0, None} else colour for colour in _cells(row)] for row in rows]
    except TypeError:
        raise ArgumentError(f"rows must be a list of lists of colours, not {brief(rows)}") from None
    if len({len(row) for row in table}) != 1:
        raise ArgumentError(f"a pattern needs rows of one length, not of {brief([len(row) for row in table])}")
    children = [f"c{i}" for i in range(1, len(table) + 1)]
    parents = [f"p{j}" for j in range(1, len(table[0]) + 1)]
    edges = {
        (parent, child): colour
        for child, row in zip(children, table, strict=True)
        for parent, colour in zip(parents, row, strict=True)
        if colour is not None
    }
    return RDAG(dict.fromkeys(children, "child") | dict.fromkeys(parents, "parent"), edges)


def _cells(row: Sequence[Colour]) -> Sequence[Colour]:
    if isinstance(row, str):
        raise ArgumentError(f"a row must be a list of colours, not the text {brief(row)}")
    return row


def random_model(size: int, density: float, edge_colours: int, *, seed: int) -> RDAG:
    """Return a random model as in Section 6 of the paper.

    Each edge is present with probability ``density`` and takes one of ``edge_colours`` colours at random.
    The vertices get the finest colouring that is compatible.
    """
    import networkx as nx

    if not isinstance(density, Real) or not 0 <= float(density) <= 1:
        raise ArgumentError(f"density must be a probability, not {brief(density)}")
    size = _size("size", size, lambda size: round(_pairs(size) * density))
    edge_colours = whole_number("edge_colours", edge_colours, 1)
    rng = random.Random(whole_number("seed", seed))
    # networkx divides by log(1 - density), which is 0 for a density below the spacing of floats.
    chance = float(density) if 1 - float(density) < 1 else 0
    pairs = sorted(map(sorted, nx.fast_gnp_random_graph(size, chance, seed=rng).edges))
    edges: dict[Edge, Colour] = {(j + 1, i + 1): f"t{rng.randrange(edge_colours) + 1}" for i, j in pairs}
    alike, first_child = nx.utils.UnionFind(), {}
    for (_, child), colour in edges.items():
        alike.union(first_child.setdefault(colour, child), child)
    names: dict[int, str] = {}
    return RDAG({v: names.setdefault(alike[v], f"s{len(names) + 1}") for v in range(1, size + 1)}, edges)
