"""The exact laws of maximum likelihood estimators (Käufl, Theorem 5.2 and Proposition 6.1)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Report, Table
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import instance, whole_number
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.proofs.provable import RANDOM_POINTS, Provable
from rdag_exact.ranks import generic_rank, thresholds
from rdag_exact.structure.orientation import directed_form

from .determinants import chi_squared_obstacle
from .matrices import DenseRows, are_equal, family, free_entries, symmetric_matrix, symmetric_rows
from .projections import completion, invariant_matrix
from .riesz import BlockLaw, RieszLaw
from .sympy_values import CountsMeans, Mean, exact, lost_to, means_text, sample_size


def mle_law(
    model: InvariantModel,
    n: int | sympy.Symbol | None = None,
    covariance: Any = None,
    mean: Mean = "zero",
    *,
    groups: int | None = None,
) -> MleLaw:
    """Return the law of the MLE ψ(π(S)) of an invariant model.

    Parameters
    ----------
    model : InvariantModel
    n : int, optional
        The number of observations. Without it, the law holds the symbol n.
    covariance : matrix, optional
        The true Σ, which must lie in the model, or Ω = π(Σ). By default `invariant_matrix`.
    mean, groups
        As for `null_law`.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> law = rd.mle_law(rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)], ["(2 3)"]))
    >>> law.joint.shape, law.by_orbit[2].degrees_of_freedom
    ({1: n/2, 2: n}, 2*n - 1)
    """
    size, lost = sample_size(n), lost_to(mean, groups)
    orbits = dict(zip(instance("model", model, InvariantModel).representatives, model.orbits, strict=True))
    least = lost + max(-(-len(family(model, v)) // len(orbit)) for v, orbit in orbits.items())
    if isinstance(size, int) and size < least:
        raise NotApplicableError(f"the MLE exists from n = {least:,} on, not at {size:,}")
    rows = symmetric_rows(model, invariant_matrix(model) if covariance is None else covariance, "covariance")
    _require_markov(model, rows)
    effective = sympy.S.One * (size - lost)
    shapes = {v: effective * len(orbit) / 2 for v, orbit in orbits.items()}
    graph = graph_of_orbits(model)
    return MleLaw(model, size, lost, RieszLaw(graph, _on_orbits(model, graph, rows) * effective / size, shapes))


def graph_of_orbits(model: InvariantModel) -> InvariantModel:
    """Return the model without symmetries that has one block for each orbit, named after its representative.

    Parameters
    ----------
    model : InvariantModel

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.graph_of_orbits(rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)], ["(2 3)"]))
    InvariantModel.parse('block 1: 1; block 2: 2; 1 -> 2')
    """
    firsts = instance("model", model, InvariantModel).representatives
    first_of = {block: first for first, orbit in zip(firsts, model.orbits, strict=True) for block in orbit}
    edges = [(first_of[parent], first) for first in firsts for parent in model.block_parents(first)]
    return InvariantModel({first: model.blocks[first] for first in firsts}, edges)


def _on_orbits(model: InvariantModel, graph: InvariantModel, rows: DenseRows) -> sympy.ImmutableMatrix:
    place = [graph.position[colour] for colour in model.vertex_colours.values()]
    entries: dict[tuple[int, int], sympy.Expr] = {}
    for i, j in free_entries(model):
        if not are_equal(entries.setdefault((place[i], place[j]), rows[i][j]), rows[i][j]):
            where = f"{model.vertices[i]} and {model.vertices[j]}"
            raise ArgumentError(f"the matrix is not invariant: its entry for {where} differs from others in its orbit")
    return symmetric_matrix(len(graph.vertices), entries)


def _require_markov(model: InvariantModel, rows: DenseRows) -> None:
    incoming = model.numbered.incoming
    missing = [(i, j) for i in range(len(rows)) for j in range(i) if j not in incoming[i] and i not in incoming[j]]
    if any(rows[i][j] != 0 for i, j in missing):
        completed = completion(model, rows).tolist()
        for i, j in missing:
            if not are_equal(rows[i][j], completed[i][j]):
                raise ArgumentError(
                    f"covariance is not in the model: its entry for {model.vertices[j]} and {model.vertices[i]} is "
                    "not the one that the graph implies. To use only the entries on the graph, give its projection"
                )


@dataclass(frozen=True, eq=False, repr=False)
class MleLaw(CountsMeans, Displayed):
    """The result of `mle_law`.

    Attributes
    ----------
    model : InvariantModel
    n : int or Symbol
    estimated_means : int
    joint : RieszLaw
        The law of the MLE on the `graph_of_orbits`. An orbit of k blocks has the shape Nk/2, where N is n less
        ``estimated_means``. Its mean is NΩ/n.
    """

    model: InvariantModel
    n: int | sympy.Symbol
    estimated_means: int
    joint: RieszLaw

    @property
    def by_orbit(self) -> dict[Label, BlockLaw]:
        """The law of the Cholesky parameters of the MLE, by the representative of each orbit (Theorem 5.2)."""
        return self.joint.by_block

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.n, self.estimated_means, self.joint

    def on_orbits(self, matrix: Any) -> sympy.ImmutableMatrix:
        """Return an invariant matrix, such as a fitted covariance, as a point of ``joint``."""
        return _on_orbits(self.model, self.joint.model, symmetric_rows(self.model, matrix))

    def determinant_moment(self, order: Any = None) -> sympy.Expr:
        """Return E det(Σ̂)^δ, by default in the symbol delta (Proposition 6.1). It is ``oo`` where δ is too small."""
        delta = exact("order", sympy.Symbol("delta") if order is None else order)
        return self.joint.determinant_moment({v: delta * len(self.model.orbit(v)) for v in self.model.representatives})

    def report(self) -> Report:
        """Describe the law as plain data."""
        size = f"n = {self.n:,}" if isinstance(self.n, int) else f"{self.n} observations"
        setting = f"A generalised Riesz law on the graph of orbits, for {size}, {means_text(self.estimated_means)}."
        return Report(
            "Law of the MLE", "exact", [setting, self.joint.table("orbit of"), Formula("mean", self.joint.mean)]
        )


class VarianceLaw(NamedTuple):
    """For one vertex colour, ``factor`` · ω̂/ω has the χ² law with ``degrees_of_freedom``."""

    factor: int
    degrees_of_freedom: int


@dataclass(frozen=True, eq=False, repr=False)
class VarianceLaws(CountsMeans, Provable):
    """The result of `variance_laws`. The estimates of different colours are independent."""

    by_colour: dict[Colour, VarianceLaw]
    n: int
    estimated_means: int
    proved: bool
    doubt = RANDOM_POINTS

    def _identity(self) -> tuple[Any, ...]:
        return self.n, self.estimated_means, self.by_colour

    def report(self) -> Report:
        """Describe the laws as plain data."""
        caption = (
            f"Each nα·ω̂/ω is χ², independently of the others, for n = {self.n:,}, {means_text(self.estimated_means)}."
        )
        rows = [(str(colour), *law) for colour, law in self.by_colour.items()]
        table = Table(("vertex colour", "nα", "degrees of freedom"), rows, caption)
        return self._report("Laws of the estimated variances", [table])


def variance_laws(model: ColouredGraph, n: int, mean: Mean = "zero", *, groups: int | None = None) -> VarianceLaws:
    """Return the χ² law of the estimated variance of each vertex colour.

    The degrees of freedom are Nα − β, where N is n less the number of estimated means of a variable. Below the
    uniqueness threshold, the generic rank of the design takes the place of β.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
    n : int
    mean, groups
        As for `null_law`.

    Raises
    ------
    NotApplicableError
        If the colouring is not compatible, a pooled regression depends on its own outcomes, or n is too small.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.variance_laws(rd.example("0.1"), 5).by_colour["blue"]
    VarianceLaw(factor=10, degrees_of_freedom=9)
    """
    directed, lost = directed_form(model, "variance_laws"), lost_to(mean, groups)
    effective = whole_number("n", n, 1) - lost
    if obstacle := chi_squared_obstacle(directed):
        raise NotApplicableError(f"no law is proved for the variances of this model, as {obstacle}")
    found = thresholds(directed)
    if effective < found.existence:
        raise NotApplicableError(f"the MLE exists from n = {found.existence + lost:,} on, not at {n:,}")
    laws, proved = {}, True
    for colour, own in found.by_colour.items():
        rank = own.beta
        if not isinstance(own.uniqueness, int) or effective < own.uniqueness:
            generic = generic_rank(directed, colour, effective)
            rank, proved = generic.rank_m_prime, proved and generic.proved
        laws[colour] = VarianceLaw(int(n) * own.alpha, effective * own.alpha - rank)
    return VarianceLaws(laws, int(n), lost, proved)
