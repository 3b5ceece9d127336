"""Containment where a path diagram has no equivalent RDAG. Its equations are not known, so some pairs stay open."""

from contextlib import suppress
from functools import partial
from itertools import islice
from math import comb
from typing import Any

from flint import fmpq

from rdag_exact.errors import UndecidedError
from rdag_exact.errors.limits import OverBudget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.parametrisations.arithmetic import SparseRows
from rdag_exact.parametrisations.kinds import parametrisation_of
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.identification.parameters import identifiability
from rdag_exact.structure.identification.preimages import diagram_parameters
from rdag_exact.structure.orientation import rdag_or_rcon
from rdag_exact.structure.patterns import Reading, integer_points, rows_to_read
from rdag_exact.structure.wording import condition_text

_POINTS = 5


def is_general_diagram(model: object) -> bool:
    """Whether a model is a path diagram with no ``equivalent_rdag``."""
    return isinstance(model, PathDiagram) and model.equivalent_rdag is None


def diagram_verdict(small: ColouredGraph, large: ColouredGraph, inner: str, outer: str) -> Verdict:
    """Decide a pair with its vertices in one order, or raise `UndecidedError`."""
    yes = partial(Verdict, f"The {inner} model lies in the {outer}", True)
    no = partial(Verdict, f"The {inner} model does not lie in the {outer}", False)
    if _is_restriction(small, large):
        return yes(f"The {inner} arises from the {outer} by merging and removing colours.")
    if isinstance(large, PathDiagram) and is_general_diagram(large):
        if (found := identifiability(small)).proved and found.dimension > large.dimension:
            return no(f"The {inner} has dimension {found.dimension:,}, and the {outer} has fewer parameters.")
        form = parametrisation_of(small)
        for point in (list(map(fmpq, values)) for values in islice(integer_points(small), _POINTS)):
            with suppress(UndecidedError, OverBudget):
                if diagram_parameters(large, form.covariance(point)) is None:
                    reason = f"The {inner} has a distribution that no parameters of the {outer} give."
                    return no(reason, find_witness=partial(_matrix, form.concentration(point)))
    elif large.dimension == comb(len(large.vertices) + 1, 2):
        return yes(f"The {outer} holds every covariance matrix.")
    else:
        large = rdag_or_rcon(large, "is_submodel")
        for values in islice(integer_points(small), _POINTS):
            psi, reading = parametrisation_of(small).concentration(list(map(fmpq, values))), Reading(large)
            for row in rows_to_read(large, psi):
                if failure := reading.failure_in(*row):
                    condition = condition_text(large, failure, linear=not large.directed)
                    reason = f"The {outer} model requires {condition}. The {inner} does not."
                    return no(reason, find_witness=partial(_matrix, psi))
    raise UndecidedError(
        f"whether the {inner} model lies in the {outer} is not decided. With a cycle or a bidirected edge, a yes is "
        f"proved only where the {outer} is saturated, or gives the {inner} by merging and removing colours"
    )


def _is_restriction(small: ColouredGraph, large: ColouredGraph) -> bool:
    """Whether the constraints of the large coloured graph add none to those of the small one."""
    if "RCON" in (small.kind, large.kind):
        return False
    first, second = (
        own if isinstance(own, PathDiagram) else PathDiagram(own.vertex_colours, own.edge_colours)
        for own in (small, large)
    )
    return first.meet(second).dimension == first.dimension


def _matrix(rows: SparseRows) -> Any:
    from rdag_exact.parametrisations.expressions import square_matrix

    return square_matrix(rows)
