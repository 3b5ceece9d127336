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
CERTIFICATE_FILE_BYTES = Limit(1_000_000_000, "the size of a certificate file in bytes")
LABEL_DIGITS = Limit(1_000, "the number of digits in an integer label")
CHARACTERISTIC_BITS = Limit(512, "the number of bits in the characteristic")
RANK_SAMPLES = Limit(10**15, "the number of samples in a generic rank")
RANK_ENTRIES = Limit(12_000_000, "the number of entries in the matrix that is left after peeling")


def rank_entries(height: int, width: int, prime: int, *, packed: bool = True) -> int:
    """Count a matrix against `RANK_ENTRIES`: packed bits cost far less than words, and longer integers far more."""
    if prime == 2 and packed:
        return height * width // 32
    return height * width * (1 if prime < 2**64 else prime.bit_length() // 2)
