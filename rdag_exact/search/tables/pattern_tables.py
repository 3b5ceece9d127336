"""The thresholds that occur among the patterns of one vertex colour, beside the bounds of Theorem 5.3."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from rdag_exact.errors.arguments import instance, whole_number
from rdag_exact.errors.limits import ENUMERATED_VERTICES
from rdag_exact.running.runner import Folder, Result, Runner
from rdag_exact.search.enumeration.frames import decoded
from rdag_exact.search.enumeration.restrictions import ANY_NUMBER, Restrictions, number_range, numbers_text
from rdag_exact.search.enumeration.shards import Shard, all_shards, job_size, shard_rows

from .census_cells import Tally, distinct
from .colour_thresholds import Outcome, colour_outcomes
from .tabulated import ResultTable

_COLUMNS = ("alpha", "beta", "r", *Outcome._fields[:6], "patterns", "example")


def pattern_table(
    children: int | range,
    parents: int,
    edge_colours: int | range | None = None,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: Folder = None,
    insist: bool = False,
    progress: bool = True,
) -> ResultTable:
    """Tabulate the thresholds of every pattern of one vertex colour, up to reordering and renaming.

    A pattern has a row for each child and a column for each parent, and an entry is an edge colour or no edge.
    Rows and columns may be empty. The thresholds of a vertex colour in any model depend on its pattern alone.

    Parameters
    ----------
    children : int or range
        The number α of vertices of the colour.
    parents : int
        The most parents they have between them. Children and parents are at most 8 together.
    edge_colours : int or range, optional
        The number β of edge colours. By default, any.
    workers, executor, checkpoint, insist, progress
        As for `census`.

    Returns
    -------
    ResultTable
        A row for each (α, β, r) and pair of thresholds that occurs, with the four bounds of Theorem 5.3 for this
        colour, the number of patterns, and an example with the fewest parents.
    """
    alphas, most = number_range("children", children), whole_number("parents", parents)
    whole_number("children", alphas[0], 1)
    ENUMERATED_VERTICES.check(alphas[-1] + most, "children and parents together")
    colours = ANY_NUMBER if edge_colours is None else number_range("edge_colours", edge_colours)
    title = f"Thresholds of the patterns with α = {numbers_text(alphas)} and at most {most} parent{'s' * (most != 1)}"
    title += "" if edge_colours is None else f", for β = {numbers_text(colours)}"
    kind = Restrictions(edge_colours=colours, patterns=True)
    stages = {f"patterns {a}x{p}": (a + p, replace(kind, parents=p)) for a in alphas for p in range(most + 1)}
    tally, insist = Tally(), instance("insist", insist, bool)
    with Runner(workers, executor, progress) as runner:
        totals = {name: job_size(*stages[name], one_by_one=False, insist=insist) for name in reversed(stages)}
        runner.keep_in(checkpoint, title)
        for name, stage in stages.items():
            for _, cells in runner.results(name, _tallied, all_shards(*stage, one_by_one=False), totals[name]):
                tally.add(cells)
    cells = sorted(tally.cells())
    rows = tuple((*values[:-1], count, decoded(example, kind)) for values, count, example in cells)
    return ResultTable(title, _COLUMNS, rows, not any(values[-1] for values, _, _ in cells))


def _tallied(shard: Shard) -> Result:
    tally = Tally()
    for frame, rows in shard_rows(shard):
        betas = rows.max(axis=1) + 1 if frame.edges else np.zeros(len(rows), dtype=np.uint8)
        outcomes = np.broadcast_to(colour_outcomes(frame, 0, rows), (len(rows), 8))
        for beta in np.unique(betas).tolist():
            places = np.flatnonzero(betas == beta)
            for first, word, count in distinct(outcomes[places]):
                *thresholds_and_bounds, unproved, r = word.to_bytes(8, "little")
                values = frame.colour.count(0), beta, r, *thresholds_and_bounds, unproved
                tally.add([(values, count, frame.coded(rows[places[first]].tolist()))])
    return tally.result()
