"""`mle`: the exact maximum likelihood estimate (Makam, Reichenbach and Seigal, Algorithm 1 and Theorem 4.4)."""

from contextlib import suppress

from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_rounding
from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.errors.arguments import instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON
from rdag_exact.structure.jordan import block_order
from rdag_exact.structure.orientation import directed_form, find_orientation

from .complete_dag import nested_regressions
from .convex.iterative import Iterative
from .convex.rational import Indefinite, Rational
from .fit import Fit
from .least_squares import LeastSquares
from .method import Method
from .normal_equations import blocks_by_colour, grams_with_variables
from .regressions import regression


def mle(model: ColouredGraph, sample: Sample) -> Fit:
    """Decide exactly whether the MLE exists, and return every MLE.

    For a compatible colouring each vertex colour is one least squares problem (Algorithm 1). Otherwise the global
    maximum of each linked group of colours is proved. Where that fails, ``proved`` is false, and only ``best_found``
    has a point.

    An RCON model has at most one MLE. It is rational where a formula gives it, and otherwise has any number of digits.

    Parameters
    ----------
    model : RDAG, InvariantModel, RCON or PathDiagram
        For a general path diagram only ``best_found``, a local maximum, is proved.
    sample : Sample, data frame or mapping of columns
        It needs a variable for each vertex, and may have others.

    Raises
    ------
    DataError
        If a variable is absent, or one of its values is missing or unreadable. Also if columns of floats are dependent
        up to rounding, unless the sample was built with ``literal=True``.
    UndecidedError
        For an RCON model, if neither an MLE nor a rational proof that there is none is found. For a path diagram, if
        no local maximum is found.
    """
    instance("model", model, ColouredGraph)
    sample = checked_sample(sample)
    moments = sample.moments(model.vertices)
    if isinstance(model, RCON):
        return Fit(_undirected(model, sample, moments))
    if isinstance(model, PathDiagram) and (model.covariances or not model.is_acyclic):
        return Fit(_of_diagram(model, sample, moments))
    return Fit(_regressed(rdag := directed_form(model, "mle"), rdag, sample, moments))


def _of_diagram(model: PathDiagram, sample: Sample, moments: Moments) -> Method:
    from .diagrams.as_rdag import AsRDAG
    from .diagrams.choice import diagram_method

    if (rdag := model.equivalent_rdag) is None or moments.is_complex:
        return diagram_method(model, sample, moments)
    return AsRDAG(model, _regressed(rdag, rdag, sample, moments))


def _undirected(model: RCON, sample: Sample, moments: Moments) -> Method:
    if (order := block_order(model)) is not None:
        if orientation := find_orientation(model):
            return _regressed(model, orientation.witness, sample, moments)
        with suppress(Indefinite):
            return Rational(model, sample, moments, order)
    return Iterative(model, sample, moments)


def _regressed(model: ColouredGraph, rdag: RDAG, sample: Sample, moments: Moments) -> Method:
    if nested := nested_regressions(rdag.numbered, moments):
        return LeastSquares(model, sample, moments, rdag, nested)
    blocks, scale = blocks_by_colour(rdag, moments)
    check_rounding(moments, (x for s, own in enumerate(blocks) for x in grams_with_variables(rdag.numbered, s, own)))
    regressions = [regression(s, own, scale, moments) for s, own in zip(rdag.vertex_colour_keys, blocks, strict=True)]
    method = LeastSquares(model, sample, moments, rdag, regressions)
    if rdag.numbered.clash is None or not method.exists:
        return method
    from .linked.method import Linked

    return Linked(rdag, sample, moments, regressions, blocks, scale)
