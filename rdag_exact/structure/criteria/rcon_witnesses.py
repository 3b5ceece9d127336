"""The witnesses of `equals_rcon`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part, Report
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.matrices import ConcentrationWriter
from rdag_exact.parametrisations.names import colour_symbols, in_order
from rdag_exact.parametrisations.products import Monomial, Product, Terms, concentration_product, pattern_of, reduced
from rdag_exact.structure.containment.parameter_maps import parameter_map
from rdag_exact.structure.containment.separation import separating_matrix
from rdag_exact.structure.wording import SHOWN_ROWS, in_characteristic, picture

from .counterexamples import BrokenIdentity
from .local_graphs import LocalGraph, edge_graph, vertex_graph


@dataclass(frozen=True, repr=False)
class RconIdentities(Displayed):
    """Why an RDAG model equals its RCON model. The symbols are those of `colour_symbols`."""

    model: RDAG
    characteristic: int

    @cached_property
    def _entries(self) -> dict[int, Terms]:
        """One entry of Ψ for each colour: children before parents, and each vertex colour before its edges."""
        graph, entries = self.model.numbered, {}
        product, pattern = concentration_product(graph, directed=True), pattern_of(graph, symmetric=False)
        for i in reversed(graph.order):
            for j, variable in pattern[i].items():
                if variable not in entries:
                    entries[variable] = reduced(product.entry((i, j)), self.characteristic)
        return entries

    @cached_property
    def _rcon_symbols(self) -> list[sympy.Symbol]:
        return in_order(colour_symbols(self.model.to_rcon()))

    @cached_property
    def identities(self) -> dict[sympy.Symbol, sympy.Expr]:
        """``{δ or ρ: the entry of aᵀa}``, which is the same at every vertex or edge of that colour."""
        write = ConcentrationWriter(self.model, cholesky=True)
        return {symbol: write(self._entries[variable]) for variable, symbol in enumerate(self._rcon_symbols)}

    @cached_property
    def steps(self) -> dict[sympy.Symbol, sympy.Expr]:
        """``{ω or λ: its value}`` in δ, ρ and earlier keys: equations (12) and (13) of the paper, without roots."""
        symbols, write = in_order(colour_symbols(self.model)), ConcentrationWriter(self.model, cholesky=False)
        steps = {}
        for variable, terms in self._entries.items():
            own = min(terms, key=len)
            rest = self._rcon_symbols[variable] - write({m: count for m, count in terms.items() if m != own})
            steps[symbols[variable]] = 1 / rest if len(own) == 1 else -symbols[own[0]] * rest
        return steps

    @cached_property
    def parameter_map(self) -> dict[sympy.Symbol, sympy.Expr] | None:
        """The map of ``steps`` in δ and ρ alone, which can be far larger. ``None`` in characteristic p."""
        return None if self.characteristic else parameter_map(self.model.to_rcon(), self.model)

    def report(self) -> Report:
        """Describe the witness as plain data."""
        parts: list[Part] = [picture(self.model)]
        if self.model.dimension <= SHOWN_ROWS and len(self.model.edges) <= SHOWN_ROWS**2:
            parts.append("The entries of Ψ = aᵀa, by colour:")
            parts += [Formula(symbol, value) for symbol, value in self.identities.items()]
            parts.append("The RDAG parameters from the RCON parameters, in turn:")
            parts += [Formula(symbol, value) for symbol, value in self.steps.items()]
        else:
            parts.append("The witness has the identities and the map from RCON to RDAG parameters.")
        return Report(f"The RCON identities{in_characteristic(self.characteristic)}", "exact", parts)


class RconCounterexample(BrokenIdentity):
    """Why an RDAG model differs from its RCON model. The matrices are positive definite, or ``None`` modulo p.

    The ``identity`` is between entries of Ψ: in d and a, or in ω and λ if the colouring is not compatible.
    """

    @cached_property
    def _product(self) -> Product:
        return concentration_product(self.model.numbered, directed=True)

    @cached_property
    def _writer(self) -> ConcentrationWriter:
        return ConcentrationWriter(self.model, cholesky=not self.model.numbered.clash)

    def _write(self, terms: Mapping[Monomial, int]) -> sympy.Expr:
        return self._writer(terms)

    @property
    def condition(self) -> str:
        """``"a"``, ``"b"`` or ``"c"`` of Theorem 3.4, or ``"compatibility"``."""
        (i, j), other = self._failure
        return "compatibility" if self.model.numbered.clash else "a" if other is None else "b" if i == j else "c"

    @property
    def graphs(self) -> tuple[LocalGraph, ...]:
        """For (b) and (c), the two graphs that are not isomorphic."""
        if self.condition == "b":
            return tuple(vertex_graph(self.model, vertex) for vertex in self.where)
        return tuple(edge_graph(self.model, *edge) for edge in self.where) if self.condition == "c" else ()

    @cached_property
    def rdag_only(self) -> sympy.ImmutableMatrix | None:
        """A concentration matrix in the RDAG model and outside the RCON model."""
        return None if self.characteristic else separating_matrix(self.model, self.model.to_rcon(), self._difference[0])

    @cached_property
    def rcon_only(self) -> sympy.ImmutableMatrix | None:
        """A concentration matrix in the RCON model and outside the RDAG model."""
        return None if self.characteristic else separating_matrix(self.model.to_rcon(), self.model, self._difference[0])

    def report(self) -> Report:
        """Describe the witness as plain data."""
        parts = self._failure_parts("Ψ")
        if not self.characteristic and len(self.model.vertices) <= SHOWN_ROWS:
            parts.append(Formula("Ψ in the RDAG model only", self.rdag_only))
            parts.append(Formula("Ψ in the RCON model only", self.rcon_only))
        return Report(f"An RCON identity that fails{in_characteristic(self.characteristic)}", "exact", parts)
