"""The covariance of an RDAG model, by recursion along the DAG."""

from collections.abc import Callable
from math import comb
from typing import Any

from flint import fmpz_mpoly

from rdag_exact.errors.limits import EXACT_BITS, TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.numbered import Numbered

from .arithmetic import Arithmetic, Pairs
from .kinds import parametrisation_of
from .polynomials import ring

_MOST_COUNTED = 10**29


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
