"""The working precision of ball arithmetic."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

# FLINT keeps one precision for all threads, so they take turns.
_TURN = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with balls at this precision, and restore the previous one afterwards."""
    with _TURN, ctx.workprec(bits):
        yield
