"""The budget of one search, with its progress bar and its worker processes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.running.progress import progress_bar
from rdag_exact.running.runner import Runner

from .scatter import Family

# Steps charged for an exact least squares problem, and for a pass over a few hundred floats.
EXACT_STEPS = 150
FLOATS_PER_STEP = 500
_STEPS_PER_UPDATE = 300_000


def exact_steps(family: Family) -> int:
    """Return the steps charged for a family's exact residual."""
    return EXACT_STEPS + len(family.colours) ** 3 // 20


@dataclass
class Work:
    """Steps are counted from the sizes of arrays, so a search stops at the same place on every machine."""

    budget: Budget
    runner: Runner
    advance: Callable[[int], object]

    @property
    def left(self) -> int:
        """The steps that remain."""
        return self.budget.steps

    def spend(self, steps: int) -> None:
        """Pay for work, or raise `OverBudget`."""
        self.budget.spend(steps)
        self.advance(steps)

    @contextmanager
    def at_most(self, steps: int) -> Iterator["Work"]:
        """Lend some of the steps to a block, which ends quietly when they are spent."""
        lent = replace(self, budget=Budget(steps))
        with suppress(OverBudget):
            yield lent
        self.budget.steps -= steps - max(lent.left, 0)

    def results(self, task: Callable[..., Any], shards: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Yield ``task(budget, *shard)`` for each shard, from any process, and pay for them in their order."""
        paid = ((self.left, shard) for shard in shards)
        with closing(self.runner.results("selection", partial(_counted, task), paid, None)) as results:
            for steps, result in results:
                self.spend(steps)
                yield result


@contextmanager
def working(steps: int, workers: int | None, progress: bool) -> Iterator[Work]:
    """Yield the means of one search. Floats may fail in it without a warning, since a failure only weakens a bound."""
    with ExitStack() as stack, Runner(workers, None, False) as runner, np.errstate(all="ignore"):
        # Even a hidden bar leaves a widget in a notebook, so short searches get none.
        bar = cache(lambda: stack.enter_context(progress_bar(steps, "selection", "steps", shown=progress)))
        unshown = 0

        def advance(spent: int) -> None:
            nonlocal unshown
            unshown += spent
            if unshown >= _STEPS_PER_UPDATE:
                bar()(unshown)
                unshown = 0

        yield Work(Budget(steps), runner, advance)


def _counted(task: Callable[..., Any], paid: tuple[int, tuple[Any, ...]]) -> tuple[int, Any]:
    steps, shard = paid
    budget, result = Budget(steps), None
    # A shard that runs out reports more steps than were left, so its missing result is never read.
    with suppress(OverBudget), np.errstate(all="ignore"):
        result = task(budget, *shard)
    return steps - budget.steps, result
