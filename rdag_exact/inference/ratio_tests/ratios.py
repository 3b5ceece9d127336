"""The exact ratio of the determinants of two fits."""

import sympy

from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.root_expression import AlgebraicRoot, minimal_polynomial
from rdag_exact.estimation.fit import Fit
from rdag_exact.inference.balls import as_real


def determinant_ratio(null_fit: Fit, alternative_fit: Fit) -> sympy.Expr:
    """Return det Σ̂ over det Σ̂₀. A ratio that equals 1 is returned as the integer 1."""
    above, below = alternative_fit.determinant, null_fit.determinant
    if above.is_Rational and below.is_Rational:
        return to_sympy(to_fmpq(above) / to_fmpq(below))
    ratio = above / below
    if not ratio.has(AlgebraicRoot) and len({x for x in ratio.atoms(sympy.Pow) if not x.exp.is_Integer}) == 1:
        ratio = sympy.expand(sympy.radsimp(sympy.expand(above) / sympy.expand(below)))
    with working_precision(2048):
        if ratio.is_Rational or not as_real("ratio", ratio)().contains(1):
            return ratio
    return sympy.S.One if minimal_polynomial(ratio).all_coeffs() == [1, -1] else ratio


def statistic_of(ratio: sympy.Expr, n: int) -> sympy.Expr:
    """Return −n log R. Left to itself, sympy would test a long R for being a perfect power."""
    return -n * sympy.log(ratio, evaluate=ratio == 1)
