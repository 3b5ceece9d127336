"""A threshold of which only bounds are proved."""

from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from rdag_exact.errors import UndecidedError


@dataclass(frozen=True, eq=False, repr=False)
class UnknownThreshold:
    """An integer from ``lower`` to ``upper``. A comparison that these do not decide raises `UndecidedError`."""

    lower: int
    upper: int

    def __repr__(self) -> str:
        return f"unknown ({self.lower} to {self.upper})"

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, UnknownThreshold) and not hasattr(other, "__float__"):
            return NotImplemented
        lower, upper = bounds_of(other)
        return self._decide("==", other, yes=self is other, no=self.upper < lower or upper < self.lower)

    def __lt__(self, other: Any) -> bool:
        lower, upper = bounds_of(other)
        return self._decide("<", other, yes=self.upper < lower, no=self.lower >= upper)

    def __le__(self, other: Any) -> bool:
        lower, upper = bounds_of(other)
        return self._decide("<=", other, yes=self.upper <= lower, no=self.lower > upper)

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _decide(self, relation: str, other: object, *, yes: bool, no: bool) -> bool:
        if not yes and not no:
            raise UndecidedError(f"the proved bounds do not decide {self} {relation} {other}; use .lower and .upper")
        return bool(yes)

    def _refuse(self) -> NoReturn:
        raise UndecidedError(f"this threshold is {self}; use .lower and .upper")

    # With a hash, `threshold in {2, 3}` would be false.
    __bool__ = __index__ = __hash__ = _refuse


Threshold: TypeAlias = int | UnknownThreshold


def between(lower: int, upper: int) -> Threshold:
    """Return the threshold with these proved bounds, which is an ``int`` where they meet."""
    return lower if lower == upper else UnknownThreshold(lower, upper)


def bounds_of(threshold: Threshold) -> tuple[int, int]:
    """Return the lower and the upper bound of a threshold, known or not."""
    return (threshold.lower, threshold.upper) if isinstance(threshold, UnknownThreshold) else (threshold, threshold)


def known(threshold: Threshold) -> int | None:
    """Return a threshold as JSON and tables hold it: ``None`` if it is unknown."""
    return None if isinstance(threshold, UnknownThreshold) else threshold


def threshold_record(**thresholds: Threshold) -> dict[str, int | None]:
    """Return named thresholds for JSON, each beside its ``_lower_bound`` and ``_upper_bound``."""
    record: dict[str, int | None] = {}
    for name, threshold in thresholds.items():
        lower, upper = bounds_of(threshold)
        record |= {name: known(threshold), f"{name}_lower_bound": lower, f"{name}_upper_bound": upper}
    return record
