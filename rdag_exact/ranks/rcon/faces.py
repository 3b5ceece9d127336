"""Prove that almost no sample has a positive semidefinite stress, although it has stresses.

Two steps shrink the space and keep all such stresses. One passes to the span of the generic stresses, which is proved
to hold them all by counting dimensions. The other is facial reduction. If the space reaches 0, the MLE exists almost
surely; if not, what is left is where to look for a lower bound.
"""

from typing import NamedTuple

from flint import fmpz_mat

from rdag_exact.algebra.psd_members import Face, psd_face, squares
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .motions import growing_motions
from .stresses import Space, sparse, table


class Reduced(NamedTuple):
    """The space that is left, and the steps that lead there, or ``None`` if one of them is not proved."""

    space: Space
    steps: list[Evidence] | None


def reduce_space(space: Space, n: int, budget: Budget, *, prove: bool) -> Reduced:
    """Alternate the two steps until neither shrinks the space."""
    steps: list[Evidence] | None = [] if prove else None
    while space.basis:
        # Where the stresses vanish on the diagonal, their colours serve as well as their span, and cost one sample.
        used = space.generic(n, budget).stress
        span = Space(space.graph, [member for member in space.basis if member.keys() <= used.keys()])
        if any(i == j for _, i, j, _ in span.terms) or len(span.basis) < len(used):
            span = space.span_of_stresses(n, budget)
        if steps is not None and len(span.basis) < len(space.basis):
            step = _holds_all_stresses(span, space, n, budget)
            steps = [*steps, step] if step else None
        face = _face(span, budget)
        for dual in face.duals if steps is not None else ():
            vectors = [[str(w), sparse(dict(zip(span.vertices, u, strict=True)))] for w, u in squares(dual)]
            steps = [*(steps or ()), {"dual": vectors}]
        if not face.duals:
            return Reduced(span, steps)
        space = Space(space.graph, list(map(span.vector, face.basis)))
    return Reduced(space, steps)


def _face(space: Space, budget: Budget) -> Face:
    size = len(space.vertices)
    if space.basis and not any(i == j for _, i, j, _ in space.terms):
        return Face([], [fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])], None)
    budget.spend(len(space.basis) * size**2 // 10)
    return psd_face(list(map(space.matrix, space.basis)), budget)


def _holds_all_stresses(span: Space, space: Space, n: int, budget: Budget) -> Evidence | None:
    """The stresses at one sample bound the generic ones from above, and motions those in the span from below."""
    sample, dimension, _ = space.generic(n, budget)
    step: Evidence = {"space": span.evidence(budget), "sample": table(sample), "motions": None}
    if not dimension:
        return step
    if span.basis:
        own = fmpz_mat([step["sample"][space.place[vertex]] for vertex in span.vertices])
        for motions in growing_motions(span, n, budget):
            if motions.counts(span, own, budget)[0] >= dimension:
                return step | {"motions": motions.evidence()}
    return None
