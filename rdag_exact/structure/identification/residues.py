"""The matrices of a path diagram at one point modulo a prime, and which of their entries can be other than zero."""

from collections.abc import Sequence
from random import Random

from rdag_exact.algebra.modular import matrix
from rdag_exact.errors.limits import RANK_ENTRIES
from rdag_exact.models.numbered import Numbered

PRIME = 2**61 - 1


class ModularPoint:
    """Σ and G = (I − Λ)⁻¹Ω for given ω, λ and error covariances. Raises ``ZeroDivisionError`` if I − Λ is singular.

    Attributes
    ----------
    omega : list of dict
        The number of the parameter at each entry of Ω that has one.
    ancestors, half_treks, treks : list of set
        For each row, where (I − Λ)⁻¹, G and Σ are not zero at every point.
    """

    def __init__(self, graph: Numbered, values: Sequence[int]) -> None:
        size, first = graph.size, graph.vertex_colour_count
        RANK_ENTRIES.check(size * (size + 1) // 2 * len(values), "the Jacobian of this diagram")
        self.graph, self.values = graph, values
        self.omega = [{i: colour} for i, colour in enumerate(graph.vertex_colour)]
        for i, j, colour in graph.covariances:
            self.omega[i][j] = self.omega[j][i] = first + graph.edge_colour_count + colour
        rows = [{j: -values[first + t] for j, t in own.items()} | {i: 1} for i, own in enumerate(graph.incoming)]
        inverse = matrix(rows, size, PRIME).inv()
        g = inverse * matrix([{j: values[k] for j, k in row.items()} for row in self.omega], size, PRIME)
        self.g, self.sigma = ([list(map(int, row)) for row in x.tolist()] for x in (g, g * inverse.transpose()))
        self.ancestors = [_ancestors(graph, vertex) for vertex in range(size)]
        self.half_treks = [set().union(*(self.omega[k] for k in own)) for own in self.ancestors]
        self.treks = [{j for j in range(size) if not own.isdisjoint(self.ancestors[j])} for own in self.half_treks]


def random_point(graph: Numbered) -> ModularPoint:
    """Return a point that depends only on the graph."""
    rng = Random(repr(graph))
    count = graph.vertex_colour_count + graph.edge_colour_count + graph.covariance_colour_count
    return ModularPoint(graph, [rng.randrange(1, PRIME) for _ in range(count)])


def _ancestors(graph: Numbered, vertex: int) -> set[int]:
    found, pending = {vertex}, [vertex]
    while pending:
        pending += (new := graph.incoming[pending.pop()].keys() - found)
        found |= new
    return found
