"""The answer to a question of yes or no."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rdag_exact.display.parts import Part, Report
from rdag_exact.errors import NotApplicableError

from .certificate import Certificate
from .provable import Doubt, Provable


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Provable):
    """Yes or no, with the reason. It is truthy for yes, and equals ``True`` or ``False``.

    Two verdicts on one question are equal if their answers are. Between two questions, ``==`` could ask for the same
    answer or for the same verdict, so it raises where those differ: compare ``.holds``.

    ``statement`` is the answer as a sentence. Each question documents its own ``witness``.
    """

    statement: str
    holds: bool
    reason: str
    proved: bool = True
    # These are called on demand, and must pickle: pass a functools.partial or a bound method, not a lambda.
    find_witness: Callable[[], Any] | None = None
    certify: Callable[[], Certificate] | None = None
    details: Callable[["Verdict"], Sequence[Part]] | None = None
    doubt: Doubt = Provable.doubt

    def __bool__(self) -> bool:
        return self.holds

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Verdict):
            return self.holds == other
        if self.holds == other.holds and self.statement != other.statement:
            raise NotApplicableError(
                f"{self.statement!r} and {other.statement!r} answer different questions; compare their .holds"
            )
        return self.holds == other.holds

    def __hash__(self) -> int:
        return hash(self.holds)

    @property
    def error_bits(self) -> int | None:
        """The k with ``error_bound == 2**-k``, where the answer rests on a random test."""
        return self.error_bound.denominator.bit_length() - 1 if self.error_bound else None

    @cached_property
    def witness(self) -> Any:
        """What shows the answer. It is built when first asked for."""
        return self.find_witness() if self.find_witness else None

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof for `verify`. ``None`` where the witness says it all, or where the answer is not proved."""
        return self.certify() if self.certify and self.proved else None

    def report(self) -> Report:
        """Describe the verdict as plain data."""
        return self._report(self.statement, [self.reason, *(self.details(self) if self.details else ())])

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict for ``json.dumps``."""
        return {"holds": self.holds, "reason": self.reason} | super().to_dict()
