"""Expand a product of matrices of monomials, and compare it with the zeros and equalities of a coloured graph.

A variable is a number: vertex colours first, then edge colours. A monomial is a sorted tuple of variables.
A *pattern* is a general matrix: another matrix has it if it is zero where that is, and equal where that is equal.
"""

from collections import Counter
from collections.abc import Set
from typing import Any, NamedTuple, TypeAlias

from .reading import Allowance, Model, positions, require

MOST_TERMS = 100_000_000

Monomial: TypeAlias = tuple[int, ...]
Terms: TypeAlias = dict[Monomial, int]  # a polynomial
Matrix: TypeAlias = list[dict[int, Monomial]]


class Product(NamedTuple):
    """Two matrices, each a list of rows ``{column: monomial}``."""

    left: Matrix
    right: Matrix

    def row(self, i: int, skipped: Set[int] = frozenset(), dropped: Set[int] = frozenset()) -> dict[int, Terms]:
        """Return row ``i`` of their product, without the columns ``skipped`` and the inner indices ``dropped``."""
        row: dict[int, Terms] = {}
        for k, x in self.left[i].items():
            for j in () if k in dropped else self.right[k].keys() - skipped:
                terms, monomial = row.setdefault(j, {}), tuple(sorted(x + self.right[k][j]))
                terms[monomial] = terms.get(monomial, 0) + 1
        return row

    def entry(self, i: int, j: int) -> Terms:
        """Return one entry of their product."""
        return Counter(tuple(sorted(x + self.right[k][j])) for k, x in self.left[i].items() if j in self.right[k])


def general_matrix(model: Model, *, symmetric: bool, shift: int = 0) -> Matrix:
    """Return the general matrix of A(G,c), or of the RCON model, with ``shift`` added to each variable."""
    rows: Matrix = [{i: (shift + colour,)} for i, colour in enumerate(model.vertex_colours)]
    for tail, head, colour in model.edges:
        rows[head][tail] = (shift + len(model.vertex_colour_names) + colour,)
        if symmetric:
            rows[tail][head] = rows[head][tail]
    return rows


def dimension(model: Model) -> int:
    """Return the number of colours."""
    return len(model.vertex_colour_names) + len(model.edge_colour_names)


def concentration(model: Model) -> Product:
    """Return Ψ as a product: I·K for an RCON model, and (I − Λ)ᵀΩ⁻¹·(I − Λ) in 1/ω and −λ for an RDAG."""
    general = general_matrix(model, symmetric=not model.directed)
    if not model.directed:
        return Product([{i: ()} for i in range(len(general))], general)
    right = [row | {k: ()} for k, row in enumerate(general)]
    left: Matrix = [{} for _ in general]
    for k, row in enumerate(right):
        for i, monomial in row.items():
            left[i][k] = general[k][k] + monomial
    return Product(left, right)


def unshared_variables(model: Model) -> set[Monomial]:
    """Return the variables that belong to one vertex or edge only, and so impose nothing."""
    uses = Counter(x for row in general_matrix(model, symmetric=False) for x in row.values())
    return {x for x, count in uses.items() if count == 1}


def _reduced(terms: Terms, modulus: int) -> Terms:
    return {monomial: rest for monomial, count in terms.items() if (rest := count % modulus if modulus else count)}


def require_pattern(product: Product, model: Model, pattern: Matrix, modulus: int = 0) -> None:
    """Reject unless the product is zero off a pattern of the model and constant on each colour, as polynomials."""
    unshared = unshared_variables(model)
    values: dict[Monomial, Terms] = {}
    allowance = Allowance(MOST_TERMS)
    for i, allowed in enumerate(pattern):
        free = {j for j, x in allowed.items() if x in unshared}
        row = product.row(i, free)
        for j in (row.keys() | allowed.keys()) - free:
            terms = _reduced(row.get(j, {}), modulus)
            expected = values.setdefault(allowed[j], terms) if j in allowed else {}
            require(terms == expected, f"the identity at the entry ({i}, {j}) fails")
        allowance.spend(sum(sum(terms.values()) for terms in row.values()))


def check_pattern(
    holds: Any, entries: Any, product: Product, model: Model, *, symmetric: bool, modulus: int = 0
) -> None:
    """Reject unless the product has the model's pattern, or breaks it at the ``entries``, as ``holds`` claims."""
    require(type(holds) is bool, "the answer must be true or false")
    require(isinstance(entries, list), "the entries must be a list")
    require(len(entries) in ((0,) if holds else (1, 2)), "the entries do not fit the answer")
    pattern = general_matrix(model, symmetric=symmetric)
    if holds:
        require_pattern(product, model, pattern, modulus)
        return
    places = [positions(entry, len(pattern)) for entry in entries]
    sides = [(pattern[i].get(j), _reduced(product.entry(i, j), modulus)) for i, j in places]
    # A single entry is compared with a place off the graph, which has no colour and is zero.
    (colour, value), (other_colour, other_value), *_ = *sides, (None, {})
    require(colour == other_colour, "the model does not require these entries to be equal")
    require(value != other_value, "the entries are equal as polynomials")
