"""The one progress bar, for a terminal and for Jupyter."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

QUIET_SECONDS = 2.0


@contextmanager
def progress_bar(total: int | None, what: str, unit: str, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function ``advance(steps)``. A bar appears once the work has lasted two seconds, and goes at its end.

    Output that is redirected to a file or a pipe gets no bar.
    """
    # tqdm's own delay would still build a widget for every short job, and a notebook stores them all.
    start, done = monotonic(), 0
    bar: Any = None

    with ExitStack() as stack:

        def advance(steps: int) -> None:
            nonlocal bar, done
            done += steps
            if bar is not None:
                bar.update(steps)
            elif shown and monotonic() - start >= QUIET_SECONDS:
                bar = stack.enter_context(_bar(total, done, what, unit))

        yield advance


def _bar(total: int | None, done: int, what: str, unit: str) -> Any:
    with warnings.catch_warnings():
        # Without ipywidgets, tqdm warns and then draws a text bar, which serves as well.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    large = total is None or total >= 10_000
    # None shows the bar on a terminal only, and a notebook's output is no terminal.
    hidden = False if "ipykernel" in sys.modules else None
    return tqdm(total=total, initial=done, desc=what, unit=f" {unit}", unit_scale=large, leave=False, disable=hidden)
