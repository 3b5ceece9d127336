"""Cut the models on a number of vertices into shards, and measure a job before it starts.

Checkpoints name shards by their place in this plan, so the plan must not change between releases.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import Limit

from .burnside import count_models
from .colourings import Colourings, Rows
from .dags import ENUMERATED_VERTICES, Dag
from .frames import Frame, admitted_dags, all_frames, vertex_colourings
from .restrictions import Restrictions
from .shapes import shape_of

TABULATED_MODELS = Limit(1_000_000_000, "the number of models in a census or pattern table, without insist")
VISITED_MODELS = Limit(10_000_000, "the number of models built one by one in a search, without insist")

# The most labelled colourings that are generated, and the most frames, for each model that a limit allows.
_COLOURINGS_LIMIT, _FRAMES_LIMIT = 2 * TABULATED_MODELS.most, VISITED_MODELS.most // 2
# Up to here all graphs are listed in about a second, so a refusal can give the whole size.
_QUICKLY_MEASURED = 6
_ROWS_AT_ONCE = 120_000


class Piece(NamedTuple):
    """Some of the edge colourings of a frame."""

    frame: Frame
    part: Colourings

    def __repr__(self) -> str:
        return f"{self.frame.colour} {self.frame.edges} {self.part.prefix}"


Shard: TypeAlias = tuple[Piece, ...]


def all_shards(size: int, restrictions: Restrictions, *, one_by_one: bool) -> Iterator[Shard]:
    """Yield shards of at most a few seconds each, in the order of `all_models`."""
    if one_by_one or restrictions.criteria:
        capacity, overhead = 500 if size < 5 else 2_000, 1
    else:
        capacity, overhead = 120_000 if size < 6 else 4_000_000, 300
    shard: list[Piece] = []
    load = 0
    for frame in all_frames(size, restrictions):
        for part in frame.colourings.split(min(capacity, _ROWS_AT_ONCE)):
            weight = part.size + overhead
            if shard and load + weight > capacity:
                yield tuple(shard)
                shard, load = [], 0
            shard.append(Piece(frame, part))
            load += weight
    if shard:
        yield tuple(shard)


def shard_rows(shard: Shard) -> Iterator[tuple[Frame, Rows]]:
    """Yield the models of a shard as edge colourings of frames, at least one at a time."""
    for frame, part in shard:
        if len(rows := frame.rows(part)):
            yield frame, rows


class Size(NamedTuple):
    """How many models a job has, or ``None`` if measuring was cut short, and why it is too large if it is."""

    models: int | None
    excess: str | None

    def check(self, insist: bool) -> None:
        """Refuse a job that is too large."""
        if self.excess and not insist:
            raise LimitError(f"{self.excess}. Add restrictions, or run it all the same with insist=True (--insist)")


def job_size(size: int, restrictions: Restrictions, *, one_by_one: bool) -> Size:
    """Measure a job: exactly if nothing is left out, and otherwise roughly."""
    ENUMERATED_VERTICES.check(size, _astronomical(size, restrictions))
    most = (VISITED_MODELS if one_by_one or restrictions.criteria else TABULATED_MODELS).most
    models: float
    colourings, frames, whole = 0, 0.0, True
    if restrictions.narrows:
        models = 0
        for dag, its_colourings, its_frames in _labelled_counts(size, restrictions):
            models += its_colourings / len(dag.automorphisms)
            frames += its_frames / len(dag.automorphisms)
            colourings += its_colourings
            if size > _QUICKLY_MEASURED and (models > most or colourings > _COLOURINGS_LIMIT or frames > _FRAMES_LIMIT):
                whole = False
                break
    elif size < ENUMERATED_VERTICES.most:
        models = count_models(size, include_incompatible=restrictions.include_incompatible)
    else:
        return Size(None, f"{_astronomical(size, restrictions)}, past the limit of {most:,}")
    about = "more than " if not whole else "about " if restrictions.narrows else ""
    excesses = (
        f"on {size} vertices this job has {about}{round(found):,} {what}, past the limit of {limit:,}"
        for found, limit, what in [
            (models, most, "models"),
            (colourings, _COLOURINGS_LIMIT, "labelled colourings"),
            (frames, _FRAMES_LIMIT, "vertex-coloured graphs"),
        ]
        if found > limit
    )
    return Size(round(models) if whole else None, next(excesses, None))


def _astronomical(size: int, restrictions: Restrictions) -> str:
    """A complete DAG has no symmetry, so each partition of its edges is another model."""
    if restrictions.narrows or size < ENUMERATED_VERTICES.most:
        return ""
    size = min(size, ENUMERATED_VERTICES.most + 1)
    digits = len(str(Colourings((size * (size - 1) // 2,)).size))
    return f"there are more than 10^{digits - 1} models on {size} vertices"


def _labelled_counts(size: int, restrictions: Restrictions) -> Iterator[tuple[Dag, int, int]]:
    """Yield each graph with its numbers of colourings and of vertex colourings, symmetric ones counted apart."""
    by_degrees = not restrictions.patterns and restrictions.properties.keys() <= {"connected", "transitive"}
    known: dict[object, tuple[int, int]] = {}
    for dag in admitted_dags(size, restrictions):
        shape = shape_of(size, dag.edges)
        key = tuple(sorted(map(len, shape.parents))) if by_degrees else dag.edges
        if key not in known:
            bins = (restrictions.bins(shape, c) for c in vertex_colourings(dag, restrictions, one_per_orbit=False))
            counts = [Colourings(tuple(map(len, b)), restrictions.edge_colours).size for b in bins if b is not None]
            known[key] = sum(counts), len(counts)
        yield dag, *known[key]
