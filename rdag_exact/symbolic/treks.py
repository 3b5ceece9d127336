"""The covariance of an RDAG model, by recursion along the DAG."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flint import fmpz_mpoly

from rdag_exact.errors.limits import Limit
from rdag_exact.models.numbered import Numbered

from .rows import ring

COVARIANCE_TERMS = Limit(1_000_000, "the number of terms in the expanded covariance")
COVARIANCE_EXPONENTS = Limit(100_000_000, "the number of terms in the expanded covariance times the number of colours")

Rows = list[dict[int, Any]]


def covariance_rows(
    graph: Numbered,
    variances: Sequence[Any],
    coefficients: Sequence[Any],
    before: Callable[[list[Any]], None] | None = None,
) -> Rows:
    """Return Σ as sparse rows, over any ring, from ω and λ by colour. An entry without a trek is left out.

    ``before`` is shown the entries that each new entry is about to be made from.
    """
    rows: Rows = [{} for _ in range(graph.size)]

    def combined(parts: list[tuple[Any, Any]]) -> Any:
        if before:
            before([entry for _, entry in parts])
        return _balanced_sum([coefficient * entry for coefficient, entry in parts])

    for child in graph.order:
        parents = {parent: coefficients[colour] for parent, colour in graph.incoming[child].items()}
        parts: dict[int, list[tuple[Any, Any]]] = {}
        for parent, coefficient in parents.items():
            for other, entry in rows[parent].items():
                parts.setdefault(other, []).append((coefficient, entry))
        for other, summands in parts.items():
            rows[child][other] = rows[other][child] = combined(summands)
        own = 1, variances[graph.vertex_colour[child]]
        rows[child][child] = combined([own, *((slope, rows[child][parent]) for parent, slope in parents.items())])
    return rows


def _balanced_sum(values: list[Any]) -> Any:
    """Adding polynomials one by one would copy the growing total each time."""
    while len(values) > 1:
        values = [x + y for x, y in zip(values[::2], values[1::2], strict=False)] + values[len(values) // 2 * 2 :]
    return values[0]


def covariance_polynomials(graph: Numbered, *, cholesky: bool = False) -> list[dict[int, fmpz_mpoly]]:
    """Return Σ as sparse rows of FLINT polynomials, whose generators are the vertex colours and then the edge colours.

    They stand for ω and λ, or with ``cholesky`` for 1/d and a, which needs a compatible colouring.
    """
    split, size = graph.vertex_colour_count, graph.vertex_colour_count + graph.edge_colour_count
    _check(size, size)
    if graph.edge_colour_count == len(graph.heads):
        _check(sum(_least_terms(graph)), size, "counting directed paths alone")
    generators = ring(size).gens()
    variances, coefficients = list(generators[:split]), list(generators[split:])
    if cholesky:
        children = (graph.vertex_colour[graph.heads[edges[0]]] for edges in graph.edge_classes)
        coefficients = [-a * variances[child] for a, child in zip(coefficients, children, strict=True)]
        variances = [reciprocal**2 for reciprocal in variances]
    total = 0

    def before(entries: list[fmpz_mpoly]) -> None:
        nonlocal total
        total += sum(map(len, entries))
        _check(total, size, "counting only its first entries")

    return covariance_rows(graph, variances, coefficients, before)


def _least_terms(graph: Numbered) -> Iterator[int]:
    """Where no two edges share a colour, each directed path is a term of its own in the entry of its ends."""
    paths = [0] * graph.size
    for vertex in graph.order:
        paths[vertex] = min(1 + sum(map(paths.__getitem__, graph.incoming[vertex])), 10**29)
        yield paths[vertex]


def _check(terms: int, variables: int, place: str = "") -> None:
    COVARIANCE_TERMS.check(terms, place)
    COVARIANCE_EXPONENTS.check(terms * variables, place)
