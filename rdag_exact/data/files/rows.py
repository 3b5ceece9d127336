"""What a text file or a sheet hands on, numbered rows of text, and what the user says about those rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

Row: TypeAlias = tuple[int, list[str]]
"""The number of a row in its file, from 1, and its cells."""


class Batch(NamedTuple):
    """Consecutive rows. If all are plain and of one length, ``cells`` lists them end to end, which is far quicker."""

    rows: Iterable[Row]
    numbers: range = range(0)
    cells: Sequence[str] = ()


class Rows(NamedTuple):
    """The rows of one file or sheet. ``separator`` is empty for a sheet, whose cells cannot slip sideways."""

    name: str
    batches: Iterator[Batch]
    separator: str = ""
    quoted_row_names: bool = False


class Choices(NamedTuple):
    """The arguments of `read_sample` that say which rows are which."""

    header_row: int | None
    names: list[str] | None
    skipped: frozenset[int]
    drop_incomplete: bool
