"""What the rank functions share: their options, a colour's pattern, and the words for what a result rests on."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.display.displayed import Displayed
from rdag_exact.errors.arguments import whole_number
from rdag_exact.linear_forms.core import ERROR_BOUND
from rdag_exact.linear_forms.pattern import Pattern
from rdag_exact.models.numbered import Numbered

BUDGET = 20_000_000


class Options(NamedTuple):
    """The field, and the steps that each attempt at an upper bound may take."""

    characteristic: int
    budget: int

    @classmethod
    def checked(cls, characteristic: int, budget: int) -> "Options":
        """Return the options, or refuse them."""
        return cls(checked_characteristic(characteristic), whole_number("budget", budget))

    @property
    def field_text(self) -> str:
        """The field, as the end of a sentence."""
        return f", in characteristic {self.characteristic}" if self.characteristic else ""


def pattern_of(graph: Numbered, children: Iterable[int]) -> Pattern:
    """Return M′ for these children with one sample: its rows are edge colours, and its variables parents."""
    incoming = graph.incoming
    return Pattern([(child, incoming[child]) for child in children])


class RankResult(Displayed):
    """A result that is proved unless the search for an upper bound ran out of budget."""

    proved: bool

    @property
    def error_bound(self) -> Fraction:
        """The most that the chance of a wrong result can be: 0 if it is proved."""
        return Fraction(0) if self.proved else ERROR_BOUND

    @property
    def status(self) -> str:
        """What the result rests on, in a few words."""
        bits = ERROR_BOUND.denominator.bit_length() - 1
        return "proved" if self.proved else f"not proved: from random points, wrong with a chance of at most 2^-{bits}"
