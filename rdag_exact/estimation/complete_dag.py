"""The regressions of a complete DAG with a colour for each edge, from one factorisation of the scatter matrix."""

from math import comb

from flint import fmpq

from rdag_exact.algebra.leading_minors import leading_cofactors
from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_rounding
from rdag_exact.models.numbered import Numbered

from .regressions import Regression

# Below this, FLINT solves the regressions one by one as quickly.
_FEWEST_VERTICES = 80


def nested_regressions(graph: Numbered, moments: Moments) -> list[Regression] | None:
    """Return the regression of each vertex colour, or ``None`` if they must be solved one by one."""
    if graph.size < _FEWEST_VERTICES or graph.edge_colour_count < comb(graph.size, 2) or moments.ring:
        return None
    scatter = [moments.products([i] * graph.size, graph.order) for i in graph.order]
    if (rows := leading_cofactors(scatter)) is None:
        return None
    check_rounding(moments)
    points: list[dict[int, fmpq]] = [{} for _ in graph.vertex_classes]
    residuals: list[list[fmpq]] = [[] for _ in graph.vertex_classes]
    # By Cramer's rule, each coefficient and the residual are ratios to the determinant of the parents.
    for child, (*cofactors, below, determinant) in zip(graph.order, rows, strict=True):
        s, colours = graph.vertex_colour[child], graph.incoming[child]
        points[s].update((colours[j], fmpq(-x, below)) for j, x in zip(graph.order, cofactors, strict=False))
        residuals[s].append(fmpq(determinant, below))
    return [
        Regression(dict(sorted(point.items())), {}, in_pairs(fmpq.__add__, own) / moments.scale, ())
        for point, own in zip(points, residuals, strict=True)
    ]
