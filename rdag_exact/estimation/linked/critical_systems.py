"""The critical points of Σ α log zᵀQz, from polynomial equations in one or two unknowns.

The unknowns are the shared coefficients or the ratios of the variances, whichever are fewer.
`docs/mathematics/estimation.md` proves that no critical point is lost and none is added.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import chain, product
from math import gcd, inf
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from rdag_exact.algebra.pencils import last_column_and_determinant
from rdag_exact.algebra.plane_curves import common_zeros
from rdag_exact.algebra.real_roots import real_roots
from rdag_exact.algebra.univariate import divides, interpolation
from rdag_exact.errors import LimitError, NotApplicableError
from rdag_exact.errors.limits import OPERATIONS

from .residual_forms import ReducedGroup, form_value

# Shorter numbers save little time.
_LEAST_BITS = 250


class CriticalPoints(NamedTuple):
    """One critical point for each root of ``field``: z there, up to a factor, and each residual times z[-1]²."""

    field: fmpz_poly
    z: list[fmpq_poly]
    residuals: list[fmpq_poly]


class _System(NamedTuple):
    equations: list[fmpq_mpoly]
    z: list[fmpq_mpoly]
    # No critical point is a zero of one of these.
    excluded: list[fmpq_mpoly]


def critical_points(group: ReducedGroup) -> list[CriticalPoints]:
    """Return sets of conjugate critical points that hold all the real ones."""
    if not group.shared:
        return [_with_residuals(group, fmpz_poly([0, 1]), [fmpq_poly([1])])]
    if (work := elimination_work(group)) == inf:
        raise LimitError(
            f"{group.name}: all critical points are found only for at most two shared coefficients, "
            f"or at most three variances, and these are {len(group.shared):,} and {len(group.forms):,}"
        )
    OPERATIONS.check(int(work), f"listing the critical points of {group.name}")
    forms, sizes = _dense_forms(group)
    variances, shared = len(forms), len(group.shared)
    system = (_in_coefficients if shared < variances else _in_ratios)(forms, sizes)
    found = []
    # With two unknowns, finding the second is work that a field without real roots does not need.
    wanted = real_roots if len(system.equations) == 2 else bool
    for zeros in common_zeros(_coprime(system, group.name), wanted):
        points = _with_residuals(group, zeros.field, zeros.values(system.z))
        if not any(divides(zeros.field, x) for x in [points.z[-1], *points.residuals]):
            found.append(points)
    return found


def _with_residuals(group: ReducedGroup, field: fmpz_poly, z: list[fmpq_poly]) -> CriticalPoints:
    # Over the integers, where FLINT has nothing to cancel after each step.
    common = reduce(fmpz.lcm, (x.denom() for x in z))
    integral = [(x * common).numer() for x in z]
    return CriticalPoints(field, z, [fmpq_poly(form_value(form, integral), common**2) for form in group.forms])


def _quadratic(form: fmpz_mat, z: Sequence[Any]) -> Any:
    rows: list[Any] = form.tolist()
    zero = 0 * z[0]
    return sum((x * sum(map(mul, z, row), zero) for x, row in zip(z, rows, strict=True)), zero)


def _distinct_forms(group: ReducedGroup) -> dict[tuple[tuple[int, ...], tuple[fmpz, ...]], int]:
    """Merge proportional residuals, which moves no critical point. Return each support and entries, with its α."""
    sizes: dict[Any, int] = Counter()
    for form in group.forms:
        content = reduce(fmpz.gcd, entries := list(chain(*form.rows)))
        sizes[form.support, tuple(x // content for x in entries)] += form.size
    return sizes


def _dense_forms(group: ReducedGroup) -> tuple[list[fmpz_mat], list[int]]:
    sizes, last, forms = _distinct_forms(group), len(group.shared), []
    for support, entries in sizes:
        forms.append(fmpz_mat(last + 1, last + 1))
        for (i, j), x in zip(product((*support, last), repeat=2), entries, strict=True):
            forms[-1][i, j] = x
    common = gcd(*sizes.values())
    return forms, [size // common for size in sizes.values()]


def elimination_work(group: ReducedGroup) -> float:
    """Return about the number of operations that `critical_points` takes, or infinity where it has no method."""
    shared = len(group.shared)
    # Proportional forms have one support, and this spares a large group their comparison.
    if min(shared, len({form.support for form in group.forms}) - 1) > 2:
        return inf
    variances = len(forms := _distinct_forms(group))
    if variances < 2 or min(shared, variances - 1) > 2:
        return 0 if variances < 2 else inf
    bits = max(x.bit_length() for _, entries in forms for x in entries)
    degree = 2 * variances - 1 if shared < variances else 2 * shared + 1
    # A resultant has the square of the degree, and coefficients that are longer by twice the degree.
    factor = degree**2 // 2 if shared == 1 else 4 * degree**2 if variances == 2 else 8 * degree**4
    return 800 * max(bits, _LEAST_BITS) * factor


def _in_coefficients(forms: list[fmpz_mat], sizes: list[int]) -> _System:
    """Clear the denominators of Σ α ∂ζ/ζ."""
    ring = fmpq_mpoly_ctx.get(("x", forms[0].nrows() - 1), "lex")
    z = [*ring.gens(), ring.constant(1)]
    residuals = [_quadratic(form, z) for form in forms]

    def summed(low: int, high: int) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
        if high - low == 1:
            return [sizes[low] * residuals[low].derivative(k) for k in range(ring.nvars())], residuals[low]
        (left, first), (right, second) = summed(low, (low + high) // 2), summed((low + high) // 2, high)
        return [x * second + y * first for x, y in zip(left, right, strict=True)], first * second

    return _System(summed(0, len(forms))[0], z, residuals)


def _in_ratios(forms: list[fmpz_mat], sizes: list[int]) -> _System:
    """Weight the residuals by 1, t, t′. The least weighted sum is E/D, and its derivatives are the residuals."""
    ring = fmpq_mpoly_ctx.get(("x", max(len(forms) - 1, 1)), "lex")
    if len(forms) == 1:
        # Any weight gives the same point, so one will do.
        return _System([ring.gen(0)], list(map(ring.constant, _minimiser(forms[0])[:-1])), [])
    *z, e = map(ring.from_dict, _weighted_minimiser(forms))
    d = z[-1]
    equations = [
        sum(sizes) * t * (e.derivative(k) * d - e * d.derivative(k)) - sizes[k + 1] * e * d
        for k, t in enumerate(ring.gens())
    ]
    return _System(equations, z, [e, d, *ring.gens()])


def _weighted_minimiser(forms: list[fmpz_mat]) -> list[dict[tuple[int, ...], Any]]:
    """Return `_minimiser` of the weighted sum of two or three forms, as coefficients by the powers of the weights."""
    if len(forms) == 2:
        return [{(k,): c for k, c in enumerate(p.coeffs())} for p in last_column_and_determinant(*forms)]
    # Each is a minor, so its degree in a weight is at most the size of the forms.
    count = forms[0].nrows() + 1
    basis, grid = interpolation(count), list(product(range(count), repeat=2))
    on_grid = fmpq_mat([[basis[a, i] * basis[b, j] for i, j in grid] for a, b in grid])
    sums = (forms[0] + forms[1] * (i + 1) + forms[2] * (j + 1) for i, j in grid)
    columns = (on_grid * fmpq_mat(list(map(_minimiser, sums)))).transpose().tolist()
    return [dict(zip(grid, column, strict=True)) for column in columns]


def _minimiser(form: fmpz_mat) -> list[fmpz]:
    """Return the last column of the adjugate, which minimises zᵀQz for its last entry, and then the determinant."""
    size, determinant = form.nrows(), form.det()
    column = form.solve(fmpz_mat(size, 1, [0] * (size - 1) + [determinant]))
    return [*(x.p for x in column.entries()), determinant]


def _coprime(system: _System, name: str) -> list[fmpq_mpoly]:
    """Divide two equations by their common factor, after showing that it holds no real critical point."""
    if len(system.equations) == 1:
        return system.equations
    common = fmpq_mpoly.gcd(*system.equations)
    for curve, _ in common.factor()[1]:
        if all(curve.gcd(excluded).is_constant() for excluded in system.excluded):
            # The real points are bounded, so if there are any, one of them is extreme in a direction.
            slope = curve.derivative(0) or curve.derivative(1)
            if slope.is_constant() or common_zeros([curve, slope], real_roots):
                raise NotApplicableError(
                    f"{name}: at these data the real critical points lie on a curve of complex ones, "
                    "so they cannot be listed"
                )
    return [equation / common for equation in system.equations]
