"""Results that are tables, and their exports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from rdag_exact.display import tables
from rdag_exact.display.exported import Exported
from rdag_exact.display.extras import notebook_module
from rdag_exact.display.parts import Figure, HeatMap, Report, Table
from rdag_exact.display.tables import Choice
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.proofs.provable import Doubt, Provable

_HEADINGS = {"alpha": "α", "beta": "β", "equals_rcon": "equals RCON", "is_group": "group"}


@dataclass(frozen=True, eq=False, repr=False)
class ResultTable(Provable, Exported):
    """Rows of results, to read or to export.

    Attributes
    ----------
    title : str
        What the rows cover.
    columns : tuple of str
    rows : tuple of tuple
        An example is a model here and in a data frame, and the model's text in the other exports.
    proved : bool
        Whether every threshold behind the table is proved.
    """

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    proved: bool
    heat_map: HeatMap | None = None
    doubt: Doubt = Doubt("some ranks rest on random evaluation")  # noqa: RUF009

    def report(self) -> Report:
        """Describe the table as plain data."""
        figures = [Figure(lambda: self.heat_map)] if self.heat_map else []
        return self._report(self.title, [Table(self.columns, self._cells()), *figures])

    def to_pandas(self) -> Any:
        """Return the table as a pandas data frame."""
        return notebook_module("pandas", "a data frame").DataFrame(list(self.rows), columns=list(self.columns))

    def to_latex(self, *, caption: str | None = None, label: str | None = None, columns: Choice = None) -> str:
        """Return the table as a LaTeX ``tabular``, or as a ``table`` if it has a caption or a label.

        Parameters
        ----------
        caption, label, columns
            As for any result. The caption is by default the title, and says so if the table is not proved.
        """
        if not isinstance(columns, Mapping):
            columns = {name: _heading(name) for name in tables.chosen([self._exported()], columns)}
        return super().to_latex(caption=caption, label=label, columns=columns)

    def to_dict(self) -> dict[str, Any]:
        """Return ``title``, ``proved`` and ``rows``, each row a dict."""
        rows = [dict(zip(self.columns, map(_json_value, row), strict=True)) for row in self.rows]
        return {"title": self.title, "proved": self.proved, "rows": rows}

    def _identity(self) -> tuple[Any, ...]:
        return (self.title, self.columns), self._cells(), self.proved

    def _exported(self) -> Table:
        return Table(self.columns, self._cells(), f"{self.title} ({self.status})")

    def _cells(self) -> list[list[Any]]:
        return [[_text(cell) if isinstance(cell, ColouredGraph | tuple) else cell for cell in row] for row in self.rows]


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or re.sub(" (lower|upper)$", r", \1 bound", name.replace("_", " "))


def _text(cell: object) -> str:
    return cell.to_text().strip().replace("\n", "; ") if isinstance(cell, ColouredGraph) else str(cell)


def _json_value(cell: object) -> object:
    if isinstance(cell, tuple | list):
        return list(map(_json_value, cell))
    plain = cell is None or isinstance(cell, int | str) or (isinstance(cell, float) and isfinite(cell))
    return cell if plain else _text(cell)


def sort_key(value: Any) -> tuple[Any, ...]:
    """Order plain values of mixed types: numbers, text, tuples, and then ``None``."""
    if isinstance(value, tuple):
        return 2, tuple(map(sort_key, value))
    return (3,) if value is None else (int(isinstance(value, str)), value)
