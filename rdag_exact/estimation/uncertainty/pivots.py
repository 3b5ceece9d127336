"""The regressions whose t and χ² statistics have their laws exactly. `docs/mathematics/intervals.md` has the proof."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from flint import arb, fmpq

from rdag_exact.algebra.accuracy import accurate
from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail, upper_quantile
from rdag_exact.errors.limits import Budget
from rdag_exact.estimation.least_squares import LeastSquares
from rdag_exact.estimation.normal_equations import blocks_by_colour
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.arithmetic import SparseRows

from .information import GroupMeans, inverse_by_blocks, quadratic_form, summed_means


class Pivot(NamedTuple):
    """Degrees of freedom, with the unbiased variance of an estimate or, for an error variance, the residual sum."""

    df: int
    square: arb


def exact_colours(graph: Numbered) -> list[int]:
    """Return the vertex colours that share no coefficient with another, and whose regressions can be ordered.

    Vertices that share coefficients are one regression. Each must have all its parents before any of its vertices.
    """
    linked = {s for group in graph.linked_groups for s in group}
    merged = {
        s: {
            i: own[0] for own in connected_components({i: graph.incoming[i].values() for i in members}) for i in own[1:]
        }
        for s, members in enumerate(graph.vertex_classes)
        if s not in linked
    }
    if _stays_acyclic(graph, {i: first for own in merged.values() for i, first in own.items()}):
        return list(merged)
    return [s for s, own in merged.items() if not own or _stays_acyclic(graph, own)]


def _stays_acyclic(graph: Numbered, merged: dict[int, int]) -> bool:
    order: TopologicalSorter[int] = TopologicalSorter()
    for i, parents in enumerate(graph.incoming):
        order.add(merged.get(i, i), *(merged.get(j, j) for j in parents))
    with suppress(CycleError):
        order.prepare()
        return True
    return False


def pivots(method: LeastSquares, groups: GroupMeans, bits: int) -> dict[tuple[str, int], Pivot]:
    """Return the pivot of each estimate that has one, by its kind and its position among those."""
    moments, exact = method.moments, set(exact_colours(method.rdag.numbered))
    if not exact or not method.is_rational:
        return {}
    blocks, scale = blocks_by_colour(method.rdag, moments, exact if len(exact) < len(method.regressions) else None)
    extra = 64
    while True:
        with working_precision(bits + extra), suppress(ZeroDivisionError):
            gram: SparseRows = [{t: arb(1)} for t in range(method.rdag.numbered.edge_colour_count)]
            for colours, rows in (block for own in blocks for block in own):
                for t, row in zip(colours, rows, strict=False):
                    gram[t] = {u: arb(x) / scale for u, x in zip(colours, row, strict=False) if x}
            inverse = inverse_by_blocks(gram, Budget(job="the inverse of the normal equations"))
            found = dict(_pivots(method, exact, groups, inverse))
            if all(pivot.square.rel_accuracy_bits() >= bits for pivot in found.values()):
                return found
        # The fit is unique, so the matrix is regular and this ends.
        extra *= 4


def _pivots(method: LeastSquares, exact: set[int], groups: GroupMeans, inverse: SparseRows) -> Iterator[Any]:
    graph, free = method.rdag.numbered, method.likelihood.n - method.moments.estimated_means
    for s in exact:
        regression, members = method.regressions[s], graph.vertex_classes[s]
        df, residual = len(members) * free - len(regression.point), arb(regression.residual)
        yield ("variances", s), Pivot(df, residual)
        for t in regression.point:
            yield ("coefficients", t), Pivot(df, residual / df * inverse[t][t])
        for k, (size, means) in enumerate(groups):
            for i in members:
                leverage = fmpq(1, size) + quadratic_form(inverse, summed_means(graph.incoming[i], means))
                yield ("intercepts", k * graph.size + i), Pivot(df, residual / df * leverage)


@lru_cache(1024)
def chi_squared_quantile(df: int, tail: fmpq, bits: int) -> arb:
    """Return the point with this upper tail."""

    def tails(point: arb, bits: int, upper: bool) -> arb:
        return chi_squared_tail(df, lambda: point, bits, upper)

    with working_precision(64):
        return upper_quantile(tails, tail, arb(df), arb(2 * df).sqrt(), bits)


@lru_cache(1024)
def t_quantile(df: int, level: fmpq, bits: int) -> arb:
    """Return the q for which |T| ≤ q has this probability."""

    def tail(point: arb, upper: bool) -> arb:
        square, a, b = point * point, fmpq(df, 2), fmpq(1, 2)
        # Both tails are incomplete beta functions, whose series is quick for an argument below 1/2.
        x, a, b = (square, b, a) if (is_lower := square < df) else (arb(df), a, b)
        found: arb = (x / (df + square)).beta_lower(a, b, regularized=1)
        return 1 - found if is_lower == upper else found

    def tails(point: arb, bits: int, upper: bool) -> arb:
        return accurate(partial(tail, point, upper), bits)

    return upper_quantile(tails, 1 - level, arb(1), arb(0.5), bits)
