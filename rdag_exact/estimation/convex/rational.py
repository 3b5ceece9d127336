"""The rational MLE of an RCON model that is a sequence of regressions with errors in Jordan algebras.

Each vertex colour B is regressed on the earlier colours by least squares, Y_B = C Y + e. The covariance W of e is the
average of the residual products over each colour inside B, and K = ∑ RᵀW⁻¹R for R = [−C I].
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mat

from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.numbers import to_sympy
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_fitted_rounding, check_rounding
from rdag_exact.data.sample import Sample
from rdag_exact.errors.limits import EXACT_BITS, OPERATIONS
from rdag_exact.estimation.normal_equations import blocks_by_colour
from rdag_exact.estimation.regressions import regression
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.arithmetic import SparseRows
from rdag_exact.parametrisations.kinds import UndirectedParametrisation, pattern_of

from .convex_method import ConvexMethod, definite_evidence
from .evidence import Witness

_JOB = "the fit of a symmetric model"


class Indefinite(Exception):
    """A slightly indefinite covariance of floats has left a W that is neither definite nor singular."""


class _Block(NamedTuple):
    """One regression: its vertices, its regressors, and the rows of C and of W."""

    members: Sequence[int]
    parents: list[int]
    coefficients: list[list[fmpq]]
    errors: list[list[fmpq]]


class Rational(ConvexMethod):
    """The fit for an ``order`` of the vertex colours from `block_order`."""

    def __init__(self, model: RCON, sample: Sample, moments: Moments, order: Sequence[int]) -> None:
        super().__init__(model, sample, moments)
        graph, step = model.numbered, {colour: k for k, colour in enumerate(order)}
        pattern, rank = pattern_of(graph, symmetric=True), [step[s] for s in graph.vertex_colour]
        edges = {(j, i): c for i, row in enumerate(pattern) for j, c in row.items() if rank[j] < rank[i]}
        rdag = RDAG(dict(enumerate(graph.vertex_colour)), edges)
        normal_equations, scale = blocks_by_colour(rdag, moments)
        self._blocks: list[_Block] = []
        self._theta = [fmpq(0)] * model.dimension
        for s in order:
            members, incoming = graph.vertex_classes[s], rdag.numbered.incoming
            slopes = regression(model.vertex_colour_keys[s], normal_equations[s], scale, moments).point
            parents = sorted({j for i in members for j in incoming[i]})
            coefficients = [[slopes.get(incoming[i].get(j, -1), fmpq(0)) for j in parents] for i in members]
            residual = fmpq_mat(
                [
                    [*(-x for x in row), *(int(i == j) for j in members)]
                    for i, row in zip(members, coefficients, strict=True)
                ]
            )
            family = [*parents, *members]
            inner = [{k: pattern[i][j] for k, j in enumerate(members) if j in pattern[i]} for i in members]
            errors = _averaged(residual * _covariance(moments, family) * residual.transpose(), inner)
            if not is_definite([{k: row[k] for k in own} for row, own in zip(errors, inner, strict=True)]):
                check_rounding(moments)
                self.stress = [fmpq(0)] * model.dimension
                _add(self.stress, _pulled_back(_null_projection(errors), residual), family, pattern)
                return
            _add(self._theta, _pulled_back(_inverse(errors, inner), residual), family, pattern)
            self._blocks.append(_Block(members, parents, coefficients, errors))
        check_fitted_rounding(moments, map(self._theta.__getitem__, graph.vertex_colour))

    def concentrations(self) -> Sequence[Any]:
        return self._theta

    def covariance(self, values: Sequence[Any]) -> SparseRows:
        rows: SparseRows = [{} for _ in self.model.vertices]
        earlier: list[int] = []
        for members, parents, coefficients, errors in self._blocks:
            within = fmpq_mat(errors)
            if parents:
                slopes = fmpq_mat(coefficients)
                across = slopes * fmpq_mat([[rows[i].get(j, 0) for j in earlier] for i in parents])
                EXACT_BITS.check(
                    len(rows) ** 2 * max(x.height_bits() for x in across.entries()), "the covariance matrix"
                )
                for i, row in zip(members, across.tolist(), strict=True):
                    for j, x in zip(earlier, row, strict=True):
                        rows[i][j] = rows[j][i] = x
                within += slopes * fmpq_mat([[rows[i][j] for j in members] for i in parents])
            for i, row in zip(members, within.tolist(), strict=True):
                rows[i].update(zip(members, row, strict=True))
            earlier += members
        return rows

    def determinant_factors(self, values: Sequence[Any]) -> list[tuple[sympy.Expr, int]]:
        return [(to_sympy(fmpq_mat(block.errors).det()), 1) for block in self._blocks]

    def witness(self) -> tuple[Witness, fmpq]:
        form = UndirectedParametrisation(self.model)
        sigma, concentration = (
            fmpq_mat([[row.get(j, 0) for j in range(len(rows))] for row in rows]).numer_denom()
            for rows in (self.covariance(self._theta), form.concentration(self._theta))
        )
        return Witness(self._theta, *sigma, definite_evidence(concentration[0])), fmpq(0)


def _covariance(moments: Moments, family: list[int]) -> fmpq_mat:
    products = moments.products([i for i in family for _ in family], family * len(family))
    OPERATIONS.check(len(family) ** 3 * max(products).bit_length() // 8, _JOB)
    covariance: fmpq_mat = fmpq_mat(len(family), len(family), products) / (moments.scale * moments.n)
    return covariance


def _averaged(matrix: fmpq_mat, pattern: list[dict[int, int]]) -> list[list[fmpq]]:
    """Project a matrix on the span of a pattern."""
    entries = defaultdict(list)
    for row, colours in zip(matrix.tolist(), pattern, strict=True):
        for j, c in colours.items():
            entries[c].append(row[j])
    means = {c: sum(own, fmpq(0)) / len(own) for c, own in entries.items()}
    return [[means.get(colours.get(j, -1), fmpq(0)) for j in range(len(pattern))] for colours in pattern]


def _inverse(matrix: list[list[fmpq]], pattern: list[dict[int, int]]) -> fmpq_mat:
    """The inverse has the pattern too, and each of its colours occurs in the first row."""
    first = fmpq_mat(matrix).solve(fmpq_mat([[int(not k)] for k in range(len(matrix))])).entries()
    values = {c: first[j] for j, c in pattern[0].items()}
    return fmpq_mat([[values.get(colours.get(j, -1), 0) for j in range(len(pattern))] for colours in pattern])


def _null_projection(matrix: list[list[fmpq]]) -> fmpq_mat:
    """Return the projection on the kernel, which is a polynomial in the matrix and so has its pattern."""
    columns, nullity = fmpq_mat(matrix).numer_denom()[0].nullspace()
    if not nullity:
        raise Indefinite
    kernel = fmpq_mat(columns.transpose().tolist()[:nullity])
    projection: fmpq_mat = kernel.transpose() * (kernel * kernel.transpose()).solve(kernel)
    return projection


def _pulled_back(matrix: fmpq_mat, residual: fmpq_mat) -> fmpq_mat:
    """Return RᵀMR. Without regressors R is I, and the long entries of M need not be reduced again."""
    return matrix if residual.nrows() == residual.ncols() else residual.transpose() * matrix * residual


def _add(theta: Any, matrix: fmpq_mat, family: list[int], pattern: list[dict[int, int]]) -> None:
    """Add to θ a matrix of L that is zero outside some vertices."""
    entries = {pattern[i][j]: (a, b) for a, i in enumerate(family) for b, j in enumerate(family) if j in pattern[i]}
    for c, place in entries.items():
        theta[c] += matrix[place]
