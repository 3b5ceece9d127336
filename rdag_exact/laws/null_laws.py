"""When the law of a likelihood ratio is proved. `docs/mathematics/null-laws.md` has the proofs."""

from contextlib import suppress
from typing import NamedTuple

import sympy

from rdag_exact.errors import NotApplicableError, UndecidedError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.submodels import is_submodel
from rdag_exact.structure.criteria.failures import rcon_failure
from rdag_exact.structure.orientation import rdag_or_rcon
from rdag_exact.structure.removal import ColourRemoval

from .box_law import BoxLaw
from .determinants import gamma_sizes, pooled_children, strong_components
from .gamma_ratio import GammaFactor, merged
from .sympy_values import Mean, lost_to


def null_law(
    null: ColouredGraph,
    alternative: ColouredGraph,
    n: int | sympy.Symbol | None = None,
    mean: Mean = "zero",
    *,
    groups: int | None = None,
) -> BoxLaw:
    """Return the exact law of the likelihood ratio statistic under the null model. It needs no data.

    Parameters
    ----------
    null, alternative : InvariantModel, RDAG, RCON, or a path diagram with an ``equivalent_rdag``
    n : int, optional
        The number of observations. Without it, moments and cumulants hold the symbol n.
    mean : {"zero", "estimate"}
        Known means count as zero. Estimated means cost one observation.
    groups : int, optional
        The number of groups with estimated means of their own. Each costs one observation.

    Raises
    ------
    NotApplicableError
        If the models are not nested, no law is proved for them, or n is too small for a unique MLE.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> law = rd.null_law(rd.hypotheses.sphericity(["x", "y"]), rd.hypotheses.saturated(["x", "y"]), n=5)
    >>> law.df, law.moment(2)
    (2, 2/7)
    >>> law.tail(6).str(12, radius=False)
    '0.0907179532894'
    """
    lost, null, alternative = (
        lost_to(mean, groups),
        rdag_or_rcon(null, "null_law"),
        rdag_or_rcon(alternative, "null_law"),
    )
    factors, reason = grounds_for_law(null, alternative, require_nested(null, alternative))
    if factors is None:
        raise NotApplicableError(f"{reason} The asymptotic χ² value and a bootstrap come with lrt.")
    return BoxLaw(factors, sympy.Symbol("n"), lost, alternative).at(n)


class Grounds(NamedTuple):
    """The factors of the Box-type law where it is proved, and why it is or is not."""

    factors: tuple[GammaFactor, ...] | None
    reason: str


def require_nested(null: ColouredGraph, alternative: ColouredGraph) -> Verdict:
    """Return the verdict of `is_submodel`, or refuse models that are not nested."""
    verdict = is_submodel(null, alternative)
    if not verdict:
        hint = ""
        with suppress(UndecidedError):
            if null.dimension > alternative.dimension and is_submodel(alternative, null):
                hint = " The alternative lies in the null: give the smaller model first."
        raise NotApplicableError(f"the null model does not lie in the alternative. {verdict.reason}{hint}")
    return verdict


def grounds_for_law(null: RDAG | RCON, alternative: RDAG | RCON, nesting: Verdict) -> Grounds:
    """Decide whether the likelihood ratio of two nested models is proved to have the Box-type law."""
    if not nesting.proved:
        return Grounds(None, "The nesting of the two models is not proved.")
    if null.dimension == alternative.dimension:
        return Grounds((), "The two models are equal, so the statistic is 0.")
    factors = []
    for name, model, power in ("null model", null, -1), ("alternative", alternative, 1):
        if isinstance(sizes := gamma_sizes(model), str):
            return Grounds(None, f"No exact law is proved for this {name}, as {sizes}.")
        factors += [(alpha, beta, power) for alpha, beta in sizes]
    if not isinstance(null, RDAG) or _undirected(null):
        return Grounds(merged(factors), "The law is exact, as the null model is linear in its concentration matrix.")
    if _has_common_order(null, alternative):
        return Grounds(merged(factors), "The law is exact, as both models follow one order of the null's regressions.")
    return Grounds(
        None,
        "No exact law is proved, as the null model differs from its RCON model "
        "and the alternative follows no order of its regressions.",
    )


def _undirected(model: RDAG | RCON) -> RCON | None:
    if isinstance(model, RCON):
        return model
    return None if rcon_failure(model.numbered) else model.to_rcon()


def _has_common_order(null: RDAG, alternative: RDAG | RCON) -> bool:
    """Whether both models factorise along blocks, each of which is one regression of the null with one variance."""
    own, other, undirected = null.numbered, alternative.numbered, _undirected(alternative)
    place = [null.position[vertex] for vertex in alternative.vertices]
    edges = list(zip(own.tails, own.heads, strict=True))
    if undirected is None and isinstance(alternative, RDAG):
        arrows = [*zip(other.tails, other.heads, strict=True), *pooled_children(alternative)]
    else:
        arrows = [pair for first, *rest in other.vertex_classes for v in rest for pair in ((first, v), (v, first))]
    block = strong_components(own.size, [*edges, *pooled_children(null), *((place[j], place[i]) for j, i in arrows)])
    variance = dict(zip(block, own.vertex_colour, strict=True))
    if any(block[j] == block[i] for j, i in edges) or [variance[b] for b in block] != list(own.vertex_colour):
        return False
    if undirected is None:
        return True
    import networkx as nx  # Slow to import, and every fit imports this module.

    # An undirected alternative has no order of its own. Remove its colours, from the end of the null's order.
    order = nx.empty_graph(variance, nx.DiGraph)
    order.add_edges_from((block[j], block[i]) for j, i in edges)
    home = [block[place[members[0]]] for members in undirected.numbered.vertex_classes]
    removal = ColourRemoval(undirected, inner_edges=True)
    while order:
        childless: dict[int, dict[int, list[int]]] = {}
        for colour, b in enumerate(home):
            if b in order and not order.out_degree(b):
                childless.setdefault(variance[b], {}).setdefault(b, []).append(colour)
        for blocks in childless.values():
            while obstacles := removal.remove(colour for colours in blocks.values() for colour in colours):
                for colour in obstacles:
                    blocks.pop(home[colour], None)
        if not any(childless.values()):
            return False
        order.remove_nodes_from(b for blocks in childless.values() for b in blocks)
    return True
