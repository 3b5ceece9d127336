"""Cut the models on a number of vertices into shards, and measure a job before it starts.

Checkpoints name shards by their place in this plan, so the plan must not change between releases.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import (
    ENUMERATED_VERTICES,
    EXAMINED_FRAMES,
    GENERATED_COLOURINGS,
    TABULATED_MODELS,
    VISITED_MODELS,
)

from .burnside import count_models
from .colourings import Colourings, Rows
from .dags import Dag
from .frames import Frame, all_frames, vertex_colourings, visited_dags
from .restrictions import Restrictions
from .shapes import shape_of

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

    def excess(amount: str, limit: int) -> str:
        return f"on {size} vertices this job has {amount}, past the limit of {limit:,}"

    if not restrictions.narrows:
        if size == ENUMERATED_VERTICES.most:
            return Size(None, f"{_astronomical(size, restrictions)}, past the limit of {most:,}")
        count = count_models(size, include_incompatible=restrictions.include_incompatible)
        return Size(count, excess(f"{count:,} models", most) if count > most else None)
    # Listing graphs is much quicker than colouring them, so this limit is tried first.
    each = 1 if restrictions.patterns else Colourings((size,)).size
    dags = list(islice(visited_dags(size, restrictions), EXAMINED_FRAMES.most // each + 1))
    if len(dags) * each > EXAMINED_FRAMES.most:
        return Size(None, excess(f"more than {len(dags) * each:,} vertex-coloured graphs", EXAMINED_FRAMES.most))
    models, labelled, about = 0.0, 0, "about"
    for dag, colourings in _labelled_colourings(dags, restrictions):
        models, labelled = models + colourings / len(dag.automorphisms), labelled + colourings
        if size > _QUICKLY_MEASURED and (models > most or labelled > GENERATED_COLOURINGS.most):
            about = "more than"
            break
    total = round(models) if about == "about" else None
    if models > most:
        return Size(total, excess(f"{about} {int(models):,} models{' to try' * bool(restrictions.criteria)}", most))
    if labelled > GENERATED_COLOURINGS.most:
        return Size(total, excess(f"{about} {labelled:,} labelled colourings", GENERATED_COLOURINGS.most))
    return Size(total, None)


def _astronomical(size: int, restrictions: Restrictions) -> str:
    """A complete DAG has no symmetry, so each partition of its edges is another model."""
    if restrictions.narrows or size < ENUMERATED_VERTICES.most:
        return ""
    size = min(size, ENUMERATED_VERTICES.most + 1)
    digits = len(str(Colourings((size * (size - 1) // 2,)).size))
    return f"there are more than 10^{digits - 1} models on {size} vertices"


def _labelled_colourings(dags: list[Dag], restrictions: Restrictions) -> Iterator[tuple[Dag, int]]:
    """Yield each graph that meets the restrictions, with the number of colourings that are generated for it."""
    by_degrees = not restrictions.patterns and restrictions.properties.keys() <= {"connected", "transitive"}
    known: dict[object, int] = {}
    for dag in dags:
        shape = shape_of(dag.size, dag.edges)
        if not restrictions.admits_graph(shape):
            continue
        key = tuple(sorted(map(len, shape.parents))) if by_degrees else dag.edges
        if key not in known:
            colours = vertex_colourings(dag, restrictions, one_per_orbit=False)
            bins = Counter(tuple(map(len, b)) for c in colours if (b := restrictions.bins(shape, c)) is not None)
            known[key] = sum(times * Colourings(sizes, restrictions.edge_colours).size for sizes, times in bins.items())
        yield dag, known[key]
