"""A rigorous p-value beside mpmath's unproved inversion of the same law."""

from collections.abc import Iterator
from functools import partial
from itertools import count, product

import mpmath
from flint import arb

import rdag_exact as rd

from .timing import comparison, duration, median_time, table

H = rd.hypotheses
STAR = [(0, leaf) for leaf in range(1, 11)]
LAWS = {
    "independence of 2 variables": (H.independence([1, 2]), H.saturated([1, 2])),
    "sphericity of 4": (H.sphericity(range(4)), H.saturated(range(4))),
    "10 equal regressions": (rd.InvariantModel(range(11), STAR).most_symmetric(), rd.InvariantModel(range(11), STAR)),
}
LEVELS = ("0.3", "1e-100")


def talbot(law: rd.BoxLaw, point: str, working_digits: int) -> mpmath.mpf:
    """Invert the Laplace transform of the tail, moved to its first pole so that far tails keep their digits."""
    with mpmath.workdps(working_digits + len(str(law.n))):
        x, half = mpmath.mpf(point) / law.n, mpmath.mpf(law.n) / 2
        pole = max(mpmath.mpf(b) / (2 * a) for a, b, _ in law.factors) - half
        rate = sum(p * a * mpmath.log(a) for a, _, p in law.factors)

        def gammas(z: mpmath.mpc) -> mpmath.mpc:
            return mpmath.fprod(mpmath.gamma(a * z - b / 2) ** p for a, b, p in law.factors)

        constant = gammas(half)

        def transform(s: mpmath.mpc) -> mpmath.mpc:
            with mpmath.extradps(len(str(law.n))):
                h = s + pole
                return (1 - gammas(half + h) * mpmath.exp(-rate * h) / constant) / h

        inverse = mpmath.invertlaplace(transform, x, method="talbot", degree=working_digits)
        return mpmath.exp(pole * x) * inverse


def least_degree(law: rd.BoxLaw, point: str, digits: int) -> int:
    """Return the cheapest setting that gives the digits. Only our answer can tell, and the search is not timed."""
    with mpmath.workdps(digits + 20):
        truth = mpmath.mpf(law.tail(point, digits + 10).str(digits + 10, radius=False))
        return next(k for k in count(digits, digits // 5) if abs(talbot(law, point, k) / truth - 1) < 10.0**-digits)


def fresh_tail(law: rd.BoxLaw, point: str, digits: int) -> arb:
    return law.at(law.n).tail(point, digits)


def timings(digits: int) -> Iterator[tuple[str, float, float]]:
    for (name, models), n, level in product(LAWS.items(), (5, 10**6), LEVELS):
        law = rd.null_law(*models, n)
        point = law.critical_value(level).str(6, radius=False)
        theirs = median_time(partial(talbot, law, point, least_degree(law, point, digits)))
        yield f"{name}, n = {n:,}, p ≈ {level}", theirs, median_time(partial(fresh_tail, law, point, digits))


def large_rows() -> Iterator[tuple[str, ...]]:
    for n, level in product((50, 100, 10**6), ("0.3", "1e-300")):
        law = rd.null_law(H.sphericity(range(50)), H.saturated(range(50)), n)
        point = law.critical_value(level).str(6, radius=False)
        times = (median_time(partial(fresh_tail, law, point, digits)) for digits in (15, 50))
        yield f"{n:,}", level, *map(duration, times)


def tables() -> Iterator[str]:
    method = (
        "`BoxLaw.tail`, a ball, beside mpmath's `invertlaplace` by Talbot's method, which proves nothing. mpmath is "
        "given the position of the first pole, and the fewest nodes that reach the accuracy."
    )
    for digits in (15, 50):
        yield comparison(f"A p-value to {digits} digits", method, "mpmath", timings(digits))
    header = ("n", "p ≈", "15 digits", "50 digits")
    yield table(
        "P-values for 50 variables", "The test of sphericity, with 1,274 degrees of freedom.", header, large_rows()
    )


if __name__ == "__main__":
    print(*tables(), sep="\n")
