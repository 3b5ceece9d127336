"""Gaussian elimination on sparse rows of FLINT polynomials, within a budget."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple, TypeAlias

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from rdag_exact.algebra.sparse_rows import cleared
from rdag_exact.errors.limits import ELIMINATION_TERMS, ELIMINATION_WORK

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


def words(variables: int) -> int:
    """Return the machine words in the exponents of one term, by which its cost grows."""
    return 1 + variables // 8


def lowest_terms(numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """Return a quotient without common factors, and with a positive leading coefficient below."""
    common = numerator.gcd(denominator) * (-1 if denominator.leading_coefficient() < 0 else 1)
    return numerator / common, denominator / common


class Budget:
    """Counts work before it is done, so that a product too large for memory is never formed."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, terms: int, variables: int) -> None:
        """Account for one step, or raise `LimitError`."""
        ELIMINATION_TERMS.check(terms * words(variables))
        self._spent += terms * words(variables)
        ELIMINATION_WORK.check(self._spent)


class Elimination:
    """Some rows of a symmetric matrix whose principal minors are not zero, in a ring of just their variables.

    Rows are kept free of denominators and common factors, so each is known only up to a scalar. A row can carry its
    scalar along in a column that no other row has.
    """

    def __init__(self, rows: dict[int, dict[int, Terms]], budget: Budget) -> None:
        monomials = [monomial for row in rows.values() for terms in row.values() for monomial in terms]
        self._variables = sorted({variable for monomial in monomials for variable in monomial})
        self._budget = budget
        budget.spend(8 * len(monomials), len(self._variables))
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
        pay = partial(self._budget.spend, variables=len(self._variables))
        for target in targets:
            self.rows[target] = cleared(self.rows[target], self.rows[pivot], pivot, pay)

    def ratio(self, numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> Ratio:
        """Return a quotient of two entries."""
        return Ratio(*map(self._terms, lowest_terms(numerator, denominator)))

    def _terms(self, polynomial: fmpz_mpoly) -> tuple[tuple[Powers, int], ...]:
        # Leaving FLINT costs about as much as a hundred products of terms.
        self._budget.spend(100 * len(polynomial), len(self._variables))
        return tuple(
            (tuple(compress(zip(self._variables, map(int, exponents), strict=True), exponents)), int(coefficient))
            for exponents, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True)
        )
