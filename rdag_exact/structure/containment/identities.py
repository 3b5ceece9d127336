"""Decide whether one model lies in another on the same numbered vertices, as polynomial identities."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from rdag_exact.errors import LimitError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.polynomials import ZERO
from rdag_exact.parametrisations.products import Failure, Product, concentration_product, first_failure, pattern_of
from rdag_exact.structure.criteria.failures import rcon_failure
from rdag_exact.structure.patterns import Reading

from .marginalising import Regressions
from .separation import at_random_point

# A regression that sums out more variables than this is slow even with nothing to expand, so other proofs go first.
_LONG_REACH = 50


class Decision(NamedTuple):
    """The answer, and what it rests on.

    Attributes
    ----------
    method : str
        "linear" for conditions on Ψ, "regressions" for those on the regressions in ``order``, "blocks" for a yes by
        `proving_blocks`, and "point" for one random point, which proves only a no.
    suspects : sequence
        Parameters of the small model that suffice to show the ``failure``.
    between : RDAG or None
        A submodel of the large model, where the ``blocks`` show that the small model lies in that.
    """

    method: Literal["linear", "regressions", "blocks", "point"]
    failure: Failure | None
    suspects: Sequence[int] = ()
    order: Sequence[int] = ()
    blocks: Sequence[int] = ()
    between: RDAG | None = None

    @property
    def proved(self) -> bool:
        """Whether the answer is proved."""
        return self.method != "point" or self.failure is not None


def decide(small: ColouredGraph, large: ColouredGraph) -> Decision:
    """Return whether, and how, ``small`` lies in ``large``."""
    if not large.directed:
        return _linear(small, large)
    with suppress(LimitError):
        if small.directed and (decision := _by_regressions(small, large, own_only=True)):
            return decision
        if rcon_failure(large.numbered) is None:
            return _linear(small, large)
        if blocks := proving_blocks(small, large.numbered):
            return Decision("blocks", None, blocks=blocks)
        if decision := _by_regressions(small, large, own_only=False):
            return decision
    return _by_point(small, large)


def _by_point(small: ColouredGraph, large: ColouredGraph) -> Decision:
    """Disprove containment at a random point, or try to prove it through the smallest model that the point suggests."""
    found = at_random_point(small, large)
    if isinstance(found, Failure):
        return Decision("point", found)
    with suppress(LimitError):
        if blocks := proving_blocks(small, found.numbered):
            return Decision("blocks", None, blocks=blocks, between=found)
    return Decision("point", None)


def _linear(small: ColouredGraph, large: ColouredGraph) -> Decision:
    product = concentration_product(small.numbered, directed=small.directed)
    failure = first_failure(product, large.numbered, pattern_of(large.numbered, symmetric=True))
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
        free = reach.regressors <= allowed.keys() and all(sizes[variable] == 1 for variable in allowed.values())
        if not (own or tested) and (not free or len(reach.hidden) > _LONG_REACH):
            # Most pairs are not nested, and one point shows that far sooner than any expansion.
            with suppress(LimitError):
                if (decision := _by_point(small, large)).proved:
                    return decision
            tested = True
        if not free and (failure := reading.failure_in(vertex, regressions.solve(reach), ZERO)):
            suspects = [
                variable for ratio in reading.unequal for powers, _ in ratio.numerator for variable, _ in powers
            ]
            return Decision("regressions", failure, suspects, [*regressions.step, vertex])
    return Decision("regressions", None, (), list(regressions.step))


def proving_blocks(small: ColouredGraph, large: Numbered) -> list[int] | None:
    """Return the block of each vertex, if regressions of whole blocks show that ``small`` lies in the DAG ``large``.

    Their natural parameters are polynomials, so no elimination is needed: see `docs/mathematics/structure.md`.
    """
    blocks = _finest_blocks(small, large)
    pattern = pattern_of(large, symmetric=False)
    for tail, head in zip(large.tails, large.heads, strict=True):
        if blocks[tail] == blocks[head]:
            pattern[tail][head] = pattern[head][tail]
    for graph, directed in (small.numbered, small.directed), (large, True):
        if first_failure(_natural_parameters(graph, blocks, directed=directed), large, pattern):
            return None
    return blocks


def _finest_blocks(small: ColouredGraph, large: Numbered) -> list[int]:
    import networkx as nx

    graph, union = small.numbered, nx.empty_graph(large.size, nx.DiGraph)
    union.add_edges_from(zip(graph.tails + large.tails, graph.heads + large.heads, strict=True))
    if not small.directed:
        union.add_edges_from(zip(graph.heads, graph.tails, strict=True))
    components = nx.condensation(union)
    place = {component: k for k, component in enumerate(nx.topological_sort(components))}
    return [place[components.graph["mapping"][vertex]] for vertex in range(large.size)]


def _natural_parameters(graph: Numbered, blocks: list[int], *, directed: bool) -> Product:
    """Return the rows of Ψ without the terms of later blocks. A vertex alone in its block has 1/ω and −λ instead."""
    psi = concentration_product(graph, directed=directed)
    if not directed:
        return psi
    sizes = Counter(blocks)
    left = [{k: x for k, x in row.items() if blocks[k] == blocks[i]} for i, row in enumerate(psi.left)]
    for i, block in enumerate(blocks):
        if sizes[block] == 1:
            psi.right[i][i], left[i][i] = left[i][i], ()
    return Product(left, psi.right)
