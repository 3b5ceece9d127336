"""The equations of a model as sums of products of minors of Σ, and their expansion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Any, Literal, NamedTuple, TypeAlias

import sympy
from flint import fmpz_mpoly

from rdag_exact.errors.limits import EXPANDED_TERMS
from rdag_exact.models.colouring import Label
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.expressions import Converter
from rdag_exact.parametrisations.names import distinct_names, symbol
from rdag_exact.parametrisations.rows import ring

Kind: TypeAlias = Literal["independence", "edge colour", "vertex colour"]


class Minor(NamedTuple):
    """The determinant of some rows and columns of Σ. With none it is 1."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]


class Difference(NamedTuple):
    """One product of minors less another. An empty ``minus`` stands for no second term."""

    plus: tuple[Minor, ...]
    minus: tuple[Minor, ...] = ()

    @property
    def terms(self) -> int:
        """The number of terms in the expansion before like terms are collected, cut off far above any limit."""
        return sum(prod(factorial(min(len(minor.rows), 20)) for minor in side) for side in self if side)


class Condition(NamedTuple):
    """An equation, with the two vertices, or the two edges, that it is about."""

    kind: Kind
    first: int
    second: int
    difference: Difference


def _parents(graph: Numbered, vertex: int) -> tuple[int, ...]:
    return tuple(sorted(graph.incoming[vertex]))


def parent_minor(graph: Numbered, vertex: int) -> Minor:
    """Return the denominator of a vertex's regression on its parents."""
    return Minor(parents := _parents(graph, vertex), parents)


def variance_ratio(graph: Numbered, vertex: int) -> tuple[Minor, Minor]:
    """Return the variance of a vertex given its parents, as a numerator and a denominator."""
    family = tuple(sorted((vertex, *graph.incoming[vertex])))
    return Minor(family, family), parent_minor(graph, vertex)


def coefficient_ratio(graph: Numbered, edge: int) -> tuple[Minor, Minor]:
    """Return the coefficient of an edge by Cramer's rule."""
    parent, child = graph.tails[edge], graph.heads[edge]
    below = parent_minor(graph, child)
    return Minor(tuple(child if k == parent else k for k in below.rows), below.columns), below


def conditions(graph: Numbered) -> Iterator[Condition]:
    """Yield as many equations as the codimension: the equalities of colours, then the ordered Markov property."""
    for first, *others in graph.edge_classes:
        for other in others:
            equality = _equal(coefficient_ratio(graph, first), coefficient_ratio(graph, other))
            yield Condition("edge colour", first, other, equality)
    for first, *others in graph.vertex_classes:
        for other in others:
            equality = _equal(variance_ratio(graph, first), variance_ratio(graph, other))
            yield Condition("vertex colour", first, other, equality)
    for place, vertex in enumerate(graph.order):
        parents = _parents(graph, vertex)
        for other in graph.order[:place]:
            if other not in graph.incoming[vertex]:
                minor = Minor((vertex, *parents), (other, *parents))
                yield Condition("independence", vertex, other, Difference((minor,)))


def _equal(left: tuple[Minor, Minor], right: tuple[Minor, Minor]) -> Difference:
    if left[1] == right[1]:
        return Difference(left[:1], right[:1])
    return Difference(*(tuple(m for m in side if m.rows) for side in ((left[0], right[1]), (right[0], left[1]))))


class Entries:
    """The symbols for the entries of Σ, each made when it is first needed."""

    def __init__(self, vertices: Sequence[Label]) -> None:
        words = [name.replace("_", "") for vertex in vertices for name in distinct_names("", [vertex])]
        usable = all(words) and len(set(words)) == len(words)
        self._words = words if usable else [f"v{k}" for k in range(1, len(words) + 1)]

    def __call__(self, i: int, j: int) -> sympy.Symbol:
        # Sorted by name, so that the symbol does not depend on the order of the vertices.
        first, second = sorted((self._words[i], self._words[j]), key=lambda word: (len(word), word))
        return symbol(f"sigma_{first}_{second}")

    def expanded(self, difference: Difference) -> sympy.Expr:
        """Return a difference of products of minors as a polynomial."""
        EXPANDED_TERMS.check(difference.terms)
        used = sorted({k for side in difference for minor in side for k in minor.rows + minor.columns})
        place = {vertex: k for k, vertex in enumerate(used)}.__getitem__
        sides = (tuple(Minor(*(tuple(map(place, part)) for part in minor)) for minor in side) for side in difference)
        polynomial = _expansion(Difference(*sides), len(used))
        return Converter([self(i, j) for i, j in combinations_with_replacement(used, 2)]).of_polynomial(polynomial)


@lru_cache(maxsize=64)
def _expansion(difference: Difference, size: int) -> fmpz_mpoly:
    """Most equations of a model have one of a few shapes, so each shape is expanded once."""
    pairs = list(combinations_with_replacement(range(size), 2))
    context = ring(max(len(pairs), 1))
    entry = dict(zip(pairs, context.gens(), strict=False))

    @cache
    def determinant(rows: tuple[int, ...], columns: tuple[int, ...]) -> Any:
        total = context.constant(int(not rows))
        for k, j in enumerate(columns):
            cofactor = determinant(rows[1:], columns[:k] + columns[k + 1 :])
            total += (-1) ** k * entry[min(rows[0], j), max(rows[0], j)] * cofactor
        return total

    plus, minus = (prod(determinant(*minor) for minor in side) if side else 0 for side in difference)
    return context.constant(0) + plus - minus
