"""When the law of a likelihood ratio is proved. `docs/mathematics/null-laws.md` has the proofs."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import sympy

from rdag_exact.errors import NotApplicableError
from rdag_exact.inference.expressions import Mean, lost_to
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.submodels import is_submodel
from rdag_exact.structure.criteria.rcon_equality import equals_rcon
from rdag_exact.structure.orientation import directed_form
from rdag_exact.structure.removal import ColourRemoval

from .box_law import BoxLaw
from .gamma_ratio import GammaFactor, merged


def null_law(
    null: ColouredGraph, alternative: ColouredGraph, n: int | sympy.Symbol | None = None, mean: Mean = "zero"
) -> BoxLaw:
    """Return the exact law of the likelihood ratio statistic under the null model. It needs no data.

    Parameters
    ----------
    null, alternative : InvariantModel, RDAG or RCON
    n : int, optional
        The number of observations. Without it, moments and cumulants hold the symbol n.
    mean : {"zero", "estimate"}
        Known means count as zero. Estimated means cost one observation.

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
    lost_to(mean)
    small, large = directed_form(null, "null_law"), directed_form(alternative, "null_law")
    grounds = grounds_for_law(small, large, require_nested(null, alternative))
    if not grounds.proved:
        raise NotApplicableError(f"{grounds.reason} The asymptotic χ² value and a bootstrap come with lrt.")
    return law_of(small, large, sympy.Symbol("n"), mean).at(n)


def law_of(null: RDAG, alternative: RDAG, n: int | sympy.Symbol, mean: Mean) -> BoxLaw:
    """Return the law for a pair of models, and an n, that are known to have it."""
    factors = _gamma_factors(null, alternative) if null.dimension < alternative.dimension else ()
    return BoxLaw(factors, n, mean, alternative)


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


def _colour_sizes(model: RDAG) -> list[tuple[int, int]]:
    """Return α and β for each vertex colour."""
    incoming = model.numbered.incoming
    return [(len(own), len({t for v in own for t in incoming[v].values()})) for own in model.numbered.vertex_classes]


def _gamma_factors(null: RDAG, alternative: RDAG) -> tuple[GammaFactor, ...]:
    """Return the factors of the moments of the likelihood ratio."""
    return merged((*sizes, sign) for sign, model in ((1, alternative), (-1, null)) for sizes in _colour_sizes(model))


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
    # The alternative equals its RCON model, so any orientation that keeps that model will do.
    groups: dict[int, list[int]] = {}
    for colour, members in enumerate(alternative.numbered.vertex_classes):
        groups.setdefault(home[members[0]], []).append(colour)
    from_the_end, removal = _sorter((t, s) for s, t in forward), ColourRemoval(alternative.to_rcon())
    for colour in groups:
        from_the_end.add(colour)
    from_the_end.prepare()
    waiting: list[int] = []
    while waiting := [*waiting, *from_the_end.get_ready()]:
        removed = {colour for colour in waiting if not removal.remove(groups[colour])}
        if not removed:
            return False
        from_the_end.done(*removed)
        waiting = [colour for colour in waiting if colour not in removed]
    return True
