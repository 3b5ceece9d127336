"""What the labels of the rows say about summaries."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from rdag_exact.data.statistic_names import RUN, only_names_statistic, statistic_named

from .layout import counts_up
from .spelling import is_missing, looks_numeric


class Labels:
    """A column that may label the rows, with the look of each cell and the statistic that it names, if any."""

    def __init__(self, cells: list[str], is_first: bool) -> None:
        self.cells, self._is_first, self._times = cells, is_first, Counter(cells)
        looks = {cell: _look(cell) for cell in self._times}
        named = {cell: statistic_named(cell) for cell, look in looks.items() if look != "9"}
        self._looks, self._named = [looks[cell] for cell in cells], [named.get(cell, "") for cell in cells]

    def statistic(self, row: int) -> str:
        """Return the statistic that a row's own label names. M may be a sex, or follow K and L."""
        return self._named[row] if self._times[cell := self.cells[row]] == 1 and cell.lower() != "m" else ""

    def sets_apart(self, data: slice, run: slice) -> bool:
        """Whether no label in a run of rows looks like one of the data's."""
        return set(self._looks[run]).isdisjoint(self._looks[data])

    def groups(self) -> list[tuple[slice, slice]]:
        """Split the rows into groups, each with the run below it of labels that differ in look or name a statistic."""
        marked = [bool(kind) or look != self._looks[0] for kind, look in zip(self._named, self._looks, strict=True)]
        cuts = [0, *(k for k, pair in enumerate(pairwise(marked), 1) if pair[0] != pair[1]), len(marked)]
        parts = [] if marked[0] else [slice(*ends) for ends in pairwise(cuts)]
        return list(zip(parts[::2], parts[1::2], strict=False))

    def summaries(self) -> Iterator[int]:
        """Yield the rows that their labels alone show to be summaries."""
        cells, rows = self.cells, range(len(self.cells))
        others = [k for k in rows if not self._named[k]]
        looks, ends = {self._looks[k] for k in others}, {*rows[:RUN], *rows[-RUN:]}
        is_uniform = self._is_first and len(others) > 2 and len(looks) == 1 and "" not in looks
        # A label that recurs is a category, unless the others are names.
        has_names = len({cells[k] for k in others}) == len(others) > max(len(cells) / 2, 3)
        # Statistics may stand beside the data, in columns that are otherwise empty.
        if not self._is_first and 2 * self._times[""] > len(others):
            return
        counts = [bool(self._named[k]) and (k in ends if self._times[cells[k]] == 1 else has_names) for k in rows]
        for run in (list(run) for counted, run in groupby(rows, counts.__getitem__) if counted):
            if any(only_names_statistic(cells[k]) or (is_uniform and self._looks[k] not in looks) for k in run):
                yield from run
        # Below numbered rows, any word will do. The middle of a long table may be left out.
        end = next((k for k in rows if self._looks[k] != "9"), 0)
        are_words = self._is_first and all(look and "9" not in look for look in self._looks[end:])
        if are_words and end > max(len(cells) - RUN, 5) and counts_up(cells[: min(end, RUN)]):
            yield from rows[end:]


def _look(label: str) -> str:
    """Return what labels such as S1 and S27 share: the order of their capitals, small letters, digits and signs."""
    if looks_numeric(label):
        return "9"
    classes = ("A" if x.isupper() else "a" if x.islower() else "9" if x.isdigit() else "-" for x in label[:20])
    return "" if is_missing(label) else "".join(kind for kind, _ in groupby(classes))
