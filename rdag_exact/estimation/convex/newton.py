"""Newton's method for f(K) = tr KS − log det K on L, in floats or in the midpoints of balls. It proves nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx

from rdag_exact.algebra.decimals import Array
from rdag_exact.errors.limits import Budget

from .space import Space

# From a gradient to the Newton step.
Solver: TypeAlias = Callable[[Array], Array]

# As f is self-concordant, full steps are safe and converge quadratically below this squared Newton decrement.
NEAR = 1 / 16
_MOST_COLOURS_FACTORED = 6_000
_MOST_CONJUGATE_GRADIENTS = 1_000

midpoints = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)


class Newton(ABC):
    """The iteration for the statistics tr(B_c S), from the point ``theta``, which it updates.

    Full steps are not checked, and at too low a precision they may leave the cone. ``last_definite`` was checked.
    """

    def __init__(self, space: Space, statistics: Array, theta: Array | None = None) -> None:
        self.space, self.statistics = space, statistics
        self._is_diagonal = theta is None
        if theta is None:
            theta = 0 * statistics
            theta[: space.split] = space.counts[: space.split] / statistics[: space.split]
        self.theta = self.last_definite = theta

    @abstractmethod
    def value(self, theta: Array) -> Any:
        """Return f, or infinity where K is not positive definite."""

    @abstractmethod
    def step(self) -> tuple[Array, Any]:
        """Return the Newton step at ``theta``, and the squared decrement."""

    def converge(self, tolerance: Any, most_steps: int) -> bool:
        """Iterate until the squared decrement is below a tolerance or stops falling. False if it never got `NEAR`."""
        value, previous = None, np.inf
        for _ in range(most_steps):
            try:
                step, decrement = self.step()
            except (ZeroDivisionError, np.linalg.LinAlgError):
                return False
            if abs(decrement) < NEAR:
                self.theta = self.theta + step
                if decrement < tolerance or 2 * decrement > previous:
                    return True
                previous = decrement
                continue
            value = self.value(self.theta) if value is None else value
            if previous < NEAR or not decrement > 0 or (found := self._search(step, value, decrement)) is None:
                break
            self.theta, value = found
            self.last_definite = self.theta
        return previous < NEAR

    def _search(self, step: Array, value: Any, decrement: Any) -> tuple[Array, Any] | None:
        """Halve the step until f falls enough, or double it while f falls, as it does far from a large optimum."""
        for halvings in range(30):
            if (best := self.value(self.theta + step)) < value - decrement / 2 ** (halvings + 3):
                while (
                    not halvings
                    and best < value - 0.6 * decrement
                    and (lower := self.value(self.theta + 2 * step)) < best
                ):
                    step, best, decrement = 2 * step, lower, 1.4 * decrement
                return self.theta + step, best
            step = step / 2
        return None


class FloatNewton(Newton):
    """In floats. ``solve`` is that of the last step, if that step was too short to change the Hessian."""

    solve: Solver | None = None

    def value(self, theta: Array) -> Any:
        try:
            factor = np.linalg.cholesky(self.space.matrix(theta))
        except np.linalg.LinAlgError:
            return np.inf
        return float(theta.dot(self.statistics) - 2 * np.log(factor.diagonal()).sum())

    def step(self) -> tuple[Array, Any]:
        space = self.space
        if is_first := self._is_diagonal:
            # So is the Hessian.
            variances, self._is_diagonal = 1 / self.theta[space.pattern.diagonal()], False
            sigma, gradient = np.diag(variances), -self.statistics * (space.starts >= space.size)
            solve: Solver = (1 / space.totals(variances[space.rows] * variances[space.columns])).__mul__
        else:
            sigma = symmetric_inverse(concentration := space.matrix(self.theta))
            gradient = space.traces(sigma) - self.statistics
            solve = float_solver(space, concentration, sigma)
        step = solve(gradient)
        decrement = float(step.dot(gradient))
        self.solve = solve if decrement < 1e-16 else None
        if (is_first or decrement < 1) and self._is_cubic:
            # Chebyshev's method also meets the term ΣΔΣΔΣ of (K + Δ)⁻¹, and so cubes the error with the same Hessian.
            change = sigma.dot(space.matrix(step))
            bend = solve(curvature := space.traces(change.dot(change).dot(sigma)))
            if bend.dot(curvature) < 0.25 * decrement:
                step += bend
        return step, decrement

    @property
    def _is_cubic(self) -> bool:
        """Whether a second solve with a Hessian costs far less than another Hessian."""
        return self.space.dimension**3 <= 200 * len(self.space.rows) ** 2 and _is_factored(self.space)

    def finish(self, most_steps: int) -> bool:
        """Iterate until about thirteen digits are right, which the one step of the proof doubles."""
        return self.converge(1e-9 if self._is_cubic else 1e-15, most_steps)


def _is_factored(space: Space) -> bool:
    work = len(space.rows) ** 2 + space.dimension**3 // 500
    return space.dimension <= _MOST_COLOURS_FACTORED and work < 10 * space.size**3 + 10**7


def symmetric_inverse(matrix: Array) -> Array:
    """Return the inverse. LAPACK's is not quite symmetric, which would spoil the small eigenvalues of the Hessian."""
    inverse = np.linalg.inv(matrix)
    return (inverse + inverse.T) / 2


def float_solver(space: Space, concentration: Array, sigma: Array, roughest: float = 1e-3) -> Solver:
    """Factor the Hessian or, where the graph is too dense for that to be quick, only multiply by it.

    Conjugate gradients then stop at a squared relative error that falls with the gradient, from ``roughest``.
    """
    if _is_factored(space):
        return partial(np.linalg.solve, space.hessian(sigma))

    def conjugated(matrix: Array, theta: Array) -> Array:
        return space.traces(matrix @ space.matrix(theta) @ matrix)

    def by_conjugate_gradients(residual: Array) -> Array:
        step, direction, previous, first = 0 * residual, 0 * residual, 1.0, 0.0
        for _ in range(_MOST_CONJUGATE_GRADIENTS):
            # On all symmetric matrices, M ↦ KMK is the inverse of the Hessian M ↦ ΣMΣ.
            guess = conjugated(concentration, residual / space.counts) / space.counts
            length = float(guess @ residual)
            if not length > (first := first or length) * min(max(first, 1e-24), roughest):
                break
            direction, previous = guess + length / previous * direction, length
            image = conjugated(sigma, direction)
            factor = length / (direction @ image)
            step, residual = step + factor * direction, residual - factor * image
        return step

    return by_conjugate_gradients


class BallNewton(Newton):
    """At the working precision. Near a well-conditioned optimum, a ``solver`` in floats saves the Hessians."""

    def __init__(self, space: Space, statistics: Array, theta: Array | None, budget: Budget, solver: Solver | None):
        super().__init__(space, statistics, theta)
        self._budget, self._solver = budget, solver

    def _pay(self, operations: int) -> None:
        self._budget.spend((50 + operations) * (1 + ctx.prec // 1_000))

    def value(self, theta: Array) -> Any:
        self._pay(self.space.size**3 // 3)
        rest, value = midpoints(self.space.matrix(theta)), arb(theta.dot(self.statistics))
        while len(rest):
            if not (pivot := rest[0, 0].mid()) > 0:
                return arb("inf")
            rest, value = rest[1:, 1:] - np.outer(rest[0, 1:] / pivot, rest[0, 1:]), value - pivot.log()
        return value.mid()

    def covariance(self) -> Array:
        """Return about K⁻¹."""
        self.theta = midpoints(self.theta)
        return self._solved(self.space.matrix(self.theta), np.eye(self.space.size, dtype=int))

    def _solved(self, matrix: Array, right: Array) -> Array:
        self._pay(len(matrix) ** 2 * (len(matrix) + 3 * right.shape[1]) // 100 + 2 * len(matrix) ** 2)
        return np.array(arb_mat(matrix.tolist()).solve(arb_mat(right.tolist()), algorithm="approx").tolist(), object)

    def step(self) -> tuple[Array, Any]:
        sigma = self.covariance()
        gradient = midpoints(self.space.traces(sigma) - self.statistics)
        if self._solver:
            unit = max(map(abs, gradient)).mid() or arb(1)
            step = midpoints(self._solver((gradient / unit).astype(float))) * unit
        else:
            self._pay(len(self.space.rows) ** 2)
            step = self._solved(midpoints(self.space.hessian(sigma)), gradient[:, None])[:, 0]
        return step, (step @ gradient).mid()
