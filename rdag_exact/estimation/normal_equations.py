"""The Gram matrix M Mᵀ of each augmented matrix (Definition 4.1), from a sample's moments. M itself is never built."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.decimals import Array
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import Gram
from rdag_exact.errors.limits import DENSE_ROWS, EXACT_BITS, OPERATIONS
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered

_SMALL_SYSTEM = 64
_FEW_VERTICES = 24
_FEW_PAIRS = 20_000
_BATCH_PAIRS = 1 << 19


class Block(NamedTuple):
    """The part of one vertex colour's Gram matrix that comes from some of its vertices.

    ``gram`` has a row for each of ``edge_colours`` and, last, one for the top row of M. No edge colour is in two
    blocks of one vertex colour, so the blocks are separate least squares problems.
    """

    edge_colours: list[int]
    gram: list[list[Any]]


class _Families(NamedTuple):
    """Each child after its parents, one family after another, and where their products go in one flat list.

    The product of the members a and b of a family is added at ``origin + width * rows[a] + rows[b]``.
    """

    variables: list[int]
    rows: list[int]
    sizes: list[int]
    origins: list[int]
    widths: list[int]


def blocks_by_colour(model: RDAG, moments: Moments, only: set[int] | None = None) -> tuple[list[list[Block]], Any]:
    """Return the blocks of each vertex colour, or ``only`` of some, and the factor that is in all their entries."""
    graph, layout, entries = model.numbered, [], 0
    if graph.size <= _FEW_VERTICES and only is None and moments.ring is None:
        return _blocks_of_few(graph, moments), moments.scale
    variables, rows, sizes, origins, widths = families = _Families([], [], [], [], [])
    for colour in range(graph.vertex_colour_count) if only is None else sorted(only):
        for parents, children, edge_colours in _parts(graph, colour, split=moments.ring is None):
            size = len(edge_colours)
            if size > DENSE_ROWS.most:
                DENSE_ROWS.check(size, f"the normal equations of vertex colour {model.vertex_colour_keys[colour]}")
            row = dict(zip(edge_colours, range(size), strict=True)).__getitem__
            for child, own in zip(children, parents, strict=True):
                variables += (*own, child)
                rows += (*map(row, own.values()), size)
                sizes.append(len(own) + 1)
            origins += [entries] * len(children)
            widths += [size + 1] * len(children)
            layout.append((colour, edge_colours, entries))
            entries += (size + 1) ** 2
    EXACT_BITS.check(128 * entries, "the normal equations")
    if _pairs(families) > _FEW_PAIRS:
        moments, families = _with_parents_summed(moments, families)
        OPERATIONS.check(80 * _pairs(families), "forming the normal equations")
    flat = _summed_products(moments, families, entries)
    blocks: list[list[Block]] = [[] for _ in range(graph.vertex_colour_count)]
    for colour, edge_colours, origin in layout:
        width = len(edge_colours) + 1
        gram = [flat[start : start + width] for start in range(origin, origin + width * width, width)]
        blocks[colour].append(Block(edge_colours, gram))
    return blocks, moments.scale


def _blocks_of_few(graph: Numbered, moments: Moments) -> list[list[Block]]:
    """Add up entries of the whole scatter matrix in plain Python, where numpy's calls would cost more than the sums."""
    scatter = moments.product_array(*_all_pairs(graph.size)).reshape(graph.size, -1).tolist()
    blocks: list[list[Block]] = [[] for _ in range(graph.vertex_colour_count)]
    for colour, found in enumerate(blocks):
        for parents, children, edge_colours in _parts(graph, colour, split=True):
            last, row = len(edge_colours), {t: k for k, t in enumerate(edge_colours)}
            gram = [[0] * (last + 1) for _ in range(last + 1)]
            for child, own in zip(children, parents, strict=True):
                family = [(parent, row[t]) for parent, t in own.items()]
                family.append((child, last))
                for i, a in family:
                    products, sums = scatter[i], gram[a]
                    for j, b in family:
                        sums[b] += products[j]
            found.append(Block(edge_colours, gram))
    return blocks


@cache
def _all_pairs(size: int) -> tuple[Array, Array]:
    return np.divmod(np.arange(size * size), size)


def _parts(
    graph: Numbered, colour: int, *, split: bool
) -> Iterator[tuple[list[dict[int, int]], Sequence[int], list[int]]]:
    """Yield the vertices of a colour in groups that share no edge colour: their parents, they, and the colours."""

    def part(children: Sequence[int]) -> tuple[list[dict[int, int]], Sequence[int], list[int]]:
        parents = list(map(graph.incoming.__getitem__, children))
        return parents, children, sorted(set(chain.from_iterable(map(dict.values, parents))))

    parents, children, edge_colours = whole = part(graph.vertex_classes[colour])
    if split and len(children) > 1 and len(edge_colours) > _SMALL_SYSTEM:
        yield from map(
            part, connected_components({i: own.values() or (-1,) for i, own in zip(children, parents, strict=True)})
        )
    else:
        yield whole


def grams_with_variables(graph: Numbered, colour: int, blocks: Sequence[Block]) -> Iterator[Gram]:
    """Yield each block of a vertex colour, for rational data, with the variables that make up each of its rows."""
    for (parents, children, edge_colours), block in zip(_parts(graph, colour, split=True), blocks, strict=True):
        members: dict[int, list[int]] = {t: [] for t in edge_colours}
        for own in parents:
            for parent, t in own.items():
                members[t].append(parent)
        yield block.gram, [*members.values(), children]


def _pairs(families: _Families) -> int:
    return sum([size * size for size in families.sizes])


def _with_parents_summed(moments: Moments, families: _Families) -> tuple[Moments, _Families]:
    """Add up the parents of one colour first, where that costs less than a product for each pair of them."""
    if max(families.sizes) <= min(families.widths):
        return moments, families
    pairs, fewer = _pairs(families), sum(size * size for size in map(min, families.sizes, families.widths))
    # A pair costs Python about as much as numpy takes for thirty observations.
    if 3 * fewer > pairs or moments.n * (fewer + len(families.rows)) > 30 * pairs:
        return moments, families
    groups: dict[tuple[int, ...], int] = {}
    summed, start = families._replace(variables=[], rows=[], sizes=[]), 0
    for size in families.sizes:
        parents: dict[int, list[int]] = {}
        for member in range(start, start := start + size):
            parents.setdefault(families.rows[member], []).append(families.variables[member])
        summed.variables.extend(groups.setdefault(tuple(group), len(groups)) for group in parents.values())
        summed.rows.extend(parents)
        summed.sizes.append(len(parents))
    of_sums = moments.of_sums(list(groups))
    return (of_sums, summed) if of_sums else (moments, families)


def _summed_products(moments: Moments, families: _Families, entries: int) -> list[Any]:
    variables, rows = np.array(families[:2])
    by_family = np.array(families[2:])
    sizes, origins, widths = by_family.repeat(by_family[0], axis=1)
    firsts = (by_family[0].cumsum() - by_family[0]).repeat(by_family[0])
    starts = origins + widths * rows
    flat = np.zeros(entries, np.int64)
    cuts = [0, len(rows)]
    if (pairs := _pairs(families)) > _BATCH_PAIRS:
        cuts = sorted({*cuts, *sizes.cumsum().searchsorted(range(_BATCH_PAIRS, pairs, _BATCH_PAIRS)).tolist()})
    for part in map(slice, cuts, cuts[1:]):
        counts = sizes[part]
        ends = counts.cumsum()
        partners = np.arange(ends[-1]) + (firsts[part] + counts - ends).repeat(counts)
        places = starts[part].repeat(counts) + rows[partners]
        products = moments.product_array(variables[part].repeat(counts), variables[partners])
        if products.dtype == object or flat.dtype == object or int(abs(products).max()) * pairs >= 2**63:
            flat, products = flat.astype(object, copy=False), products.astype(object, copy=False)
        np.add.at(flat, places, products)
    return list(flat.tolist())
