"""The covariance of an RDAG model, by recursion along the DAG."""

from collections.abc import Callable, Sequence
from math import comb
from typing import Any, TypeAlias

from flint import fmpz_mpoly

from rdag_exact.errors.limits import COVARIANCE_EXPONENTS, COVARIANCE_TERMS
from rdag_exact.models.numbered import Numbered

from .evaluation import Rows
from .rows import ring

Parts: TypeAlias = list[tuple[Any, Any]]

_MOST_COUNTED = 10**29


def weighted_sum(parts: Parts) -> Any:
    """Return the sum of coefficient times entry, in pairs: adding one by one would copy a growing total each time."""
    values = [coefficient * entry for coefficient, entry in parts]
    while len(values) > 1:
        values = [x + y for x, y in zip(values[::2], values[1::2], strict=False)] + values[len(values) // 2 * 2 :]
    return values[0]


def covariance_rows(
    graph: Numbered,
    variances: Sequence[Any],
    coefficients: Sequence[Any],
    combine: Callable[[Parts], Any] = weighted_sum,
) -> Rows:
    """Return Σ as sparse rows, over any ring, from ω and λ by colour. An entry without a trek is left out.

    ``combine`` makes each entry, and can watch the sizes.
    """
    rows: Rows = [{} for _ in range(graph.size)]

    for child in graph.order:
        parents = {parent: coefficients[colour] for parent, colour in graph.incoming[child].items()}
        parts: dict[int, Parts] = {}
        for parent, coefficient in parents.items():
            for other, entry in rows[parent].items():
                parts.setdefault(other, []).append((coefficient, entry))
        for other, summands in parts.items():
            rows[child][other] = rows[other][child] = combine(summands)
        own = 1, variances[graph.vertex_colour[child]]
        rows[child][child] = combine([own, *((slope, rows[child][parent]) for parent, slope in parents.items())])
    return rows


def covariance_polynomials(graph: Numbered, *, cholesky: bool = False) -> list[dict[int, fmpz_mpoly]]:
    """Return Σ as sparse rows of FLINT polynomials, whose generators are the vertex colours and then the edge colours.

    They stand for ω and λ, or with ``cholesky`` for 1/d and a, which needs a compatible colouring.
    """
    split, size = graph.vertex_colour_count, graph.vertex_colour_count + graph.edge_colour_count
    paths = _paths_from(graph)
    treks = sum(count**2 for count in paths)
    place = f"the covariance sums {f'{treks:,}' if treks < _MOST_COUNTED else 'at least 10^29'} treks"

    def check(terms: int) -> None:
        COVARIANCE_TERMS.check(terms, place)
        COVARIANCE_EXPONENTS.check(terms * size, place)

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
    total = 0

    def combine(parts: Parts) -> Any:
        nonlocal total
        check(total + sum(len(entry) for _, entry in parts))
        total += len(result := weighted_sum(parts))
        return result

    return covariance_rows(graph, variances, coefficients, combine)


def _paths_from(graph: Numbered) -> list[int]:
    paths = [0] * graph.size
    for vertex in reversed(graph.order):
        paths[vertex] = min(1 + sum(map(paths.__getitem__, graph.outgoing[vertex])), _MOST_COUNTED)
    return paths
