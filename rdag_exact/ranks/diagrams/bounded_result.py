"""The thresholds of a path diagram."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rdag_exact.display.parts import Part, Report
from rdag_exact.errors import NotApplicableError
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.proofs.certificate import Certificate, certificate

from ..options import Mean, Options
from ..rdag.threshold_results import RDAGThresholds
from ..rdag.threshold_search import rdag_thresholds
from ..result import Thresholds
from ..unknown import Threshold, between, bounds_of, threshold_record
from .bounded_search import BoundedSearch


@dataclass(frozen=True, eq=False, repr=False)
class DiagramThresholds(Thresholds):
    """The thresholds of a `PathDiagram`.

    Attributes
    ----------
    bounded : int or UnknownThreshold
        The least number of samples with which the likelihood is almost surely bounded. With cycles or bidirected
        edges, a bounded likelihood need not have a maximum.
    """

    model: PathDiagram
    bounded: Threshold
    _evidence: Any

    _NAMES = ("bounded",)

    @cached_property
    def _of_rdag(self) -> RDAGThresholds:
        if self.model.equivalent_rdag is None:
            raise NotApplicableError(
                "with cycles or covariances a bounded likelihood need not have a maximum, so the threshold is .bounded"
            )
        return rdag_thresholds(self.model.equivalent_rdag, self.mean, self._options)

    @property
    def existence(self) -> int:
        """The existence threshold of the diagram's ``equivalent_rdag``, if it has one."""
        return self._of_rdag.existence

    @property
    def uniqueness(self) -> Threshold:
        """The uniqueness threshold of the diagram's ``equivalent_rdag``, if it has one."""
        return self._of_rdag.uniqueness

    @property
    def certificate(self) -> Certificate:
        """The proof of ``bounded``, or of its bounds, as a JSON-ready dict for `verify`."""
        return certificate(
            self.model, {**threshold_record(bounded=self.bounded), "mean": self._mean_claim}, self._evidence
        )

    def to_dict(self) -> dict[str, Any]:
        """Return ``bounded`` beside its bounds, and the thresholds of an equivalent RDAG if there is one."""
        return (self._of_rdag.to_dict() if self.model.equivalent_rdag else {}) | super().to_dict() | self._doubts

    @property
    def _doubts(self) -> dict[str, Any]:
        own = self._of_rdag if self.model.equivalent_rdag else self
        return {"proved": own.proved, "error_bound": str(own.error_bound)}

    def report(self) -> Report:
        """Describe the threshold as plain data."""
        lower, upper = bounds_of(self.bounded)
        text = f"The likelihood is almost surely bounded from n = {upper} on, {self._setting}."
        if lower > 1 + self._shift:
            text += f" It is almost surely unbounded for n < {lower}."
        parts: list[Part] = [text]
        if self.model.equivalent_rdag and self._of_rdag.proved:
            thresholds = f"existence {self.existence}, uniqueness {self.uniqueness}"
            parts.append(f"The diagram has the distributions of an RDAG, whose thresholds are: {thresholds}.")
        else:
            parts.append("A bounded likelihood need not have a maximum.")
        return self._report(f"Threshold for a bounded likelihood: {self.bounded}", parts)


def diagram_thresholds(model: PathDiagram, mean: Mean, options: Options) -> DiagramThresholds:
    """Return the threshold of a path diagram, or proved bounds on it."""
    if options.characteristic:
        raise NotApplicableError("whether a likelihood is bounded has no meaning in a positive characteristic")
    search, shift = BoundedSearch(model.numbered, options.budget), options.groups if mean == "estimate" else 0
    bounded = between(search.lower + shift, search.upper + shift)
    return DiagramThresholds(model, mean, True, options, bounded, search.evidence)
