"""Find a covariance or correlation matrix, square or triangular, in the rows of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.arrays import resembles_covariance
from rdag_exact.data.cells import saved_rounding
from rdag_exact.data.statistic_names import statistic_named
from rdag_exact.errors import ArgumentError, DataError

from .layout import counts_up, header_names
from .spelling import Column, floats, is_missing, last_digit, looks_numeric

# The lines that Stata and Markdown draw in a table, and pandas' mark for a row that goes on.
_RULE = re.compile(r"[|\\]|[-+|:=]{3,}")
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
        # R prints each column with its own decimals, so a long entry may be a rounding of its mirror image.
        units = dict(zip(cells, map(last_digit, text.split("\n")), strict=False))
        for (i, j), unit in units.items():
            if unit > units.get((j, i), unit) and 0 < 2 * abs(given[i, j] - given[j, i]) <= (step := to_fmpq(unit)):
                given[i, j] = given[j, i] if abs(given[i, j]) >= 1000 * step else given[i, j]
        if not scales or any(given[k, k] != 1 for k in each):
            scales = [fmpq(1)] * size
        elif len(scales) != len(self.names):
            raise DataError(f"{file} has {len(scales)} standard deviations for {len(self.names)} variables")
        return [[given[(i, j) if (i, j) in given else (j, i)] * scales[i] * scales[j] for j in each] for i in each]

    def rounding(self) -> float:
        """Return the rounding of floats, if the entries have as many digits as programs save them with."""
        digits = (re.sub(r"[eE].*|\D", "", x).strip("0") for row in self.rows for x in row if not x.isdecimal())
        return float(saved_rounding(max((int(own[:18] or 0) for own in digits), default=0)))

    def is_plain(self) -> bool:
        """Whether the rows bear the names of the columns, or are symmetric with correlations of at most 1."""
        if self.labelled and not self.surplus:
            return True
        # Two rows beside some labelled M or Max are likelier a few observations.
        if not self.labelled and (self.surplus > 0 or (len(self.rows) == 2 and self.beside.keys() - {"count"})):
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
    """Whether a short table has a covariance matrix at its top or bottom, but for a border."""
    if (length := len(columns[0])) > _GROUPS * len(columns):
        return False
    numeric = [own for column in columns if not np.isnan(own := floats(column.rough_cells())).all()]
    table, sizes = np.array(numeric).T, range(max(len(numeric) - 2 * _BORDER, 2), min(len(numeric), length) + 1)
    for left, size in product(range(_BORDER + 1), sizes):
        part = table[:, left : left + size]
        # The lags of a time series are symmetric too.
        if left + size > len(numeric) or (length > 2 and (part[1:, :-1] == part[:-1, 1:]).all()):
            continue
        # Two rows prove too little, unless they are nearly all.
        tops = {*range(min(_BORDER, length - size) + 1), length - size} if size > 2 else {0}
        if size == 2 and length > size + _BORDER:
            if length % 2 == 0 and all(map(resembles_covariance, np.split(part, length // 2))):
                return True
        elif any(resembles_covariance(part[top : top + size]) for top in tops):
            return True
    return False


def is_triangle(cells: list[list[str]]) -> bool:
    """Whether three or more rows have 1, 2, 3, ... numbers and no gaps, but for a border of rows and two columns."""
    rows = [row for row in cells if any(map(looks_numeric, row))]
    counts = [0 if any(map(is_missing, row[1:])) else sum(map(looks_numeric, row)) for row in rows]
    stairs = (list(range(first, max(counts, default=0) + 1)) for first in (1, 2, 3))
    stairs = (own for own in stairs if len(own) >= max(len(rows) - _BORDER, 3))
    return any(counts[top : top + len(own)] in (own, own[::-1]) for own in stairs for top in range(_BORDER + 1))


def _unwrapped(rows: list[list[str]]) -> list[list[str]]:
    """R, pandas, Stata and LISREL print a wide matrix in blocks of columns. Join them by the names of the rows."""
    whole: dict[str, list[str]] = {row[0]: row[:1] for row in rows if row[1:] and looks_numeric(row[1])}
    headers: list[int] = []
    names: dict[str, None] = {}
    for k, row in enumerate(rows):
        if all(name in whole and name not in names and not looks_numeric(name) for name in row):
            headers.append(k)
            names |= dict.fromkeys(row)
    if len(headers) < 2:
        return rows
    for k, row in enumerate(rows):
        if k > headers[0] and k not in headers and row[0] in whole:
            whole[row[0]] += row[1:]
    others = [row for row in rows[headers[0] :] if row[0] not in whole]
    return [*rows[: headers[0]], list(names), *(row for row in whole.values() if row[1:]), *others]


def find_matrix(cells: Iterable[list[str]], names: list[str] | None) -> FileMatrix | None:
    """Return the first rows that have the shape of a matrix and lie right below the names of its columns."""
    # Tables of correlations mark significance with stars.
    kept = ([x.strip().rstrip("*") for x in own if not is_missing(x) and not _RULE.fullmatch(x)] for own in cells)
    rows = _unwrapped(list(filter(None, kept)))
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
        # A row that comes once under an unknown label may hold standard deviations.
        times = Counter(" ".join(labels) for labels, values in rows if len(values) > 1 and known.isdisjoint(labels))
        beside["unknown"] = [
            label for label in times if times[label] == 1 and not any(map(statistic_named, label.split()))
        ]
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
