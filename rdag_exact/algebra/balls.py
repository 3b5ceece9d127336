"""Exact real numbers as balls."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from flint import arb, ctx, fmpz_poly

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief

from .numbers import to_fmpq
from .real_roots import RealRoot, real_roots
from .root_expression import AlgebraicRoot

_OPERATIONS: dict[type, Callable[[arb, arb], arb]] = {sympy.Add: add, sympy.Mul: mul, sympy.Pow: pow}


def to_ball(value: Any) -> arb:
    """Enclose, at the working precision, a rational or a sympy expression of algebraic numbers, logarithms and π."""
    if not isinstance(value, sympy.Basic) or value.is_Number:
        return arb(to_fmpq(value))
    if isinstance(value, AlgebraicRoot):
        return value.number.ball(ctx.prec)
    if isinstance(value, sympy.CRootOf) and value.is_real:
        root: RealRoot = real_roots(fmpz_poly([int(c) for c in reversed(value.poly.all_coeffs())]))[value.index]
        return root.ball(ctx.prec)
    if value is sympy.pi:
        return arb.pi()
    if isinstance(value, sympy.log):
        (inner,) = value.args
        # Near 1, subtracting before rounding keeps the relative accuracy.
        logarithm: arb = to_ball(inner - 1).log1p() if inner.is_Rational and 2 * inner > 1 else to_ball(inner).log()
        return logarithm
    if type(value) in _OPERATIONS:
        return reduce(_OPERATIONS[type(value)], map(to_ball, value.args))
    raise ArgumentError(f"{brief(value)} may hold only real algebraic numbers, powers and logarithms")
