"""The stated limits. `docs/limits.md` lists them."""

from typing import NamedTuple

from .arguments import brief
from .classes import LimitError


class Limit(NamedTuple):
    """The largest size of one thing that the library takes on."""

    most: int
    what: str

    def check(self, size: int, place: str = "") -> None:
        """Refuse a size past the limit, naming the place if there is one."""
        if size > self.most:
            found = f"{size:,}" if size < 10**30 else brief(size)
            raise LimitError(f"{place}{': ' if place else ''}{self.what} is {found}, past the limit of {self.most:,}")


VERTICES = Limit(5_000_000, "the number of vertices")
EDGES = Limit(20_000_000, "the number of edges")
MODEL_FILE_BYTES = Limit(500_000_000, "the size of a model file in bytes")
LABEL_DIGITS = Limit(1_000, "the number of digits in an integer label")
CHARACTERISTIC_BITS = Limit(512, "the number of bits in the characteristic")
