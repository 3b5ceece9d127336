"""Upper bounds from vectors of polynomials that the matrix sends to zero."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement, islice, product
from math import comb, prod
from typing import Literal

from flint import fmpz

from rdag_exact.algebra.lifting import lift
from rdag_exact.algebra.modular import Vector, dense_kernel, matrix, pay_for_matrix, pivot_columns, sparse_kernel
from rdag_exact.errors.limits import Budget

from .elimination import Line, PolynomialVector, eliminate
from .pattern import Evidence
from .points import Point


class KernelSearch:
    """The search on one side of the matrix: "left" combines its rows, "right" its columns.

    Sample s of variable j has the number j·n + s, and so for columns.
    """

    def __init__(self, point: Point, side: Literal["left", "right"], characteristic: int, budget: Budget) -> None:
        self.point, self.side, self.characteristic = point, side, characteristic
        pattern, samples = point.pattern, point.samples
        pay_for_matrix(point.height, point.width, point.prime, budget)
        budget.spend(samples * pattern.size * point.degree**2)
        columns = [column * samples + sample for column in pattern.columns for sample in range(samples)]
        self.lines: dict[int, Line] = {number: [] for number in (pattern.rows if side == "left" else columns)}
        for (column, entries), sample in product(pattern.columns.items(), range(samples)):
            for variable, row in entries.items():
                line, position = (row, column * samples + sample)[:: 1 if side == "left" else -1]
                self.lines[line].append((position, variable * samples + sample))
        # The kernel at the point shows which lines take part, often a small share of them.
        evaluated, numbers = matrix(point.rows(), point.width, point.prime), list(self.lines)
        kernel = dense_kernel(evaluated.transpose() if side == "left" else evaluated, budget)[:: point.degree]
        self.circuits = sorted(({numbers[k // point.degree] for k in vector} for vector in kernel), key=len)

    def of_degree(self, degree: int, primes: Iterator[int], budget: Budget) -> list[PolynomialVector]:
        """Return a basis of the kernel vectors of one degree, by solving for their coefficients."""
        lines = self._lines_of(self.circuits)
        variables = sorted({variable for line in lines.values() for _, variable in line})
        budget.spend(20 * comb(len(variables) + degree - 1, degree) * sum(map(len, lines.values())))
        unknowns = list(product(lines, combinations_with_replacement(variables, degree)))
        equations: dict[tuple[int, ...], Vector] = defaultdict(dict)
        for k, (number, monomial) in enumerate(unknowns):
            for position, variable in lines[number]:
                equations[position, *sorted((*monomial, variable))][k] = 1

        def solve(prime: int) -> list[Vector]:
            budget.spend(sum(map(len, equations.values())))
            return sparse_kernel(equations.values(), len(unknowns), prime, budget)

        def named(vectors: list[Vector]) -> list[PolynomialVector]:
            return [{unknowns[k]: entry for k, entry in vector.items()} for vector in vectors]

        def holds(vectors: list[Vector]) -> bool:
            return all(self._vanishes(vector, budget) for vector in named(vectors))

        return named(solve(self.characteristic) if self.characteristic else lift(solve, holds, primes, budget))

    def by_elimination(self, wanted: int, budget: Budget) -> list[PolynomialVector]:
        """Return as many kernel vectors as are wanted, if there are so many."""
        return list(islice(eliminate(self._lines_of(self.circuits[:wanted]), self.characteristic, budget), wanted))

    def independent(self, vectors: list[PolynomialVector], budget: Budget) -> list[PolynomialVector]:
        """Return those vectors that are independent of the ones before them at the point, hence generically."""
        point, degree = self.point, self.point.degree
        pay_for_matrix(len(self.lines) * degree, len(vectors) * degree, point.prime, budget)
        budget.spend(sum(5 * len(monomial) + 5 for vector in vectors for _, monomial in vector))
        value = {j * point.samples + s: x for j in point.values for s, x in enumerate(point.elements(j))}
        place = {number: k for k, number in enumerate(self.lines)}
        rows: list[Vector] = [defaultdict(int) for _ in range(len(vectors) * degree)]
        for k, vector in enumerate(vectors):
            for (number, monomial), coefficient in vector.items():
                term = prod(map(value.__getitem__, monomial), start=point.element(coefficient))
                for a, b, entry in point.multiplication_matrix(term):
                    rows[k * degree + a][place[number] * degree + b] += entry
        pivots = pivot_columns(*matrix(rows, len(place) * degree, point.prime).transpose().rref())
        return [vectors[k // degree] for k in pivots[::degree]]

    def evidence(self, vectors: list[PolynomialVector]) -> Evidence:
        """Return independent vectors as a certificate holds them."""
        terms = [[[line, str(fmpz(x)), list(monomial)] for (line, monomial), x in sorted(v.items())] for v in vectors]
        return {"side": self.side, "vectors": terms, "point": self.point.evidence()}

    def _lines_of(self, circuits: list[set[int]]) -> dict[int, Line]:
        return {number: self.lines[number] for number in sorted(set().union(*circuits))}

    def _vanishes(self, vector: PolynomialVector, budget: Budget) -> bool:
        budget.spend(sum(4 * len(self.lines[number]) for number, _ in vector))
        image: dict[tuple[int, ...], int] = defaultdict(int)
        for (number, monomial), coefficient in vector.items():
            for position, variable in self.lines[number]:
                image[position, *sorted((*monomial, variable))] += coefficient
        return not any(image.values())
