"""The one search: raise a lower bound in rounds, and list the models near it once it stops rising."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from .finalists import Finalists
from .problem import Problem
from .work import Work

# In units of the score, where a difference of 1 is slight for any data and penalty.
_FIRST_WINDOW = 1.0
_CHEAP_ROUND = 100_000


class Bounds(ABC):
    """Lower bounds on the scores of a whole space, which can be tightened near their minimum."""

    # How far above the first bound the first round looks.
    first_step = 0.0

    def __init__(self, problem: Problem, finalists: Finalists, work: Work) -> None:
        self.problem, self.finalists, self.work = problem, finalists, work

    @abstractmethod
    def start(self) -> float:
        """Return a first lower bound on all scores."""

    @abstractmethod
    def tighten(self, target: float, window: float) -> float:
        """Return a new lower bound. Models can then be listed up to the lesser of ``target`` and bound + ``window``."""

    @abstractmethod
    def offer(self, limit: float) -> None:
        """Offer the finalists every model whose lower bound is within both the limit and their ceiling."""


def rounds(bounds: Bounds) -> Iterator[tuple[float, float]]:
    """Yield, again and again, a lower bound on all scores, and a score up to which the finalists are complete."""
    finalists, work, margin = bounds.finalists, bounds.work, bounds.problem.margin
    window, bound = max(_FIRST_WINDOW, 4 * margin), bounds.start()
    step, listed, effort = max(window, bounds.first_step), bound - margin, 0
    while listed < finalists.ceiling:
        yield bound - margin, listed - margin
        target, before = min(bound + step, finalists.ceiling), work.left
        bound = bounds.tighten(target, window)
        reach = min(target, bound + window)
        if bound <= reach:
            bounds.offer(reach)
        if bound + margin < reach:
            # The bound is attained, but the levels above it lie further off.
            window = min(2 * window, finalists.ceiling - bound + margin)
            step = window
        else:
            # Aim at rounds that each cost about twice the last, so that few are wasted and none overshoots far.
            effort, previous = before - work.left, max(effort, _CHEAP_ROUND)
            step = max(window, step * (1.5 if effort < 1.5 * previous else 0.7 if effort > 3 * previous else 1))
        listed = max(listed, reach, bound - margin)
    yield bound - margin, listed - margin
