"""`stability`: the orbit of a sample under A(G,c)_SL (Makam, Reichenbach and Seigal, Appendices A and B)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.data.sample import Sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part, Report, Table, WithDecimal
from rdag_exact.errors import NotApplicableError
from rdag_exact.estimation.estimator import mle
from rdag_exact.estimation.fit import Fit
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import require_compatible
from rdag_exact.parametrisations.augmented import augmented_matrix
from rdag_exact.parametrisations.matrices import coloured_matrix
from rdag_exact.parametrisations.names import distinct_names, symbol_rows
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.structure.criteria.groups import is_group
from rdag_exact.structure.orientation import directed_form

from . import witnesses

# A report shows matrices of up to this many rows, and an equation in up to this many coordinates.
_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Displayed):
    """The result of `stability`. Y is the centred sample matrix and A is A(G,c)_SL.

    Matrices have their rows in the order of ``fit.variables``. Each witness is computed when first used, and one that
    belongs to another ``kind`` raises `NotApplicableError`. For complex data, read each transpose as the adjoint.

    Attributes
    ----------
    fit : Fit
        The MLE, which decides stability (Theorem A.2). Its ``conditions`` and ``within_rounding`` apply here too.
    """

    fit: Fit

    @property
    def kind(self) -> Literal["unstable", "polystable", "stable"]:
        """The strongest notion of Definition A.1 that holds. A semistable sample is always polystable."""
        return "stable" if self.fit.unique else "polystable" if self.fit.exists else "unstable"

    @property
    def proved(self) -> bool:
        """Whether the fit is proved."""
        return self.fit.proved

    @property
    def certificate(self) -> Certificate | None:
        """The certificate of the fit, whose claim gives the kind by Theorem A.2."""
        return self.fit.certificate

    @cached_property
    def is_group(self) -> bool:
        """Whether A(G,c) is a group."""
        return bool(is_group(self.fit.rdag))

    @cached_property
    def parameter(self) -> sympy.Symbol:
        """The symbol t of ``destabilising_family``. It is a dummy if the data hold a symbol of that name."""
        return self.fit.least_squares("stability").unused(sympy.Symbol("t"))

    @cached_property
    def destabilising_family(self) -> sympy.ImmutableMatrix:
        """For an unstable sample, matrices a(t) in A with a(t)Y → 0 as t → 0."""
        if self.fit.exists:
            raise NotApplicableError(f"the sample is {self.kind}, so no family sends it to 0")
        return witnesses.destabilising_family(self.fit, self.parameter)

    @cached_property
    def minimiser(self) -> sympy.ImmutableMatrix:
        """A matrix a in A, with a positive diagonal, for which aY has the least norm."""
        return witnesses.scaled_step(self.fit, self._scaling[1], self._coefficients)

    @cached_property
    def least_norm_element(self) -> sympy.ImmutableMatrix:
        """The point aY. Any other of that norm differs by a sign, or a phase, for each colour (Lemma A.8)."""
        rows = zip(self.fit.rdag.numbered.vertex_colour, self._residuals, strict=True)
        return witnesses.dense_matrix([[witnesses.times(self._scaling[1][s], x) for x in row] for s, row in rows])

    @property
    def least_squared_norm(self) -> sympy.Expr:
        """‖aY‖², which is mn (det Σ̂)^(1/m)."""
        return len(self.fit.variables) * self.fit.n * self._scaling[0]

    @property
    def scalar(self) -> sympy.Expr:
        """The λ of Proposition A.4, for which λaᵀa is an MLE of the concentration matrix."""
        return 1 / self._scaling[0]

    @cached_property
    def coordinates(self) -> sympy.ImmutableMatrix:
        """The m × n matrix W of the symbols in ``linear_forms`` and ``orbit_equation``."""
        n, ring, letter = len(self._residuals[0]), self.fit.moments.ring, "w"
        while ring and any(x.name.startswith(f"{letter}_") for x in ring.symbols):
            letter += "w"
        names = distinct_names(letter, self.fit.variables)
        return witnesses.dense_matrix(symbol_rows(names, n))

    @cached_property
    def orbit_spaces(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """For each vertex colour s, the augmented matrix. Its rows span the space K_s of Lemma A.6."""
        return {s: augmented_matrix(self.fit.rdag, s, self.fit.sample) for s in self._closed.rdag.vertex_colour_keys}

    @cached_property
    def linear_forms(self) -> dict[Colour, sympy.Expr]:
        """For each vertex colour s, the form p_s that is 1 on the top row of its augmented matrix and 0 on the rest."""
        joined = self._joined(self.coordinates.tolist())
        return {s: sympy.Add(*map(witnesses.times, joined[s], z.flat())) for s, z in self._dual_vectors.items()}

    @cached_property
    def orbit_equation(self) -> sympy.Eq:
        """∏ p_s^α_s = 1. The orbit is the set of its solutions W whose rows of colour s, joined, lie in K_s."""
        powers = (form ** self.fit.by_colour[s].alpha for s, form in self.linear_forms.items())
        return sympy.Eq(sympy.Mul(*powers), 1, evaluate=False)

    @property
    def popov_vectors(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """For a group and each vertex colour, a vector z with Mz = e₀. They verify Popov's criterion (Theorem B.4)."""
        self._require_group("Popov's criterion")
        return self._dual_vectors

    @cached_property
    def stabiliser(self) -> sympy.ImmutableMatrix:
        """The general b in A with bY = Y, in the symbols ``fit.free_symbols``. For a stable sample, the identity."""
        base, graph = self._coefficients, self.fit.rdag.numbered
        moves = [as_sympy(base[t]) - value for t, value in enumerate(self.fit.coefficients.values())]
        return coloured_matrix(graph, [sympy.S.One] * graph.vertex_colour_count + moves)

    def additive_mle(self, b: sympy.MatrixBase | None = None) -> sympy.ImmutableMatrix:
        """Return λ(a + b − I)ᵀ(a + b − I): the bijection of Proposition A.3 from the stabiliser onto the MLEs of Ψ.

        ``b`` is an element of the stabiliser, by default the general one.
        """
        b = witnesses.stabiliser_element(self.stabiliser, self.fit.free_symbols, b)
        return witnesses.gram_matrix(self.fit, self.minimiser + b - sympy.eye(b.rows), self._scaling[0])

    def multiplicative_mle(self, g: sympy.MatrixBase | None = None) -> sympy.ImmutableMatrix:
        """Return λ(ag)ᵀ(ag): for a group, the bijection of Proposition B.6 from the stabiliser onto the MLEs of Ψ.

        ``g`` is an element of the stabiliser, by default the general one.
        """
        self._require_group("Proposition B.6")
        g = witnesses.stabiliser_element(self.stabiliser, self.fit.free_symbols, g)
        return witnesses.gram_matrix(self.fit, self.minimiser * g, self._scaling[0])

    @property
    def _closed(self) -> Fit:
        if not self.fit.exists:
            raise NotApplicableError("the sample is unstable, so its orbit is not closed: see destabilising_family")
        return self.fit

    @property
    def _coefficients(self) -> dict[int, Any]:
        return self._closed.least_squares("stability").base_point

    @cached_property
    def _scaling(self) -> tuple[sympy.Expr, list[sympy.Expr]]:
        return witnesses.least_norm_scaling(self._closed)

    @cached_property
    def _residuals(self) -> list[list[sympy.Expr]]:
        return witnesses.residual_rows(self.fit, self._coefficients)

    @cached_property
    def _dual_vectors(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """Each colour's residual over its squared length, which is orthogonal to the rows of M′."""
        return {
            s: sympy.ImmutableMatrix([witnesses.conjugate(self.fit, x) for x in row]) / self.fit.by_colour[s].residual
            for s, row in self._joined(self._residuals).items()
        }

    def _joined(self, rows: list[list[sympy.Expr]]) -> dict[Colour, list[sympy.Expr]]:
        model = self.fit.rdag
        return {s: [x for v in own for x in rows[model.position[v]]] for s, own in model.vertex_classes.items()}

    def _require_group(self, purpose: str) -> None:
        if not self.is_group:
            raise NotApplicableError(f"{purpose} needs A(G,c) to be a group. {is_group(self.fit.rdag).reason}")

    def _identity(self) -> tuple[Any, ...]:
        return (self.fit,)

    def report(self) -> Report:
        """Describe the kind, and those of its witnesses that are small."""
        fit, small = self.fit, len(self.fit.variables) <= _SHOWN
        title = f"The sample is {self.kind}{', but not stable' * (self.kind == 'polystable')}"
        if fit.exists and fit.within_rounding:
            title = f"Within rounding of being unstable. For the decimals as given, {title.lower()}"
        parts: list[Part] = [f"Under A(G,c)_SL, with n = {fit.n:,} and {fit.moments.mean_text}."]
        if fit.conditions:
            parts.append(Table(("provided that none of these is zero",), [(each.lhs,) for each in fit.conditions]))
        if not fit.exists:
            fault = next(own for own in fit.by_colour.values() if not own.exists)
            parts.append(f"There is no MLE: {fault.dependency_text()}.")
            parts.append("The destabilising family a(t) has determinant 1, and a(t)Y tends to 0 as t tends to 0.")
            return Report(title, "exact", [*parts, Formula("a(t)", self.destabilising_family)] if small else parts)
        parts.append(
            f"The orbit is closed. The stabiliser has dimension {len(fit.free_symbols):,}, and so has the set of MLEs."
            if fit.free_symbols
            else "The orbit is closed and the stabiliser is trivial, so the MLE exists and is unique."
        )
        parts += self._shown() if small else ["See .minimiser, .scalar, .orbit_equation and .stabiliser."]
        return Report(title, "exact", parts)

    def _shown(self) -> list[Part]:
        values = {"least ‖aY‖²": self.least_squared_norm, "λ, in the MLE λaᵀa": self.scalar}
        parts: list[Part] = [Table(("quantity", "value"), [(name, WithDecimal(x)) for name, x in values.items()])]
        if self.fit.free_symbols:
            parts.append(Formula("stabiliser", self.stabiliser))
        if len(self.fit.variables) * self.fit.n <= _SHOWN and self.fit.moments.observations():
            parts.append("In the row spaces of the augmented matrices, the orbit has the equation")
            parts.append(Formula("1", self.orbit_equation.lhs))
        return parts + ["A(G,c) is a group, and .popov_vectors verify Popov's criterion."] * self.is_group


def stability(model: ColouredGraph, sample: Sample) -> Stability:
    """Decide whether a sample is unstable, polystable or stable under A(G,c)_SL, with a witness.

    By Theorem A.2 these are the cases of no MLE, at least one, and exactly one.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        With a compatible colouring. An RCON model is given the orientation that `mle` uses.
    sample : Sample

    Raises
    ------
    NotApplicableError
        For a colouring that is not compatible, where Theorem A.2 fails.
    """
    directed = directed_form(model, "stability")
    require_compatible(directed, "stability (Theorem A.2)")
    return Stability(mle(directed, sample))
