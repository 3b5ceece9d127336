"""Lower bounds on F(x) = Σ α log Q(x), a sum over positive convex quadratics Q, which prove where F is least.

`docs/mathematics/linked.md` has the lemmas. Everything is relative to one centre: x = centre + units·δ, and
q = Q(x)/Q(centre) = 1 + 2gᵀδ + δᵀAδ. Floats only guess; each bound is an inequality between integers.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz, fmpz_mat

from .reading import Allowance, integer, require

# The ends of an interval for q are marks on a nearly logarithmic scale, with this many from one power of 2 to the next.
OCTAVE = 1 << 20
_FARTHEST = 100_000 * OCTAVE
_LARGEST_ELIMINATED = 10

# The two marks of each Q.
Box: TypeAlias = Sequence[Sequence[int]]


class Form(NamedTuple):
    """Q(x) = zᵀ·rows·z, where z lists x on the ``support`` and then 1. ``size`` is α, and Q ≥ ``minimum`` > 0."""

    support: tuple[int, ...]
    rows: tuple[tuple[fmpz, ...], ...]
    size: int
    minimum: fmpq


def value_at(mark: int) -> fmpq:
    """Return the number that a mark stands for. The mark 0 is 1."""
    power, rest = divmod(mark, OCTAVE)
    return fmpq(OCTAVE + rest, OCTAVE) * fmpq(2) ** power


class Expansion:
    """The forms around a centre, rounded down to multiples of 2^-bits. The units make each diagonal entry at most 1."""

    def __init__(self, forms: Sequence[Form], centre: Sequence[fmpq], bits: int, allowance: Allowance) -> None:
        self.forms, self.bits, self._allowance, self._size = forms, bits, allowance, len(centre)
        numerators, denominator = fmpq_mat(1, len(centre), centre).numer_denom()
        matrices, points = [], []
        powers: dict[int, int] = {}
        self.residuals: list[fmpq] = []
        for form in forms:
            length = bits + denominator.bit_length() + max(x.bit_length() for row in form.rows for x in row)
            allowance.spend(50 + len(form.rows) ** 2 * (2 + length * (length + 20 * len(form.rows)) // 1_000_000))
            matrices.append(fmpz_mat(list(map(list, form.rows))))
            points.append([*(numerators[0, j] for j in form.support), denominator])
            z = fmpz_mat([points[-1]])
            self.residuals.append(fmpq((z * matrices[-1] * z.transpose())[0, 0], denominator**2))
            for k, j in enumerate(form.support):
                ratio = form.rows[k][k] / self.residuals[-1]
                power = (ratio.p.bit_length() - ratio.q.bit_length() + 2) // 2
                powers[j] = max(powers.get(j, power), power)
        self.units = [fmpq(2) ** -powers[j] for j in range(len(centre))]
        self.rounded: list[Any] = []
        for form, matrix, point in zip(forms, matrices, points, strict=True):
            top, change = max(0, *(powers[j] for j in form.support)), fmpz_mat(len(point), len(point))
            for k, j in enumerate(form.support):
                change[k, k] = denominator << top - powers[j]
            for k, x in enumerate(point):
                change[k, len(point) - 1] = x << top
            entries = (change.transpose() * matrix * change).entries()
            self.rounded.append(
                np.array([int((x << bits) // entries[-1]) for x in entries], object).reshape(len(point), -1)
            )
        # W bounds the trace of Σ α A, and so the effect of all rounding.
        self._weight = sum(form.size * len(form.support) for form in forms)
        # σ, the least curvature that is asked for, and the radius of a ball on which F is then strongly convex.
        self.curvature = fmpq(1, 1 << bits // 4)
        self.radius = self.curvature / (32 * self._weight**2)
        gradient = np.zeros(self._size, object)
        for form, rounded in zip(forms, self.rounded, strict=True):
            gradient[list(form.support)] += form.size * rounded[:-1, -1]
        # A bound on |δ| at the minimiser.
        self.distance = 4 * fmpq(sum(map(abs, gradient)) + self._weight, 1 << bits) / self.curvature

    def proves(self, root: Box, well: Box, tree: Sequence[Any]) -> bool:
        """Whether F has exactly one global minimiser, and it lies within ``distance``."""
        return self.is_well(well) and self.holds_all_lower_points(root) and self.is_covered(root, tree, well, fmpq(0))

    @property
    def leaf_cost(self) -> int:
        """The steps charged for the bound on one box."""
        size = self._size + 1
        elimination = size**4 * self.bits**2 // 400_000 if size <= _LARGEST_ELIMINATED else 0
        return 20 + len(self.forms) * (5 + size**2 * self.bits // 2_000) + elimination

    def is_well(self, box: Box) -> bool:
        """Whether F has one critical point within ``distance``, and is greater at every other x with q in the box."""
        self._allowance.spend(self._size**2)
        total, error, unit = np.zeros((self._size, self._size), object), 0, 1 << 32
        for form, rounded, (low, high) in zip(self.forms, self.rounded, box, strict=True):
            # On the box, log q ≥ 2gᵀδ + θ·δᵀAδ − κ(gᵀδ)².
            kappa = (2 * unit / value_at(integer(low, -_FARTHEST, -1))).ceil()
            rise = arb(value_at(integer(high, 1, _FARTHEST)) - 1)
            defect = rise - rise.log1p()
            loss = 2 * defect / (rise + (rise * rise - 4 * defect * unit / kappa).nonnegative_part().sqrt())
            theta = unit - (loss.upper().fmpq() * unit).ceil()
            g = rounded[:-1, -1]
            self._allowance.spend(20 + len(g) ** 2 * (1 + (kappa.bit_length() + self.bits) * self.bits // 200_000))
            part = int(theta) * rounded[:-1, :-1] - (np.outer(int(kappa) * g, g) >> self.bits)
            total[np.ix_(form.support, form.support)] += form.size * part
            error += form.size * len(g) * int(abs(theta) + 3 * kappa + 1)
        total[np.diag_indices(self._size)] -= error + (unit << self.bits - self.bits // 4)
        return self.distance < self.radius and self._is_definite(fmpz_mat(total.tolist()))

    def holds_all_lower_points(self, box: Box) -> bool:
        """Whether each x with F(x) ≤ F(centre) has q in the box."""
        rows = list(zip(self.forms, self.residuals, box, strict=True))
        least = sum(form.size * _log(low) for form, _, (low, _) in rows)
        return all(
            value_at(low) * residual <= form.minimum and least + form.size * (_log(high) - _log(low)) > 0
            for form, residual, (low, high) in rows
        )

    def is_covered(self, root: Box, tree: Sequence[Any], well: Box | None, level: fmpq) -> bool:
        """Whether each leaf of a tree of boxes lies in the well, or has F > F(centre) + level.

        The tree is listed in preorder: ``None`` for a leaf, or the form and the mark at which a box is cut.
        """
        pending = [list(map(tuple, root))]
        chords: dict[tuple[int, ...], tuple[fmpz, fmpz, fmpz]] = {}
        for node in tree:
            self._allowance.spend(10 + len(box := pending.pop()))
            if node is not None:
                k, mark = node
                low, high = box[integer(k, 0, len(box) - 1)]
                for part in (integer(mark, low + 1, high - 1), high), (low, mark):
                    pending.append([*box[:k], part, *box[k + 1 :]])
            elif not (well and all(a <= c and d <= b for (a, b), (c, d) in zip(well, box, strict=True))):
                for ends in set(box).difference(chords):
                    chords[ends] = self._chord(*ends)
                if not self._exceeds([chords[ends] for ends in box], (level * 2**self.bits).ceil()):
                    return False
        return not pending

    def _chord(self, low: int, high: int) -> tuple[fmpz, fmpz, fmpz]:
        """Return, times 2^bits, a lower bound on log q at the first mark, and a line below log q up to the next."""
        self._allowance.spend(30 + (abs(low) + abs(high)) // OCTAVE + self.bits // 50)
        start, scale = _log(low), 2**self.bits
        slope = ((_log(high) - start) / (value_at(high) - value_at(low)) * scale).floor()
        return (start * scale).floor(), slope, (start * scale - slope * value_at(low)).floor()

    def _exceeds(self, chords: list[tuple[fmpz, fmpz, fmpz]], level: fmpz) -> bool:
        """Whether the lower corner of a box, or else the sum of its chords at every x, is above the level."""
        if sum(form.size * start for form, (start, _, _) in zip(self.forms, chords, strict=True)) > level:
            return True
        self._allowance.spend(self.leaf_cost)
        total, constant = fmpz_mat(self._size + 1, self._size + 1), -level
        for form, matrix, (_, slope, intercept) in zip(self.forms, self.minorants, chords, strict=True):
            if slope < 0:
                return False
            total += matrix * (form.size * slope)
            constant += form.size * intercept
        total[self._size, self._size] += constant << self.bits
        return self._is_definite(total)

    @cached_property
    def minorants(self) -> list[fmpz_mat]:
        """For each form, a matrix on all of (δ, 1) whose quadratic form is at most 2^bits·q."""
        self._allowance.spend(len(self.forms) * self._size**2 // 2)
        matrices = []
        for form, rounded in zip(self.forms, self.rounded, strict=True):
            places, matrix = [*form.support, self._size], np.zeros((self._size + 1,) * 2, object)
            matrix[np.ix_(places, places)] = rounded
            matrix[places, places] -= len(places)
            matrices.append(fmpz_mat(matrix.tolist()))
        return matrices

    def _is_definite(self, matrix: fmpz_mat) -> bool:
        if (size := matrix.nrows()) > _LARGEST_ELIMINATED:
            return whitening(matrix, self.bits, self._allowance) is not None
        # Without exchanges of rows, the pivots of fraction-free elimination are the leading minors.
        exchanges, _, _, upper = matrix.fflu()
        return all(exchanges[k, k] == 1 and upper[k, k] > 0 for k in range(size))


def whitening(matrix: fmpz_mat, bits: int, allowance: Allowance) -> fmpz_mat | None:
    """Return a B for which B·matrix·Bᵀ is strictly diagonally dominant with a positive diagonal, if floats find one."""
    size, change = matrix.nrows(), None
    # Each pass removes about 40 bits of the condition number.
    for _ in range(1 + bits // 64):
        allowance.spend(100 + size**2 * (3 + size * bits // 20_000))
        rows = [list(map(int, row)) for row in matrix.tolist()]
        if any(row[k] <= 0 for k, row in enumerate(rows)):
            break
        halves = np.array([row[k].bit_length() // 2 for k, row in enumerate(rows)], object)
        try:
            scaled = (np.array(rows, object) / (1 << np.add.outer(halves, halves))).astype(float)
            guess = np.linalg.inv(np.linalg.cholesky(scaled + size * 1e-15 * np.eye(size)))
            step = fmpz_mat((np.frompyfunc(round, 1, 1)(guess * 2.0**50) << max(halves) - halves).tolist())
        except (np.linalg.LinAlgError, OverflowError, ValueError):
            break
        change, matrix = step if change is None else step * change, step * matrix * step.transpose()
        if all(2 * row[k] > sum(map(abs, row)) for k, row in enumerate(matrix.tolist())):
            return change
    return None


def _log(mark: int) -> fmpq:
    """Return a lower bound on the logarithm of a mark's value."""
    require(type(mark) is int and abs(mark) <= _FARTHEST, "a mark is out of range")
    return arb(value_at(mark)).log().lower().fmpq()
