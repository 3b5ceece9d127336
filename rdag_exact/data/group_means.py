"""Observations in groups, each with its own means. The scatter matrix is then the sum of those within the groups."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.errors import DataError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import EXACT_BITS

from .cells import cell_value
from .moments import Moments, RowMoments


class Groups(NamedTuple):
    """A column of groups: its labels in order of appearance, and the number of each observation's, or -1."""

    name: Any
    labels: list[Any]
    numbers: Array

    def members(self) -> dict[Any, Array]:
        """Return the observations of each group that has any."""
        order = np.argsort(self.numbers, kind="stable")
        present, starts = np.unique(self.numbers[order], return_index=True)
        return dict(zip(map(self.labels.__getitem__, present), np.split(order, starts[1:]), strict=True))


def read_groups(name: Any, column: Any, codes: frozenset[Any]) -> Groups:
    """Number the labels in a column. Text stays text, so that 1.1 and 1.10 are two groups."""
    cells = column.text.split("\n") if hasattr(column, "text") else column[:]
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:
        raise DataError(f"column {brief(name)} must label the group of each observation by a number or text") from None
    labels = [label for label in distinct if not _is_missing(label, codes)]
    spellings: dict[str, str] = {}
    for label in (label for label in labels if isinstance(label, str)):
        if (other := spellings.setdefault(_plain(label), label)) != label:
            raise DataError(
                f"column {brief(name)} has the groups {other!a:.60} and {label!a:.60}, which look like one group. "
                "Spell them alike, or give them different names"
            )
    number = {label: k for k, label in enumerate(labels)}
    return Groups(name, labels, np.array([number.get(cell, -1) for cell in cells]))


def _plain(label: str) -> str:
    """Undo slips of typing and saving. Case counts in short labels, such as the genotypes Aa and aa."""
    text = normalize("NFC", label.strip().removesuffix(".0"))
    return text.capitalize() if len(text) > 2 and text.islower() else text


def _is_missing(label: Any, codes: frozenset[Any]) -> bool:
    value = cell_value(label)
    if value is None:
        # A treatment is often called "none".
        return not isinstance(label, str) or label.strip().lower() != "none"
    return value == "NaT" or (value.strip().lower() if isinstance(value, str) else value) in codes


class GroupedMoments(Moments):
    """The sums of products about 0, less the product of two totals over the size for each group."""

    def __init__(self, raw: RowMoments, groups: Groups) -> None:
        self._raw, self._members = raw, groups.members()
        by_size: dict[int, list[Array]] = {}
        for members in self._members.values():
            by_size.setdefault(len(members), []).append(members)
        self._unit = lcm(*by_size)
        EXACT_BITS.check(self._unit.bit_length() * len(raw.at) ** 2, "the sums of products within groups")
        # Groups of one size have one weight, so their totals are the columns of one matrix.
        self._totals = {size: raw.rows.column_sums(np.array(alike)) for size, alike in by_size.items()}
        self.n, self.scale, self.estimated_means = raw.n, raw.scale * self._unit, len(self._members)

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        first, second, at = (np.asarray(x, np.intp) for x in (left, right, self._raw.at))
        sums = self._raw.product_array(first, second).astype(object) * self._unit
        for size, totals in self._totals.items():
            sums -= totals.products(first, second, at).astype(object) * (self._unit // size)
        return list(sums.tolist())

    @cached_property
    def squared_errors(self) -> list[int]:
        return [square * self._unit for square in self._raw.squared_errors]

    def sample_means(self) -> dict[Any, tuple[int, list[fmpq]]]:
        totals = {size: zip(*own.entries(self._raw.at), strict=True) for size, own in self._totals.items()}
        sizes = {label: len(members) for label, members in self._members.items()}
        below = self._raw.denominator
        return {label: (n, [fmpq(x, n * below) for x in next(totals[n])]) for label, n in sizes.items()}

    def observations(self) -> list[list[Any]]:
        return centred(self._raw.uncentred(), self._members)


def centred(rows: list[list[Any]], members: dict[Any, Array]) -> list[list[Any]]:
    """Subtract from the observations of each variable the mean of their group, in place."""
    for group in members.values():
        for row in rows:
            mean = sum(row[k] for k in group) / len(group)
            for k in group:
                row[k] -= mean
    return rows
