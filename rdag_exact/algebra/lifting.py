"""Integers and fractions from their residues, one prime at a time, so that Ctrl-C need not wait."""

from collections.abc import Callable, Iterator, Sequence
from math import gcd
from typing import Any

from flint import fmpz, fmpz_mat

from rdag_exact.errors.limits import Budget

from .modular import Vector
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


def lift(
    solve: Callable[[int], list[Vector]], holds: Callable[[list[Vector]], bool], primes: Iterator[int], budget: Budget
) -> list[Vector]:
    """Return the rational vectors, scaled to integers, whose images ``solve`` finds modulo a prime.

    Primes are added until ``holds`` confirms the vectors over the integers. ``solve`` must return one canonical
    basis, whose vectors end in a 1.
    """
    residues: list[Vector] = []
    modulus = 1
    while True:
        prime = next(primes)
        images = solve(prime)
        if list(map(max, images)) != list(map(max, residues)) or modulus % prime == 0:
            # Either this prime or all before it were unlucky. Starting again is right in both cases.
            residues, modulus = images, prime
        else:
            inverse = pow(modulus, -1, prime)
            for old, new in zip(residues, images, strict=True):
                for k in old.keys() | new.keys():
                    old[k] = old.get(k, 0) + modulus * ((new.get(k, 0) - old.get(k, 0)) * inverse % prime)
            modulus *= prime
        budget.spend(1 + sum(map(len, residues)) * modulus.bit_length() // 16)
        candidates = []
        for vector in residues:
            if (candidate := _integer_multiple(vector, modulus)) is None:
                break
            candidates.append(candidate)
        else:
            if holds(candidates):
                return candidates


def _integer_multiple(vector: Vector, modulus: int) -> Vector | None:
    if (found := reconstructed(list(vector.values()), modulus)) is None:
        return None
    divisor = gcd(*found[0])
    return {k: entry // divisor for k, entry in sorted(zip(vector, found[0], strict=True)) if entry}


def reconstructed(residues: Sequence[Any], modulus: Any) -> tuple[list[Any], Any] | None:
    """Return short numerators and one short denominator with these residues, if there are any (Wang's method)."""
    bound, common = type(modulus)(fmpz(modulus // 2).isqrt()), 1
    for residue in residues:
        previous, numerator, previous_factor, factor = modulus, residue * common % modulus, 0, 1
        while numerator > bound:
            quotient, remainder = divmod(previous, numerator)
            previous, numerator, previous_factor, factor = (
                numerator,
                remainder,
                factor,
                previous_factor - quotient * factor,
            )
        if (common := common * abs(factor)) > bound:
            return None
    half = modulus // 2
    return [(residue * common + half) % modulus - half for residue in residues], common
