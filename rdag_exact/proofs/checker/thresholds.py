"""Check the thresholds of an RDAG model.

For a vertex colour with α vertices and β incoming edge colours, and a zero mean, the existence threshold is the
least n with ρ(n) < αn. The uniqueness threshold is the least n from there on with ρ(n) = β. Both conditions are
monotone in n, so it is enough to look at each threshold and one sample below it.
"""

from typing import Any

from .linked_uniqueness import uniqueness_upper_bound
from .rank_bounds import Children, children_by_colour, lower_bound, rows_of, upper_bound
from .reading import Model, characteristic, fields, integer, is_compatible, mean_text, require, samples_for_mean


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Reject the certificate unless its evidence proves every threshold in its claim."""
    # Only a bound for linked colours adds these two keys.
    existence, uniqueness, lower, claimed_upper, by_colour, mean, field = fields(
        {"uniqueness_upper_bound": None} | claim,
        *("existence", "uniqueness", "uniqueness_lower_bound", "uniqueness_upper_bound"),
        *("by_colour", "mean", "characteristic"),
    )
    proofs, stacked_proof, linked_proofs = fields({"linked": None} | evidence, "by_colour", "stacked", "linked")
    shift, p, compatible = samples_for_mean(mean), characteristic(field), is_compatible(model)
    colours = children_by_colour(model)
    require(len(by_colour) == len(proofs) == len(colours), "each vertex colour needs its thresholds and its evidence")
    for name, children, (e, u), proof in zip(model.vertex_colour_names, colours, by_colour, proofs, strict=True):
        require((u is not None) == compatible, "a colour has a uniqueness threshold only in a compatible colouring")
        e, u = integer(e, 1 + shift) - shift, integer(u, 1 + shift) - shift if compatible else None
        _check_colour(children, e, u, p, proof, f"colour {name[:80]}")
    require(integer(existence) == max(e for e, _ in by_colour), "the existence threshold is not the colours' largest")
    if compatible:
        upper = max(u for _, u in by_colour)
        require(integer(uniqueness) == upper, "the uniqueness threshold is not the colours' largest")
    else:
        # Uniqueness needs independent rows in M′ for all vertices at once, and never more samples than without colours.
        stacked = {child: edges for children in colours for child, edges in children.items()}
        _check_rows(stacked, existence - shift, integer(lower) - shift, p, stacked_proof, "the stacked matrix")
        upper = max(map(len, stacked.values())) + 1 + shift
    if claimed_upper is not None:
        require(p == 0 and not compatible, "this upper bound is for linked colours in characteristic 0")
        upper = uniqueness_upper_bound(model, colours, lower - shift, linked_proofs) + shift
        require(integer(claimed_upper) == upper, "the upper bound on the uniqueness threshold is not the one shown")
    setting = f"with {mean_text(shift)}, in characteristic {p}"
    if uniqueness is None:
        return f"The existence threshold is {existence} and uniqueness needs {lower} to {upper} samples, {setting}."
    require(integer(uniqueness) == integer(lower) == upper, "the bounds on the uniqueness threshold do not meet")
    return f"The existence threshold is {existence} and the uniqueness threshold is {uniqueness}, {setting}."


def _check_colour(children: Children, e: int, u: int | None, p: int, proof: Any, place: str) -> None:
    if proof is None:
        beta = len(rows_of(children))
        require(len(children) == 1 or beta == 0, f"{place} needs evidence")
        require(e == beta + 1 and u in (e, None), f"with a zero mean, the thresholds of {place} are {beta + 1}")
        return
    columns, rows = fields(proof, "columns", "rows")
    full, short = fields(columns, "full", "short")
    alpha = len(children)
    require(lower_bound(children, e - 1, p, full) >= alpha * (e - 1), f"{place}: ρ(e − 1) = α(e − 1) is not shown")
    require(upper_bound(children, e, p, short) < alpha * e, f"{place}: ρ(e) < αe is not shown")
    if u is not None:
        _check_rows(children, e, u, p, rows, place)


def _check_rows(children: Children, e: int, u: int, p: int, proof: Any, place: str) -> None:
    """Reject unless u is the least n from e on at which the rows of M′ are independent."""
    full, short = fields(proof, "full", "short")
    beta = len(rows_of(children))
    require(u >= e, f"{place}: uniqueness cannot come before existence")
    require(lower_bound(children, u, p, full) >= beta, f"{place}: ρ(u) = β is not shown")
    require(u == e or upper_bound(children, u - 1, p, short) < beta, f"{place}: ρ(u − 1) < β is not shown")
