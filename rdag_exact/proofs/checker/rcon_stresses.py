"""Check what the stresses of an RCON model do at all samples near one, or at almost all.

Ranks are taken modulo a prime at one sample. That bounds them from below at that sample, near it and almost everywhere.
"""

from collections import defaultdict
from itertools import combinations_with_replacement, product
from math import prod
from typing import Any, TypeAlias

from flint import fmpq_mpoly_ctx, fmpz_mat, nmod_mat

from rdag_exact.errors.limits import RANK_ENTRIES

from .rcon_graphs import Graph, integer_table
from .reading import Allowance, fields, integer, positions, rational, require, whole

_PRIME = 2**61 - 1
_LEADING_BITS = 256

Vector: TypeAlias = dict[int, int]


class Space:
    """The matrices on some colours that satisfy linear equations. Their rows are the ``vertices`` that they meet."""

    def __init__(self, graph: Graph, colours: list[int], equations: list[Vector], allowance: Allowance) -> None:
        self.graph, self.colours, self.equations, self.allowance = graph, colours, equations, allowance
        self.basis = [{colour: 1} for colour in colours]
        if colours and equations:
            self.pay(len(colours), len(colours) + len(equations))
            kernel = self.kernel(fmpz_mat([[equation.get(c, 0) for c in colours] for equation in equations]))
            self.basis = [{c: int(x) for c, x in zip(colours, row, strict=True) if x} for row in kernel]
        self.vertices = sorted({i for colour in set().union(*self.basis) for i, _ in graph.entries[colour]})
        self.place = {vertex: k for k, vertex in enumerate(self.vertices)}
        self.pay(len(self.vertices), len(self.vertices))

    def restricted(self, record: Any) -> "Space":
        """Return the members that are 0 off the record's colours and satisfy its equations."""
        colours, equations = fields(record, "colours", "equations")
        kept = sorted(set(positions(colours, 2**53)).intersection(self.colours))
        return Space(self.graph, kept, self.equations + list(map(_vector, equations)), self.allowance)

    def entries(self, member: Vector) -> list[tuple[int, int, int]]:
        """Return the entries of a member that are not 0, as (row, column, value)."""
        self.allowance.spend(sum(len(self.graph.entries[c]) * (5 + x.bit_length() // 64) for c, x in member.items()))
        return [(self.place[i], self.place[j], x) for c, x in member.items() for i, j in self.graph.entries[c]]

    def matrix(self, member: Vector) -> fmpz_mat:
        """Return a member as a matrix."""
        matrix = fmpz_mat(len(self.vertices), len(self.vertices))
        for i, j, x in self.entries(member):
            matrix[i, j] = x
        return matrix

    def stress_dimension(self, sample: list[list[int]], n: int) -> int:
        """Return an upper bound on the dimension of the stresses, at this sample and near it."""
        self.pay(len(self.basis), len(sample) * n)
        return len(self.basis) - _rank([self.product(member, sample, n) for member in self.basis])

    def product(self, member: Vector, sample: list[list[int]], n: int) -> list[int]:
        """Return the entries of KX, row by row."""
        entries = [0] * (len(sample) * n)
        for s in range(n):
            for i, j, x in self.entries(member):
                entries[i * n + s] += x * sample[j][s]
        return entries

    def kernel(self, matrix: fmpz_mat) -> list[list[Any]]:
        """Return a basis of the kernel of a matrix, exactly."""
        bits = max(map(abs, matrix.entries()), default=0).bit_length() * min(matrix.nrows(), matrix.ncols())
        self.pay(matrix.nrows(), matrix.ncols(), bits)
        columns, nullity = matrix.nullspace()
        return list(columns.transpose().tolist()[:nullity])

    def pay(self, height: int, width: int, bits: int = 0) -> None:
        """Pay for elimination in a matrix, or a product, with numbers of this length."""
        words = height * width * (1 + bits // 64)
        Allowance(RANK_ENTRIES.most).spend(words)
        self.allowance.spend(words * (2 + min(height, width) // 50))


def _whole_space(graph: Graph, allowance: Allowance) -> Space:
    return Space(graph, sorted(graph.entries), [], allowance)


def _vector(pairs: Any) -> Vector:
    return {integer(place): x for place, text in pairs if (x := whole(text))}


def _rank(rows: list[list[Any]]) -> int:
    return int(nmod_mat(fmpz_mat(rows), _PRIME).rank()) if rows else 0


def _generic_bounds(space: Space, sample: list[list[int]], n: int, motions: Any) -> tuple[int, int]:
    """Return a lower bound on the dimension of the stresses, and an upper bound on their rank, near a sample X.

    Each source is a pair of matrices B and A, rational in X, and a sign. Every stress has KB = 0. And KX is orthogonal
    to BΩA for every K in the space, and every Ω with Ωᵀ = sign·Ω.
    """
    sides, symmetric, skew = fields(motions, "sides", "symmetric", "skew")
    size, x = len(sample), fmpz_mat(sample)
    space.pay((1 + len(sides) + len(symmetric) + len(skew)) * n * (n + 1) // 2, max(size, 1) * n)
    identity = [[int(s == t) for t in range(n)] for s in range(n)]
    sources, members = [(x, identity, -1)], list(map(space.entries, space.basis))
    for sign, matrices in (1, symmetric), (-1, skew):
        for given in map(_vector, matrices):
            space.pay(size * len(members), size, max(map(int.bit_length, given.values()), default=0))
            m = fmpz_mat(size, size, [given.get(k, 0) for k in range(size**2)])
            products = (space.matrix(member) * m for member in space.basis)
            require(all(km.transpose() == sign * km for km in products), "KM is not symmetric, or not skew")
            sources.append((m * x, identity, -sign))
    for side in (set(positions(side, size)) for side in sides):
        space.allowance.spend(sum(map(len, members)))
        hinge = {j for member in members for i, j, _ in member if i in side} - side
        axes = space.kernel(fmpz_mat(len(hinge), n, [value for j in hinge for value in sample[j]]))
        require(0 < len(axes) == n - len(hinge), "the neighbours of a side are too many, or their rows dependent")
        own = fmpz_mat([row if i in side else [0] * n for i, row in enumerate(sample)])
        sources.append((own * fmpz_mat(axes).transpose(), axes, -1))
    killed, orthogonal = [], []
    for b, a, sign in sources:
        killed += (columns := b.transpose().tolist())
        for s, t in combinations_with_replacement(range(len(a)), 2):
            pair = fmpz_mat([columns[s], columns[t]]).transpose()
            orthogonal.append((pair * fmpz_mat([a[t], [sign * value for value in a[s]]])).entries())
    return len(space.basis) - (size * n - _rank(orthogonal)), size - _rank(killed)


def persistent_rank(graph: Graph, n: int, evidence: Any, allowance: Allowance) -> int:
    """Reject unless all samples near the given one have a semidefinite stress other than 0, and return its rank."""
    record, sample, stress, positive, motions = fields(evidence, "space", "sample", "stress", "positive", "motions")
    colours, equations = fields(record, "colours", "equations")
    space = Space(graph, sorted(set(positions(colours, 2**53))), list(map(_vector, equations)), allowance)
    sample, stress = integer_table(sample, len(space.vertices), n), _vector(stress)
    require(stress and stress.keys() <= set(space.colours), "the stress is 0, or has a colour outside its space")
    require(not any(sum(x * stress.get(c, 0) for c, x in e.items()) for e in space.equations), "an equation fails")
    dimension, rank = _generic_bounds(space, sample, n, motions)
    # So the stresses have constant dimension near the sample, and this one extends continuously.
    require(space.stress_dimension(sample, n) <= dimension, "the sample has more stresses than those near it may")
    require(rank > 0 and not any(space.product(stress, sample, n)), "KX is not 0")
    # Rounding moves each of the p entries of a row by under 1, so ⌊K/2^s⌋ − pI is below K/2^s, and quick to multiply.
    size, shift = len(sample), max(max(map(int.bit_length, stress.values())) - _LEADING_BITS, 0)
    space.pay(size, size, _LEADING_BITS)
    k, t = space.matrix({c: x >> shift for c, x in stress.items()}), fmpz_mat(integer_table(positive, size, rank))
    for i in range(size) if shift else ():
        k[i, i] -= size
    # So K has as many positive eigenvalues as the rank of a nearby stress can be. They stay positive.
    block = (t.transpose() * k * t).tolist()
    require(all(2 * row[i] > sum(map(abs, row)) for i, row in enumerate(block)), "TᵀKT is not diagonally dominant")
    return rank


def check_faces(piece: Graph, n: int, steps: Any, allowance: Allowance) -> None:
    """Reject unless the steps shrink the space to 0, and keep the semidefinite stresses of almost every sample."""
    space = _whole_space(piece, allowance)
    for step in steps:
        if "dual" in step:
            space = _killing(space, *fields(step, "dual"))
            continue
        record, sample, motions = fields(step, "space", "sample", "motions")
        smaller, sample = space.restricted(record), integer_table(sample, len(space.vertices), n)
        own = [sample[space.place[vertex]] for vertex in smaller.vertices]
        least = 0 if motions is None else _generic_bounds(smaller, own, n, motions)[0]
        require(space.stress_dimension(sample, n) <= least, "a subspace is not shown to hold all the stresses")
        space = smaller
    require(not space.basis, "the steps leave a space that is not 0")


def _killing(space: Space, squares: Any) -> Space:
    """If Z = Σ w·uuᵀ is orthogonal to the space, with all w > 0, then a semidefinite member has Ku = 0 for each u."""
    traces, equations = defaultdict[int, Any](int), []
    for text, pairs in squares:
        weight, u = rational(text), _vector(pairs)
        require(weight > 0, "a weight is not positive")
        space.pay(len(space.vertices), len(space.colours), 8 * len(text) + max(map(int.bit_length, u.values())))
        rows = defaultdict[int, Vector](lambda: defaultdict(int))
        for colour in space.colours:
            for i, j in space.graph.entries[colour]:
                rows[i][colour] += u.get(j, 0)
                traces[colour] += weight * u.get(i, 0) * u.get(j, 0)
        equations += [row for row in rows.values() if any(row.values())]
    require(not any(sum(x * traces[c] for c, x in k.items()) for k in space.basis), "a dual is not orthogonal")
    return Space(space.graph, space.colours, space.equations + equations, space.allowance)


def vertices_of_squares(squares: Any, n: int) -> set[int]:
    """Return the vertices that have a term, or a variable in one."""
    terms = [term for _, terms in squares for term in terms]
    variables = {variable for *_, monomial in terms for variable in positions(monomial, 2**53)}
    return {integer(vertex) for vertex, *_ in terms} | {variable // n for variable in variables}


def check_squares(graph: Graph, n: int, squares: Any, allowance: Allowance) -> None:
    """Reject unless K = Σ w·vvᵀ, for w > 0 and vectors v ≠ 0 of polynomials in X, is a stress of every sample X."""
    vertices = graph.vertices(sorted(vertices_of_squares(squares, n)))
    variables = [vertex * n + s for vertex in vertices for s in range(n)]
    require(0 < len(variables) <= 1000, "the squares have no variable, or too many")
    ring = fmpq_mpoly_ctx.get(("x", len(variables)), "lex")
    zero, x = ring.constant(0), dict(zip(variables, ring.gens(), strict=True))
    stress: dict[tuple[int, int], Any] = defaultdict(lambda: zero)
    for text, terms in squares:
        length = len(text) + max(len(coefficient) + len(monomial) for _, coefficient, monomial in terms)
        for limit in allowance, Allowance(RANK_ENTRIES.most):
            limit.spend(len(terms) * (len(terms) + n) * (1 + (len(variables) + length) // 64))
        v: dict[int, Any] = defaultdict(lambda: zero)
        for vertex, coefficient, monomial in terms:
            v[vertex] += prod(map(x.__getitem__, monomial), start=ring.constant(whole(coefficient)))
        require(rational(text) > 0 and any(entry != 0 for entry in v.values()), "a square is not positive")
        require(all(sum(entry * x[i * n + s] for i, entry in v.items()) == 0 for s in range(n)), "vᵀX is not 0")
        for i, j in product(v, repeat=2):
            stress[i, j] += rational(text) * v[i] * v[j]
    nonzero = {entry: value for entry, value in stress.items() if value != 0}
    require(all(j in graph.rows[i] for i, j in nonzero), "K is not 0 off the graph")
    for colour in {graph.rows[i][j] for i, j in nonzero}:
        first, *others = graph.entries[colour]
        require(all(stress[other] == stress[first] for other in others), "K is not constant on a colour")
