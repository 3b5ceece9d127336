"""The thresholds of a family of models, over a grid of its parameters."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from math import prod
from typing import Any, Literal, NamedTuple

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.errors import ArgumentError, RdagError
from rdag_exact.errors.arguments import brief, one_of
from rdag_exact.errors.limits import LISTED
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.ranks.any_model import thresholds
from rdag_exact.ranks.unknown import known
from rdag_exact.running.runner import Folder, Result, Runner
from rdag_exact.search.user_functions import checked_function

from .colour_thresholds import Outcome
from .tabulated import ResultTable, new_columns

_COLUMNS = (*Outcome._fields[:6], "proved")


def threshold_table(
    family: Callable[..., ColouredGraph],
    parameters: Mapping[str, Iterable[Any]],
    *,
    mean: Literal["zero", "estimate"] = "zero",
    characteristic: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: Folder = None,
    progress: bool = True,
) -> ResultTable:
    """Tabulate the thresholds of a family of models beside the bounds of Theorem 5.3.

    Parameters
    ----------
    family : callable
        Takes the parameters as keywords and returns a model, or ``None`` to leave that row out.
    parameters : mapping
        ``{name: its values}``. There is a row for each combination.
    mean, characteristic
        As for `thresholds`.
    workers, executor, checkpoint, progress
        As for `census`.

    Returns
    -------
    ResultTable
        With the parameters, ``existence``, ``uniqueness``, their ``_lower`` and ``_upper`` bounds, and ``proved``.
    """
    axes = _axes(parameters)
    characteristic = checked_characteristic(characteristic)
    options = {"mean": one_of("mean", mean, ("zero", "estimate")), "characteristic": characteristic}
    task = partial(_row, checked_function("family", family), options)
    title = f"Thresholds of {getattr(family, '__name__', '<lambda>').replace('<lambda>', 'a family')}"
    title += " with an estimated mean" if mean == "estimate" else ""
    title += f" in characteristic {characteristic}" if characteristic else ""
    points = list(product(*axes.values()))
    with Runner(workers, executor, progress) as runner:
        runner.keep_in(checkpoint, title, family, axes)
        shards = (_Point(place, dict(zip(axes, point, strict=True))) for place, point in enumerate(points))
        results = [values for _, values in runner.results("thresholds", task, shards, len(points))]
    rows = tuple((*point, *values) for point, values in zip(points, results, strict=True) if values)
    return ResultTable(title, (*axes, *_COLUMNS), rows, all(row[-1] for row in rows))


def _axes(parameters: Any) -> dict[str, list[Any]]:
    axes = {}
    for name, values in new_columns("parameters", parameters, _COLUMNS).items():
        if isinstance(values, str | set | frozenset) or not isinstance(values, Iterable):
            raise ArgumentError(f"the values of {name} must be a list or a range, not {brief(values)}")
        given = islice(values, LISTED.most + 1)
        axes[name] = [value.tolist() if type(value).__module__ == "numpy" else value for value in given]
        LISTED.check(prod(map(len, axes.values())), f"the rows of a table over the values of {name}")
    return axes


class _Point(NamedTuple):
    place: int
    keywords: dict[str, Any]

    def __repr__(self) -> str:
        # A checkpoint compares this, and the repr of a value may hold an address.
        return f"row {self.place}"


def _row(family: Callable[..., Any], options: dict[str, Any], point: _Point) -> Result:
    where = ", ".join(f"{name}={brief(value)}" for name, value in point.keywords.items())
    try:
        if (model := family(**point.keywords)) is None:
            return 1, ()
        found = thresholds(model, **options)
    except RdagError as error:
        raise type(error)(f"at {where}: {error}") from error
    except Exception as error:
        raise ArgumentError(f"the family failed at {where} with {type(error).__name__}: {error}") from error
    bounds = (*found.bounds.existence, *(found.bounds.uniqueness or (None, None)))
    return 1, (known(found.existence), known(found.uniqueness), *bounds, found.proved and found.bounds.proved)
