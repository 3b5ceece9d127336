"""`Sample`: exact data with named variables and a stated mean."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from flint import fmpq

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report
from rdag_exact.errors import ArgumentError, DataError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance, one_of
from rdag_exact.errors.limits import DENSE_ROWS

from .arrays import is_list_like, own_values
from .cells import exact_cell, within_memory
from .inputs import CONSTRUCTORS, is_table, matrix_columns, row_names, table_columns
from .moments import Means, Moments, mean_text
from .observations import Observations
from .scatter import Scatter, checked_scatter

if TYPE_CHECKING:
    import sympy

Mean: TypeAlias = Literal["estimate", "zero"] | Mapping[Any, Any]

_MATRIX_NOUNS = ("observation", "variable")


class Sample(Displayed):
    """Observations of named variables, held exactly. Build one with a ``from_...`` method or `read_sample`.

    A cell may be an integer, a fraction, a ``Decimal``, text such as ``"1.5e-3"`` or ``"1/3"``, or a float, which
    stands for the shortest decimal that gives it back. In a small sample it may also be a sympy expression in real
    symbols, algebraic numbers and ``I``. ``None``, NaN, an empty text and ``NA`` are missing values.

    A column is read when a model first uses it, so the others may hold anything. Variables meet vertices by name,
    as text. The work done on the data is kept for the next model.
    """

    def __init__(
        self, source: Observations | Scatter, mean: Mean = "estimate", literal: bool = False, **options: Any
    ) -> None:
        if options or not isinstance(source, Observations | Scatter):
            raise ArgumentError(f"Sample is not called directly: {CONSTRUCTORS}")
        self._source, self._literal = source, instance("literal", literal, bool)
        self._mean, self._known_means = _checked_mean(mean)
        if source.groups and self._mean != "estimate":
            raise ArgumentError("groups= estimates the means of each group, so it needs mean='estimate'")

    @classmethod
    def from_table(
        cls,
        columns: Any,
        mean: Mean = "estimate",
        *,
        drop_incomplete: bool = False,
        missing: Iterable[object] = (),
        groups: Any = None,
        literal: bool = False,
    ) -> Sample:
        """Build a sample from named columns, one row an observation.

        Parameters
        ----------
        columns : mapping or data frame
            ``{variable: values}``, or a pandas, polars or Arrow table.
        mean : "estimate", "zero" or mapping
            Subtract the sample mean, nothing, or the known mean of each variable.
        drop_incomplete : bool
            Leave out the rows that lack a value which the model uses. Otherwise such a row is an error.
        missing : list
            Further codes for a missing value, such as -999 or "refused".
        groups : name of a column
            Give each of the groups that it labels its own means. The other parameters are common to all.
        literal : bool
            Take the digits of floats literally. Otherwise columns that are dependent up to rounding are an error.
        """
        return cls(Observations(*table_columns(columns), drop_incomplete, missing, groups), mean, literal)

    @classmethod
    def from_matrix(
        cls,
        Y: Any,
        variables: Iterable[Any] | None = None,
        mean: Mean = "zero",
        *,
        drop_incomplete: bool = False,
        missing: Iterable[object] = (),
        groups: Any = None,
        literal: bool = False,
    ) -> Sample:
        """Build a sample from the matrix Y of Makam, Reichenbach and Seigal: one row a variable.

        Parameters
        ----------
        Y : nested lists, numpy array or sympy matrix
        variables : list
            The name of each row.
        mean, drop_incomplete, missing, groups, literal
            As for `from_table`, but the mean is zero by default, as in the paper.
        """
        rows = matrix_columns(Y, "Y")
        source = Observations(row_names(variables, len(rows)), rows, drop_incomplete, missing, groups, _MATRIX_NOUNS)
        return cls(source, mean, literal)

    @classmethod
    def from_covariance(
        cls,
        covariance: Any,
        n: int,
        *,
        divisor: Literal["n", "n-1"] | int | None = None,
        variables: Iterable[Any] | None = None,
        mean: Literal["estimate", "zero"] = "estimate",
        literal: bool = False,
    ) -> Sample:
        """Build a sample from its covariance matrix.

        Parameters
        ----------
        covariance : matrix or pandas frame
            Symmetric up to rounding. On the variables of a model it must be positive semidefinite, and of a rank that
            ``n`` observations can give.
        n : int
            The number of observations.
        divisor : "n", "n-1" or int
            What the sums of products were divided by. It has no default: R, numpy and pandas use ``"n-1"``.
        variables : list
            The name of each row. A frame brings its own.
        mean : "estimate" or "zero"
            Whether the sample mean was subtracted before the products were taken.
        literal : bool
            As for `from_table`.
        """
        one_of("mean", mean, ("estimate", "zero"))
        return cls(checked_scatter(covariance, n, divisor, variables, literal), mean, literal)

    @property
    def variables(self) -> tuple[Any, ...]:
        """The names of the variables."""
        return self._source.names

    @property
    def n(self) -> int:
        """The number of observations, incomplete ones included."""
        return self._source.n

    @property
    def mean(self) -> str:
        """How the data are centred: ``"estimate"``, ``"zero"`` or ``"known"``."""
        return self._mean

    @property
    def groups(self) -> tuple[Any, ...]:
        """The labels of the groups that have their own means. Empty without ``groups=``."""
        return tuple(self._source.groups.labels) if self._source.groups else ()

    def moments(self, variables: Sequence[Any]) -> Moments:
        """Return the exact sums of products of some variables, in FLINT's terms, for the library's algorithms."""
        names = list(map(str, variables))
        try:
            with within_memory(self._source.file or "the sample"):
                moments = self._source.moments(self._positions(names), self._means(names))
        except ArgumentError as error:
            raise DataError(str(error)) from None
        moments.names, moments.literal = names, self._literal
        moments.estimated_means = moments.estimated_means or int(self._mean == "estimate")
        moments.mean_text = mean_text(self._mean, moments.estimated_means)
        return moments

    def matrix(self, variables: Iterable[Any] | None = None) -> sympy.ImmutableMatrix:
        """Return the centred matrix Y, one row for each variable, as a sympy matrix."""
        import sympy

        rows = self.moments(self._chosen(variables)).observations()
        if rows is None:
            raise NotApplicableError("this sample was built from a covariance matrix, so it has no observations")
        return sympy.ImmutableMatrix([[as_sympy(x) for x in row] for row in rows])

    def covariance(self, variables: Iterable[Any] | None = None) -> sympy.ImmutableMatrix:
        """Return the sample covariance, with divisor n, as a sympy matrix."""
        import sympy

        size = len(chosen := self._chosen(variables))
        DENSE_ROWS.check(size, "the sample covariance")
        entries = self.moments(chosen).covariances(sorted([*range(size)] * size), [*range(size)] * size)
        return sympy.ImmutableMatrix(size, size, entries)

    def _chosen(self, variables: Iterable[Any] | None) -> list[Any]:
        if variables is not None and not (is_list_like(variables) and (variables := list(variables))):
            raise ArgumentError(f"variables must be a list of names, not {brief(variables)}")
        return list(self.variables if variables is None else variables)

    @cached_property
    def _position(self) -> dict[str, int | None]:
        names = list(map(str, self.variables))
        position: dict[str, int | None] = dict(zip(names, count()))
        if len(position) < len(names):
            position.update({name: None for k, name in enumerate(names) if position[name] != k})
        return position

    def _positions(self, names: list[str]) -> list[int]:
        positions = [position for position in map(self._position.get, names) if position is not None]
        if len(set(positions)) == len(names):
            return positions
        source = self._source.file or "the sample"
        if absent := [name for name in names if name not in self._position]:
            more = f" (nor {brief(absent[1:])})" if absent[1:] else ""
            shown = ", ".join(map(brief, list(self._position)[:40])) + (", ..." if len(self._position) > 40 else "")
            advice = self._source.file and ". If these are not its columns, give header_row=, separator= or names="
            if any("\ufffd" in name for name in self._position):
                advice = ". The header is not UTF-8: name the file's encoding, such as encoding='cp1252'"
            elif set(map(str.casefold, absent)) & set(map(str.casefold, self._position)):
                advice = ". Names must agree in upper and lower case"
            raise DataError(f"{source} has no variable {brief(absent[0])}{more}; it has {shown}{advice}")
        if doubled := [name for name in names if self._position[name] is None]:
            raise DataError(f"{source} has more than one variable named {brief(doubled[0])}")
        name = next(name for name, times in Counter(names).items() if times > 1)
        raise DataError(f"two of the vertices are both named {brief(name)} as text, so they cannot meet their data")

    def _means(self, names: list[str]) -> Means:
        if self._mean != "known":
            return [fmpq(0)] * len(names) if self._mean == "zero" else None
        if absent := [name for name in names if self._known_means.get(name) is None]:
            raise DataError(f"mean gives no value for {brief(absent[0])}")
        return [self._known_means[name] for name in names]

    def _identity(self) -> tuple[Any, ...]:
        shape = tuple(map(str, self.variables)), self.n, self._mean
        return shape, self._known_means, self._literal, self._source

    def report(self) -> Report:
        """Describe the sample as plain data."""
        names = ", ".join(map(str, self.variables[:30])) + (", ..." if len(self.variables) > 30 else "")
        parts = [f"Variables ({len(self.variables):,}): {names}"]
        if isinstance(self._source, Scatter):
            parts.append(f"From a covariance matrix with divisor {self._source.divisor:,}.")
        else:
            parts += ["Observations that lack a value which a model uses are left out."] * self._source.drop_incomplete
            parts += [f"In the file: {'; '.join(self._source.notes)}."] * bool(self._source.notes)
        origin = f" from {self._source.file}" if self._source.file else ""
        return Report(f"Sample{origin} with n = {self.n:,}", mean_text(self._mean, len(self.groups)), parts)


def checked_sample(sample: object) -> Sample:
    """Return a sample, or named columns as `Sample.from_table` reads them. A bare array's layout is not guessed."""
    if isinstance(sample, Sample):
        return sample
    if not is_table(sample):
        raise ArgumentError(f"sample must be a Sample or a data frame, not a {type(sample).__name__}: {CONSTRUCTORS}")
    return Sample.from_table(sample)


def _checked_mean(mean: Any) -> tuple[str, dict[str, Any]]:
    if not isinstance(mean, Mapping) and not (hasattr(mean, "keys") and hasattr(mean, "dtype")):
        if not isinstance(mean, str) or mean not in ("estimate", "zero"):
            raise ArgumentError(f"mean must be 'estimate', 'zero' or a mapping of known means, not {brief(mean)}")
        return mean, {}
    known = {}
    pairs = mean.items() if isinstance(mean, Mapping) else zip(mean.keys(), own_values(mean), strict=True)
    for name, value in pairs:
        try:
            if str(name) in known:
                raise ArgumentError("it is given twice")
            known[str(name)] = exact_cell(value)
        except ArgumentError as error:
            raise ArgumentError(f"the mean of {brief(name)}: {error}") from None
    return "known", known
