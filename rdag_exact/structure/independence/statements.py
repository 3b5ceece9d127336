"""Whether one conditional independence holds in every distribution of a model."""

import random
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq, nmod

from rdag_exact.algebra.univariate import word_primes
from rdag_exact.display.parts import Formula, Part
from rdag_exact.errors import ArgumentError, LimitError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.proofs.certificate import Certificate, certificate
from rdag_exact.proofs.provable import RANDOM_POINTS
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.separation import random_field
from rdag_exact.structure.patterns import integer_points
from rdag_exact.structure.wording import SHOWN_ROWS

from .schur import SchurBlock
from .separation import Walks

PRIME = next(word_primes())


class Statement(NamedTuple):
    """That two sets of vertices are independent given a third, by their positions."""

    first: list[int]
    second: list[int]
    given: list[int]

    def text(self, model: ColouredGraph) -> str:
        """Write the statement with the model's labels."""
        first, second, given = (", ".join(str(model.vertices[i]) for i in own) for own in self)
        return f"{first} ⊥ {second}" + (f" given {given}" if given else "")


def is_independent(model: ColouredGraph, a: Any, b: Any, given: Any = ()) -> Verdict:
    """Decide whether two sets of variables are independent given a third, in every distribution of a model.

    No is always proved. Yes is proved by separation in the graph, or else by a polynomial identity that the colours
    force. If that is past the limit on work, yes rests on a random point and ``proved`` is false.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
    a, b, given : a vertex, or a collection of vertices
        No vertex may be in two of them.

    Returns
    -------
    Verdict
        For no, the witness is a covariance matrix of the model in which the independence fails. For yes, it is
        ``"separation"`` or ``"colours"``, whichever is the cause.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> collider = rd.RDAG.parse("x -> z <- y")
    >>> bool(rd.is_independent(collider, "x", "y")), bool(rd.is_independent(collider, "x", "y", given="z"))
    (True, False)
    """
    instance("model", model, ColouredGraph)
    statement = Statement(*(_positions(model, vertices) for vertices in (a, b, () if given is None else given)))
    if not (statement.first and statement.second):
        raise ArgumentError("a and b must each have at least one vertex")
    first, second, known = map(set, statement)
    if twice := first & second | known & (first | second):
        raise ArgumentError(f"a, b and given must be disjoint, but two have {brief(model.vertices[min(twice)])}")
    return verdict_on(model, statement, Walks(model))


def _positions(model: ColouredGraph, vertices: Any) -> list[int]:
    is_one = isinstance(vertices, str | bytes) or not isinstance(vertices, Iterable)
    if is_one or (isinstance(vertices, tuple | frozenset) and any(vertices == label for label in model.vertices)):
        return [model.vertex_number(vertices)]
    return sorted(set(map(model.vertex_number, vertices)))


def verdict_on(model: ColouredGraph, statement: Statement, walks: Walks) -> Verdict:
    """Decide a statement about disjoint sets."""
    joined = walks.connected(statement.first, set(statement.given)).intersection(statement.second)
    yes = partial(Verdict, f"{statement.text(model)} holds throughout the model", True)
    certify = partial(_certificate, model, statement, True)
    if not joined:
        return yes("The graph separates them.", find_witness=partial(str, "separation"), certify=certify)
    if joined <= {vertex for part in walks.doubtful_components for vertex in part}:
        block, rng, field = SchurBlock(model, *statement), random.Random(1), random_field()
        if block.is_zero_at([field(rng.randrange(int(field.modulus()))) for _ in range(model.dimension)]):
            reason, witness = "The graph connects them, but the colours make the walks cancel", partial(str, "colours")
            try:
                if block.is_zero():
                    return yes(f"{reason}, identically in the parameters.", find_witness=witness, certify=certify)
            except LimitError:
                reason += " at a random point. The identity is too large to expand; more_work raises this limit."
                return yes(reason, proved=False, doubt=RANDOM_POINTS, find_witness=witness)
    return Verdict(
        f"{statement.text(model)} fails in the model",
        False,
        "The graph connects them, and they are dependent in almost every distribution of the model.",
        find_witness=partial(_dependent_covariance, model, statement),
        certify=partial(_certificate, model, statement, False),
        details=partial(_covariance_parts, model),
    )


def _dependent_point(model: ColouredGraph, statement: Statement) -> list[int]:
    """Return a point in small integers at which the statement fails. The caller has proved that there is one."""
    block = SchurBlock(model, *statement)
    for values in integer_points(model):
        with suppress(ZeroDivisionError):
            if not block.is_zero_at([nmod(value, PRIME) for value in values]):
                break
    return values


def _dependent_covariance(model: ColouredGraph, statement: Statement) -> Any:
    from rdag_exact.parametrisations.points import ModelPoint

    return ModelPoint(model, list(map(fmpq, _dependent_point(model, statement)))).covariance


def _covariance_parts(model: ColouredGraph, verdict: Verdict) -> list[Part]:
    return [Formula("for example, Σ", verdict.witness)] if len(model.vertices) <= SHOWN_ROWS else []


def _certificate(model: ColouredGraph, statement: Statement, holds: bool) -> Certificate:
    evidence = {} if holds else point_record(_dependent_point(model, statement))
    return certificate(model, {"is_independent": holds, **statement._asdict()}, evidence)


def point_record(values: Iterable[int]) -> dict[str, Any]:
    """Return a point modulo `PRIME` as the evidence of a certificate."""
    return {"prime": str(PRIME), "point": list(map(str, values))}
