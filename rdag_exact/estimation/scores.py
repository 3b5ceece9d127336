"""The score equations of a model, in symbols."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import SCORE_TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.names import colour_symbols, symbols_for
from rdag_exact.structure.orientation import directed_form


@dataclass(frozen=True, eq=False, repr=False)
class ScoreEquations(Displayed, Sequence[Any]):
    """The result of `score_equations`: a sequence of expressions that vanish at the critical points.

    Attributes
    ----------
    by_parameter : mapping
        For each symbol ω and λ, the derivative by it of ℓ = log det Ψ − tr(ΨS), which is 2/n times the
        log-likelihood, plus a constant.
    covariances : mapping
        The entries of the sample covariance S that occur, by pairs of vertices: symbols, or the sample's values.
    """

    by_parameter: Mapping[sympy.Symbol, sympy.Expr]
    covariances: Mapping[tuple[Any, Any], sympy.Expr]

    @property
    def parameters(self) -> tuple[sympy.Symbol, ...]:
        """The unknowns, as in `concentration`: each ω, then each λ."""
        return tuple(self.by_parameter)

    @property
    def polynomials(self) -> tuple[sympy.Expr, ...]:
        """The equations without their denominators. A solution counts only if no ω is zero."""
        return tuple(sympy.fraction(sympy.together(equation))[0] for equation in self)

    def __len__(self) -> int:
        return len(self.by_parameter)

    def __iter__(self) -> Any:
        return iter(self.by_parameter.values())

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def report(self) -> Report:
        """Describe the equations as plain data."""
        table = Table(("parameter", "derivative of ℓ"), list(self.by_parameter.items()))
        return Report(f"{len(self):,} score equations", "exact", ["Here ℓ = log det Ψ − tr(ΨS).", table])


def score_equations(model: ColouredGraph, sample: Sample | None = None) -> ScoreEquations:
    """Return the derivatives of the log-likelihood by each variance and coefficient, for any colouring.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        An RCON model is written in the parameters of its orientation.
    sample : Sample, optional
        Real data. Without it, each entry of the sample covariance, with divisor n, is a symbol ``s_i_j``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.score_equations(rd.RDAG.parse("red: 3 -> 1, 3 -> 2"))[-1]
    (-2*lambda_red*s_3_3 + 2*s_3_2)/omega_2 + (-2*lambda_red*s_3_3 + 2*s_3_1)/omega_1
    """
    directed = directed_form(model, "score_equations")
    graph, symbols = directed.numbered, colour_symbols(directed)
    SCORE_TERMS.check(sum((len(parents) + 1) ** 2 for parents in graph.incoming))
    variances, coefficients = list(symbols.vertices.values()), list(symbols.edges.values())
    families = [[*parents, child] for child, parents in enumerate(graph.incoming)]
    pairs = sorted({(i, j) for family in families for i in family for j in family if i <= j})
    entries = dict(zip(pairs, _covariances(directed, sample, pairs), strict=True))

    squares: list[list[Any]] = [[] for _ in variances]
    slopes: list[dict[int, list[Any]]] = [{} for _ in coefficients]
    for child, parents in enumerate(graph.incoming):
        s, weights = graph.vertex_colour[child], {child: 1} | {j: -coefficients[t] for j, t in parents.items()}
        for i, x in weights.items():
            with_residual = [y * entries[min(i, j), max(i, j)] for j, y in weights.items()]
            squares[s] += [x * term for term in with_residual]
            if i != child:
                slopes[parents[i]].setdefault(s, []).extend(2 * term for term in with_residual)
    scores = [
        (sympy.Add(*terms) - len(members) * omega) / omega**2
        for terms, members, omega in zip(squares, graph.vertex_classes, variances, strict=True)
    ]
    scores += [sympy.Add(*(sympy.Add(*terms) / variances[s] for s, terms in own.items())) for own in slopes]
    labelled = {(directed.vertices[i], directed.vertices[j]): x for (i, j), x in entries.items()}
    return ScoreEquations(dict(zip([*variances, *coefficients], scores, strict=True)), labelled)


def _covariances(model: RDAG, sample: Sample | None, pairs: list[tuple[int, int]]) -> list[sympy.Expr]:
    if sample is None:
        return symbols_for("s", [(model.vertices[i], model.vertices[j]) for i, j in pairs])
    moments = checked_sample(sample).moments(model.vertices)
    if moments.is_complex:
        raise NotApplicableError("score_equations needs real data")
    return moments.covariances(*zip(*pairs, strict=True))
