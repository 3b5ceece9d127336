"""`equations`: the polynomials in the covariances that cut a model out of the positive definite cone."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import comb
from typing import Any

import sympy

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part, Report, Table
from rdag_exact.errors.arguments import instance
from rdag_exact.errors.limits import LISTED, TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.path_diagram import without_diagrams
from rdag_exact.parametrisations.expressions import sparse_matrix
from rdag_exact.parametrisations.names import colour_symbols, in_order
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.running.files import write_whole

from .linear import linear_relations
from .macaulay2 import ideal_script
from .minors import Condition, Difference, Entries, Kind, Minor, Regressors

_SHOWN_EQUATIONS = 15
_SHOWN_TERMS = 12
_SHOWN_VERTICES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Equation(Displayed):
    """One equation of a model.

    Attributes
    ----------
    kind : {"independence", "edge colour", "vertex colour"}
    """

    kind: Kind
    _condition: Condition
    _owner: Equations

    @property
    def label(self) -> str:
        """The conditional independence, or the equality within a colour, that the equation expresses."""
        model, (_, first, second, _) = self._owner.model, self._condition
        on_vertex, on_edge = "ωλ" if model.directed else "δρ"
        if self.kind == "edge colour":
            one, other = model.edges[first], model.edges[second]
            sides = " = ".join(f"{on_edge}({model.edge_text(edge)})" for edge in (one, other))
            return f"{sides}, colour {model.edge_colours[one]}"
        vertex, another = model.vertices[first], model.vertices[second]
        if self.kind == "vertex colour":
            return f"{on_vertex}({vertex}) = {on_vertex}({another}), colour {model.vertex_colours[vertex]}"
        parents = self._listed(self._owner._regressors.given[first])
        return f"{vertex} ⊥ {another}{' | ' if parents else ''}{parents}"

    @cached_property
    def polynomial(self) -> sympy.Expr:
        """The expanded polynomial that vanishes."""
        return self._owner._entries.expanded(self._condition.difference)

    @property
    def minors(self) -> str:
        """The polynomial as text, with ``|rows; columns|`` for a minor of Σ. It is short at any size."""
        sides = (side for side in self._condition.difference if side)
        return " − ".join(" ".join(f"|{'; '.join(map(self._listed, minor))}|" for minor in side) for side in sides)

    def _listed(self, vertices: Iterable[int]) -> str:
        return ", ".join(str(self._owner.model.vertices[k]) for k in vertices)

    def _shown(self) -> sympy.Expr | str:
        return self.polynomial if self._condition.difference.terms <= _SHOWN_TERMS else self.minors

    def _identity(self) -> tuple[Any, ...]:
        return self._owner.model, self.label

    def report(self) -> Report:
        """Describe the equation as plain data."""
        shown = self._shown()
        return Report(self.label, "exact", [f"0 = {shown}" if isinstance(shown, str) else Formula("0", shown)])


@dataclass(frozen=True, eq=False, repr=False)
class Equations(Displayed):
    """The equations of a model, which `equations` returns. Iterating or indexing gives each `Equation`.

    A positive definite matrix lies in the model exactly when every one of ``polynomials`` vanishes at it. They need
    not generate the vanishing ideal: `to_macaulay2` computes that. Each attribute is computed when first used.

    Attributes
    ----------
    model : RDAG or RCON
    """

    model: ColouredGraph
    _regressors: Regressors

    @property
    def dimension(self) -> int:
        """The dimension of the model, which is its number of colours."""
        return self.model.dimension

    @property
    def codimension(self) -> int:
        """The codimension in the symmetric matrices, which is also the number of equations."""
        return comb(len(self.model.vertices) + 1, 2) - self.dimension

    def __iter__(self) -> Iterator[Equation]:
        return (Equation(condition.kind, condition, self) for condition in self._regressors.conditions())

    def __getitem__(self, index: int) -> Equation:
        return self.equations[index]

    def __len__(self) -> int:
        return self.codimension

    @cached_property
    def equations(self) -> tuple[Equation, ...]:
        """Every `Equation`: those of the edge colours, of the vertex colours, and then the independences."""
        LISTED.check(self.codimension, "the equations")
        return tuple(self)

    @property
    def labels(self) -> tuple[str, ...]:
        """What each of ``polynomials`` expresses."""
        return tuple(equation.label for equation in self.equations)

    @cached_property
    def polynomials(self) -> tuple[sympy.Expr, ...]:
        """The expanded polynomials, in the symbols of ``covariance``."""
        TERMS.check(sum(each._condition.difference.terms for each in self.equations), "the expanded equations")
        return tuple(equation.polynomial for equation in self.equations)

    @cached_property
    def _entries(self) -> Entries:
        return Entries(self.model.vertices)

    @cached_property
    def covariance(self) -> sympy.ImmutableMatrix:
        """The symmetric matrix of the symbols σ, with rows in the order of ``model.vertices``."""
        TERMS.check(2 * (size := len(self.model.vertices)) ** 2, "the matrix of symbols")
        return sparse_matrix(size, size, {(i, j): self._entries(i, j) for i in range(size) for j in range(size)})

    @cached_property
    def parameters(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Each parameter as a rational function of Σ, keyed by the symbols of `covariance` and `concentration`."""
        return dict(zip(in_order(colour_symbols(self.model)), self._point.values, strict=True))

    @property
    def coefficients(self) -> dict[Colour, sympy.Expr]:
        """For each edge colour of an RDAG, λ as a rational function of Σ."""
        return self._point.coefficients

    @property
    def variances(self) -> dict[Colour, sympy.Expr]:
        """For each vertex colour of an RDAG, ω as a rational function of Σ."""
        return self._point.variances

    @cached_property
    def _point(self) -> ModelPoint:
        graph, regressors = self.model.numbered, self._regressors
        ratios = [min(map(regressors.vertex_ratio, members), key=_size) for members in graph.vertex_classes]
        ratios += [min(map(regressors.edge_ratio, edges), key=_size) for edges in graph.edge_classes]
        minors = {minor: Difference((minor,)) for ratio in ratios for minor in ratio}
        TERMS.check(sum(difference.terms for difference in minors.values()), "the parameters as functions of Σ")
        value = {minor: self._entries.expanded(difference) for minor, difference in minors.items()}
        signs = [1] * graph.vertex_colour_count + [1 if regressors.directed else -1] * graph.edge_colour_count
        return ModelPoint(self.model, [k * value[a] / value[b] for k, (a, b) in zip(signs, ratios, strict=True)])

    @cached_property
    def linear_invariants(self) -> tuple[sympy.Expr, ...]:
        """A basis of the linear forms in Σ that vanish on the model. It is proved to be one."""
        relations = linear_relations(self.model)
        return tuple(sympy.Add(*(x * self._entries(*entry) for entry, x in each.items())) for each in relations)

    def to_macaulay2(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return a Macaulay2 script that prints the vanishing ideal, and write it to ``path`` if given."""
        script = ideal_script(self.model, ((each.label, each._condition.difference) for each in self.equations))
        if path is not None:
            write_whole(path, script)
        return script

    def _identity(self) -> tuple[Any, ...]:
        return (self.model,)

    def report(self) -> Report:
        """Describe the equations as plain data."""
        count, graph = self.codimension, self.model.numbered
        shown = [(equation.label, equation._shown()) for equation in islice(self, _SHOWN_EQUATIONS)]
        parts: list[Part] = ["The model is the whole positive definite cone."]
        if shown:
            parts = [
                "A positive definite Σ lies in the model exactly when these vanish.",
                Table(("expresses", "polynomial"), shown),
            ]
        if any(isinstance(polynomial, str) for _, polynomial in shown):
            parts.append("|rows; columns| is a minor of Σ.")
        if count > len(shown):
            parts.append(f"{count - len(shown):,} more are in .equations.")
        if graph.size <= _SHOWN_VERTICES and max(map(len, self._regressors.given)) <= 2:
            parts.append(Table(("parameter", "from Σ"), list(self.parameters.items())))
            if self.linear_invariants:
                parts.append(Table(("basis of the linear invariants",), [(x,) for x in self.linear_invariants]))
        title = f"{count:,} equation{'s' * (count != 1)} for a model of dimension {self.dimension:,}"
        return Report(title, "exact", parts)


def _size(ratio: tuple[Minor, Minor]) -> int:
    return len(ratio[1].rows)


def equations(model: ColouredGraph) -> Equations:
    """Return polynomials in the covariances that cut a model out of the positive definite cone.

    The colouring need not be compatible. Each missing edge gives a conditional independence, and each vertex or edge
    of a colour after the first gives an equality, so there are as many equations as the codimension.

    Parameters
    ----------
    model : RDAG or RCON

    Returns
    -------
    Equations
        Also the formulas that recover the parameters, the linear invariants, and a script for the vanishing ideal.
    """
    graph = instance("model", without_diagrams(model, "equations"), ColouredGraph)
    return Equations(graph, Regressors(graph))
