"""The fit of any RCON model: Newton's method finds the MLE, and the likelihood's duality gap proves it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy
from flint import fmpq

from rdag_exact.algebra.enclosures import enclosed_numbers
from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import check_fitted_rounding, check_rounding
from rdag_exact.data.sample import Sample
from rdag_exact.errors import LimitError, UndecidedError
from rdag_exact.errors.limits import STEPS, Budget
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.arithmetic import Arithmetic, Entry, SparseRows
from rdag_exact.parametrisations.enclosed_matrices import enclosed_inverse

from .convex_method import ConvexMethod
from .determinant import Determinant
from .evidence import Witness
from .optimum import JOB, Optimum
from .space import Space
from .stresses import Search, find_stress

_CERTIFIED_BITS = 64
# In each round, what divides the limit on steps, and the precision of Newton's method.
_ROUNDS = (8, 192), (3, 384), (1, 768)


class Iterative(ConvexMethod):
    """Floats are tried first. Only where they fail is there a search for a stress, and then more precision."""

    def __init__(self, model: RCON, sample: Sample, moments: Moments) -> None:
        super().__init__(model, sample, moments)
        space = Space(model.numbered)
        numerators = space.totals(moments.product_array(space.rows, space.columns).astype(object))
        self._optimum = Optimum(model.numbered, tuple(map(int, numerators)), int(moments.scale * moments.n), space)
        if not self._optimum.prove_in_floats():
            check_rounding(moments)
            self._decide(moments)
        if self.exists and (theta := self._optimum.progress.theta):
            check_fitted_rounding(moments, map(theta.__getitem__, model.numbered.vertex_colour))

    def _decide(self, moments: Moments) -> None:
        """Seek a stress and the MLE by turns. The further Newton has diverged, the better it shows a stress."""
        optimum = self._optimum
        for share, bits in _ROUNDS:
            search, cause = Search(None), "no rational stress was found"
            try:
                search = find_stress(optimum, moments, Budget(STEPS.most // share**2, "the search for a stress"))
            except LimitError as error:
                cause = str(error)
            if search.stress or search.is_complete:
                self.stress = search.stress
                if self.exists:
                    optimum.witness(2)
                return
            with suppress(LimitError):
                if optimum.attempt(2, bits, Budget(STEPS.most // share, JOB)):
                    return
        raise UndecidedError(
            "whether the MLE exists is undecided: Newton's method did not reach one, which proves nothing, and no "
            f"proof that there is none is at hand ({cause})"
        )

    def concentrations(self) -> Sequence[Any]:
        return enclosed_numbers(self._optimum)

    def covariance(self, values: Sequence[Any]) -> SparseRows:
        # By the score equations, Σ agrees with S at an entry that has a colour to itself.
        optimum, space = self._optimum, self._optimum.space
        known: dict[Entry, Any] = {}
        for c, k in enumerate(space.starts.tolist()):
            if space.counts[c] == space.weights[k]:
                i, j, weight = int(space.rows[k]), int(space.columns[k]), int(space.weights[k])
                known[i, j] = known[j, i] = to_sympy(fmpq(optimum.numerators[c], optimum.denominator * weight))
        return enclosed_inverse(optimum.concentration(values), known)

    def determinant_factors(self, values: Sequence[Any]) -> list[tuple[sympy.Expr, int]]:
        if all(x.is_Rational for x in values):
            return [(to_sympy(Arithmetic().determinant(self._optimum.concentration(list(map(to_fmpq, values))))), -1)]
        return [(enclosed_numbers(Determinant(tuple(values), self._optimum))[0], -1)]

    def witness(self) -> tuple[Witness, fmpq]:
        return self._optimum.witness(_CERTIFIED_BITS + 1), fmpq(1, 2**_CERTIFIED_BITS)
