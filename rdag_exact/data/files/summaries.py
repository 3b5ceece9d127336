"""Refuse rows of totals, means and other statistics, which would otherwise pass for observations.

A row is a summary if its numbers are, to their printed digits, one statistic of the rows above, and either its label
names that statistic or chance cannot explain the match. Floats serve here: they only decide whether to ask the user.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import NoReturn

import numpy as np

from rdag_exact.algebra.decimals import Array
from rdag_exact.errors import DataError

from .layout import counts_up
from .spelling import Column, is_missing, looks_numeric

# How many rows at the end may be summaries, how many columns are compared, and how many rows make a table long.
_TAIL, _COLUMNS, _LONG = 24, 12, 2_000
_LABELS = re.compile(
    r"(?P<count>n|count|valid n?|n valid|obs|observations|anzahl)"
    r"|(?P<sum>(grand |sub ?)?totals?\b.*|.* total|sum|summe|gesamt|somme|suma|totale|totaal)"
    r"|(?P<mean>m|(grand )?(means?|averages?)|avg|mittelwert|moyenne|media|promedio)"
    r"|(?P<deviation>s ?d|std|(st|std|standard) ?dev.*)"
    r"|(?P<spread>s ?e ?m?|(st|std|standard) ?err.*|var|variance)|(?P<range>range)"
    r"|(?P<min>min(imum)?)|(?P<max>max(imum)?)|(?P<quartile>median[ae]?|mdn|\d+%|q[123]|(1st|3rd) qu\w*)"
    r"|(?P<other>mode|iqr|cv|mad|skew(ness)?|kurt(osis)?)"
)
# Labels that may as well be a name, an initial or a category.
_COMMON_WORD = re.compile(r"\w\w?|min|max|media|average|var|range|mode|mad|sem|std|obs|\d+%", re.IGNORECASE)
_WORD = re.compile(r"(?!(?i:n/?an?|null|none)$)[^\W\d]\D*")
_SUBTOTAL = re.compile(r"^(?:sub-?total|.{1,60} total):?$", re.IGNORECASE | re.MULTILINE)


def statistic_named(label: str) -> str:
    """Return the kind of statistic that a label names, or ``""``."""
    found = _LABELS.fullmatch(re.sub(r"(\(.*\)|[\s.:_-])+", " ", label[:80]).strip().lower())
    return (found and found.lastgroup) or ""


def refuse_summaries(columns: list[Column]) -> None:
    """Raise a `DataError` that lists the rows of summaries, if the table has any."""
    tail, first = _Tail(columns), columns[0].text
    with np.errstate(all="ignore"):
        for start in range(max(tail.size - _TAIL, 2), tail.size) if tail.numeric else ():
            if end := tail.end_of_summaries(start):
                _refuse(columns, range(tail.offset + start, tail.offset + end), "sums, means or other statistics")
    # Some labels need no arithmetic: a total, a word that can only name a statistic, and one that recurs among names.
    top = first.split("\n", _LONG)[:_LONG]
    for labels, offset in (tail.labels, tail.offset), (top[:_TAIL], 0):
        kinds = _statistics_named(labels)
        for run in re.finditer("y+", "".join("y" if kind else " " for kind in kinds)):
            own, places = labels[run.start() : run.end()], range(offset + run.start(), offset + run.end())
            is_total = places[0] > 0 and "sum" in kinds[run.start() : run.end()]
            if is_total or not all(map(_COMMON_WORD.fullmatch, own)):
                _refuse(columns, places, f"the label {own[0]!r}")
    # Below numbered rows, any word will do.
    last = first.rsplit("\n", _TAIL)[1:]
    words = len(list(takewhile(_WORD.fullmatch, reversed(last))))
    if 0 < words < len(last) - 5 and last[-words - 1].isdecimal() and counts_up(first.split("\n")[:-words]):
        _refuse(columns, range(len(columns[0]) - words, len(columns[0])), f"the label {last[-words]!r}")
    found = set(_SUBTOTAL.findall(first)) if "otal" in first else set()
    repeated = [cell for cell, count in Counter(top).items() if count > 1 and cell]
    if len(repeated) + 3 < len(set(top)) and all(map(statistic_named, repeated)):
        found |= {cell for cell in repeated if not _COMMON_WORD.fullmatch(cell)}
    if found:
        _refuse(columns, [k for k, cell in enumerate(first.split("\n")) if cell in found], f"the label {min(found)!r}")


def _statistics_named(labels: list[str]) -> list[str]:
    """A label that also marks other rows is a category."""
    return [statistic_named(label) if labels.count(label) == 1 else "" for label in labels]


class _Tail:
    """The last rows of a table. ``units`` has the value of the last printed digit of each of their ``values``."""

    def __init__(self, columns: list[Column]) -> None:
        tails = [column.text.rsplit("\n", 3 * _TAIL)[-3 * _TAIL :] for column in columns]
        self.size, self.offset = len(tails[0]), len(columns[0]) - len(tails[0])
        words = ((x for x in row if not is_missing(x) and not looks_numeric(x)) for row in zip(*tails, strict=True))
        self.labels = [next(own, "") for own in words]
        self.named = _statistics_named(self.labels)
        # A first cell that is empty, or a word below numbered rows, sets a row apart.
        kinds = [looks_numeric(cell) if cell else None for cell in tails[0]]
        self.apart = [kind != kinds[0] and kinds[:1] == kinds[1:2] for kind in kinds]
        # Numbers without a heading are row names.
        chosen = [k for k, own in enumerate(tails) if columns[k].name and any(map(looks_numeric, own))][:_COLUMNS]
        self.numeric, texts = [columns[k] for k in chosen], [_cells(columns[k], "\n".join(tails[k])) for k in chosen]
        self.values, self.units = (
            np.array(list(map(_floats, texts))).T,
            np.array([list(map(_unit, x)) for x in texts]).T,
        )

    @cached_property
    def data(self) -> Array:
        return np.array([floats(column) for column in self.numeric]).T

    def finer(self, start: int) -> Array:
        """Say which values have more decimals than any above the row ``start``."""
        return np.asarray(self.units < np.fmin.reduce(self.units[:start]))

    def end_of_summaries(self, start: int) -> int | None:
        """If the rows from ``start`` on summarise those above, return where they end."""
        # Digits finer than those of the data are rare in an observation, and so is a value far outside their range.
        finer = self.finer(start)
        size = np.abs(self.values) / np.fmax.reduce(np.abs(self.values[:start]))
        # Converting a long table takes time, so there a row must look unusual first.
        unusual = (
            self.named[start] or self.apart[start] or all(finer[start] | (size[start] > 1)) or any(size[start] > 9)
        )
        if self.offset > _LONG and not unusual:
            return None
        statistics, chance = _statistics(above := self.data[: self.offset + start]), 1.0
        outside = np.where((size > 2) & (len(above) > 2), 0.01, 1) * np.where((size > 1) & (len(above) > 4), 0.01, 1)
        few_levels = [len(set(own)) <= min(len(own) / 2, 5) for own in above[-3 * _TAIL :].T.tolist()]
        for row in range(start, self.size):
            reach = 0.501 * self.units[row] + 1e-12 * np.abs(self.values[row])
            # The chance that an observation shows a given value: its share so far, or that of a normal density.
            share = (np.abs(above - self.values[row]) <= reach).mean(axis=0)
            chances = np.fmin(np.fmax(share, 0.4 * self.units[row] / statistics["deviation"][0]), 1)
            # Columns of few values meet their means together, in a design's centre point or in ratings of 3 throughout.
            central = np.where((chances > 0.1) | few_levels, 1, chances)
            both = np.array([chances, central]) * np.where(finer[row], 0.02, 1)
            found = self._matches(start, row, statistics, reach, both, outside[row])
            if not found:
                return row if chance < 1e-8 else None
            # A later row has the choice of several statistics.
            chance *= min(found) if row == start else min(10 * min(found), 1)
        return self.size if chance < 1e-4 else None

    def _matches(
        self, start: int, row: int, statistics: dict[str, list[Array]], reach: Array, both: Array, outside: Array
    ) -> list[float]:
        """For each statistic that a row matches, estimate the chance that an observation would match as well."""
        chances, central = both
        # A value with the digits of the data may repeat an observation, and rows are numbered.
        repeated = ("count", "min", "max", "range", *["quartile"] * (not any(self.finer(start)[row])))
        filled, label, apart = ~np.isnan(self.values[row]), self.labels[row], self.apart[row]
        found = [1.0] if row > start and (self.named[row] or apart or not filled.any()) else []
        for kind, candidates in statistics.items() if filled.any() else ():
            for matches in np.abs(np.array(candidates) - self.values[row]) <= reach:
                share, prior = matches.sum() / filled.sum(), 0.02 if apart else 1
                if kind == self.named[row] and share >= (1 if _COMMON_WORD.fullmatch(label) else 0.5):
                    found.append(1e-9 if label[1:] or kind == "count" else 0.02 * prior * chances[filled].prod())
                elif share == 1 and kind in repeated and not apart:
                    # These are no evidence, but a count may open a run.
                    found += [1.0] if row > start or (kind == "count" and filled.sum() > 1) else []
                elif kind == "sum" and (share == 1 or 5 * (matches := matches & (outside < 1)).sum() >= filled.sum()):
                    found.append(prior * (chances * outside)[matches].prod())
                elif share == 1:
                    found.append(prior * central[filled].prod())
        return found


def _statistics(data: Array) -> dict[str, list[Array]]:
    count, total = (data == data).sum(axis=0), np.nansum(data, axis=0)
    variances = np.nansum((data - total / count) ** 2, axis=0) / [count - 1, count]
    ordered, places = np.sort(data, axis=0), np.outer([0, 0.25, 0.5, 0.75, 1], np.maximum(count - 1, 0))
    low, high = (np.take_along_axis(ordered, end(places).astype(int), axis=0) for end in (np.floor, np.ceil))
    return {
        "count": [count],
        "sum": [total],
        "mean": [total / count],
        "deviation": list(np.sqrt(variances)),
        "spread": [*variances, np.sqrt(variances[0] / count)],
        "range": [high[-1] - low[0]],
        "min": [low[0]],
        "max": [high[-1]],
        "quartile": list(low + (high - low) * (places % 1))[1:-1],
    }


def floats(column: Column) -> Array:
    """Return a column's values roughly, with NaN for all that is no number."""
    return _floats(_cells(column, column.text))


def _cells(column: Column, text: str) -> list[str]:
    with suppress(DataError):
        text = column.with_points(text)
    return text.split("\n")


def _floats(cells: list[str]) -> Array:
    with suppress(ValueError):
        return np.array(cells, float)
    return np.array([cell if _unit(cell) > 0 else "nan" for cell in cells], float)


def _unit(cell: str) -> float:
    found = re.fullmatch(r"[-+]?(?=\.?[0-9])[0-9]*+\.?([0-9]*+)(?:[eE]([-+]?[0-9]{1,2}))?", cell)
    return 10.0 ** (int(found[2] or 0) - len(found[1])) if found else np.nan


def _refuse(columns: list[Column], places: Sequence[int], evidence: str) -> NoReturn:
    rows = [columns[0].row_numbers[place] for place in places[:100]]
    raise DataError(
        f"{columns[0].file}, row {rows[0]}: this looks like a total or a summary and not an observation, as it holds "
        f"{evidence}. Leave it out with skip_rows={rows}, or count it with keep_totals=True"
    )
