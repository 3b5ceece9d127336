"""List or count the models on a number of vertices."""

from collections.abc import Iterator
from typing import Any, Unpack

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import ENUMERATED_VERTICES

from .burnside import burnside_count
from .restrictions import RestrictionKeywords, Restrictions
from .shards import all_shards, job_size, shard_rows


def all_models(vertices: int | None = None, **restrictions: Unpack[RestrictionKeywords]) -> Iterator[Any]:
    """Yield the compatibly coloured DAGs, each once up to relabelling vertices and renaming colours.

    The order is fixed, with fewer edges first. Vertices are 1, 2, ..., with parents above their children unless
    ``labelled``. Vertex colours are ``"s1"``, ``"s2"``, ... and edge colours ``"t1"``, ``"t2"``, ...

    Parameters
    ----------
    vertices : int
        From 1 to 8. Optional if a graph is given.
    directed : bool
        ``False`` for `RCON` models: every colouring of every undirected graph.
    labelled : bool
        Every labelling of the vertices, not one model of each isomorphism class.
    dag, graph : RDAG or RCON, optional
        Only colourings of this graph, whose own colours are ignored; ``dag`` takes only an RDAG. They carry its labels,
        but of those that differ by an automorphism of the graph only one is yielded, unless ``labelled``.
    space : str, optional
        A space of `select_model`, such as ``"bpec"``. Undirected models have ``"uncoloured"`` and ``"symmetry"``.
    uncoloured_edges : bool
        Only models in which each edge has a colour of its own.
    where : callable, optional
        Only models for which this returns true.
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
    return (model for shard in shards for frame, rows in shard_rows(shard) for model in frame.models(rows))


def count_models(vertices: int | None = None, **restrictions: Unpack[RestrictionKeywords]) -> int:
    """Return the number of models that `all_models` yields.

    Parameters
    ----------
    vertices, **restrictions
        As for `all_models`. With only ``directed``, ``labelled`` and ``include_incompatible``, Burnside's lemma gives
        the number at once. With others the colourings are listed, within the limits of a census.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> [rd.count_models(m) for m in range(1, 7)]
    [1, 4, 45, 3085, 2166684, 26418553602]
    >>> rd.count_models(4, directed=False, labelled=True), rd.count_models(4, space="uncoloured", labelled=True)
    (13155, 543)
    """
    checked = Restrictions.read(restrictions).for_counting()
    size = checked.vertices(vertices)
    ENUMERATED_VERTICES.check(size)
    if not checked.narrows:
        return burnside_count(size, checked.directed, checked.labelled, checked.include_incompatible)
    try:
        job_size(size, checked, one_by_one=False, insist=False)
    except LimitError as error:
        raise LimitError(str(error).replace("insist=True", "more_work")) from None
    shards = all_shards(size, checked, one_by_one=False)
    return sum(len(rows) * frame.dag.copies for shard in shards for frame, rows in shard_rows(shard))
