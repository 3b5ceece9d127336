"""What the thresholds of every kind of model have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.proofs.checker.reading import mean_text

from .options import Mean, Options, RankResult
from .unknown import bounds_of, threshold_record


@dataclass(frozen=True, eq=False, repr=False)
class Thresholds(RankResult):
    """The result of `thresholds`. Each kind of model has a subclass, with the thresholds that it defines.

    A threshold is an ``int``, or an `UnknownThreshold` where the bounds do not meet. ``proved`` covers bounds too.
    """

    model: ColouredGraph
    mean: Mean
    proved: bool
    _options: Options

    _NAMES: ClassVar[tuple[str, ...]]  # the attributes that are thresholds

    @property
    def characteristic(self) -> int:
        """0, or the prime that was asked for."""
        return self._options.characteristic

    @property
    @abstractmethod
    def certificate(self) -> Certificate | None:
        """The proof as a JSON-ready dict, for `verify`."""

    def to_dict(self) -> dict[str, Any]:
        """Return the thresholds for ``json.dumps``. An unknown one is ``None`` beside its bounds."""
        return threshold_record(**{name: getattr(self, name) for name in self._NAMES}) | {
            "proved": self.proved,
            "error_bound": str(self.error_bound),
            "mean": self.mean,
            "groups": self._options.groups,
            "characteristic": self.characteristic,
        }

    def _identity(self) -> tuple[Any, ...]:
        answer = [bounds_of(getattr(self, name)) for name in self._NAMES]
        return self.model, self._shift, self.characteristic, self.proved, answer

    @property
    def _shift(self) -> int:
        """The samples that the mean costs."""
        return self._options.groups if self.mean == "estimate" else 0

    @property
    def _mean_claim(self) -> Any:
        """The mean, as the claim of a certificate holds it."""
        return {"groups": self._shift} if self._shift > 1 else self.mean

    @property
    def _setting(self) -> str:
        return f"with {mean_text(self._shift)}{self._options.field_text}"
