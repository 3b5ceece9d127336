"""Whether a given matrix lies in a model, and its parameters if so."""

from collections.abc import Iterable, Iterator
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
from rdag_exact.data.symmetric import read_symmetric
from rdag_exact.display.numbers import short_text
from rdag_exact.errors import ArgumentError, RdagError, UndecidedError
from rdag_exact.errors.arguments import instance
from rdag_exact.errors.limits import OPERATIONS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows
from rdag_exact.parametrisations.block_matrices import product, submatrix
from rdag_exact.parametrisations.enclosed_matrices import covariance_inputs, enclosed_vectors, inverted_from
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.parametrisations.products import Failure
from rdag_exact.proofs.verdict import Verdict

from .identification.preimages import diagram_parameters
from .patterns import Reading, rows_to_read
from .wording import condition_text, witness_parts

_STATEMENT = "The matrix does not lie in the model"
_ZERO = fmpq(0)


class Outside(Exception):
    """The matrix is not in the model: the reason, and the condition that it breaks, if it is positive definite."""

    def __init__(self, reason: str = "It is not positive definite.", failure: Failure | None = None) -> None:
        self.reason, self.failure = reason, failure


def is_member(model: ColouredGraph, *, covariance: Any = None, concentration: Any = None) -> Verdict:
    """Decide exactly whether a covariance or concentration matrix lies in a model.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
    covariance, concentration : matrix
        One of the two: rational or algebraic, with rows in the order of ``model.vertices``, or a data frame labelled
        by them. A float is the decimal that was typed, so a rounded matrix seldom lies in a model.

    Returns
    -------
    Verdict
        For yes, the witness is the `ModelPoint`, with the parameters. For no, it lists the (row, column) pairs at
        which a zero or an equality fails, and is empty if the matrix is found not to be positive definite.
        A path diagram may have other parameters with the same matrix, and lists no pairs.

    Raises
    ------
    UndecidedError
        If entries known only by their digits seem to satisfy an equation that cannot be proved, or if the equations
        for a path diagram's parameters are not solved.
    """
    name, matrix = only_given(covariance=covariance, concentration=concentration)
    try:
        values = matrix_values(instance("model", model, ColouredGraph), name, matrix)
    except Outside as outside:
        places = [tuple(model.vertices[k] for k in entry) for entry in outside.failure or () if entry]
        return Verdict(_STATEMENT, False, outside.reason, find_witness=places.copy)
    reason = "It is positive definite and has the model's zeros and equalities."
    point = partial(ModelPoint, model, values)
    return Verdict("The matrix lies in the model", True, reason, find_witness=point, details=witness_parts)


def only_given(**options: Any) -> tuple[str, Any]:
    """Return the name and the value of the one keyword that is not ``None``."""
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        raise ArgumentError(f"give exactly one of {', '.join(options)}, by keyword")
    return given[0]


def in_a_field(rows: SparseRows) -> SparseRows:
    """Return rows with each entry as a FLINT rational or a `RealAlgebraic`."""
    return [
        {j: to_fmpq(x) if isinstance(x, fmpq | sympy.Rational) else to_algebraic(x) for j, x in row.items()}
        for row in rows
    ]


def _out_of_field(value: Any) -> Any:
    if isinstance(value, arb):
        return to_float(value)
    return value if isinstance(value, fmpq | sympy.Expr) else algebraic_expression(value)


def matrix_values(model: ColouredGraph, name: str, matrix: Any) -> tuple[Any, ...]:
    """Return the parameters that give a "covariance" or a "concentration" matrix, or raise `Outside`."""
    rows = read_symmetric(matrix, name, model.vertices).rows
    if isinstance(model, PathDiagram):
        if model.covariances or not model.is_acyclic:
            return _diagram_values(model, name, rows)
        model = model.to_rdag()
    if not _is_rational(rows):
        numbers = [{j: as_sympy(x) for j, x in row.items()} for row in rows]
        if isinstance(model, RDAG) and (values := _fitted_parameters(model, name, numbers)):
            return values
        if inverse := inverted_from(numbers):
            name, numbers = "covariance" if name == "concentration" else "concentration", inverse
        # The entries of a fit may lie in too large a field to compute in, but those of one colour are one object.
        # Only a yes counts: sympy tells apart two ways to write one number.
        if name == "concentration" and not model.directed and _is_clearly_definite(numbers):
            with suppress(Outside, UndecidedError):
                return row_values(model, enumerate(numbers), sympy.S.Zero)
        if any(not root.is_in_field for root in _roots(numbers)):
            _refute_by_balls(model, name, numbers)
        rows = in_a_field(numbers)
    try:
        if name == "covariance" and model.directed:
            return row_values(model, _regressions(model, rows))
        if name == "covariance":
            rows = _inverse_on_graph(model, rows) or Arithmetic().inverse(rows)
    except ZeroDivisionError:
        raise Outside from None
    values = row_values(model, rows_to_read(model, rows))
    if not model.directed and not is_definite(rows):
        raise Outside
    return values


def _inverse_on_graph(model: ColouredGraph, covariance: SparseRows) -> SparseRows | None:
    """Return Σ⁻¹ if it has the zeros of a sparse graph. Its rows then come from the blocks of the neighbourhoods."""
    around = [list(row) for row in pattern_of(model.numbered, symmetric=True)]
    if sum(len(own) ** 3 for own in around) >= len(around) ** 3 or not _is_rational(covariance):
        return None
    rows, exact = [], Arithmetic()
    for i, own in enumerate(around):
        rows.append({own[k]: x for k, x in exact.inverse(submatrix(covariance, own))[own.index(i)].items()})
        if {j: x for j, x in product(exact, rows[-1:], covariance)[0].items() if x} != {i: 1}:
            return None
    return rows


def _diagram_values(model: PathDiagram, name: str, rows: SparseRows) -> tuple[Any, ...]:
    if not _is_rational(rows):
        numbers = [{j: as_sympy(x) for j, x in row.items()} for row in rows]
        # A fit's own parameters are one enclosed vector, whose field may be too large to use.
        for values in enclosed_vectors(_roots(numbers), model.dimension):
            with suppress(RdagError):
                if _gives(ModelPoint(model, values), name, numbers) and _is_clearly_definite(numbers):
                    return values
        rows = in_a_field(numbers)
    if not is_definite(rows):
        raise Outside
    if (found := diagram_parameters(model, rows if name == "covariance" else Arithmetic().inverse(rows))) is None:
        raise Outside("No real Λ, with I − Λ invertible, gives (I − Λ)Σ(I − Λ)ᵀ the zeros and equalities of Ω.")
    return tuple(map(_out_of_field, found))


def _gives(point: ModelPoint, name: str, rows: SparseRows) -> bool:
    return bool(getattr(point, name).todok() == {(i, j): x for i, row in enumerate(rows) for j, x in row.items()})


def _roots(rows: SparseRows) -> set[AlgebraicRoot]:
    return set().union(*(x.atoms(AlgebraicRoot) for row in rows for x in row.values()))


def _refute_by_balls(model: ColouredGraph, name: str, rows: SparseRows) -> None:
    """Raise `Outside` if balls show a broken condition. Two balls are unequal only if they are disjoint."""
    with working_precision(128), suppress(ZeroDivisionError):
        balls = [{j: to_ball(x) for j, x in row.items()} for row in rows]
        if (name == "covariance") != model.directed:
            balls = Arithmetic().inverse(balls)
        row_values(model, _regressions(model, balls) if model.directed else enumerate(balls))


def _fitted_parameters(model: RDAG, name: str, rows: SparseRows) -> tuple[Any, ...] | None:
    """Return the parameters of a matrix that was built from fitted numbers, whose field may be too large to use.

    They are guessed with a fraction in place of each such number, and confirmed by building the matrix again.
    """
    roots = _roots(rows)
    with suppress(Outside, RdagError):
        if roots and not (values := covariance_inputs(roots)):
            with working_precision(64):
                fractions = {root: as_sympy(to_ball(root).mid().fmpq()) for root in roots}
            matrix = [[row.get(j, sympy.S.Zero).xreplace(fractions) for j in range(len(rows))] for row in rows]
            meanings = {fraction: root for root, fraction in fractions.items()}
            values = tuple(meanings.get(x, x) for x in map(as_sympy, matrix_values(model, name, matrix)))
        if roots and values and len(values) == model.dimension:
            point = ModelPoint(model, values)
            if _gives(point, name, rows):
                return values if all(sign(x) > 0 for x in point.variances.values()) else None
    return None


def _is_clearly_definite(rows: SparseRows) -> bool:
    with working_precision(128 + len(rows)):
        return is_definite([{j: to_ball(x) for j, x in row.items()} for row in rows])


def row_values(model: ColouredGraph, rows: Iterable[tuple[int, dict[int, Any]]], zero: Any = _ZERO) -> tuple[Any, ...]:
    """Return the parameters in the rows of Ψ, or for a DAG of its LDL decomposition, or raise `Outside`."""
    reading = Reading(model)

    def parameter(value: Any, *, on_diagonal: bool) -> Any:
        return _out_of_field(value if not model.directed else 1 / value if on_diagonal else -value)

    for vertex, row in rows:
        if row.get(vertex, 0) <= 0:
            raise Outside
        if failure := reading.failure_in(vertex, row, zero):
            condition = f"The model requires {condition_text(model, failure, linear=not model.directed)}"
            if model.directed and failure.other is None:
                raise Outside(f"{condition}, which the matrix breaks.", failure)
            found = (short_text(parameter(x, on_diagonal=len(set(failure.entry)) == 1)) for x in reading.unequal)
            raise Outside(f"{condition}, but the values are {' and '.join(found)}.", failure)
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
