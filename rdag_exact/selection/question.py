"""The arguments of a search, and the way back from its numbered families to the user's models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from rdag_exact.data.sample import Sample
from rdag_exact.models.colouring import Edge, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON

from .problem import Problem
from .scatter import Family, elements


@dataclass(frozen=True)
class Question:
    """The arguments of a search. ``order`` has the variables by their numbers in ``problem``."""

    sample: Sample
    variables: tuple[Label, ...]
    order: tuple[Label, ...]
    space: str
    penalty: str
    top: int
    problem: Problem
    singular: bool

    @property
    def criterion(self) -> str:
        """The name of the score."""
        return self.penalty.upper() if self.penalty in ("bic", "aic") else "score"

    def models(self, found: Sequence[Any]) -> Iterator[RDAG | RCON]:
        """Yield every model of a level, from those that the search found."""
        if self.space == "symmetry":
            for orbits in found:
                vertices = [[i for i, _ in orbit] for orbit in orbits if orbit[0][0] == orbit[0][1]]
                yield RCON(*self._coloured(vertices, [orbit for orbit in orbits if orbit[0][0] != orbit[0][1]]))
        else:
            for model in _with_reversals(self.problem, found):
                vertices = [elements(family.members) for family in model]
                yield RDAG(*self._coloured(vertices, [colour for family in model for colour in family.colours]))

    def _coloured(
        self, vertices: Iterable[Sequence[int]], edges: Iterable[Sequence[tuple[int, int]]]
    ) -> tuple[dict[Label, Any], dict[Edge, Any]]:
        order = self.order
        colours = {order[v]: name for v, name in _named(vertices, "v")}
        return {v: colours[v] for v in self.variables}, {(order[j], order[i]): x for (j, i), x in _named(edges, "e")}


def _named(classes: Iterable[Sequence[Any]], letter: str) -> Iterator[tuple[Any, str | None]]:
    """Number the colours that are shared. The others need no name."""
    numbers = count(1)
    for members in classes:
        name = f"{letter}{next(numbers)}" if len(members) > 1 else None
        yield from ((member, name) for member in members)


def _with_reversals(problem: Problem, models: Sequence[tuple[Family, ...]]) -> Iterator[tuple[Family, ...]]:
    """Yield the models, and all that come from them by reversing covered edges between uncoloured families."""
    queue, seen = list(models), set(models)
    for model in queue:
        yield model
        plain = {
            family.members.bit_length() - 1: sum(1 << parent for parent, _ in family.edges)
            for family in model
            if family.members.bit_count() == 1 and len(family.edges) == len(family.colours)
        }
        for child, parents in plain.items():
            for parent in elements(parents):
                if plain.get(parent) == (common := parents ^ 1 << parent) and problem.may_reverse(parent, child):
                    others = [family for family in model if family.members not in (1 << parent, 1 << child)]
                    turned = Family.uncoloured(child, common), Family.uncoloured(parent, common | 1 << child)
                    if (other := tuple(sorted([*others, *turned]))) not in seen:
                        seen.add(other)
                        queue.append(other)
