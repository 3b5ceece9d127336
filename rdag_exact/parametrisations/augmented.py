"""The augmented sample matrices M and M′ (Makam, Reichenbach and Seigal, Definition 4.1)."""

from typing import Any

import sympy

from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.errors.arguments import instance, whole_number
from rdag_exact.errors.limits import TERMS
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG

from .arguments import require_directed
from .expressions import sparse_matrix
from .names import distinct_names, symbol_rows


def augmented_matrix(
    model: RDAG, colour: Colour, n_or_sample: int | Sample, *, top_row: bool = True
) -> sympy.ImmutableMatrix:
    """Return the augmented sample matrix M of a vertex colour, for symbolic or given data.

    There is a block of n columns for each vertex of the colour, in the order of ``model.vertices``. The top row holds
    their data. Below it is a row for each edge colour that points to them, in the order of ``model.edge_colour_keys``,
    which holds the sum of the data of the parents by that colour.

    Parameters
    ----------
    model : RDAG
    colour : hashable
        A vertex colour.
    n_or_sample : int or Sample
        A number of observations, where ``y_v_k`` is observation k of the vertex v; or data, centred as the sample says.
    top_row : bool
        Leave the top row out to get M′.
    """
    graph = require_directed(model, "augmented_matrix").numbered
    children = graph.vertex_classes[model.vertex_colour_number(colour)]
    sources: dict[int, dict[int, list[int]]] = {}
    if instance("top_row", top_row, bool):
        sources[-1] = {block: [child] for block, child in enumerate(children)}
    for block, child in enumerate(children):
        for parent, edge_colour in graph.incoming[child].items():
            sources.setdefault(edge_colour, {}).setdefault(block, []).append(parent)
    used = [vertex for row in sources.values() for vertices in row.values() for vertex in vertices]
    n, data = _data(model, n_or_sample, used)
    entries = {
        (row, block * n + k): sympy.Add(*(data[vertex][k] for vertex in vertices))
        for row, key in enumerate(sorted(sources))
        for block, vertices in sources[key].items()
        for k in range(n)
    }
    return sparse_matrix(len(sources), len(children) * n, entries)


def _data(model: RDAG, n_or_sample: Any, used: list[int]) -> tuple[int, dict[int, list[Any]]]:
    if not hasattr(n_or_sample, "__len__") and not hasattr(n_or_sample, "moments"):
        n = whole_number("n", n_or_sample, 1)
        TERMS.check(n * max(len(used), 1), "the augmented matrix")
        names, vertices = distinct_names("y", model.vertices), sorted(set(used))
        return n, dict(zip(vertices, symbol_rows([names[vertex] for vertex in vertices], n), strict=True))
    sample = checked_sample(n_or_sample)
    TERMS.check(sample.n * max(len(used), len(model.vertices)), "the augmented matrix")
    rows = sample.matrix(model.vertices).tolist()
    return len(rows[0]), dict(enumerate(rows))
