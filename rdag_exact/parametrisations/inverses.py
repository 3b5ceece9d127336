"""The covariance of an RCON model: the inverse of its concentration matrix, as quotients of FLINT polynomials."""

from contextlib import suppress
from functools import cache
from typing import TypeAlias

from flint import fmpz_mpoly

from rdag_exact.errors.limits import COVARIANCE_TERMS, INVERSE_SIZE, MINORS_SIZE
from rdag_exact.models.numbered import Numbered

from .products import Entry, concentration_product, pattern_of
from .rows import Budget, Elimination, lowest_terms, ring, words

Quotients: TypeAlias = list[tuple[Entry, fmpz_mpoly, fmpz_mpoly]]

# Minors only ever multiply by one variable, where elimination multiplies large polynomials. But their number can double
# with each vertex, and they keep the factors that other components of the graph contribute.
_FEW_VERTICES = 10
_MOST_VERTICES = 30
_MOST_MINORS = 20_000


class _TooManyMinors(Exception):
    pass


def inverse_entries(graph: Numbered) -> dict[Entry, tuple[fmpz_mpoly, fmpz_mpoly]]:
    """Return the nonzero entries of the upper triangle in lowest terms, with the colours as generators."""
    quotients = _quotients(graph)
    COVARIANCE_TERMS.check(sum(len(top) for _, top, _ in quotients))
    return {entry: lowest_terms(top, bottom) for entry, top, bottom in quotients if not top.is_zero()}


def _quotients(graph: Numbered) -> Quotients:
    if graph.size <= _FEW_VERTICES or (graph.size <= _MOST_VERTICES and _is_connected(graph)):
        with suppress(_TooManyMinors):
            return _by_minors(graph)
    return _by_elimination(graph)


def _is_connected(graph: Numbered) -> bool:
    import networkx as nx

    return bool(nx.is_connected(nx.from_dict_of_lists(dict(enumerate(graph.outgoing)))))


def _by_minors(graph: Numbered) -> Quotients:
    context = ring(graph.vertex_colour_count + graph.edge_colour_count)
    pattern, variables, size = pattern_of(graph, symmetric=True), context.gens(), 0

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> fmpz_mpoly:
        nonlocal size
        if minor.cache_info().currsize > _MOST_MINORS:
            raise _TooManyMinors
        total = context.constant(int(not rows))
        for k, j in enumerate(columns):
            if j in pattern[rows[0]]:
                total += (-1) ** k * variables[pattern[rows[0]][j]] * minor(rows[1:], columns[:k] + columns[k + 1 :])
        MINORS_SIZE.check(size := size + len(total) * words(len(variables)))
        return total

    every = tuple(range(graph.size))
    without = [every[:i] + every[i + 1 :] for i in every]
    determinant = minor(every, every)
    return [((i, j), (-1) ** (i + j) * minor(without[i], without[j]), determinant) for i in every for j in every[i:]]


def _by_elimination(graph: Numbered) -> Quotients:
    """Reduce (Ψ | I) to diagonal form. Column j of I is keyed ``~j``."""
    size, product = graph.size, concentration_product(graph, directed=False)
    system = Elimination({i: product.row(i) | {~i: {(): 1}} for i in range(size)}, Budget())
    terms = size + product.size()
    holders: list[set[int]] = [set(row) for row in product.right]
    for pivot in sorted(range(size), key=lambda vertex: len(product.right[vertex])):
        targets = [i for i in sorted(holders[pivot]) if i != pivot and pivot in system.rows[i]]
        for target in targets:
            terms -= sum(map(len, system.rows[target].values()))
            system.clear(pivot, [target])
            terms += sum(map(len, system.rows[target].values()))
            INVERSE_SIZE.check(terms * words(graph.vertex_colour_count + graph.edge_colour_count))
        for column in system.rows[pivot]:
            if column >= 0:
                holders[column].update(targets)
    return [((i, ~j), x, row[i]) for i, row in system.rows.items() for j, x in row.items() if ~j >= i]
