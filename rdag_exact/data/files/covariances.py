"""Find a covariance or correlation matrix, square or triangular, in the rows of a file."""

import re
from collections.abc import Iterable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.arrays import resembles_covariance
from rdag_exact.data.cells import DOUBLE
from rdag_exact.data.statistic_names import statistic_named
from rdag_exact.errors import ArgumentError, DataError

from .layout import counts_up, header_names
from .spelling import Column, floats, is_missing, looks_numeric

# The lines that Stata and Markdown draw in a table.
_RULE = re.compile(r"\||[-+|:=]{3,}")
# How many rows or columns of means, deviations and counts may border a matrix, and how many matrices a file may stack.
_BORDER, _GROUPS = 4, 20


class FileMatrix(NamedTuple):
    """The rows of a matrix as text, and the statistics printed beside it, by kind.

    ``surplus`` counts the rows of numbers that follow. It is negative if some rows of the matrix are absent.
    """

    names: list[str]
    rows: list[list[str]]
    labelled: bool
    surplus: int
    beside: dict[str, list[str]]

    def entries(self, file: str, decimal: str | None, size: int) -> list[list[fmpq]]:
        """Return a leading block, with a triangle mirrored, and correlations scaled by any standard deviations."""
        upper, each = len(self.rows[1]) < len(self.rows[0]), range(size)
        cells = {(i, j): x for i in each for j, x in enumerate(self.rows[i], i * upper) if j < size}
        text = "\n".join([*cells.values(), *self.beside.get("deviation", [])])
        text = Column("", text, file, [], decimal, frozenset("." if "." in text else ","), " ").with_points(text)
        try:
            values = list(map(to_fmpq, text.split("\n")))
        except ArgumentError as error:
            raise DataError(f"{file}: {error}") from None
        given, scales = dict(zip(cells, values, strict=False)), values[len(cells) :]
        if not scales or any(given[k, k] != 1 for k in each):
            scales = [fmpq(1)] * size
        elif len(scales) != len(self.names):
            raise DataError(f"{file} has {len(scales)} standard deviations for {len(self.names)} variables")
        return [[given[(i, j) if (i, j) in given else (j, i)] * scales[i] * scales[j] for j in each] for i in each]

    def rounding(self) -> float:
        """Return the rounding of floats, if the entries have as many digits as programs save them with."""
        digits = (re.sub(r"[eE].*|\D", "", x).strip("0") for row in self.rows for x in row if not x.isdecimal())
        return DOUBLE[1] * any(len(own) >= DOUBLE[0] for own in digits)

    def is_plain(self) -> bool:
        """Whether the rows bear the names of the columns, or are symmetric with correlations of at most 1."""
        if self.labelled and not self.surplus:
            return True
        if self.surplus > 0 and not self.labelled:
            return False
        try:
            block = self.entries("", None, size := min(len(self.rows), 30))
        except DataError:
            return False
        pairs = [(block[i][j], block[j][i], block[i][i] * block[j][j]) for i, j in combinations(range(size), 2)]
        # Rows that are multiples of one another, as (1, 2) and (2, 4), are likelier an example of dependent data.
        if min(block[k][k] for k in range(size)) <= 0 or all(x * x >= product for x, _, product in pairs):
            return False
        return all(max(99 * x * x, 10**12 * (x - y) ** 2) <= 100 * product for x, y, product in pairs)


def rows_name_columns(columns: list[Column]) -> bool:
    """Whether most rows bear the name of a column, each its own: a matrix, though it may have gaps or other columns."""
    names = {column.name for column in columns if column.name and not looks_numeric(column.name)}
    if len(columns[0]) >= 2 * len(names):
        return False
    found = ([cell for cell in column.text.split("\n") if cell in names] for column in columns)
    return any(len(own) == len(set(own)) > max(len(columns[0]) / 2, 1) for own in found)


def holds_matrix(columns: list[Column]) -> bool:
    """Whether a short table opens with a covariance matrix, and has only a border or one for each group besides."""
    if (length := len(columns[0])) > _GROUPS * len(columns):
        return False
    numeric = [own for column in columns if not np.isnan(own := floats(column.rough_cells())).all()]
    table = np.array(numeric).T
    for start, size in product(range(_BORDER + 1), range(max(len(numeric) - 2 * _BORDER, 2), len(numeric) + 1)):
        if start + size <= len(numeric):
            part, stacked = table[:, start : start + size], length > size + _BORDER
            blocks = [part[top : top + size] for top in range(0, length if stacked else 1, size)]
            # The lags of a time series are symmetric too.
            is_lagged = length > 2 and (part[1:, :-1] == part[:-1, 1:]).all()
            if not is_lagged and all(len(block) == size and resembles_covariance(block) for block in blocks):
                return True
    return False


def find_matrix(cells: Iterable[list[str]], names: list[str] | None) -> FileMatrix | None:
    """Return the first rows that have the shape of a matrix and lie right below the names of its columns."""
    # Tables of correlations mark significance with stars.
    kept = ([x.strip().rstrip("*") for x in own if not is_missing(x) and not _RULE.fullmatch(x)] for own in cells)
    rows = list(filter(None, kept))
    # A row has up to four labels, and then its numbers.
    cuts = [next((k for k, x in enumerate(row[:5]) if looks_numeric(x)), len(row)) for row in rows]
    split = [(row[:cut], row[cut:]) for row, cut in zip(rows, cuts, strict=True)]
    for start in range(0 if names else 1, min(len(rows), 12)):
        header = names or header_names(rows[start - 1], len(rows[start - 1]) - 1)
        # Numbers name columns only if they count them.
        numbers = [name for name in header if looks_numeric(name)]
        if (
            split[start][1]
            and (names or not numbers or counts_up(numbers))
            and (found := _matrix(header, split[start:]))
        ):
            stated = (re.fullmatch(r"\(?(?:(?:[nN]|obs) *=? *)?(\d+)\)?", " ".join(row)) for row in rows[:start])
            found.beside.setdefault("count", []).extend(match[1] for match in stated if match)
            return found
        if not names and len(header) > 1 and len(split[start][1]) > 1:
            break
    return None


def _matrix(header: list[str], rows: list[tuple[list[str], list[str]]]) -> FileMatrix | None:
    known, body = set(header), []
    beside: dict[str, list[str]] = {}
    covariances, variable = [], ""
    for labels, values in rows:
        name = next((x for x in reversed(labels) if x in known), "")
        variable = name or variable
        if kind := next((kind for x in labels if x not in known and (kind := statistic_named(x))), ""):
            beside.setdefault(kind, []).extend(values)
        elif values:
            body.append((name, values))
            if {"cov", "covariance"} & {x.lower() for x in labels if x not in known}:
                covariances.append((variable, values))
    # SPSS and SAS may give correlations too.
    body = covariances if len(covariances) > 1 else body
    if counts_up([values[0] for _, values in body]) and max(len(x) - 1 for _, x in body) in (len(body), len(header)):
        # Each row has a number too many, which is its name.
        body = [("", values[1:]) for _, values in body]
    if labelled := len({name for name, _ in body} - {""}) > 1:
        body = [row for row in body if row[0]]
    if len(body) < 2 or not body[0][1]:
        return None
    first, width = body[0][0], len(body[0][1])
    size = len(names := header[-width:] if width > 1 else header[header.index(first) if first else 0 :])
    found = sorted(body[:size], key=lambda row: header.index(row[0])) if labelled else body[:size]
    lengths, count = [len(values) for _, values in found], len(found)
    shapes = [size] * count, list(range(1, count + 1)), list(range(size, size - count, -1))
    in_order = not labelled or [name for name, _ in found] == names[:count]
    if len(set(names)) < max(size, 2) or count < min(size, 10) or lengths not in shapes or not in_order:
        return None
    return FileMatrix(names, [values for _, values in found], labelled, len(body) - size, beside)
