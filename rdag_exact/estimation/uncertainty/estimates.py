"""A fit's estimates, with its means and intercepts, and the variance of each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import sympy
from flint import arb, fmpq

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.enclosures import Enclosure, enclosed_numbers
from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors import LimitError, NotApplicableError, UndecidedError
from rdag_exact.errors.limits import Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.parametrisations.kinds import DirectedParametrisation, parametrisation_of
from rdag_exact.parametrisations.points import KINDS, ByColour, ModelPoint, by_colour

from .information import asymptotic_variances, summed_means

LOCATIONS = "means", "intercepts"
_JOB = "the inverse of the information"
# Rational variances are written out while the vertices, times the parameters, times their bits, stay below this.
_MOST_RATIONAL_WORK = 2_000_000


@dataclass(frozen=True)
class Variances(Enclosure):
    """The vector of `asymptotic_variances` at the parameters ``inputs`` of a model."""

    model: ColouredGraph
    inputs: tuple[sympy.Expr, ...]
    n: int
    groups: tuple[tuple[int, tuple[fmpq, ...]], ...]

    # Symmetric models have many equal errors, and proving them equal is slow.
    settles_ties = False

    def _at(self, values: Iterable[Any], steps: int | None = None) -> list[Any]:
        form, budget = parametrisation_of(self.model), Budget(steps, _JOB)
        # Σ is paid for before the values are read, as an irrational one may cost as much.
        size, is_inverted = form.graph.size, not isinstance(form, DirectedParametrisation)
        budget.spend(size * (size * (1 + len(self.groups)) + len(form.graph.tails)) + is_inverted * size**3 // 20)
        return asymptotic_variances(form, list(values), self.n, self.groups, budget)

    def enclose(self, bits: int, steps: int | None = None) -> list[arb]:
        for extra in 64, 256, 1024, 4096:
            with working_precision(bits + extra), suppress(ZeroDivisionError):
                balls = self._at(map(to_ball, self.inputs), steps)
                if all(ball.rel_accuracy_bits() >= bits for ball in balls):
                    return balls
        raise UndecidedError("the information is singular at this estimate, or nearly so: it has no standard errors")

    def exactly(self, values: Sequence[Any]) -> list[Any]:
        return self._at(values)

    def numbers(self) -> list[sympy.Expr]:
        """Return the variances as fractions where those are short, and else as numbers known to any precision."""
        if all(x.is_Rational for x in self.inputs):
            values = list(map(to_fmpq, self.inputs))
            if len(self.model.vertices) * len(values) * sum(x.height_bits() for x in values) <= _MOST_RATIONAL_WORK:
                with suppress(LimitError, ZeroDivisionError):
                    return list(map(to_sympy, self._at(values)))
        return enclosed_numbers(self)


@dataclass(eq=False)
class Estimates:
    """The estimates of one parametrisation, that of ``model``: the point's own, or that of its orientation."""

    point: ModelPoint
    model: ColouredGraph
    n: int
    groups: dict[Any, tuple[int, list[fmpq]]]

    @cached_property
    def parameters(self) -> dict[str, ByColour]:
        """The model's parameters, by kind and colour."""
        return self.point.parameters if self.model is self.point.model else self.point.named_values

    @cached_property
    def keys(self) -> dict[str, list[Any]]:
        """The keys of each kind of estimate, in the order of `asymptotic_variances`."""
        keys = {kind: list(own) for kind, own in self.parameters.items()}
        places = [x if label is None else (x, label) for label in self.groups for x in self.model.vertices]
        return keys | dict.fromkeys(LOCATIONS[: 1 + ("coefficients" in keys)] if places else (), places)

    @property
    def shown(self) -> list[str]:
        """The kinds in the order of a table, which has the intercepts or else the means."""
        return [kind for kind in KINDS if kind in self.keys] + [kind for kind in LOCATIONS if kind in self.keys][-1:]

    def names(self, kind: str) -> list[str]:
        """Return the keys of one kind as text."""
        if kind not in LOCATIONS:
            return list(getattr(self.model, f"{KINDS[kind][0]}_colour_names").values())
        return [f"{x}" if label is None else f"{x} in {label}" for label in self.groups for x in self.model.vertices]

    def values(self, kind: str) -> ByColour:
        """Return the estimates of one kind."""
        if kind == "means":
            return by_colour(self.keys[kind], (x for _, means in self.groups.values() for x in means))
        return self._intercepts if kind == "intercepts" else self.parameters[kind]

    @cached_property
    def _intercepts(self) -> ByColour:
        slopes, values = list(self.parameters["coefficients"].values()), []
        for _, means in self.groups.values():
            for mean, parents in zip(means, self.model.numbered.incoming, strict=True):
                terms = [to_sympy(-x) * slopes[t] for t, x in summed_means(parents, means).items()]
                values.append(sympy.Add(to_sympy(mean), *terms))
        return by_colour(self.keys["intercepts"], values)

    @cached_property
    def variances(self) -> Variances:
        """The variances of all estimates."""
        values = tuple(x for own in self.parameters.values() for x in own.values())
        if self.point.is_complex or not all(x.is_number for x in values):
            raise NotApplicableError("standard errors need real data without symbols, that identify all parameters")
        groups = tuple((size, tuple(means)) for size, means in self.groups.values())
        return Variances(self.model, values, self.n, groups)

    def by_kind(self, values: Sequence[Any]) -> dict[str, list[Any]]:
        """Cut a list with an item for each estimate into one for each kind."""
        items = iter(values)
        return {kind: list(islice(items, len(keys))) for kind, keys in self.keys.items()}


def estimates_with(point: ModelPoint, n: int, groups: dict[Any, Any], kind: str | None = None) -> Estimates:
    """Return the estimates of the model's own parameters, or of those of its orientation if only that has this kind."""
    candidates = [Estimates(point, model, n, groups) for model in (point.model, point.rdag) if model is not None]
    if found := [own for own in candidates if kind is None or kind in own.keys]:
        return found[0]
    if kind in LOCATIONS and not groups:
        raise NotApplicableError(f"{kind} belong to the fit of rational observations with mean='estimate'")
    raise NotApplicableError(f"this kind of model has no {kind}: it has {', '.join(candidates[0].keys)}")
