"""Prove that any two MLEs of a linked group agree, working upwards from the sinks.

At almost every sample Y, all MLEs have the same ΨY and the same det Ψ. Row j of ΨY is the scaled residual of j (its
residual over its variance), less those of its children times their coefficients.
"""

from random import Random

from rdag_exact.algebra.modular import sparse_kernel
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence, Pattern
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.numbered import Numbered

_PRIME = 2**61 - 1


def agreement_steps(
    graph: Numbered, group: tuple[int, ...], n: int, rank_budget: int, budget: Budget
) -> list[Evidence] | None:
    """Return the steps of a proof for n samples or more, or ``None`` if the rules do not give one."""
    shared, steps = _Agreement(graph, group, n, rank_budget, budget), list[Evidence]()
    while True:
        shared.propagate()
        # The determinant gives the last variance, and the variances give the coefficients by weighted least squares.
        if len(shared.variances) >= len(group) - 1:
            return steps
        if (step := shared.variance_step() or shared.coefficient_step()) is None:
            return None
        steps.append(step)


class _Agreement:
    """What any two MLEs are known to share."""

    def __init__(self, graph: Numbered, group: tuple[int, ...], n: int, rank_budget: int, budget: Budget) -> None:
        self.graph, self.group, self.n, self.rank_budget, self.budget = graph, group, n, rank_budget, budget
        members = {i for colour in group for i in graph.vertex_classes[colour]}
        self.upwards = [i for i in reversed(graph.order) if i in members]
        self.children = {j: {i: t for i, t in graph.outgoing[j].items() if i in members} for j in members}
        self.size = sum(1 + len(graph.incoming[i]) for i in members)
        self.variances, self.coefficients = set[int](), set[int]()
        self.residuals, self.scaled_residuals = set[int](), set[int]()

    def propagate(self) -> None:
        """Apply the rules that need no rank, until they give nothing new."""
        graph, before = self.graph, -1
        while before < (before := len(self.variances) + len(self.residuals) + len(self.scaled_residuals)):
            self.budget.spend(2 * self.size)
            for j in self.upwards:
                if self.coefficients.issuperset(graph.incoming[j].values()):
                    self.residuals.add(j)
                if all(i in self.scaled_residuals and t in self.coefficients for i, t in self.children[j].items()):
                    self.scaled_residuals.add(j)
                if graph.vertex_colour[j] in self.variances and (j in self.residuals or j in self.scaled_residuals):
                    self.residuals.add(j)
                    self.scaled_residuals.add(j)
            self.variances.update(c for c in self.group if self.residuals.issuperset(graph.vertex_classes[c]))

    def variance_step(self) -> Evidence | None:
        """Equal scaled residuals at unequal variances would put the vertices' data in the span of their parents'."""
        found = []
        for colour in self.group:
            vertices = [i for i in self.graph.vertex_classes[colour] if i in self.scaled_residuals]
            if vertices and colour not in self.variances:
                rank = self._rank(vertices, set())
                rank.prove_short_of(self.n * len(vertices), self.rank_budget)
                if rank.upper < self.n * len(vertices):
                    self.variances.add(colour)
                    found.append({"vertices": vertices, "upper": rank.upper_evidence()})
        return {"variances": found} if found else None

    def coefficient_step(self) -> Evidence | None:
        """Equal residuals are linear equations in the difference of the coefficients. Find what they force to 0."""
        known = sorted(self.residuals)
        coefficients, residuals = self._likely_forced(known)
        if not coefficients and not residuals:
            return None
        before, after = (
            self._rank(known, self.coefficients),
            self._rank(known + residuals, self.coefficients | coefficients),
        )
        before.settle(self.rank_budget)
        after.settle(self.rank_budget)
        if before.lower < len(coefficients) + after.upper:
            return None
        self.coefficients |= coefficients
        self.residuals.update(residuals)
        ranks = {"lower": before.lower_evidence(), "upper": after.upper_evidence()}
        return {"coefficients": sorted(coefficients), "residuals": residuals, **ranks}

    def _likely_forced(self, known: list[int]) -> tuple[set[int], list[int]]:
        """Return the coefficients and the residuals that a random solution at a random sample leaves unchanged."""
        graph, rng = self.graph, Random(self.n)
        self.budget.spend(2 * self.n * self.size)
        unknown = sorted({t for i in self.upwards for t in graph.incoming[i].values()} - self.coefficients)
        place = {t: k for k, t in enumerate(unknown)}
        parents = sorted({j for i in self.upwards for j in graph.incoming[i]})
        samples = [{j: rng.randrange(_PRIME) for j in parents} for _ in range(self.n)]

        def equation(i: int, y: dict[int, int]) -> dict[int, int]:
            row: dict[int, int] = {}
            for j, t in graph.incoming[i].items():
                if t in place:
                    row[place[t]] = row.get(place[t], 0) + y[j]
            return row

        solution = [0] * len(unknown)
        for vector in sparse_kernel(
            (equation(i, y) for i in known for y in samples), len(unknown), _PRIME, self.budget
        ):
            weight = rng.randrange(_PRIME)
            for k, x in vector.items():
                solution[k] = (solution[k] + weight * x) % _PRIME
        changes = {i: sum(x * solution[k] for k, x in equation(i, samples[0]).items()) for i in self.upwards}
        coefficients = {t for t, x in zip(unknown, solution, strict=True) if x == 0}
        return coefficients, [i for i, x in changes.items() if x % _PRIME == 0 and i not in self.residuals]

    def _rank(self, vertices: list[int], without: set[int]) -> Reduction:
        columns = [(i, {j: t for j, t in self.graph.incoming[i].items() if t not in without}) for i in vertices]
        self.budget.spend(self.n * sum(len(column) for _, column in columns))
        return Reduction(Pattern(columns), self.n, 0)
