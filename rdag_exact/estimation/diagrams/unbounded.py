"""Data for which the likelihood of a path diagram is unbounded."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat, nmod_mat

from rdag_exact.proofs.certificate import Certificate
from rdag_exact.ranks.diagrams.error_blocks import ErrorBlock, error_blocks
from rdag_exact.ranks.diagrams.factor_spaces import PRIME, Children, Factors, children_of

from ..solution import Solution
from .diagram_method import DiagramMethod

Witness = dict[str, Any]


class Unbounded(DiagramMethod):
    """``witness`` is a way to infinity on which the likelihood grows without bound, or ``None`` if none is found.

    Either det(I − Λ) grows while the residuals stay as they are, or Ω tends to a singular matrix that spans them.
    """

    def fit(self) -> None:
        self._factors = Factors(self.model.numbered)
        is_definite = nmod_mat(self.matrix.numer_denom()[0], PRIME).det()
        self.witness = None if is_definite else next(filter(None, self._attempts(Random(0))), None)

    def _attempts(self, rng: Random) -> Iterator[Witness | None]:
        graph = self.model.numbered
        for linked in graph.colour_components():
            yield self._growing_determinant(linked, rng)
            yield from (self._exact_fit(s, rng) for s in linked if len(linked) > 1)
        pending = list(error_blocks(graph, range(graph.size)))
        while pending:
            block = pending.pop()
            relation = self._relation({0: {i: i for i in block.family}}, rng)
            if len(support := [i for i in block.vertices if relation[i]]) == len(block.vertices):
                yield self._singular_block(block, relation, rng)
            else:
                pending += error_blocks(graph, support)

    def _relation(self, children: Children, rng: Random) -> dict[int, fmpq]:
        """Return a random k with kY = 0, by the rows of M."""
        place = {t: k for k, t in enumerate({t for column in children.values() for t in column.values()})}
        gram = fmpq_mat(len(place), len(place))
        for column in children.values():
            for j, t in column.items():
                for h, u in column.items():
                    gram[place[t], place[u]] += self.covariance[j][h]
        basis, nullity = gram.numer_denom()[0].nullspace()
        weights = [rng.getrandbits(40) for _ in range(nullity)]
        return {t: fmpq(sum(x * basis[k, c] for c, x in enumerate(weights))) for t, k in place.items()}

    def _children(self, colours: list[int]) -> Children:
        graph = self.model.numbered
        return children_of(graph, (i for s in colours for i in graph.vertex_classes[s]))

    def _growing_determinant(self, colours: list[int], rng: Random) -> Witness | None:
        """Give these vertex colours one variance, and move a random factor a to a + k."""
        graph, children = self.model.numbered, self._children(colours)
        top, relation = graph.edge_colour_count, self._relation(children, rng)
        if not any(k := [int(relation.get(t, 0)) for t in range(top + 1)]):
            return None
        a = [*(rng.getrandbits(40) for _ in range(top)), 1]
        if not self._factors.changes_determinant(a, k, children):
            return None
        return {"colours": sorted(colours), "factor": list(map(str, a[:top])), "direction": list(map(str, k))}

    def _exact_fit(self, colour: int, rng: Random) -> Witness | None:
        """The residuals of one vertex colour vanish, and its variance with them."""
        graph, relation = self.model.numbered, self._relation(self._children([colour]), rng)
        if not (diagonal := relation[graph.edge_colour_count]):
            return None
        slopes = [-relation.get(t, fmpq(rng.getrandbits(40))) / diagonal for t in range(graph.edge_colour_count)]
        variances = [int(s != colour) for s in range(graph.vertex_colour_count)]
        return self._boundary(variances, slopes, [0] * graph.covariance_colour_count, rng)

    def _singular_block(self, block: ErrorBlock, relation: dict[int, fmpq], rng: Random) -> Witness | None:
        """The residuals are orthogonal to the relation u. So is Ω, the Laplacian of the tree divided by u_i·u_j."""
        graph = self.model.numbered
        slopes: list[Any] = [0] * graph.edge_colour_count
        covariances: list[Any] = [0] * graph.covariance_colour_count
        degrees = Counter(end for edge in block.tree for end in edge[:2])
        own = {graph.vertex_colour[i]: degrees[i] / relation[i] ** 2 for i in block.vertices}
        for i, j, colour in block.tree:
            covariances[colour] = -1 / (relation[i] * relation[j])
        for parent, (child, colour) in block.parents.items():
            slopes[colour] = -relation[parent] / relation[child]
        # The other variances outweigh the covariances that are tied to the tree's, so Ω is definite off the block.
        norm = sum(abs(covariances[colour]) for *_, colour in graph.covariances)
        large = 1 + norm + (norm and norm**2 / min(own.values()))
        variances = [own.get(s, large) for s in range(graph.vertex_colour_count)]
        return self._boundary(variances, slopes, covariances, rng)

    def _boundary(self, variances: list[Any], slopes: list[Any], covariances: list[Any], rng: Random) -> Witness | None:
        """On a random line to the point, det(I − Λ) must vanish to an order below the nullity of Ω."""
        graph, approach = self.model.numbered, [rng.getrandbits(20) for _ in slopes]
        a = list(map(int, fmpq_mat([[*slopes, -1]]).numer_denom()[0].entries()))
        order = self._factors.order_of_vanishing(a, [*approach, -1])
        if order >= max(sum(not variances[s] for s in graph.vertex_colour), 1):
            return None
        return {"boundary": list(map(str, variances + slopes + covariances)), "approach": list(map(str, approach))}

    @property
    def exists(self) -> bool:
        return False

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        return iter(())

    def certificate(self) -> Certificate:
        return self.certified({"unbounded": True}, self.witness)
