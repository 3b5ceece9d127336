"""`select_model`: the best model of a space for a sample."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError
from typing import Any

import numpy as np
from flint import fmpq

from rdag_exact.algebra.definite import semidefinite_rank
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.arrays import is_list_like
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_rounding
from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.errors import ArgumentError, DataError, LimitError, NoEstimateError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance, one_of, whole_number
from rdag_exact.errors.limits import SELECTED_VARIABLES, STEPS, OverBudget
from rdag_exact.models.colouring import Edge, Label
from rdag_exact.models.directed import RDAG

from .climbing import topological_order
from .problem import SPACES, Problem
from .question import Question
from .results import Selection, selection_of
from .rounding import LEAST_VARIANCE, log_determinants
from .scatter import Scatter
from .searching import Search
from .work import working

_GREATEST_PENALTY = 10**18


def select_model(
    sample: Sample,
    space: str = "compatible",
    within: RDAG | Sequence[Label] | None = None,
    penalty: str | float = "bic",
    top: int = 1,
    *,
    variables: Iterable[Label] | None = None,
    max_parents: int | None = None,
    required: Iterable[Edge] = (),
    forbidden: Iterable[Edge] = (),
    budget: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Selection:
    """Find the model of least BIC or AIC in a space, and prove that no other scores better.

    Past its budget, or on Ctrl-C, it returns the best model found, with ``proved`` false and a proved lower bound.

    Parameters
    ----------
    sample : Sample or data frame
        Rational data. They are not standardised.
    space : str
        ``"compatible"``, ``"uncoloured"``, ``"equal_variances"``, ``"shared_variances"``, ``"by_child"`` or ``"bpec"``
        for coloured DAGs, or ``"symmetry"`` for the complete graph coloured by the orbits of one permutation.
    within : RDAG or list, optional
        Search only the subgraphs of this DAG, whatever its colours, or of this order of variables, parents first.
    penalty : "bic", "aic" or number
        The cost of a parameter: log n, 2, or the number.
    top : int
        How many levels of the score to list, each with all its ties.
    variables : list, optional
        The variables to use. By default those of ``within``, or else all of the sample's.
    max_parents : int, optional
    required, forbidden : list of (parent, child)
    budget : int, optional
        The most steps to take. The default is about a minute on one core, and `more_work` multiplies it.
    workers : int, optional
        The number of processes. By default a long search uses all cores. The result does not depend on it.
    progress : bool
        Whether a long search shows a progress bar.

    Returns
    -------
    Selection

    Raises
    ------
    NoEstimateError
        If no model of the space has an MLE.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> found = rd.select_model(rd.frets_heads())
    >>> found.proved, found.model.dimension, round(float(found.score), 2)
    (True, 3, 655.74)
    """
    sample, space, top = checked_sample(sample), one_of("space", space, SPACES), whole_number("top", top, 1)
    steps = 3 * STEPS.most if budget is None else whole_number("budget", budget, 1)
    labels, order = _variables(sample, variables, within)
    allowed, needed = _edges(order, within, required, forbidden)
    most = len(order) if max_parents is None else min(whole_number("max_parents", max_parents), len(order))
    if crowded := [v for v, parents in zip(order, needed, strict=True) if parents.bit_count() > most]:
        raise ArgumentError(f"{brief(crowded[0])} has more required parents than max_parents={most} allows")
    weight = _penalty(penalty)
    try:
        moments = sample.moments(order)
    except DataError as error:
        advice = "; or choose the columns with variables=" if variables is None and within is None else ""
        raise DataError(f"{error}{advice}") from None
    scatter, singular = _scatter(moments)
    problem = Problem(scatter, moments.n, weight, SPACES[space], allowed, needed, most, within is not None)
    if space == "symmetry" and problem.is_restricted:
        raise ArgumentError("the space 'symmetry' holds complete graphs only, so its edges cannot be restricted")

    # The second level gives the winner's lead.
    search, interrupted = Search(problem, max(top, 2)), False
    with working(steps, workers, instance("progress", progress, bool)) as work:
        try:
            search.run(work)
        except OverBudget:
            pass
        except KeyboardInterrupt:
            if not search.finalists.levels:
                raise
            interrupted = True
    if not search.finalists.levels:
        if search.finished:
            raise NoEstimateError(f"the space {space!r} has no model that obeys the restrictions and has an MLE")
        raise LimitError(f"select_model found no model with an MLE in {steps:,} steps; give it a larger budget=")
    name = penalty if isinstance(penalty, str) and penalty in ("bic", "aic") else str(weight)
    return selection_of(Question(sample, labels, order, space, name, top, problem, singular), search, interrupted)


def _variables(sample: Sample, variables: Any, within: Any) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
    """Return the variables as the user lists them, and in the order by which the search numbers them."""
    if within is None:
        labels = order = sample.variables if variables is None else _names("variables", variables)
    else:
        labels = within.vertices if isinstance(within, RDAG) else _names("within", within, "an RDAG or ")
        order = within.topological_order if isinstance(within, RDAG) else labels
        if variables is not None and set(map(str, _names("variables", variables))) != set(map(str, labels)):
            raise ArgumentError("variables and within name different variables; within alone is enough")
    if not labels:
        raise DataError("the sample has no variables")
    SELECTED_VARIABLES.check(len(labels))
    return labels, order


def _names(keyword: str, given: Any, otherwise: str = "") -> tuple[Label, ...]:
    is_list = is_list_like(given) and not (otherwise and isinstance(given, set | frozenset))
    if not is_list or not (names := tuple(sorted(given, key=str) if isinstance(given, set | frozenset) else given)):
        raise ArgumentError(f"{keyword} must be {otherwise}a list of variables, not {brief(given)}")
    if len(set(map(str, names))) < len(names):
        raise ArgumentError(f"{keyword} must name each variable once, not {brief(names)}")
    return names


def _edges(
    order: Sequence[Label], within: Any, required: Any, forbidden: Any
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the sets of parents that each vertex may have, and must have."""
    size, needed = len(order), _numbered("required", required, order)
    if isinstance(within, RDAG):
        allowed = _numbered("within", within.edges, order)
    else:
        allowed = {(j, i) for i in range(size) for j in range(size if within is None else i) if i != j}
    allowed -= _numbered("forbidden", forbidden, order)
    if clashes := sorted(needed - allowed):
        parent, child = (order[v] for v in clashes[0])
        raise ArgumentError(f"the required edge {parent} -> {child} is forbidden, or does not lie within the DAG")
    try:
        topological_order(size, sorted(needed))
    except CycleError as error:
        cycle = " -> ".join(str(order[v]) for v in error.args[1])
        raise ArgumentError(f"the required edges form a cycle: {cycle}") from None
    may, must = (tuple(sum(1 << j for j, i in edges if i == v) for v in range(size)) for edges in (allowed, needed))
    return may, must


def _numbered(keyword: str, edges: Any, order: Sequence[Label]) -> set[tuple[int, int]]:
    number, pairs = {str(label): v for v, label in enumerate(order)}, set()
    for edge in edges if is_list_like(edges) else [edges]:
        if not isinstance(edge, tuple | list) or len(edge) != 2 or str(edge[0]) == str(edge[1]):
            raise ArgumentError(f"{keyword} must list pairs (parent, child) of two variables, not {brief(edge)}")
        if strangers := [end for end in edge if str(end) not in number]:
            raise ArgumentError(f"{keyword} must name variables among {brief(list(order))}, not {brief(strangers[0])}")
        pairs.add((number[str(edge[0])], number[str(edge[1])]))
    return pairs


def _penalty(penalty: Any) -> fmpq | None:
    if isinstance(penalty, str) and penalty in ("bic", "aic"):
        return None if penalty == "bic" else fmpq(2)
    try:
        if not isinstance(penalty, bool) and 0 <= (weight := to_fmpq(penalty)) <= _GREATEST_PENALTY:
            return weight
    except ArgumentError:
        pass
    raise ArgumentError(f"penalty must be 'bic', 'aic' or a number from 0 to 1e18, not {brief(penalty)}")


def _scatter(moments: Moments) -> tuple[Scatter, bool]:
    """Return the scatter matrix, and whether it is singular."""
    if moments.ring:
        raise NotApplicableError("select_model needs rational data")
    check_rounding(moments)
    size = len(moments.names)
    row, column = np.divmod(np.arange(size * size), size)
    entries = list(map(int, moments.product_array(row, column)))
    scatter = Scatter([entries[start : start + size] for start in range(0, size * size, size)])
    for v, name in enumerate(moments.names):
        if scatter.rows[v][v] and scatter.floats[v, v] < LEAST_VARIANCE:
            raise DataError(f"{brief(name)} varies less than another variable by over 60 digits; change its unit")
    rank = size if log_determinants(scatter.floats[:, :, None])[0] > -np.inf else semidefinite_rank(scatter.rows)
    if rank is None:
        raise DataError("select_model needs a positive semidefinite covariance matrix, and these digits are not one")
    return scatter, rank < size
