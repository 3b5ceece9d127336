"""Cut the models on a number of vertices into shards, and measure a job before it starts.

Checkpoints name shards by their place in this plan, so the plan must not change between releases.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import ENUMERATED_VERTICES, LISTED, TABULATED_MODELS, VISITED_MODELS

from .burnside import burnside_count
from .colourings import Bytes, Colourings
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
    if one_by_one or restrictions.criteria or restrictions.where:
        # The thresholds of an undirected model take milliseconds, not microseconds.
        capacity, overhead = (500 if size < 5 else 2_000) if restrictions.directed else 100, 1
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


def shard_rows(shard: Iterable[Piece]) -> Iterator[tuple[Frame, Bytes]]:
    """Yield the models of a shard as edge colourings of frames, at least one at a time."""
    for frame, part in shard:
        if len(rows := frame.rows(part)):
            yield frame, rows


def job_size(size: int, restrictions: Restrictions, *, one_by_one: bool, insist: bool) -> int | None:
    """Return the number of models: exact without restrictions, else an estimate, and ``None`` if it is huge.

    Raise `LimitError` if the job is too large, unless ``insist``.
    """
    ENUMERATED_VERTICES.check(size)
    most = (VISITED_MODELS if one_by_one or restrictions.criteria or restrictions.where else TABULATED_MODELS).most

    def within(limit: int, amount: float, words: str) -> bool:
        if amount > limit and not insist:
            raise LimitError(
                f"on {size} vertices this job has {words.format(f'{int(amount):,}')}, past the limit of {limit:,}. "
                "Add restrictions, or run it all the same with insist=True"
            )
        return amount <= limit

    if not restrictions.narrows and size < ENUMERATED_VERTICES.most:
        count = burnside_count(size, restrictions.directed, restrictions.labelled, restrictions.include_incompatible)
        within(most, count, "{} models")
        return count
    # Listing graphs is much quicker than colouring them, so this limit is tried first.
    rules, most_frames = restrictions.rules, LISTED.most * 3 // 2
    one_each = restrictions.patterns or rules.uncoloured_vertices or rules.one_vertex_colour
    each = 1 if one_each else Colourings((size,)).size
    dags, frames = [], 0
    # Labelled copies of a graph are measured once, but count as often as the job visits them.
    for dag in visited_dags(size, replace(restrictions, weighted=True)):
        dags.append(dag)
        frames += each * (1 if restrictions.weighted else dag.copies)
        if not within(most_frames, frames, "at least {} vertex-coloured graphs"):
            return None
    models, labelled, most_labelled = 0.0, 0, 2 * TABULATED_MODELS.most
    for dag, colourings in _labelled_colourings(dags, restrictions):
        # A graph with a colouring has a model, however symmetric it is.
        models += dag.copies * max(colourings / len(dag.automorphisms), min(colourings, 1))
        labelled += colourings
        if size > _QUICKLY_MEASURED and not (
            within(most, models, "at least {} models") and within(most_labelled, labelled, "at least {} colourings")
        ):
            return None
    within(most, models, "about {} models")
    within(most_labelled, labelled, "{} labelled colourings")
    return round(models)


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
