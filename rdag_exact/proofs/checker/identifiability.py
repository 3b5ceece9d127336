"""Check the dimension of a model, and which of its parameters are identifiable.

Parameters are numbered: variances, then coefficients, then error covariances. A = I − Λ, G = A⁻¹Ω and Σ = GA⁻ᵀ.
`docs/certificates/path-diagrams.md` says why each rule is sound.
"""

from collections import Counter, defaultdict
from math import prod
from typing import Any

from flint import nmod_mat

from rdag_exact.errors.limits import RANK_ENTRIES, STEPS

from .diagrams import ancestors, word_prime
from .reading import Allowance, Model, fields, integer, positions, require, whole

# {(i, j): {monomial: coefficient}}, where a monomial is a sorted tuple of variables.
PolynomialMatrix = defaultdict[tuple[int, int], Counter[tuple[int, ...]]]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Reject the certificate unless its evidence proves the claim."""
    dimension, local, rational = fields(claim, "dimension", "local", "rational")
    count = len(model.vertex_colour_names) + len(model.edge_colour_names) + len(model.covariance_colour_names)
    if evidence is None:
        require(not model.covariances and len(model.order) == len(model.labels), "this diagram needs evidence")
        nullity, moved, determined = 0, set[int](), set(range(count))
    else:
        require(model.kind == "PathDiagram", "only a path diagram takes evidence")
        prime, values, parts, rounds = fields(evidence, "prime", "point", "kernel", "rounds")
        require(len(values) == count, "the point needs a value for each parameter")
        point = DiagramPoint(model, word_prime(prime), list(map(whole, values)))
        nullity, moved = _check_kernel(point, parts)
        determined = check_rounds(point, rounds)
    require(integer(dimension) == count - nullity, "the dimension is not the rank of the Jacobian")
    require(positions(local, count) == sorted(set(range(count)) - moved), "other parameters are locally identifiable")
    require(positions(rational, count) == sorted(determined), "other parameters are shown to be rational")
    return (
        f"The model has dimension {dimension}. Of its {count} parameters, exactly {len(local)} are generically "
        f"locally identifiable, and at least {len(rational)} are rational functions of the covariance matrix."
    )


class DiagramPoint:
    """The matrices at a point modulo a prime, and the entries of G and Σ that the graph does not force to be zero."""

    def __init__(self, model: Model, prime: int, values: list[int]) -> None:
        size, self.first_coefficient = len(model.labels), len(model.vertex_colour_names)
        self.size, self.prime, self.values, self.allowance = size, prime, values, Allowance(2 * STEPS.most)
        Allowance(RANK_ENTRIES.most).spend(size * (size + 1) // 2 * len(values))
        # The parameter at each entry of Λ and of Ω.
        self.slopes: list[dict[int, int]] = [{} for _ in range(size)]
        self.errors = [{i: colour} for i, colour in enumerate(model.vertex_colours)]
        for tail, head, colour in model.edges:
            self.slopes[head][tail] = self.first_coefficient + colour
        for i, j, colour in model.covariances:
            self.errors[i][j] = self.errors[j][i] = self.first_coefficient + len(model.edge_colour_names) + colour
        a = self.matrix([{j: -values[k] for j, k in row.items()} | {i: 1} for i, row in enumerate(self.slopes)], size)
        require(a.det() != 0, "I − Λ is singular at the point")
        self.g = a.inv() * self.matrix([{j: values[k] for j, k in row.items()} for row in self.errors], size)
        self.sigma = self.g * a.inv().transpose()
        self.allowance.spend(size * (len(model.edges) + len(model.covariances)) + size**3 // 100)
        above = ancestors(model)
        self.in_g = [{j for k in own for j in self.errors[k]} for own in above]
        self.in_sigma = [{j for j in range(size) if not own.isdisjoint(above[j])} for own in self.in_g]

    def matrix(self, rows: list[dict[int, int]], width: int) -> Any:
        Allowance(RANK_ENTRIES.most).spend(len(rows) * width)
        self.allowance.spend(len(rows) * width * (100 + min(len(rows), width)) // 2000)
        matrix = nmod_mat(len(rows), width, self.prime)
        for i, row in enumerate(rows):
            for j, entry in row.items():
                matrix[i, j] = entry % self.prime
        return matrix

    def rank(self, rows: list[dict[Any, int]]) -> tuple[int, set[Any]]:
        """Return the rank of rows whose columns have any keys, and those keys."""
        place = {key: k for k, key in enumerate(set().union(*rows))}
        return self.matrix([{place[key]: x for key, x in row.items()} for row in rows], len(place)).rank(), set(place)


def _check_kernel(point: DiagramPoint, parts: Any) -> tuple[int, set[int]]:
    """Return the generic nullity of the Jacobian, and the parameters that its kernel moves."""
    entries: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # of XG + GᵀXᵀ + W
    for i in range(point.size):
        for k, parameter in point.slopes[i].items():
            for j in point.in_g[k]:
                entries[min(i, j), max(i, j)][parameter] += int(point.g[k, j]) * (2 if i == j else 1)
        for j, parameter in point.errors[i].items():
            entries[min(i, j), max(i, j)][parameter] = 1
    basis, nullity = point.matrix(list(entries.values()), count := len(point.values)).nullspace()
    moved = {k for k in range(count) if any(basis[k, column] != 0 for column in range(nullity))}
    shown, left = 0, set(moved)
    for part in parts:
        listed, tangents = fields(part, "parameters", "tangents")
        parameters = set(positions(listed, count))
        require(parameters and parameters <= left, "the parts of the kernel overlap, or hold a fixed parameter")
        left -= parameters
        if tangents is None:
            point.allowance.spend(len(entries))
            shown += len(parameters) - sum(not parameters.isdisjoint(entry) for entry in entries.values())
        else:
            shown += point.rank([_check_tangent(point, terms, parameters) for terms in tangents])[0]
    require(shown == nullity and not left, "the kernel at the point is not shown to be the generic one")
    return nullity, moved


def _check_tangent(point: DiagramPoint, terms: Any, parameters: set[int]) -> dict[tuple[int, int], int]:
    """Check that X = ZA and W = −ZΩ − ΩZᵀ change only these parameters, by colour. Return Z at the point."""
    x: PolynomialMatrix = defaultdict(Counter)
    w: PolynomialMatrix = defaultdict(Counter)
    z = Counter[tuple[int, int]]()
    for i, k, text, variables in terms:
        positions([i, k], point.size)
        coefficient, monomial = whole(text), positions(variables, len(point.values))
        cost = 1 + len(point.slopes[k]) + len(point.errors[k])
        point.allowance.spend(cost * (1 + len(monomial) // 8 + len(text) // 256) + len(monomial) ** 2 // 64)
        z[i, k] += coefficient * prod(point.values[v] % point.prime for v in monomial)
        x[i, k][*sorted(monomial),] += coefficient
        for j, v in point.slopes[k].items():
            x[i, j][*sorted([*monomial, v]),] -= coefficient
        for j, v in point.errors[k].items():
            for entry in (i, j), (j, i):
                w[entry][*sorted([*monomial, v]),] -= coefficient
    for matrix, pattern in (x, point.slopes), (w, point.errors):
        changes = {entry: own for entry in matrix if (own := {m: c for m, c in matrix[entry].items() if c})}
        require(all(pattern[i].get(j) in parameters for i, j in changes), "a tangent leaves its part of the model")
        common: dict[int, Any] = {}
        for i, row in enumerate(pattern):
            point.allowance.spend(1 + len(row))
            for j, v in row.items():
                require(common.setdefault(v, changes.get((i, j))) == changes.get((i, j)), "a tangent breaks a colour")
    return z


def check_rounds(point: DiagramPoint, rounds: Any) -> set[int]:
    """Return the parameters that are constant on the generic fibre."""
    known: set[int] = set()
    first_entry: dict[int, tuple[int, int]] = {}
    for i, row in enumerate(point.errors):
        for j in sorted(row):
            first_entry.setdefault(row[j], (i, j))
    for equations in rounds:
        rows: list[dict[Any, int]] = []
        for kind, i, j, factor in equations:
            positions([i, j], point.size)
            colours = [point.first_coefficient + c for c in positions(factor, len(point.values))]
            require(len(colours) <= 16 and kind in ("error", "half-trek"), "an equation is of no known kind")
            terms: list[tuple[tuple[int, ...], Any]]
            if kind == "half-trek":
                require(i not in point.in_g[j], "a half-trek joins the two vertices of an equation")
                terms = [((v,), point.sigma[k, j]) for k, v in point.slopes[i].items() if j in point.in_sigma[k]]
            else:
                terms = _change_of_error(point, i, j)
                if j in point.errors[i]:
                    terms += [(m, -value) for m, value in _change_of_error(point, *first_entry[point.errors[i][j]])]
            point.allowance.spend(1 + len(point.slopes[i]))
            rows.append(row := Counter[Any]())
            for monomial, value in terms:
                if known.isdisjoint(monomial):
                    row[*sorted([*monomial, *colours]),] += int(value)
        rank, monomials = point.rank(rows)
        require(rank == len(monomials), "the equations of a round do not force all their monomials to vanish")
        known |= {monomial[0] for monomial in monomials if len(set(monomial)) == 1}
    settled = [known.issuperset(row.values()) for row in point.slopes]
    return known | {v for i, row in enumerate(point.errors) for j, v in row.items() if settled[i] and settled[j]}


def _change_of_error(point: DiagramPoint, i: int, j: int) -> list[tuple[tuple[int, ...], Any]]:
    """Return the terms of (XG + GᵀXᵀ − XΣXᵀ)_ij that the graph does not force to be zero."""
    ours, theirs = point.slopes[i].items(), point.slopes[j].items()
    point.allowance.spend((1 + len(ours)) * (1 + len(theirs)))
    return [
        *(((v,), point.g[k, j]) for k, v in ours if j in point.in_g[k]),
        *(((v,), point.g[k, i]) for k, v in theirs if i in point.in_g[k]),
        *(((v, u), -point.sigma[k, h]) for k, v in ours for h, u in theirs if h in point.in_sigma[k]),
    ]
