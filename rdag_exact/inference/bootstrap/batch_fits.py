"""Bounds on log det Σ̂ for a stack of samples, each an array Y with S = YYᵀ. NaN stands where floats cannot tell."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.numbered import Numbered
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.structure.jordan import is_jordan_algebra
from rdag_exact.structure.orientation import find_orientation

from .log_sums import ROUNDING, Array, eliminate, least_log_sum

_MOST_NEWTON_STEPS = 300
# The Hessian squares this ratio of a variable's variance to its conditional variance.
_MOST_INFLATION = 1e6


class BatchFit(NamedTuple):
    """``bounds(samples, tolerance, work)`` gives the rows lower and upper. It holds ``size`` floats for each sample."""

    bounds: Callable[[Array, Array, float], Array]
    size: int
    is_linked: bool = False


class _Sums:
    """Sums of entries of S, each term given as (the number of its sum, row, column)."""

    def __init__(self, terms: list[tuple[int, int, int]]) -> None:
        self.targets, self.rows, self.columns = np.array(sorted(terms)).T
        self.starts = np.flatnonzero(np.diff(self.targets, prepend=-1))

    def of(self, samples: Array) -> Array:
        if samples.shape[1] ** 2 < 30 * len(self.rows):
            return self.of_matrices(samples @ samples.mT)
        products = sum(column[:, self.rows] * column[:, self.columns] for column in np.moveaxis(samples, 2, 0))
        return np.add.reduceat(products, self.starts, axis=1)

    def of_matrices(self, matrices: Array) -> Array:
        return np.add.reduceat(matrices[:, self.rows, self.columns], self.starts, axis=1)


def batch_fit(model: ColouredGraph) -> BatchFit:
    """Choose the method for a model."""
    size = len(model.vertices)
    if isinstance(model, PathDiagram):
        if model.equivalent_rdag is None:
            return BatchFit(lambda samples, *_: np.full((2, len(samples)), np.nan), 0)
        model = model.equivalent_rdag
    if model.dimension == size * (size + 1) // 2:
        return BatchFit(lambda samples, *_: _log_determinants(samples @ samples.mT), size**2)
    if not isinstance(model, RCON):
        return _regressions(model.numbered)
    if oriented := find_orientation(model):
        return batch_fit(oriented.witness)
    pattern = pattern_of(model.numbered, symmetric=True)
    sums = _Sums([(x, i, j) for i, row in enumerate(pattern) for j, x in row.items()])
    if is_jordan_algebra(model):
        return BatchFit(partial(_by_averages, sums), size**2)
    return BatchFit(partial(_by_newton, sums), size**2 + len(sums.rows) ** 2)


def _log_determinants(matrices: Array) -> Array:
    pivots, error = eliminate(matrices, matrices.shape[-1])
    found, error = np.log(pivots).sum(axis=1), error * matrices.shape[-1]
    return np.stack([found - error, found + error])


def _filled(sums: _Sums, values: Array, size: int) -> Array:
    """Return the matrices with a value for each colour."""
    matrices = np.zeros((len(values), size, size))
    matrices[:, sums.rows, sums.columns] = values[:, sums.targets]
    return matrices


def _by_averages(sums: _Sums, samples: Array, *_: object) -> Array:
    return _log_determinants(_filled(sums, sums.of(samples) / np.bincount(sums.targets), samples.shape[1]))


def _by_newton(sums: _Sums, samples: Array, tolerance: Array, _: float) -> Array:
    """Minimise the convex tr(ΨS) − log det Ψ, starting from the optimum for the mean of all S."""
    totals, size = sums.of(samples), samples.shape[1]
    mean, on_diagonal = totals.mean(axis=0, keepdims=True), np.bincount(sums.targets, sums.rows == sums.columns)
    start = np.divide(on_diagonal, mean, out=np.zeros_like(mean), where=on_diagonal > 0)
    try:
        _newton(sums, size, mean, start, np.array([0.01]))
        return _newton(sums, size, totals, start.repeat(len(totals), axis=0), tolerance)
    except np.linalg.LinAlgError:
        return np.full((2, len(samples)), np.nan)


def _newton(sums: _Sums, size: int, totals: Array, values: Array, tolerance: Array) -> Array:
    """The function is self-concordant: damped steps keep Ψ definite, and a small decrement bounds the error."""
    bounds, active = np.full((2, len(totals)), np.nan), np.arange(len(totals))
    once = sums.rows <= sums.columns
    i, j, starts = sums.rows[once], sums.columns[once], np.flatnonzero(np.diff(sums.targets[once], prepend=-1))
    weights = np.outer(2 - (i == j), 2 - (i == j)) / 2
    for _ in range(_MOST_NEWTON_STEPS):
        sigma = np.linalg.inv(psi := _filled(sums, values[active], size))
        inflation = np.einsum("bii,bii->bi", sigma, psi).max(axis=1)
        gradient, left, right = totals[active] - sums.of_matrices(sigma), sigma[:, i], sigma[:, j]
        crossed = left[:, :, j]
        hessian = weights * (left[:, :, i] * right[:, :, j] + crossed * crossed.mT)
        if len(starts) < len(i):
            hessian = np.add.reduceat(np.add.reduceat(hessian, starts, axis=2), starts, axis=1)
        scale = np.einsum("bii->bi", hessian) ** -0.5
        hessian *= scale[:, :, None] * scale[:, None]
        step = scale * np.linalg.solve(hessian, (scale * gradient)[..., None])[..., 0]
        squared = np.abs((step * gradient).sum(axis=1))
        trusted = inflation < _MOST_INFLATION
        done = trusted & (squared < np.minimum(tolerance[active], 0.25))
        found = (values[active] * totals[active])[done].sum(axis=1) - np.linalg.slogdet(psi[done])[1] - size
        error = ROUNDING * size * inflation[done]
        bounds[:, active[done]] = found - squared[done] - error, found + error
        values[active] -= step / (1 + np.sqrt(squared) * (squared > 0.1))[:, None]
        if not len(active := active[trusted & ~done]):
            break
    return bounds


class _Colour(NamedTuple):
    """The Gram matrix of a vertex colour has its own coefficients, then those shared in its group, then the outcome."""

    alpha: int
    own: int
    shared: list[int]
    start: int


def _regressions(graph: Numbered) -> BatchFit:
    colours_into = [{t for v in members for t in graph.incoming[v].values()} for members in graph.vertex_classes]
    uses = Counter(t for own in colours_into for t in own)
    groups, terms, start, size = [], [], 0, 0
    for linked in graph.colour_components():
        shared = {t: k for k, t in enumerate({t for s in linked for t in colours_into[s] if uses[t] > 1})}
        group: list[_Colour] = []
        groups.append(group)
        for s in linked:
            order = sorted(colours_into[s], key=shared.__contains__)
            place, width = {t: k for k, t in enumerate(order)}, len(order) + 1
            for v in graph.vertex_classes[s]:
                family = [(place[t], j) for j, t in graph.incoming[v].items()] + [(width - 1, v)]
                terms += [(start + a * width + b, i, j) for a, i in family for b, j in family]
            places = [shared[t] for t in order if t in shared]
            group.append(_Colour(len(graph.vertex_classes[s]), len(order) - len(places), [*places, len(shared)], start))
            start += width**2
        size += len(linked) * (len(shared) + 1) ** 2
    bounds = partial(_by_regressions, _Sums(terms), start, groups)
    return BatchFit(bounds, start + len(terms) + size, any(len(group) > 1 for group in groups))


def _by_regressions(
    sums: _Sums, width: int, groups: Sequence[Sequence[_Colour]], samples: Array, tolerance: Array, work: float
) -> Array:
    count, linked = len(samples), sum(len(group) > 1 for group in groups)
    entries, bounds = np.zeros((count, width)), np.zeros((2, count))
    entries[:, sums.targets[sums.starts]] = sums.of(samples)
    for group in groups:
        forms = np.zeros((count, len(group), *[group[0].shared[-1] + 1] * 2))
        alphas = np.array([colour.alpha for colour in group])
        for c, (alpha, own, shared, start) in enumerate(group):
            side = own + len(shared)
            gram = entries[:, start : start + side**2].reshape(count, side, side)
            total = gram[:, -1, -1].copy()
            _, error = eliminate(gram, own)
            forms[:, c, np.array(shared)[:, None], shared] = gram[:, own:, own:] / alpha
            bounds += np.outer([-alpha, alpha], (error + ROUNDING) * total / gram[:, -1, -1])
        if len(group) > 1:
            bounds += least_log_sum(forms, alphas, tolerance / linked, work / linked)
        else:
            bounds += alphas[0] * np.log(forms[:, 0, 0, 0])
    return bounds
