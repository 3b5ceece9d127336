"""Check the generic ranks of M and M′ for one vertex colour."""

from typing import Any

from rdag_exact.errors.limits import SAMPLE_SIZE

from .rank_bounds import children_by_colour, lower_bound, upper_bound
from .reading import Model, characteristic, fields, integer, require


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Reject the certificate unless its two bounds meet at the claimed rank."""
    rank_m, rank, colour, n, field = fields(claim, "rank_m", "rank_m_prime", "colour", "n", "characteristic")
    lower, upper = fields(evidence, "lower", "upper")
    colours, n, p = children_by_colour(model), integer(n, 1, SAMPLE_SIZE.most), characteristic(field)
    children = colours[integer(colour, 0, len(colours) - 1)]
    require(lower_bound(children, n, p, lower) >= integer(rank), "the lower bound on the rank of M′ is not shown")
    require(upper_bound(children, n, p, upper) <= rank, "the upper bound on the rank of M′ is not shown")
    # The top row of M lies in the span of the others exactly when they span everything.
    require(integer(rank_m) == rank + (rank < n * len(children)), "the rank of M does not follow from that of M′")
    name = repr(model.vertex_colour_names[colour][:80])
    return f"For colour {name} and n = {n}, M has generic rank {rank_m} and M′ has {rank}, in characteristic {p}."
