"""Solve well-conditioned normal equations exactly, by iterative refinement in floats.

Floats only guess the solution, which integers then confirm. docs/mathematics/estimation.md has the method.
"""

from collections.abc import Sequence
from math import gcd, lcm, log2

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, nmod_mat

from .decimals import Array
from .integer_matrices import PRIME
from .lifting import reconstructed

# A sum of this many products of three-byte digits stays below 2⁵³, as their signs vary.
_MOST_WIDE_TERMS = 3_000
# How many places of the remainder are read for a digit of the quotient.
_LOOKAHEAD = 4


def refined_projection(gram: Sequence[Sequence[int]]) -> tuple[list[fmpq], fmpq] | None:
    """Project the last vector onto the others, from their Gram matrix. Return the weights and the squared distance.

    ``None`` if the others are dependent, or too nearly so for floats.
    """
    if (guess := _approximation(gram)) is None:
        return None
    (point, bits), matrix, size = guess, fmpz_mat(gram), len(gram) - 1
    # The error of the minimum is the square of the point's, so half the usual digits show the denominator.
    unit = fmpz(1) << bits
    column = fmpz_mat(size + 1, 1, [*point, -unit])
    minimum = (column.transpose() * (matrix * column))[0, 0]
    denominator = abs(fmpz_mat([[minimum, 1], [unit**2, 0]]).lll()[0, 1])
    # The bits to spare show the factors of the denominator that cancel in the minimum.
    spare = max(bits - denominator.bit_length(), 0) // 2
    point, modulus = [x * denominator >> bits - spare for x in point], 1 << spare
    if (found := reconstructed([int(x & modulus - 1) for x in point], modulus)) is None:
        return None
    errors, factor = found
    numerators = [x * factor - error >> spare for x, error in zip(point, errors, strict=True)]
    denominator *= factor
    *scores, last = (matrix * fmpz_mat(size + 1, 1, [*numerators, -denominator])).entries()
    residues = nmod_mat(matrix, PRIME)
    # With the last vector replaced by a new direction, the rank is full only if the others are independent.
    for k in range(size + 1):
        residues[size, k] = int(k == size)
    if any(scores) or not denominator or residues.rank() <= size:
        return None
    return [fmpq(x, denominator) for x in numerators], fmpq(-last, denominator)


def _approximation(gram: Sequence[Sequence[int]]) -> tuple[list[fmpz], int] | None:
    """Return about 2^bits times the solution, and bits, which exceeds the length of its denominator."""
    size, lengths = len(gram) - 1, [(row[k].bit_length() + 1) // 2 for k, row in enumerate(gram)]
    width = 24 if size * (max(lengths) // 12 + 1) <= _MOST_WIDE_TERMS else 16
    depth = 2 * max(lengths) // width + 1
    # Scaled by these powers of two, each diagonal entry nearly fills its first digit.
    shifts = [width * depth // 2 - 1 - length for length in lengths]
    lower = [int(row[j]) << shifts[i] + shifts[j] for i, row in enumerate(gram) for j in range(i + 1)]
    digits, (rows, columns) = np.empty((depth, size + 1, size + 1)), np.tril_indices(size + 1)
    digits[:, rows, columns] = digits[:, columns, rows] = _digits(lower, width, depth)
    weights = 2.0 ** (-width * np.arange(_LOOKAHEAD))
    rough = np.tensordot(weights[:depth], digits[:_LOOKAHEAD, :size, :size], 1)
    try:
        pivots, inverse = np.linalg.cholesky(rough).diagonal(), np.linalg.inv(rough)
    except np.linalg.LinAlgError:
        return None
    # The digits are rounded by about 1/32, which the inverse must not magnify past 1/2.
    if not 0 < inverse.trace() < 16:
        return None
    determinant = 2 * (np.log2(pivots).sum() - sum(shifts[:size])) + width * (depth - 1) * size
    # Short columns beside long ones have powers of ten in common, which mostly cancel in the solution.
    contents = [gcd(*row[:size]) for row in gram[:size]]
    determinant -= sum(map(log2, contents)) - log2(lcm(*contents))
    steps = int(determinant + width * depth) // (2 * width) * 2 + 8
    with np.errstate(all="ignore"):
        quotient = _divided(digits[:, :size], inverse, weights, steps)
    if not abs(quotient).max() < 2.0 ** (2 * width - 1):
        return None
    point = [x << shift for x, shift in zip(_numbers(quotient, width), shifts[:size], strict=True)]
    return point, width * (steps - 1) + shifts[size]


def _divided(digits: Array, inverse: Array, weights: Array, steps: int) -> Array:
    """Divide the last column by the others, as in long division but without carries. Each step gives a digit."""
    depth, size, _ = digits.shape
    divisor, base = digits[:, :, :size].reshape(-1, size), 1 / weights[1]
    rest, quotient = np.zeros((steps + depth + _LOOKAHEAD, size)), np.empty((steps, size))
    rest[:depth], flat = digits[:, :, size], rest.reshape(-1)
    for k, digit in enumerate(quotient):
        np.rint(inverse.dot(weights.dot(rest[k : k + _LOOKAHEAD])), digit)
        flat[k * size : (k + depth) * size] -= divisor.dot(digit)
        rest[k + 1] += base * rest[k]
    return quotient


def _digits(numbers: list[int], width: int, depth: int) -> Array:
    """Return signed digits of ``width`` bits: a row for each place, the highest first."""
    half, length = 1 << width - 1, width // 8
    offset = int.from_bytes(half.to_bytes(length) * depth)
    packed = np.frombuffer(b"".join([(x + offset).to_bytes(length * depth) for x in numbers]), np.uint8)
    return np.asarray((packed.reshape(-1, length) @ 256.0 ** np.arange(length)[::-1] - half).reshape(-1, depth).T)


def _numbers(digits: Array, width: int) -> list[fmpz]:
    """Undo `_digits`, for an even number of places. A digit may spill into the next place, but no further."""
    half, length = 1 << 2 * width - 1, width // 4
    fields = (digits.T + half).astype(">u8", order="C")[:, :, None].view(np.uint8)[:, :, -length:]
    offset = int.from_bytes(half.to_bytes(length) * (len(digits) // 2))
    pairs = ([int.from_bytes(own[k::2].tobytes()) - offset for k in (0, 1)] for own in fields)
    return [fmpz((high << width) + low) for high, low in pairs]
