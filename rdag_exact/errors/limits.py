"""The stated limits, which `docs/limits.md` lists. Those on size are fixed; `more_work` raises those on work."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from .arguments import brief, whole_number
from .classes import LimitError

WORK_FACTOR = ContextVar("work_factor", default=1)


@contextmanager
def more_work(factor: int) -> Iterator[None]:
    """Multiply every limit on work by a factor, inside a ``with`` block.

    Parameters
    ----------
    factor : int
        At least 1. Time and memory may grow by as much.
    """
    token = WORK_FACTOR.set(whole_number("factor", factor, 1))
    try:
        yield
    finally:
        WORK_FACTOR.reset(token)


class Limit(NamedTuple):
    """The most of one thing that the library takes on."""

    default: int
    what: str
    is_work: bool = False

    @property
    def most(self) -> int:
        """The limit now in force."""
        return self.default * WORK_FACTOR.get() if self.is_work else self.default

    def check(self, size: int, place: str = "") -> None:
        """Refuse a size past the limit. ``place`` names the job or the file."""
        if size > self.default and size > self.most:
            found = f"{size:,}" if size < 10**30 else brief(size)
            advice = "; more_work raises this limit" if self.is_work else ""
            where = f"{place}: " if place else ""
            raise LimitError(f"{where}{self.what} is {found}, past the limit of {self.most:,}{advice}")


class OverBudget(LimitError):
    """A `Budget` is spent. A search for evidence catches this and tries another way."""


class Budget:
    """A running count of steps, so that a computation ends at the same place on every machine."""

    def __init__(self, steps: int | None = None, job: str = "this computation") -> None:
        self.steps = self._allowed = STEPS.most if steps is None else steps
        self._job = job

    def spend(self, steps: int) -> None:
        """Pay for work before doing it."""
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget(f"{self._job} needs over {self._allowed:,} steps; more_work raises this limit")

    def spend_on_matrix(self, height: int, width: int) -> None:
        """Pay for one elimination or product of matrices of words in FLINT."""
        self.spend(height * width * (200 + min(height, width)) // 2000 + 1)


# Input
VERTICES = Limit(5_000_000, "the number of vertices")
EDGES = Limit(20_000_000, "the number of edges")
LABEL_DIGITS = Limit(1_000, "the number of digits in an integer label")
DATA_FILE_BYTES = Limit(4_000_000_000, "the size of a data file in bytes")
DOCUMENT_BYTES = Limit(1_000_000_000, "the size in bytes of a model file, certificate or unpacked workbook")
LINE_LENGTH = Limit(50_000_000, "the number of characters in a line")
CELLS = Limit(200_000_000, "the number of values in a data set")
NUMBER_LENGTH = Limit(1_000_000, "the number of characters in a number")
DECIMAL_EXPONENT = Limit(100_000, "the size of a decimal exponent")
SAMPLE_SIZE = Limit(10**18, "the number of observations")
CHARACTERISTIC_BITS = Limit(512, "the number of bits in the characteristic")
SYMBOLS = Limit(500, "the number of symbols in the data")
FIELD_DEGREE = Limit(64, "the degree of the number field that the data generate")
NESTING = Limit(100, "the depth of nesting")
DIGITS = Limit(2_000, "the number of digits of a probability or a quantile")

# Memory
MATRIX_ROWS = Limit(20_000, "the number of rows in a sympy matrix")
DENSE_ROWS = Limit(3_000, "the number of rows in a dense matrix")
RANK_ENTRIES = Limit(12_000_000, "the number of entries in a matrix modulo a prime")
EXACT_BITS = Limit(4_000_000_000, "the number of bits in an exact result")
ENUMERATED_VERTICES = Limit(8, "the number of vertices of the models to count or list")
SELECTED_VARIABLES = Limit(62, "the number of variables in a model selection")
PARENT_SETS = Limit(25_000_000, "the number of sets of parents to tabulate")
DRAWN_PARTS = Limit(1_500, "the number of vertices and edges in a picture")

# Work. A step is about one pass of a short Python loop, and an operation one product of words in FLINT.
STEPS = Limit(20_000_000, "the number of steps", is_work=True)
OPERATIONS = Limit(40_000_000_000, "the number of arithmetic operations", is_work=True)
TERMS = Limit(2_000_000, "the number of terms in symbolic expressions", is_work=True)
WORKING_BITS = Limit(40_000, "the working precision in bits", is_work=True)
LISTED = Limit(1_000_000, "the number of items to list or repeat", is_work=True)
TABULATED_MODELS = Limit(1_000_000_000, "the number of models to tabulate", is_work=True)
VISITED_MODELS = Limit(10_000_000, "the number of models to build one by one", is_work=True)


def rank_entries(height: int, width: int, prime: int, *, packed: bool = True) -> int:
    """Count a matrix against `RANK_ENTRIES`: packed bits cost far less than words, and longer integers far more."""
    if prime == 2 and packed:
        return height * width // 32
    return height * width * (1 if prime < 2**64 else prime.bit_length() // 2)
