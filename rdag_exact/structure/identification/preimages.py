"""Parameters of a path diagram that give one given covariance matrix.

With A = I − Λ, they are the real λ at which A is invertible and Ω = AΣAᵀ has the diagram's zeros and ties.
Then AΣ = ΩA⁻ᵀ, so AΣ is zero wherever no half-trek leads. Those equations are linear, and often leave one λ.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from flint import fmpq

from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.real_algebraic import counted_arithmetic
from rdag_exact.algebra.real_zeros import Monomial, Polynomial, real_zeros, times, value_at
from rdag_exact.errors import UndecidedError
from rdag_exact.errors.limits import STEPS, Budget
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.parametrisations.arithmetic import SparseRows

from .residues import random_point

# A row of A: each column with its sign and its monomial.
_Row = list[tuple[int, int, Monomial]]


def diagram_parameters(model: PathDiagram, covariance: SparseRows) -> list[Any] | None:
    """Return one point that gives a positive definite Σ, or ``None`` if there is none."""
    graph, shape = model.numbered, random_point(model.numbered)
    # Elimination in a number field rarely succeeds once it is costly.
    is_rational = all(isinstance(x, fmpq) for row in covariance for x in row.values())
    budget = Budget(STEPS.most // (1 if is_rational else 20), "solving for the parameters of this diagram")
    rows = [[(i, 1, ()), *((k, -1, (c,)) for k, c in parents.items())] for i, parents in enumerate(graph.incoming)]

    def entry(left: _Row, right: _Row) -> Polynomial:
        budget.spend(10 * len(left) * len(right))
        terms: Polynomial = defaultdict(fmpq)
        for k, sign, first in left:
            for h, other_sign, second in right:
                terms[times(first, second)] += sign * other_sign * covariance[k].get(h, 0)
        return terms

    errors: dict[int, Polynomial] = {}

    def equations() -> Iterator[Polynomial]:
        for i, row in enumerate(rows):
            yield from (entry(row, [(j, 1, ())]) for j in range(graph.size) if i not in shape.half_treks[j])
            for j in range(i + 1):
                own = entry(row, rows[j])
                if j not in shape.omega[i]:
                    yield own
                elif (first := errors.setdefault(shape.omega[i][j], own)) is not own:
                    yield {key: own.get(key, 0) - first.get(key, 0) for key in own | first}

    try:
        with counted_arithmetic(budget):
            for slopes in real_zeros(list(equations()), graph.edge_colour_count, budget):
                values = {k: value_at(own, slopes) for k, own in errors.items()}
                # Ω is definite just if A is invertible.
                if not graph.cycle or is_definite([{j: values[k] for j, k in row.items()} for row in shape.omega]):
                    values.update(enumerate(slopes, graph.vertex_colour_count))
                    return [values[k] for k in range(model.dimension)]
    except UndecidedError as error:
        raise UndecidedError(f"whether the matrix lies in this diagram's model is not decided: {error}") from None
    return None
