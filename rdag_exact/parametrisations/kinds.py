"""The parametrisation of each kind of model: from a value for each colour to Σ and Ψ, in any ring."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import singledispatch
from typing import Any

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.limits import STEPS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON

from .arithmetic import Arithmetic, Entry, SparseRows
from .block_matrices import block_inverse, product, submatrix, transposed

_PLAIN = Arithmetic()


class Parametrisation(ABC):
    """The map from the parameters of a model to its matrices.

    ``values`` is one list, with an element of any ring for each colour, in the order of ``colours``.
    """

    def __init__(self, model: ColouredGraph) -> None:
        self.model, self.graph = model, model.numbered

    @property
    @abstractmethod
    def colours(self) -> dict[str, tuple[Colour, ...]]:
        """The name of each kind of parameter, with the colours that have one."""

    def split(self, values: Sequence[Any]) -> dict[str, Sequence[Any]]:
        """Return the values of each kind of parameter."""
        end = 0
        return {name: values[end : (end := end + len(keys))] for name, keys in self.colours.items()}

    @abstractmethod
    def covariance(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        """Return Σ."""

    @abstractmethod
    def concentration(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        """Return Ψ = Σ⁻¹."""

    @abstractmethod
    def derivatives(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[dict[Entry, Any]]:
        """Return the derivative of Ψ by each real parameter, with both of its triangles. That of Σ is −Σ Ψ′ Σ."""

    @abstractmethod
    def determinant_factors(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[tuple[Any, int]]:
        """Return det Σ as a product of powers of positive numbers: each base with its exponent."""

    def coefficient_matrix(self, values: Sequence[Any]) -> SparseRows:
        """Return Λ, with the coefficient of the edge j → i at (i, j), for a model that has coefficients."""
        coefficients = self.split(values)["coefficients"]
        return [{j: coefficients[t] for j, t in parents.items()} for parents in self.graph.incoming]

    def variance_matrix(self, values: Sequence[Any]) -> SparseRows:
        """Return Ω, the covariance of the errors, for a model that has error variances."""
        variances = self.split(values)["variances"]
        return [{i: variances[s]} for i, s in enumerate(self.graph.vertex_colour)]


class DirectedParametrisation(Parametrisation):
    """An RDAG model: Ψ = (I − Λ)*Ω⁻¹(I − Λ), with ω by vertex colour and λ by edge colour."""

    @property
    def colours(self) -> dict[str, tuple[Colour, ...]]:
        return {"variances": self.model.vertex_colour_keys, "coefficients": self.model.edge_colour_keys}

    def covariance(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        """Return Σ, each row from those of the vertex's parents. An entry without a trek is left out."""
        rows: SparseRows = [{} for _ in range(self.graph.size)]
        coefficients, dot, conjugate = self.coefficient_matrix(values), arithmetic.dot, arithmetic.conjugate
        for child in self.graph.order:
            terms: dict[int, list[tuple[Any, Any]]] = {}
            for parent, coefficient in coefficients[child].items():
                for other, entry in rows[parent].items():
                    terms.setdefault(other, []).append((coefficient, entry))
            for other, pairs in terms.items():
                rows[child][other] = entry = dot(pairs)
                rows[other][child] = conjugate(entry)
            explained = [(coefficient, rows[parent][child]) for parent, coefficient in coefficients[child].items()]
            rows[child][child] = dot([(1, values[self.graph.vertex_colour[child]]), *explained])
        return rows

    def concentration(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        """Return Ψ, which is zero outside the moral graph."""
        families = self.residuals(values)
        STEPS.check(sum(len(family) ** 2 for family in families), "the concentration matrix")
        places = sorted({(i, j) for family in families for i in family for j in family if i <= j})
        rows: SparseRows = [{} for _ in families]
        for (i, j), entry in zip(places, self.concentration_entries(values, places, arithmetic), strict=True):
            rows[j][i], rows[i][j] = arithmetic.conjugate(entry), entry
        return rows

    def concentration_entries(
        self, values: Sequence[Any], places: Iterable[Entry], arithmetic: Arithmetic = _PLAIN
    ) -> list[Any]:
        """Return some entries of Ψ."""
        precisions = [1 / variance for variance in self.split(values)["variances"]]
        left: SparseRows = [{} for _ in range(self.graph.size)]
        right: SparseRows = [{} for _ in range(self.graph.size)]
        for k, (residual, s) in enumerate(zip(self.residuals(values), self.graph.vertex_colour, strict=True)):
            for i, weight in residual.items():
                left[i][k], right[i][k] = weight if i == k else arithmetic.conjugate(weight), weight * precisions[s]
        zero = [(0, precisions[0])]
        return [
            arithmetic.dot([(left[i][k], right[j][k]) for k in left[i].keys() & right[j].keys()] or zero)
            for i, j in places
        ]

    def derivatives(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[dict[Entry, Any]]:
        """Differentiate Ψ = ∑ rᵀr/ω, where r runs over the rows of I − Λ."""
        terms: list[dict[Entry, list[tuple[Any, Any]]]] = [{} for _ in values]
        for residual, s, parents in zip(
            self.residuals(values), self.graph.vertex_colour, self.graph.incoming, strict=True
        ):
            for j, weight in residual.items():
                scaled = -weight / values[s]
                for i, other in residual.items():
                    terms[s].setdefault((i, j), []).append((other / values[s], scaled))
                for i, t in parents.items():
                    for place in (i, j), (j, i):
                        terms[self.graph.vertex_colour_count + t].setdefault(place, []).append((1, scaled))
        return [{place: arithmetic.dot(pairs) for place, pairs in own.items()} for own in terms]

    def determinant_factors(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[tuple[Any, int]]:
        return list(zip(values, map(len, self.graph.vertex_classes), strict=False))

    def residuals(self, values: Sequence[Any]) -> SparseRows:
        """Return I − Λ."""
        # For a ball that holds 0, `x != 0` would be false too.
        rows = enumerate(self.coefficient_matrix(values))
        return [{j: -x for j, x in row.items() if not x == 0} | {i: 1} for i, row in rows]  # noqa: SIM201


def undirected_concentration(graph: Numbered, values: Sequence[Any]) -> SparseRows:
    """Return Ψ of an RCON model, over any ring."""
    return [{j: values[k] for j, k in row.items()} for row in pattern_of(graph, symmetric=True)]


class UndirectedParametrisation(Parametrisation):
    """An RCON model: Ψ has δ by vertex colour on its diagonal, and ρ by edge colour off it."""

    @property
    def colours(self) -> dict[str, tuple[Colour, ...]]:
        model = self.model
        return {"vertex_concentrations": model.vertex_colour_keys, "edge_concentrations": model.edge_colour_keys}

    @property
    def places(self) -> list[Entry]:
        """An entry of Ψ for each parameter."""
        graph = self.graph
        edges = [(graph.heads[first], graph.tails[first]) for first, *_ in graph.edge_classes]
        return [(first, first) for first, *_ in graph.vertex_classes] + edges

    def covariance(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        return arithmetic.inverse(self.concentration(values))

    def concentration(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        return undirected_concentration(self.graph, values)

    def derivatives(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[dict[Entry, Any]]:
        derivatives: list[dict[Entry, Any]] = [{} for _ in values]
        for i, row in enumerate(pattern_of(self.graph, symmetric=True)):
            for j, k in row.items():
                derivatives[k][i, j] = 1
        return derivatives

    def determinant_factors(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[tuple[Any, int]]:
        return [(arithmetic.determinant(self.concentration(values)), -1)]


class DiagramParametrisation(Parametrisation):
    """A path diagram: Σ = A⁻¹ΩA⁻ᵀ for A = I − Λ, with the error covariances by colour in Ω too."""

    model: PathDiagram

    @property
    def colours(self) -> dict[str, tuple[Colour, ...]]:
        keys = self.model.vertex_colour_keys, self.model.edge_colour_keys, self.model.covariance_colour_keys
        return dict(zip(("variances", "coefficients", "covariances"), keys, strict=True))

    def variance_matrix(self, values: Sequence[Any]) -> SparseRows:
        rows, covariances = super().variance_matrix(values), self.split(values)["covariances"]
        for i, j, colour in self.graph.covariances:
            rows[i][j] = rows[j][i] = covariances[colour]
        return rows

    def residuals(self, values: Sequence[Any]) -> SparseRows:
        """Return I − Λ."""
        rows = enumerate(self.coefficient_matrix(values))
        return [{j: -x for j, x in row.items()} | {i: 1 + 0 * values[0]} for i, row in rows]

    def covariance(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        inverse = block_inverse(arithmetic, self.residuals(values), self.graph.strong_components)
        return product(arithmetic, inverse, self.variance_matrix(values), transposed(inverse))

    def concentration(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> SparseRows:
        return product(arithmetic, transposed(self.residuals(values)), self._weighted(values, arithmetic))

    def _weighted(self, values: Sequence[Any], arithmetic: Arithmetic) -> SparseRows:
        """Return Ω⁻¹A."""
        precision = block_inverse(arithmetic, self.variance_matrix(values), self.graph.error_components())
        return product(arithmetic, precision, self.residuals(values))

    def derivatives(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[dict[Entry, Any]]:
        """With V = Ω⁻¹A, the derivative of Ψ is −Λ′ᵀV − VᵀΛ′ − VᵀΩ′V."""
        weighted, numbers = self._weighted(values, arithmetic), range(len(values))
        terms: list[dict[Entry, list[tuple[Any, Any]]]] = [{} for _ in values]
        for row, slopes, errors in zip(
            weighted, self.coefficient_matrix(numbers), self.variance_matrix(numbers), strict=True
        ):
            for i, x in row.items():
                for k, parameter in slopes.items():
                    for place in (i, k), (k, i):
                        terms[parameter].setdefault(place, []).append((-1, x))
                for k, parameter in errors.items():
                    for j, y in weighted[k].items():
                        terms[parameter].setdefault((i, j), []).append((-x, y))
        return [{place: arithmetic.dot(pairs) for place, pairs in own.items()} for own in terms]

    def determinant_factors(self, values: Sequence[Any], arithmetic: Arithmetic = _PLAIN) -> list[tuple[Any, int]]:
        omega, a = self.variance_matrix(values), self.residuals(values)
        blocks = (submatrix(omega, own) for own in self.graph.error_components())
        factors = [(arithmetic.determinant(block) if len(block) > 1 else block[0][0], 1) for block in blocks]
        cycles = (own for own in self.graph.strong_components if len(own) > 1)
        return factors + [(arithmetic.determinant(submatrix(a, own)) ** 2, -1) for own in cycles]


@singledispatch
def parametrisation_of(model: object) -> Parametrisation:
    """Return the parametrisation of a model."""
    raise ArgumentError(f"model must be a model, such as an RDAG or an RCON, not {type(model).__name__}")


parametrisation_of.register(RDAG, DirectedParametrisation)
parametrisation_of.register(RCON, UndirectedParametrisation)
parametrisation_of.register(PathDiagram, DiagramParametrisation)


def pattern_of(graph: Numbered, *, symmetric: bool) -> list[dict[int, int]]:
    """Return the rows ``{column: number of the parameter}`` of A(G,c), or of the RCON matrix if ``symmetric``."""
    rows = [{vertex: colour} for vertex, colour in enumerate(graph.vertex_colour)]
    for tail, head, colour in zip(graph.tails, graph.heads, graph.edge_colour, strict=True):
        rows[head][tail] = graph.vertex_colour_count + colour
        if symmetric:
            rows[tail][head] = graph.vertex_colour_count + colour
    return rows
