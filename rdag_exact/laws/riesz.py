"""The generalised Riesz distribution of Andersson and Klein, through Käufl's Proposition 3.1."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Formula, Report, Table
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance, whole_number
from rdag_exact.errors.limits import CELLS
from rdag_exact.models.colouring import Label
from rdag_exact.models.invariant import InvariantModel

from .matrices import (
    CholeskyParameters,
    family,
    is_positive_definite,
    over_a_field,
    regression,
    submatrix,
    symmetric_rows,
)
from .projections import cholesky_parameters, projection
from .sympy_values import exact, gamma, gamma_quotient, power

_MOST_SYMBOLS_EXPANDED = 10


class BlockLaw(NamedTuple):
    """The law of the Cholesky parameters B and C of one block, given the blocks before it.

    C is Wishart with ``degrees_of_freedom`` and ``scale``, and is independent of B and of those blocks. B is normal
    with mean ``coefficient_mean`` and covariance ``scale`` ⊗ W⁻¹, where W is the random matrix on the parents.
    """

    degrees_of_freedom: sympy.Expr
    scale: sympy.ImmutableMatrix
    coefficient_mean: sympy.ImmutableMatrix


@dataclass(frozen=True, init=False, eq=False, repr=False)
class RieszLaw(Displayed):
    """The generalised Riesz law on P(U), the matrices that are positive definite on each clique.

    Parameters
    ----------
    model : InvariantModel
        The blocks and their DAG, without generators.
    mean : matrix
        The expectation Ω. Only the entries that π keeps are read.
    shape : number, symbol or mapping
        λ, for all blocks or as ``{block: λ}``. Each must exceed (p + q − 1)/2, for p variables with q parents.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> wishart = rd.RieszLaw(rd.hypotheses.saturated(["x", "y"]), [[2, 1], [1, 2]], shape=3)
    >>> wishart.determinant_moment(1), wishart.density([[1, 0], [0, 1]])
    (5/2, 18*exp(-4)/pi)
    """

    model: InvariantModel
    mean: sympy.ImmutableMatrix
    shape: dict[Label, sympy.Expr]

    def __init__(self, model: InvariantModel, mean: Any, shape: Any) -> None:
        if instance("model", model, InvariantModel).generators:
            raise ArgumentError("a Riesz law has no symmetries: leave out the generators, or use mle_law")
        shapes = _by_block("shape", model, shape)
        for block, value in shapes.items():
            least = sympy.Rational(len(family(model, block)) - 1, 2)
            if (value - least).is_positive is False:
                raise ArgumentError(
                    f"the shape of the block {brief(block)} must exceed {least}, not {short_text(value)}"
                )
        vars(self).update(model=model, mean=projection(model, mean), shape=shapes)
        if not self.mean.free_symbols:
            self.parameters  # noqa: B018

    @cached_property
    def parameters(self) -> dict[Label, CholeskyParameters]:
        """The Cholesky parameters of the mean."""
        return cholesky_parameters(self.model, self.mean)

    @cached_property
    def by_block(self) -> dict[Label, BlockLaw]:
        """The conditional law of each block (Proposition 3.1)."""
        return {
            block: BlockLaw(2 * self.shape[block] - mean.cols, residual / (2 * self.shape[block]), mean)
            for block, (mean, residual) in self.parameters.items()
        }

    def density(self, matrix: Any) -> sympy.Expr:
        """Return the density at a matrix, on the entries that π keeps on and above the diagonal. It is 0 off P(U)."""
        rows = symmetric_rows(self.model, matrix)
        if not all(is_positive_definite(rows, family(self.model, v)) for v in self.model.blocks):
            return sympy.S.Zero
        factors, exponent = [], sympy.S.Zero
        for block in self.model.blocks:
            slope, residual = regression(self.model, rows, block)
            (true_slope, true_residual), shape, (p, q) = self.parameters[block], self.shape[block], slope.shape
            parents, error = submatrix(rows, family(self.model, block)[:q]), slope - true_slope
            exponent -= shape * (true_residual.inv() * (residual + error * parents * error.T)).trace()
            factors += [
                power(shape, p * shape) / sympy.pi ** sympy.Rational(p * (2 * q + p - 1), 4),
                *(1 / gamma(shape - sympy.Rational(q + i, 2)) for i in range(p)),
                power(_determinant(residual), shape - sympy.Rational(p + q + 1, 2)),
                power(_determinant(parents), sympy.Rational(-p, 2)),
                power(_determinant(true_residual), -shape),
            ]
        return sympy.Mul(*factors, sympy.exp(exponent))

    def determinant_moment(self, order: Any) -> sympy.Expr:
        """Return E ∏ det(C)^δ over the blocks, or ``oo``. With one δ for all, that is E det(π⁻¹(W))^δ.

        Parameters
        ----------
        order : number, symbol or mapping
            δ, for all blocks or as ``{block: δ}``.
        """
        factors = []
        for block, delta in _by_block("order", self.model, order).items():
            shape, (slope, residual) = self.shape[block], self.parameters[block]
            starts = [shape - sympy.Rational(slope.cols + i, 2) for i in range(slope.rows)]
            if (starts[-1] + delta).is_nonpositive:
                return sympy.oo
            factors += [power(_determinant(residual), delta), power(shape, -slope.rows * delta)]
            factors += [gamma_quotient(start, delta) for start in starts]
        return sympy.Mul(*factors)

    def sample(self, size: int, *, seed: int) -> NDArray[np.float64]:
        """Return ``size`` random matrices in floating point, with zeros off the graph. One seed gives one result."""
        rows = len(self.model.vertices)
        CELLS.check(whole_number("size", size, 1) * rows**2, "a sample of matrices")
        if self.mean.free_symbols or any(shape.free_symbols for shape in self.shape.values()):
            raise NotApplicableError("sampling needs numbers for the mean and the shape, not symbols")
        generator, draws = np.random.default_rng(whole_number("seed", seed)), np.zeros((size, rows, rows))
        try:
            for block in self.model.block_order:
                self._draw_block(block, draws, generator)
        except np.linalg.LinAlgError:
            raise NotApplicableError(
                f"floating point cannot sample the block {brief(block)}: a matrix is too close to singular"
            ) from None
        return draws

    def _draw_block(self, block: Label, draws: NDArray[np.float64], generator: np.random.Generator) -> None:
        law, size = self.by_block[block], len(draws)
        (p, q), root = law.coefficient_mean.shape, np.linalg.cholesky(np.array(law.scale, dtype=float))
        # Bartlett's decomposition, which allows any real degrees of freedom.
        triangle = np.tril(generator.standard_normal((size, p, p)), -1)
        squares = generator.chisquare(float(law.degrees_of_freedom) - np.arange(p), (size, p))
        triangle[:, range(p), range(p)] = np.sqrt(squares)
        factor = root @ triangle
        joint = np.array(family(self.model, block))
        parents, own = joint[:q], joint[q:]
        if q:
            # With W = LLᵀ on the parents, BL is normal with independent columns.
            lower = np.linalg.cholesky(draws[:, parents[:, None], parents])
            explained = np.array(law.coefficient_mean, dtype=float) @ lower
            explained += root @ generator.standard_normal((size, p, q))
            draws[:, own[:, None], parents] = cross = explained @ lower.mT
            draws[:, parents[:, None], own] = cross.mT
            factor = np.concatenate([factor, explained], axis=2)
        product = factor @ factor.mT
        draws[:, own[:, None], own] = (product + product.mT) / 2

    def report(self) -> Report:
        """Describe the law as plain data."""
        return Report("Generalised Riesz law", "exact", [self.table("block"), Formula("mean", self.mean)])

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.mean, self.shape

    def table(self, title: str) -> Table:
        """Return each block's sizes and shape as plain data."""
        sizes = {block: (len(own), len(self.model.parent_variables(block))) for block, own in self.model.blocks.items()}
        rows = [(str(block), p, q, self.shape[block], 2 * self.shape[block] - q) for block, (p, q) in sizes.items()]
        return Table((title, "variables", "parents", "shape λ", "Wishart degrees of freedom"), rows)


def _determinant(matrix: sympy.Matrix) -> sympy.Expr:
    if matrix.rows > 1 and len(matrix.free_symbols) > _MOST_SYMBOLS_EXPANDED:
        return sympy.Determinant(sympy.ImmutableMatrix(matrix))
    exactly = over_a_field(matrix)
    return exactly.domain.to_sympy(exactly.det())


def _by_block(name: str, model: InvariantModel, given: Any) -> dict[Label, sympy.Expr]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(model.blocks, exact(name, given))
    if given.keys() != model.blocks.keys():
        raise ArgumentError(f"{name} needs a value for each of {brief(list(model.blocks))}, not {brief(list(given))}")
    return {block: exact(name, given[block]) for block in model.blocks}
