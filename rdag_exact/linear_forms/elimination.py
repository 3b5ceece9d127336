"""Kernel vectors of any degree, by sparse fraction-free elimination on polynomials."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

from flint import fmpz_mod_mpoly_ctx, fmpz_mpoly_ctx, nmod_mpoly_ctx

from rdag_exact.algebra.sparse_rows import cleared, term_count
from rdag_exact.errors.limits import Budget

# A row or a column of the expanded matrix, as (position along it, variable) for each term.
Line: TypeAlias = list[tuple[int, int]]
# A vector of polynomials, as {(line, sorted variables of a monomial): coefficient}.
PolynomialVector: TypeAlias = dict[tuple[int, tuple[int, ...]], int]
# A line under elimination. The key ~k holds the multiple of line k that has gone into it.
_Row: TypeAlias = dict[int, Any]


def eliminate(lines: dict[int, Line], characteristic: int, budget: Budget) -> Iterator[PolynomialVector]:
    """Yield independent combinations of the lines that are zero."""
    variables = sorted({variable for line in lines.values() for _, variable in line})
    # FLINT stores every exponent of every term, so a term costs more with many variables.
    term_cost = 1 + len(variables) // 32
    budget.spend(sum(map(len, lines.values())) * term_cost)
    ring = _ring(len(variables), characteristic)
    generator = dict(zip(variables, ring.gens(), strict=True))
    rows: list[_Row] = []
    for number, line in lines.items():
        rows.append({~number: ring.constant(1)})
        for position, variable in line:
            rows[-1][position] = rows[-1].get(position, 0) + generator[variable]

    def pay(terms: int) -> None:
        budget.spend(term_cost * terms + 50)

    while rows:
        for row in rows:
            if max(row) < 0:
                budget.spend(term_count(row) * len(variables) * 4)
                yield _terms(row, variables)
        rows = [row for row in rows if max(row) >= 0]
        if rows:
            budget.spend(2 * sum(map(len, rows)))
            pivot_row, position = _pivot(rows)
            others = (row for row in rows if row is not pivot_row)
            rows = [cleared(row, pivot_row, position, pay) if position in row else row for row in others]


def _ring(size: int, characteristic: int) -> Any:
    if not characteristic:
        return fmpz_mpoly_ctx.get(("y", size))
    return (nmod_mpoly_ctx if characteristic < 2**64 else fmpz_mod_mpoly_ctx).get(("y", size), modulus=characteristic)


def _pivot(rows: list[_Row]) -> tuple[_Row, int]:
    """Choose as Markowitz does: the entry whose elimination creates the fewest terms."""
    occurrences = Counter(position for row in rows for position in row)
    sizes = map(term_count, rows)
    *_, k, position = min(
        ((occurrences[position] - 1) * size, len(entry), k, position)
        for k, (row, size) in enumerate(zip(rows, sizes, strict=True))
        for position, entry in row.items()
        if position >= 0
    )
    return rows[k], position


def _terms(row: _Row, variables: list[int]) -> PolynomialVector:
    return {
        (~key, tuple(v for v, power in zip(variables, powers, strict=True) for _ in range(power))): int(coefficient)
        for key, polynomial in row.items()
        for powers, coefficient in polynomial.terms()
    }
