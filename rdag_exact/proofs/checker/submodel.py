"""Check a claim of `is_submodel` on the concentration matrix of the small model."""

from collections import Counter
from typing import Any

from .monomial_matrices import Product, check_pattern, concentration, dimension, general_matrix, require_pattern
from .reading import Model, fields, positions, rational, read_model, require
from .submodel_regressions import have_pattern, regressions_at_point, symbolic_regressions

_EVIDENCE = {"linear": ["entries"], "regressions": ["order"], "blocks": ["blocks", "between"], "point": ["point"]}


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, record = fields(claim, "is_submodel", "large")
    require(type(holds) is bool, "the answer must be true or false")
    large = read_model(record)
    require(model.labels == large.labels, "the two models must list the same vertices in the same order")
    require(isinstance(evidence, dict) and evidence.get("method") in _EVIDENCE, "the method is unknown")
    method, given, *_ = fields(evidence, "method", *_EVIDENCE[evidence["method"]])
    require(large.directed or method == "linear", "regressions do not describe an RCON model")
    if method == "linear":
        if large.directed:
            # The large model must lie in its RCON model, which has the same dimension, so the two are equal.
            require_pattern(concentration(large), large, general_matrix(large, symmetric=True))
        check_pattern(holds, given, concentration(model), large, symmetric=True)
    elif method == "regressions":
        order = _children_first(given, large)
        require(not holds or len(order) == len(large.labels), "the order leaves out a vertex")
        fits = have_pattern(symbolic_regressions(model, large, order), large)
        require(fits == holds, "the regressions give the other answer")
    elif method == "blocks":
        require(holds, "blocks prove only containment")
        between = large if evidence["between"] is None else read_model(evidence["between"])
        _require_within(model, between, positions(given, len(large.labels)))
        if between is not large:
            step = {vertex: k for k, vertex in enumerate(large.order)}
            _require_within(between, large, [step[vertex] for vertex in range(len(step))])
    else:
        require(not holds, "one point cannot prove containment")
        require(isinstance(given, list) and len(given) == dimension(model), "the point needs one value a colour")
        fits = have_pattern(regressions_at_point(model, large, list(map(rational, given))), large)
        require(not fits, "the point lies in the large model")
    if not holds:
        return "The certificate's model does not lie in the large model of the claim."
    same = " They have the same dimension, so they are equal." if dimension(model) == dimension(large) else ""
    return f"The certificate's model lies in the large model of the claim.{same}"


def _children_first(given: Any, large: Model) -> list[int]:
    """Return distinct vertices, each after all its children."""
    order = positions(given, len(large.labels))
    step = {vertex: k for k, vertex in enumerate(order)}
    require(len(step) == len(order), "the order repeats a vertex")
    early = all(step.get(head, len(order)) < step[tail] for tail, head, _ in large.edges if tail in step)
    require(early, "the order has a parent before its child")
    return order


def _require_within(small: Model, large: Model, blocks: list[int]) -> None:
    """Reject unless the block regressions of both models have the zeros and equalities of ``large``.

    Those equations are linear and cut out a set of the dimension of ``large``, which is therefore the whole set.
    """
    require(large.directed, "the model between the two must be an RDAG")
    require(len(blocks) == len(small.labels) == len(large.labels), "each vertex needs one block")
    pattern = general_matrix(large, symmetric=False)
    for tail, head, _ in large.edges:
        if blocks[tail] == blocks[head]:
            pattern[tail][head] = pattern[head][tail]
    for model in small, large:
        require_pattern(_block_regressions(model, blocks), large, pattern)


def _block_regressions(model: Model, blocks: list[int]) -> Product:
    """Return the matrix whose rows for a block are those of the concentration matrix of it and the earlier blocks."""
    steps = {blocks[head] - blocks[tail] for tail, head, _ in model.edges}
    require(all(step >= 0 if model.directed else step == 0 for step in steps), "an edge runs against the blocks")
    (left, right), sizes = concentration(model), Counter(blocks)
    for i, block in enumerate(blocks if model.directed else ()):
        left[i] = {k: x for k, x in left[i].items() if blocks[k] == block}
        if sizes[block] == 1:  # the row is 1/ω and −λ, rather than 1/ω and −λ/ω
            right[i][i], left[i][i] = left[i][i], ()
    return Product(left, right)
