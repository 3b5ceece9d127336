"""Generic ranks of the augmented sample matrices (Makam, Reichenbach and Seigal, Definitions 4.1 and 5.1)."""

from dataclasses import dataclass
from typing import Any

from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import LimitError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import SAMPLE_SIZE, OverBudget
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.certificate import Certificate, certificate
from rdag_exact.structure.orientation import directed_form

from ..options import BUDGET, Options, RankNumber, RankResult, pattern_of


@dataclass(frozen=True, eq=False, repr=False)
class GenericRank(RankResult):
    """The generic ranks of M, which is (β + 1) × αn, and of M′, which is M without its top row."""

    model: RDAG
    colour: Colour
    n: int
    alpha: int
    beta: int
    rank_m: int
    rank_m_prime: int
    proved: bool
    certificate: Certificate | None
    _options: Options

    def report(self) -> Report:
        """Describe the ranks as plain data."""
        width = self.alpha * self.n
        rows = [("M", self.beta + 1, width, self.rank_m), ("M′", self.beta, width, self.rank_m_prime)]
        title = f"Generic ranks for colour {self.colour} with n = {self.n}{self._options.field_text}"
        return self._report(title, [Table(("matrix", "rows", "columns", "rank"), rows)])

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.colour, self.n, self._options.characteristic, self.rank_m_prime, self.proved


def generic_rank(
    model: RDAG | RCON, colour: Colour, n: int, *, characteristic: int = 0, budget: int = BUDGET
) -> GenericRank:
    """Return the ranks of a vertex colour's matrices M and M′ for n generic samples, with a proof.

    Parameters
    ----------
    model : RDAG, InvariantModel or orientable RCON
    colour : a vertex colour
    n : int
    characteristic : int
        0, or a prime p for the ranks over the algebraic closure of F_p.
    budget : int
        As for `thresholds`.
    """
    options, model = Options.checked(characteristic, budget), directed_form(model, "generic_rank")
    number, children, reduction = _reduce(model, colour, n, options)
    reduction.settle(options.budget)
    rank, n, proved = reduction.lower, reduction.samples, reduction.lower == reduction.upper
    # The top row lies in the span of the others exactly when they span everything.
    rank_m = rank + (rank < n * len(children))
    proof = None
    if proved:
        claim = {"rank_m": rank_m, "rank_m_prime": rank, "colour": number, "n": n}
        evidence = {"lower": reduction.lower_evidence(), "upper": reduction.upper_evidence()}
        proof = certificate(model, claim | {"characteristic": str(options.characteristic)}, evidence)
    beta = len(reduction.pattern.rows)
    return GenericRank(model, colour, n, len(children), beta, rank_m, rank, proved, proof, options)


@dataclass(frozen=True, eq=False, repr=False)
class SubspaceBound(RankNumber):
    """The best subspace bound. It is always proved: a subspace attains it, and a point shows that none is better."""

    colour: Colour
    n: int
    bound: int
    _options: Options
    proved: bool = True

    def __int__(self) -> int:
        return self.bound

    def report(self) -> Report:
        """Describe the bound as plain data."""
        setting = f"colour {self.colour} with n = {self.n}{self._options.field_text}"
        return self._report(f"The best subspace bound on the rank of M′ is {self.bound}, for {setting}")


def subspace_bound(
    model: RDAG | RCON, colour: Colour, n: int, *, characteristic: int = 0, budget: int = BUDGET
) -> SubspaceBound:
    """Return the least value of β − dim U + n·dim N(U) over all spaces U of coefficient vectors.

    N(U) is spanned by the columns of the colour's coefficient matrices Λ(λ), for λ in U. The least value is the
    non-commutative rank of M′. It bounds the generic rank from above and usually equals it.

    Parameters
    ----------
    model, colour, n, characteristic, budget
        As for `generic_rank`. If the budget ends first, this raises `LimitError`.
    """
    options, model = Options.checked(characteristic, budget), directed_form(model, "subspace_bound")
    *_, reduction = _reduce(model, colour, n, options)
    try:
        return SubspaceBound(colour, reduction.samples, reduction.best_subspace_bound(options.budget), options)
    except OverBudget:
        raise LimitError(f"colour {colour}: the best subspace was not found within budget={budget:,}") from None


def _reduce(model: RDAG, colour: Any, n: int, options: Options) -> tuple[int, tuple[int, ...], Reduction]:
    number, samples = model.vertex_colour_number(colour), whole_number("n", n, 1)
    SAMPLE_SIZE.check(samples, "a generic rank")
    children = model.numbered.vertex_classes[number]
    return number, children, Reduction(pattern_of(model.numbered, children), samples, options.characteristic)
