"""The fraction-free LDLᵀ decomposition of a large symmetric integer matrix, by floats modulo many small primes."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from math import isqrt, prod

import numpy as np
from flint import fmpz

from rdag_exact.errors.limits import EXACT_BITS

from .decimals import Array

_PRIMES_AT_ONCE = 16
_ROWS_AT_ONCE = 6
# Combining residues takes memory as the square of this, and is exact in floats for up to 2¹⁵ primes.
_MOST_PRIMES = 4_000


def leading_cofactors(matrix: Sequence[Sequence[int]]) -> list[list[fmpz]] | None:
    """Return the last row of the adjugate of each leading submatrix, followed by its determinant.

    ``None`` if one of those determinants seems to be zero, or if the residues would not fit in memory.
    """
    size = len(matrix)
    # A sum of `size` products of residues is exact in floats.
    top = min(isqrt(2**52 // size), 2**22)
    # By Hadamard's bound, these many primes above top/2 exceed twice any minor of the first rows.
    lengths = accumulate(sum(x * x for x in row).bit_length() // 2 + 1 for row in matrix)
    counts = [(bits + 1) // (top.bit_length() - 2) + 1 for bits in lengths]
    if counts[-1] > _MOST_PRIMES or 16 * size**2 * counts[-1] > EXACT_BITS.most:
        return None
    entries = np.array(matrix, object)
    if abs(entries).max() < 2**63:
        entries = entries.astype(np.int64)
    candidates = (k for k in range(top, top // 2, -1) if fmpz(k).is_prime())
    primes: list[int] = []
    residues: list[list[Array]] = [[] for _ in matrix]
    while len(primes) < counts[-1]:
        batch = np.array(list(islice(candidates, _PRIMES_AT_ONCE)), np.int64)
        moduli = batch[:, None, None]
        rows, pivots = _inverse_factor((entries % moduli).astype(float), moduli.astype(float))
        if not (usable := pivots.all(axis=(1, 2))).any():
            return None
        minor = np.ones((len(batch), 1))
        for k, own in enumerate(residues):
            cofactors = _reduced(np.hstack([rows[:, k, : k + 1], pivots[:, k, :1]]) * minor, moduli[:, 0])
            own.append(cofactors[usable].astype(np.int32))
            minor = cofactors[:, -1:]
        primes += batch[usable].tolist()
    # Rows that need about as many primes share the work of combining them.
    found: list[list[fmpz]] = []
    for start in range(0, size, _ROWS_AT_ONCE):
        count, some = counts[min(start + _ROWS_AT_ONCE, size) - 1], residues[start : start + _ROWS_AT_ONCE]
        numbers = _combined(np.hstack([np.vstack(own)[:count] for own in some]), primes[:count])
        found += [list(islice(numbers, k + 2)) for k in range(start, start + len(some))]
    return found


def _reduced(values: Array, moduli: Array) -> Array:
    """Return residues of about half the modulus in size at most."""
    multiples: Array = values * (1 / moduli)
    np.rint(multiples, multiples)
    multiples *= moduli
    return np.asarray(np.subtract(values, multiples, multiples))


def _inverse_factor(matrices: Array, moduli: Array) -> tuple[Array, Array]:
    """Return, for each matrix G with its prime, the unit lower triangular R with RGRᵀ diagonal.

    With it comes a row for each entry of that diagonal: the entry and its reciprocal.
    """
    if (size := matrices.shape[1]) == 1:
        pairs = zip(matrices.ravel().astype(int).tolist(), moduli.ravel().astype(int).tolist(), strict=True)
        return np.ones_like(matrices), np.array([[[x, x and pow(x, -1, prime)]] for x, prime in pairs], float)
    half = size // 2
    upper, first = _inverse_factor(matrices[:, :half, :half], moduli)
    across = _reduced(upper @ matrices[:, :half, half:], moduli)
    slopes = _reduced(across * first[:, :, 1:], moduli).swapaxes(1, 2)
    lower, second = _inverse_factor(_reduced(matrices[:, half:, half:] - slopes @ across, moduli), moduli)
    rows = np.zeros_like(matrices)
    rows[:, :half, :half], rows[:, half:, half:] = upper, lower
    rows[:, half:, :half] = -_reduced(lower @ _reduced(slopes @ upper, moduli), moduli)
    return rows, np.concatenate([first, second], axis=1)


def _combined(residues: Array, primes: list[int]) -> Iterator[fmpz]:
    """Yield the least integer with each column of residues, by the Chinese remainder theorem."""
    modulus = prod(primes)
    others = [modulus // prime for prime in primes]
    factors = np.array([[pow(x % prime, -1, prime)] for x, prime in zip(others, primes, strict=True)])
    weights = (residues * factors % np.array(primes)[:, None]).astype(float)
    # BLAS forms the weighted sum digit by digit, in base 2¹⁶. Sums that are four digits apart do not overlap.
    length = 2 * (modulus.bit_length() // 16 + 1)
    digits = np.array([np.frombuffer(x.to_bytes(length, "little"), "<u2") for x in others], float)
    whole, half = fmpz(modulus), modulus // 2
    for sums in (weights.T @ digits).astype("<u8"):
        total = sum(int.from_bytes(sums[k::4].tobytes(), "little") << 16 * k for k in range(4))
        yield fmpz(total + half) % whole - half
