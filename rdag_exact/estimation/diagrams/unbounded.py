"""Data for which the likelihood of a path diagram is unbounded, even with uncorrelated errors."""

from collections.abc import Iterator
from random import Random
from typing import Any

from flint import fmpq_mat, fmpz_mat

from rdag_exact.models.numbered import Numbered
from rdag_exact.proofs.certificate import Certificate

from ..solution import Solution
from .diagram_method import DiagramMethod


class Unbounded(DiagramMethod):
    """If a + tk are factors of the model with kS = 0, the residuals stay as they are while det(a + tk) may grow."""

    def fit(self) -> None:
        self.witness = next(filter(None, map(self._direction, self.model.numbered.colour_components())), None)

    def _direction(self, colours: list[int]) -> dict[str, Any] | None:
        """Give these vertex colours one variance, and try a random k. Its diagonal entry follows the edge colours'."""
        graph, top, rng = self.model.numbered, self.model.numbered.edge_colour_count, Random(0)
        columns = {i: {i: top} | graph.incoming[i] for s in colours for i in graph.vertex_classes[s]}
        place = {t: k for k, t in enumerate({t for column in columns.values() for t in column.values()})}
        gram = fmpq_mat(len(place), len(place))
        for column in columns.values():
            for j, t in column.items():
                for h, u in column.items():
                    gram[place[t], place[u]] += self.covariance[j][h]
        basis, nullity = gram.numer_denom()[0].nullspace()
        if not nullity:
            return None
        weights = [rng.getrandbits(40) for _ in range(nullity)]
        k = [sum(x * basis[place[t], c] for c, x in enumerate(weights)) if t in place else 0 for t in range(top + 1)]
        a = [*(rng.getrandbits(40) for _ in range(top)), 1]
        moved = [x + y for x, y in zip(a, k, strict=True)]
        if _determinant(graph, a, a, columns) == _determinant(graph, a, moved, columns):
            return None
        return {"colours": sorted(colours), "factor": list(map(str, a[:top])), "direction": list(map(str, k))}

    @property
    def exists(self) -> bool:
        return False

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        return iter(())

    def certificate(self) -> Certificate:
        return self.certified({"unbounded": True}, self.witness)


def _determinant(graph: Numbered, outside: list[Any], inside: list[Any], chosen: Any) -> Any:
    matrix = fmpz_mat(graph.size, graph.size)
    for i, parents in enumerate(graph.incoming):
        for j, t in ({i: -1} | parents).items():
            matrix[i, j] = (inside if i in chosen else outside)[t]
    return matrix.det()
