"""When the law of a likelihood ratio is proved. `docs/mathematics/null-laws.md` has the proofs."""

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx
import sympy

from rdag_exact.errors import NotApplicableError
from rdag_exact.inference.expressions import Mean, lost_to
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import classes_of
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.submodels import is_submodel
from rdag_exact.structure.criteria.rcon_equality import equals_rcon
from rdag_exact.structure.orientation import directed_form
from rdag_exact.structure.removal import ColourRemoval

from .box_law import BoxLaw
from .gamma_ratio import merged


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
    signed = ((*sizes, sign) for sign, model in ((1, alternative), (-1, null)) for sizes in _colour_sizes(model))
    return BoxLaw(merged(signed) if null.dimension < alternative.dimension else (), n, mean, alternative)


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


def chi_squared_obstacle(model: RDAG) -> str | None:
    """Say why the estimated variances are not proved to be independent χ² variables, if they are not."""
    if clash := clash_text(model):
        return f"its colouring is not compatible: {clash}"
    if not nx.is_directed_acyclic_graph(colours := _colour_graph(model, model.numbered.vertex_colour)):
        cycle = [str(model.vertex_colour_keys[colour]) for colour, _ in nx.find_cycle(colours)]
        return (
            f"its edges join vertex colours in a cycle, {' -> '.join([*cycle[:11], '...' if cycle[11:] else cycle[0]])}"
        )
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


def _colour_graph(model: RDAG, colour_of: Sequence[int]) -> nx.DiGraph:
    graph = nx.empty_graph(colour_of, nx.DiGraph)
    graph.add_edges_from((colour_of[j], colour_of[i]) for i, row in enumerate(model.numbered.incoming) for j in row)
    return graph


def _home_colours(null: RDAG, alternative: RDAG) -> list[int] | None:
    """Return the null's colour of each vertex of the alternative, unless that splits a colour of the alternative."""
    home = [null.numbered.vertex_colour[null.position[vertex]] for vertex in alternative.vertices]
    whole = len(set(zip(alternative.numbered.vertex_colour, home, strict=True))) == len(alternative.vertex_colour_keys)
    return home if whole else None


def _has_common_order(null: RDAG, alternative: RDAG, home: list[int]) -> bool:
    """Whether the null's colours have an order that its edges follow, and the alternative's can be made to."""
    forward = _colour_graph(null, null.numbered.vertex_colour)
    between = [(s, t) for s, t in _colour_graph(alternative, home).edges if s != t]
    if nx.is_directed_acyclic_graph(nx.DiGraph([*forward.edges, *between])):
        return True
    if not equals_rcon(alternative):
        return False
    # The alternative equals its RCON model, so any orientation that keeps that model will do.
    homes = [home[members[0]] for members in alternative.numbered.vertex_classes]
    inside, removal = classes_of(homes, range(len(homes)), len(forward)), ColourRemoval(alternative.to_rcon())
    while last := [s for s, children in forward.out_degree if not children and not removal.remove(inside[s])]:
        forward.remove_nodes_from(last)
    return not forward
