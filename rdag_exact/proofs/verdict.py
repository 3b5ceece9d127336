"""The answer to a question of yes or no."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Part, Report

from .certificate import Certificate


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Displayed):
    """Yes or no, with the reason. It is truthy for yes.

    Attributes
    ----------
    statement : str
        The answer as a sentence.
    holds : bool
    reason : str
    witness : object
        What shows the answer; each question documents its own.
    proved : bool
    certificate : dict or None
        For `verify`. ``None`` where the witness says it all, or where the answer is not proved.
    """

    statement: str
    holds: bool
    reason: str
    witness: Any = None
    proved: bool = True
    # Both are called on demand, and must pickle: pass a functools.partial or a bound method, not a lambda.
    certify: Callable[[], Certificate] | None = None
    details: Callable[[], Sequence[Part]] | None = None

    def __bool__(self) -> bool:
        return self.holds

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof as a JSON-ready dict."""
        return self.certify() if self.certify and self.proved else None

    def report(self) -> Report:
        """Describe the verdict as plain data."""
        parts = [self.reason, *(self.details() if self.details else ())]
        return Report(self.statement, "proved" if self.proved else "not proved", parts, self.proved)
