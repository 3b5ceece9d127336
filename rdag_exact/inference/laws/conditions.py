"""When the law of a likelihood ratio is proved. `docs/mathematics/null-laws.md` has the proofs."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rdag_exact.errors import NotApplicableError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.submodels import is_submodel
from rdag_exact.structure.criteria.rcon_equality import equals_rcon
from rdag_exact.structure.orientation import ColourRemoval

from .gamma_ratio import GammaFactor, merged


class Grounds(NamedTuple):
    """Whether the Box-type law is proved for a pair of models, and why or why not."""

    proved: bool
    reason: str


def require_nested(null: ColouredGraph, alternative: ColouredGraph) -> Verdict:
    """Return the verdict of `is_submodel`, or refuse models that are not nested."""
    verdict = is_submodel(null, alternative)
    if not verdict:
        swapped = null.dimension > alternative.dimension and is_submodel(alternative, null)
        hint = " The alternative lies in the null: give the smaller model first." if swapped else ""
        raise NotApplicableError(f"the null model does not lie in the alternative. {verdict.reason}{hint}")
    return verdict


def colour_sizes(model: RDAG) -> list[tuple[int, int]]:
    """Return α and β for each vertex colour."""
    incoming = model.numbered.incoming
    return [(len(own), len({t for v in own for t in incoming[v].values()})) for own in model.numbered.vertex_classes]


def gamma_factors(null: RDAG, alternative: RDAG) -> tuple[GammaFactor, ...]:
    """Return the factors of the moments of the likelihood ratio."""
    return merged((*sizes, sign) for sign, model in ((1, alternative), (-1, null)) for sizes in colour_sizes(model))


def chi_squared_obstacle(model: RDAG) -> str | None:
    """Say why the estimated variances are not proved to be independent χ² variables, if they are not."""
    if clash := clash_text(model):
        return f"its colouring is not compatible: {clash}"
    if cycle := _cycle(_colour_edges(model, model.numbered.vertex_colour)):
        names = [str(model.vertex_colour_keys[colour]) for colour in cycle[:12]]
        return f"its edges join vertex colours in a cycle, {' -> '.join(names)}{' -> ...' * (len(cycle) > 12)}"
    return None


def grounds_for_law(null: RDAG, alternative: RDAG, nesting: Verdict) -> Grounds:
    """Decide whether the likelihood ratio of two nested models is proved to have the Box-type law."""
    if not nesting.proved:
        return Grounds(False, "The nesting of the two models is not proved.")
    if null.dimension == alternative.dimension:
        return Grounds(True, "The two models are equal, so the statistic is 0.")
    for name, model in ("null model", null), ("alternative", alternative):
        if obstacle := chi_squared_obstacle(model):
            return Grounds(False, f"No exact law is proved for this {name}, as {obstacle}.")
    if isinstance(null, InvariantModel) or equals_rcon(null):
        return Grounds(True, "The law is exact, as the null model is linear in its concentration matrix.")
    home = _home_colours(null, alternative)
    if home is None:
        fault = "a vertex colour of the alternative meets two of the null"
    elif _has_common_order(null, alternative, home):
        return Grounds(True, "The law is exact, as both models follow one order of the null's vertex colours.")
    else:
        fault = "the alternative's edges follow no order of the null's vertex colours"
    return Grounds(False, f"No exact law is proved, as the null model differs from its RCON model and {fault}.")


def _colour_edges(model: RDAG, colour_of: Sequence[int]) -> set[tuple[int, int]]:
    return {(colour_of[j], colour_of[i]) for j, i in zip(model.numbered.tails, model.numbered.heads, strict=True)}


def _sorter(edges: Iterable[tuple[int, int]]) -> TopologicalSorter[int]:
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for before, after in sorted(edges):
        sorter.add(after, before)
    return sorter


def _cycle(edges: Iterable[tuple[int, int]]) -> list[int] | None:
    try:
        _sorter(edges).prepare()
    except CycleError as error:
        return list(error.args[1])
    return None


def _home_colours(null: RDAG, alternative: RDAG) -> list[int] | None:
    """Return the null's colour of each vertex of the alternative, unless that splits a colour of the alternative."""
    home = [null.numbered.vertex_colour[null.position[vertex]] for vertex in alternative.vertices]
    whole = len(set(zip(alternative.numbered.vertex_colour, home, strict=True))) == len(alternative.vertex_colour_keys)
    return home if whole else None


def _has_common_order(null: RDAG, alternative: RDAG, home: list[int]) -> bool:
    """Whether the null's colours have an order that its edges follow, and the alternative's can be made to."""
    forward = _colour_edges(null, null.numbered.vertex_colour)
    if not _cycle(forward | {(s, t) for s, t in _colour_edges(alternative, home) if s != t}):
        return True
    if not equals_rcon(alternative):
        return False
    # The alternative is undirected in truth, so the directions that it was given must not matter.
    groups: dict[int, list[int]] = {}
    for colour, members in enumerate(alternative.numbered.vertex_classes):
        groups.setdefault(home[members[0]], []).append(colour)
    from_the_end, removal = _sorter((t, s) for s, t in forward), _GroupRemoval(alternative.to_rcon())
    for colour in groups:
        from_the_end.add(colour)
    from_the_end.prepare()
    waiting: list[int] = []
    while waiting := [*waiting, *from_the_end.get_ready()]:
        removed = {colour for colour in waiting if removal.take(groups[colour])}
        if not removed:
            return False
        from_the_end.done(*removed)
        waiting = [colour for colour in waiting if colour not in removed]
    # The search only proposes directions. What is relied on is the theorem's verdict on them.
    step = {
        vertex: removal.removed[s] for vertex, s in zip(alternative.vertices, removal.graph.vertex_colour, strict=True)
    }
    edges = {(j, i) if step[j] > step[i] else (i, j): colour for (j, i), colour in alternative.edge_colours.items()}
    return bool(equals_rcon(RDAG(alternative.vertex_colours, edges)))


class _GroupRemoval(ColourRemoval):
    """The removal of vertex colours that orients an RCON model, a whole group of them at a time."""

    def take(self, colours: list[int]) -> bool:
        """Remove all these colours, in some order, or else none."""
        cut: list[tuple[int, int, int, bool]] = []
        order = []
        while colours:
            blocked = []
            for colour in colours:
                if self._collider(colour) or self._unequal_entries(colour):
                    blocked.append(colour)
                    continue
                order.append(colour)
                for vertex in self.graph.vertex_classes[colour]:
                    for other in self.edges[vertex]:
                        cut.append((other, vertex, self.edges[other].pop(vertex), vertex in self.tied[other]))
                        self.tied[other].discard(vertex)
            if len(blocked) == len(colours):
                for other, vertex, edge, tied in cut:
                    self.edges[other][vertex] = edge
                    self.tied[other].update([vertex] * tied)
                return False
            colours = blocked
        for colour in order:
            self.removed[colour] = len(self.removed)
        return True
