"""The thresholds of an RCON model: those of its orientation if it has one, and otherwise from its stresses."""

from dataclasses import fields

from rdag_exact.errors import NotApplicableError, UndecidedError
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.proofs.verification import verify
from rdag_exact.structure.jordan import block_order
from rdag_exact.structure.orientation import find_orientation

from ..options import Mean, Options
from ..rdag.threshold_search import rdag_thresholds
from .rcon_results import OrientedThresholds, RCONThresholds


def rcon_thresholds(model: RCON, mean: Mean, options: Options) -> RCONThresholds | OrientedThresholds:
    """Return the thresholds of an RCON model."""
    if orientation := find_orientation(model):
        found = rdag_thresholds(orientation.witness, mean, options)
        return OrientedThresholds(**{f.name: getattr(found, f.name) for f in fields(found)}, _undirected=model)
    if options.characteristic:
        raise NotApplicableError(
            f"characteristic= needs an RDAG model, and this RCON model is none. {orientation.reason}"
        )
    from .bounding import bound_thresholds  # it loads numpy

    rows = dict(enumerate(pattern_of(model.numbered, symmetric=True)))
    result = RCONThresholds(model, mean, True, options, *bound_thresholds(rows, block_order(model), options.budget))
    # The search is long and full of guesses, and checking costs little beside it. So only the checker is trusted.
    if not (verdict := verify(result._proof())):
        raise UndecidedError(f"verify does not accept the evidence found for these thresholds: {verdict.reason}")
    return result
