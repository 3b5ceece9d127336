"""Minors and Gaussian elimination on sparse rows of FLINT polynomials, within a budget."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import compress, count
from operator import getitem
from typing import NamedTuple, TypeAlias

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from rdag_exact.algebra.sparse_rows import cleared
from rdag_exact.errors.limits import EXACT_BITS, Budget

from .products import Terms

# A product of distinct variables, each with its exponent.
Powers: TypeAlias = tuple[tuple[int, int], ...]
Row: TypeAlias = dict[int, fmpz_mpoly]

_ONE = (((), 1),)


class Ratio(NamedTuple):
    """A rational function in lowest terms, written so that equal functions are ``==`` whichever ring they came from."""

    numerator: tuple[tuple[Powers, int], ...]
    denominator: tuple[tuple[Powers, int], ...]


ZERO = Ratio((), _ONE)


def variable_ratio(variable: int) -> Ratio:
    """Return one variable as a rational function."""
    return Ratio(((((variable, 1),), 1),), _ONE)


def ring(variables: int) -> fmpz_mpoly_ctx:
    """Return the integer polynomials in a number of variables."""
    return fmpz_mpoly_ctx.get(("x", variables), "lex")


def terms_of(polynomial: fmpz_mpoly, variables: Sequence[int] | None = None) -> tuple[tuple[Powers, int], ...]:
    """Return each term as its powers and its coefficient. The k-th generator is the k-th of ``variables``, or k."""
    # The terms share these pairs, which saves time and most of the memory.
    powers = [
        [(k, e) for e in range(top + 1)] for k, top in zip(variables or count(), polynomial.degrees(), strict=False)
    ]
    return tuple(
        (tuple(map(getitem, compress(powers, exponents), filter(None, exponents))), int(coefficient))
        for exponents, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True)
    )


def lowest_terms(numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """Return a quotient without common factors, and with a positive leading coefficient below."""
    common = numerator.gcd(denominator) * (-1 if denominator.leading_coefficient() < 0 else 1)
    return numerator / common, denominator / common


def pay(budget: Budget, terms: int, variables: int) -> None:
    """Pay for products of terms before they are formed, so that a polynomial too large for memory never is."""
    # The exponents of a term take a word for each eight variables.
    words = terms * (1 + variables // 8)
    EXACT_BITS.check(200 * words, "a product of polynomials")
    budget.spend(words // 10)


def minors_of(
    rows: Sequence[Mapping[int, fmpz_mpoly]], one: fmpz_mpoly, formed: Callable[[fmpz_mpoly], None] | None = None
) -> Callable[[tuple[int, ...], tuple[int, ...]], fmpz_mpoly]:
    """Return the function from rows and columns to the minor, by Laplace expansion. ``formed`` sees each new one."""

    @cache
    def minor(down: tuple[int, ...], across: tuple[int, ...]) -> fmpz_mpoly:
        total = one * int(not down)
        for k, j in enumerate(across):
            if j in rows[down[0]]:
                total += (-1) ** k * rows[down[0]][j] * minor(down[1:], across[:k] + across[k + 1 :])
        if formed:
            formed(total)
        return total

    return minor


class Elimination:
    """Some rows of a symmetric matrix whose principal minors are not zero, in a ring of just their variables.

    Rows are kept free of denominators and common factors, so each is known only up to a scalar. A row can carry its
    scalar along in a column that no other row has.
    """

    def __init__(self, rows: dict[int, dict[int, Terms]], budget: Budget) -> None:
        monomials = [monomial for row in rows.values() for terms in row.values() for monomial in terms]
        self._variables = sorted({variable for monomial in monomials for variable in monomial})
        self._pay = partial(pay, budget, variables=len(self._variables))
        self._pay(8 * len(monomials))
        place = {variable: k for k, variable in enumerate(self._variables)}
        self._ring = ring(len(place))

        def exponents(monomial: Sequence[int]) -> tuple[int, ...]:
            vector = [0] * len(place)
            for variable in monomial:
                vector[place[variable]] += 1
            return tuple(vector)

        self.rows: dict[int, Row] = {
            i: {j: self._ring.from_dict({exponents(m): c for m, c in terms.items()}) for j, terms in row.items()}
            for i, row in rows.items()
        }

    def clear(self, pivot: int, targets: Iterable[int]) -> None:
        """Make the column ``pivot`` zero in the rows ``targets``, using the row ``pivot``."""
        for target in targets:
            self.rows[target] = cleared(self.rows[target], self.rows[pivot], pivot, self._pay)

    def ratio(self, numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> Ratio:
        """Return a quotient of two entries."""
        return Ratio(*map(self._terms, lowest_terms(numerator, denominator)))

    def _terms(self, polynomial: fmpz_mpoly) -> tuple[tuple[Powers, int], ...]:
        # Leaving FLINT costs about as much as a hundred products of terms.
        self._pay(100 * len(polynomial))
        return terms_of(polynomial, self._variables)
