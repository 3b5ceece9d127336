"""Refuse rows of totals, means and other statistics, which would otherwise pass for observations.

A row is a summary if its label can mean nothing else, or if it is in a run of rows, at an end of the table or below
each group, that agree with statistics of the other rows in more digits than chance explains.
"""

import re
from functools import cache, cached_property

import numpy as np

from rdag_exact.algebra.decimals import Array
from rdag_exact.data.statistic_names import RUN
from rdag_exact.errors import DataError

from .coincidences import ENOUGH, STANDING_OUT, evidence
from .labels import Labels
from .spelling import Column, floats, is_missing, last_digit, looks_numeric

# How many rows at each end of a table, columns of labels, columns of numbers and groups suffice to judge by.
_ROWS, _LABELS, _NUMBERS, _GROUPS = 1_000, 3, 8, 5
# The longest run that is tried although no label marks it.
_UNMARKED = 12
_FIRST_ROWS = re.compile(rf"(?:.*\n){{{_ROWS}}}")
_SUBTOTAL = re.compile(r"^(?:sub-?total|.{1,60} total):?$", re.IGNORECASE | re.MULTILINE)


def refuse_summaries(columns: list[Column]) -> None:
    """Raise a `DataError` that lists the rows of summaries, if the table has any."""
    table, first = _Excerpt(columns), columns[0]
    labelled = {table.places[k]: own.cells[k] for own in table.labels for k in own.summaries()}
    if "otal" in first.text and (totals := set(_SUBTOTAL.findall(first.text))):
        labelled |= {place: cell for place, cell in enumerate(first.text.split("\n")) if cell in totals}
    with np.errstate(all="ignore"):
        computed = (table.subtotals() or table.summaries_at_an_end()) if table.numeric else []
    if rows := [first.row_numbers[place] for place in sorted({*labelled, *computed})[:100]]:
        signs = ["sums, means or other statistics of the other rows"] * bool(computed)
        signs += [f"the label {labelled[min(labelled)]!r}"] if labelled else []
        raise DataError(
            f"{first.file}, row {rows[0]}: this looks like a total or a summary and not an observation, as it holds "
            f"{' and '.join(signs)}. Leave it out with skip_rows={rows}, or count it with keep_totals=True"
        )


class _Excerpt:
    """The rows of a table, or those at the two ends of a long one. ``places`` says which they are."""

    def __init__(self, columns: list[Column]) -> None:
        every = range(len(columns[0]))
        self._is_long = len(every) > 2 * _ROWS
        self.places = [*every[:_ROWS], *every[-_ROWS:]] if self._is_long else [*every]
        lines = [columns[0].row_numbers[place] for place in self.places]
        self._after_gaps = (np.flatnonzero(np.diff(lines) > np.diff(self.places)) + 1).tolist()
        self.labels: list[Labels] = []
        self.numeric: list[Column] = []
        numbers = []
        for k, column in enumerate(columns[: 6 * _NUMBERS]):
            head = self._is_long and _FIRST_ROWS.match(column.text)
            cells = head[0].split("\n")[:-1] + column.text.rsplit("\n", _ROWS)[1:] if head else column.text.split("\n")
            at_ends = {looks_numeric(cell) for cell in cells[:RUN] + cells[-RUN:] if not is_missing(cell)}
            # A first column of whole numbers may number the rows.
            if len(self.labels) < _LABELS and (False in at_ends or (k == 0 and "." not in "".join(cells))):
                self.labels.append(Labels(cells, k == 0))
            # Numbers without a heading are row names.
            if len(self.numeric) < _NUMBERS and column.name and True in at_ends:
                self.numeric.append(column)
                numbers.append(column.rough_cells("\n".join(cells)))
        self._values = np.array(list(map(floats, numbers))).T
        self._units = cache(lambda row: [last_digit(own[row]) for own in numbers])

    def summaries_at_an_end(self) -> list[int]:
        """Return the places of the first or last rows with the most evidence, if that is enough."""
        size, found = len(self.places), [(ENOUGH - 1e-9, slice(0))]
        for length in range(1, min(RUN + 1, size - 1)):
            below = slice(0, size - length), slice(size - length, size), size - length
            above = slice(length, size), slice(0, length), length - 1
            for data, run, next_to_data in below, above:
                # The first empty row of a table sets a run apart too.
                apart = self._after_gaps[:1] == [data.start or run.start]
                apart = apart or any(own.sets_apart(data, run) for own in self.labels)
                named = [max((own.statistic(k) for own in self.labels), default="") for k in range(run.start, run.stop)]
                # It takes time to convert a long table, and few rows are a poor guide to many.
                in_reach = (
                    self._odd[next_to_data] if self._is_long else length <= min(_UNMARKED, 2 * (size - length) - 1)
                )
                if apart or (size - length > 2 and (in_reach or named[next_to_data - run.start])):
                    found.append((self._evidence(data, run, named, apart) + STANDING_OUT * apart, run))
        return self.places[max(found, key=lambda each: each[0])[1]]

    def subtotals(self) -> list[int]:
        """Return the places of the rows below each group, if those of the first few groups are summaries."""
        for own in self.labels:
            groups = [(data, run) for data, run in own.groups()[:_GROUPS] if run.stop <= _ROWS or not self._is_long]
            # One run near the end is judged with the end, and a single row is no group.
            if not groups or (len(groups) == 1 and groups[0][1].start >= len(self.places) - RUN):
                continue
            if any(data.stop - data.start < 2 or run.stop - run.start > RUN for data, run in groups):
                continue
            if STANDING_OUT + sum(self._evidence(data, run, [""], False) for data, run in groups) >= ENOUGH:
                labels = {cell for _, run in groups for cell in own.cells[run]}
                return [place for place, cell in zip(self.places, own.cells, strict=True) if cell in labels]
        return []

    def _evidence(self, data: slice, run: slice, named: list[str], apart: bool) -> float:
        values, units = self._values[data], np.array(list(map(self._units, range(run.start, run.stop))))
        if self._is_long and data.stop > _ROWS:
            values = self._whole[self.places[data.start] : self.places[data.stop - 1] + 1]
        return evidence(values, self._values[run], units, units < self._finest(data), named, apart=apart)

    def _finest(self, data: slice) -> Array:
        return np.asarray(np.fmin.reduce(list(map(self._units, range(data.start, data.stop)[: 2 * RUN]))))

    @cached_property
    def _whole(self) -> Array:
        return np.array([floats(column.rough_cells()) for column in self.numeric]).T

    @cached_property
    def _odd(self) -> dict[int, bool]:
        """Whether each row near an end has finer digits or lies far out in most columns, or is central in all."""
        rows, middle = [*range(RUN), *range(2 * _ROWS - RUN, 2 * _ROWS)], slice(RUN, 2 * _ROWS - RUN)
        own, data = self._values[rows], self._values[middle]
        present = data == data
        mean = data.sum(axis=0, where=present) / present.sum(axis=0)
        scale = np.sqrt(((data - mean) ** 2).sum(axis=0, where=present) / present.sum(axis=0))
        far = (own < np.fmin.reduce(data) - scale) | (own > np.fmax.reduce(data) + scale)
        odd = 2 * (far | (list(map(self._units, rows)) < self._finest(middle))).sum(axis=1) > (own == own).sum(axis=1)
        # A mean with the digits of the data shows only so. One column alone is too often near its own.
        for k in (0, 1, -2, -1) if len(self.numeric) > 1 else ():
            odd[k] |= ((np.abs(own[k] - mean) < scale / 10) & ((data == own[k]).mean(axis=0) < 0.05)).all()
        return dict(zip(rows, odd.tolist(), strict=True))
