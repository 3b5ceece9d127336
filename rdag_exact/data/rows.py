"""What a text file or a sheet hands on, numbered rows of text, and what the user says about those rows."""

from collections.abc import Iterator
from typing import NamedTuple

from .layout import Row


class Rows(NamedTuple):
    """The rows of one file or sheet. ``separator`` is empty for a sheet, whose cells cannot slip sideways."""

    name: str
    rows: Iterator[Row]
    separator: str = ""
    quoted_row_names: bool = False


class Choices(NamedTuple):
    """The arguments of `read_sample` that say which rows are which."""

    header_row: int | None
    names: list[str] | None
    skipped: frozenset[int]
    drop_incomplete: bool
