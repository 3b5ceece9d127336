"""Whether one model lies in another, or equals it, on any two graphs with the same variables."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rdag_exact.errors import NotApplicableError, UndecidedError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.provable import ERROR_BITS, RANDOM_POINTS
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.certificates import submodel_certificate
from rdag_exact.structure.orientation import rdag_or_rcon
from rdag_exact.structure.wording import condition_text, matrix_parts

from .diagrams import diagram_verdict, is_general_diagram
from .identities import decide
from .separation import separating_matrix


def is_submodel(small: ColouredGraph, large: ColouredGraph) -> Verdict:
    """Decide whether every distribution of one model lies in another.

    No is always proved. Yes is proved by polynomial identities. If those are past the limits on symbolic work, yes
    rests on a random point: ``proved`` is then false, and ``error_bits`` bounds the chance of error.

    Parameters
    ----------
    small, large : RDAG, RCON or PathDiagram
        On the same variables, in any order and with any graphs and colourings. A path diagram stands for its
        ``equivalent_rdag``, also in the witness and the certificate.

    Returns
    -------
    Verdict
        For no, the witness is a concentration matrix of ``small`` outside ``large``, with rows in the order of
        ``small.vertices``. For a proved yes, it is ``{symbol of large: its value in the symbols of small}``.
        That map can be far larger than the proof, and raises `LimitError` if it is too large to expand.

    Raises
    ------
    UndecidedError
        For some pairs with a path diagram that has no ``equivalent_rdag``.
    """
    large = _aligned(instance("large", large, ColouredGraph), instance("small", small, ColouredGraph))
    return _verdict(small, large, "first", "second")


def is_same_model(first: ColouredGraph, second: ColouredGraph) -> Verdict:
    """Decide whether two models hold the same distributions. ``==`` compares their coloured graphs instead.

    Parameters
    ----------
    first, second : RDAG, RCON or PathDiagram
        On the same variables.

    Returns
    -------
    Verdict
        With the witness and the certificate of `is_submodel` for the one containment that decides it. A matrix has
        its rows in the order of ``first.vertices``.
    """
    second = _aligned(instance("second", second, ColouredGraph), instance("first", first, ColouredGraph))
    if is_general_diagram(first) or is_general_diagram(second):
        return _are_same_diagrams(first, second)
    if first.dimension < second.dimension:
        verdict = _verdict(second, first, "second", "first")
    else:
        verdict = _verdict(first, second, "first", "second")
        # With equal dimensions either containment gives the other, and one may be easier to prove.
        if not verdict.proved and (reverse := _verdict(second, first, "second", "first")).proved:
            verdict = reverse
    if not verdict:
        return _differ(verdict)
    reason = f"{verdict.statement}, and both have dimension {first.dimension}. {verdict.reason}"
    return replace(verdict, statement="The models are equal", reason=reason)


def _are_same_diagrams(first: ColouredGraph, second: ColouredGraph) -> Verdict:
    """A path diagram can fill only a part of another of the same dimension, so both containments are needed."""
    reasons = []
    for arguments in (first, second, "first", "second"), (second, first, "second", "first"):
        with suppress(UndecidedError):
            if not (verdict := _verdict(*arguments)):
                return _differ(verdict)
            reasons.append(verdict.reason)
    if len(reasons) < 2:
        raise UndecidedError("whether these models are equal is not decided, as is_submodel leaves a containment open")
    return Verdict("The models are equal", True, " ".join(reasons))


def _differ(verdict: Verdict) -> Verdict:
    return replace(verdict, statement="The models differ", reason=f"{verdict.statement}. {verdict.reason}")


def _aligned(model: ColouredGraph, other: ColouredGraph) -> ColouredGraph:
    """Return the model with its vertices in the order of another's."""
    if model.vertices == other.vertices:
        return model
    if model.position.keys() != other.position.keys():
        first = [vertex for vertex in other.vertices if vertex not in model.position]
        second = [vertex for vertex in model.vertices if vertex not in other.position]
        sides = [f"only the {name} has {brief(only)}" for name, only in (("first", first), ("second", second)) if only]
        raise NotApplicableError(f"the two models must have the same variables, but {' and '.join(sides)}")
    colours = {vertex: model.vertex_colours[vertex] for vertex in other.vertices}
    if isinstance(model, PathDiagram):
        return PathDiagram(colours, model.edge_colours, model.covariance_colours)
    return (RDAG if model.directed else RCON)(colours, model.edge_colours)


def _verdict(small: ColouredGraph, large: ColouredGraph, inner: str, outer: str) -> Verdict:
    if is_general_diagram(small) or is_general_diagram(large):
        return diagram_verdict(small, large, inner, outer)
    small, large = rdag_or_rcon(small, "is_submodel"), rdag_or_rcon(large, "is_submodel")
    decision = decide(small, large)
    certify = partial(submodel_certificate, small, large, decision)
    if decision.failure:
        condition = condition_text(large, decision.failure, linear=decision.method == "linear")
        return Verdict(
            f"The {inner} model does not lie in the {outer}",
            False,
            f"The {outer} model requires {condition}. The {inner} does not.",
            find_witness=partial(separating_matrix, small, large, decision.suspects),
            certify=certify,
            details=partial(matrix_parts, large, decision.failure, f"Ψ in the {inner} model only"),
        )
    statement = f"The {inner} model lies in the {outer}"
    if not decision.proved:
        reason = (
            f"This is not proved: the identities are too large to expand. They hold at one random point, "
            f"which false identities do with probability at most 2^-{ERROR_BITS}."
        )
        return Verdict(statement, True, reason, proved=False, doubt=RANDOM_POINTS)
    if decision.method == "linear":
        reason = f"The concentration matrix of the {inner} has the zeros and equalities of the {outer} as polynomials."
        reason += f" These describe the {outer}, which equals its RCON model." if large.directed else ""
    elif decision.method == "blocks":
        target = f"a model within the {outer}" if decision.between else f"the {outer}"
        reason = (
            f"Split the variables into blocks that both graphs put in one order. In the {inner}, the regressions of "
            f"each block on those before it have the zeros and equalities that describe {target}, as polynomials."
        )
    else:
        reason = (
            f"In the {inner}, the regressions of each variable on those before it in an order of the {outer} "
            f"have the zeros and equalities of the {outer}, identically in the parameters."
        )
    return Verdict(statement, True, reason, find_witness=partial(_parameter_map, small, large), certify=certify)


def _parameter_map(small: ColouredGraph, large: ColouredGraph) -> dict[Any, Any]:
    from rdag_exact.structure.containment.parameter_maps import parameter_map

    return parameter_map(small, large)
