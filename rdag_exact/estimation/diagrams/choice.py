"""Choose the way to fit a path diagram that has no equivalent RDAG."""

from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_rounding
from rdag_exact.data.sample import Sample
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import STEPS
from rdag_exact.models.path_diagram import PathDiagram

from ..method import Method
from .diagram_method import sample_covariance
from .local_fit import LocalFit
from .one_slope import OneSlope
from .unbounded import Unbounded


def diagram_method(model: PathDiagram, sample: Sample, moments: Moments) -> Method:
    """Return all that can be proved of the fit."""
    if moments.ring:
        raise NotApplicableError("mle needs real, rational data for a path diagram with cycles or covariances")
    STEPS.check(20 * len(model.vertices) ** 2, "the fit of this diagram")
    check_rounding(moments)
    arguments = model, sample, moments, sample_covariance(moments, len(model.vertices))
    if (unbounded := Unbounded(*arguments)).witness:
        return unbounded
    return (OneSlope if len(model.edge_colour_keys) == 1 and not model.covariances else LocalFit)(*arguments)
