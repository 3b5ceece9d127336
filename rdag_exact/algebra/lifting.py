"""From vectors modulo primes to vectors of integers."""

from collections.abc import Callable, Iterator
from math import gcd, isqrt

from rdag_exact.errors.limits import Budget

from .modular import Vector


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
    """Find the common denominator by Wang's rational reconstruction, or return ``None`` if there is no small one."""
    bound, common = isqrt(modulus // 2), 1
    for residue in vector.values():
        previous, numerator, previous_factor, factor = modulus, residue * common % modulus, 0, 1
        while numerator > bound:
            quotient = previous // numerator
            previous, numerator = numerator, previous - quotient * numerator
            previous_factor, factor = factor, previous_factor - quotient * factor
        common *= abs(factor)
        if common > bound:
            return None
    half = modulus // 2
    integers = {k: (residue * common + half) % modulus - half for k, residue in sorted(vector.items())}
    divisor = gcd(*integers.values())
    return {k: entry // divisor for k, entry in integers.items() if entry}
