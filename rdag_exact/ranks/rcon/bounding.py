"""Narrow the two thresholds of an RCON model, by trying each rule of proof on the pieces of its graph."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence, Pattern
from rdag_exact.linear_forms.reduction import Reduction

from .bad_samples import bad_sample, stressed_part
from .cliques import free_neighbours, large_clique, wheel
from .completion import rotation_bound
from .decomposition import decompose, evidence, pieces
from .faces import reduce_space
from .good_samples import good_sample
from .ordered_cycles import ordered_cycles
from .stresses import Space
from .subgraphs import Rows, Subgraph
from .sums_of_squares import sum_of_squares

_TRIES = 10  # starting points for a good sample
_LARGEST_FOR_SQUARES = 4  # vertices on which a sum of squares is sought with no further pruning
_NEIGHBOURHOOD_VERTICES = 2_000  # in all neighbourhoods of one size together


class Bound(NamedTuple):
    """A bound on a threshold for a zero mean. The evidence for a lower bound is about one sample fewer."""

    n: int
    evidence: Any = None


class Range(NamedTuple):
    """The proved bounds on one threshold. A bound without evidence follows from the other threshold's, or is 1."""

    lower: Bound
    upper: Bound


def bound_thresholds(rows: Rows, regressions: list[int] | None, budget: int) -> tuple[Range, Range]:
    """Return the bounds on the weak threshold and on the existence threshold. ``regressions`` is the `block_order`."""
    search = _Search(Subgraph(rows), budget)
    never = Bound(len(search.clique), {"clique": search.clique}) if len(search.clique) > 1 else Bound(1)
    always = search.by_rank(max(never.n, rotation_bound(list(rows.values()))))
    not_always, always = _narrow_existence(search, Bound(never.n), always, budget)
    if regressions and not_always.evidence and sum(len(row) ** 2 for row in rows.values()) <= budget // 4:
        # A sequence of regressions has an MLE almost always or almost never.
        return Range(Bound(not_always.n, {"regressions": regressions}), Bound(always.n)), Range(not_always, always)
    weak = _narrow_weak(search, never, Bound(always.n), budget)
    return weak, Range(not_always if not_always.n > weak.lower.n else Bound(weak.lower.n), always)


def _narrow_existence(search: "_Search", not_always: Bound, always: Bound, budget: int) -> Range:
    # The rank is usually sharp, so most work goes to the sample below it. The rest is bisection.
    undecided = first = always.n
    while not_always.n < undecided:
        n = first - 1 if undecided == first else (not_always.n + undecided - 1) // 2
        steps = budget // (4 if undecided == always.n else 16)
        quick = Budget(budget if undecided == first else steps)
        if found := search.by_wheel(n, steps // 8) or search.not_always(n, quick, thorough=False):
            not_always = Bound(n + 1, found)
        elif undecided == always.n and (proof := search.always(n, steps)):
            always, undecided = Bound(n, proof), n
        elif quick.steps > 0 and (found := search.not_always(n, Budget(steps), thorough=True)):
            not_always = Bound(n + 1, found)
        else:
            undecided = n
    return Range(not_always, always)


def _narrow_weak(search: "_Search", never: Bound, sometimes: Bound, budget: int) -> Range:
    # The clique is usually sharp, so the search starts there, and then bisects.
    failed, entries = never.n - 1, sum(map(len, search.graph.rows.values()))
    while failed + 1 < sometimes.n:
        n = never.n if failed < never.n else (failed + sometimes.n) // 2
        # An iteration is linear in the graph, so a large graph gets more steps. If they run out, the rest is hopeless.
        quick = Budget(budget // 4 * (1 + (n == never.n) * entries // 20_000))
        if proof := search.sometimes(n, _TRIES, quick):
            sometimes = Bound(n, proof)
        elif quick.steps > 0 and (found := search.never(n, budget // 4)):
            never, failed = Bound(n + 1, found), n
        elif quick.steps > 0 and (proof := search.sometimes(n, 10 * _TRIES, Budget(budget // 8))):
            sometimes = Bound(n, proof)
        else:
            failed = n
    return Range(never, sometimes)


class _Search:
    """Each method returns the evidence for its verdict on n samples, or ``None`` if it finds none within the steps."""

    def __init__(self, graph: Subgraph, budget: int) -> None:
        self.graph, self.free = graph, free_neighbours(graph)
        self.clique = large_clique(self.free, Budget(budget // 8))
        self._steps = cache(lambda n: decompose(graph.copy(), n))
        self._full_rank = cache(lambda rows, n: _full_rank(_subgraph(rows), n, budget))

    def _has_no_stress(self, n: int, piece: Subgraph) -> Evidence | None:
        return self._full_rank(piece.renumbered(), n)

    def by_rank(self, n: int) -> Bound:
        """Return the first n from this one on at which no piece has a stress. Past the budget, only peel."""
        with suppress(LimitError):
            while not (proof := evidence(self._steps(n), partial(self._has_no_stress, n))):
                n += 1
            return Bound(n, proof)
        graph, peeled = self.graph.copy(), []
        while graph.rows:
            n += 1
            peeled += graph.peel(n)
        return Bound(n, peeled)

    def _on_every_piece(self, n: int, rule: Callable[[Subgraph], Evidence | None]) -> list[Any] | None:
        once = cache(lambda rows: rule(_subgraph(rows)))
        with suppress(LimitError):
            return evidence(self._steps(n), lambda piece: once(piece.renumbered()))
        return None

    def always(self, n: int, steps: int) -> list[Any] | None:
        """Prove that the MLE exists almost surely."""
        budget = Budget(steps)

        def rule(piece: Subgraph) -> Evidence | None:
            if found := self._has_no_stress(n, piece):
                return found
            space, proof = reduce_space(Space(piece), n, budget, prove=True)
            return {"faces": proof} if proof and not space.basis else None

        return self._on_every_piece(n, rule)

    def sometimes(self, n: int, tries: int, budget: Budget) -> list[Any] | None:
        """Prove that it exists with positive probability."""
        return self._on_every_piece(n, lambda piece: good_sample(piece, n, tries, budget))

    def by_wheel(self, n: int, steps: int) -> Evidence | None:
        """Prove that it fails to exist with positive probability, from the graph alone."""
        with suppress(LimitError):
            return wheel(self.free, n, Budget(steps)) if n <= len(self.clique) else None
        return None

    def not_always(self, n: int, budget: Budget, *, thorough: bool) -> Evidence | None:
        """Prove that by a sample. A thorough search first reduces each space, and tries more starting points."""
        with suppress(LimitError):
            for space in self._stressed_spaces(n, budget):
                space = reduce_space(space, n, budget, prove=False).space if thorough else space
                if space.basis and (bad := bad_sample(space, n, 60 if thorough else 4, budget)):
                    return bad.evidence
        return None

    def never(self, n: int, steps: int) -> Evidence | None:
        """Prove that it almost never exists."""
        budget, ordering = Budget(steps), Budget(steps)
        with suppress(LimitError):
            for piece in pieces(self._steps(n)):
                if _has_good_sample(piece, n, budget):
                    continue
                with suppress(LimitError):
                    if found := ordered_cycles(free_neighbours(piece), n, ordering):
                        return found
                minimal = _minimal_without_good_sample(piece, n, budget)
                space = reduce_space(Space(minimal), n, budget, prove=False).space
                if not space.basis:
                    continue
                if bad := bad_sample(space, n, 10, budget, most_rank=1):
                    return bad.evidence
                if found := sum_of_squares(space, n, budget):
                    return found
        return None

    def _stressed_spaces(self, n: int, budget: Budget) -> Iterator[Space]:
        """Yield subgraphs that have stresses, small ones first: their proofs are short and easier to find."""
        seen = set()
        for graph in _subgraphs(sorted(pieces(self._steps(n)), key=lambda piece: len(piece.rows)), n, budget):
            graph.peel(n)
            if (colours := frozenset(graph.entries)) and colours not in seen:
                seen.add(colours)
                space = stressed_part(Space(graph), n, budget)
                if space.basis and ((part := frozenset(space.colours)) == colours or part not in seen):
                    seen.add(part)
                    yield space


def _subgraphs(graphs: list[Subgraph], n: int, budget: Budget) -> Iterator[Subgraph]:
    """Yield dense neighbourhoods of growing size, up to the whole of each graph."""
    size = 2 * n + 4
    while graphs:
        for graph in graphs:
            if len(graph.rows) <= size:
                yield graph.copy()
                continue
            starts = sorted(graph.rows, key=lambda vertex: -len(graph.rows[vertex]))
            for start in starts[: max(min(len(starts), _NEIGHBOURHOOD_VERTICES) // size, 1)]:
                vertices = list(islice(graph.growing(start), size))
                budget.spend(40 * sum(len(graph.rows[vertex]) for vertex in vertices))
                yield graph.within(vertices)
        graphs, size = [graph for graph in graphs if len(graph.rows) > size], size * 3 // 2


def _subgraph(rows: Any) -> Subgraph:
    return Subgraph(dict(enumerate(map(dict, rows))))


def _full_rank(piece: Subgraph, n: int, budget: int) -> Evidence | None:
    """Prove by the rank engine that almost no sample has a stress. Rotations keep XXᵀ, which bounds the rank."""
    colours, size = len(piece.entries), len(piece.rows)
    if colours > size * n - n * (n - 1) // 2:
        return None
    Budget(budget).spend(colours**3 // 20_000)
    reduction = Reduction(Pattern(piece.rows.items()), n, 0)
    return None if reduction.likely_shortfall(colours) else {"rank": reduction.lower_evidence()}


def _has_good_sample(graph: Subgraph, n: int, budget: Budget) -> bool:
    return not graph.rows or good_sample(_subgraph(graph.renumbered()), n, _TRIES, budget) is not None


def _minimal_without_good_sample(graph: Subgraph, n: int, budget: Budget) -> Subgraph:
    """Drop vertices for as long as no good sample is found on the rest. That is where a proof is likely to lie."""
    for vertex in sorted(graph.rows, key=lambda vertex: len(graph.rows[vertex])):
        if vertex in graph.rows and len(graph.rows) > _LARGEST_FOR_SQUARES:
            smaller = graph.within(graph.rows.keys() - {vertex})
            smaller.peel(n)
            graph = graph if _has_good_sample(smaller, n, budget) else smaller
    return graph
