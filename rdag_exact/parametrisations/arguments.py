"""The check that a model has directed edges."""

from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import instance
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON


def require_directed(model: object, purpose: str) -> RDAG:
    """Return an RDAG. An RCON model is refused, as its orientations can give different answers."""
    if isinstance(model, RCON):
        raise NotApplicableError(
            f"{purpose} needs directed edges, and an RCON model has none. find_orientation(model) decides whether it "
            "equals an RDAG model, and gives that as its .witness"
        )
    return instance("model", model, RDAG)
