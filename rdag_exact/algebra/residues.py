"""Integers of a known size from their residues, one prime at a time, so that Ctrl-C need not wait."""

from collections.abc import Callable

from flint import fmpz, fmpz_mat

from .univariate import word_primes


def from_residues(residues: Callable[[int], list[int]], bound: fmpz) -> list[fmpz]:
    """Return the integers of size at most ``bound`` with these residues. An empty list passes over a prime."""
    modulus, primes, images = fmpz(1), [], []
    for prime in word_primes():
        if image := residues(prime):
            primes.append(prime)
            images.append(fmpz_mat(1, len(image), image))
            if (modulus := modulus * prime).bit_length() > bound.bit_length() + 1:
                break

    def combined(low: int, high: int) -> tuple[fmpz_mat, fmpz]:
        if high - low == 1:
            prime = primes[low]
            return images[low] * pow(int(modulus // prime % prime), -1, prime), fmpz(prime)
        (left, first), (right, second) = combined(low, (low + high) // 2), combined((low + high) // 2, high)
        return left * second + right * first, first * second

    return [(x + bound) % modulus - bound for x in combined(0, len(primes))[0].entries()]
