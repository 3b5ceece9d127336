"""Every MLE of a path diagram with one edge colour and no bidirected edge.

For a slope t, the best variance of a colour with α vertices is ζ(t)/α, where ζ adds up their mean squared residuals.
What is left to maximise is the rational function F = det(I − Λ)²/∏ζ^α. Its supremum may also be a limit: as t grows,
or at a t where I − Λ is singular and a ζ vanishes with it. Neither is a point of the model.
"""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import Any

import sympy
from flint import arb, fmpq_poly, fmpz_mat

from rdag_exact.algebra.enclosures import exact_midpoint
from rdag_exact.algebra.numbers import to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.algebra.real_roots import RealRoot, real_roots
from rdag_exact.algebra.root_expression import algebraic_expression
from rdag_exact.algebra.univariate import divides, irreducible_factors
from rdag_exact.display.parts import Formula, Part
from rdag_exact.errors.limits import OPERATIONS
from rdag_exact.parametrisations.names import colour_symbols
from rdag_exact.proofs.certificate import Certificate

from ..solution import Solution
from .diagram_method import DiagramMethod

_ONE = fmpq_poly([1])


class OneSlope(DiagramMethod):
    """The real critical points of F, compared exactly with each other and with the limits."""

    def fit(self) -> None:
        self._critical: list[tuple[RealRoot, bool]] = []
        self._is_constant = False
        determinant, residuals = self._polynomials()
        if not all(residuals):
            return
        powers = Counter[Any]()
        sizes = (-len(own) for own in self.model.numbered.vertex_classes)
        for polynomial, power in zip([determinant, *residuals], [2, *sizes], strict=True):
            for factor, multiplicity in polynomial.factor()[1]:
                powers[tuple((factor / factor.leading_coefficient()).coeffs())] += multiplicity * power
        left = [(fmpq_poly(list(key)), power) for key, power in powers.items() if power]
        top, bottom = (prod((f ** abs(e) for f, e in left if e * sign > 0), start=_ONE) for sign in (1, -1))
        # A ζ is never negative, so its real roots are rational.
        self.is_bounded = top.degree() <= bottom.degree() and not any(e < 0 and f.degree() == 1 for f, e in left)
        self._is_constant = not left
        if self.is_bounded and left:
            whole = prod((f for f, _ in left), start=_ONE)
            score = sum((e * f.derivative() * (whole // f) for f, e in left), 0 * _ONE)
            roots = [root for factor in irreducible_factors(score) for root in real_roots(factor)]
            values = [RealAlgebraic(root, top, bottom) for root in roots]
            at_infinity = top[bottom.degree()] / bottom.leading_coefficient()
            best = max([*values, RealAlgebraic.of(at_infinity)])
            pairs = [(root, x == best) for root, x in zip(roots, values, strict=True)]
            admissible = (pair for pair in pairs if not divides(pair[0].polynomial, determinant))
            self._critical = sorted(admissible, key=lambda pair: RealAlgebraic.of_root(pair[0]))

    def _polynomials(self) -> tuple[fmpq_poly, list[fmpq_poly]]:
        """Return det(I − Λ), and ζ for each vertex colour."""
        graph, s = self.model.numbered, self.covariance
        bits = max(x.height_bits() for row in s for x in row)
        OPERATIONS.check(20 * graph.size**4 + 5 * graph.vertex_colour_count**4 * bits, "the slope of this diagram")
        adjacency = fmpz_mat([[int(j in parents) for j in range(graph.size)] for parents in graph.incoming])
        residuals = [0 * _ONE for _ in graph.vertex_classes]
        for i, parents in enumerate(graph.incoming):
            terms = [s[i][i], -2 * sum(s[i][j] for j in parents), sum(s[j][k] for j in parents for k in parents)]
            residuals[graph.vertex_colour[i]] += fmpq_poly(terms)
        return fmpq_poly(adjacency.charpoly().coeffs()[::-1]), residuals

    @property
    def exists(self) -> bool:
        return self._is_constant or any(is_best for _, is_best in self._critical)

    @property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        return tuple(colour_symbols(self.model).edges.values()) if self._is_constant else ()

    def count(self, *, only_maxima: bool) -> int:
        return self._is_constant + sum(is_best or not only_maxima for _, is_best in self._critical)

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        classes = self.model.numbered.vertex_classes
        variances = [zeta / len(own) for zeta, own in zip(self._polynomials()[1], classes, strict=True)]
        for slope in self.free_symbols:
            values = [_in_symbol(own, slope) for own in variances]
            yield Solution(self.model, [*values, slope], likelihood=self.likelihood, free_symbols=(slope,))
        for root, is_best in self._critical:
            if is_best or not only_maxima:
                numbers = [*(RealAlgebraic(root, own, _ONE) for own in variances), RealAlgebraic.of_root(root)]
                values = list(map(algebraic_expression, numbers))
                yield Solution(
                    self.model, values, likelihood=self.likelihood, is_mle=is_best, gap=0 if is_best else None
                )

    def certificate(self) -> Certificate:
        slopes: Any = "all" if self._is_constant else "unattained" if self.is_bounded else "unbounded"
        intervals = [_interval(root) for root, is_best in self._critical if is_best]
        return self.certified({"best_slopes": intervals or slopes}, None)

    def no_mle_text(self) -> str:
        if self.is_bounded:
            return "The likelihood is bounded, but nears its supremum only at a limit outside the model."
        return "The likelihood is unbounded."

    def notes(self) -> list[Part]:
        return [
            Formula("the slope must not be a root of", _in_symbol(self._polynomials()[0], t)) for t in self.free_symbols
        ]


def _interval(root: RealRoot) -> list[str]:
    with working_precision(256):
        ball = RealAlgebraic.of_root(root).ball(200)
        margin = 2.0**-150 * (arb(1) if ball.is_zero() else ball.abs_upper())
        return [str(exact_midpoint(ball - margin)), str(exact_midpoint(ball + margin))]


def _in_symbol(polynomial: fmpq_poly, symbol: sympy.Symbol) -> sympy.Expr:
    return sympy.Add(*(to_sympy(x) * symbol**k for k, x in enumerate(polynomial.coeffs())))
