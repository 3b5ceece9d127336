"""All the independences of a model, and whether its graph shows them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from flint import nmod_mat

from rdag_exact.display.parts import Report, Table
from rdag_exact.errors.arguments import instance
from rdag_exact.errors.limits import STEPS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Label
from rdag_exact.proofs.certificate import certificate
from rdag_exact.proofs.provable import RANDOM_POINTS, Provable
from rdag_exact.proofs.verdict import Verdict

from .schur import bordered_matrix
from .separation import Walks
from .statements import PRIME, Statement, point_record, verdict_on


class Independence(NamedTuple):
    """That the variables ``a`` and ``b`` are independent ``given`` some others."""

    a: Label
    b: Label
    given: tuple[Label, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the statement for ``json.dumps``, with the labels as text."""
        return {"a": str(self.a), "b": str(self.b), "given": list(map(str, self.given))}


@dataclass(frozen=True, eq=False, repr=False)
class Independences(Provable):
    """The result of `independences`. It has a length, and iterates over ``statements``.

    ``statements`` holds each `Independence`, and ``from_colours`` those that no separation in the graph shows.
    """

    model: ColouredGraph
    statements: tuple[Independence, ...]
    from_colours: tuple[Independence, ...]
    proved: bool
    doubt = RANDOM_POINTS

    def __iter__(self) -> Iterator[Independence]:
        return iter(self.statements)

    def __len__(self) -> int:
        return len(self.statements)

    def _identity(self) -> tuple[Any, ...]:
        return (self.model,)

    def report(self) -> Report:
        """Describe the list as plain data."""
        hidden = set(self.from_colours)
        rows = [
            (str(a), str(b), ", ".join(map(str, given)), "colours" if (a, b, given) in hidden else "separation")
            for a, b, given in self
        ]
        title = f"{len(self):,} independence{'s' * (len(self) != 1)} of pairs, {len(hidden):,} from the colours alone"
        return self._report(title, [Table(("a", "b", "given", "cause"), rows)] if rows else [])

    def to_dict(self) -> dict[str, Any]:
        """Return the list for ``json.dumps``, with the labels as text."""
        lists = {"independences": self.statements, "from_colours": self.from_colours}
        return {"proved": self.proved} | {key: [one.to_dict() for one in own] for key, own in lists.items()}


def independences(model: ColouredGraph) -> Independences:
    """List every independence of two variables given others that holds throughout a model of up to 16 vertices.

    These determine the rest, as two sets of Gaussian variables are independent exactly when each pair between them is.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram

    Examples
    --------
    >>> import rdag_exact as rd
    >>> list(rd.independences(rd.RCON.parse("x -- y -- z")))
    [Independence(a='x', b='z', given=('y',))]
    """
    size = len(instance("model", model, ColouredGraph).vertices)
    STEPS.check(_steps(size), f"a list of the independences of {size:,} variables")
    found = list(_independent_pairs(model, range(size), Walks(model), size))
    hidden = [(statement, verdict) for statement, verdict in found if verdict is not None]
    every, from_colours = (tuple(_labelled(model, statement) for statement, _ in own) for own in (found, hidden))
    return Independences(model, every, from_colours, all(verdict.proved for _, verdict in hidden))


def is_faithful(model: ColouredGraph) -> Verdict:
    """Decide whether every independence that holds throughout a model is a separation in its graph.

    An undirected model is faithful, and so is a DAG with free variances, and a graph in which no set of edges meets
    each vertex, and has each colour, an even number of times. In any other component, all pairs and conditioning sets
    are tried, smallest first.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram

    Returns
    -------
    Verdict
        For no, the witness is ``(a, b, given)``, an independence that the colours force.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> bool(rd.is_faithful(rd.example("diamond")))
    True
    """
    walks = Walks(instance("model", model, ColouredGraph))
    doubted = None
    parts = sorted(walks.doubtful_components, key=len)
    for part in parts:
        size = len(part)
        # Where the whole search is out of reach, the smallest conditioning sets may still give a no.
        few = [k for k in range(3) if 4 * size ** (k + 2) <= STEPS.most]
        most_given = size if _steps(size) <= STEPS.most else len(few) - 1
        for statement, verdict in _independent_pairs(model, part, walks, most_given, separations=False):
            if verdict is not None and verdict.proved:
                return _unfaithful(model, statement, proved=True)
            doubted = doubted or (None if verdict is None else statement)
    if doubted:
        return _unfaithful(model, doubted, proved=False)
    size = max(map(len, parts), default=0)
    STEPS.check(_steps(size), f"the faithfulness of {size:,} connected vertices with coloured edges")
    reason = (
        "Whatever the graph connects is dependent at one point of the model, and so at almost all."
        if parts
        else "With this graph and these colours, the walks that connect two vertices cannot cancel."
    )
    certify = partial(certificate, model, {"is_faithful": True}, point_record(_point(model) if parts else ()))
    return Verdict("The model is faithful to its graph", True, reason, certify=certify)


def _unfaithful(model: ColouredGraph, statement: Statement, *, proved: bool) -> Verdict:
    return Verdict(
        "The model is not faithful to its graph",
        False,
        f"The colours force {statement.text(model)}, which no separation in the graph shows.",
        proved=proved,
        doubt=RANDOM_POINTS,
        find_witness=partial(_labelled, model, statement),
        certify=partial(certificate, model, {"is_faithful": False}, statement._asdict()),
    )


def _steps(size: int) -> int:
    return size**2 << min(size, 200)


def _point(model: ColouredGraph) -> list[int]:
    rng = random.Random(2)
    return [rng.randrange(PRIME) for _ in range(model.dimension)]


def _labelled(model: ColouredGraph, statement: Statement) -> Independence:
    (a,), (b,), given = (tuple(map(model.vertices.__getitem__, own)) for own in statement)
    return Independence(a, b, given)


def _independent_pairs(
    model: ColouredGraph, vertices: Sequence[int], walks: Walks, most_given: int, *, separations: bool = True
) -> Iterator[tuple[Statement, Verdict | None]]:
    """Yield each independence within whole components, with its verdict unless the graph shows it.

    Without ``separations``, some that the graph shows may be left out.
    """
    psi = _concentration(model, vertices) if most_given >= 0 and model.kind != "RCON" else None
    for given in (own for k in range(most_given + 1) for own in combinations(vertices, k)):
        rest = [vertex for vertex in vertices if vertex not in given]
        conditional: Any = psi and nmod_mat([[psi[i][j] for j in rest] for i in rest], PRIME).inv()
        for k, a in enumerate(rest[:-1]):
            if not separations and all(conditional[k, place] for place in range(k + 1, len(rest))):
                continue
            joined = walks.connected([a], given)
            for place, b in enumerate(rest[k + 1 :], k + 1):
                if b not in joined:
                    yield Statement([a], [b], list(given)), None
                elif psi and conditional[k, place] == 0:
                    statement = Statement([a], [b], list(given))
                    if verdict := verdict_on(model, statement, walks):
                        yield statement, verdict


def _concentration(model: ColouredGraph, vertices: Sequence[int]) -> dict[int, dict[int, int]]:
    """Return Ψ = AᵀΩ⁻¹A on whole components at `_point`, modulo `PRIME`."""
    matrix, values = bordered_matrix(model), [*_point(model), -1]
    errors = [len(model.vertices) + vertex for vertex in vertices]
    a, omega = (
        nmod_mat([[values[matrix[i][j]] if j in matrix[i] else 0 for j in columns] for i in errors], PRIME)
        for columns in (vertices, errors)
    )
    rows = (a.transpose() * omega.solve(a)).tolist()
    return {i: dict(zip(vertices, map(int, row), strict=True)) for i, row in zip(vertices, rows, strict=True)}
