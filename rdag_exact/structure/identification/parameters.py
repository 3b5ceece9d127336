"""`identifiability`: the dimension of a model, and the parameters that its covariance matrix determines."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from rdag_exact.display.parts import Report, Table
from rdag_exact.errors.arguments import instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.numbered import Numbered
from rdag_exact.proofs.certificate import Certificate, certificate
from rdag_exact.proofs.provable import Doubt, Provable

from .fibres import identified_colours
from .residues import PRIME, random_point
from .tangents import jacobian_kernel

_STATUS = {(True, True): "a rational function of Σ", (True, False): "locally; whether globally is open"}


@dataclass(frozen=True, eq=False, repr=False)
class Identifiability(Provable):
    """The result of `identifiability`. All of it is about generic parameters.

    Attributes
    ----------
    dimension : int
        The dimension of the set of covariance matrices.
    local : tuple
        The edge colours whose coefficient has finitely many values for one Σ. Each of the others has infinitely many.
    rational : tuple
        Those among them that are proved to have one value, which is then a rational function of Σ.
    open : tuple
        The rest of ``local``: one value or several.
    local_variances, rational_variances, local_covariances, rational_covariances : tuple
        The same for the vertex colours and for the colours of the bidirected edges.
    proved : bool
        If false, ``dimension`` is a proved lower bound that is almost surely exact. ``rational`` is always proved.
    """

    model: ColouredGraph
    dimension: int
    proved: bool
    _local: frozenset[int]
    _rational: frozenset[int]
    _evidence: Any

    doubt = Doubt("the dimension and local identifiability rest on one random point")

    def _kinds(self) -> Iterable[tuple[str, range, dict[Colour, str]]]:
        """Yield each kind of parameter with its numbers, and the names of its colours."""
        end = 0
        for owner in "vertex", "edge", "covariance":
            names = dict(getattr(self.model, f"{owner}_colour_names", {}))
            yield owner, range(end, end := end + len(names)), names

    def _among(self, parameters: Collection[int], kind: str) -> tuple[Colour, ...]:
        numbers, names = next((numbers, names) for owner, numbers, names in self._kinds() if owner == kind)
        return tuple(colour for number, colour in zip(numbers, names, strict=True) if number in parameters)

    local = property(lambda self: self._among(self._local, "edge"))
    rational = property(lambda self: self._among(self._rational, "edge"))
    open = property(lambda self: self._among(self._local - self._rational, "edge"))
    local_variances = property(lambda self: self._among(self._local, "vertex"))
    rational_variances = property(lambda self: self._among(self._rational, "vertex"))
    local_covariances = property(lambda self: self._among(self._local, "covariance"))
    rational_covariances = property(lambda self: self._among(self._rational, "covariance"))

    @property
    def certificate(self) -> Certificate | None:
        """The proof as a JSON-ready dict, for `verify`."""
        claim = {"dimension": self.dimension, "local": sorted(self._local), "rational": sorted(self._rational)}
        return certificate(self.model, claim, self._evidence) if self.proved else None

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.dimension, self.proved, set(self._rows())

    def _rows(self) -> list[tuple[str, str, bool, bool]]:
        return [
            (owner, name, number in self._local, number in self._rational)
            for owner, numbers, names in self._kinds()
            for number, name in zip(numbers, names.values(), strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the dimension and a record for each parameter, for ``json.dumps``. What is open is ``None``."""
        parameters = [
            {"of": owner, "colour": name, "local": local, "rational": None if local and not rational else rational}
            for owner, name, local, rational in self._rows()
        ]
        return {"dimension": self.dimension, "proved": self.proved, "parameters": parameters}

    def report(self) -> Report:
        """Describe the result as plain data."""
        count = self.model.dimension
        if self.dimension < count:
            title = f"Not identifiable: {count:,} parameters give a model of dimension {self.dimension:,}"
        else:
            how = "Identifiable" if len(self._rational) == count else "Locally identifiable"
            title = f"{how}: the model has dimension {count:,}"
        rows = [(owner, name, _STATUS.get((local, rational), "no")) for owner, name, local, rational in self._rows()]
        return self._report(title, [Table(("parameter of", "colour", "identified"), rows)])


def identifiability(model: ColouredGraph) -> Identifiability:
    """Prove the dimension of a model, and which of its parameters generic covariance matrices determine.

    Parameters
    ----------
    model : PathDiagram, RDAG or RCON
        Every parameter of the last two is a rational function of Σ.

    Returns
    -------
    Identifiability

    Examples
    --------
    >>> import rdag_exact as rd
    >>> result = rd.identifiability(rd.parse_model("a: x -> y, y -> z; x <-> y"))
    >>> result.dimension, result.rational, result.proved
    (5, ('a',), True)
    """
    graph, everything = instance("model", model, ColouredGraph).numbered, frozenset(range(model.dimension))
    if model.kind != "PathDiagram" or not (graph.covariances or graph.cycle):
        return Identifiability(model, model.dimension, True, everything, everything, None)
    point = random_point(graph)
    kernel = jacobian_kernel(point)
    local = everything - kernel.moved
    candidates = {c for c in range(graph.edge_colour_count) if graph.vertex_colour_count + c in local}
    colours, rounds = identified_colours(point, candidates)
    evidence = {"prime": str(PRIME), "point": list(map(str, point.values)), "kernel": kernel.parts, "rounds": rounds}
    rational = frozenset(_determined(graph, colours))
    dimension = model.dimension - kernel.dimension
    return Identifiability(model, dimension, kernel.parts is not None, local, rational, evidence)


def _determined(graph: Numbered, colours: set[int]) -> Iterable[int]:
    """Yield these coefficients, and each entry of Ω = (I − Λ)Σ(I − Λ)ᵀ that needs no other."""
    settled = [colours.issuperset(parents.values()) for parents in graph.incoming]
    first = graph.vertex_colour_count
    yield from (colour for i, colour in enumerate(graph.vertex_colour) if settled[i])
    yield from (first + colour for colour in colours)
    yield from (first + graph.edge_colour_count + c for i, j, c in graph.covariances if settled[i] and settled[j])
