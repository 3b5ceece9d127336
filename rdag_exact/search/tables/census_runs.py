"""Take a census: the proved thresholds and the structure of every model on a number of vertices."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Unpack

from rdag_exact.errors.arguments import instance
from rdag_exact.running.runner import Folder, Runner
from rdag_exact.search.counting.stages import can_count, counted_census
from rdag_exact.search.enumeration.restrictions import RestrictionKeywords, Restrictions, vertices_text
from rdag_exact.search.enumeration.shards import all_shards, job_size

from .census_cells import COLUMNS, UNDIRECTED_COLUMNS, Tally, shard_census
from .census_results import Census
from .own_columns import Columns, own_columns

# The uniqueness threshold of linked colours takes milliseconds a model, and five vertices have 22 million of them.
_MOST_LINKED = 10_000


def census(
    vertices: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    *,
    columns: Columns = None,
    checkpoint: Folder = None,
    insist: bool = False,
    progress: bool = True,
    **restrictions: Unpack[RestrictionKeywords],
) -> Census:
    """Prove the thresholds of every model on a number of vertices, and count the models by their properties.

    The thresholds are for a known mean, in characteristic 0. ``columns`` of the result names what is counted.

    Parameters
    ----------
    vertices : int
        Optional if a graph is given.
    workers : int, optional
        The most processes to use. By default a long job takes all cores. With ``executor``, how many it has.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Where to run the shards. The result is the same.
    columns : mapping or list, optional
        ``{name: function of a model}``. A value is ``None``, a truth value or `Verdict`, an integer, a float, text,
        or a tuple of those. A list names columns that are computed only on request:
        ``"dimension"`` and ``"class_size"``.
    checkpoint : path, optional
        A folder that keeps finished shards, so that the same call resumes after an interruption.
    insist : bool
        Run a job that is past the limits of size.
    progress : bool
        Show a progress bar on a long run.
    **restrictions
        As for `all_models`.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> small = rd.census(3, columns={"dimension": lambda model: model.dimension})
    >>> small.total, small.proved
    (45, True)
    >>> small.counts("existence", "uniqueness")
    {(1, 1): 19, (1, 2): 3, (2, 2): 19, (3, 3): 4}
    >>> small.examples("dimension")[2,]
    RDAG.parse('s1: 1, 2; s2: 3')
    """
    checked = Restrictions.read(restrictions)
    built_in = COLUMNS if checked.directed else UNDIRECTED_COLUMNS
    own = own_columns(columns, (*built_in, "models", "example"))
    size, one_by_one = checked.vertices(vertices), bool(own) or not checked.directed
    checked = checked if own else checked.for_counting()
    tally = Tally()
    with Runner(workers, executor, progress) as runner:
        models = job_size(size, checked, one_by_one=one_by_one, insist=instance("insist", insist, bool))
        description = f"a census of the {checked.words()} on {vertices_text(size)}"
        runner.keep_in(checkpoint, description, *checked.identity(), own)
        linked = checked.include_incompatible and (size <= 4 or (models is not None and models <= _MOST_LINKED))
        # A checkpoint that was begun by listing goes on that way.
        if can_count(size, checked, models) and not own and not runner.has_begun("census"):
            results = counted_census(runner, size, checked, models)
        else:
            shards = all_shards(size, checked, one_by_one=one_by_one)
            results = runner.results("census", partial(shard_census, own, linked=linked), shards, models)
        for _, cells in results:
            tally.add(cells)
    return Census(size, (*built_in, *own), tally.cells(), replace(checked, where=None))
