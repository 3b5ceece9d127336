"""Integers and fractions from their residues, one prime at a time, so that Ctrl-C need not wait."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import gcd, prod
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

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


def combined(images: Mapping[int, list[int]]) -> tuple[list[fmpz], fmpz]:
    """Return the integers nearest to 0 with these residues modulo each prime, and the product of the primes."""
    modulus = fmpz(prod(map(fmpz, images)))

    def summed(primes: list[int]) -> tuple[fmpz_mat, fmpz]:
        if len(primes) == 1:
            (prime,) = primes
            return fmpz_mat([images[prime]]) * pow(int(modulus // prime % prime), -1, prime), fmpz(prime)
        (left, first), (right, second) = summed(primes[::2]), summed(primes[1::2])
        return left * second + right * first, first * second

    half = modulus // 2
    return [(x + half) % modulus - half for x in summed(list(images))[0].entries()], modulus


class DefiniteSystem:
    """Dixon's method for a positive definite matrix that is invertible modulo ``prime``. FLINT's is one long call."""

    def __init__(self, matrix: fmpz_mat, prime: int) -> None:
        self._matrix, self._prime, self._inverse = matrix, prime, nmod_mat(matrix, prime).inv()
        # The determinant is at most the product of the diagonal.
        self._bits = sum(matrix[k, k].bit_length() for k in range(matrix.nrows()))

    def solve(self, right: fmpz_mat) -> fmpq_mat:
        """Return the solution, confirmed over the integers."""
        longest = max(x.bit_length() for x in right.entries()) + right.nrows().bit_length()
        enough = 2 * (self._bits + longest) // (self._prime.bit_length() - 1) + 1
        (digits, rest), count = self._digits(right, 1), 1
        while True:
            modulus = fmpz(self._prime) ** count
            if found := reconstructed(digits.entries(), modulus):
                numerators, denominator = fmpz_mat(right.nrows(), right.ncols(), found[0]), found[1]
                if self._matrix * numerators == right * denominator:
                    return fmpq_mat([[fmpq(x, denominator) for x in row] for row in numerators.tolist()])
            more, rest = self._digits(rest, steps := max(min(count, enough - count), 1))
            digits, count = digits + more * modulus, count + steps

    def _digits(self, right: fmpz_mat, count: int) -> tuple[fmpz_mat, fmpz_mat]:
        """Return the solution modulo a power of the prime, and the right side for the digits after those."""
        if count == 1:
            image = self._inverse * nmod_mat(right, self._prime)
            digit = fmpz_mat(right.nrows(), right.ncols(), list(map(int, image.entries())))
            return digit, (right - self._matrix * digit) / self._prime
        low, right = self._digits(right, count // 2)
        high, right = self._digits(right, count - count // 2)
        return low + high * fmpz(self._prime) ** (count // 2), right
