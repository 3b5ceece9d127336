"""The search, in floats, for boxes of residuals that `Expansion` can confirm. It proves nothing itself."""

from math import log, log1p
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mat

from rdag_exact.errors.limits import Budget
from rdag_exact.proofs.checker.linked_bounds import OCTAVE, Expansion, whitening
from rdag_exact.proofs.checker.reading import Allowance

from .descent import Array

_LOG_2 = log(2)
_MARGIN = 1e-9
_BATCH_ENTRIES = 1 << 21
# Beyond this, the chords of a box would leave the range of floats.
_WIDEST = 400 * OCTAVE


class Outcome(NamedTuple):
    """A tree that covers the root, or the residuals, over those at the centre, of a better point, or neither."""

    tree: list[Any] | None = None
    better: Array = None


def root_box(expansion: Expansion) -> Any:
    """Return marks between which each q stays at the points that are no worse than the centre."""
    pairs = zip(expansion.forms, expansion.residuals, strict=True)
    lows = [min(_mark(float(arb(form.minimum / own).log())) - 2, -1) for form, own in pairs]
    logs = [low // OCTAVE * _LOG_2 + log1p(low % OCTAVE / OCTAVE) for low in lows]
    least = sum(form.size * x for form, x in zip(expansion.forms, logs, strict=True))
    return [[low, _mark(x - least / form.size) + 3] for form, low, x in zip(expansion.forms, lows, logs, strict=True)]


def _mark(logarithm: float) -> int:
    power, rest = divmod(logarithm / _LOG_2, 1)
    return round((power + 2**rest - 1) * OCTAVE)


def _logs(marks: Array) -> Array:
    powers, rests = np.divmod(marks, OCTAVE)
    return powers * _LOG_2 + np.log1p(rests / OCTAVE)


class Brancher:
    """The forms of an `Expansion` as dense floats, in coordinates in which their sum is well conditioned."""

    def __init__(self, expansion: Expansion, budget: Budget) -> None:
        self._budget, self.root = budget, np.array(root_box(expansion))
        self._sizes, size = np.array([form.size for form in expansion.forms]), len(expansion.units)
        budget.spend(len(self._sizes) * size**2 * (2 + size // 20))
        total = sum(expansion.minorants[1:], expansion.minorants[0])
        change = whitening(fmpz_mat([row[:-1] for row in total.tolist()[:-1]]), expansion.bits, Allowance(1 << 62))
        if change is None or abs(self.root).max() > _WIDEST:
            raise FloatingPointError
        change = fmpz_mat(
            [[*row, fmpz(0)] for row in change.tolist()] + [[fmpz(int(k == size)) for k in range(size + 1)]]
        )
        forms = np.array([(change * x * change.transpose()).tolist() for x in expansion.minorants], object)
        scales = np.array([x.isqrt() for x in forms.sum(axis=0).diagonal()[:-1]] + [forms[0, -1, -1].isqrt()])
        self._forms = np.frompyfunc(lambda x, y: int(x) / int(y), 2, 1)(forms, np.outer(scales, scales)).astype(float)

    def well(self) -> Array:
        """Return a wide box around q = 1 that should pass `Expansion.is_well`, or a narrow one that may not."""
        gradients, width = self._forms[:, :-1, -1], 2.0
        while True:
            wanted = [[min(_mark(-width / size), -1), max(_mark(width / size), 1)] for size in self._sizes]
            box = np.clip(wanted, self.root[:, :1], self.root[:, 1:])
            kappa, rise = 2 * np.exp(-_logs(box[:, 0])), np.expm1(_logs(box[:, 1]))
            defect = rise - np.log1p(rise)
            theta = 1 - 2 * defect / (rise + np.sqrt(np.maximum(rise**2 - 4 * defect / kappa, 0)))
            total = np.tensordot(self._sizes * theta, self._forms[:, :-1, :-1], 1)
            if np.linalg.eigvalsh(total - gradients.T * (self._sizes * kappa) @ gradients)[0] > 1e-7 or width < 1e-5:
                return box
            width *= 0.7

    def search(self, well: Array, level: fmpq, most_boxes: int) -> Outcome:
        """Cut boxes, a generation at a time, until each lies in the well or its bound is above the level."""
        count, size = self._forms.shape[:2]
        boxes, first = self.root[None], 0
        cuts: dict[int, tuple[int, int, int]] = {}
        while len(boxes):
            if first + len(boxes) > most_boxes:
                return Outcome()
            self._budget.spend(len(boxes) * (30 + count + size**2 * (count + size) // 300))
            parts = np.array_split(boxes, 1 + len(boxes) * size * (count + size) // _BATCH_ENTRIES)
            bounds, values, losses = map(np.concatenate, zip(*map(self._relaxed, parts), strict=True))
            heights = np.log(values) @ self._sizes
            if heights.min() < min(float(level), -1e3 * _MARGIN):
                return Outcome(better=values[heights.argmin()])
            is_open = bounds <= float(level) + _MARGIN
            if well is not None:
                is_open &= ((boxes[..., 0] < well[:, 0]) | (boxes[..., 1] > well[:, 1])).any(axis=1)
            numbers, first, boxes = first + np.flatnonzero(is_open), first + len(boxes), boxes[is_open]
            rows, chosen = np.arange(len(boxes)), losses[is_open].argmax(axis=1)
            low, high = boxes[rows, chosen].T
            if (high - low < 2).any():
                return Outcome()
            marks, boxes = (low + high) // 2, boxes.repeat(2, axis=0)
            boxes[2 * rows, chosen, 1] = boxes[2 * rows + 1, chosen, 0] = marks
            records = zip(chosen.tolist(), marks.tolist(), (first + 2 * rows).tolist(), strict=True)
            cuts.update(zip(numbers.tolist(), records, strict=True))
        tree: list[Any] = []
        pending = [0]
        while pending:
            cut = cuts.get(pending.pop())
            tree.append(cut and list(cut[:2]))
            pending += [cut[2] + 1, cut[2]] if cut else []
        return Outcome(tree)

    def _relaxed(self, boxes: Array) -> tuple[Array, Array, Array]:
        """For each box, return its bound, each q where the sum of chords is least, and what each chord loses."""
        low, high = np.moveaxis(_logs(boxes), 2, 0)
        slopes = (high - low) / np.expm1(high - low) / np.exp(low)
        sums = np.tensordot(slopes * self._sizes, self._forms, 1)
        z = np.ones(sums.shape[:2])
        z[:, :-1] = -np.linalg.solve(sums[:, :-1, :-1], sums[:, :-1, -1:])[..., 0]
        values = np.maximum((z @ self._forms * z).sum(axis=2).T, np.exp(_logs(self.root[:, 0])))
        chords = low + slopes * (values - np.exp(low))
        losses = np.maximum(np.log(values) - chords, 0) + (high - low) ** 2 / 50
        return np.maximum(chords @ self._sizes, low @ self._sizes), values, losses * self._sizes
