"""What the fits of RCON models share: an MLE with its witness, or a stress that shows that there is none."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpz_mat

from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import DENSE_ROWS, STEPS, Budget
from rdag_exact.estimation.method import Method
from rdag_exact.estimation.regression_certificate import data_record
from rdag_exact.estimation.solution import Solution
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.arithmetic import SparseRows
from rdag_exact.parametrisations.expressions import square_matrix
from rdag_exact.proofs.certificate import Certificate, certificate

from .evidence import Witness, dominating_congruence
from .space import Space


class ConvexMethod(Method):
    """The fit of an RCON model without an orientation. The MLE is unique unless a ``stress`` is found."""

    stress: Sequence[Any] | None = None

    def __init__(self, model: RCON, sample: Sample, moments: Moments) -> None:
        if moments.ring:
            raise NotApplicableError("mle needs rational data for an RCON model that has no orientation")
        DENSE_ROWS.check(len(model.vertices), "the fit of an RCON model that has no orientation")
        super().__init__(model, sample, moments)

    @property
    def exists(self) -> bool:
        return self.stress is None

    @abstractmethod
    def concentrations(self) -> Sequence[Any]:
        """Return δ and ρ of the MLE."""

    @abstractmethod
    def covariance(self, values: Sequence[Any]) -> SparseRows:
        """Return Σ at those values."""

    @abstractmethod
    def determinant_factors(self, values: Sequence[Any]) -> list[tuple[sympy.Expr, int]]:
        """Return det Σ at those values, as a product of powers."""

    @abstractmethod
    def witness(self) -> tuple[Witness, fmpq]:
        """Return a witness, and the bound r on the relative error of its concentrations that it proves."""

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        yield _Maximum(self.model, self.concentrations(), likelihood=self.likelihood, _method=self)

    def no_mle_text(self) -> str:
        graph, stress = self.model.numbered, self.stress or ()
        used = [vertex for vertex, s in zip(self.model.vertices, graph.vertex_colour, strict=True) if stress[s]]
        return (
            "The likelihood grows without bound along a positive semidefinite matrix K of the model with KS = 0. "
            f"It is not zero on {brief(used)}, whose data are linearly dependent."
        )

    def certificate(self) -> Certificate:
        data = data_record(self.moments, len(self.model.vertices))
        if self.stress is not None:
            return certificate(self.model, {"mle": "none", "data": data}, self._semidefinite_evidence(self.stress))
        witness, error = self.witness()
        claim = {"mle": "unique", "data": data, "concentrations": _texts(witness.concentrations), "error": str(error)}
        evidence = {
            "covariance": [_texts(row[: i + 1]) for i, row in enumerate(witness.covariance.tolist())],
            "denominator": str(witness.denominator),
            "congruence": list(map(_texts, witness.congruence.tolist())),
        }
        return certificate(self.model, claim, evidence)

    def _semidefinite_evidence(self, stress: Sequence[Any]) -> dict[str, Any]:
        """Split the rows of K that are not zero into a basis, on which K is definite, and the rest."""
        theta = fmpq_mat([stress]).numer_denom()[0].entries()
        whole = Space(self.model.numbered).matrix(np.array(theta, object))
        rows = whole[np.ix_(*[whole.diagonal() != 0] * 2)]
        directions = least_squares([[*row, 0] for row in [*rows, [0] * len(rows)]], "the certificate").directions
        basis = [k for k in range(len(rows)) if k not in directions]
        congruence = np.zeros((len(basis), len(rows)), object)
        congruence[:, basis] = definite_evidence(fmpz_mat(rows[np.ix_(basis, basis)].tolist())).tolist()
        vectors = ([own.get(j, int(j == k)) for j in range(len(rows))] for k, own in directions.items())
        kernel = [fmpq_mat([vector]).numer_denom()[0].entries() for vector in vectors]
        return {
            "stress": _texts(theta),
            "congruence": list(map(_texts, congruence)),
            "kernel": list(map(_texts, kernel)),
        }


def definite_evidence(matrix: fmpz_mat) -> fmpz_mat:
    """Return the congruence for a matrix that is known to be positive definite."""
    congruence = dominating_congruence(matrix, Budget(5 * STEPS.most, "the certificate"))
    assert congruence is not None
    return congruence


def _texts(numbers: Any) -> list[str]:
    return [str(fmpq(x)) for x in numbers]


@dataclass(frozen=True, eq=False, repr=False)
class _Maximum(Solution):
    """The MLE, whose Σ the method knows more about than that it is the inverse of Ψ."""

    _method: ConvexMethod = field(kw_only=True)

    @cached_property
    def covariance(self) -> sympy.ImmutableMatrix:
        return square_matrix(self._method.covariance(self.values))

    @cached_property
    def determinant_factors(self) -> list[tuple[sympy.Expr, int]]:
        return self._method.determinant_factors(self.values)
