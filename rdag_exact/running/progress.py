"""The one progress bar, for a terminal and for Jupyter."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0


@contextmanager
def progress_bar(total: int | None, what: str, unit: str, *, shown: bool = True) -> Iterator[Callable[[int], object]]:
    """Yield a function ``advance(steps)``. A bar appears after two seconds, unless the output is a file or a pipe."""
    with warnings.catch_warnings():
        # Without ipywidgets, tqdm warns and then draws a text bar, which serves as well.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    # None shows the bar on a terminal only, and a notebook's output is no terminal.
    hidden = not shown or (False if "ipykernel" in sys.modules else None)
    style = {"desc": what, "unit": f" {unit}", "unit_scale": total is None or total >= 10_000}
    with tqdm(total=total, delay=QUIET_SECONDS, leave=False, disable=hidden, **style) as bar:
        yield bar.update
