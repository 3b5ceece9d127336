"""The closed orbit of a polystable sample. `Stability` documents each part."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors.limits import EVALUATION_STEPS
from rdag_exact.estimation.fit import Fit
from rdag_exact.models.colouring import Colour
from rdag_exact.parametrisations.augmented import augmented_matrix
from rdag_exact.parametrisations.exact_values import conjugate_value
from rdag_exact.parametrisations.matrices import coloured_matrix
from rdag_exact.parametrisations.names import distinct_names, symbol

from .matrices import base_point, dense_matrix, residual_rows, scaled_step, stabiliser_element, tidy
from .scaling import Held, Scaling, least_norm_scaling


@dataclass(frozen=True, eq=False)
class ClosedOrbit:
    """The witnesses for a fit whose MLE exists."""

    fit: Fit

    @cached_property
    def scaling(self) -> Scaling:
        """The diagonal part of the minimiser."""
        return least_norm_scaling(list(self.fit.variances.values()), self.fit.determinant, len(self.fit.variables))

    @cached_property
    def minimiser(self) -> sympy.ImmutableMatrix:
        """The matrix a."""
        return scaled_step(self.fit.rdag.numbered, self.scaling.diagonal, base_point(self.fit))

    @cached_property
    def _residuals(self) -> list[list[sympy.Expr]]:
        return residual_rows(self.fit)

    @cached_property
    def least_norm_element(self) -> sympy.ImmutableMatrix:
        """The point aY."""
        rows = zip(self.fit.rdag.numbered.vertex_colour, self._residuals, strict=True)
        return dense_matrix([[_times(self.scaling.diagonal[s], x) for x in row] for s, row in rows])

    @cached_property
    def dual_vectors(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """Each colour's residual over its squared length, which is orthogonal to the rows of M′."""
        fit, vectors = self.fit, {}
        for (colour, own), members in zip(fit.by_colour.items(), fit.rdag.numbered.vertex_classes, strict=True):
            values = [x for vertex in members for x in self._residuals[vertex]]
            weight = 1 / own.residual
            vectors[colour] = sympy.ImmutableMatrix([self._conjugate(x) * weight for x in values])
        return vectors

    @cached_property
    def spaces(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """The augmented matrices."""
        return {s: augmented_matrix(self.fit.rdag, s, self.fit.sample) for s in self.fit.rdag.vertex_colour_keys}

    @cached_property
    def coordinates(self) -> sympy.ImmutableMatrix:
        """The matrix W, under a letter that starts no symbol of the data."""
        n, ring, letter = len(self._residuals[0]), self.fit.sample.moments(self.fit.variables).ring, "w"
        while ring and any(x.name.startswith(f"{letter}_") for x in ring.symbols):
            letter += "w"
        names = distinct_names(letter, self.fit.variables)
        return dense_matrix([[symbol(f"{name}_{k}") for k in range(1, n + 1)] for name in names])

    @cached_property
    def linear_forms(self) -> dict[Colour, sympy.Expr]:
        """The forms p_s."""
        rows, forms = self.coordinates.tolist(), {}
        for (colour, z), members in zip(self.dual_vectors.items(), self.fit.rdag.numbered.vertex_classes, strict=True):
            joined = [w for vertex in members for w in rows[vertex]]
            forms[colour] = sympy.Add(*map(_times, joined, z.flat()))
        return forms

    @cached_property
    def equation(self) -> sympy.Eq:
        """The equation of Lemma A.6."""
        powers = (form ** len(self.fit.rdag.vertex_classes[colour]) for colour, form in self.linear_forms.items())
        return sympy.Eq(sympy.Mul(*powers), 1, evaluate=False)

    @cached_property
    def stabiliser(self) -> sympy.ImmutableMatrix:
        """I − Λ, for the general Λ with ΛY = 0."""
        graph, family = self.fit.rdag.numbered, self.fit.coefficients.values()
        moves = [as_sympy(base) - value for base, value in zip(base_point(self.fit), family, strict=True)]
        return coloured_matrix(graph, [sympy.S.One] * graph.vertex_colour_count + moves)

    def additive_mle(self, element: Any) -> sympy.ImmutableMatrix:
        """Apply the bijection of Proposition A.3."""
        b = stabiliser_element(self.stabiliser, self.fit.free_symbols, element)
        return self._concentration(self.minimiser + b - sympy.eye(b.rows))

    def multiplicative_mle(self, element: Any) -> sympy.ImmutableMatrix:
        """Apply the bijection of Proposition B.6."""
        return self._concentration(self.minimiser * stabiliser_element(self.stabiliser, self.fit.free_symbols, element))

    def _concentration(self, factor: sympy.ImmutableMatrix) -> sympy.ImmutableMatrix:
        # A product in sympy costs about as much as twenty steps in FLINT.
        EVALUATION_STEPS.check(20 * sum((len(parents) + 1) ** 2 for parents in self.fit.rdag.numbered.incoming))
        product = factor.applyfunc(self._conjugate).T * factor / self.scaling.mean_variance
        return product.applyfunc(lambda x: _released(sympy.expand_mul(x)))

    def _conjugate(self, value: sympy.Expr) -> sympy.Expr:
        return tidy(conjugate_value(value)) if self.fit.is_complex else value


def _times(factor: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
    """Multiply by a fraction without sympy's search for roots to simplify, which has been done for the factor."""
    if not value.is_Rational or factor.is_Add:
        return factor * value
    number, rest = factor.as_coeff_Mul()
    if (number := number * value) in (0, 1) or rest == 1:
        return number * rest
    return sympy.Mul._from_args((number, *sympy.Mul.make_args(rest)))


def _released(value: sympy.Expr) -> sympy.Expr:
    """Release the held numbers that are no longer under a root."""
    under_roots = any(not power.exp.is_Integer for power in value.atoms(sympy.Pow) if power.base.has(Held))
    return value if under_roots else value.xreplace({held: held.args[0] for held in value.atoms(Held)})
