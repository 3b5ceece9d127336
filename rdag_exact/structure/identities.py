"""Decide whether one model lies in another on the same numbered vertices, as polynomial identities."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from rdag_exact.errors import LimitError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.symbolic.evaluation import Reading
from rdag_exact.symbolic.products import Failure, concentration_product, first_failure
from rdag_exact.symbolic.regressions import Regressions
from rdag_exact.symbolic.rows import ZERO

from .criteria import rcon_failure
from .separation import random_failure


class Decision(NamedTuple):
    """The answer, and what it rests on.

    ``method`` is "linear" for conditions on Ψ, "regressions" for conditions on the regressions in ``order``, and
    "point" for one random point, which proves only a failure. ``suspects`` are variables of the small model that
    suffice to show the failure.
    """

    method: Literal["linear", "regressions", "point"]
    failure: Failure | None
    suspects: Sequence[int] = ()
    order: Sequence[int] = ()


def decide(small: ColouredGraph, large: ColouredGraph) -> Decision:
    """Return whether, and how, ``small`` lies in ``large``."""
    if not large.directed:
        return _linear(small, large)
    with suppress(LimitError):
        if small.directed and (decision := _by_regressions(small, large, own_only=True)):
            return decision
        if rcon_failure(large.numbered) is None:
            return _linear(small, large)
        if decision := _by_regressions(small, large, own_only=False):
            return decision
    return Decision("point", random_failure(small, large))


def _linear(small: ColouredGraph, large: ColouredGraph) -> Decision:
    product = concentration_product(small.numbered, directed=small.directed)
    failure = first_failure(product, large.numbered, symmetric=True)
    return Decision("linear", failure, product.difference(failure)[0] if failure else ())


def _by_regressions(small: ColouredGraph, large: ColouredGraph, *, own_only: bool) -> Decision | None:
    """With ``own_only``, give up at the first regression that is not a structural equation of ``small``."""
    graph, regressions, reading = large.numbered, Regressions(small, large.numbered), Reading(large)
    sizes = [*map(len, graph.vertex_classes), *map(len, graph.edge_classes)]
    tested = False
    for vertex in regressions:
        reach, allowed = regressions.reach(vertex), reading.pattern[vertex]
        own = regressions.is_own(reach)
        if own_only and not own:
            return None
        if reach.regressors <= allowed.keys() and all(sizes[variable] == 1 for variable in allowed.values()):
            continue
        if not own and not tested:
            # Most pairs are not nested, and one point shows that far sooner than any expansion.
            with suppress(LimitError):
                if failure := random_failure(small, large):
                    return Decision("point", failure)
            tested = True
        if failure := reading.failure_in(vertex, regressions.solve(reach), ZERO):
            suspects = [
                variable for ratio in reading.unequal for powers, _ in ratio.numerator for variable, _ in powers
            ]
            return Decision("regressions", failure, suspects, [*regressions.step, vertex])
    return Decision("regressions", None, (), list(regressions.step))
