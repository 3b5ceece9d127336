"""What a census found, by any of its columns."""

from dataclasses import dataclass, replace
from typing import Any

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import HeatMap, Report
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import one_of
from rdag_exact.proofs.provable import Doubt
from rdag_exact.search.enumeration.frames import Model, decoded
from rdag_exact.search.enumeration.restrictions import Restrictions, vertices_text

from .census_cells import Cell, Tally, Values
from .tabulated import ResultTable, sort_key

_HEAT_MAP_SIDE = 40


@dataclass(frozen=True, eq=False, repr=False)
class Census(Displayed):
    """The result of `census`.

    Attributes
    ----------
    vertices : int
    columns : tuple of str
        What the models can be counted by.
    """

    vertices: int
    columns: tuple[str, ...]
    _cells: tuple[Cell, ...]
    _restrictions: Restrictions

    @property
    def total(self) -> int:
        """The number of models."""
        return sum(count for _, count, _ in self._cells)

    @property
    def proved(self) -> bool:
        """Whether the thresholds of every model are known and proved."""
        return self._doubt(self._thresholds) is None

    @property
    def _thresholds(self) -> tuple[str, ...]:
        return ("existence", "uniqueness") if self._restrictions.directed else ("weak", "existence")

    def _doubt(self, columns: tuple[str, ...]) -> Doubt | None:
        """Say why the counts by these columns are not proved: a count of ``None`` is no count of a threshold."""
        unproved = (False,) in self.counts("proved")
        if unproved and self._restrictions.directed:
            return ResultTable.doubt
        unknown = any((None,) in self.counts(name) for name in self._thresholds if name in columns)
        return Doubt("some thresholds are unknown") if unproved or unknown else None

    def _identity(self) -> tuple[Any, ...]:
        return (self.vertices, self.columns), self._restrictions, self.counts(*self.columns)

    def to_dict(self) -> dict[str, Any]:
        """Return the table by the two thresholds for ``json.dumps``."""
        return self.table().to_dict()

    def to_latex(self, **options: Any) -> str:
        """Return the table by the two thresholds, with the options of `ResultTable.to_latex`."""
        return self.table().to_latex(**options)

    def counts(self, *columns: str) -> dict[tuple[Any, ...], int]:
        """Return the number of models for each combination of values that occurs, in increasing order."""
        return {values: count for values, count, _ in self._grouped(columns)}

    def examples(self, *columns: str) -> dict[tuple[Any, ...], Model]:
        """Return a model with the fewest edges for each combination of values."""
        return {values: decoded(example, self._restrictions) for values, _, example in self._grouped(columns)}

    def table(self, *columns: str, examples: bool = True) -> ResultTable:
        """Return the counts as a table to show or export, by the two thresholds if no column is named.

        The column ``models`` holds the counts, and ``example`` a model for each row unless ``examples`` is false.
        """
        columns = columns or self._thresholds
        cells = self._grouped(columns)
        rows = tuple(
            (*values, count, decoded(example, self._restrictions)) if examples else (*values, count)
            for values, count, example in cells
        )
        title = f"Census of the {self.total:,} {self._restrictions.words()} on {vertices_text(self.vertices)}"
        header = (*columns, "models", "example") if examples else (*columns, "models")
        doubt = self._doubt(columns)
        return ResultTable(title, header, rows, doubt is None, _heat_map(columns, cells), doubt or ResultTable.doubt)

    def report(self) -> Report:
        """Describe the census as plain data."""
        report = self.table().report()
        if not self._restrictions.directed:
            return report
        rcon, group = (self.counts(name).get((True,), 0) for name in ("equals_rcon", "is_group"))
        summary = f"Equal to their RCON model: {rcon:,}. With A(G,c) a group: {group:,}."
        return replace(report, parts=[*report.parts, summary])

    def _grouped(self, columns: tuple[str, ...]) -> list[Cell]:
        places = [self.columns.index(name) for name in checked_columns(columns, self.columns)]
        tally = Tally()
        tally.add((tuple([values[k] for k in places]), count, example) for values, count, example in self._cells)
        return sorted(tally.cells(), key=lambda cell: sort_key(cell[0]))


def checked_columns(names: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
    """Return the names of columns, or refuse one that is unknown or repeated."""
    for place, name in enumerate(names):
        if one_of("a column", name, known) in names[:place]:
            raise ArgumentError(f"the column {name!r} is named twice")
    return names


def _heat_map(columns: tuple[str, ...], cells: list[Cell]) -> HeatMap | None:
    if len(columns) != 2 or not cells:
        return None
    counts: dict[Values, int] = {values: count for values, count, _ in cells}
    down, across = (sorted({values[axis] for values in counts}, key=sort_key) for axis in (0, 1))
    if max(len(down), len(across)) > _HEAT_MAP_SIDE:
        return None
    grid = [[counts.get((row, column), 0) for column in across] for row in down]
    return HeatMap(columns[0], columns[1], list(map(str, down)), list(map(str, across)), grid)
