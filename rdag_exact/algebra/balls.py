"""The value of a sympy expression as a ball, or exactly. An `AlgebraicRoot` is known by its ``number``."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any, cast

import sympy
from flint import arb, ctx, fmpz_poly

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import Budget

from .numbers import to_fmpq
from .precision import working_precision
from .real_algebraic import CLOSE, RealAlgebraic, precisions
from .real_roots import real_roots

_OPERATIONS: dict[type, Callable[[Any, Any], Any]] = {sympy.Add: add, sympy.Mul: mul, sympy.Pow: pow}


def to_ball(value: Any) -> arb:
    """Enclose, at the working precision, a rational or a sympy expression of algebraic numbers, logarithms and π."""
    if isinstance(value, sympy.Rational):
        return cast(arb, arb(value.p) / value.q)
    if not isinstance(value, sympy.Basic) or value.is_Number:
        return arb(to_fmpq(value))
    if hasattr(value, "number") or isinstance(value, sympy.CRootOf):
        return cast(arb, (value.number if hasattr(value, "number") else to_algebraic(value)).ball(ctx.prec))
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


def to_algebraic(value: Any, budget: Budget | None = None) -> RealAlgebraic:
    """Evaluate a rational, or an expression of real algebraic numbers with rational powers, in a number field.

    The budget is for recognising numbers that are known only by balls. Where that fails, it raises `UndecidedError`.
    """
    if not isinstance(value, sympy.Basic) or value.is_Rational:
        return RealAlgebraic.of(to_fmpq(value))
    if hasattr(value, "number"):
        return value.number if isinstance(value.number, RealAlgebraic) else value.number.exact(budget)
    if isinstance(value, sympy.CRootOf) and value.is_real:
        polynomial = fmpz_poly([int(c) for c in reversed(value.poly.all_coeffs())])
        return RealAlgebraic.of_root(real_roots(polynomial)[value.index])
    if value.is_Add or value.is_Mul:
        return reduce(_OPERATIONS[type(value)], (to_algebraic(x, budget) for x in value.args))
    if value.is_Pow and value.exp.is_Rational:
        base = to_algebraic(value.base, budget)
        if value.exp.is_Integer or base >= 0:
            return (base.radical(value.exp.q) if base and value.exp.q > 1 else base) ** int(value.exp.p)
    raise ArgumentError(f"{brief(value)} is not built from real algebraic numbers")


def sign(value: Any) -> int:
    """Return the sign of what `to_algebraic` takes. Only a number very near 0 needs exact arithmetic."""
    for bits in precisions():
        with working_precision(bits):
            ball = to_ball(value)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if bits == CLOSE:
            break
    return to_algebraic(value).compare(RealAlgebraic.of(0))
