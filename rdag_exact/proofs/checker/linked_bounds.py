"""Lower bounds on F(x) = Σ α log Q(x), a sum over positive convex quadratics Q, which prove where F is least.

`docs/mathematics/linked.md` has the lemmas. Everything is relative to one centre: x = centre + units·δ, and
q = Q(x)/Q(centre) = 1 + 2gᵀδ + δᵀAδ. Floats only guess; each bound is an inequality between integers.

The fit proves its maximum with this same module, so `verify` is no second opinion on it: read it with care.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import mul
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz, fmpz_mat

from .reading import Allowance, integer, require

# The ends of an interval for q are marks on a nearly logarithmic scale, with this many from one power of 2 to the next.
OCTAVE = 1 << 20
_FARTHEST = 100_000 * OCTAVE
_LARGEST_ELIMINATED = 10
# The denominator of θ and κ.
_UNIT = 1 << 32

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
    require(type(mark) is int and abs(mark) <= _FARTHEST, "a mark is out of range")
    power, rest = divmod(mark, OCTAVE)
    return fmpq(OCTAVE + rest << max(power, 0), OCTAVE << max(-power, 0))


def _mark_below(value: fmpq) -> int:
    """Return the last mark whose value is at most a positive number."""
    power = value.p.bit_length() - value.q.bit_length()
    power -= value < fmpq(2) ** power
    return (power - 1) * OCTAVE + int((value * OCTAVE / fmpq(2) ** power).floor())


class Expansion:
    """The forms around a centre. The units make each diagonal entry of each A, and so each entry of g, at most 1.

    ``residuals`` holds each Q(centre). Ball arithmetic is at the caller's working precision.
    """

    def __init__(self, forms: Sequence[Form], centre: Sequence[fmpq], bits: int, allowance: Allowance) -> None:
        self.forms, self.bits, self._allowance, self._size = forms, bits, allowance, len(centre)
        self._centre, self._chords = centre, dict[tuple[int, ...], tuple[fmpz, fmpz, fmpz]]()
        numerators, denominator = fmpq_mat(1, len(centre), centre).numer_denom()
        point, square = numerators.entries(), denominator**2
        # For each form, Q(centre) and half of its gradient, both times `square`.
        values, slopes, powers = [], [], dict[int, int]()
        for form in forms:
            length = bits + denominator.bit_length() + max(map(fmpz.bit_length, chain(*form.rows)))
            allowance.spend(50 + len(form.rows) ** 2 * (2 + length * (length + 20 * len(form.rows)) // 1_000_000))
            z = [*map(point.__getitem__, form.support), denominator]
            products = [sum(map(mul, row, z)) for row in form.rows]
            values.append(value := sum(map(mul, products, z)))
            slopes.append([x * denominator for x in products[:-1]])
            require(value > 0, "a residual is not positive")
            for k, j in enumerate(form.support):
                power = ((form.rows[k][k] * square).bit_length() - value.bit_length() + 2) // 2
                powers[j] = max(powers.get(j, power), power)
        self.residuals = [fmpq(value, square) for value in values]
        self.units = [fmpq(2) ** -powers[j] for j in range(self._size)]

        # For each form, 2^bits·A and 2^bits·g, with each entry rounded down.
        self._rounded: list[tuple[list[list[fmpz]], list[fmpz]]] = []
        gradient, top = [fmpz()] * self._size, max(0, *powers.values())
        for form, value, slope in zip(forms, values, slopes, strict=True):
            shifts, scale, divisor = [top - powers[j] for j in form.support], square << bits, value << 2 * top
            a = [
                [(x * scale << first + second) // divisor for x, second in zip(row, shifts, strict=False)]
                for row, first in zip(form.rows, shifts, strict=False)
            ]
            g = [(x << bits + top + shift) // divisor for x, shift in zip(slope, shifts, strict=True)]
            self._rounded.append((a, g))
            for j, x in zip(form.support, g, strict=True):
                gradient[j] += form.size * x

        # W bounds the trace of Σ α A, and the sum of the rounding errors in G.
        weight = sum(form.size * len(form.support) for form in forms)
        # The theorem's σ, R and ρ: F is strongly convex within the radius, and its minimiser is within the distance.
        self.curvature = fmpq(1, 1 << bits // 4)
        self.radius = self.curvature / (32 * weight**2)
        self.distance = 4 * fmpq(sum(map(abs, gradient)) + weight, 1 << bits) / self.curvature

    def proves(self, root: Box, well: Box, tree: Sequence[Any] | None) -> bool:
        """Whether F has exactly one global minimiser, and it lies within ``distance``. With no tree, x is bisected."""
        return (
            self.is_well(well)
            and self.holds_all_lower_points(root)
            and (self._cells_are_covered(root, well) if tree is None else self.is_covered(root, tree, well, fmpq(0)))
        )

    @property
    def leaf_cost(self) -> int:
        """The steps charged for the bound on one box."""
        size = self._size + 1
        elimination = size**4 * self.bits**2 // 400_000 if size <= _LARGEST_ELIMINATED else 0
        return 20 + len(self.forms) * (5 + size**2 * self.bits // 2_000) + elimination

    def is_well(self, box: Box) -> bool:
        """Whether F has one critical point within ``distance``, and is greater at every other x with q in the box."""
        self._allowance.spend(self._size**2)
        # M times 2^bits·_UNIT, and a bound on the norm of its error.
        total, error, bits = [[fmpz()] * self._size for _ in range(self._size)], fmpz(), self.bits
        for form, (a, g), (low, high) in zip(self.forms, self._rounded, box, strict=True):
            theta, kappa = (form.size * x for x in _lemma(low, high))
            self._allowance.spend(20 + len(g) ** 2 * (1 + (kappa.bit_length() + bits) * bits // 200_000))
            for i, row, first in zip(form.support, a, g, strict=True):
                sums, factor = total[i], kappa * first
                for j, x, second in zip(form.support, row, g, strict=True):
                    sums[j] += theta * x - (factor * second >> bits)
            # An entry of θA is off by at most |θ|, one of κggᵀ by 3κ as |g| ≤ 1, and the shift by 1.
            error += len(g) * (abs(theta) + 3 * kappa + 1)
        margin = error + (self.curvature * (_UNIT << bits)).ceil()
        for i, sums in enumerate(total):
            sums[i] -= margin
        return self.distance < self.radius and self._is_definite(fmpz_mat(total))

    def holds_all_lower_points(self, box: Box) -> bool:
        """Whether each x with F(x) ≤ F(centre) has q in the box."""
        lows = [form.size * _log(low) for form, (low, _) in zip(self.forms, box, strict=True)]
        least = sum(lows)
        return all(
            value_at(low) * residual <= form.minimum and least - own + form.size * _log(high) > 0
            for form, residual, (low, high), own in zip(self.forms, self.residuals, box, lows, strict=True)
        )

    def is_covered(self, root: Box, tree: Sequence[Any], well: Box | None, level: fmpq) -> bool:
        """Whether each leaf of a tree of boxes lies in the well, or has F > F(centre) + level.

        The tree is listed in preorder: ``None`` for a leaf, or the form and the mark at which a box is cut.
        """
        pending = [list(map(tuple, root))]
        for node in tree:
            self._allowance.spend(10 + len(box := pending.pop()))
            if node is not None:
                k, mark = node
                low, high = box[integer(k, 0, len(box) - 1)]
                for part in (integer(mark, low + 1, high - 1), high), (low, mark):
                    pending.append([*box[:k], part, *box[k + 1 :]])
            elif not self._is_settled(box, well, level):
                return False
        return not pending

    def _cells_are_covered(self, root: Box, well: Box) -> bool:
        """Halve a cube in δ, one coordinate after another, until each cell has its q in a box that is settled."""
        radius = self._radius_of(root)
        pending = [(list(self._centre), [unit * radius for unit in self.units], 0)]
        while pending:
            middle, widths, j = pending.pop()
            self._chords.clear()
            if not self._is_settled(self._image(middle, widths, root), well, fmpq(0)):
                if widths[j] * OCTAVE < self.units[j]:
                    return False
                half = [*widths[:j], widths[j] / 2, *widths[j + 1 :]]
                for moved in middle[j] - half[j], middle[j] + half[j]:
                    pending.append(([*middle[:j], moved, *middle[j + 1 :]], half, (j + 1) % self._size))
        return True

    def _radius_of(self, root: Box) -> int:
        """Return an r with |δ| < r on the root box: there Σ α q ≤ T, and everywhere r²(Σ α q + T) > 2T|δ|²."""
        total, most, radius = fmpz_mat(self._size + 1, self._size + 1), fmpz(), 1
        for form, matrix, (_, high) in zip(self.forms, self.minorants, root, strict=True):
            total, most = total + matrix * form.size, most + (form.size * value_at(high) * 2**self.bits).ceil()
        while True:
            self._allowance.spend(self.leaf_cost * (1 + (most * radius**2).bit_length() // self.bits) ** 2)
            matrix = total * radius**2
            for j in range(self._size + 1):
                matrix[j, j] += -2 * most if j < self._size else most * radius**2
            if self._is_definite(matrix):
                return radius
            radius *= 2

    def _image(self, middle: list[fmpq], widths: list[fmpq], root: Box) -> list[tuple[int, ...]]:
        """Return a box that holds each q wherever each x is within its width of the middle."""
        box: list[tuple[int, ...]] = []
        longest = max(x.height_bits() for x in middle + widths)
        for form, residual, (least, _) in zip(self.forms, self.residuals, root, strict=True):
            length = longest + residual.height_bits()
            self._allowance.spend(len(form.rows) ** 2 * (3 + length**2 // 200_000))
            z, own = [*(middle[j] for j in form.support), fmpq(1)], [widths[j] for j in form.support]
            slopes = [sum(map(mul, row, z)) for row in form.rows]
            # Q is its value at the middle, plus a linear term, plus a quadratic term that is not negative.
            value, linear = sum(map(mul, slopes, z)), 2 * sum(map(mul, map(abs, slopes), own))
            quadratic = sum(w * sum(map(mul, map(abs, row), own)) for w, row in zip(own, form.rows, strict=False))
            low = max(least, _mark_below((value - linear) / residual)) if value > linear else least
            box.append((low, _mark_below((value + linear + quadratic) / residual) + 1))
        return box

    def _is_settled(self, box: Sequence[tuple[int, ...]], well: Box | None, level: fmpq) -> bool:
        """Whether a box lies in the well, or has F > F(centre) + level."""
        if well and all(a <= c and d <= b for (a, b), (c, d) in zip(well, box, strict=True)):
            return True
        for ends in set(box).difference(self._chords):
            self._chords[ends] = self._chord(*ends)
        return self._exceeds([self._chords[ends] for ends in box], (level * 2**self.bits).ceil())

    def _chord(self, low: int, high: int) -> tuple[fmpz, fmpz, fmpz]:
        """Return, times 2^bits, a lower bound on log q at the first mark, and a line below log q up to the next."""
        self._allowance.spend(30 + (abs(low) + abs(high)) // (16 * OCTAVE) + self.bits // 50)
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
        for form, (a, g) in zip(self.forms, self._rounded, strict=True):
            places, matrix = [*form.support, self._size], fmpz_mat(self._size + 1, self._size + 1)
            rows = [*([*row, x] for row, x in zip(a, g, strict=True)), [*g, fmpz(1) << self.bits]]
            for i, row in zip(places, rows, strict=True):
                for j, x in zip(places, row, strict=True):
                    # Each entry is off by less than 1, so the norm of the error is less than their number in a row.
                    matrix[i, j] = x - len(places) * (i == j)
            matrices.append(matrix)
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


def _lemma(low: int, high: int) -> tuple[fmpz, fmpz]:
    """Return θ and κ, times `_UNIT`, with log q ≥ 2gᵀδ + θ·δᵀAδ − κ(gᵀδ)² wherever q lies between two marks."""
    require(low < 0 < high, "a well must hold its centre")
    kappa, rise = (2 * _UNIT / value_at(low)).ceil(), arb(value_at(high) - 1)
    defect = rise - rise.log1p()
    # The smaller root of t·rise − t²/κ = defect. A larger t only weakens the bound.
    t = 2 * defect / (rise + (rise * rise - defect * (4 * _UNIT) / kappa).nonnegative_part().sqrt())
    return _UNIT - (t.upper().fmpq() * _UNIT).ceil(), kappa


def _log(mark: int) -> fmpq:
    """Return a lower bound on the logarithm of a mark's value."""
    return arb(value_at(mark)).log().lower().fmpq()
