"""The fit of a path diagram whose bidirected edges can be directed: that of the RDAG, in the diagram's parameters."""

from collections.abc import Iterator
from typing import Any

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.display.parts import Part
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.proofs.certificate import Certificate

from ..method import Method
from ..solution import Solution


class AsRDAG(Method):
    """``inner`` is the fit of the diagram's ``equivalent_rdag``, and the certificate is about that model."""

    model: PathDiagram

    def __init__(self, model: PathDiagram, inner: Method) -> None:
        super().__init__(model, inner.sample, inner.moments)
        self._inner, self.doubt = inner, inner.doubt

    @property
    def exists(self) -> bool:
        return self._inner.exists

    @property
    def proved(self) -> bool:
        return self._inner.proved

    @property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        return self._inner.free_symbols

    def count(self, *, only_maxima: bool) -> int:
        return self._inner.count(only_maxima=only_maxima)

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        for point in self._inner.points(only_maxima=only_maxima):
            known = {name: getattr(point, name) for name in ("likelihood", "is_mle", "gap", "free_symbols")}
            yield Solution(self.model, self._values(point), **known)

    def _values(self, point: Solution) -> list[Any]:
        """Within each block, substitute the regressions of the earlier vertices into those of the later ones."""
        graph, rdag = self.model.numbered, point.model.numbered
        first, given = graph.vertex_colour_count, list(map(as_sympy, point.values))
        values = [*given[: first + graph.edge_colour_count], *[0] * graph.covariance_colour_count]
        omega: dict[tuple[int, int], Any] = {}
        for block in graph.error_components():
            for place, i in enumerate(block if len(block) > 1 else ()):
                weights = {k: given[first + rdag.incoming[i][k]] for k in block[:place]}
                for j, t in graph.incoming[i].items():
                    terms = (x * values[first + graph.incoming[k][j]] for k, x in weights.items())
                    values[first + t] = sympy.Add(values[first + t], *terms)
                for j in block[: place + 1]:
                    own = given[graph.vertex_colour[i]] if j == i else 0
                    omega[i, j] = omega[j, i] = sympy.Add(own, *(x * omega[k, j] for k, x in weights.items()))
                values[graph.vertex_colour[i]] = omega[i, i]
        for i, j, colour in graph.covariances:
            values[first + graph.edge_colour_count + colour] = omega[i, j]
        return values

    def certificate(self) -> Certificate | None:
        return self._inner.certificate()

    def no_mle_text(self) -> str:
        return self._inner.no_mle_text()

    def notes(self) -> list[Part]:
        return ["The diagram has the distributions of the RDAG in which its bidirected edges are directed."]
