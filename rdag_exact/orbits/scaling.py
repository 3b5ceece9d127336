"""The diagonal scaling that takes the residuals of a fit to the element of least norm in their orbit.

With g = (det Σ̂)^(1/m), the rows of colour s are scaled by (g/ω_s)^(1/2). See docs/mathematics/stability.md.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from rdag_exact.algebra.held import Held

# sympy looks for perfect powers in a number before it takes a root, and may raise it to the degree of that root.
_MOST_SIMPLIFIED_BITS = 1_500


class Scaling(NamedTuple):
    """The geometric mean g of the variances, and the diagonal entry of each vertex colour."""

    mean_variance: sympy.Expr
    diagonal: list[sympy.Expr]


def least_norm_scaling(variances: Sequence[Any], determinant: sympy.Expr, size: int) -> Scaling:
    """Return the scaling for the fitted variance of each colour, and their product over all ``size`` vertices."""
    if len(set(variances)) == 1:
        return Scaling(variances[0], [sympy.S.One] * len(variances))
    values = [determinant, *variances]
    bits = max((x.p.bit_length() + x.q.bit_length() for x in values if x.is_Rational), default=0)
    if bits * size > _MOST_SIMPLIFIED_BITS:
        determinant, *variances = (Held(x) if x.is_Rational else x for x in values)
    root = determinant ** sympy.Rational(1, 2 * size)
    return Scaling(determinant ** sympy.Rational(1, size), [root * x**-sympy.S.Half for x in variances])
