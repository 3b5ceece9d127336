"""Families of models with parameters. As in the paper, a parent has a larger label than its children."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, combinations_with_replacement, product
from math import comb
from numbers import Real
from typing import Literal

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, one_of, whole_number
from rdag_exact.errors.limits import EDGES, VERTICES

from .colouring import Colour, Edge, display_names
from .directed import RDAG
from .undirected import RCON

__all__ = [
    "autoregression",
    "chain",
    "complete",
    "copies",
    "hankel",
    "kronecker_sum",
    "pattern",
    "random_model",
    "shared_parents",
    "star",
]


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

    The first ``lags`` vertices have no parents and a colour apart, so more lags do not give a larger model, as
    they do in `autoregression`.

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


def autoregression(size: int, lags: int = 1) -> RDAG:
    """Return an autoregression that starts from rest: one variance, and the first vertices use the lags that exist.

    It is a submodel of each one with more lags, so `lrt` can test the order.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.autoregression(3, 2)
    RDAG.parse('all: 1, 2, 3; lag1: 2 -> 1, 3 -> 2; lag2: 3 -> 1')
    """
    lags = whole_number("lags", lags, 1)
    size = _size("size", size, lambda size: _pairs(size) - _pairs(max(size - lags, 0)))
    edges = {(j, i): f"lag{j - i}" for i in range(1, size) for j in range(i + 1, min(i + lags, size) + 1)}
    return RDAG(dict.fromkeys(range(1, size + 1), "all"), edges)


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


def copies(model: RDAG | RCON, number: int) -> RDAG | RCON:
    """Return disjoint copies of a model that share its colours. Each threshold n for a zero mean becomes ⌈n / number⌉.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.copies(rd.RDAG.parse("s: x, y; t: x -> y"), 2)
    RDAG.parse('s: x_1, y_1, x_2, y_2; t: x_1 -> y_1, x_2 -> y_2')
    """
    if not isinstance(model, RDAG | RCON):
        raise ArgumentError(f"model must be an RDAG or an RCON, not {type(model).__name__}")
    numbers = range(1, _size("number", number, lambda number: number * len(model.edges)) + 1)
    VERTICES.check(number * len(model.vertices))
    name, s, t = display_names(model.vertices, ()), model.vertex_colour_names, model.edge_colour_names
    vertices = {f"{name[v]}_{k}": s[colour] for k in numbers for v, colour in model.vertex_colours.items()}
    edges = {(f"{name[j]}_{k}", f"{name[i]}_{k}"): t[c] for k in numbers for (j, i), c in model.edge_colours.items()}
    return (RDAG if model.directed else RCON)(vertices, edges)


def hankel(parents: int, degree: int = 2) -> RDAG:
    """Return a child for each monomial μ of ``degree - 1`` in the parents, where x → μ has the colour μx.

    With at least two parents and a degree of at least 2, existence needs 2 samples and uniqueness ``parents``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.hankel(2)
    RDAG.parse('child: c1, c2; parent: p1, p2; t1_1: p1 -> c1; t1_2: p2 -> c1, p1 -> c2; t2_2: p2 -> c2')
    """
    parents, degree = _size("parents", parents, int), _size("degree", degree, int)
    # The first check keeps the binomial coefficient itself small.
    EDGES.check(2 ** (min(parents, degree, 64) - 1), "a Hankel model")
    EDGES.check(comb(parents + degree - 2, degree - 1) * parents * degree, "a Hankel model, times its degree")
    variables = range(1, parents + 1)
    monomials = combinations_with_replacement(variables, degree - 1)
    return pattern(["t" + "_".join(map(str, sorted((*mu, x)))) for x in variables] for mu in monomials)


def kronecker_sum(p: int, q: int, r: int, t: int) -> RDAG:
    """Return a p × q array of children regressed on AX + ZB, where the parents X are r × q, and Z p × t.

    The entries of A and B are the edge colours.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.families.kronecker_sum(1, 1, 1, 1)
    RDAG.parse('child: y1_1; parent: x1_1, z1_1; a1_1: x1_1 -> y1_1; b1_1: z1_1 -> y1_1')
    """
    p, q, r, t = whole_number("p", p, 1), whole_number("q", q, 1), whole_number("r", r), whole_number("t", t)
    VERTICES.check(p * q + r * q + p * t)
    EDGES.check(p * q * (r + t))
    children, edges = {}, dict[Edge, Colour]()
    for i, j in product(range(1, p + 1), range(1, q + 1)):
        children[child := f"y{i}_{j}"] = "child"
        edges |= {(f"x{k}_{j}", child): f"a{i}_{k}" for k in range(1, r + 1)}
        edges |= {(f"z{i}_{k}", child): f"b{k}_{j}" for k in range(1, t + 1)}
    return RDAG(children | {parent: "parent" for parent, _ in edges}, edges)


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
