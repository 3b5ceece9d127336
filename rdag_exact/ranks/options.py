"""What the rank functions share: their options, a colour's pattern, and the words for what a result rests on."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, SupportsInt, TypeAlias

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import WORK_FACTOR
from rdag_exact.linear_forms.pattern import Pattern
from rdag_exact.models.numbered import Numbered
from rdag_exact.proofs.provable import RANDOM_POINTS, Provable

BUDGET = 20_000_000

Mean: TypeAlias = Literal["zero", "estimate"]


class Options(NamedTuple):
    """The field, the steps that each search for evidence may take, and the number of means if they are estimated."""

    characteristic: int
    budget: int
    groups: int = 1

    @classmethod
    def checked(cls, characteristic: int, budget: int) -> "Options":
        """Return the options, or refuse them."""
        factor = WORK_FACTOR.get()
        if characteristic is DEFAULTS.characteristic and budget is DEFAULTS.budget and factor == 1:
            return DEFAULTS
        return cls(checked_characteristic(characteristic), whole_number("budget", budget) * factor)

    @property
    def field_text(self) -> str:
        """The field, as the end of a sentence."""
        return f", in characteristic {self.characteristic}" if self.characteristic else ""


DEFAULTS = Options(0, BUDGET)


def pattern_of(graph: Numbered, children: Iterable[int]) -> Pattern:
    """Return M′ for these children with one sample: its rows are edge colours, and its variables parents."""
    incoming = graph.incoming
    return Pattern([(child, incoming[child]) for child in children])


class RankResult(Provable):
    """A result that is proved unless the search for an upper bound on a rank ran out of budget."""

    doubt = RANDOM_POINTS


class RankNumber(RankResult, SupportsInt):
    """A result that stands for one integer, and is equal to it."""

    def __eq__(self, other: object) -> bool:
        return int(self) == other

    def __hash__(self) -> int:
        return hash(int(self))
