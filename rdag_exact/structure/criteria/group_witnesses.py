"""The witnesses of `is_group`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part, Report, Table
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.expressions import Converter, sparse_matrix
from rdag_exact.parametrisations.matrices import coloured_matrix
from rdag_exact.parametrisations.names import colour_symbols, in_order, prefixed_symbols
from rdag_exact.parametrisations.products import Monomial, Product, group_product, pattern_of, reduced
from rdag_exact.structure.wording import SHOWN_ROWS, colour_of, in_characteristic, picture

from .counterexamples import BrokenIdentity
from .local_graphs import LocalGraph, butterfly_graph


@dataclass(frozen=True, repr=False)
class MultiplicationTable(Displayed):
    """How the colours multiply. A colour stands for the matrix with 1 at its entries of A(G,c) and 0 elsewhere."""

    model: RDAG
    characteristic: int

    @cached_property
    def _constants(self) -> dict[tuple[int, int], dict[int, int]]:
        graph, product, shift = self.model.numbered, group_product(self.model.numbered), self.model.dimension
        entries = {x: (i, j) for i, row in enumerate(pattern_of(graph, symmetric=False)) for j, x in row.items()}
        constants: dict[tuple[int, int], dict[int, int]] = {}
        for variable in range(shift):
            for (left, right), count in reduced(product.entry(entries[variable]), self.characteristic).items():
                constants.setdefault((left, right - shift), {})[variable] = count
        return dict(sorted(constants.items()))

    @cached_property
    def products(self) -> dict[tuple[Colour, Colour], dict[Colour, int]]:
        """``{(s, t): {u: n}}`` for edge colours with a nonzero product: s times t is the sum of n times u."""
        model = self.model
        return {
            (colour_of(model, s), colour_of(model, t)): {colour_of(model, u): count for u, count in total.items()}
            for (s, t), total in self._constants.items()
            if min(s, t) >= len(model.vertex_colour_keys)
        }

    @property
    def symbols(self) -> list[sympy.Symbol]:
        """The colours of the rows and columns of ``matrix``, as the symbols d and a of `parametrisation`."""
        return in_order(colour_symbols(self.model, "cholesky"))

    @cached_property
    def matrix(self) -> sympy.ImmutableMatrix:
        """The colour of the row times the colour of the column."""
        write = Converter(self.symbols).of_terms
        entries = {pair: write({(u,): n for u, n in total.items()}) for pair, total in self._constants.items()}
        return sparse_matrix(self.model.dimension, self.model.dimension, entries)

    def report(self) -> Report:
        """Describe the table as plain data."""
        parts: list[Part] = [picture(self.model)]
        if self.model.dimension <= SHOWN_ROWS:
            names = [symbol.name for symbol in self.symbols]
            rows = [(name, *row) for name, row in zip(names, self.matrix.tolist(), strict=True)]
            parts.append(Table(("", *names), rows, "Row times column, where a colour stands for its 0/1 matrix"))
        else:
            parts.append("The witness has the multiplication table of the colours.")
        return Report(f"The multiplication table{in_characteristic(self.characteristic)}", "exact", parts)


class GroupCounterexample(BrokenIdentity):
    """Why A(G,c) is not a group: ``g`` and ``h`` lie in it, and their ``product`` does not. Modulo p they are ``None``.

    The ``identity`` is between entries of gh, where g has the entries d and a, and h has e and b.
    """

    @cached_property
    def _product(self) -> Product:
        return group_product(self.model.numbered)

    @cached_property
    def _converter(self) -> Converter:
        first, second = colour_symbols(self.model, "cholesky"), prefixed_symbols(self.model, "e", "b")
        return Converter(in_order(first) + in_order(second))

    def _write(self, terms: Mapping[Monomial, int]) -> sympy.Expr:
        return self._converter.of_terms(terms)

    @property
    def condition(self) -> str:
        """``"a"`` or ``"b"`` of Proposition B.2, or ``"compatibility"``."""
        return "compatibility" if self.model.numbered.clash else "b" if self._failure.other else "a"

    @property
    def where(self) -> tuple[object, object]:
        """The missing edge, as (parent, child), or two edges of one colour."""
        first, second = super().where
        return (first, second) if self._failure.other else (second, first)

    @property
    def graphs(self) -> tuple[LocalGraph, ...]:
        """The butterfly graphs at the place of the failure."""
        label = self.model.vertices
        return tuple(butterfly_graph(self.model, label[entry[1]], label[entry[0]]) for entry in self._failure if entry)

    def _factor(self, variable: int) -> sympy.ImmutableMatrix | None:
        """Return I + E for one colour E. In (I + E)(I + F), all but EF lies in the span of the colours."""
        split = len(self.model.vertex_colour_keys)
        values = [sympy.Integer((x < split) + (x == variable)) for x in range(self.model.dimension)]
        return None if self.characteristic else coloured_matrix(self.model.numbered, values)

    @cached_property
    def g(self) -> sympy.ImmutableMatrix | None:
        """The left factor."""
        return self._factor(self._difference[0][0])

    @cached_property
    def h(self) -> sympy.ImmutableMatrix | None:
        """The right factor."""
        return self._factor(self._difference[0][1] - self.model.dimension)

    @cached_property
    def product(self) -> sympy.ImmutableMatrix | None:
        """The product gh."""
        return None if self.g is None else self.g * self.h

    def report(self) -> Report:
        """Describe the witness as plain data."""
        parts = self._failure_parts("gh")
        parts.append("Here g has the entries d and a, and h has e and b.")
        if not self.characteristic and len(self.model.vertices) <= SHOWN_ROWS:
            parts += ["For example, this product is outside A(G,c):", Formula("g", self.g), Formula("h", self.h)]
            parts.append(Formula("gh", self.product))
        return Report(f"A product that leaves A(G,c){in_characteristic(self.characteristic)}", "exact", parts)
