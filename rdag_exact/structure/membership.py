"""Whether a given matrix lies in a model, and exact conversion between the ways to give a distribution."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from flint import fmpq, fmpq_mat

from rdag_exact.display.numbers import short_text
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import INVERSE_BITS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.parametrisations.arguments import require_directed
from rdag_exact.parametrisations.arithmetic import flint_matrix
from rdag_exact.structure.patterns import Reading, Rows, ldl_rows, rows_to_read
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.parametrisations.products import Failure
from rdag_exact.proofs.verdict import Verdict

from .given_matrices import cholesky_rows, symmetric_rows, values_by_colour
from .wording import condition_text, witness_parts

_STATEMENT = "The matrix does not lie in the model"


class _Outside(Exception):
    """The matrix is not in the model: the reason, and the condition that it breaks, if it is positive definite."""

    def __init__(self, reason: str = "It is not positive definite.", failure: Failure | None = None) -> None:
        self.reason, self.failure = reason, failure


def is_member(model: ColouredGraph, *, covariance: Any = None, concentration: Any = None) -> Verdict:
    """Decide exactly whether a covariance or concentration matrix lies in a model.

    Parameters
    ----------
    model : RDAG or RCON
    covariance, concentration : matrix
        One of the two: symmetric and rational, with rows in the order of ``model.vertices``, or a data frame labelled
        by them. A float is the decimal that was typed, so a rounded matrix seldom lies in a model.

    Returns
    -------
    Verdict
        For yes, the witness is the `ModelPoint`, with the parameters. For no, it lists the (row, column) pairs at
        which a zero or an equality fails, and is empty if the matrix is found not to be positive definite.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.is_member(rd.example("3.2"), concentration=[[1, 2], [2, 5]]).witness.coefficients
    {'red': -2}
    >>> rd.is_member(rd.example("3.2"), concentration=[[4, 2], [2, 4]]).reason
    'The model requires equal error variances at 1 and 2, but the values are 1/4 and 1/3.'
    """
    name, matrix = _one_of(covariance=covariance, concentration=concentration)
    try:
        values = _values(instance("model", model, ColouredGraph), name, matrix)
    except _Outside as outside:
        places = [tuple(model.vertices[k] for k in entry) for entry in outside.failure or () if entry]
        return Verdict(_STATEMENT, False, outside.reason, find_witness=places.copy)
    reason = "It is positive definite and has the model's zeros and equalities."
    point = partial(ModelPoint, model, values)
    return Verdict("The matrix lies in the model", True, reason, find_witness=point, details=witness_parts)


def model_point(
    model: ColouredGraph,
    *,
    variances: Mapping[Colour, Any] | None = None,
    coefficients: Mapping[Colour, Any] | None = None,
    cholesky: Any = None,
    concentration: Any = None,
    covariance: Any = None,
) -> ModelPoint:
    """Convert exactly between (Λ, Ω), the Cholesky factor, Ψ and Σ. Give one of the four and read off the others.

    Parameters
    ----------
    model : RDAG or RCON
        A point of an RCON model is given by Ψ or Σ.
    variances, coefficients : mapping
        ω and λ by colour, as rational numbers.
    cholesky : matrix
        A matrix a with Ψ = aᵀa and the zeros of the graph. Each row may have a square root as a factor.
    concentration, covariance : matrix
        As for `is_member`.

    Returns
    -------
    ModelPoint

    Raises
    ------
    NotApplicableError
        With the reason, if the matrix is not in the model.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> point = rd.model_point(rd.example("3.2"), variances={"blue": "1/2"}, coefficients={"red": 3})
    >>> point.cholesky.tolist(), point.concentration.tolist()
    ([[sqrt(2), -3*sqrt(2)], [0, sqrt(2)]], [[2, -6], [-6, 20]])
    >>> rd.model_point(rd.example("3.2"), cholesky=point.cholesky).variances
    {'blue': 1/2}
    """
    name, given = _one_of(variances=variances, cholesky=cholesky, concentration=concentration, covariance=covariance)
    if name in ("variances", "cholesky"):
        require_directed(model, f"a point given by {name}")
    if name != "variances":
        if coefficients is not None:
            raise ArgumentError(f"coefficients go with variances, not with {name}")
        try:
            return ModelPoint(model, _values(instance("model", model, ColouredGraph), name, given))
        except _Outside as outside:
            raise NotApplicableError(f"{name} does not give a point of the model. {outside.reason}") from None
    omegas = values_by_colour("variances", given, model.vertex_colour_keys)
    for colour, omega in zip(model.vertex_colour_keys, omegas, strict=True):
        if omega <= 0:
            raise ArgumentError(f"the variance of the colour {brief(colour)} must be positive")
    slopes = values_by_colour("coefficients", {} if coefficients is None else coefficients, model.edge_colour_keys)
    return ModelPoint(model, (*omegas, *slopes))


def _one_of(**options: Any) -> tuple[str, Any]:
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        raise ArgumentError(f"give exactly one of {', '.join(options)}, by keyword")
    return given[0]


def _values(model: ColouredGraph, name: str, matrix: Any) -> tuple[fmpq, ...]:
    if name == "cholesky":
        return _read(model, enumerate(cholesky_rows(model, matrix)))
    rows = symmetric_rows(model, matrix, name)
    try:
        if name == "covariance" and model.directed:
            return _read(model, _regressions(model, rows))
        if name == "covariance":
            rows = [{j: x for j, x in enumerate(row) if x} for row in flint_matrix(rows).inv().tolist()]
    except ZeroDivisionError:
        raise _Outside from None
    values = _read(model, rows_to_read(model, rows))
    if not model.directed and not _is_definite(rows):
        raise _Outside
    return values


def _read(model: ColouredGraph, rows: Iterable[tuple[int, dict[int, Any]]]) -> tuple[fmpq, ...]:
    reading = Reading(model)
    for vertex, row in rows:
        if row.get(vertex, 0) <= 0:
            raise _Outside
        if failure := reading.failure_in(vertex, row, fmpq(0)):
            raise _Outside(_broken(model, failure, reading.unequal), failure)
    values, split = [reading.values[k] for k in range(model.dimension)], len(model.vertex_colour_keys)
    return (*(1 / x for x in values[:split]), *(-x for x in values[split:])) if model.directed else tuple(values)


def _broken(model: ColouredGraph, failure: Failure, values: tuple[fmpq, fmpq]) -> str:
    condition = f"The model requires {condition_text(model, failure, linear=not model.directed)}"
    if model.directed and failure.other is None:
        return f"{condition}, which the matrix breaks."
    i, j = failure.entry
    first, second = (short_text(x if not model.directed else 1 / x if i == j else -x) for x in values)
    return f"{condition}, but the values are {first} and {second}."


def _regressions(model: ColouredGraph, covariance: Rows) -> Iterator[tuple[int, dict[int, Any]]]:
    """Yield, parents first, each regression on the parents, with any earlier vertex that its residual varies with."""
    graph = model.numbered
    earlier: set[int] = set()
    for vertex in graph.order:
        parents = list(graph.incoming[vertex])
        block = [[covariance[i].get(j, fmpq(0)) for j in parents] for i in parents]
        INVERSE_BITS.check(len(parents) * sum(x.height_bits() for row in block for x in row) // 16)
        target = fmpq_mat(len(parents), 1, [covariance[vertex].get(j, 0) for j in parents])
        slopes = fmpq_mat(block).solve(target).entries() if parents else []
        residual = dict(covariance[vertex])
        for parent, slope in zip(parents, slopes, strict=True):
            for j in covariance[parent].keys() & earlier | {vertex}:
                residual[j] = residual.get(j, 0) - slope * covariance[parent].get(j, 0)
        row = {j: x for j, x in residual.items() if j in earlier} | {vertex: 1 / fmpq(residual.get(vertex, 0))}
        yield vertex, row | {parent: -slope for parent, slope in zip(parents, slopes, strict=True)}
        earlier.add(vertex)


def _is_definite(rows: Rows) -> bool:
    if all(2 * row[i] > sum(map(abs, row.values())) for i, row in enumerate(rows)):
        return True
    sparse_first = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    return all(row[vertex] > 0 for vertex, row in ldl_rows(rows, sparse_first))
