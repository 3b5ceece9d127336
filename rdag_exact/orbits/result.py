"""`stability`: the orbit of a sample under A(G,c)_SL (Makam, Reichenbach and Seigal, Appendices A and B)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from rdag_exact.data.sample import Sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report
from rdag_exact.errors import NotApplicableError
from rdag_exact.estimation.estimator import mle
from rdag_exact.estimation.fit import Fit
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import require_compatible
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.structure.criteria.groups import is_group
from rdag_exact.structure.orientation import directed_form

if TYPE_CHECKING:
    import sympy

    from rdag_exact.models.colouring import Colour

    from .closed import ClosedOrbit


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
        import sympy

        ring = self.fit.sample.moments(self.fit.variables).ring
        return sympy.Dummy("t") if ring and any(x.name == "t" for x in ring.symbols) else sympy.Symbol("t")

    @cached_property
    def destabilising_family(self) -> sympy.ImmutableMatrix:
        """For an unstable sample, matrices a(t) in A with a(t)Y → 0 as t → 0."""
        if self.fit.exists:
            raise NotApplicableError(f"the sample is {self.kind}, so no family sends it to 0")
        from .matrices import destabilising_family

        return destabilising_family(self.fit, self.parameter)

    @property
    def minimiser(self) -> sympy.ImmutableMatrix:
        """A matrix a in A, with a positive diagonal, for which aY has the least norm."""
        return self._closed("minimiser").minimiser

    @property
    def least_norm_element(self) -> sympy.ImmutableMatrix:
        """The point aY. Any other of that norm differs by a sign, or a phase, for each colour (Lemma A.8)."""
        return self._closed("element of least norm").least_norm_element

    @property
    def least_squared_norm(self) -> sympy.Expr:
        """‖aY‖², which is mn (det Σ̂)^(1/m)."""
        return len(self.fit.variables) * self.fit.n * self._closed("least norm").scaling.mean_variance

    @property
    def scalar(self) -> sympy.Expr:
        """The λ of Proposition A.4, for which λaᵀa is an MLE of the concentration matrix."""
        return 1 / self._closed("scalar").scaling.mean_variance

    @property
    def coordinates(self) -> sympy.ImmutableMatrix:
        """The m × n matrix W of the symbols in ``linear_forms`` and ``orbit_equation``."""
        return self._closed("closed orbit").coordinates

    @property
    def orbit_spaces(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """For each vertex colour s, the augmented matrix. Its rows span the space K_s of Lemma A.6."""
        return self._closed("closed orbit").spaces

    @property
    def linear_forms(self) -> dict[Colour, sympy.Expr]:
        """For each vertex colour s, the form p_s that is 1 on the top row of its augmented matrix and 0 on the rest."""
        return self._closed("closed orbit").linear_forms

    @property
    def orbit_equation(self) -> sympy.Eq:
        """∏ p_s^α_s = 1. The orbit is the set of its solutions W whose rows of colour s, joined, lie in K_s."""
        return self._closed("closed orbit").equation

    @property
    def popov_vectors(self) -> dict[Colour, sympy.ImmutableMatrix]:
        """For a group and each vertex colour, a vector z with Mz = e₀. They verify Popov's criterion (Theorem B.4)."""
        self._require_group("Popov's criterion")
        return self._closed("closed orbit").dual_vectors

    @property
    def stabiliser(self) -> sympy.ImmutableMatrix:
        """The general b in A with bY = Y, in the symbols ``fit.free_symbols``. For a stable sample, the identity."""
        return self._closed("stabiliser that corresponds to MLEs").stabiliser

    def additive_mle(self, b: sympy.MatrixBase | None = None) -> sympy.ImmutableMatrix:
        """Return λ(a + b − I)ᵀ(a + b − I): the bijection of Proposition A.3 from the stabiliser onto the MLEs of Ψ.

        Parameters
        ----------
        b : sympy matrix, optional
            An element of the stabiliser. By default, the general one.
        """
        return self._closed("MLE").additive_mle(b)

    def multiplicative_mle(self, g: sympy.MatrixBase | None = None) -> sympy.ImmutableMatrix:
        """Return λ(ag)ᵀ(ag): for a group, the bijection of Proposition B.6 from the stabiliser onto the MLEs of Ψ.

        Parameters
        ----------
        g : sympy matrix, optional
            An element of the stabiliser. By default, the general one.
        """
        self._require_group("Proposition B.6")
        return self._closed("MLE").multiplicative_mle(g)

    def report(self) -> Report:
        """Describe the result as plain data."""
        from .report import stability_report

        return stability_report(self)

    @cached_property
    def _orbit(self) -> ClosedOrbit:
        from .closed import ClosedOrbit

        return ClosedOrbit(self.fit)

    def _closed(self, wanted: str) -> ClosedOrbit:
        if not self.fit.exists:
            raise NotApplicableError(f"the sample is unstable, so it has no {wanted}: see destabilising_family")
        return self._orbit

    def _require_group(self, purpose: str) -> None:
        if not self.is_group:
            raise NotApplicableError(f"{purpose} needs A(G,c) to be a group. {is_group(self.fit.rdag).reason}")


def stability(model: ColouredGraph, sample: Sample) -> Stability:
    """Decide whether a sample is unstable, polystable or stable under A(G,c)_SL, with a witness.

    By Theorem A.2 these are the cases of no MLE, at least one, and exactly one.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        With a compatible colouring. An RCON model is given the orientation that `mle` uses.
    sample : Sample

    Returns
    -------
    Stability

    Raises
    ------
    NotApplicableError
        For a colouring that is not compatible, where Theorem A.2 fails.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> result = rd.stability(rd.example("0.1"), rd.Sample.from_matrix([[2], [2], [1]], variables=[1, 2, 3]))
    >>> result.kind, result.destabilising_family.tolist()
    ('unstable', [[1/t, 0, -2/t], [0, 1/t, -2/t], [0, 0, t**2]])
    """
    directed = directed_form(model, "stability")
    require_compatible(directed, "stability (Theorem A.2)")
    return Stability(mle(directed, sample))
