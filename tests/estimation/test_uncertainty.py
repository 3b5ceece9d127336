import json
import pickle
import shutil
import subprocess
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pandas as pd
import pytest
import sympy
from flint import arb, fmpq
from scipy import stats

import rdag_exact as rd
from rdag_exact.algebra.balls import to_algebraic
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail
from rdag_exact.errors.limits import Budget
from rdag_exact.estimation.uncertainty import estimates
from rdag_exact.estimation.uncertainty.information import information
from rdag_exact.estimation.uncertainty.pivots import chi_squared_quantile, t_quantile
from rdag_exact.parametrisations.kinds import Parametrisation

HEADS = rd.frets_heads()
FRAME = pd.DataFrame(np.array(rd.frets_heads("zero").matrix().T, int), columns=HEADS.variables)
POOLED = "l: l1, l2; b: b1, b2; a: l1 -> b1, l2 -> b2"
LINKED = "a: l1 -> b1, l2 -> b2; c: l1 -> l2"
MODELS = [
    POOLED,
    LINKED,
    "v: l1, b1, l2, b2; a: l1 -> b1, b1 -> l2; l1 -> b2; l2 -> b2",
    "l1 -- b1 -- b2 -- l2",
    "l1 -- b1 -- b2 -- l2 -- l1",
    "l: l1, l2; b: b1, b2; w: l1 -- b1, l2 -- b2; l1 -- l2; b1 -- b2",
]


def fitted(text, sample=HEADS):
    return rd.mle(rd.parse_model(text), sample)


def floats(mapping):
    return [float(x) for x in mapping.values()]


@pytest.mark.parametrize("text", MODELS)
def test_errors_come_from_the_curvature_of_the_expected_likelihood(text):
    fit = fitted(text)
    form = rd.parametrisations.kinds.parametrisation_of(fit.model)
    values = np.array([x for own in fit.parameters.values() for x in floats(own)])
    covariance = np.array(fit.covariance.evalf(), float)

    def loss(shift):
        rows = form.concentration([fmpq(*x.as_integer_ratio()) for x in values * (1 + 1e-4 * shift)])
        psi = np.array([[float(row.get(j, 0)) for j in range(4)] for row in rows])
        return fit.n / 2 * (np.trace(psi @ covariance) - np.linalg.slogdet(psi)[1])

    steps = np.eye(len(values))
    hessian = [[(loss(a + b) - loss(a - b) - loss(b - a) + loss(-a - b)) / 4e-8 for a in steps] for b in steps]
    found = [x for kind in fit.parameters for x in floats(getattr(fit.standard_errors, kind))]
    assert found == pytest.approx(np.sqrt(np.linalg.inv(hessian).diagonal()) * abs(values), rel=1e-3)
    assert pickle.loads(pickle.dumps(fit)).standard_errors == fit.standard_errors


@pytest.mark.parametrize("text", MODELS[:3])
def test_the_shortcut_for_a_dag_is_the_general_formula(text):
    point = rd.random_parameters(rd.parse_model(text), seed=1)
    form, values = point.parametrisation, [fmpq(x.p, x.q) for x in point.values]
    both = (
        f(form, values, form.covariance(values), Budget()) for f in (information, information.dispatch(Parametrisation))
    )
    quick, general = ([{b: x for b, x in row.items() if x} for row in rows] for rows in both)
    assert quick == general


def test_errors_are_exact_numbers(monkeypatch):
    fit = fitted("a: l1 -> b1")
    square = fit.variances["b1"] / fit.variances["l1"] / 25
    assert fit.standard_errors.coefficients["a"] == sympy.sqrt(square)
    assert fit.standard_errors.variances["b1"] == fit.variances["b1"] * sympy.sqrt(2) / 5
    monkeypatch.setattr(estimates, "_MOST_RATIONAL_WORK", 0)
    enclosed = fitted("a: l1 -> b1").standard_errors.coefficients["a"]
    assert abs((enclosed**2).evalf(60) - square) < 1e-58 and rd.minimal_polynomial(enclosed).degree() == 2


def test_an_irrational_error_gets_its_polynomial_within_a_budget():
    error = fitted(MODELS[-1]).standard_errors.edge_concentrations["w"]
    with pytest.raises(rd.UndecidedError, match="more_work"):
        to_algebraic(error, Budget(30_000))
    polynomial = rd.minimal_polynomial(error)
    assert polynomial.degree() == 6 and min(abs(root - error.evalf(30)) for root in polynomial.nroots(30, 500)) < 1e-25


def test_intervals_with_groups_are_those_of_rs_lm():
    # confint(lm(b2 ~ 0 + g + l1 + l2), level = 0.9), and the residual sum of squares over qchisq.
    sample = rd.Sample.from_table(FRAME.assign(g=list("A" * 5 + "B" * 8 + "C" * 12)), groups="g")
    found = fitted("p: l1 -> b2; q: l2 -> b2", sample).intervals(0.9)
    for interval, ends in [
        (found.coefficients["p"], (-0.0479768845973648, 0.320949468616520)),
        (found.intercepts["b2", "B"], (6.8817827169410428, 61.010307127864898)),
        (found.variances["b2"], (8.17484933593394, 23.66418019354046)),
    ]:
        assert (interval.exact, interval.df) == (True, 20)
        assert list(map(float, interval)) == pytest.approx(ends, rel=1e-11)


def test_pooled_intervals_are_those_of_the_stacked_regression():
    # confint(lm(b ~ 0 + son + l)) on both sons.
    found = fitted(POOLED).intervals()
    assert list(map(float, found.coefficients["a"])) == pytest.approx([0.428166680527893, 0.687675576823798], rel=1e-12)
    assert list(map(float, found.intercepts["b2"])) == pytest.approx(
        [22.751378581873173, 70.592180826591957], rel=1e-12
    )


def test_ends_are_rounded_outwards():
    fit = fitted(POOLED)
    for kind in "coefficients", "variances", "intercepts":
        for coarse, fine in zip(*(getattr(fit.intervals(digits=d), kind).values() for d in (3, 60)), strict=True):
            written = [Fraction(coarse.to_dict()[end]) for end in ("lower", "upper")]
            assert written[0] <= coarse.lower < fine.lower < fine.upper < coarse.upper <= written[1]
            assert float(coarse.lower) == pytest.approx(float(fine.lower), rel=1e-3)


@pytest.mark.parametrize("df", [1, 7, 997, 30_000, 10**5, 10**15])
def test_quantiles(df):
    assert float(t_quantile(df, fmpq(99, 100), 60)) == pytest.approx(stats.t.ppf(0.995, df), rel=1e-10)
    for tail in fmpq(1, 200), fmpq(199, 200):
        assert float(chi_squared_quantile(df, tail, 60)) == pytest.approx(stats.chi2.isf(float(tail), df), rel=1e-10)


@pytest.mark.parametrize("df", [2, 300, 5000, 30_002])
@pytest.mark.parametrize("share", [fmpq(1, 100), fmpq(51, 100), fmpq(99, 100), 1, fmpq(101, 100)])
def test_both_tails_enclose_the_poisson_sum_to_many_digits(df, share):
    with working_precision(600):
        mean, shape = arb(share * df) / 2, df // 2
        terms = list(accumulate(range(1, shape + 4000), lambda term, k: term * mean / k, initial=(-mean).exp()))
    for upper, own in (True, terms[:shape]), (False, terms[shape:]):
        found = chi_squared_tail(df, lambda: arb(share * df), 230, upper)
        with working_precision(600):
            assert found.overlaps(sum(own)) and found.rel_accuracy_bits() >= 230


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        (LINKED, {"c", "l1", "l2"}),
        ("v: l1, b1, l2; p: l1 -> b1; q: b1 -> l2", {"v", "p", "q"}),
        ("v: b1, l2; a: l1 -> b1, b1 -> l2", {"l1"}),
        ("v: b1, b2; a: l1 -> b1, l2 -> b2; c: b1 -> l2", {"l1", "l2", "c"}),
        ("v: l1, b1, l2; a: l1 -> b1, l1 -> l2; c: b1 -> l2", set()),
    ],
)
def test_only_regressions_with_a_design_that_comes_first_are_exact(text, exact):
    fit = fitted(text)
    found = fit.intervals().coefficients | fit.intervals().variances
    assert {key for key, interval in found.items() if interval.exact} == exact
    for key in fit.coefficients.keys() - exact:
        reach = 1.959963984540054 * float(fit.standard_errors.coefficients[key])
        assert float(found[key].upper - fit.coefficients[key]) == pytest.approx(reach) and "approximate" in repr(
            found[key]
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["v: y, z; a: x -> y, w -> z; x -> z", "v: x, y, z, w; p: x -> y; q: y -> z, x -> w; r: y -> w"]
)
def test_exact_intervals_cover_at_their_level(text):
    model, trials, rng = rd.parse_model(text), 1000, np.random.default_rng(0)
    point, hits = rd.random_parameters(model, seed=3), []
    root = np.linalg.cholesky(np.array(point.covariance, float))
    shifts = np.array(sympy.eye(4) - point.coefficient_matrix, float).sum(axis=1)
    truth = [*point.coefficients.values(), *point.variances.values(), *(0 * shifts), *shifts]
    for _ in range(trials):
        y = (root @ rng.standard_normal((4, 4)) + [0, 0, 1, 1]).round(6)
        sample = rd.Sample.from_table(dict(zip(model.vertices, y, strict=True)) | {"g": list("AABB")}, groups="g")
        found = rd.mle(model, sample).intervals(0.8)
        intervals = [*found.coefficients.values(), *found.variances.values(), *found.intercepts.values()]
        assert all(interval.exact for interval in intervals)
        hits.append([value in interval for value, interval in zip(truth, intervals, strict=True)])
    assert np.abs(np.mean(hits, axis=0) - 0.8).max() < 3.5 * (0.8 * 0.2 / trials) ** 0.5


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lavaan")
@pytest.mark.parametrize("text", [*MODELS[:3], "a: l1 -> b1, l2 -> b2; l1 <-> l2; b1 <-> b2"])
def test_errors_are_those_of_lavaan(text, tmp_path):
    fit = fitted(text)
    FRAME.to_csv(tmp_path / "d.csv")
    (tmp_path / "m.lav").write_text(fit.model.to_lavaan())
    script = """e <- lavaan::parameterEstimates(lavaan::sem(readLines("m.lav"), read.csv("d.csv"), meanstructure = TRUE,
        fixed.x = FALSE)); write.csv(e[e$se > 0, c("est", "se")], "e.csv", row.names = FALSE)"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True)
    theirs = pd.read_csv(tmp_path / "e.csv").to_numpy()
    for row in fit.table().rows:
        assert np.isclose(theirs, [float(row.estimate), float(row.error)], 1e-3).all(axis=1).any(), row


def test_a_local_maximum_has_errors_and_a_table_that_says_what_it_is():
    fit = fitted("a: l1 -> b1, l2 -> b2; l1 <-> l2; b1 <-> b2")
    (row,) = (row for row in fit.table().rows if row.name == "b1 <-> b2")
    assert float(row.error) == pytest.approx(floats(fit.best_found.standard_errors.covariances)[1])
    assert fit.proved or "not proved to be the MLE" in fit.table().to_markdown()


def test_one_proved_mle_gives_the_likelihood_of_all():
    fit, full = fitted("cycles allowed; l1 -> b1 -> l2 -> l1"), fitted("l1 -> b1 -> l2; l1 -> l2")
    assert fit.best_found.is_mle and float(fit.bic) == fit.to_dict()["bic"] == pytest.approx(float(full.bic))


def test_means_and_intercepts():
    fit = fitted(POOLED)
    assert fit.means["b1"] == sympy.Rational("151.12") == fitted("l1 -- b1").means["b1"]
    assert fit.intercepts["b1"] == fit.means["b1"] - fit.coefficients["a"] * fit.means["l1"]
    assert fit.standard_errors.means["b1"] ** 2 == fit.covariance[2, 2] / 25
    with pytest.raises(rd.NotApplicableError, match="mean='estimate'"):
        fitted(POOLED, rd.frets_heads("zero")).intercepts  # noqa: B018


def test_the_table_has_the_test_against_the_saturated_model_and_exports():
    fit = fitted(POOLED)
    table, test = fit.table(0.9), rd.lrt(fit.model, rd.hypotheses.saturated(HEADS.variables), HEADS)
    assert list(map(float, table.saturated_test)) == pytest.approx(
        [float(x) for x in (test.statistic, 7, test.p_value, test.chi_squared_p_value)], rel=1e-14
    )
    assert table.to_pandas().loc[0, "upper"] == float(fit.intervals(0.9).coefficients["a"].upper)
    assert table.to_csv().splitlines()[1].startswith("coefficient,a,0.5579211")
    assert "| exact t(47) |" in table.to_markdown() and r"\label{t}" in table.to_latex(label="t")
    assert table == pickle.loads(pickle.dumps(table)) != fit.table()
    assert all(word in repr(fit) for word in ("95%", "0.0625337", "13129/23532", "intercept", "saturated"))
    json.dumps([fit.to_dict(), fit.standard_errors.to_dict(), fit.intervals().to_dict()])


@pytest.mark.parametrize("text", [*MODELS, "a: l1 -> b1, l2 -> b2; l1 <-> l2; b1 <-> b2"])
@pytest.mark.parametrize("options", [{"mean": "zero"}, {"groups": "g"}])
def test_a_printed_fit_has_the_exact_p_value_wherever_lrt_has_one(text, options):
    fit = fitted(text, rd.Sample.from_table(FRAME.assign(g=list("A" * 5 + "B" * 8 + "C" * 12)), **options))
    found = fit.table().saturated_test.p_value
    if "<->" in text or (expected := rd.lrt(fit.model, fit.sample).p_value) is None:
        assert found is None and "by the asymptotic χ² law" in repr(fit)
    else:
        assert float(found) == pytest.approx(float(expected), rel=1e-13) and "by the exact law" in repr(fit)


def test_a_long_table_is_left_out_of_a_printed_fit():
    rows = np.arange(5000)
    fit = fitted("x -> y", rd.Sample.from_table({"x": rows % 7, "y": rows**2 % 11, "g": rows // 2}, groups="g"))
    assert "call .table()" in repr(fit) and fit.to_dict()["table"] is None
    assert fit.intervals().coefficients["x", "y"].df == 2499


def test_there_is_no_saturated_test_if_the_sample_is_singular():
    assert fitted(POOLED, FRAME[:4]).table().saturated_test is None
    assert fitted(POOLED, FRAME.assign(l2=FRAME.l1)).table().saturated_test is None


@pytest.mark.parametrize(
    ("text", "table", "message"),
    [
        ("x -> y", {"x": [1, 2], "y": [1, 3]}, "no MLE"),
        ("x -> y; z -> y", {"x": [1, 2, 4], "z": [2, 4, 8], "y": [1, 3, 0]}, "do not identify"),
        ("x -> y", {"x": [1, 2, 4], "y": [1, 3, sympy.Symbol("t")]}, "without symbols"),
    ],
)
def test_fits_without_errors_say_why(text, table, message):
    fit = fitted(text, table)
    assert "95%" not in repr(fit)
    with pytest.raises(rd.RdagError, match=message):
        fit.standard_errors.coefficients  # noqa: B018


@pytest.mark.parametrize("level", [0, 1, 95, "high", None])
def test_a_bad_level(level):
    with pytest.raises(rd.ArgumentError, match="level must"):
        fitted(POOLED).intervals(level)


def test_fits_are_compared_in_one_table():
    free = "a: l1 -> b1; c: l2 -> b2"
    fits = {"pooled": fitted(POOLED), "free": fitted(free, FRAME), "other": fitted("l1 -> l2; b1 -> b2; l1 -> b2")}
    found = rd.compare_fits(fits)
    assert found.tests == {("pooled", "free"): rd.lrt(fits["pooled"].model, fits["free"].model, HEADS)}
    frame = found.to_pandas()
    assert list(frame.parameters) == [7, 10, 11] and list(frame.BIC) == pytest.approx(
        [float(x.bic) for x in fits.values()]
    )
    assert frame["p-value"][0] == pytest.approx(float(found.tests["pooled", "free"].p_value))
    assert rd.compare_fits(*fits.values()) == rd.compare_fits(list(fits.values())) != found


def test_a_comparison_says_which_fits_it_cannot_test():
    fits = {"none": fitted("l1; b1; l2; b2"), "diagram": fitted("l1 -> b1; b1 <-> l2; b2 -> l2")}
    assert "No tests of diagram, nested or not" in repr(rd.compare_fits(fits))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: fitted(POOLED, FRAME[1:]), "differ in their rows"),
        (lambda: fitted(POOLED, FRAME * 2), "differ in their rows"),
        (lambda: fitted(POOLED, rd.frets_heads("zero")), "centred"),
        (lambda: fitted("l1 -> b1"), "'b2', 'l2'"),
        (lambda: fitted(POOLED, FRAME[:1]), "no MLE"),
        (lambda: POOLED, "of type Fit"),
    ],
)
def test_fits_of_other_data_are_not_compared(other, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.compare_fits(fitted(POOLED), other())


def test_the_commands(rdag, tmp_path):
    (small := tmp_path / "small").write_text(POOLED)
    (large := tmp_path / "large").write_text("l1 -> b1; l2 -> b2")
    record = json.loads(rdag("table", small, "example:frets", "--level", "0.9", "--json")[1])
    assert (record["level"], record["rows"][0]["df"], record["saturated_test"]["df"]) == ("9/10", 47, 7)
    assert json.loads(rdag("mle", small, "example:frets", "--json")[1])["table"]["rows"][0]["exact"]
    assert r"\begin{tabular}" in rdag("table", small, "example:frets", "--format", "latex")[1]
    record = json.loads(rdag("compare", small, large, "example:frets", "--json")[1])
    assert [fit["parameters"] for fit in record["fits"]] == [7, 10] and record["tests"][0]["df"] == 3
