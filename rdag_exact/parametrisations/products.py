"""Ψ and gh as sparse products of matrices of monomials, expanded one entry or one row at a time.

A variable is a number: the vertex colours come first, then the edge colours. A monomial is a sorted tuple of variables.
In the Ψ of an RDAG model they stand for 1/ω and −λ, so that every coefficient is a count and nothing cancels.
"""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple, TypeAlias

from rdag_exact.errors.limits import STEPS
from rdag_exact.models.numbered import Numbered

from .arithmetic import Entry as Entry
from .kinds import pattern_of as pattern_of

Monomial: TypeAlias = tuple[int, ...]
Terms: TypeAlias = dict[Monomial, int]
Pattern: TypeAlias = list[dict[int, int]]


class Failure(NamedTuple):
    """An entry that ought to equal another, or to be zero if ``other`` is ``None``, and does not."""

    entry: Entry
    other: Entry | None


class Product(NamedTuple):
    """The product of two matrices, each a list of rows ``{column: monomial}``."""

    left: Sequence[dict[int, Monomial]]
    right: Sequence[dict[int, Monomial]]

    def entry(self, entry: Entry | None) -> Counter[Monomial]:
        """Return one entry; ``None`` stands for zero."""
        if entry is None:
            return Counter()
        i, j = entry
        return Counter(tuple(sorted(x + self.right[k][j])) for k, x in self.left[i].items() if j in self.right[k])

    def row(self, i: int, skipped: Set[int] = frozenset(), dropped: Set[int] = frozenset()) -> dict[int, Terms]:
        """Return row ``i`` without the columns ``skipped``, summing over the inner indices that are not ``dropped``."""
        row: dict[int, Terms] = {}
        for k, x in self.left[i].items():
            if k not in dropped:
                factor = self.right[k]
                for j in factor.keys() - skipped if skipped else factor:
                    terms, monomial = row.setdefault(j, {}), tuple(sorted(x + factor[j]))
                    terms[monomial] = terms.get(monomial, 0) + 1
        return row

    def size(self) -> int:
        """Return the number of monomials in the whole product, before like terms are collected."""
        return sum(len(self.right[k]) for row in self.left for k in row)

    def difference(self, failure: Failure, modulus: int = 0) -> tuple[Monomial, int, int]:
        """Return the simplest monomial whose coefficients in the two entries differ, and those coefficients."""
        first, second = map(self.entry, failure)
        gaps = {monomial: first[monomial] - second[monomial] for monomial in first | second}
        monomial = min(reduced(gaps, modulus), key=lambda monomial: (len(monomial), monomial[::-1]))
        return monomial, first[monomial], second[monomial]


def reduced(terms: Terms, modulus: int) -> Terms:
    """Return the terms that are not zero, modulo a prime if one is given."""
    return {monomial: rest for monomial, count in terms.items() if (rest := count % modulus if modulus else count)}


def _monomials(pattern: Pattern, shift: int = 0) -> list[dict[int, Monomial]]:
    return [{column: (variable + shift,) for column, variable in row.items()} for row in pattern]


def concentration_product(graph: Numbered, *, directed: bool) -> Product:
    """Return Ψ: as (I − Λ)ᵀΩ⁻¹ times I − Λ if ``directed``, and otherwise as I times the RCON matrix."""
    right = _monomials(pattern_of(graph, symmetric=not directed))
    if not directed:
        return Product([{vertex: ()} for vertex in range(graph.size)], right)
    left: list[dict[int, Monomial]] = [{} for _ in right]
    for k, row in enumerate(right):
        precision, row[k] = row[k], ()
        for j, coefficient in row.items():
            left[j][k] = precision + coefficient
    return Product(left, right)


def group_product(graph: Numbered) -> Product:
    """Return gh for general g and h in A(G,c). The variables of h follow those of g."""
    pattern = pattern_of(graph, symmetric=False)
    return Product(_monomials(pattern), _monomials(pattern, graph.vertex_colour_count + graph.edge_colour_count))


def first_failure(product: Product, graph: Numbered, pattern: Pattern, modulus: int = 0) -> Failure | None:
    """Return where a product breaks the zeros and equalities of a pattern of the graph, as polynomials."""
    sizes = [*map(len, graph.vertex_classes), *map(len, graph.edge_classes)]
    seen: dict[int, tuple[Entry, Terms]] = {}
    work = 0
    for i, allowed in enumerate(pattern):
        free = {j for j, variable in allowed.items() if sizes[variable] == 1}
        row = product.row(i, free)
        for j in sorted(row.keys() - allowed.keys()):
            if reduced(row[j], modulus):
                return Failure((i, j), None)
        for j, variable in allowed.items():
            if j not in free:
                terms = reduced(row.get(j, {}), modulus)
                entry, expected = seen.setdefault(variable, ((i, j), terms))
                if terms != expected:
                    return Failure(entry, (i, j))
        work += sum(sum(terms.values()) for terms in row.values())
        if work > 2 * STEPS.most:
            STEPS.check(product.size() // 2 + 1, "expanding a product of matrices")
    return None
