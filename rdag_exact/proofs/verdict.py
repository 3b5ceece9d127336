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
    """Yes or no, with the reason. It is truthy for yes, and ``==`` compares only the answer.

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
    error_bits : int or None
        Where the answer rests on a random test, it is wrong with probability at most ``2**-error_bits``.
    """

    statement: str
    holds: bool
    reason: str
    proved: bool = True
    # These are called on demand, and must pickle: pass a functools.partial or a bound method, not a lambda.
    find_witness: Callable[[], Any] | None = None
    certify: Callable[[], Certificate] | None = None
    details: Callable[["Verdict"], Sequence[Part]] | None = None
    error_bits: int | None = None

    def __bool__(self) -> bool:
        return self.holds

    def __eq__(self, other: object) -> bool:
        return self.holds == other if isinstance(other, int | Verdict) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.holds)

    @cached_property
    def witness(self) -> Any:
        """What shows the answer. It is built when first asked for."""
        return self.find_witness() if self.find_witness else None

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof as a JSON-ready dict."""
        return self.certify() if self.certify and self.proved else None

    def report(self) -> Report:
        """Describe the verdict as plain data."""
        parts = [self.reason, *(self.details(self) if self.details else ())]
        chance = f": error at most 2^-{self.error_bits}" if self.error_bits else ""
        return Report(self.statement, "proved" if self.proved else f"not proved{chance}", parts, self.proved)
