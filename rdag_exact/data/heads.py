"""Frets' heads, the one data set that ships with the library."""

import csv
from importlib.resources import files

from .sample import Mean, Sample


def frets_heads(mean: Mean = "estimate") -> Sample:
    """Return the head measurements of the first and second adult sons in 25 families, in millimetres.

    The variables are ``l1`` and ``b1``, the length and breadth of the first son's head, and ``l2`` and ``b2``, those
    of the second son's. The values are not centred.

    Parameters
    ----------
    mean : "estimate", "zero" or mapping
        As for `Sample.from_table`.

    References
    ----------
    G. P. Frets (1921), Genetica 3. The table is ``frets`` of the R package boot, whose licence is "Unlimited", by way
    of Rdatasets.
    """
    _, *columns = zip(
        *csv.reader(files(__package__).joinpath("frets.csv").read_text("ascii").splitlines()), strict=True
    )
    return Sample.from_table({name: values for name, *values in columns}, mean)
