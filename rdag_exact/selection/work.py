"""The budget of one search, with its progress bar and its worker processes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.running.runner import Runner

# Steps charged for an exact least squares problem, and for a pass over a few hundred floats.
EXACT_STEPS = 150
FLOATS_PER_STEP = 500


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


def _counted(task: Callable[..., Any], paid: tuple[int, tuple[Any, ...]]) -> tuple[int, Any]:
    steps, shard = paid
    budget, result = Budget(steps), None
    # A shard that runs out reports more steps than were left, so its missing result is never read.
    with suppress(OverBudget), np.errstate(all="ignore"):
        result = task(budget, *shard)
    return steps - budget.steps, result
