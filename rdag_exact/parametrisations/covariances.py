"""The symbolic covariance in FLINT: sums over treks for an RDAG model, and quotients of minors for an RCON model."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from math import comb
from typing import Any, TypeAlias

from flint import fmpz_mpoly

from rdag_exact.algebra.components import connected_components
from rdag_exact.errors.limits import EXACT_BITS, TERMS, Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.numbered import Numbered

from .arithmetic import Arithmetic, Pairs
from .kinds import parametrisation_of
from .polynomials import Elimination, lowest_terms, minors_of, ring
from .products import Entry, concentration_product, pattern_of

Quotients: TypeAlias = list[tuple[Entry, fmpz_mpoly, fmpz_mpoly]]

# Minors only ever multiply by one variable, where elimination multiplies large polynomials. But their number can double
# with each vertex, and they keep the factors that other components of the graph contribute.
_FEW_VERTICES = 10
_MOST_VERTICES = 30
_MOST_MINORS = 20_000
_MOST_COUNTED = 10**29
_JOB = "the covariance of an RCON model"


class _CountedTerms(Arithmetic):
    def __init__(self, check: Callable[[int], None]) -> None:
        self._check, self._total = check, 0

    def dot(self, pairs: Pairs) -> Any:
        self._check(self._total + sum(len(entry) for _, entry in pairs))
        self._total += len(result := super().dot(pairs))
        return result


def covariance_polynomials(model: ColouredGraph, *, cholesky: bool = False) -> list[dict[int, fmpz_mpoly]]:
    """Return Σ as sparse rows of FLINT polynomials, whose generators are the vertex colours and then the edge colours.

    They stand for ω and λ, or with ``cholesky`` for 1/d and a, which needs a compatible colouring.
    """
    graph = model.numbered
    split, size = graph.vertex_colour_count, graph.vertex_colour_count + graph.edge_colour_count
    paths = _paths_from(graph)
    treks = sum(count**2 for count in paths)
    place = f"the covariance sums {f'{treks:,}' if treks < _MOST_COUNTED else 'at least 10^29'} treks"

    def check(terms: int) -> None:
        TERMS.check(terms, place)
        EXACT_BITS.check(32 * terms * size, place)

    # Where no two edges share a colour, each directed path is a term of its own in the entry of its ends.
    check(min(sum(paths), _MOST_COUNTED) if graph.edge_colour_count == len(graph.heads) else size)
    # A vertex and its children have a covariance for each two of them.
    check(comb(max(map(len, graph.outgoing)) + 2, 2))
    generators = ring(size).gens()
    variances, coefficients = list(generators[:split]), list(generators[split:])
    if cholesky:
        children = (graph.vertex_colour[graph.heads[edges[0]]] for edges in graph.edge_classes)
        coefficients = [-a * variances[child] for a, child in zip(coefficients, children, strict=True)]
        variances = [reciprocal**2 for reciprocal in variances]
    return parametrisation_of(model).covariance([*variances, *coefficients], _CountedTerms(check))


def _paths_from(graph: Numbered) -> list[int]:
    paths = [0] * graph.size
    for vertex in reversed(graph.order):
        paths[vertex] = min(1 + sum(map(paths.__getitem__, graph.outgoing[vertex])), _MOST_COUNTED)
    return paths


class _TooManyMinors(Exception):
    pass


def inverse_entries(graph: Numbered) -> dict[Entry, tuple[fmpz_mpoly, fmpz_mpoly]]:
    """Return the nonzero entries of the upper triangle in lowest terms, with the colours as generators."""
    quotients = _quotients(graph)
    TERMS.check(sum(len(top) for _, top, _ in quotients), _JOB)
    return {entry: lowest_terms(top, bottom) for entry, top, bottom in quotients if not top.is_zero()}


def _quotients(graph: Numbered) -> Quotients:
    stars = {vertex: [vertex, *children] for vertex, children in enumerate(graph.outgoing)}
    if graph.size <= _FEW_VERTICES or len(next(connected_components(stars))) == graph.size <= _MOST_VERTICES:
        with suppress(_TooManyMinors):
            return _by_minors(graph)
    return _by_elimination(graph)


def _by_minors(graph: Numbered) -> Quotients:
    context, budget, formed = ring(graph.vertex_colour_count + graph.edge_colour_count), Budget(job=_JOB), count()
    variables = context.gens()

    def watch(minor: fmpz_mpoly) -> None:
        if next(formed) > _MOST_MINORS:
            raise _TooManyMinors
        budget.spend(3 * len(minor) * (1 + len(variables) // 8) // 2)

    rows = [{j: variables[k] for j, k in row.items()} for row in pattern_of(graph, symmetric=True)]
    minor, every = minors_of(rows, context.constant(1), watch), tuple(range(graph.size))
    without = [every[:i] + every[i + 1 :] for i in every]
    determinant = minor(every, every)
    return [((i, j), (-1) ** (i + j) * minor(without[i], without[j]), determinant) for i in every for j in every[i:]]


def _by_elimination(graph: Numbered) -> Quotients:
    """Reduce (Ψ | I) to diagonal form. Column j of I is keyed ``~j``."""
    size, product = graph.size, concentration_product(graph, directed=False)
    system = Elimination({i: product.row(i) | {~i: {(): 1}} for i in range(size)}, Budget(job=_JOB))
    terms = size + product.size()
    holders: list[set[int]] = [set(row) for row in product.right]
    for pivot in sorted(range(size), key=lambda vertex: len(product.right[vertex])):
        targets = [i for i in sorted(holders[pivot]) if i != pivot and pivot in system.rows[i]]
        for target in targets:
            terms -= sum(map(len, system.rows[target].values()))
            system.clear(pivot, [target])
            terms += sum(map(len, system.rows[target].values()))
            TERMS.check(6 * terms * (1 + (graph.vertex_colour_count + graph.edge_colour_count) // 8), _JOB)
        for column in system.rows[pivot]:
            if column >= 0:
                holders[column].update(targets)
    return [((i, ~j), x, row[i]) for i, row in system.rows.items() for j, x in row.items() if ~j >= i]
