"""A space L of concentration matrices, and its stresses at a sample X: the K in L with KX = 0."""

from functools import cached_property
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from flint import fmpz, fmpz_mat, nmod_mat

from rdag_exact.algebra.integer_matrices import PRIME, integer_kernel
from rdag_exact.algebra.lifting import lift
from rdag_exact.algebra.modular import Vector, dense_kernel, pay_for_matrix
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .subgraphs import Subgraph


class Generic(NamedTuple):
    """A random sample, the dimension of its stresses, and a random one of them modulo a prime, by colour."""

    sample: fmpz_mat
    dimension: int
    stress: Vector


class Space:
    """The span of independent combinations of a subgraph's colours, as matrices on the vertices that they meet."""

    def __init__(self, graph: Subgraph, basis: list[Vector] | None = None) -> None:
        self.graph = graph
        self.basis = [{colour: 1} for colour in sorted(graph.entries)] if basis is None else basis
        self.colours = sorted(set().union(*self.basis))
        self.vertices = sorted({i for colour in self.colours for i, _ in graph.entries[colour]})
        self.place = {vertex: k for k, vertex in enumerate(self.vertices)}

    def entries(self, vector: Vector) -> list[tuple[int, int, int]]:
        """Return the nonzero entries of a member as (row, column, value)."""
        place = self.place
        return [(place[i], place[j], x) for colour, x in vector.items() if x for i, j in self.graph.entries[colour]]

    @cached_property
    def terms(self) -> list[tuple[int, int, int, int]]:
        """The entries of the whole basis, each led by the number of its member."""
        return [(k, *entry) for k, vector in enumerate(self.basis) for entry in self.entries(vector)]

    def matrix(self, vector: Vector) -> fmpz_mat:
        """Return a member as a matrix."""
        matrix = fmpz_mat(len(self.vertices), len(self.vertices))
        for i, j, x in self.entries(vector):
            matrix[i, j] = x
        return matrix

    def vector(self, matrix: fmpz_mat) -> Vector:
        """Return a member's value on each colour where that is not 0."""
        firsts = ((colour, *self.graph.entries[colour][0]) for colour in self.colours)
        return {colour: x for colour, i, j in firsts if (x := int(matrix[self.place[i], self.place[j]]))}

    def combination(self, weights: Any) -> Vector:
        """Return the member with these coordinates, as (number in the basis, weight) pairs."""
        vector: Vector = {}
        for k, weight in weights:
            for colour, x in self.basis[k].items():
                vector[colour] = vector.get(colour, 0) + int(weight) * x
        return {colour: x for colour, x in vector.items() if x}

    def products(self, sample: fmpz_mat, budget: Budget) -> fmpz_mat:
        """Return the matrix of K ↦ KX, with a row for each member of the basis. Its left kernel is the stresses."""
        n, rows = sample.ncols(), sample.tolist()
        pay_for_matrix(len(self.basis), len(rows) * n, PRIME, budget)
        budget.spend(3 * n * len(self.terms) + len(self.basis) * len(rows) * n // 10)
        products = fmpz_mat(len(self.basis), len(rows) * n)
        for k, i, j, x in self.terms:
            for s, y in enumerate(rows[j], i * n):
                products[k, s] += x * y
        return products

    def _stresses(self, n: int, rng: Random, budget: Budget) -> tuple[fmpz_mat, Any, int]:
        """Return a random sample, and modulo a prime a matrix whose first so many columns span its stresses."""
        sample = fmpz_mat([[rng.randint(-(2**14), 2**14) for _ in range(n)] for _ in self.vertices])
        pay_for_matrix(len(self.basis), len(self.basis), PRIME, budget)
        budget.spend(len(self.basis) ** 3 // 500)
        return sample, *nmod_mat(self.products(sample, budget).transpose(), PRIME).nullspace()

    def generic(self, n: int, budget: Budget) -> Generic:
        """Return what the stresses are very likely to be at almost every sample. Nothing is proved by it."""
        sample, kernel, dimension = self._stresses(n, rng := Random(len(self.basis)), budget)
        weights = kernel * nmod_mat([[rng.randrange(PRIME)] for _ in self.basis], PRIME)
        return Generic(sample, dimension, self.combination(enumerate(weights.entries())))

    def span_of_stresses(self, n: int, budget: Budget) -> "Space":
        """Return what is very likely the span of the stresses of all generic samples."""
        rng, size = Random(0), len(self.basis)
        span: list[list[Any]] = []
        while len(span) < size:
            _, kernel, dimension = self._stresses(n, rng, budget)
            budget.spend(3 * size**2)
            echelon, rank = nmod_mat(span + kernel.transpose().tolist()[: dimension or 1], PRIME).rref()
            if rank == len(span):
                return self._lifted(echelon, budget)
            span = echelon.tolist()[:rank]
        return self

    def _lifted(self, echelon: Any, budget: Budget) -> "Space":
        """Guess the rational subspace with these rows modulo the prime. A wrong guess only fails to give a proof."""
        equations = lift(lambda _: dense_kernel(echelon, budget), lambda _: True, cycle([PRIME]), budget)
        basis = integer_kernel(equations, len(self.basis), budget)
        return Space(self.graph, [self.combination(vector.items()) for vector in basis])

    def evidence(self, budget: Budget) -> Evidence:
        """Return the space as a certificate holds it: its colours, and the equations between them."""
        place = {colour: k for k, colour in enumerate(self.colours)}
        rows = [{place[colour]: x for colour, x in vector.items()} for vector in self.basis]
        equations = integer_kernel(rows, len(place), budget) if len(rows) < len(place) else []
        written = [sparse({self.colours[k]: x for k, x in equation.items()}) for equation in equations]
        return {"colours": self.colours, "equations": written}


def sparse(vector: Any) -> list[list[Any]]:
    """Return a dict of integers as a certificate holds it."""
    return [[place, str(fmpz(x))] for place, x in sorted(vector.items()) if x]


def table(matrix: fmpz_mat) -> list[list[int]]:
    """Return a matrix of short integers as a certificate holds it."""
    return [list(map(int, row)) for row in matrix.tolist()]
