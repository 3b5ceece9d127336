"""The exports that every result which is a table has."""

import json
from abc import abstractmethod
from typing import Any

from . import tables
from .displayed import Displayed
from .extras import notebook_module
from .parts import Table


class Exported(Displayed):
    """A result that is one table."""

    @abstractmethod
    def _exported(self) -> Table:
        """The table, with the caption that it has in a file."""

    def to_pandas(self) -> Any:
        """Return the table as a pandas data frame, with decimals as floats."""
        table = self._exported()
        rows = [[float(x) if getattr(x, "is_Float", False) else x for x in row] for row in table.rows]
        return notebook_module("pandas", "a data frame").DataFrame(rows, columns=list(table.header))

    def to_csv(self) -> str:
        """Return the table as CSV."""
        return tables.to_csv(self._exported())

    def to_markdown(self) -> str:
        """Return the table in Markdown, under its title."""
        return tables.to_markdown(self._exported())

    def to_latex(self, *, caption: str | None = None, label: str | None = None, columns: tables.Choice = None) -> str:
        """Return the table as a LaTeX ``tabular``, or as a ``table`` if it has a caption or a label.

        Parameters
        ----------
        caption, label, columns
            As for any result. The caption is by default the title, and says so if the table is not proved.
        """
        (table,) = tables.with_columns([self._exported()], columns)
        if caption is None and label is None:
            return tables.to_latex(table)
        return tables.latex_float([table], self.report(), caption, label)

    def to_json(self) -> str:
        """Return `to_dict` as JSON."""
        return json.dumps(self.to_dict(), indent=2)
