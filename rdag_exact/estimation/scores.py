"""The score equations of a model, in symbols."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.arithmetic import Arithmetic, Entry, Pairs, SparseRows
from rdag_exact.parametrisations.exact_values import Expressions
from rdag_exact.parametrisations.kinds import parametrisation_of
from rdag_exact.parametrisations.matrices import covariance, symbolic_point
from rdag_exact.parametrisations.names import parameter_symbols, symbols_for
from rdag_exact.structure.orientation import find_orientation


@dataclass(frozen=True, eq=False, repr=False)
class ScoreEquations(Displayed, Sequence[Any]):
    """The result of `score_equations`: a sequence of expressions that vanish at the critical points.

    Attributes
    ----------
    by_parameter : mapping
        For each parameter, the derivative by it of ℓ = log det Ψ − tr(ΨS), which is 2/n times the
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
        """The equations without their denominators. A solution counts only if Ψ is invertible."""
        return tuple(sympy.fraction(sympy.together(equation))[0] for equation in self)

    def __len__(self) -> int:
        return len(self.by_parameter)

    def __iter__(self) -> Any:
        return iter(self.by_parameter.values())

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def _identity(self) -> tuple[Any, ...]:
        return self.parameters, self.by_parameter

    def report(self) -> Report:
        """Describe the equations as plain data."""
        table = Table(("parameter", "derivative of ℓ"), list(self.by_parameter.items()))
        return Report(f"{len(self):,} score equations", "exact", ["Here ℓ = log det Ψ − tr(ΨS).", table])


def score_equations(model: ColouredGraph, sample: Sample | None = None) -> ScoreEquations:
    """Return the derivatives of the log-likelihood by each parameter, for any colouring.

    Parameters
    ----------
    model : RDAG, InvariantModel, RCON or PathDiagram
        An RCON model is written in the parameters of its orientation, or in δ and ρ if it has none.
    sample : Sample, optional
        Real data. Without it, each entry of the sample covariance, with divisor n, is a symbol ``s_i_j``.
    """
    if isinstance(model, RCON) and (orientation := find_orientation(model)):
        model = orientation.witness
    form, symbols = parametrisation_of(model), parameter_symbols(model)
    TERMS.check(10 * sum((len(parents) + 1) ** 2 for parents in form.graph.incoming), "the score equations")
    derivatives = form.derivatives(symbols, _Sums())
    pairs = sorted({(i, j) for own in derivatives for i, j in own if i <= j})
    entries = dict(zip(pairs, _covariances(model, sample, pairs), strict=True))
    if isinstance(model, RDAG):
        traces = [-power / x for x, power in form.determinant_factors(symbols)] + [0] * len(model.edge_colour_keys)
    elif isinstance(model, PathDiagram):
        factors = symbolic_point(model).determinant_factors
        traces = [sympy.Add(*(-power * sympy.cancel(x.diff(v) / x) for x, power in factors)) for v in symbols]
    else:
        sigma = covariance(model)
        traces = [_Sums().dot([(sigma[place], x) for place, x in own.items()]) for own in derivatives]
    # The derivative of log det Ψ is tr(ΣΨ′).
    scores = [
        trace + _Sums().dot([(-entries[min(place), max(place)], x) for place, x in own.items()])
        for trace, own in zip(traces, derivatives, strict=True)
    ]
    labelled = {(model.vertices[i], model.vertices[j]): x for (i, j), x in entries.items()}
    return ScoreEquations(dict(zip(symbols, scores, strict=True)), labelled)


class _Sums(Arithmetic):
    def inverse(self, rows: SparseRows) -> SparseRows:
        return Expressions((), "the score equations", is_complex=False).inverse(rows)

    def dot(self, pairs: Pairs) -> sympy.Expr:
        return sympy.Add(*(x * term for x, y in pairs for term in sympy.Add.make_args(y)))


def _covariances(model: ColouredGraph, sample: Sample | None, pairs: list[Entry]) -> list[sympy.Expr]:
    if sample is None:
        return symbols_for("s", [(model.vertices[i], model.vertices[j]) for i, j in pairs])
    moments = checked_sample(sample).moments(model.vertices)
    if moments.is_complex:
        raise NotApplicableError("score_equations needs real data")
    return moments.covariances(*zip(*pairs, strict=True))
