"""One search from start to end: the smaller spaces first, then a climb, then the proof."""

from dataclasses import replace
from math import inf

from .climbing import climb, topological_order
from .equal_variances import EqualVariances
from .finalists import Finalists
from .own_variances import ColouredByChild, Uncoloured
from .permutations import PermutationSearch
from .prices import price_bounds
from .problem import SPACES, Problem
from .rounding import log_determinants
from .rounds import Bounds, rounds
from .scatter import Family, elements
from .shared_variances import SharedVariances, is_in_reach
from .work import Work


class Search:
    """The state of a search, which is true at every moment, so that it can be stopped at any.

    Attributes
    ----------
    bound : float
        No model scores less.
    complete : float
        The finalists have every model of their levels that scores at most this.
    smaller : dict
        The search of each smaller space that was begun.
    """

    def __init__(self, problem: Problem, levels: int) -> None:
        self.problem, self.finalists = problem, Finalists(problem, levels)
        # No model fits better than the saturated one, and each has a colour.
        saturated = problem.n * float(log_determinants(problem.scatter.floats[:, :, None])[0])
        self.bound, self.complete = saturated + problem.weight - problem.margin, -inf
        self.smaller: dict[str, Search] = {}

    @property
    def proved_levels(self) -> int:
        """How many of the finalists' levels are final."""
        return sum(level.score <= self.complete for level in self.finalists.levels)

    @property
    def finished(self) -> bool:
        """Whether all wanted levels are final, or all that the space has."""
        return self.complete >= self.finalists.ceiling - 1.5 * self.problem.margin

    def run(self, work: Work) -> None:
        """Search until all is proved, nothing more is in reach, or the budget is spent."""
        problem, finalists = self.problem, self.finalists
        if problem.space.variances == "permuted":
            PermutationSearch(finalists, work).run()
            self.complete = inf
            return
        self._offer_sparsest()
        for name in problem.space.smaller:
            self._search_smaller(name, work)
        if problem.space.variances == "shared":
            with work.at_most(work.left // 4) as lent:
                climb(problem, finalists, lent)
            if not is_in_reach(problem.size, problem.ordered, work):
                with work.at_most(work.left // 2) as lent:
                    self._search_best_orders(lent)
                for bound in price_bounds(problem, work):
                    self.bound = max(self.bound, bound)
                return
        for bound, complete in rounds(self._bounds()(problem, finalists, work)):
            self.bound, self.complete = max(self.bound, min(bound, finalists.best - problem.margin)), complete

    def _bounds(self) -> type[Bounds]:
        variances, edges, _ = self.problem.space
        if variances == "own":
            return Uncoloured if edges == "own" else ColouredByChild
        return EqualVariances if variances == "equal" else SharedVariances

    def _offer_sparsest(self) -> None:
        """Start from the required edges alone, so that the smallest budget still returns a model."""
        problem = self.problem
        edges = [[(parent, child) for parent in elements(own)] for child, own in enumerate(problem.required)]
        if problem.space.variances == "equal":
            self.finalists.offer_dag([Family.of((1 << problem.size) - 1, ([edge] for own in edges for edge in own))])
        elif problem.space.edges != "paired":
            self.finalists.offer_dag(Family.uncoloured(*pair) for pair in enumerate(problem.required))
        elif all(len(own) != 1 for own in edges):
            self.finalists.offer_dag(Family.of(1 << child, [own] if own else []) for child, own in enumerate(edges))

    def _search_smaller(self, name: str, work: Work) -> None:
        self.smaller[name] = search = Search(replace(self.problem, space=SPACES[name]), 1)
        try:
            with work.at_most(work.left * 2 // 3) as lent:
                search.run(lent)
        finally:
            for level in search.finalists.levels:
                self.finalists.offer_dag(level.models[0])

    def _search_best_orders(self, work: Work) -> None:
        """Where all orders are too many, look for better models in the order of the best one, and climb from there."""
        problem, finalists, tried = self.problem, self.finalists, []
        while finalists.levels and not problem.ordered and is_in_reach(problem.size, True, work):
            edges = [edge for family in finalists.levels[0].models[0] for edge in family.edges]
            if (order := topological_order(problem.size, edges)) in tried:
                return
            tried.append(order)
            for _ in rounds(SharedVariances(problem, finalists, work, order)):
                pass
            climb(problem, finalists, work)
