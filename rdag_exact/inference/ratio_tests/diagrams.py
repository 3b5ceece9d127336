"""The nesting of path diagrams that are no RDAG models, where `is_submodel` has no answer."""

from math import comb

from rdag_exact.errors import NotApplicableError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.proofs.verdict import Verdict


def is_general_diagram(model: object) -> bool:
    """Whether a model is a path diagram with no ``equivalent_rdag``."""
    return isinstance(model, PathDiagram) and model.equivalent_rdag is None


def require_restriction(null: ColouredGraph, alternative: ColouredGraph) -> Verdict:
    """Refuse a pair unless the alternative is saturated, or gives the null by tying and removing parameters."""
    if null.position.keys() != alternative.position.keys():
        raise NotApplicableError("the two models must have the same variables")
    if null.dimension >= alternative.dimension:
        raise NotApplicableError(
            f"the null model has {null.dimension:,} parameters and the alternative {alternative.dimension:,}, "
            "so there is no degree of freedom to test"
        )
    statement = "The first model lies in the second"
    if not is_general_diagram(alternative) and alternative.dimension == comb(len(null.vertices) + 1, 2):
        return Verdict(statement, True, "The second holds every covariance matrix.")
    if "RCON" not in (null.kind, alternative.kind):
        small, large = map(_as_diagram, (null, alternative))
        if small.meet(large).dimension == small.dimension:
            return Verdict(statement, True, "The first arises from the second by merging and removing colours.")
    raise NotApplicableError(
        "the two models are not proved to be nested. With a cycle or a bidirected edge, the alternative must be "
        "saturated, or give the null model by merging and removing colours"
    )


def _as_diagram(model: ColouredGraph) -> PathDiagram:
    return model if isinstance(model, PathDiagram) else PathDiagram(model.vertex_colours, model.edge_colours)
