import pickle
import random
from itertools import product

import mpmath
import pytest
import sympy
from flint import acb, arb, ctx, fmpq
from scipy import stats

import rdag_exact as rd
from rdag_exact.laws.gamma_ratio import GammaRatio, merged
from rdag_exact.laws.inversion import _Integrand, probability
from tests.inference.definitions import as_mpf, log_moment, random_invariant_model

H = rd.hypotheses


def regression_law(parents, n, mean="zero"):
    """One variable against several: R is Beta((N − q)/2, q/2), which is the F test."""
    return rd.null_law(H.independence([[0], range(1, parents + 1)]), H.saturated(range(parents + 1)), n, mean)


def beta_cdf(a, b, r):
    return r.beta_lower(fmpq(a, 2), fmpq(b, 2), regularized=True)


def assert_encloses(ball, truth, digits=15):
    assert truth.rel_accuracy_bits() > ball.rel_accuracy_bits() + 20
    assert ball.contains(truth)
    assert ball.rel_accuracy_bits() >= digits * 3.33


def random_law(rng):
    while True:
        null = random_invariant_model(rng)
        larger = [H.saturated(null.vertices), rd.InvariantModel(null.blocks, null.block_edges, null.generators[1:])]
        if (law := rd.null_law(null, rng.choice(larger))).df:
            return law.at(law.least_n + rng.choice([0, 0, 1, 5, 100]))


@pytest.mark.parametrize(("parents", "n"), [(1, 2), (1, 3), (2, 3), (3, 10), (7, 8), (4, 1000), (49, 50)])
@pytest.mark.parametrize("point", ["1e-30", "1/50", "1", "4", "30", "1500", "100000"])
def test_balls_contain_the_beta_and_f_values(parents, n, point):
    law, w = regression_law(parents, n), sympy.Rational(point)
    with ctx.workprec(4000):
        x = arb(fmpq(w.p, w.q)) / n
        tail = beta_cdf(n - parents, parents, (-x).exp())
        cdf = 1 - tail if w > 1 else beta_cdf(parents, n - parents, -(-x).expm1())
        for digits in (1, 15, 50):
            assert_encloses(law.tail(point, digits), tail, digits)
            if w < 1000:
                assert_encloses(law.cdf(point, digits), cdf, digits)


@pytest.mark.parametrize(("n", "point"), list(product([2, 3, 50, 10**6, 10**15], [1, 20, 1400, 10**5])))
def test_sphericity_of_two_variables_is_exponential(n, point):
    law = rd.null_law(H.sphericity(["x", "y"]), H.saturated(["x", "y"]), n)
    with ctx.workprec(2000):
        assert_encloses(law.tail(point), (-arb(point) * (n - 1) / (2 * n)).exp())
        assert_encloses(
            law.critical_value(fmpq(1, 10**point) / 2), (point * arb(10).log() + arb(2).log()) * 2 * n / (n - 1)
        )


@pytest.mark.parametrize("n", [1, 2, 9, 400])
def test_two_equal_variances_give_the_two_sided_f_test(n):
    law = rd.null_law(H.sphericity([1, 2]), H.independence([1, 2]), n)
    with ctx.workprec(2000):
        for w in (1, 5, 900):
            share = (1 - (1 - (-arb(w) / n).exp()).sqrt()) / 2
            assert_encloses(law.tail(w, 100), 2 * beta_cdf(n, n, share), 100)


def test_an_estimated_mean_costs_one_observation():
    assert regression_law(2, 7, "estimate").tail(7).overlaps(regression_law(2, 6).tail(6))
    with pytest.raises(rd.NotApplicableError, match="from n = 4 on"):
        regression_law(2, 3, "estimate")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_against_an_inversion_by_mpmath(seed):
    rng = random.Random(seed)
    law = random_law(rng)
    w = round(float(law.mean_and_deviation()[0]) * rng.uniform(0.5, 2), 2) + 0.25
    with mpmath.workdps(40):
        x = mpmath.mpf(repr(w)) / law.n
        cdf = mpmath.invertlaplace(lambda h: mpmath.exp(log_moment(law.factors, law.n, h)) / h, x)
        assert abs(as_mpf(law.cdf(w, 25)) / cdf - 1) < 1e-22


@pytest.mark.parametrize("seed", range(40))
def test_crude_balls_hold_too(seed):
    """With few bits asked for, the radius is all bounds on the quadrature, so a false bound would show."""
    rng = random.Random(seed)
    law = random_law(rng)
    ratio, upper = GammaRatio(law.factors, law.n), seed % 2 == 0
    x = (law.mean_and_deviation()[0] / law.n * 2 ** rng.uniform(-3, 4)).mid()
    truth = probability(ratio, lambda: x, 150, upper=upper)
    with ctx.workprec(300):
        assert (truth + probability(ratio, lambda: x, 150, upper=not upper)).contains(1)
        integrand = _Integrand(ratio, x, 200)
        for bits in (-4, 0, 3, 10):
            assert integrand.probability(bits, upper=upper).contains(truth)


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_on_derivatives_and_on_mass(seed):
    rng = random.Random(seed)
    law = random_law(rng)
    ratio = GammaRatio(law.factors, law.n)
    with ctx.workprec(100):
        for _ in range(40):
            s = acb(rng.uniform(-1, 1) * 10 ** rng.uniform(-2, 3), 10 ** rng.uniform(-2, 3))
            distance = abs(s) if s.real > 0 else s.imag
            first = sum(p * a * (a * s + c).digamma() for a, c, p in ratio.terms) - ratio.rate()
            second = sum(p * a * a * (a * s + c).polygamma(1) for a, c, p in ratio.terms)
            assert abs(first) * distance < ratio.variation
            assert abs(second) * distance**2 < ratio.second_variation(distance)
        integrand, rho, start = _Integrand(ratio, arb(rng.uniform(0.1, 9)), 60), rng.uniform(0.5, 6), seed % 3
        nodes = (acb(rho, start + k / 16) for k in range(300))
        total = sum(abs(integrand.value(r) * 2 * r / (r * r - integrand.pole)) for r in nodes) / 16 / arb.pi()
        assert total < integrand.mass(rho, integrand.log_size(rho, start), start=start, step=1 / 16)


@pytest.mark.parametrize(("variables", "x", "rho"), [(6, 3, 0.5), (30, 30, 1.2), (30, 30, 3), (30, 200, 1.2)])
def test_the_bound_on_mass_sees_a_distant_ridge(variables, x, rho):
    law = rd.null_law(H.sphericity(range(variables)), H.saturated(range(variables)), variables)
    with ctx.workprec(150):
        integrand = _Integrand(GammaRatio(law.factors, law.n), arb(x), 100)
        nodes = (acb(rho, k / 8) for k in range(800))
        total = sum(abs(integrand.value(r) * 2 * r / (r * r - integrand.pole)) for r in nodes) / 8 / arb.pi()
        assert total < integrand.mass(rho, integrand.log_size(rho, 0), step=1 / 8) < 10**6 * total


def test_the_smallest_and_the_largest_points():
    law = rd.null_law(H.sphericity(["x", "y"]), H.saturated(["x", "y"]), 5)
    for point in ("1e-90000", "1e-45", "1e300"):
        ball = law.tail(point)
        with ctx.workprec(2000):
            assert_encloses(ball, (-arb(point) * 2 / 5).exp())
    assert law.approximations("1e-90000") == law.approximations("1e-50") == (sympy.Float(1),) * 3


def test_a_first_pole_that_cancels():
    # Γ(z − 1/2)Γ(z)/Γ(2z − 1) is trivial by duplication. With Γ(2z − 1/2)/Γ(2z), R is the square of a Beta variable.
    cancelling = merged([(1, 1, 1), (1, 0, 1), (2, 2, -1), (2, 1, 1), (2, 0, -1)])
    assert GammaRatio(cancelling, 2).origin == fmpq(3, 4)
    with ctx.workprec(500):
        ball = probability(GammaRatio(cancelling, 2), lambda: arb(300), 52, upper=True)
        assert_encloses(ball, beta_cdf(3, 1, arb(-150).exp()))


@pytest.mark.parametrize("n", [50, 60, 10**6])
def test_fifty_variables_far_in_the_tail(n):
    law = rd.null_law(H.sphericity(range(50)), H.saturated(range(50)), n)
    point = law.critical_value("1e-300")
    with ctx.workprec(200):
        assert law.tail(point).contains(arb(10) ** -300)
    assert 0.9 < law.approximations(point).saddlepoint * sympy.Integer(10) ** 300 < 1.1
    assert abs(law.ratio_moment(400).evalf(20) / mpmath.exp(log_moment(law.factors, n, 400)) - 1) < 1e-4
    assert 0 < (2 * law.moment(1)).evalf() < 1


@pytest.mark.parametrize("level", ["1e-40", "0.05", "0.5", "0.999999"])
def test_quantiles_invert_the_distribution_function(level):
    law, exact = regression_law(3, 6), sympy.Rational(level)
    point = law.quantile(level, 40)
    assert point.rel_accuracy_bits() >= 133
    with ctx.workprec(1000):
        low, high = (1 - beta_cdf(3, 3, (-end / 6).exp()) for end in (point.lower(), point.upper()))
        assert low < fmpq(exact.p, exact.q) < high


def test_symbolic_moments_and_cumulants():
    law, (n, t) = regression_law(2, None), sympy.symbols("n t")
    assert sympy.gammasimp(law.moment() - (n - 2) / (n - 2 + n * t)).simplify() == 0
    assert law.at(7).moment(-1) == sympy.oo
    assert law.at(7).moment(0.5) == sympy.Rational(10, 17)
    # W is exponential with mean 2n/(n − 2).
    for order in (1, 2, 3):
        wanted = sympy.factorial(order - 1) * sympy.Rational(14, 5) ** order
        assert abs(law.cumulant(order).subs(n, 7).evalf(30) - wanted) < 1e-25
    assert abs(law.at(10**6).bartlett_factor.evalf(30) - sympy.Rational(10**6, 10**6 - 2)) < 1e-25


def test_box_factor_and_expansion_of_the_sphericity_test():
    """The classical closed forms of ρ and ω₂."""
    p, n = 4, 30
    law = rd.null_law(H.sphericity(range(p)), H.saturated(range(p)), n)
    rho = 1 - sympy.Rational(2 * p * p + p + 2, 6 * p * n)
    omega = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p * p + 3 * p + 2) / (288 * p * p * n * n * rho**2)
    near, far = stats.chi2.sf(float(rho) * 20, [9, 13])
    found = law.approximations(20)
    assert law.box_factor == rho
    assert float(found.box) == pytest.approx(near + float(omega) * (far - near), rel=1e-12)
    assert float(found.chi_squared) == pytest.approx(stats.chi2.sf(20, 9), rel=1e-12)
    mean = law.mean_and_deviation()[0]
    for point in (3, mean, 20, 500):
        assert float(law.approximations(point).saddlepoint) == pytest.approx(float(law.tail(point)), rel=0.02)


def test_tables_of_critical_values():
    table = pickle.loads(pickle.dumps(regression_law(2, None).critical_values([3, 12], [0.05])))
    assert table[12, "1/20"].overlaps(arb(20).log() * 12 / 5)
    assert table.asymptotic[0].overlaps(arb(20).log() * 2)
    assert regression_law(2, 12).chi_squared_size().overlaps(arb(20) ** fmpq(-5, 6))
    assert "level 0.05" in repr(table)
    assert regression_law(2, None).critical_values(12, "0.05")[12, 0.05].overlaps(table[12, 0.05])
    assert regression_law(2, None).critical_values().sizes[:4] == (3, 4, 5, 10)


def test_equal_models_and_points_off_the_support():
    same = rd.null_law(rd.RDAG.parse("1 -> 2"), rd.RDAG.parse("2 -> 1"), 3)
    assert [same.tail(0), same.tail(1), same.cdf(0), same.cdf(-1), same.quantile(0.5)] == [1, 0, 1, 0, 0]
    law = regression_law(1, 5)
    assert [law.tail(0), law.tail(-3), law.cdf(0)] == [1, 1, 0]
    wide = law.tail(arb(2, 0.5))
    assert wide.contains(law.tail(1.6))
    assert wide.contains(law.tail(2.4))
    assert repr(same)
    assert "df = 0" in repr(rd.null_law(*[rd.RDAG.parse("a: 1 -> 2, 1 -> 3")] * 2))
    assert pickle.loads(pickle.dumps(law)) == law


def test_the_working_precision_is_neither_read_nor_changed():
    law = regression_law(3, 9)
    with ctx.workprec(5):
        found = [law.tail(7), law.critical_value(), law.chi_squared_size()], law.approximations(7)
        text = repr(law)
        assert ctx.prec == 5
    assert text == repr(law)
    assert all(ball.rel_accuracy_bits() >= 52 for ball in found[0])
    assert found[1] == law.approximations(7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda law: law.tail("__import__('os')"), "not a finite number"),
        (lambda law: law.tail(float("nan")), "not a finite number"),
        (lambda law: law.tail(arb.nan()), "finite"),
        (lambda law: law.tail(sympy.Symbol("w")), "may hold only"),
        (lambda law: law.cdf("1e-90000"), "working precision"),
        (lambda law: law.tail("1e9999"), "statistic of 9,99. digits"),
        (lambda law: law.approximations(arb.nan()), "finite"),
        (lambda law: law.critical_values()[5], r"table\[n, level\]"),
        (lambda law: law.tail(1, digits=10**9), "limit"),
        (lambda law: law.tail(1, digits=0), "digits"),
        (lambda law: law.quantile(1), "strictly between"),
        (lambda law: law.moment("t"), "not a finite number"),
        (lambda law: law.at(None).tail(1), "number of observations"),
        (lambda law: law.at(10**40), "limit"),
        (lambda law: law.at(2.5), "integer"),
        (lambda law: law.critical_values(range(5, 10**6)), "limit"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rd.RdagError, match=message):
        call(regression_law(1, 5))
