"""Whether a colouring is compatible (Makam, Reichenbach and Seigal, Definition 2.5 and Proposition 2.7)."""

from functools import partial
from typing import Any

from flint import fmpq

from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.parametrisations.arguments import require_directed
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.patterns import concentration_at
from rdag_exact.structure.wording import matrix_parts

from .failures import clash_failure


def is_compatible(model: RDAG) -> Verdict:
    """Decide whether edges of one colour always point to vertices of one colour.

    Exactly then is the RDAG model the set M_A of products aᵀa, for a in A(G,c) (Proposition 2.7).

    Parameters
    ----------
    model : RDAG

    Returns
    -------
    Verdict
        For yes, the witness is ``{edge colour: the colour of its children}``. For no, it is the concentration matrix
        from the proof of Proposition 2.7, which lies in the RDAG model and not in M_A.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.is_compatible(rd.RDAG.parse("1; 2; red: 3 -> 1, 3 -> 2")).witness.tolist()
    [[1, 0, 1], [0, 4, 4], [1, 4, 6]]
    """
    if clash := require_directed(model, "is_compatible").numbered.clash:
        first, second = (model.edges[edge][1] for edge in clash)
        reason = (
            f"Definition 2.5 fails: {clash_text(model)}. Give both edges the coefficient -1, the vertex {first} the "
            f"variance 1 and the vertex {second} the variance 1/4. Then the Cholesky factor has 1 on one edge and 2 on "
            "the other, so Ψ is not in M_A."
        )
        details = partial(
            matrix_parts, model, clash_failure(model.numbered, clash), "Ψ in the RDAG model and not in M_A"
        )
        witness = partial(_outside_m_a, model, clash)
        return Verdict("The colouring is not compatible", False, reason, find_witness=witness, details=details)
    reason = "Edges of one colour point to vertices of one colour, so the RDAG model is M_A (Proposition 2.7)."
    return Verdict("The colouring is compatible", True, reason, find_witness=partial(_child_colours, model))


def _child_colours(model: RDAG) -> dict[Colour, Colour]:
    return {colour: model.vertex_colours[edges[0][1]] for colour, edges in model.edge_classes.items()}


def _outside_m_a(model: RDAG, clash: tuple[int, int]) -> Any:
    from rdag_exact.parametrisations.expressions import square_matrix

    graph, edge = model.numbered, clash[1]
    point = [fmpq(1)] * graph.vertex_colour_count + [fmpq(0)] * graph.edge_colour_count
    point[graph.vertex_colour[graph.heads[edge]]] = fmpq(4)
    point[graph.vertex_colour_count + graph.edge_colour[edge]] = fmpq(1)
    return square_matrix(concentration_at(model, point))
