"""Run a counted census in two stages: the ranks of large patterns, which are nearly all the work, then the frames."""

from collections.abc import Iterator
from itertools import groupby, islice

from rdag_exact.running.runner import Result, Runner
from rdag_exact.search.enumeration.colourings import Colourings
from rdag_exact.search.enumeration.dags import Dag
from rdag_exact.search.enumeration.frames import vertex_colourings, visited_dags
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shapes import shape_of
from rdag_exact.search.tables.pattern_ranks import Support

from .frame_counts import CountedCensus, Graph
from .profile_counts import ProfileCounts, summed, tallied

# A support with fewer edges has at most 21,147 colourings, so each worker counts it for itself.
_LEAST_SHARED_EDGES = 10
_MOST_LISTED = 200_000
_PARTS_A_SHARD, _DAGS_A_SHARD = 64, 100


def can_count(size: int, restrictions: Restrictions, models: int | None) -> bool:
    """Whether the edge colourings of a frame are a product over its vertex colours, and counting them pays.

    Patterns have one factor and many symmetries, and criteria and spaces leave few models, so listing those is quicker.
    """
    narrowed = restrictions.criteria or restrictions.where or any(restrictions.rules)
    large = size > 5 and (models is None or models > _MOST_LISTED)
    return large and not (narrowed or restrictions.patterns or restrictions.any_colouring)


def counted_census(runner: Runner, size: int, restrictions: Restrictions, total: int | None) -> Iterator[Result]:
    """Yield the census in parts, fewest edges first."""
    dags = [dag for dag in visited_dags(size, restrictions) if restrictions.admits_graph(shape_of(size, dag.edges))]
    most_edges, colours = max((len(dag.edges) for dag in dags), default=0), restrictions.edge_colours
    counts = ProfileCounts(min(colours[-1], most_edges), most_edges - colours[0])
    supports = {
        each.factor.support
        for graph in (Graph(dag) for dag in dags if len(dag.edges) >= _LEAST_SHARED_EDGES)
        for colour in vertex_colourings(graph.dag, restrictions, one_per_orbit=False)
        for each in graph.classes(colour)
    }
    shards = []
    for support in counts.irreducible(supports, _LEAST_SHARED_EDGES):
        parts = list(counts.parts(support))
        shards += [(support, tuple(parts[k : k + _PARTS_A_SHARD])) for k in range(0, len(parts), _PARTS_A_SHARD)]
    patterns = sum(part.size for _, parts in shards for part in parts)
    for _, (support, found) in runner.results("ranks", _ranked, shards, patterns, "patterns"):
        for profile, count, example in found:
            counts.add(support, {bytes(profile): (count, example)})
    yield from runner.results("frames", CountedCensus(counts, restrictions), _batches(dags), total)


def _ranked(shard: tuple[Support, tuple[Colourings, ...]]) -> Result:
    support, parts = shard
    counts = summed(tallied(support, part.rows()) for part in parts)
    return sum(part.size for part in parts), (support, tuple((tuple(p), *found) for p, found in counts.items()))


def _batches(dags: list[Dag]) -> Iterator[tuple[Dag, ...]]:
    for _, alike in groupby(dags, lambda dag: len(dag.edges)):
        while batch := tuple(islice(alike, _DAGS_A_SHARD)):
            yield batch
