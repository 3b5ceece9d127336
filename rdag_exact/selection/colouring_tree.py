"""Branch and bound on the colourings of the edges into a vertex colour, for many such problems at once.

Edges are placed one by one: each is deleted, joins a colour, or opens the next colour. A node's residual is that of
the model in which every unplaced edge has its own colour, so no leaf below it has a smaller one. A node holds the Gram
matrix of that regression, built by additions alone and factored afresh, so rounding errors do not compound.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rdag_exact.errors.limits import Budget

from .problem import Problem
from .rounding import Floats, Integers, colouring_shift, eliminated, trusted
from .scatter import Family
from .work import exact_steps

# Arrays of this many floats stay in the processor's cache. Deep trees take fewer, as a batch may wait at each depth.
_BATCH_FLOATS = 100_000


class Nodes(NamedTuple):
    """Nodes with the same numbers of placed edges and of colours. The last axis of each array runs over them."""

    item: Integers
    gram: Floats  # index 0 is the response, and c the colour c
    colours: Integers  # a row of zeros, then the colour of each placed edge; 0 is deleted

    def take(self, chosen: Integers) -> "Nodes":
        """Return a copy of some of the nodes."""
        return Nodes(*(array.take(chosen, -1) for array in self))


class Leaves(NamedTuple):
    """Complete colourings with the same number of colours, and lower bounds on their residuals, 0 only if exact."""

    item: Integers
    colour_count: int
    residual: Floats
    colours: Integers


class ColouringTree:
    """The trees of some items. An item is a vertex colour with a set of candidate parents for each member.

    Parameters
    ----------
    candidates : array
        A row for each item, with the candidates of each vertex, or -1 for a vertex that is no member.
    least : array, optional
        For each item, vertex and K, a lower bound on the residual of that member alone with at most K colours.
    """

    def __init__(self, problem: Problem, candidates: Integers, budget: Budget, least: Floats | None = None) -> None:
        self._problem, self._budget = problem, budget
        present = candidates >= 0
        counts = np.bitwise_count(candidates * present).astype(int)
        self.members, self._edges = present @ (1 << np.arange(problem.size)), counts.sum(1)
        self.most_colours = int(self._edges.max()) + 1
        shifts = colouring_shift(problem.size, self.most_colours) * problem.scatter.floats.diagonal()
        pairs, which = np.unique(np.stack([np.nonzero(present)[1], candidates[present]]), axis=1, return_inverse=True)
        starts, residuals = np.zeros(counts.shape, int), np.zeros(counts.shape)
        starts[present], residuals[present] = (x[which.ravel()] for x in self._tabulate(pairs.T.tolist(), shifts))
        self._residual, self._root = residuals.sum(1), (residuals - shifts * present).sum(1)
        began = self._order_edges(starts, counts)

        # What the members that have not begun must add to the residual, if there are K colours in the end.
        self._ahead = np.zeros((*counts.shape, self.most_colours + 1))
        if least is not None:
            excess = np.maximum(least - residuals[:, :, None], 0) * (counts > 0)[:, :, None]
            excess = np.take_along_axis(excess, began[:, :, None], 1)
            columns = np.minimum(np.arange(self.most_colours + 1), least.shape[2] - 1)
            self._ahead[:, :-1] = excess[:, :0:-1].cumsum(1)[:, ::-1, columns]
        self._room = np.full(self._ahead.shape, np.inf)
        budget.spend(300 + self._room.size // 100 + len(self._row) // 4)

    def _tabulate(self, pairs: list[list[int]], shifts: Floats) -> tuple[Integers, Floats]:
        """List the rows of each member's factor, aligned at their last entries. Return its first row and residual."""
        self._budget.spend(sum(10 + 3 * parents.bit_count() ** 2 for _, parents in pairs))
        factors = [self._problem.scatter.factor(child, parents) for child, parents in pairs]
        sizes = np.array([len(factor.parents) for factor in factors])
        rows = np.concatenate([factor.rows for factor in factors]).T
        self._band, self._response = rows[-1 - sizes.max() : -1].copy(), rows[-1].copy()
        parent = np.array([parent for factor in factors for parent in factor.parents], int)
        child = np.repeat([child for child, _ in pairs], sizes)
        self._pairs, self._shift = np.stack([parent, child], 1).astype(np.int8), shifts[parent]
        # Where vertices have their own variances, an item has exactly these parents.
        optional = np.array(self._problem.required)[child] >> parent & 1 == 0
        self._optional = optional & (self._problem.space.variances == "shared")
        # The most that this row or a later one of its member explains. It never rises, so sorting keeps their order.
        self._urgency = np.concatenate([np.maximum.accumulate(factor.rows[::-1, -1] ** 2)[::-1] for factor in factors])
        return sizes.cumsum() - sizes, np.array([factor.residual for factor in factors])

    def _order_edges(self, starts: Integers, counts: Integers) -> Integers:
        """Merge the rows of each item's members, the most urgent first. Return the members in the order they begin.

        Edge t of an item gets the place ``_first[item] + t``. That has its ``_row`` of the table, the ``_earlier``
        edges into the same member, and its ``_stage``, which tells the item and how many members have begun.
        """
        size, sizes = counts.shape[1], counts.ravel()
        member, offsets = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
        listed = np.arange(len(member))
        local = listed - offsets[member]
        rows, item = starts.ravel()[member] + local, member // size
        order = np.lexsort((-self._urgency[rows], item))
        self._first, self._row = self._edges.cumsum() - self._edges, rows[order]
        turn = np.argsort(order) - self._first[item] + 1
        back = np.arange(len(self._band) - 1, 0, -1)[:, None]
        self._earlier = np.where(back <= local, turn.take(listed - back, mode="clip"), 0).take(order, 1)
        begun = np.append(0, (local[order] == 0).cumsum())
        self._stage = item * size + begun[1:] - begun[self._first[item]] - 1
        first_turn = np.full(len(sizes), len(member) + 1)
        first_turn[sizes > 0] = turn[local == 0]
        return np.argsort(first_turn.reshape(counts.shape), 1)

    def limit(self, items: Integers, caps: Floats) -> None:
        """From now on seek only the leaves of these items whose residual, with K colours, is at most ``caps[:, K]``."""
        room = caps[:, None] - self._ahead[items]
        self._room[items] = np.maximum.accumulate(room[:, :, ::-1], 2)[:, :, ::-1]
        self._budget.spend(20 + room.size // 100)

    def edges(self, item: int) -> Integers:
        """Return an item's (parent, child) pairs, in the order in which they are placed."""
        return np.asarray(self._pairs[self._row[self._first[item] :][: self._edges[item]]])

    def leaves(self) -> Iterator[Leaves]:
        """Yield every leaf within the limits. Full batches go depth first, so few nodes wait at a time."""
        items = np.arange(len(self._root))
        roots = Nodes(items, self._root[None, None], np.zeros((1, len(items)), np.int16))
        if len(bare := items[self._edges == 0]):
            yield Leaves(bare, 0, self._residual[bare], roots.colours[1:, bare])
        waiting = {(0, 0): [roots.take(items[self._edges > 0])]}
        counts = {(0, 0): len(items) - len(bare)}
        while counts := {key: count for key, count in counts.items() if count}:
            full = [key for key, count in counts.items() if count >= self._batch_size(key[1])]
            placed, colours = key = max(full) if full else min(counts)
            nodes = _popped(waiting[key], self._batch_size(colours))
            counts[key] -= len(nodes.item)
            self._budget.spend(150 + len(nodes.item) * (colours + 4) ** 2 // 150)
            for children in self._children(nodes):
                if isinstance(children, Leaves):
                    yield children
                else:
                    key = placed + 1, len(children.gram) - 1
                    waiting.setdefault(key, []).append(children)
                    counts[key] = counts.get(key, 0) + len(children.item)

    def _batch_size(self, colours: int) -> int:
        return min(_BATCH_FLOATS, _BATCH_FLOATS * 60 // self.most_colours) // (colours + 3) ** 2 + 20

    def _children(self, nodes: Nodes) -> Iterator[Nodes | Leaves]:
        placed, new = len(nodes.colours) - 1, len(nodes.gram)
        place, each = self._first[nodes.item] + placed, np.arange(len(nodes.item))
        row, stage, unplaced = self._row[place], self._stage[place], self._edges[nodes.item] - placed - 1
        earlier = nodes.colours.take(self._earlier.take(place, 1) * len(each) + each)
        opened = self._with_new_colour(nodes.gram, row, earlier)
        residuals, room = _residuals_of_children(opened), self._room.reshape(-1, self.most_colours + 1)
        wanted = residuals <= room[:, new - 1][stage]
        wanted[new] = residuals[new] <= room[:, new][stage]
        self._obey_rules(wanted, nodes.colours, row, earlier, unplaced)

        for count, choices in (new - 1, slice(0, new)), (new, slice(new, None)):
            choice, source = np.divmod(np.flatnonzero(wanted[choices]), len(row))
            choice += choices.start
            colours = np.concatenate([nodes.colours.take(source, 1), [choice]], dtype=np.int16)
            item, bounds, last = nodes.item[source], residuals[choice, source], unplaced[source] == 0
            inner = ~last
            if not bounds.all():
                most = room[stage[source], count]
                failed = np.flatnonzero((bounds == 0) & (last | (most < np.inf)))
                # A child may be regular although the regression with one more colour is singular.
                bounds[failed] = _residuals(_merged(opened, source[failed], choice[failed], count))
                for k in failed[bounds[failed] == 0]:
                    bounds[k] = self._exact_residual(item[k], colours[1:, k])
                inner &= bounds <= most
            if last.any():
                yield Leaves(item[last], count, bounds[last], colours[1:, last])
            if not inner.all():
                item, choice, source, colours = item[inner], choice[inner], source[inner], colours[:, inner]
            if len(item):
                yield Nodes(item, _merged(opened, source, choice, count), colours)

    def _exact_residual(self, item: int, colours: Integers) -> float:
        """Return the residual of a node, in which each edge that is not yet placed has its own colour."""
        edges, scatter = self.edges(item), self._problem.scatter
        family = Family.coloured(
            int(self.members[item]), edges, np.append(colours, -1 - np.arange(len(edges) - len(colours)))
        )
        self._budget.spend(exact_steps(family))
        return scatter.rounded(scatter.residual(family))

    def _with_new_colour(self, gram: Floats, row: Integers, earlier: Integers) -> Floats:
        """Return the Gram matrices in which the next edge has opened a colour."""
        new, count, entries = len(gram), len(row), self._band.take(row, 1)
        cells = earlier.astype(int) * count + np.arange(count)
        sums = np.bincount(cells.ravel(), entries[:-1].ravel(), (new + 1) * count)
        vector = sums.astype(float, copy=False).reshape(new + 1, count)
        vector[0], vector[new] = self._response[row], entries[-1]
        opened: Floats = vector[:, None] * vector
        opened[:new, :new] += gram
        opened[new, new] -= self._shift[row]
        return opened

    def _obey_rules(
        self, wanted: Integers, colours: Integers, row: Integers, earlier: Integers, unplaced: Integers
    ) -> None:
        """Strike out the children that have no leaf in the space."""
        problem, new = self._problem, len(wanted) - 1
        wanted[0] &= self._optional[row]
        if problem.max_parents <= len(earlier):
            wanted[1:] &= (earlier > 0).sum(0) < problem.max_parents
        if problem.space.edges == "own":
            wanted[1:new] = False
        if problem.space.edges == "paired":
            alone = (colours == np.arange(1, new, dtype=np.int16)[:, None, None]).sum(1, dtype=np.int16) == 1
            spare = unplaced - alone.sum(0)
            wanted[1:new] &= spare + alone >= 0
            wanted[new] &= spare > 0


def _merged(opened: Floats, source: Integers, choice: Integers, count: int) -> Floats:
    """Return the Gram matrices of children with ``count`` colours, from those in which the edge has a colour alone."""
    gram, new = opened.take(source, 2), len(opened) - 1
    ends = np.searchsorted(choice, range(new + 1)).tolist()
    for colour in range(1, new):
        if ends[colour] < ends[colour + 1]:
            joining = gram[:, :, ends[colour] : ends[colour + 1]]
            joining[colour] += joining[new]
            joining[:, colour] += joining[:, new]
    return gram[: count + 1, : count + 1]


def _residuals(gram: Floats) -> Floats:
    matrices = gram[::-1, ::-1]
    while len(matrices) > 1:
        matrices = eliminated(matrices)
    return trusted(matrices[0, 0])


def _residuals_of_children(gram: Floats) -> Floats:
    """Return, in row c, the residual when the last colour is made equal to colour c; in row 0, when it is deleted.

    With the Cholesky factor L, the response's row y of it and w = L⁻¹b, the constraint bᵀθ = 0 adds (wᵀy)² / wᵀw.
    """
    new = len(gram) - 1
    # Under the colours and the response stand the constraints b, so that one loop finds L, y and each w.
    rows = np.zeros((2 * new + 1, new, gram.shape[2]))
    rows[:new], rows[new] = gram[1:, 1:], gram[0, 1:]
    rows[range(new + 1, 2 * new), range(new - 1)], rows[new + 1 :, -1] = 1, -1
    for j in range(new):
        band = rows[j : new + 2 + j]
        if j:
            band[:, j] -= np.einsum("ikb,kb->ib", band[:, :j], band[0, :j])
        band[1:, j] /= np.sqrt(band[0, j])
    y, w = rows[new], rows[new + 1 :]
    residuals = np.empty((new + 1, gram.shape[2]))
    residuals[new] = trusted(gram[0, 0] - np.einsum("kb,kb->b", y, y))
    added = np.einsum("ikb,kb->ib", w, y) ** 2 / np.einsum("ikb,ikb->ib", w, w)
    residuals[1:new], residuals[0] = added[:-1], added[-1]
    residuals[:new] = trusted((residuals[:new] + residuals[new]) * (residuals[new] > 0))
    return residuals


def _popped(waiting: list[Nodes], count: int) -> Nodes:
    """Take up to ``count`` nodes from the end of a list of batches."""
    parts = []
    while waiting and count:
        nodes = waiting.pop()
        if len(nodes.item) > count:
            waiting.append(Nodes(*(array[..., count:] for array in nodes)))
            nodes = Nodes(*(array[..., :count] for array in nodes))
        parts.append(nodes)
        count -= len(nodes.item)
    return parts[0] if len(parts) == 1 else Nodes(*(np.concatenate(x, -1) for x in zip(*parts, strict=True)))
