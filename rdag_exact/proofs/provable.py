"""The one way in which a result says whether it is proved."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Part, Report

ERROR_BITS = 128


class Doubt(NamedTuple):
    """Why a result is not proved, in a few words, and a bound on the chance that it is wrong if one is known."""

    reason: str = ""
    error_bound: Fraction | None = None


RANDOM_POINTS = Doubt(f"from random points, wrong with a chance of at most 2^-{ERROR_BITS}", Fraction(1, 2**ERROR_BITS))


class Provable(Displayed):
    """A result with ``proved``. A subclass sets ``doubt``, which is read only where ``proved`` is false."""

    proved: bool
    doubt: Doubt = Doubt()

    @property
    def error_bound(self) -> Fraction | None:
        """The most that the chance of a wrong result can be: 0 if it is proved, and ``None`` if no bound is known."""
        return Fraction(0) if self.proved else self.doubt.error_bound

    @property
    def status(self) -> str:
        """What the result rests on, in a few words."""
        return "proved" if self.proved else f"not proved: {self.doubt.reason}".removesuffix(": ")

    def _report(self, title: str, parts: Sequence[Part] = ()) -> Report:
        return Report(title, self.status, parts, self.proved)
