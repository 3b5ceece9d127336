"""`thresholds`: hand a model to the module for its kind."""

from rdag_exact.errors.arguments import one_of
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.structure.orientation import directed_form

from .options import BUDGET, Mean, Options
from .rdag.threshold_results import RDAGThresholds
from .rdag.threshold_search import rdag_thresholds


def thresholds(
    model: RDAG | RCON,
    mean: Mean = "zero",
    *,
    characteristic: int = 0,
    budget: int = BUDGET,
) -> RDAGThresholds:
    """Return the least numbers of samples with which the MLE almost surely exists, and is unique, with a proof.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        An RCON model must have an orientation with the same RDAG model.
    mean : {"zero", "estimate"}
        An estimated mean makes every threshold one higher. A known mean counts as zero.
    characteristic : int
        0, or a prime p for the same rank conditions over the algebraic closure of F_p.
    budget : int
        The steps that each attempt at an upper bound on a rank may take; the default is a few seconds' worth.
        If every attempt runs out, the result rests on random points and says so.
    """
    options = Options.checked(characteristic, budget)
    one_of("mean", mean, ("zero", "estimate"))
    return rdag_thresholds(directed_form(model, "thresholds"), mean, options)
