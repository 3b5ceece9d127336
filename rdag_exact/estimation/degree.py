"""`ml_degree`: the number of complex solutions of the score equations for generic data."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from rdag_exact.algebra.solution_count import PRIME_BITS, count_solutions
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.errors import UndecidedError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import OPERATIONS, Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.proofs.provable import Doubt, Provable
from rdag_exact.ranks.rcon.decomposition import decompose, pieces
from rdag_exact.ranks.rcon.subgraphs import Subgraph
from rdag_exact.structure.jordan import block_order
from rdag_exact.structure.orientation import directed_form

from .linked.critical_systems import critical_points, elimination_work
from .linked.residual_forms import reduced_group
from .normal_equations import blocks_by_colour
from .score_systems import RandomMoments, linked_system, undirected_system

_MOST_DRAWS = 6
# From a prime, a source of data and a budget to a number of solutions.
_Counter: TypeAlias = Callable[[int, random.Random, Budget], int | None]


@dataclass(frozen=True, eq=False, repr=False)
class MLDegree(Provable):
    """The result of `ml_degree`. It converts with ``int()``, and compares with an integer.

    Attributes
    ----------
    degree : int
    by_group : mapping
        The factors of the degree. Each is keyed by the vertex colours of a linked group, or of a piece of an undirected
        graph.
    proved : bool
        True where the MLE is known to be rational. Any other degree is a count at random data.
    """

    degree: int
    by_group: Mapping[tuple[Colour, ...], int]
    proved: bool
    doubt = Doubt("counted at random data")

    def __int__(self) -> int:
        return self.degree

    __index__ = __int__

    def __eq__(self, other: object) -> bool:
        return self.degree == int(other) if isinstance(other, int | MLDegree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.degree)

    def to_dict(self) -> dict[str, Any]:
        """Return the degree, whether it is proved, and its factors."""
        factors = [{"vertex_colours": list(map(str, group)), "degree": k} for group, k in self.by_group.items()]
        return {"degree": self.degree, "proved": self.proved, "by_group": factors}

    def report(self) -> Report:
        """Describe the count as plain data."""
        parts: list[Part] = ["The MLE is a rational function of the data."]
        if not self.proved:
            parts = [
                "Each factor came out the same at two random covariance matrices. Both may have been special.",
                Table(("vertex colours", "degree"), [(", ".join(map(str, g)), k) for g, k in self.by_group.items()]),
            ]
        return self._report(f"ML degree {short_text(self.degree)}", parts)


def ml_degree(model: ColouredGraph, *, seed: int = 0) -> MLDegree:
    """Count the complex solutions of the score equations for a generic covariance matrix.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
    seed : int
        For the random data and primes. The count does not depend on it, unless those drawn are special.

    Raises
    ------
    LimitError
        If one factor of the degree is above a few hundred. `more_work` raises that limit.
    """
    rng = random.Random(whole_number("seed", seed))
    counters: dict[tuple[int, ...], _Counter] = {}
    if isinstance(model, RCON):
        graph = model.numbered
        whole = Subgraph(dict(enumerate(pattern_of(graph, symmetric=True))))
        shared: dict[Any, _Counter | None] = {}
        for piece in pieces(decompose(whole, graph.size, peel=False)) if block_order(model) is None else ():
            if (shape := piece.renumbered()) not in shared:
                shared[shape] = partial(_undirected, piece) if block_order(_model_of(piece)) is None else None
            if counter := shared[shape]:
                counters[tuple(sorted({graph.vertex_colour[i] for i in piece.rows}))] = counter
    else:
        model = directed_form(model, "ml_degree")
        counters = {colours: partial(_linked, model, colours) for colours in model.numbered.linked_groups}
    named = {tuple(model.vertex_colour_keys[s] for s in colours): counter for colours, counter in counters.items()}
    counts: dict[_Counter, int] = {}
    # The largest factor is the likeliest to be refused, so it goes first.
    for name in sorted(named, key=len, reverse=True):
        if named[name] not in counts:
            counts[named[name]] = _repeated(named[name], rng, name)
    by_group = {name: counts[counter] for name, counter in named.items()}
    return MLDegree(prod(by_group.values()), by_group, not by_group)


def _repeated(counter: _Counter, rng: random.Random, name: Any) -> int:
    """Return the first count that comes out twice, each time with new data and a new prime."""
    seen, job = [], f"the ML degree of the vertex colours {brief(list(name))}"
    for _ in range(_MOST_DRAWS):
        while not fmpz(prime := rng.randrange(1 << PRIME_BITS - 1, 1 << PRIME_BITS)).is_prime():
            pass
        if (count := counter(prime, rng, Budget(job=job))) and count in seen:
            return count
        seen.append(count)
    raise UndecidedError(f"{job} did not come out the same twice; try another seed")


def _linked(model: RDAG, colours: Sequence[int], prime: int, rng: random.Random, budget: Budget) -> int | None:
    blocks, _ = blocks_by_colour(model, RandomMoments(len(model.vertices), rng), set(colours))
    group, _ = reduced_group(model, colours, blocks, defaultdict(fmpq), 1)
    # With one coefficient or two variances, the equations reduce to one polynomial, whose degree may be far higher.
    if min(len(group.shared), len(group.forms) - 1) <= 1 and elimination_work(group) <= OPERATIONS.most:
        return sum(points.field.degree() for points in critical_points(group))
    return count_solutions(*linked_system(group, budget), prime, rng.getrandbits(64), budget)


def _undirected(piece: Subgraph, prime: int, rng: random.Random, budget: Budget) -> int | None:
    return count_solutions(*undirected_system(piece.rows, prime, rng, budget), prime, rng.getrandbits(64), budget)


def _model_of(piece: Subgraph) -> RCON:
    edges = {(i, j): colour for i, row in piece.rows.items() for j, colour in row.items() if i < j}
    return RCON({i: row[i] for i, row in piece.rows.items()}, edges)
