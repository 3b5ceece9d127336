"""Whether a given matrix lies in a model, and exact conversion between the ways to give a distribution."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from operator import mul
from typing import Any

import sympy
from flint import arb, fmpq, fmpq_mat

from rdag_exact.algebra.balls import sign, to_algebraic, to_ball
from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.numbers import as_sympy, to_fmpq
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.root_expression import AlgebraicRoot, algebraic_expression, to_float
from rdag_exact.data.symmetric import read_symmetric, square_entries
from rdag_exact.display.numbers import short_text
from rdag_exact.errors import ArgumentError, NotApplicableError, RdagError, UndecidedError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import OPERATIONS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.parametrisations.arguments import require_directed, values_by_colour
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows
from rdag_exact.parametrisations.block_matrices import product, transposed
from rdag_exact.parametrisations.enclosed_matrices import covariance_inputs, inverted_from
from rdag_exact.parametrisations.kinds import DiagramParametrisation
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.parametrisations.products import Failure
from rdag_exact.proofs.verdict import Verdict

from .patterns import Reading, rows_to_read
from .wording import condition_text, witness_parts

_STATEMENT = "The matrix does not lie in the model"
_ZERO = fmpq(0)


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
        One of the two: rational or algebraic, with rows in the order of ``model.vertices``, or a data frame labelled
        by them. A float is the decimal that was typed, so a rounded matrix seldom lies in a model.

    Returns
    -------
    Verdict
        For yes, the witness is the `ModelPoint`, with the parameters. For no, it lists the (row, column) pairs at
        which a zero or an equality fails, and is empty if the matrix is found not to be positive definite.

    Raises
    ------
    UndecidedError
        If entries known only by their digits seem to satisfy an equation that cannot be proved.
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
    covariances: Mapping[Colour, Any] | None = None,
    cholesky: Any = None,
    concentration: Any = None,
    covariance: Any = None,
) -> ModelPoint:
    """Convert exactly between (Λ, Ω), the Cholesky factor, Ψ and Σ. Give one of the four and read off the others.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
        A point of an RCON model is given by Ψ or Σ, and one of a path diagram by its parameters.
    variances, coefficients, covariances : mapping
        ω, λ and a path diagram's error covariances by colour, as numbers or sympy expressions.
    cholesky : matrix
        A matrix a with Ψ = aᵀa and the zeros of the graph.
    concentration, covariance : matrix
        As for `is_member`.

    Raises
    ------
    NotApplicableError
        With the reason, if the matrix is not in the model.
    """
    name, given = _one_of(variances=variances, cholesky=cholesky, concentration=concentration, covariance=covariance)
    if name == "cholesky" or (name == "variances" and not isinstance(model, PathDiagram)):
        require_directed(model, f"a point given by {name}")
    if name != "variances":
        if coefficients is not None or covariances is not None:
            raise ArgumentError(f"coefficients and covariances go with variances, not with {name}")
        try:
            return ModelPoint(model, _values(instance("model", model, ColouredGraph), name, given))
        except _Outside as outside:
            raise NotApplicableError(f"{name} does not give a point of the model. {outside.reason}") from None
    omegas = values_by_colour("variances", given, model.vertex_colour_keys, _value)
    for colour, omega in zip(model.vertex_colour_keys, omegas, strict=True):
        if (number := as_sympy(omega)).is_number and sign(number) <= 0:
            raise ArgumentError(f"the variance of the colour {brief(colour)} must be positive")
    slopes = {} if coefficients is None else coefficients
    values = [*omegas, *values_by_colour("coefficients", slopes, model.edge_colour_keys, _value)]
    keys = getattr(model, "covariance_colour_keys", ())
    values += values_by_colour("covariances", {} if covariances is None else covariances, keys, _value)
    if isinstance(model, PathDiagram) and all(as_sympy(x).is_number for x in values):
        form = DiagramParametrisation(model)
        numbers = [x if isinstance(x, fmpq) else to_algebraic(x) for x in values]
        a = form.residuals(numbers)
        if not is_definite(form.variance_matrix(numbers)) or not is_definite(product(Arithmetic(), a, transposed(a))):
            raise ArgumentError("these parameters are not in the model: Ω must be definite, and I − Λ invertible")
    return ModelPoint(model, tuple(values))


def _one_of(**options: Any) -> tuple[str, Any]:
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        raise ArgumentError(f"give exactly one of {', '.join(options)}, by keyword")
    return given[0]


def _value(given: Any) -> Any:
    """Return a FLINT rational, or a real sympy expression without floats."""
    if isinstance(given, sympy.Expr) and not (given.is_Number or given.is_Matrix or given.has(sympy.Float, sympy.I)):
        return given
    return to_fmpq(given)


def _in_a_field(rows: SparseRows) -> SparseRows:
    """Return rows with each entry as a FLINT rational or a `RealAlgebraic`."""
    return [
        {j: to_fmpq(x) if isinstance(x, fmpq | sympy.Rational) else to_algebraic(x) for j, x in row.items()}
        for row in rows
    ]


def _out_of_field(value: Any) -> Any:
    if isinstance(value, arb):
        return to_float(value)
    return value if isinstance(value, fmpq | sympy.Expr) else algebraic_expression(value)


def _values(model: ColouredGraph, name: str, matrix: Any) -> tuple[Any, ...]:
    if name == "cholesky":
        return _read(model, enumerate(_in_a_field(_cholesky_rows(model, matrix))))
    rows = read_symmetric(matrix, name, model.vertices).rows
    if not _is_rational(rows):
        numbers = [{j: as_sympy(x) for j, x in row.items()} for row in rows]
        if isinstance(model, RDAG) and (values := _fitted_parameters(model, name, numbers)):
            return values
        if inverse := inverted_from(numbers):
            name, numbers = "covariance" if name == "concentration" else "concentration", inverse
        # The entries of a fit may lie in too large a field to compute in, but those of one colour are one object.
        # Only a yes counts: sympy tells apart two ways to write one number.
        if name == "concentration" and not model.directed and _is_clearly_definite(numbers):
            with suppress(_Outside, UndecidedError):
                return _read(model, enumerate(numbers), sympy.S.Zero)
        if any(not root.is_in_field for root in _roots(numbers)):
            _refute_by_balls(model, name, numbers)
        rows = _in_a_field(numbers)
    try:
        if name == "covariance" and model.directed:
            return _read(model, _regressions(model, rows))
        if name == "covariance":
            rows = Arithmetic().inverse(rows)
    except ZeroDivisionError:
        raise _Outside from None
    values = _read(model, rows_to_read(model, rows))
    if not model.directed and not is_definite(rows):
        raise _Outside
    return values


def _roots(rows: SparseRows) -> set[AlgebraicRoot]:
    return set().union(*(x.atoms(AlgebraicRoot) for row in rows for x in row.values()))


def _refute_by_balls(model: ColouredGraph, name: str, rows: SparseRows) -> None:
    """Raise `_Outside` if balls show a broken condition. Two balls are unequal only if they are disjoint."""
    with working_precision(128), suppress(ZeroDivisionError):
        balls = [{j: to_ball(x) for j, x in row.items()} for row in rows]
        if (name == "covariance") != model.directed:
            balls = Arithmetic().inverse(balls)
        _read(model, _regressions(model, balls) if model.directed else enumerate(balls))


def _fitted_parameters(model: RDAG, name: str, rows: SparseRows) -> tuple[Any, ...] | None:
    """Return the parameters of a matrix that was built from fitted numbers, whose field may be too large to use.

    They are guessed with a fraction in place of each such number, and confirmed by building the matrix again.
    """
    roots = _roots(rows)
    with suppress(_Outside, RdagError):
        if roots and not (values := covariance_inputs(roots)):
            with working_precision(64):
                fractions = {root: as_sympy(to_ball(root).mid().fmpq()) for root in roots}
            matrix = [[row.get(j, sympy.S.Zero).xreplace(fractions) for j in range(len(rows))] for row in rows]
            meanings = {fraction: root for root, fraction in fractions.items()}
            values = tuple(meanings.get(x, x) for x in map(as_sympy, _values(model, name, matrix)))
        if roots and values and len(values) == model.dimension:
            point = ModelPoint(model, values)
            again = getattr(point, name).todok()
            if again == {(i, j): x for i, row in enumerate(rows) for j, x in row.items()}:
                return values if all(sign(x) > 0 for x in point.variances.values()) else None
    return None


def _is_clearly_definite(rows: SparseRows) -> bool:
    with working_precision(128 + len(rows)):
        return is_definite([{j: to_ball(x) for j, x in row.items()} for row in rows])


def _cholesky_rows(model: ColouredGraph, matrix: Any) -> SparseRows:
    """Return the rows of a Cholesky factor as those of an LDL decomposition, which clears their square roots."""
    rows = []
    for i, given in enumerate(square_entries(matrix, "cholesky", model.vertices)):
        try:
            row = {j: as_sympy(_value(x)) for j, x in given.items()}
            row = {j: x for j, x in row.items() if sign(x)}
        except ArgumentError as error:
            raise ArgumentError(f"cholesky, row {model.vertices[i]}: {error}") from None
        if not (diagonal := row.get(i)):
            raise ArgumentError(f"cholesky has 0 on its diagonal, in row {model.vertices[i]}")
        if strays := [j for j in row if j != i and j not in model.numbered.incoming[i]]:
            edge = model.edge_text((model.vertices[strays[0]], model.vertices[i]))
            raise ArgumentError(f"cholesky has an entry for the edge {edge}, which the model does not have")
        rows.append({j: _value(x**2 if i == j else x / diagonal) for j, x in row.items()})
    return rows


def _read(model: ColouredGraph, rows: Iterable[tuple[int, dict[int, Any]]], zero: Any = _ZERO) -> tuple[Any, ...]:
    reading = Reading(model)

    def parameter(value: Any, *, on_diagonal: bool) -> Any:
        return _out_of_field(value if not model.directed else 1 / value if on_diagonal else -value)

    for vertex, row in rows:
        if row.get(vertex, 0) <= 0:
            raise _Outside
        if failure := reading.failure_in(vertex, row, zero):
            condition = f"The model requires {condition_text(model, failure, linear=not model.directed)}"
            if model.directed and failure.other is None:
                raise _Outside(f"{condition}, which the matrix breaks.", failure)
            found = (short_text(parameter(x, on_diagonal=len(set(failure.entry)) == 1)) for x in reading.unequal)
            raise _Outside(f"{condition}, but the values are {' and '.join(found)}.", failure)
    split = len(model.vertex_colour_keys)
    return tuple(parameter(reading.values[k], on_diagonal=k < split) for k in range(model.dimension))


def _regressions(model: ColouredGraph, covariance: SparseRows) -> Iterator[tuple[int, dict[int, Any]]]:
    """Yield, parents first, each regression on the parents, with any earlier vertex that its residual varies with."""
    earlier: set[int] = set()
    for vertex in model.numbered.order:
        parents = list(model.numbered.incoming[vertex])
        *block, target = ({k: covariance[i].get(j, fmpq(0)) for k, j in enumerate(parents)} for i in (*parents, vertex))
        if parents and _is_rational([*block, target]):
            work = 30 * len(parents) * sum(x.height_bits() for row in block for x in row.values())
            OPERATIONS.check(work, "a regression on the parents")
            square = fmpq_mat([list(row.values()) for row in block])
            slopes = square.solve(fmpq_mat(len(parents), 1, list(target.values()))).entries()
        else:
            slopes = (
                [sum(map(mul, row.values(), target.values())) for row in Arithmetic().inverse(block)] if parents else []
            )
        residual = {vertex: fmpq(0)} | covariance[vertex]
        for parent, slope in zip(parents, slopes, strict=True):
            for j in covariance[parent].keys() & earlier | {vertex}:
                residual[j] = residual.get(j, 0) - slope * covariance[parent].get(j, 0)
        row = {j: x for j, x in residual.items() if j in earlier} | {vertex: 1 / residual[vertex]}
        yield vertex, row | {parent: -slope for parent, slope in zip(parents, slopes, strict=True)}
        earlier.add(vertex)


def _is_rational(rows: SparseRows) -> bool:
    return all(isinstance(x, fmpq) for row in rows for x in row.values())
