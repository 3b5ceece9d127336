"""What the ways of fitting a path diagram share."""

from abc import abstractmethod
from typing import Any

from flint import fmpq, fmpq_mat

from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.proofs.certificate import Certificate, certificate

from ..method import Method

Covariance = tuple[tuple[fmpq, ...], ...]


def sample_covariance(moments: Moments, size: int) -> Covariance:
    """Return S, with divisor n, for rational data."""
    rows = (moments.products([i] * size, range(size)) for i in range(size))
    return tuple(tuple(fmpq(x, moments.scale * moments.n) for x in row) for row in rows)


class DiagramMethod(Method):
    """A fit to the sample covariance S, which is ``covariance``."""

    model: PathDiagram

    def __init__(self, model: PathDiagram, sample: Sample, moments: Moments, covariance: Covariance) -> None:
        super().__init__(model, sample, moments)
        self.covariance = covariance
        self.fit()

    @property
    def matrix(self) -> fmpq_mat:
        """S, which is semidefinite."""
        return fmpq_mat([list(row) for row in self.covariance])

    @abstractmethod
    def fit(self) -> None:
        """Do the work."""

    def certified(self, claim: dict[str, Any], evidence: Any) -> Certificate:
        """Return the certificate of a claim about these data."""
        lower = [list(map(str, row[: i + 1])) for i, row in enumerate(self.covariance)]
        return certificate(self.model, claim | {"sample_covariance": lower}, evidence)
