"""Every model on a number of vertices, each once."""

from collections.abc import Iterator
from typing import Unpack

from rdag_exact.errors.limits import ENUMERATED_VERTICES
from rdag_exact.models.directed import RDAG

from .restrictions import RestrictionKeywords, Restrictions
from .shards import all_shards, shard_rows


def all_models(vertices: int | None = None, **restrictions: Unpack[RestrictionKeywords]) -> Iterator[RDAG]:
    """Yield the compatibly coloured DAGs, each once up to relabelling vertices and renaming colours.

    The order is fixed, with fewer edges first. Vertices are 1, 2, ..., with parents above their children; vertex
    colours are ``"s1"``, ``"s2"``, ... and edge colours ``"t1"``, ``"t2"``, ...

    Parameters
    ----------
    vertices : int
        From 1 to 8. Optional if ``dag`` is given.
    dag : RDAG, optional
        Only colourings of this graph, whose own colours are ignored. They carry its labels, but of those that differ
        by an automorphism of the graph only one is yielded.
    edges, vertex_colours, edge_colours : int or range, optional
        How many there must be.
    connected, transitive, edges_inside_colours, equals_rcon, is_group : bool, optional
        ``True`` keeps the models with the property, and ``False`` those without it.
    patterns : bool
        Only two layers: vertices coloured ``"parent"``, each with a child, over vertices coloured ``"child"``.
        The ranks and thresholds of any vertex colour of any model are those of such a pattern.
    include_incompatible : bool
        Also yield the colourings that are not compatible.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> for model in rd.all_models(2, edges=1):
    ...     model
    RDAG.parse('s1: 1, 2; t1: 2 -> 1')
    RDAG.parse('s1: 1; s2: 2; t1: 2 -> 1')
    >>> sum(1 for _ in rd.all_models(4, is_group=True))
    328
    """
    checked = Restrictions.read(restrictions)
    size = checked.vertices(vertices)
    ENUMERATED_VERTICES.check(size)
    shards = all_shards(size, checked, one_by_one=True)
    return (frame.model(row) for shard in shards for frame, rows in shard_rows(shard) for row in rows.tolist())
