"""A polynomial identity that fails: the witness for a no of `equals_rcon` or `is_group`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.products import Failure, Monomial, Product, reduced
from rdag_exact.structure.wording import edge_at, entry_text, modulo, picture

_SHOWN_TERMS = 40


@dataclass(frozen=True, repr=False)
class BrokenIdentity(Displayed):
    """Two entries of a product that ought to be equal, or one that ought to be zero."""

    model: RDAG
    characteristic: int
    _failure: Failure

    @property
    @abstractmethod
    def _product(self) -> Product: ...

    @abstractmethod
    def _write(self, terms: Mapping[Monomial, int]) -> sympy.Expr: ...

    @cached_property
    def _difference(self) -> tuple[Monomial, int, int]:
        return self._product.difference(self._failure, self.characteristic)

    @property
    def where(self) -> tuple[Any, Any]:
        """Two parents that are not joined, two vertices of one colour, or two edges of one colour."""
        (i, j), other = self._failure
        if other is None:
            return self.model.vertices[i], self.model.vertices[j]
        if i == j:
            return self.model.vertices[i], self.model.vertices[other[0]]
        return edge_at(self.model, (i, j)), edge_at(self.model, other)

    @cached_property
    def identity(self) -> sympy.Eq:
        """The equation that would have to hold for all values, with its coefficients reduced in characteristic p."""
        sides = (self._write(reduced(self._product.entry(entry), self.characteristic)) for entry in self._failure)
        return sympy.Eq(*sides, evaluate=False)

    @property
    def monomial(self) -> sympy.Expr:
        """A monomial whose coefficients on the two sides differ."""
        return self._write({self._difference[0]: 1}).as_coeff_Mul()[1]

    def _failure_parts(self, matrix: str) -> list[Part]:
        first, second = (entry_text(self.model, matrix, entry) for entry in self._failure)
        # An entry that ought to be zero is not, because of the vertices that its sum runs over.
        (i, j), other = self._failure
        through = [] if other else [k for k in self._product.left[i] if j in self._product.right[k]]
        parts: list[Part] = [
            picture(self.model, self._failure, through),
            f"The identity {first} = {second} fails{modulo(self.characteristic)}.",
        ]
        if sum(len(self._product.entry(entry)) for entry in self._failure) <= _SHOWN_TERMS:
            sides = zip(self._failure, (first, second), self.identity.args, strict=True)
            parts += [Formula(name, side) for entry, name, side in sides if entry]
        return [*parts, Formula("failing monomial", self.monomial)]
