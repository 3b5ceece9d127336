"""The sets of edge colours whose reversal keeps a model to second order at a diagonal Ψ.

Every equivalent coloured DAG comes from one of them. `docs/mathematics/equivalence.md` has the proof.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product

from flint import fmpq

from rdag_exact.errors.limits import Budget
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.kinds import pattern_of

# That an edge colour is reversed, or that it is not.
Choice = tuple[int, bool]


def reversible_colours(graph: Numbered) -> list[int]:
    """Return the edge colours that join each vertex of one colour to vertices of one other colour, and cover both."""
    colour, sizes, found = graph.vertex_colour, list(map(len, graph.vertex_classes)), []
    for t, edges in enumerate(graph.edge_classes):
        s, u = colour[graph.tails[edges[0]]], colour[graph.heads[edges[0]]]
        if s != u and len(edges) >= max(sizes[s], sizes[u]):
            tails, heads = {graph.tails[e] for e in edges}, {graph.heads[e] for e in edges}
            if tails == set(graph.vertex_classes[s]) and heads == set(graph.vertex_classes[u]):
                found.append(t)
    return found


class Reversals:
    """The choices for the ``free`` edge colours, with the combinations of them that are ruled out."""

    def __init__(self, graph: Numbered, budget: Budget) -> None:
        self.graph, self.free, self._budget = graph, set(reversible_colours(graph)), budget
        self._forbidden: dict[Choice, list[frozenset[Choice]]] = defaultdict(list)
        self._forced: list[Choice] = []
        if self.free:
            self._pattern = pattern_of(graph, symmetric=True)
            self._sizes = [*map(len, graph.vertex_classes), *map(len, graph.edge_classes)]
            self._forbid_curvature()
            self._forbid_triangles()

    def _forbid(self, *choices: Choice) -> None:
        """Rule out a combination. A colour that is not free is never reversed."""
        if not any((t, not turned) in choices or (turned and t not in self.free) for t, turned in choices):
            left = frozenset(choice for choice in choices if choice[0] in self.free)
            self._forced += [(t, not turned) for t, turned in left if len(left) == 1]
            for choice in left:
                self._forbidden[choice].append(left)

    def _forbid_curvature(self) -> None:
        """Compare the coefficients of μ_t μ_u in Ψ before and after, where the vertex colour s has 1/ω = s + 2."""
        graph, meetings = self.graph, defaultdict(list)
        for k in range(graph.size):
            # Each edge at k: its colour, its other end, and its child.
            ends = sorted(
                [(t, j, k) for j, t in graph.incoming[k].items()] + [(t, j, j) for j, t in graph.outgoing[k].items()]
            )
            movable = [end for end in ends if end[0] in self.free]
            fixed = [end for end in ends if end[0] not in self.free and end[2] == k]
            self._budget.spend(10 * len(movable) * (len(movable) + len(fixed)))
            for one, other in [*combinations_with_replacement(movable, 2), *product(movable, fixed)]:
                meetings[min(one[0], other[0]), max(one[0], other[0])].append((k, one, other))
        kappa = [s + 2 for s in graph.vertex_colour]
        for (t, u), places in meetings.items():
            for turned in {(t,), (u,), (t, u) if t < u else (t,)}:
                change: dict[tuple[int, int], fmpq] = defaultdict(fmpq)
                for k, (v, i, child), (w, j, other_child) in places if self.free.issuperset(turned) else ():
                    before = child == k and other_child == k
                    after = (child == k) != (v in turned) and (other_child == k) != (w in turned)
                    if before != after:
                        change[min(i, j), max(i, j)] += fmpq(
                            (before - after) * kappa[child] * kappa[other_child], kappa[k]
                        )
                if change and not self._is_tangent(change, kappa):
                    self._forbid((t, t in turned), (u, u in turned))

    def _is_tangent(self, change: dict[tuple[int, int], fmpq], kappa: list[int]) -> bool:
        """Whether a symmetric matrix is the derivative of Ψ in some direction of the parameters."""
        derivatives = defaultdict(list)
        for (i, j), value in change.items():
            if value and j not in self._pattern[i]:
                return False
            if value:
                derivatives[self._pattern[i][j]].append(value / kappa[i if j in self.graph.incoming[i] else j])
        return all(own == own[:1] * self._sizes[variable] for variable, own in derivatives.items())

    def _forbid_triangles(self) -> None:
        """Rule out the two directed cycles on each triangle."""
        incoming, outgoing = self.graph.incoming, self.graph.outgoing
        for children in outgoing:
            for k, v in children.items():
                for j in children.keys() & incoming[k].keys():
                    self._budget.spend(5)
                    for turned in False, True:
                        self._forbid((children[j], turned), (incoming[k][j], turned), (v, not turned))

    def _propagate(self, chosen: dict[int, bool], queue: list[Choice]) -> bool:
        """Add choices with all that they force, and say whether that is possible."""
        for t, turned in queue:
            if t in chosen:
                if chosen[t] != turned:
                    return False
                continue
            chosen[t] = turned
            self._budget.spend(1 + len(self._forbidden[t, turned]) // 4)
            for combination in self._forbidden[t, turned]:
                missing = [(u, way) for u, way in combination if chosen.get(u) != way]
                if not missing:
                    return False
                if len(missing) == 1 and missing[0][0] not in chosen:
                    queue.append((missing[0][0], not missing[0][1]))
        return True

    def candidates(self, preferences: Sequence[Choice]) -> Iterator[frozenset[int]]:
        """Yield each set of colours that is not ruled out, in the lexicographic order of one choice for each."""
        stack: list[tuple[dict[int, bool], list[Choice]]] = [({}, list(self._forced))]
        while stack:
            chosen, choices = stack.pop()
            self._budget.spend(len(preferences) // 4)
            if self._propagate(chosen, choices):
                if choice := next((choice for choice in preferences if choice[0] not in chosen), None):
                    stack += [(dict(chosen), [(choice[0], not choice[1])]), (chosen, [choice])]
                else:
                    yield frozenset(t for t, turned in chosen.items() if turned)
