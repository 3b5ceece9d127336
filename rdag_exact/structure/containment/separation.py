"""Search one model for a matrix that lies outside another. Finding one is a proof; finding none is not."""

import random
from collections.abc import Collection
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from flint import fmpq, fmpz, fmpz_mod_ctx

from rdag_exact.errors.limits import MATRIX_ROWS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.products import Entry, Failure, pattern_of
from rdag_exact.structure.patterns import Reading, concentration_at, rows_to_read

if TYPE_CHECKING:
    import sympy

# From this size, `docs/mathematics/structure.md` derives what a pass at a random point is worth.
_PRIME_BITS = 192
_SIMPLE_ATTEMPTS = 6


@cache
def random_field() -> fmpz_mod_ctx:
    """Return the integers modulo a seeded random prime."""
    rng = random.Random(0)
    candidates = (fmpz(rng.getrandbits(_PRIME_BITS) | 1 << _PRIME_BITS) for _ in count())
    return fmpz_mod_ctx(next(candidate for candidate in candidates if candidate.is_probable_prime()))


def at_random_point(small: ColouredGraph, large: ColouredGraph) -> Failure | RDAG:
    """Test one random point modulo a prime. An identity that fails there fails over the rationals.

    If none does, return the model within ``large`` that has every zero and equality of the point's regressions.
    """
    rng, field = random.Random(1), random_field()
    while True:
        point = [field(rng.randrange(int(field.modulus()))) for _ in range(small.dimension)]
        reading = Reading(large)
        values: dict[Entry, int] = {}
        for vertex, row in rows_to_read(large, concentration_at(small, point)):
            if row[vertex] == 0:
                break
            if failure := reading.failure_in(vertex, row):
                return failure
            values |= {(j, vertex): int(x) for j, x in row.items()}
        else:
            colour = {value: f"c{k}" for k, value in enumerate(dict.fromkeys(values.values()))}
            vertices = {vertex: colour[values.pop((vertex, vertex))] for vertex in range(len(large.vertices))}
            return RDAG(vertices, {edge: colour[value] for edge, value in values.items()})


def separating_point(small: ColouredGraph, large: ColouredGraph, suspects: Collection[int] = ()) -> list[fmpq]:
    """Return a point of ``small`` in small integers that is outside ``large``. The caller has proved that one exists.

    The first attempts move only the ``suspects`` among the variables away from the identity matrix.
    """
    rng, split = random.Random(0), len(small.vertex_colour_keys)
    for attempt in count():
        simple = suspects and attempt < _SIMPLE_ATTEMPTS
        values = [1] * split + [0] * (small.dimension - split)
        for variable in sorted(set(suspects)) if simple else range(small.dimension):
            values[variable] = rng.randint(1, 1 + attempt**2)
        if small.directed:
            values[split:] = [-value for value in values[split:]]
        else:
            # A dominant diagonal makes the matrix positive definite.
            rows = pattern_of(small.numbered, symmetric=True)
            margin = max(sum(values[x] for x in row.values() if x >= split) for row in rows)
            values[:split] = [value + margin for value in values[:split]]
        point, reading = list(map(fmpq, values)), Reading(large)
        if any(reading.failure_in(*row) for row in rows_to_read(large, concentration_at(small, point))):
            break
    return point


def separating_matrix(
    small: ColouredGraph, large: ColouredGraph, suspects: Collection[int] = ()
) -> "sympy.ImmutableMatrix":
    """Return the concentration matrix at `separating_point`."""
    from rdag_exact.parametrisations.expressions import square_matrix

    MATRIX_ROWS.check(len(small.vertices), "a separating matrix")
    return square_matrix(concentration_at(small, separating_point(small, large, suspects)))
