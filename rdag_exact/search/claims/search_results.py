"""What a search for a counterexample found, and what it covered."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Figure, Part, Report
from rdag_exact.errors import UndecidedError
from rdag_exact.models.pictures import drawing
from rdag_exact.search.enumeration.frames import Model
from rdag_exact.search.enumeration.restrictions import vertices_text


@dataclass(frozen=True)
class Checked:
    """What a search covered. ``str`` says it in words, and ``int`` gives the number of models tested.

    Attributes
    ----------
    models : str
        Which models the restrictions allow.
    exhausted : dict
        ``{vertices: number of models}`` for each size that was searched whole without a counterexample.
    unfinished : (int, int) or None
        The size at which a counterexample ended the exhaustive search, and the models of that size tested.
    random_sizes : range
        The sizes that were only sampled.
    random_draws, seed : int
        How many random models were tested before any shrinking, repeats included, and their seed.
    """

    models: str
    exhausted: dict[int, int]
    unfinished: tuple[int, int] | None = None
    random_sizes: range = range(0)
    random_draws: int = 0
    seed: int = 0

    def __int__(self) -> int:
        return sum(self.exhausted.values()) + (self.unfinished[1] if self.unfinished else 0) + self.random_draws

    def __str__(self) -> str:
        steps = []
        if sizes := self.exhausted:
            steps.append(f"all {sum(sizes.values()):,} on {vertices_text(max(sizes), min(sizes))}")
        if self.unfinished:
            steps.append(f"the first {self.unfinished[1]:,} on {vertices_text(self.unfinished[0])}, by number of edges")
        if big := self.random_sizes:
            steps.append(f"{self.random_draws:,} at random on {vertices_text(big[-1], big[0])}, with seed {self.seed}")
        return f"Checked, of the {self.models}: {'; '.join(steps)}."


@dataclass(frozen=True, eq=False, repr=False)
class CounterexampleSearch(Displayed):
    """The result of `find_counterexample`. It is true when a counterexample was found.

    Attributes
    ----------
    model : RDAG, RCON or None
        A model on which the claim fails.
    checked : Checked
        What was searched.
    undecided : tuple
        The models on which the claim was neither true nor false, such as by an unknown threshold.
    """

    model: Model | None
    checked: Checked
    undecided: tuple[Model, ...]

    @property
    def exhaustive(self) -> bool:
        """Whether no model was skipped or undecided: the model is a smallest one, or there is none in the range."""
        return not self.checked.random_sizes and not self.undecided

    @property
    def smallest(self) -> bool:
        """Whether no allowed counterexample has fewer vertices, or as many vertices and fewer edges."""
        return self.model is not None and self.exhaustive

    def __bool__(self) -> bool:
        if self.model is None and self.undecided:
            raise UndecidedError(f"no counterexample was found, but the claim is undecided on {self.undecided[0]!r}")
        return self.model is not None

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.checked, self.undecided

    def report(self) -> Report:
        """Describe the search as plain data."""
        parts: list[Part] = [str(self.checked)]
        if self.model is None:
            title = "No counterexample among the models checked"
            status = "not exhaustive: partly a random search"
        else:
            edges = len(self.model.edges)
            size = f"{vertices_text(len(self.model.vertices))} and {edges} edge{'s' * (edges != 1)}"
            title = f"{'A smallest' if self.smallest else 'A'} counterexample has {size}"
            status = "found at random and shrunk: a smaller one may exist"
            parts = [Figure(partial(drawing, self.model)), repr(self.model), *parts]
        if self.undecided:
            status = f"not exhaustive: the claim is undecided on {len(self.undecided):,} of the models"
            parts.append(f"The first undecided model is {self.undecided[0]!r}.")
        return Report(title, "exhaustive" if self.exhaustive else status, parts, certain=self.exhaustive)
