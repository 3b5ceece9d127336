"""The census of one shard: how many of its models have each combination of values, and the first that has it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from rdag_exact.ranks import thresholds
from rdag_exact.ranks.unknown import known
from rdag_exact.running.runner import Result
from rdag_exact.search.enumeration.colourings import Bytes
from rdag_exact.search.enumeration.frames import Coded, Frame
from rdag_exact.search.enumeration.shapes import CRITERIA, Shape
from rdag_exact.search.enumeration.shards import Piece, shard_rows
from rdag_exact.search.user_functions import column_value

from .colour_thresholds import colour_outcomes

COLUMNS = (
    *("edges", "vertex_colours", "connected", "transitive", "edges_inside_colours"),
    *("edge_colours", "compatible", "equals_rcon", "is_group", "proved", "existence", "uniqueness"),
    *("existence_lower_gap", "existence_upper_gap", "uniqueness_lower_gap", "uniqueness_upper_gap"),
)
UNDIRECTED_COLUMNS = (
    *("edges", "vertex_colours", "connected", "edges_inside_colours"),
    *("edge_colours", "proved", "weak", "existence"),
)

Values: TypeAlias = tuple[Any, ...]
Cell: TypeAlias = tuple[Values, int, Coded]

# A model's values are packed in a word of eight bytes. The first seven are maxima of `Outcome` over its vertex colours.
_FLAGS, _EDGE_COLOURS = 6, 7
_UNPROVED, _INCOMPATIBLE, _CRITERION = 1, 2, {"equals_rcon": 4, "is_group": 8}


class Tally:
    """Counts by values, each with the example that came first."""

    def __init__(self) -> None:
        self._cells: dict[Values, list[Any]] = {}

    def add(self, cells: Iterable[Cell]) -> None:
        """Count more models, which come later in the order of `all_models`."""
        for values, count, example in cells:
            self._cells.setdefault(values, [values, 0, example])[1] += count

    def cells(self) -> tuple[Cell, ...]:
        """Return the cells in the order of their examples."""
        return tuple(map(tuple, self._cells.values()))

    def result(self) -> Result:
        """Return the cells as the result of a shard."""
        return sum(count for _, count, _ in self._cells.values()), self.cells()


def distinct(words: Bytes) -> Iterable[tuple[int, int, int]]:
    """Return, for each distinct row of eight bytes, where it first comes, its value as a word, and how often."""
    if len(words) == 1:
        return [(0, int.from_bytes(words.tobytes(), "little"), 1)]
    found, first, counts = np.unique(words.view("<u8").ravel(), return_index=True, return_counts=True)
    return sorted(zip(first.tolist(), found.tolist(), counts.tolist(), strict=True))


def shard_census(
    columns: Mapping[str, Callable[[Any], Any]], shard: Iterable[Piece], *, linked: bool = False
) -> Result:
    """Tally a shard by the built-in columns and the user's. ``linked`` asks for the uniqueness of linked colours."""
    tally = Tally()
    for frame, rows in shard_rows(shard):
        shared = frame_values(frame.shape, len(set(frame.colour)), frame.shape.has_edge_inside(frame.colour))
        if not frame.restrictions.directed:
            shared, values = (*shared[:3], shared[4]), map(_undirected_values, frame.models(rows))
        elif linked:
            words = _words(frame, rows).view("<u8").ravel().tolist()
            values = map(_with_linked_uniqueness, words, frame.models(rows))
        elif columns:
            values = map(word_values, _words(frame, rows).view("<u8").ravel().tolist())
        else:
            for first, word, count in distinct(_words(frame, rows)):
                tally.add([(shared + word_values(word), count * frame.dag.copies, frame.coded(rows[first].tolist()))])
            continue
        for row, model, built_in in zip(rows.tolist(), frame.models(rows), values, strict=True):
            own = tuple([column_value(name, column, model) for name, column in columns.items()])
            tally.add([(shared + built_in + own, frame.dag.copies, frame.coded(row))])
    return tally.result()


def _with_linked_uniqueness(word: int, model: Any) -> Values:
    values = word_values(word)
    place = COLUMNS.index("uniqueness") - COLUMNS.index("edge_colours")
    if values[place] is not None:
        return values
    return *values[:place], known(thresholds(model).uniqueness), *values[place + 1 :]


def _undirected_values(model: Any) -> Values:
    found: Any = thresholds(model)
    pair = known(found.weak), known(found.existence)
    return len(model.edge_colour_keys), found.proved and None not in pair, *pair


def frame_values(shape: Shape, vertex_colours: int, edges_inside_colours: bool) -> Values:
    """Return the first columns, which do not depend on the edge colours."""
    return len(shape.edges), vertex_colours, shape.connected, shape.transitive, edges_inside_colours


def _words(frame: Frame, rows: Bytes) -> Bytes:
    words = np.zeros((len(rows), 8), dtype=np.uint8)
    for colour in set(frame.colour):
        np.maximum(words, colour_outcomes(frame, colour, rows), out=words)
    words[:, _EDGE_COLOURS] = rows.max(axis=1) + 1 if frame.edges else 0
    if frame.restrictions.include_incompatible:
        words[~frame.within_keys([frame.colour[child] for _, child in frame.dag.edges], rows), _FLAGS] |= _INCOMPATIBLE
    given = frame.restrictions.criteria
    for name in CRITERIA:
        if given.get(name, True):
            words[slice(None) if name in given else frame.meeting(name, rows), _FLAGS] |= _CRITERION[name]
    return words


@cache
def word_values(word: int) -> Values:
    """Return the other columns from a model's word."""
    existence, uniqueness, e_lower, e_upper, u_lower, u_upper, flags, edge_colours = word.to_bytes(8, "little")
    compatible = not flags & _INCOMPATIBLE
    return (
        *(edge_colours, compatible, *(bool(flags & bit) for bit in _CRITERION.values()), not flags & _UNPROVED),
        *(existence, uniqueness if compatible else None, existence - e_lower, e_upper - existence),
        *((uniqueness - u_lower, u_upper - uniqueness) if compatible else (None, None)),
    )
