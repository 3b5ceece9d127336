"""What `thresholds` returns for an RCON model."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.errors import UndecidedError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.certificate import Certificate, certificate

from ..rdag.threshold_results import RDAGThresholds
from ..result import Thresholds
from ..unknown import Threshold, between, bounds_of, threshold_record

if TYPE_CHECKING:
    from .bounding import Range
    from .witnesses import Stress

Existence = Literal["never", "sometimes", "always"]

_WORDS = {
    ("never",): "almost never",
    ("sometimes",): "with a probability strictly between 0 and 1",
    ("always",): "almost always",
    ("never", "sometimes"): "not almost always; perhaps never",
    ("sometimes", "always"): "with positive probability; perhaps almost always",
    ("never", "sometimes", "always"): "undecided",
}
_LARGEST_STRESS_SHOWN = 12


class UndirectedThresholds(Thresholds):
    """The thresholds of an RCON model. Its MLE is unique wherever it exists.

    Attributes
    ----------
    weak : int or UnknownThreshold
        The least number of samples with which the MLE exists with positive probability.
    existence, uniqueness : int or UnknownThreshold
        The least with which it exists almost surely.
    """

    _NAMES: ClassVar[tuple[str, ...]] = "weak", "existence", "uniqueness"

    def exists_with(self, n: int) -> Existence:
        """Return whether with n samples the MLE exists ``"never"``, ``"sometimes"`` or ``"always"``.

        These stand for a probability of 0, strictly between 0 and 1, and 1.
        """
        first, *others = self._possible(whole_number("n", n, 1))
        if others:
            raise UndecidedError(f"for n = {n}, the proved bounds allow {' or '.join([first, *others])}")
        return first

    def _possible(self, n: int) -> tuple[Existence, ...]:
        (weak_lower, weak_upper), (lower, upper) = (bounds_of(getattr(self, name)) for name in self._NAMES[:2])
        allowed: dict[Existence, bool] = {
            "never": n < weak_upper,
            "sometimes": weak_lower <= n < upper,
            "always": lower <= n,
        }
        return tuple(word for word, is_possible in allowed.items() if is_possible)


@dataclass(frozen=True, eq=False, repr=False)
class OrientedThresholds(UndirectedThresholds, RDAGThresholds):  # type: ignore[misc]
    """The thresholds of an RCON model that is an RDAG model, which is ``model``. Those two thresholds coincide."""

    _undirected: RCON

    @property
    def weak(self) -> int:
        """Below its threshold, an RDAG model almost never has an MLE."""
        return self.existence

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof that the orientation gives the same model, and of its thresholds, as a JSON-ready dict."""
        if (proof := super().certificate) is None:
            return None
        evidence = {"order": list(self.model.numbered.order), "oriented": proof["evidence"]}
        return certificate(self._undirected, {"weak": self.weak} | proof["claim"], evidence)

    @cached_property
    def witness(self) -> Stress | None:
        """A sample one short of ``existence``, and a stress that shows it to have no MLE."""
        from .witnesses import stress_of_colour

        return stress_of_colour(self.model, self.existence_colour, self.existence - 1 - self._shift, self._shift)

    def report(self) -> Report:
        """Describe the thresholds as plain data."""
        note = "An orientation gives the same RDAG model, so with fewer samples the MLE almost never exists."
        return self._report(
            f"Thresholds: weak {self.weak}, existence {self.existence}", [note, *super().report().parts]
        )


@dataclass(frozen=True, eq=False, repr=False)
class RCONThresholds(UndirectedThresholds):
    """The thresholds of an RCON model that no orientation makes an RDAG model."""

    _weak: Range
    _existence: Range

    @property
    def weak(self) -> Threshold:
        """The least number of samples with which the MLE exists with positive probability."""
        return between(self._weak.lower.n + self._shift, self._weak.upper.n + self._shift)

    @property
    def existence(self) -> Threshold:
        """The least number of samples with which the MLE exists almost surely."""
        return between(self._existence.lower.n + self._shift, self._existence.upper.n + self._shift)

    uniqueness = existence

    @cached_property
    def certificate(self) -> Certificate:
        """The proof of both thresholds, or of their bounds, as a JSON-ready dict."""
        return deepcopy(self._proof())

    def _proof(self) -> Certificate:
        claim = threshold_record(weak=self.weak, existence=self.existence) | {"mean": self._mean_claim}
        names = "never", "sometimes", "not_always", "always"
        evidence = dict(zip(names, (bound.evidence for bound in (*self._weak, *self._existence)), strict=True))
        return certificate(self.model, claim, evidence)

    @cached_property
    def witness(self) -> Stress | None:
        """A sample one short of the lower bound on ``existence``, and a stress that shows it to have no MLE."""
        from .witnesses import stress_of_evidence

        n, evidence = self._existence.lower
        return stress_of_evidence(self.model, n - 1, evidence or self._weak.lower.evidence, self._shift)

    def to_dict(self) -> dict[str, Any]:
        """Return the thresholds for ``json.dumps``, with the witness."""
        return super().to_dict() | {"witness": None if self.witness is None else self.witness.to_dict()}

    def report(self) -> Report:
        """Describe the thresholds as plain data."""
        steps = sorted({1, *bounds_of(self.weak), *bounds_of(self.existence)})
        rows = [
            (f"{n} to {end - 1}" if end > n + 1 else str(n) if end else f"{n} or more", _WORDS[self._possible(n)])
            for n, end in zip(steps, [*steps[1:], 0], strict=True)
        ]
        parts: list[Part] = [f"Samples needed {self._setting}.", Table(("n", "the MLE exists"), rows)]
        if not all(isinstance(threshold, int) for threshold in (self.weak, self.existence)):
            parts.append("The bounds are proved. A larger budget= may bring them together.")
        if evidence := self._existence.lower.evidence or self._weak.lower.evidence:
            from .witnesses import support

            vertices = support(self.model, self._existence.lower.n - 1, evidence)
            if len(vertices) + self._shift <= _LARGEST_STRESS_SHOWN:
                shown = cast("Stress", self.witness).report()
                parts += [f"{shown.title}.", *shown.parts]
            else:
                parts.append(f"The lower bound comes from {len(vertices):,} vertices; .witness has the stress there.")
        return self._report(f"Thresholds: weak {self.weak}, existence {self.existence}", parts)
