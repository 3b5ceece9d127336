"""Reduce a linked group of vertex colours to one quadratic form each, in the coefficients that they share.

Write z for the identified shared coefficients, negated, followed by 1. Once a colour's private coefficients take
their best values, which are linear in z, its residual is zᵀQz.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.algebra.semidefinite import eliminated, submatrix
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import STEPS
from rdag_exact.estimation.normal_equations import Block
from rdag_exact.estimation.regressions import Directions
from rdag_exact.models.directed import RDAG


class ReducedGroup(NamedTuple):
    """A linked group in the unknowns z. Each edge colour's coefficient is the sum of ``weights[t][j] * z[j]``."""

    name: str
    colours: list[int]
    sizes: list[int]
    forms: list[fmpq_mat]
    weights: dict[int, list[fmpq]]
    directions: Directions


def reduced_group(model: RDAG, colours: list[int], blocks: Sequence[Sequence[Block]]) -> ReducedGroup:
    """Eliminate the private coefficients of a group, and the directions along which no residual changes."""
    name = f"the linked vertex colours {brief([model.vertex_colour_keys[s] for s in colours])}"
    uses = Counter(t for s in colours for block in blocks[s] for t in block.edge_colours)
    shared = sorted(t for t, count in uses.items() if count > 1)
    STEPS.check(10 * len(colours) * len(shared) ** 2, name)
    position = {t: k for k, t in enumerate(shared)}
    # Each private coefficient as a sparse linear function of the negated shared ones and 1.
    private: dict[int, dict[int, fmpq]] = {}
    directions: Directions = {}
    forms = [_form(blocks[s], position, private, directions, name) for s in colours]

    # Any positive combination has the common kernel, and this one has short entries.
    total = reduce(add, (form.numer_denom()[0] for form in forms)).tolist()
    pivots, free, solved = eliminated(total, len(shared), name)
    for column, k in enumerate(free):
        step = {k: fmpq(1)} | {p: -solved[row, column] for row, p in enumerate(pivots)}
        moved = {t: -sum((x * step.get(j, 0) for j, x in linear.items()), fmpq(0)) for t, linear in private.items()}
        directions[shared[k]] = {t: x for t, x in (moved | {shared[p]: step[p] for p in pivots}).items() if x}

    kept = [*pivots, len(shared)]
    functions = private | {t: {k: fmpq(-1)} for t, k in position.items()}
    weights = {t: [linear.get(j, fmpq(0)) for j in kept] for t, linear in functions.items()}
    forms = [fmpq_mat([[form[i, j] for j in kept] for i in kept]) for form in forms]
    sizes = [len(model.numbered.vertex_classes[s]) for s in colours]
    return ReducedGroup(name, colours, sizes, forms, weights, directions)


def _form(
    blocks: Sequence[Block],
    position: dict[int, int],
    private: dict[int, dict[int, fmpq]],
    directions: Directions,
    name: str,
) -> fmpq_mat:
    """Return one colour's form, a sum of Schur complements, and record its private coefficients."""
    last = len(position)
    form, constants = fmpq_mat(last + 1, last + 1), []
    for edge_colours, gram in blocks:
        own = [k for k, t in enumerate(edge_colours) if t not in position]
        rest = [*(k for k, t in enumerate(edge_colours) if t in position), len(edge_colours)]
        places = [*(position[edge_colours[k]] for k in rest[:-1]), last]
        pivots, free, solved = eliminated([[gram[i][j] for j in own + rest] for i in own + rest], len(own), name)
        rows = solved.tolist()
        colours = [edge_colours[own[p]] for p in pivots]
        for column, k in enumerate(free):
            private[edge_colours[own[k]]] = {}
            directions[edge_colours[own[k]]] = {
                t: -row[column] for t, row in zip(colours, rows, strict=True) if row[column]
            }
        projections = [row[len(free) :] for row in rows]
        private.update({t: dict(zip(places, row, strict=True)) for t, row in zip(colours, projections, strict=True)})
        complement = fmpq_mat(submatrix(gram, rest, rest))
        if pivots:
            complement -= fmpq_mat(submatrix(gram, rest, [own[p] for p in pivots])) * fmpq_mat(projections)
        for i, row in zip(places, complement.tolist(), strict=True):
            for j, entry in zip(places, row, strict=True):
                form[i, j] += entry if (i, j) != (last, last) else 0
        constants.append(entry)
    form[last, last] = in_pairs(fmpq.__add__, constants)
    return form
