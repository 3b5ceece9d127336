import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy

import rdag_exact as rd

MODEL = rd.parse_model("a: x -> y")
TABLE = {"g": list("AAAABBB"), "x": [1, 2, 3, 6, 1, 2, 3], "y": [2, 5, 4, 9, 7, 6, 9]}


def within_groups(table, names):
    """The centred data by the definition."""
    frame = pd.DataFrame({name: [sympy.Rational(str(x)) for x in table[name]] for name in names})
    means = frame.groupby(table["g"]).transform(lambda own: sum(own) / len(own))
    return sympy.Matrix((frame - means).T.to_numpy())


@pytest.mark.parametrize("seed", range(12))
def test_the_scatter_is_that_within_the_groups(seed):
    rng = random.Random(seed)
    n = rng.randint(1, 25)
    cell = [lambda: rng.randint(-9, 9), lambda: rng.gauss(1e3, 1), lambda: f"{rng.randint(1, 9)}/7"][seed % 3]
    table = {"g": np.array(rng.choices(range(seed + 1), k=n))} | {name: [cell() for _ in range(n)] for name in "xyz"}
    sample = pickle.loads(pickle.dumps(rd.Sample.from_table(table, groups="g")))
    assert sample.variables == ("x", "y", "z") and set(sample.groups) == set(table["g"])
    for names in "xyz", "zx":
        centred = within_groups(table, names)
        assert sample.matrix(list(names)) == centred and sample.covariance(list(names)) == centred * centred.T / n


def test_each_group_costs_a_mean_for_each_variable():
    fit = rd.mle(MODEL, rd.Sample.from_table(TABLE, groups="g"))
    assert fit.first_solution.parameter_count == 3 + 2 * 2 and "in 2 groups" in repr(fit)
    assert rd.verify(fit.certificate)
    # Three observations are enough with one mean, but not with two.
    few = {name: cells[2:5] for name, cells in TABLE.items()}
    assert rd.mle(MODEL, few).exists and not rd.mle(MODEL, rd.Sample.from_table(few, groups="g")).exists


def test_symbolic_data_in_groups():
    t = sympy.Symbol("t")
    sample = rd.Sample.from_table({"g": list("aab"), "x": [t, 0, 5]}, groups="g")
    assert (sample.covariance()[0], sample.moments(["x"]).estimated_means) == (t**2 / 6, 2)


@pytest.mark.parametrize("blank", [None, float("nan"), "NA", -9])
def test_a_missing_label_is_a_missing_value_and_an_emptied_group_does_not_count(blank):
    table = {"g": [*TABLE["g"], blank, "none"], "x": [*TABLE["x"], 1, None], "y": [*TABLE["y"], 1, 1]}
    with pytest.raises(rd.DataError, match="row 8, column 'g': the value is missing"):
        rd.mle(MODEL, rd.Sample.from_table(table, groups="g", missing=[-9]))
    sample = rd.Sample.from_table(table, groups="g", missing=[-9], drop_incomplete=True)
    assert sample.groups == ("A", "B", "none") and sample.moments(["y"]).estimated_means == 3
    assert rd.mle(MODEL, sample).bic == rd.mle(MODEL, rd.Sample.from_table(TABLE, groups="g")).bic


def test_groups_in_a_file_a_matrix_and_the_command(rdag, tmp_path):
    labels = ["1.1"] * 4 + ["1.10"] * 3
    pd.DataFrame(TABLE | {"g": labels}).to_csv(path := tmp_path / "data.csv")
    matrix = np.array([TABLE["x"], TABLE["y"], [0, 0, 0, 0, 1, 1, 1]], float)
    expected = rd.Sample.from_table(TABLE, groups="g")
    assert (
        rd.read_sample(path, groups="g")
        == rd.Sample.from_matrix(matrix, list("xyg"), "estimate", groups="g")
        == expected
    )
    assert expected != rd.Sample.from_table({"x": TABLE["x"], "y": TABLE["y"]})
    (model := tmp_path / "model.rdag").write_text("a: x -> y")
    assert "5/4" in rdag("mle", model, path, "--groups", "g")[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"groups": "G"}, "one of the columns"), ({"groups": "g", "mean": "zero"}, "mean='estimate'")],
)
def test_bad_groups(options, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.Sample.from_table(TABLE, **options)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_data_frame_serves_as_a_sample(frame):
    assert rd.mle(MODEL, frame(TABLE)) == rd.mle(MODEL, rd.Sample.from_table(TABLE))


@pytest.mark.parametrize("names", [["x", "y"], [0, 1]])
def test_a_frame_of_covariances_is_not_taken_for_observations(names):
    frame = pd.DataFrame(np.array([TABLE["x"], TABLE["y"]]).T, columns=names)
    with pytest.raises(rd.DataError, match="from_covariance"):
        rd.mle(rd.RDAG(names, [tuple(names)]), frame.cov())
