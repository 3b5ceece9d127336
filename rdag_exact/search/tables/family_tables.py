"""The thresholds of a family of models, over a grid of its parameters."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product, starmap
from math import prod
from typing import Any, Literal, NamedTuple

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of
from rdag_exact.errors.limits import LISTED
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.provable import Doubt
from rdag_exact.ranks.any_model import thresholds
from rdag_exact.ranks.unknown import bounds_of, known
from rdag_exact.running.runner import Folder, Result, Runner
from rdag_exact.search.user_functions import checked_function, column_value, function_name
from rdag_exact.structure.wording import in_characteristic

from .colour_thresholds import Outcome
from .own_columns import Columns, new_columns, own_columns
from .tabulated import ResultTable

_RDAG_COLUMNS = (*Outcome._fields[:6], "proved")
_THRESHOLDS = {"RDAG": ("existence", "uniqueness"), "RCON": ("weak", "existence"), "PathDiagram": ("bounded",)}
_NAMES = "weak", "bounded", "existence", "uniqueness"
_COLUMNS = (*_NAMES, *(f"{name}_{end}" for name in _NAMES for end in ("lower", "upper")), "proved")


def threshold_table(
    family: Callable[..., ColouredGraph],
    parameters: Mapping[str, Iterable[Any]],
    *,
    columns: Columns = None,
    directed: bool = True,
    mean: Literal["zero", "estimate"] = "zero",
    characteristic: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: Folder = None,
    progress: bool = True,
) -> ResultTable:
    """Tabulate the thresholds of a family of models. A row that fails keeps its place, and says why.

    Parameters
    ----------
    family : callable
        Takes the parameters as keywords and returns a model, or ``None`` to leave that row out.
    parameters : mapping
        ``{name: its values}``. There is a row for each combination.
    columns : mapping or list, optional
        As for `census`.
    directed : bool
        ``False`` takes each DAG as the `RCON` model on its graph. A family may also return such models itself.
    mean, characteristic
        As for `thresholds`.
    workers, executor, checkpoint, progress
        As for `census`.

    Returns
    -------
    ResultTable
        With the parameters, the thresholds and ``proved``. The ``_lower`` and ``_upper`` bounds are those of Theorem
        5.3, or those that are proved where a threshold is unknown. A column ``error`` appears if some row failed.
    """
    axes = _axes(parameters)
    own = own_columns(columns, (*_COLUMNS, "error", *axes))
    characteristic = checked_characteristic(characteristic)
    options = {"mean": one_of("mean", mean, ("zero", "estimate")), "characteristic": characteristic}
    task = partial(_row, checked_function("family", family), instance("directed", directed, bool), options, own)
    title = f"Thresholds of {function_name(family, 'a family')}" + ("" if directed else " without directions")
    title += " with an estimated mean" if mean == "estimate" else ""
    title += in_characteristic(characteristic)
    points = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
    with Runner(workers, executor, progress) as runner:
        runner.keep_in(checkpoint, title, family, axes, *([own] if own else []))
        shards = starmap(_Point, enumerate(points))
        results = runner.results("thresholds", task, shards, len(points), final=lambda r: "error" not in _named(r[1]))
        records = [point | _named(values) for (_, values), point in zip(results, points, strict=True) if values]
    if records and not any("proved" in record for record in records):
        where = ", ".join(f"{name}={brief(records[0][name])}" for name in axes)
        raise ArgumentError(f"every row of the table failed, the first at {where} with {records[0]['error']}")
    present = set().union(*records) if records else set(_RDAG_COLUMNS)
    header = (*axes, *(name for name in (*_COLUMNS, *own, "error") if name in present or name in own))
    rows = tuple(tuple(map(record.get, header)) for record in records)
    if failed := sum("proved" not in record for record in records):
        return ResultTable(title, header, rows, False, doubt=Doubt(f"{failed:,} of {len(rows):,} rows failed"))
    return ResultTable(title, header, rows, all(record["proved"] for record in records))


def _axes(parameters: Any) -> dict[str, list[Any]]:
    axes = {}
    for name, values in new_columns("parameters", parameters, (*_COLUMNS, "error")).items():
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


def _named(values: tuple[Any, ...]) -> dict[str, Any]:
    """A checkpoint holds a row as pairs of a name and a value, or as the values of an RDAG model alone."""
    return dict(zip(_RDAG_COLUMNS, values, strict=True) if values and isinstance(values[0], int) else values)


def _row(
    family: Callable[..., Any], directed: bool, options: dict[str, Any], own: dict[str, Any], point: _Point
) -> Result:
    try:
        if (model := family(**point.keywords)) is None:
            return 1, ()
        model = model.to_rcon() if not directed and isinstance(model, RDAG) else model
        record = _thresholds(model, options)
    except Exception as error:
        return 1, (("error", f"{type(error).__name__}: {error}"),)
    for name, column in own.items():
        try:
            record[name] = column_value(name, column, model)
        except ArgumentError as error:
            record.setdefault("error", f"in {name}, {type(error.__cause__).__name__}: {error.__cause__}")
    return 1, tuple(record.items())


def _thresholds(model: Any, options: dict[str, Any]) -> dict[str, Any]:
    found: Any = thresholds(model, **options)
    record = {"proved": found.proved and (model.kind != "RDAG" or found.bounds.proved)}
    for name in _THRESHOLDS[model.kind]:
        record[name] = known(threshold := getattr(found, name))
        if model.kind == "RDAG" or record[name] is None:
            in_paper = model.kind == "RDAG" and getattr(found.bounds, name)
            record[f"{name}_lower"], record[f"{name}_upper"] = in_paper or bounds_of(threshold)
    return record
