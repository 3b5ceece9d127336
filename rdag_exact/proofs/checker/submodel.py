"""Check a claim of `is_submodel` on the concentration matrix of the small model."""

from typing import Any

from . import regressions
from .products import check_pattern, concentration, dimension, require_pattern
from .reading import Model, fields, positions, rational, read_model, require

_EVIDENCE = {"linear": "entries", "regressions": "order", "point": "point"}


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, record = fields(claim, "is_submodel", "large")
    require(type(holds) is bool, "the answer must be true or false")
    large = read_model(record)
    require(model.labels == large.labels, "the two models must list the same vertices in the same order")
    require(isinstance(evidence, dict) and evidence.get("method") in _EVIDENCE, "the method is unknown")
    method, given = fields(evidence, "method", _EVIDENCE[evidence["method"]])
    require(large.directed or method == "linear", "regressions do not describe an RCON model")
    if method == "linear":
        if large.directed:
            # It lies in its RCON model, which has the same dimension, so the two are equal.
            require_pattern(concentration(large), large, symmetric=True)
        check_pattern(holds, given, concentration(model), large, symmetric=True)
    elif method == "regressions":
        order = _children_first(given, large)
        require(not holds or len(order) == len(large.labels), "the order leaves out a vertex")
        fits = regressions.fit(regressions.symbolic(model, large, order), large)
        require(fits == holds, "the regressions give the other answer")
    else:
        require(not holds, "one point cannot prove containment")
        require(isinstance(given, list) and len(given) == dimension(model), "the point needs one value a colour")
        fits = regressions.fit(regressions.at_point(model, large, list(map(rational, given))), large)
        require(not fits, "the point lies in the large model")
    if not holds:
        return "The certificate's model does not lie in the large model of the claim."
    same = " They have the same dimension, so they are equal." if dimension(model) == dimension(large) else ""
    return f"The certificate's model lies in the large model of the claim.{same}"


def _children_first(given: Any, large: Model) -> list[int]:
    order = positions(given, len(large.labels))
    step = {vertex: k for k, vertex in enumerate(order)}
    require(len(step) == len(order), "the order repeats a vertex")
    early = all(step.get(head, len(order)) < step[tail] for tail, head, _ in large.edges if tail in step)
    require(early, "the order has a parent before its child")
    return order
