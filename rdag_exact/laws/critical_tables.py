"""Tables of critical values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any, Protocol

import sympy
from flint import arb, fmpq

from rdag_exact.algebra.accuracy import Recomputed, bits_for
from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.algebra.quantiles import chi_squared_tail, upper_quantile
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import decimal_value, short_text
from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.models.symmetries import listed

from .sympy_values import exact, means_text


class _Law(Protocol):
    """What a table needs of a `BoxLaw`."""

    @property
    def df(self) -> int: ...
    @property
    def estimated_means(self) -> int: ...
    def at(self, n: int) -> "_Law": ...
    def critical_value(self, level: Any, digits: int) -> arb: ...


@dataclass(frozen=True, eq=False, repr=False)
class CriticalValues(Recomputed, Displayed):
    """Critical values of one test. ``table[n, level]`` is the ball for one of them."""

    law: _Law
    sizes: tuple[int, ...]
    levels: tuple[sympy.Rational, ...]
    digits: int

    @cached_property
    def rows(self) -> dict[int, tuple[arb, ...]]:
        """``{n: a ball for each level}``."""
        laws = {n: self.law.at(n) for n in self.sizes}
        return {n: tuple(law.critical_value(level, self.digits) for level in self.levels) for n, law in laws.items()}

    @cached_property
    def asymptotic(self) -> tuple[arb, ...]:
        """The critical values of the χ² law, which those of the test approach as n grows."""
        bits = bits_for(self.digits)
        return tuple(chi_squared_critical_value(self.law.df, to_fmpq(level), bits) for level in self.levels)

    def __getitem__(self, key: tuple[int, Any]) -> arb:
        if not isinstance(key, tuple) or len(key) != 2:
            raise ArgumentError(f"a critical value is table[n, level], not table[{brief(key)}]; table.rows has all")
        n, level = key[0], to_sympy(checked_level("level", key[1]))
        if n not in self.sizes or level not in self.levels:
            raise KeyError(key)
        return self.rows[n][self.levels.index(level)]

    def _identity(self) -> tuple[Any, ...]:
        return tuple(map(self.law.at, self.sizes)), self.levels, self.digits

    def report(self) -> Report:
        """Describe the table as plain data."""
        header = ["n", *(f"level {_level_text(level)}" for level in self.levels)]
        rows: list[list[Any]] = [[n, *row] for n, row in self.rows.items()]
        caption = f"With {means_text(self.law.estimated_means)}. The last row is the χ² law with df = {self.law.df:,}."
        table = Table(header, [*rows, ["∞", *self.asymptotic]], caption)
        return Report("Critical values of −2 log Q", "exact, as rigorous balls", [table])


def _level_text(level: sympy.Rational) -> str:
    decimal = decimal_value(level)
    return decimal[1] if decimal and decimal[0] == "=" else short_text(level)


def checked_level(name: str, value: Any) -> fmpq:
    """Return a probability strictly between 0 and 1."""
    level = to_fmpq(exact(name, value))
    if not 0 < level < 1:
        raise ArgumentError(f"{name} must lie strictly between 0 and 1, not {brief(value)}")
    return level


def one_or_more(name: str, values: Any) -> tuple[Any, ...]:
    """Return the members of a list, or a single value as the only one."""
    return listed(name, values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)


def chi_squared_critical_value(df: int, level: fmpq, bits: int) -> arb:
    """Return the point at which the χ² law has this upper tail."""
    if not df:
        return arb(0)
    return upper_quantile(
        lambda w, *how: chi_squared_tail(df, lambda: w, *how), level, arb(df), arb(sqrt(2 * df)), bits
    )
