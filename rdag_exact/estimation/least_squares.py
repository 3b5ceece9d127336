"""One least squares problem for each vertex colour (Makam, Reichenbach and Seigal, Algorithm 1 and Theorem 4.4)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import dependent_variables
from rdag_exact.data.sample import Sample
from rdag_exact.display.parts import Part, Table
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.names import colour_symbols
from rdag_exact.proofs.certificate import Certificate

from .method import Method
from .normal_equations import blocks_by_colour, grams_with_variables
from .regression_certificate import regression_certificate
from .regressions import ColourFit, Directions, Regression
from .solution import Solution

_NAMED = 4


class LeastSquares(Method):
    """The fit of a DAG, which is ``model`` or its orientation. The regressions decide existence for any colouring."""

    def __init__(
        self, model: ColouredGraph, sample: Sample, moments: Moments, rdag: RDAG, regressions: Sequence[Regression]
    ) -> None:
        super().__init__(model, sample, moments)
        self.rdag, self.regressions = rdag, regressions
        self._exists = 0 not in [regression.residual for regression in regressions]

    @property
    def exists(self) -> bool:
        return self._exists

    @cached_property
    def directions(self) -> Directions:
        """For each coefficient that the data leave free, how the others move with it."""
        return dict(sorted([item for regression in self.regressions for item in regression.directions.items()]))

    @cached_property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        if not self.directions or not self.exists:
            return ()
        named = list(colour_symbols(self.rdag).edges.values())
        symbols = [sympy.Symbol(named[t].name, complex=True) if self.is_complex else named[t] for t in self.directions]
        return tuple(map(self.unused, symbols))

    def unused(self, symbol: sympy.Symbol) -> sympy.Symbol:
        """Return a symbol, or a dummy in its place if the data hold one of that name."""
        taken = {x.name for x in ring.symbols} if not self.is_rational and (ring := self.moments.ring) else set()
        return sympy.Dummy(symbol.name, **symbol.assumptions0) if symbol.name in taken else symbol

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        return iter([self.solution({}, {})])

    def solution(self, variances: Mapping[int, Any], coefficients: Mapping[int, Any], **known: Any) -> Solution:
        """Return the least squares point with some values replaced, moved along each free direction by its symbol."""
        graph, split = self.rdag.numbered, self.rdag.numbered.vertex_colour_count
        values: list[Any] = [None] * (split + graph.edge_colour_count)
        for s, own in enumerate(self.regressions):
            values[s] = (
                variances[s] if s in variances else own.residual / (self.likelihood.n * len(graph.vertex_classes[s]))
            )
            for t, x in own.point.items():
                values[split + t] = coefficients.get(t, x)
        if self.directions:
            moves: dict[int, list[Any]] = {}
            for symbol, (free, direction) in zip(self.free_symbols, self.directions.items(), strict=True):
                for t, weight in ({free: 1} | direction).items():
                    moves.setdefault(split + t, []).append(as_sympy(weight) * symbol)
            values = [sympy.Add(as_sympy(x), *moves[k]) if k in moves else x for k, x in enumerate(values)]
            known["free_symbols"] = self.free_symbols
        return Solution(self.model, values, self.rdag, self.is_complex, likelihood=self.likelihood, **known)

    @property
    def base_point(self) -> dict[int, Any]:
        """Least squares coefficients by edge colour, with those that the data leave free at 0."""
        return {t: value for regression in self.regressions for t, value in regression.point.items()}

    @cached_property
    def by_colour(self) -> dict[Colour, ColourFit]:
        """The verdict of Theorem 4.4 for each vertex colour."""
        keys, groups = self.rdag.vertex_colour_keys, self.rdag.numbered.linked_groups
        linked = {s: names for group in groups for names in [tuple(keys[s] for s in group)] for s in group}
        return {
            key: ColourFit(self.rdag, key, linked.get(s, ()), regression)
            for s, (key, regression) in enumerate(zip(keys, self.regressions, strict=True))
        }

    @cached_property
    def within_rounding(self) -> tuple[Colour, ...]:
        """The vertex colours for which `mle` would have refused, had the floats not been taken literally."""
        if not (moments := self.moments).literal or not any(moments.squared_errors):
            return ()
        graph, (blocks, _) = self.rdag.numbered, blocks_by_colour(self.rdag, moments)
        return tuple(
            colour
            for s, colour in enumerate(self.rdag.vertex_colour_keys)
            if any(dependent_variables(moments, gram) for gram in grams_with_variables(graph, s, blocks[s]))
        )

    def certificate(self) -> Certificate | None:
        return regression_certificate(self.rdag, self.moments, self.regressions) if self.is_rational else None

    def no_mle_text(self) -> str:
        faults = [own for own in self.by_colour.values() if not own.exists]
        reasons = "; ".join(own.dependency_text() for own in faults[:_NAMED])
        more = f"; and likewise for {len(faults) - _NAMED:,} more colours" if len(faults) > _NAMED else ""
        return f"The likelihood grows without bound as a variance tends to 0: {reasons}{more}."

    def notes(self) -> list[Part]:
        if self.exists and not self.directions:
            return []
        rows = [(str(x.colour), x.alpha, x.beta, x.rank, x.verdict) for x in self.by_colour.values()]
        # Long tables are cut on screen, so the colours at fault come first.
        rows.sort(key=lambda row: (row[-1] != "unbounded", row[-1] == "unique"))
        return [Table(("vertex colour", "α", "β", "rank of M′", "verdict"), rows)]
