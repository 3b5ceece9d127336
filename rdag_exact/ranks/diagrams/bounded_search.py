"""Proved bounds on the least number of samples with which the likelihood of a path diagram is almost surely bounded.

Where the factors a = Ω^(-1/2)(I − Λ) fill a linear space, the likelihood is bounded exactly when no k in it with
kY = 0 changes the determinant. That is so for a compatible colouring without bidirected edges. Any other diagram lies
between two such models. `docs/mathematics/path-diagrams.md` has the proofs.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.linear_forms.pattern import Evidence, Pattern
from rdag_exact.linear_forms.points import Point
from rdag_exact.linear_forms.polynomial_kernel import KernelSearch
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.numbered import Numbered
from rdag_exact.proofs.checker.bounded_likelihood import check_constant_determinant
from rdag_exact.proofs.checker.reading import Rejected

from .error_blocks import error_blocks
from .factor_spaces import PRIME, Children, Factors, FactorSpace, RandomKernel, children_of


class BoundedSearch:
    """With a zero mean, the threshold lies from ``lower`` to ``upper``, as ``evidence`` proves."""

    def __init__(self, graph: Numbered, budget: int) -> None:
        self._graph, self._budget, self._rng = graph, budget, Random(0)
        self._factors = Factors(graph)
        widest = max(error_blocks(graph, range(graph.size)), key=lambda block: len(block.family), default=None)
        self.lower = len(widest.family) if widest else 1
        self._unbounded: Evidence | None = {"block": widest.vertices} if widest else None
        blocks = [(own, _family(own, graph.incoming)) for own in graph.error_components() if len(own) > 1]
        free = {i: family for own, family in blocks for i in own}
        colours = [children_of(graph, (i for i in own if i not in free)) for own in graph.vertex_classes]
        # A larger model: each vertex colour has edge colours of its own, and each block of Ω a full regression.
        rows = {i: {j: (s, t) for j, t in row.items()} for s, own in enumerate(colours) for i, row in own.items()}
        rows |= {i: {j: ("free", i, j) for j in family} for i, family in free.items()}  # type: ignore[misc]
        self._larger = FactorSpace([rows[i] for i in range(graph.size)])
        self.upper = max([self.lower, *_samples_for_components(graph, blocks)])
        for s, children in sorted(enumerate(colours), key=lambda pair: -_tallest(pair[1])):
            self.upper = _first(partial(self._seems_bounded, s, children), self.upper, _tallest(children))
        # Only a proof that runs out of budget takes this loop round again.
        while False in (proofs := [self._bounded(s, children) for s, children in enumerate(colours)]):
            self.upper += 1
        self._raise_lower()
        self.evidence = {"unbounded": self._unbounded, "bounded": proofs}

    def _seems_bounded(self, s: int, children: Children, n: int) -> bool:
        direction = RandomKernel(children, n, self._rng).vector
        if not any(direction.values()):
            return True
        a = defaultdict[Any, int](partial(self._rng.randrange, PRIME))
        before = self._larger.determinant(a)
        return before == self._larger.determinant(a | {(s, t): a[s, t] + x for t, x in direction.items()})

    def _bounded(self, s: int, children: Children) -> Evidence | bool | None:
        """Return the proof that no k of this colour with kY = 0 changes the determinant, or false."""
        if (n := self.upper) >= _tallest(children):
            return None
        pattern = Pattern(children.items())
        whole = Reduction(pattern, n, 0)
        for core in whole.cores:
            core.evaluate()
        # Either the kernel lies among the colours that are on no cycle, or its polynomial basis is examined.
        cyclic = {t for i in children for _, t in self._larger.on_cycles[i].values()}
        acyclic = Reduction(pattern.part(children, cyclic), n, 0)
        if whole.lower < len(cyclic) + acyclic.upper:
            whole.settle(self._budget)
            acyclic.settle(self._budget)
        if whole.lower >= len(cyclic) + acyclic.upper:
            return {"rank": whole.lower_evidence(), "off_cycles": acyclic.upper_evidence()}
        with suppress(OverBudget, Rejected):
            budget, wanted = Budget(self._budget), len(pattern.rows) - whole.lower
            search = KernelSearch(Point(pattern, n, PRIME, 1, self._rng), "left", 0, budget)
            vectors = search.independent(search.by_elimination(wanted, budget), budget)
            check_constant_determinant(self._larger.on_cycles, s, (kernel := search.evidence(vectors))["vectors"])
            if len(vectors) == wanted:
                return {"rank": whole.lower_evidence(), "kernel": kernel}
        return False

    def _raise_lower(self) -> None:
        """Give one variance to vertex colours that share edge colours; then try to fit each of them exactly."""
        for linked in self._graph.colour_components():
            self._try_smaller(linked, is_exact_fit=False)
            for s in linked if len(linked) > 1 else ():
                self._try_smaller([s], is_exact_fit=True)

    def _try_smaller(self, colours: list[int], *, is_exact_fit: bool) -> None:
        children = children_of(self._graph, (i for s in colours for i in self._graph.vertex_classes[s]))
        witness = partial(self._witness, children, is_exact_fit)
        threshold = _first(lambda n: witness(n) is None, self.lower, min(self.upper, _tallest(children)))
        for n in range(threshold - 1, self.lower - 1, -1):
            reduction = Reduction(Pattern(children.items()), n, 0)
            reduction.settle(self._budget)
            if (found := witness(n)) and found.pop("rank") == reduction.upper:
                self.lower, self._unbounded = n + 1, {"colours": colours, "upper": reduction.upper_evidence(), **found}
                return

    def _witness(self, children: Children, is_exact_fit: bool, n: int) -> Evidence | None:
        """Return a point with kY = 0 where k changes the determinant, or is itself part of a factor."""
        kernel, top = RandomKernel(children, n, self._rng), self._graph.edge_colour_count
        k = [kernel.vector.get(t, 0) for t in range(top + 1)]
        if not (k[top] if is_exact_fit else any(k)):
            return None
        a = [*(self._rng.randrange(PRIME) for _ in range(top)), 1]
        if is_exact_fit:
            approach, scale = a, pow(k[top], -1, PRIME)
            a = [kernel.vector.get(t, self._rng.randrange(PRIME)) * scale % PRIME for t in range(top + 1)]
            is_found = self._factors.order_of_vanishing(a, approach) < len(children)
            line = {"approach": list(map(str, approach[:top]))}
        else:
            is_found = self._factors.changes_determinant(a, k, children)
            line = {"direction": list(map(str, kernel.vector.values()))}
        samples = [list(map(str, row)) for row in kernel.samples.values()]
        record = {"rank": kernel.rank, "prime": str(PRIME), "samples": samples, "factor": list(map(str, a[:top]))}
        return record | line if is_found else None


def _first(holds: Any, least: int, most: int) -> int:
    """Return the first n from ``least`` on with a monotone property, which is taken to hold at ``most``."""
    if least >= most or holds(least):
        return least
    return least + 1 + bisect_left(range(least + 1, most), True, key=holds)


def _tallest(children: Children) -> int:
    return max((len(set(column.values())) for column in children.values()), default=0)


def _samples_for_components(graph: Numbered, blocks: list[tuple[list[int], list[int]]]) -> Iterator[int]:
    """Yield for each component of Ω, given with its family, a count of dimensions that leaves its data no relation."""
    covariances = defaultdict(set)
    for i, _, colour in graph.covariances:
        covariances[i].add(colour)
    for own, family in blocks:
        slopes = len({t for i in own for t in graph.incoming[i].values()})
        errors = len({graph.vertex_colour[i] for i in own}) + len({c for i in own for c in covariances[i]})
        yield min(len(family), len(own) + slopes, errors + slopes - 1)


def _family(vertices: list[int], parents: Any) -> list[int]:
    return sorted(set(vertices).union(*(parents[i] for i in vertices)))
