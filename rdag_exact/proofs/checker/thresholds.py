"""Check the thresholds of an RDAG model.

For a vertex colour with α vertices and β incoming edge colours, and a zero mean, the existence threshold is the
least n with ρ(n) < αn. The uniqueness threshold is the least n from there on with ρ(n) = β. Both conditions are
monotone in n, so it is enough to look at each threshold and one sample below it.
"""

from typing import Any

from .rank_bounds import Children, children_by_colour, lower_bound, rows_of, upper_bound
from .reading import Model, characteristic, fields, integer, is_compatible, require


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Reject the certificate unless its evidence proves every threshold in its claim."""
    existence, uniqueness, lower, by_colour, mean, field = fields(
        claim, "existence", "uniqueness", "uniqueness_lower_bound", "by_colour", "mean", "characteristic"
    )
    proofs, stacked_proof = fields(evidence, "by_colour", "stacked")
    require(mean in ("zero", "estimate"), "the mean must be zero or estimate")
    shift, p, compatible = int(mean == "estimate"), characteristic(field), is_compatible(model)
    colours = children_by_colour(model)
    require(len(by_colour) == len(proofs) == len(colours), "each vertex colour needs its thresholds and its evidence")
    for name, children, (e, u), proof in zip(model.vertex_colour_names, colours, by_colour, proofs, strict=True):
        place = f"colour {name[:80]}"
        require(compatible or u is None, "no uniqueness threshold is known for a colouring that is not compatible")
        e, u = integer(e, 1 + shift) - shift, integer(u, 1 + shift) - shift if compatible else None
        if proof is None:
            beta = len(rows_of(children))
            require(len(children) == 1 or beta == 0, f"{place} needs evidence")
            require(e == beta + 1 and u in (e, None), f"the thresholds of {place} are {beta + 1 + shift}")
            continue
        columns, rows = fields(proof, "columns", "rows")
        _check_existence(children, e, p, columns, place)
        if u is not None:
            _check_row_threshold(children, e, u, p, rows, place)
    require(integer(existence) == max(e for e, _ in by_colour), "the existence threshold is not the colours' largest")
    setting = f"with {'an estimated' if shift else 'a zero'} mean, in characteristic {p}"
    if compatible:
        largest = max(u for _, u in by_colour)
        require(
            integer(uniqueness) == integer(lower) == largest, "the uniqueness threshold is not the colours' largest"
        )
        return f"The existence threshold is {existence} and the uniqueness threshold is {uniqueness}, {setting}."
    everyone = {child: edges for children in colours for child, edges in children.items()}
    _check_row_threshold(everyone, existence - shift, integer(lower) - shift, p, stacked_proof, "the stacked matrix")
    if uniqueness is None:
        return f"The existence threshold is {existence} and uniqueness needs at least {lower} samples, {setting}."
    uncoloured = max(map(len, everyone.values())) + 1 + shift
    require(integer(uniqueness) == lower == uncoloured, "the bounds on the uniqueness threshold do not meet")
    return f"The existence threshold is {existence} and the uniqueness threshold is {uniqueness}, {setting}."


def _check_existence(children: Children, e: int, p: int, proof: Any, place: str) -> None:
    full, short = fields(proof, "full", "short")
    alpha = len(children)
    require(lower_bound(children, e - 1, p, full) >= alpha * (e - 1), f"{place}: ρ(e − 1) = α(e − 1) is not shown")
    require(upper_bound(children, e, p, short) < alpha * e, f"{place}: ρ(e) < αe is not shown")


def _check_row_threshold(children: Children, e: int, u: int, p: int, proof: Any, place: str) -> None:
    full, short = fields(proof, "full", "short")
    beta = len(rows_of(children))
    require(u >= e, f"{place}: uniqueness cannot come before existence")
    require(lower_bound(children, u, p, full) >= beta, f"{place}: ρ(u) = β is not shown")
    require(u == e or upper_bound(children, u - 1, p, short) < beta, f"{place}: ρ(u − 1) < β is not shown")
