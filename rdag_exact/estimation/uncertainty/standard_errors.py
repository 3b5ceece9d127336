"""`StandardErrors`, and the mappings by kind of estimate that they share with intervals."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import sympy
from flint import fmpq

from rdag_exact.algebra.accuracy import Recomputed
from rdag_exact.algebra.number_records import NumberWriter
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report, Table, WithDecimal
from rdag_exact.parametrisations.points import ByColour, ModelPoint

from .estimates import LOCATIONS, Estimates, estimates_with

T = TypeVar("T")

# sympy tries to factor whatever stands under a root.
_MOST_BITS_IN_A_ROOT = 128


@dataclass(frozen=True, eq=False, repr=False)
class ByKind(Recomputed, Displayed, Generic[T]):
    """Something for each estimate of a fit. It is computed when it is first asked for."""

    point: ModelPoint
    n: int
    groups: dict[Any, tuple[int, list[fmpq]]]

    @abstractmethod
    def _computed(self, estimates: Estimates) -> dict[str, list[Any]]:
        """Return the items of each kind of estimate."""

    @cached_property
    def _known(self) -> dict[str, dict[Any, T]]:
        return {}

    def _mapping(self, kind: str) -> dict[Any, T]:
        if kind not in self._known:
            # There may be very many means, so they wait until they are asked for.
            estimates = estimates_with(self.point, self.n, self.groups if kind in LOCATIONS else {}, kind)
            for own, items in self._computed(estimates).items():
                self._known.setdefault(own, ByColour(zip(estimates.keys[own], items, strict=True)))
        return self._known[kind]

    def _named(self) -> dict[str, list[tuple[str, T]]]:
        own = estimates_with(self.point, self.n, self.groups)
        return {kind: list(zip(own.names(kind), self._mapping(kind).values(), strict=True)) for kind in own.shown}

    @property
    def coefficients(self) -> dict[Any, T]:
        """For λ, by edge colour."""
        return self._mapping("coefficients")

    @property
    def variances(self) -> dict[Any, T]:
        """For ω, by vertex colour."""
        return self._mapping("variances")

    @property
    def covariances(self) -> dict[Any, T]:
        """For the error covariances of a path diagram, by colour."""
        return self._mapping("covariances")

    @property
    def vertex_concentrations(self) -> dict[Any, T]:
        """For δ of an RCON model, by vertex colour."""
        return self._mapping("vertex_concentrations")

    @property
    def edge_concentrations(self) -> dict[Any, T]:
        """For ρ of an RCON model, by edge colour."""
        return self._mapping("edge_concentrations")

    @property
    def means(self) -> dict[Any, T]:
        """For the means, by vertex, or by ``(vertex, group)``."""
        return self._mapping("means")

    @property
    def intercepts(self) -> dict[Any, T]:
        """For the intercepts, by vertex, or by ``(vertex, group)``."""
        return self._mapping("intercepts")


@dataclass(frozen=True, eq=False, repr=False)
class StandardErrors(ByKind[sympy.Expr]):
    """The square roots of the diagonal of the inverse expected information at the MLE, as exact sympy numbers."""

    def _computed(self, estimates: Estimates) -> dict[str, list[Any]]:
        return estimates.by_kind(list(map(_square_root, estimates.variances.numbers())))

    def _identity(self) -> tuple[Any, ...]:
        return self.point, self.n, self.groups

    def to_dict(self) -> dict[str, Any]:
        """Return each kind of estimate as a list of names, exact values and decimals."""
        named = self._named()
        writer = NumberWriter(x for own in named.values() for _, x in own)
        return {kind: [{"name": name, **writer.record(x)} for name, x in own] for kind, own in named.items()}

    def report(self) -> Report:
        """Describe the errors as plain data."""
        rows = [(row_label(kind), name, WithDecimal(x)) for kind, own in self._named().items() for name, x in own]
        return Report(
            "Standard errors from the expected information", "exact", [Table(("parameter", "of", "error"), rows)]
        )


def row_label(kind: str) -> str:
    """Return what one estimate of a kind is called."""
    return kind.removesuffix("s").replace("_", " ")


def _square_root(value: sympy.Expr) -> sympy.Expr:
    is_long = value.is_Rational and max(value.p, value.q).bit_length() > _MOST_BITS_IN_A_ROOT
    return sympy.sqrt(value, evaluate=not is_long)
