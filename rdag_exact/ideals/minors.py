"""The equations of a model as sums of products of minors of Σ, and their expansion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse, product
from math import factorial, prod
from typing import Literal, NamedTuple, TypeAlias

import sympy
from flint import fmpz_mpoly

from rdag_exact.errors.limits import TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Label
from rdag_exact.parametrisations.expressions import Converter
from rdag_exact.parametrisations.names import distinct_names, symbol
from rdag_exact.parametrisations.polynomials import Powers, minors_of, ring, terms_of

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


class Regressors:
    """The regression of each vertex on its parents or, in an RCON model, on its neighbours."""

    def __init__(self, model: ColouredGraph) -> None:
        self.graph, self.directed = model.numbered, model.directed
        around = self.graph.incoming if self.directed else map(dict.__or__, self.graph.incoming, self.graph.outgoing)
        self.given = [tuple(sorted(others)) for others in around]

    def _principal(self, vertices: Iterable[int]) -> Minor:
        return Minor(rows := tuple(sorted(vertices)), rows)

    def vertex_ratio(self, vertex: int) -> tuple[Minor, Minor]:
        """Return ω, the variance of a vertex given its regressors, or δ = 1/ω, as a numerator and a denominator."""
        family, others = self._principal((vertex, *self.given[vertex])), self._principal(self.given[vertex])
        return (family, others) if self.directed else (others, family)

    def edge_ratio(self, edge: int) -> tuple[Minor, Minor]:
        """Return λ, the coefficient of an edge by Cramer's rule, or −ρ = λδ."""
        tail, head = self.graph.tails[edge], self.graph.heads[edge]
        given = self.given[head]
        return Minor(tuple(head if k == tail else k for k in given), given), self.vertex_ratio(head)[1]

    def conditions(self) -> Iterator[Condition]:
        """Yield as many equations as the codimension: the equalities of colours, then a Markov property."""
        for first, *others in self.graph.edge_classes:
            for other in others:
                yield Condition("edge colour", first, other, _equal(*map(self.edge_ratio, (first, other))))
        for first, *others in self.graph.vertex_classes:
            for other in others:
                yield Condition("vertex colour", first, other, _equal(*map(self.vertex_ratio, (first, other))))
        for place, vertex in enumerate(self.graph.order):
            given = self.given[vertex]
            for other in filterfalse(set(given).__contains__, self.graph.order[:place]):
                yield Condition("independence", vertex, other, Difference((Minor((vertex, *given), (other, *given)),)))

    def denominators(self) -> Iterator[Minor]:
        """Yield principal minors away from whose zeros the equations give the vanishing ideal."""
        for vertex in self.graph.order:
            yield self._principal(self.given[vertex])
            if not self.directed:
                yield self._principal((vertex, *self.given[vertex]))
                yield self._principal({*range(vertex + 1), *self.given[vertex]})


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
        self._known = set(self._words)
        self._symbols: dict[tuple[int, int], sympy.Symbol] = {}

    def __call__(self, i: int, j: int) -> sympy.Symbol:
        if (i, j) not in self._symbols:
            self._symbols[i, j] = self._named(i, j)
        return self._symbols[i, j]

    def _named(self, i: int, j: int) -> sympy.Symbol:
        # Sorted by name, so that the symbol does not depend on the order of the vertices.
        first, second = sorted((self._words[i], self._words[j]), key=lambda word: (len(word), word))
        text = first + second
        readings = ({text[:k], text[k:]} for k in range(1, len(text)))
        ambiguous = any(reading <= self._known and reading != {first, second} for reading in readings)
        return symbol(f"sigma_{first}_{second}", ambiguous=ambiguous)

    def expanded(self, difference: Difference) -> sympy.Expr:
        """Return a difference of products of minors as a polynomial."""
        TERMS.check(difference.terms, "the expanded equation")
        used = list(dict.fromkeys(k for side in difference for minor in side for k in minor.columns + minor.rows))
        place = {vertex: k for k, vertex in enumerate(used)}.__getitem__
        sides = (tuple(Minor(*(tuple(map(place, part)) for part in minor)) for minor in side) for side in difference)
        entries, terms = _expansion(Difference(*sides))
        return Converter([self(used[i], used[j]) for i, j in entries]).of_powers(terms)


@lru_cache(maxsize=64)
def _expansion(difference: Difference) -> tuple[list[tuple[int, int]], tuple[tuple[Powers, int], ...]]:
    """Return the entries of Σ that occur, and the terms in them. Most equations have one of a few shapes."""
    pairs = {pair for side in difference for minor in side for pair in product(*minor)}
    entries = sorted({(min(pair), max(pair)) for pair in pairs})
    context = ring(max(len(entries), 1))
    rows: dict[int, dict[int, fmpz_mpoly]] = defaultdict(dict)
    for (i, j), variable in zip(entries, context.gens(), strict=False):
        rows[i][j] = rows[j][i] = variable
    determinant = minors_of([rows[i] for i in range(len(rows))], context.constant(1))
    plus, minus = (prod(determinant(*minor) for minor in side) if side else 0 for side in difference)
    return entries, terms_of(context.constant(0) + plus - minus)
