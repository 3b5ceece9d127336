"""RCON models that are a sequence of regressions, each with its errors' covariance in a Jordan algebra.

These include the models with an orientation, all Jordan algebras, and all chordal graphs coloured by orbits. Their MLE
is rational and its determinant has a known law. `docs/mathematics/jordan-algebras.md` has the proofs.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from rdag_exact.algebra.univariate import word_primes
from rdag_exact.errors.limits import DENSE_ROWS
from rdag_exact.models.undirected import RCON

from .removal import ColourRemoval

# For each basis matrix s, the sparse matrix ``{t: {u: coefficient}}`` of y ↦ sy + ys.
_Products = list[dict[int, Counter[int]]]


class SimplePart(NamedTuple):
    """A simple ideal of the Jordan algebra of one vertex colour.

    Attributes
    ----------
    rank, peirce_constant : int
        r and d. A real, complex or quaternion part has d = 1, 2 or 4, and one of rank 1 has d = 0.
    multiplicity : int
        k, the matrix rank of a primitive idempotent.
    coefficients : int
        m, the dimension of the coefficient matrices that such an idempotent keeps.
    """

    rank: int
    peirce_constant: int
    multiplicity: int
    coefficients: int


def is_jordan_algebra(model: RCON) -> bool:
    """Whether the square of a matrix with the model's pattern has that pattern too."""
    return ColourRemoval(model, inner_edges=True).obstacle(range(len(model.vertices))) is None


def block_order(model: RCON) -> list[int] | None:
    """Return the numbers of the vertex colours in an order of the regressions, or ``None`` if there is none."""
    removal = _emptied(model)
    return list(reversed(removal.removed)) if removal else None


def simple_parts(model: RCON) -> list[SimplePart] | None:
    """Return the parts of all the regressions of `block_order`, or ``None`` if there is no such order."""
    if not (removal := _emptied(model)):
        return None
    return [part for block in model.numbered.vertex_classes for part in _parts(removal.rows, block)]


def _emptied(model: RCON) -> ColourRemoval | None:
    removal = ColourRemoval(model, inner_edges=True)
    return None if removal.remove(range(len(model.vertex_colour_keys))) else removal


def _parts(rows: Sequence[dict[int, int]], block: Sequence[int]) -> Iterator[SimplePart]:
    """Read r, d, k and m off four traces of each minimal central idempotent."""
    members, first = set(block), block[0]
    # Each colour inside the block occurs equally often in every row. The identity comes first in the basis.
    degrees = Counter(x for j, x in rows[first].items() if j in members)
    outer = {x: (i, j) for i in block for j, x in rows[i].items() if j not in members}
    if len(degrees) == 1:
        yield SimplePart(1, 0, len(block), len(outer))
        return
    DENSE_ROWS.check(size := len(degrees), "the multiplication table of a Jordan algebra")
    number = {x: s for s, x in enumerate(degrees)}

    def paths(i: int, j: int) -> list[tuple[int, int]]:
        return [(x, rows[k][j]) for k, x in rows[i].items() if k in members and j in rows[k]]

    products: _Products = [defaultdict(Counter) for _ in range(size)]
    for u, j in {x: j for j, x in rows[first].items() if j in members}.items():
        for s, t in paths(first, j):
            products[number[s]][number[t]][number[u]] += 1
            products[number[t]][number[s]][number[u]] += 1
    laplacian = _laplacian(products, list(degrees.values()))
    on_coefficients = Counter(s for u, entry in outer.items() for s, t in paths(*entry) if t == u)
    entries = [[(u, t, c) for t, column in own.items() for u, c in column.items()] for own in products]
    traces = fmpq_mat(
        [
            [len(block)] + [0] * (size - 1),
            [fmpq(sum(c for u, t, c in own if u == t), 2) for own in entries],
            [on_coefficients[x] for x in degrees],
            [sum((laplacian[t, u] * c for u, t, c in own), fmpq()) / 2 for own in entries],
        ]
    )
    for count, (occupied, dimension, moved, spread) in _central_traces(products, laplacian, traces):
        # The part occupies rk dimensions, and the Laplacian is |block|·dr/k on its members of trace zero.
        rk, dimension = int(occupied / count), int(dimension / count)
        dr2 = int(spread * rk / (count * len(block) * (dimension - 1))) if dimension > 1 else 0
        r = next(r for r in range(1, rk + 1) if 2 * r * (dimension - r) == dr2 * (r - 1))
        yield from [SimplePart(r, dr2 // r**2, rk // r, int(moved / count) // r)] * count


def _laplacian(products: _Products, degrees: list[int]) -> fmpq_mat:
    """Return y ↦ ∑ [s, [s, y]]/degree(s) over the basis, whose kernel is the centre."""
    total: dict[tuple[int, int], fmpq] = defaultdict(fmpq)
    squares: dict[int, fmpq] = defaultdict(fmpq)
    for s, (own, degree) in enumerate(zip(products, degrees, strict=True)):
        # [s, [s, y]] = 2(s²y + ys²) − s(sy + ys) − (sy + ys)s.
        for t, column in own.items():
            for u, c in column.items():
                squares[u] += fmpq(c * (s == t), degree)
                for v, e in own.get(u, {}).items():
                    total[v, t] -= fmpq(c * e, degree)
    for s, weight in squares.items():
        for t, column in products[s].items():
            for u, c in column.items():
                total[u, t] += weight * c
    return fmpq_mat([[total.get((u, t), 0) for t in range(len(degrees))] for u in range(len(degrees))])


def _central_traces(products: _Products, laplacian: fmpq_mat, traces: fmpq_mat) -> Iterator[tuple[int, list[Any]]]:
    """Yield each set of conjugate parts as their number and the ``traces`` of their idempotent, modulo a prime."""
    kernel, centre_dimension = laplacian.numer_denom()[0].nullspace()
    size, rng = len(products), random.Random(0)
    for prime in word_primes():
        central = (kernel * fmpz_mat(size, 1, [rng.getrandbits(48) for _ in range(size)])).entries()
        times_central = nmod_mat(size, size, prime)
        for weight, own in zip(central, products, strict=True):
            for t, column in own.items():
                for u, c in column.items():
                    times_central[u, t] += weight * c
        minimal = times_central.minpoly()
        # As many distinct eigenvalues as parts prove that the element separates them.
        if minimal.degree() == centre_dimension and minimal.gcd(minimal.derivative()).degree() == 0:
            break
    powers = [nmod_mat(size, 1, [1] + [0] * (size - 1), prime)]
    while len(powers) < centre_dimension:
        powers.append(times_central * powers[-1])
    above, below = traces.numer_denom()
    reduced = nmod_mat(above, prime) / below
    moments = [(reduced * power).entries() for power in powers]
    for factor, _ in minimal.factor()[1]:
        others = minimal // factor
        idempotent = others * others.xgcd(factor)[1]
        terms = list(zip(idempotent.coeffs(), moments, strict=False))
        yield factor.degree(), [sum(c * moment[k] for c, moment in terms) for k in range(traces.nrows())]
