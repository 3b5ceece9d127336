"""Exact sympy values that the laws share: arguments, sample sizes and gamma functions."""

from typing import Any, Literal, TypeAlias

import sympy

from rdag_exact.algebra.held import Held
from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.data.moments import mean_text
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, one_of, whole_number
from rdag_exact.errors.limits import SAMPLE_SIZE

Mean: TypeAlias = Literal["zero", "estimate"]

# Past this, sympy would write out factorials and harmonic numbers of thousands of digits.
_LARGEST_EVALUATED = 300
# sympy tries to factor whatever stands under a root.
_MOST_BITS_IN_A_ROOT = 64
_MOST_BITS_IN_A_POWER = 100_000


def exact(name: str, value: Any) -> sympy.Expr:
    """Return a number or a sympy expression, with each float as the decimal typed. Text is never evaluated."""
    if isinstance(value, sympy.Rational):
        return value
    try:
        if isinstance(value, sympy.Expr) and not value.is_Number and not value.is_Matrix:
            if value.is_number and value.is_real is not True:
                raise ArgumentError(f"{brief(value)} is not a real number")
            return value.xreplace({x: to_sympy(to_fmpq(x)) for x in value.atoms(sympy.Float)})
        return to_sympy(to_fmpq(value))
    except ArgumentError as error:
        raise ArgumentError(f"{name}: {error}") from None


def sample_size(n: int | sympy.Symbol | None) -> int | sympy.Symbol:
    """Return a checked number of observations, or a symbol for it."""
    if n is None or isinstance(n, sympy.Symbol):
        return sympy.Symbol("n") if n is None else n
    SAMPLE_SIZE.check(whole_number("n", n, 1))
    return int(n)


def lost_to(mean: str, groups: int | None = None) -> int:
    """Return the number of observations that the means cost: one for each group whose means are estimated."""
    estimated = one_of("mean", mean, ("zero", "estimate")) == "estimate"
    return int(estimated) if groups is None else whole_number("groups", groups, 1)


class CountsMeans:
    """A law that knows how many means of each variable are estimated."""

    estimated_means: int

    @property
    def mean(self) -> Mean:
        """Whether the means are estimated."""
        return "estimate" if self.estimated_means else "zero"


def means_text(lost: int) -> str:
    """Say which means cost this many observations."""
    return mean_text("estimate" if lost else "zero", lost)


def is_large(value: sympy.Expr) -> bool:
    """Whether a function of this value is better left unevaluated."""
    return bool(value.is_Number and abs(value) > _LARGEST_EVALUATED)


def gamma(value: sympy.Expr) -> sympy.Expr:
    """Return Γ(value), evaluated only where the result is short."""
    if value.is_Rational and value > 1 and not is_large(value):
        # With every argument in (0, 1], quotients cancel by themselves.
        steps = sympy.ceiling(value) - 1
        return sympy.rf(value - steps, steps) * sympy.gamma(value - steps)
    return sympy.gamma(value, evaluate=not is_large(value))


def gamma_quotient(start: sympy.Expr, step: sympy.Expr) -> sympy.Expr:
    """Return Γ(start + step)/Γ(start)."""
    if step.is_Integer and not is_large(step):
        return sympy.rf(start, step)
    return gamma(start + step) / gamma(start)


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """Return a power, evaluated only where the result is short."""
    bits = max(abs(base.p), base.q).bit_length() if base.is_Rational and exponent.is_Rational else 0
    is_long = bits > _MOST_BITS_IN_A_ROOT and (not exponent.is_Integer or bits * abs(exponent) > _MOST_BITS_IN_A_POWER)
    return (Held(base) if is_long or (base.is_number and base != 1 and is_large(exponent)) else base) ** exponent
