"""`thresholds`: hand a model to the module for its kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import one_of, whole_number
from rdag_exact.errors.limits import CELLS
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON
from rdag_exact.structure.orientation import directed_form

from .options import BUDGET, Mean, Options
from .rcon.rcon_search import rcon_thresholds
from .rdag.threshold_search import rdag_thresholds

if TYPE_CHECKING:
    from .diagrams.bounded_result import DiagramThresholds
    from .rcon.rcon_results import OrientedThresholds, RCONThresholds
    from .rdag.threshold_results import RDAGThresholds
    from .result import Thresholds


@overload
def thresholds(
    model: RDAG, mean: Mean = ..., *, groups: int = ..., characteristic: int = ..., budget: int = ...
) -> RDAGThresholds: ...
@overload
def thresholds(
    model: RCON, mean: Mean = ..., *, groups: int = ..., characteristic: int = ..., budget: int = ...
) -> RCONThresholds | OrientedThresholds: ...
@overload
def thresholds(
    model: PathDiagram, mean: Mean = ..., *, groups: int = ..., characteristic: int = ..., budget: int = ...
) -> DiagramThresholds: ...
def thresholds(
    model: RDAG | RCON | PathDiagram,
    mean: Mean = "zero",
    *,
    groups: int = 1,
    characteristic: int = 0,
    budget: int = BUDGET,
) -> Thresholds:
    """Return the least numbers of samples with which the MLE exists, and is unique, with a proof.

    The result is a `Thresholds`, whose attributes depend on the kind of model.

    Parameters
    ----------
    model : RDAG, InvariantModel, RCON or PathDiagram
        A path diagram has the threshold ``bounded``, from which on its likelihood is almost surely bounded.
    mean : {"zero", "estimate"}
        An estimated mean makes every threshold one higher. A known mean counts as zero.
    groups : int
        With an estimated mean for each of so many groups, every threshold is that much higher.
    characteristic : int
        0, or a prime p for the same rank conditions over the algebraic closure of F_p. It needs an RDAG model.
    budget : int
        The steps that each search for evidence may take; the default is a few seconds' worth. If they run out, the
        result says that it rests on random points, or has an `UnknownThreshold` with proved bounds.
    """
    options = Options.checked(characteristic, budget)
    one_of("mean", mean, ("zero", "estimate"))
    if type(groups) is not int or groups != 1:
        options = options._replace(groups=whole_number("groups", groups, 1))
        CELLS.check(options.groups, "one observation for each group")
        if mean != "estimate":
            raise ArgumentError('groups= counts estimated means, so it needs mean="estimate"')
    if isinstance(model, RCON):
        return rcon_thresholds(model, mean, options)
    if isinstance(model, PathDiagram):
        from .diagrams.bounded_result import diagram_thresholds

        return diagram_thresholds(model, mean, options)
    return rdag_thresholds(directed_form(model, "thresholds"), mean, options)
