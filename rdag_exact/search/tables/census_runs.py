"""Take a census: the proved thresholds and the structure of every model on a number of vertices."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, Unpack

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.directed import RDAG
from rdag_exact.running.runner import Folder, Runner
from rdag_exact.search.enumeration.restrictions import RestrictionKeywords, Restrictions
from rdag_exact.search.enumeration.shards import all_shards, job_size
from rdag_exact.search.user_functions import checked_function

from .census_cells import COLUMNS, Tally, shard_census
from .census_results import Census, vertices_text


def census(
    vertices: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    *,
    columns: Mapping[str, Callable[[RDAG], Any]] | None = None,
    checkpoint: Folder = None,
    insist: bool = False,
    progress: bool = True,
    **restrictions: Unpack[RestrictionKeywords],
) -> Census:
    """Prove the thresholds of every model on a number of vertices, and count the models by their properties.

    The thresholds are for a known mean, in characteristic 0. The columns are ``existence`` and ``uniqueness``;
    ``existence_lower_gap``, ``existence_upper_gap``, ``uniqueness_lower_gap`` and ``uniqueness_upper_gap``, the
    distances to the bounds of Theorem 5.3; the numbers ``edges``, ``vertex_colours`` and ``edge_colours``; and the
    truth values ``equals_rcon``, ``is_group``, ``connected``, ``transitive``, ``edges_inside_colours``,
    ``compatible`` and ``proved``.

    Parameters
    ----------
    vertices : int
        Optional if ``dag`` is given.
    workers : int, optional
        The most processes to use. By default a long job takes all cores. With ``executor``, how many it has.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Where to run the shards. The result is the same.
    columns : mapping, optional
        ``{name: function of a model}``. A value is ``None``, a truth value or `Verdict`, an integer, a float, text,
        or a tuple of those.
    checkpoint : path, optional
        A folder that keeps finished shards, so that the same call resumes after an interruption.
    insist : bool
        Run a job that is past the limits of size.
    progress : bool
        Show a progress bar on a long run.
    **restrictions
        As for `all_models`.

    Returns
    -------
    Census

    Raises
    ------
    LimitError
        With the size of the job, if it is too large.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> small = rd.census(3, columns={"dimension": lambda model: model.dimension})
    >>> small.total, small.proved
    (45, True)
    >>> small.counts("is_group")
    {(False,): 19, (True,): 26}
    >>> small.examples("dimension")[2,]
    RDAG.parse('s1: 1, 2; s2: 3')
    """
    checked, own = Restrictions.read(restrictions), _own_columns(columns)
    size = checked.vertices(vertices)
    tally = Tally()
    with Runner(workers, executor, progress) as runner:
        models = job_size(size, checked, one_by_one=bool(own), insist=instance("insist", insist, bool))
        description = f"a census of the {checked.words()} on {vertices_text(size)}"
        runner.keep_in(checkpoint, description, checked.dag, checked.labels, own)
        shards = all_shards(size, checked, one_by_one=bool(own))
        for _, cells in runner.results("census", partial(shard_census, own), shards, models):
            tally.add(cells)
    return Census(size, (*COLUMNS, *own), tally.cells(), checked)


def _own_columns(columns: Any) -> dict[str, Callable[[RDAG], Any]]:
    if columns is not None and not isinstance(columns, Mapping):
        raise ArgumentError(f"columns must map names to functions of a model, not be {brief(columns)}")
    for name, function in (columns or {}).items():
        if instance("the name of a column", name, str) in (*COLUMNS, "models", "example"):
            raise ArgumentError(f"the name {name!r} is taken by a built-in column")
        checked_function(f"the column {name!r}", function)
    return dict(columns or {})
