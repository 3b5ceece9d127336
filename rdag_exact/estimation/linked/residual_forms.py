"""Reduce a linked group of vertex colours to one quadratic form each, in the coefficients that they share.

Write x for the identified shared coefficients, negated. Once a colour's private coefficients take their best values,
which are affine in x, its residual is a quadratic Q(x).
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.algebra.semidefinite import eliminated, submatrix
from rdag_exact.algebra.univariate import word_primes
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import DENSE_ROWS
from rdag_exact.estimation.normal_equations import Block
from rdag_exact.estimation.regressions import Directions
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.checker.linked_bounds import Form

# The place of the 1 after x.
ONE = -1
# The terms of an affine function: each place in x, or ONE, with its weight.
Affine: TypeAlias = tuple[tuple[int, fmpq | fmpz], ...]


class ReducedGroup(NamedTuple):
    """A linked group in the unknowns x.

    The edge colours ``shared`` are −x. The variance of ``colours[k]`` is ``factors[k]`` times the Q of ``forms[k]``.
    """

    name: str
    shared: tuple[int, ...]
    colours: tuple[int, ...]
    forms: tuple[Form, ...]
    factors: tuple[fmpq, ...]
    coefficients: tuple[tuple[int, Affine], ...]

    def total(self) -> Any:
        """Return the rows of the sum of the forms."""
        return _total(self.forms, len(self.shared))


def affine_value(function: Affine, z: Sequence[Any]) -> Any:
    """Return a function at x, in any ring, where z is x followed by the ring's 1."""
    return sum((z[j] * weight for j, weight in function), 0 * z[ONE])


def form_value(form: Form, z: Sequence[Any]) -> Any:
    """Return Q likewise."""
    own, zero = [z[j] for j in (*form.support, ONE)], 0 * z[ONE]
    return sum(
        (x * sum((y * c for y, c in zip(own, row, strict=True)), zero) for x, row in zip(own, form.rows, strict=True)),
        zero,
    )


def reduced_group(
    model: RDAG, colours: Sequence[int], blocks: Sequence[Sequence[Block]], minima: Mapping[int, fmpq], divisor: int
) -> tuple[ReducedGroup, Directions]:
    """Eliminate the private coefficients, and the directions along which no residual changes.

    The blocks are ``divisor`` times the sample covariance, and ``minima`` are the least residuals in those units.
    Colours whose residual is constant are left out.
    """
    name = f"the linked vertex colours {brief([model.vertex_colour_keys[s] for s in colours])}"
    uses = Counter(t for s in colours for block in blocks[s] for t in block.edge_colours)
    shared = sorted(t for t, count in uses.items() if count > 1)
    DENSE_ROWS.check(len(shared), name)
    position = {t: k for k, t in enumerate(shared)}
    functions: dict[int, dict[int, fmpq]] = {}
    directions: Directions = {}
    forms, factors = {}, {}
    for s in colours:
        support, matrix = _complement(blocks[s], position, functions, directions, name)
        (numerators, denominator), size = matrix.numer_denom(), len(model.numbered.vertex_classes[s])
        forms[s] = Form(support, tuple(map(tuple, numerators.tolist())), size, minima[s] * denominator)
        factors[s] = fmpq(1, denominator * divisor * size)

    # Any positive combination has the common kernel, and this one has short entries.
    total, pivots = _total(list(forms.values()), len(shared)), list(range(len(shared)))
    if nmod_mat(fmpz_mat([row[:-1] for row in total[:-1]]), next(word_primes())).rank() < len(shared):
        pivots, free, solved = eliminated(total, len(shared), name)
        for column, k in enumerate(free):
            step = {k: fmpq(1)} | {p: -solved[row, column] for row, p in enumerate(pivots)}
            moved = {t: -sum((x * step.get(j, 0) for j, x in own.items()), fmpq(0)) for t, own in functions.items()}
            directions[shared[k]] = {t: x for t, x in (moved | {shared[p]: step[p] for p in pivots}).items() if x}

    place = {p: k for k, p in enumerate(pivots)} | {ONE: ONE}
    functions |= {t: {k: fmpq(-1)} for t, k in position.items()}
    coefficients = tuple(
        (t, tuple((place[j], x) for j, x in own.items() if x and j in place)) for t, own in sorted(functions.items())
    )
    forms = {s: kept for s, form in forms.items() if (kept := _restricted(form, place)).support}
    unknowns = tuple(shared[p] for p in pivots)
    return ReducedGroup(
        name, unknowns, tuple(forms), tuple(forms.values()), tuple(map(factors.__getitem__, forms)), coefficients
    ), directions


def _total(forms: Sequence[Form], count: int) -> Any:
    total = [[fmpz()] * (count + 1) for _ in range(count + 1)]
    for form in forms:
        places = (*form.support, ONE)
        for i, row in zip(places, form.rows, strict=True):
            for j, x in zip(places, row, strict=True):
                total[i][j] += x
    return total


def _restricted(form: Form, place: Mapping[int, int]) -> Form:
    """Keep the unknowns that have a place, and on which the form depends."""
    kept = [k for k, j in enumerate(form.support) if j in place and form.rows[k][k]]
    rows = form.rows
    if len(kept) < len(form.support):
        rows = tuple(tuple(rows[i][j] for j in [*kept, ONE]) for i in [*kept, ONE])
    return form._replace(support=tuple(place[form.support[k]] for k in kept), rows=rows)


def _complement(
    blocks: Sequence[Block],
    position: dict[int, int],
    private: dict[int, dict[int, fmpq]],
    directions: Directions,
    name: str,
) -> tuple[tuple[int, ...], fmpq_mat]:
    """Return one colour's support and form, a sum of Schur complements, and record its private coefficients."""
    support = sorted(position[t] for block in blocks for t in block.edge_colours if t in position)
    row_of = {j: k for k, j in enumerate([*support, ONE])}
    form, constants = fmpq_mat(len(row_of), len(row_of)), []
    for edge_colours, gram in blocks:
        own = [k for k, t in enumerate(edge_colours) if t not in position]
        rest = [*(k for k, t in enumerate(edge_colours) if t in position), len(edge_colours)]
        places = [*(position[edge_colours[k]] for k in rest[:-1]), ONE]
        complement = fmpq_mat(submatrix(gram, rest, rest))
        if own:
            pivots, free, solved = eliminated([[gram[i][j] for j in own + rest] for i in own + rest], len(own), name)
            rows = dict(zip((edge_colours[own[p]] for p in pivots), solved.tolist(), strict=True))
            for column, k in enumerate(free):
                private[edge_colours[own[k]]] = {}
                directions[edge_colours[own[k]]] = {t: -row[column] for t, row in rows.items() if row[column]}
            private.update({t: dict(zip(places, row[len(free) :], strict=True)) for t, row in rows.items()})
            if pivots:
                projections = fmpq_mat([row[len(free) :] for row in rows.values()])
                complement -= fmpq_mat(submatrix(gram, rest, [own[p] for p in pivots])) * projections
        if len(blocks) == 1:
            return tuple(support), complement
        for i, row in zip(places, complement.tolist(), strict=True):
            for j, entry in zip(places, row, strict=True):
                form[row_of[i], row_of[j]] = entry
        constants.append(entry)
    form[len(support), len(support)] = in_pairs(fmpq.__add__, constants)
    return tuple(support), form
