"""The Gram matrix M Mᵀ of each augmented matrix (Definition 4.1), from a sample's moments. M itself is never built."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from rdag_exact.data.moments import Moments
from rdag_exact.errors.limits import Limit
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered

LINKED_COEFFICIENTS = Limit(3_000, "the number of coefficients in one system of normal equations")
PARENT_PAIRS = Limit(200_000_000, "the number of pairs of parents with a common child")

_SMALL_SYSTEM = 8
_BATCH_PAIRS = 1 << 19


class Block(NamedTuple):
    """The part of one vertex colour's Gram matrix that comes from some of its vertices.

    ``gram`` has a row for each of ``edge_colours`` and, last, one for the top row of M. No edge colour is in two
    blocks of one vertex colour, so the blocks are separate least squares problems.
    """

    colour: int
    edge_colours: list[int]
    gram: list[list[Any]]


class _Family(NamedTuple):
    """A child and its parents: the variables, and the row of the block's Gram matrix that each adds to."""

    gram: list[list[Any]]
    variables: list[int]
    rows: list[int]


def linked(keys: Sequence[Iterable[Hashable]]) -> list[list[int]]:
    """Group the positions of a list that are joined by a chain of common keys."""
    holders: dict[Hashable, list[int]] = {}
    for position, own in enumerate(keys):
        for key in own:
            holders.setdefault(key, []).append(position)
    groups, seen = [], set()
    for first in range(len(keys)):
        if first not in seen:
            group = [first]
            seen.add(first)
            for position in group:
                for key in keys[position]:
                    fresh = [other for other in dict.fromkeys(holders.pop(key, ())) if other not in seen]
                    seen.update(fresh)
                    group += fresh
            groups.append(sorted(group))
    return groups


def blocks_by_colour(model: RDAG, moments: Moments, only: set[int] | None = None) -> tuple[list[list[Block]], Any]:
    """Return the blocks of each vertex colour, or ``only`` of some, and the factor that is in all their entries."""
    graph, blocks, families = model.numbered, [], []
    incoming = graph.incoming
    for colour, children in _independent_children(graph, split=moments.ring is None):
        if only is not None and colour not in only:
            continue
        edge_colours = sorted({t for child in children for t in incoming[child].values()})
        size = len(edge_colours)
        if size > LINKED_COEFFICIENTS.most:
            LINKED_COEFFICIENTS.check(size, f"vertex colour {model.vertex_colour_keys[colour]}")
        row = dict(zip(edge_colours, range(size), strict=True)).__getitem__
        blocks.append(Block(colour, edge_colours, gram := []))
        families += [_Family(gram, [*incoming[i], i], [*map(row, incoming[i].values()), size]) for i in children]
    pairs = sum(len(family.rows) ** 2 for family in families)
    if pairs > 5_000:
        moments, families = _with_parents_summed(moments, families, pairs)
        entries = sum((len(block.edge_colours) + 1) ** 2 for block in blocks)
        PARENT_PAIRS.check(max(entries, sum(len(family.rows) ** 2 for family in families)))
    by_colour: list[list[Block]] = [[] for _ in graph.vertex_classes]
    for block in blocks:
        size = len(block.edge_colours) + 1
        block.gram.extend([[0] * size for _ in range(size)])
        by_colour[block.colour].append(block)
    _add_products(moments, families)
    return by_colour, moments.scale


def _independent_children(graph: Numbered, *, split: bool) -> Iterator[tuple[int, Sequence[int]]]:
    for colour, children in enumerate(graph.vertex_classes):
        if len(children) == 1 or not split or graph.edge_colour_count <= _SMALL_SYSTEM:
            yield colour, children
        else:
            for group in linked([graph.incoming[child].values() or (None,) for child in children]):
                yield colour, [children[k] for k in group]


def _with_parents_summed(moments: Moments, families: list[_Family], pairs: int) -> tuple[Moments, list[_Family]]:
    """Add up the parents of one colour first, where that costs less than a product for each pair of them."""
    fewer = sum(len(set(family.rows)) ** 2 for family in families)
    # A pair costs Python about as much as numpy takes for forty observations.
    if 3 * fewer > pairs or moments.n * (fewer + sum(len(family.rows) for family in families)) > 40 * pairs:
        return moments, families
    groups: dict[tuple[int, ...], int] = {}
    summed = []
    for gram, variables, rows in families:
        parents: dict[int, list[int]] = {}
        for variable, row in zip(variables, rows, strict=True):
            parents.setdefault(row, []).append(variable)
        sums = [groups.setdefault(tuple(group), len(groups)) for group in parents.values()]
        summed.append(_Family(gram, sums, list(parents)))
    of_sums = moments.of_sums(list(groups))
    return (of_sums, summed) if of_sums else (moments, families)


def _add_products(moments: Moments, families: list[_Family]) -> None:
    left: list[int] = []
    right: list[int] = []
    targets: list[tuple[list[Any], list[int]]] = []
    for gram, variables, rows in families:
        for variable, row in zip(variables, rows, strict=True):
            left += [variable] * len(rows)
            right += variables
            targets.append((gram[row], rows))
            if len(left) > _BATCH_PAIRS:
                _add(targets, moments.products(left, right))
                left, right, targets = [], [], []
    if left:
        _add(targets, moments.products(left, right))


def _add(targets: list[tuple[list[Any], list[int]]], products: list[Any]) -> None:
    following = iter(products).__next__
    for row, columns in targets:
        for column in columns:
            row[column] += following()


def linked_groups(graph: Numbered) -> list[list[int]]:
    """Return the groups of two or more vertex colours that are linked by shared edge colours."""
    if graph.clash is None:
        return []
    incoming = [set(chain.from_iterable(graph.incoming[i].values() for i in c)) for c in graph.vertex_classes]
    return [group for group in linked(incoming) if len(group) > 1]
