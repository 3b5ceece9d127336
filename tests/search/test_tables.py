import json
from collections import Counter

import numpy as np
import pytest

import rdag_exact as rd


def test_the_pattern_table_agrees_with_thresholds_on_each_pattern():
    def row(model):
        child = rd.thresholds(model).by_colour["child"]
        bounds = (*child.bounds.existence, *child.bounds.uniqueness)
        return child.alpha, child.beta, child.r, child.existence, child.uniqueness, *bounds

    models = [g for size in range(1, 7) for g in rd.all_models(size, patterns=True, edge_colours=range(4))]
    models = [g for g in models if len(g.vertex_classes["child"]) <= 3 and len(g.vertex_classes.get("parent", ())) <= 3]
    table = rd.pattern_table(range(1, 4), 3, range(4))
    assert {found[:-2]: found[-2] for found in table.rows} == Counter(map(row, models))
    assert all(row(found[-1]) == found[:-2] for found in table.rows)
    assert table.proved


def test_alpha_beta_and_r_do_not_decide_the_thresholds():
    # Example 5.7 of Makam, Reichenbach and Seigal has (2, 4) and (3, 3) at α = 2, β = 5, r = 2.
    rows = [row for row in rd.pattern_table(2, 4, 5).rows if row[2] == 2]
    assert {(2, 4), (3, 3)} <= {row[3:5] for row in rows}
    assert {row[5:9] for row in rows} == {(2, 3, 3, 5)}


def test_a_family_over_a_grid():
    table = rd.threshold_table(rd.families.shared_parents, {"parents": np.arange(2, 5), "children": [1, 2]})
    # Example 5.5 for two children, and the uncoloured threshold for one.
    wanted = [row for k in (2, 3, 4) for row in [(k, 1, k + 1, k + 1), (k, 2, 1, k)]]
    assert [row[:4] for row in table.rows] == wanted
    assert json.loads(table.to_json())["rows"][0]["parents"] == 2
    assert table.proved


def test_any_parameter_reaches_json():
    table = rd.threshold_table(lambda k: rd.families.chain(2), {"k": [{(1, 2): 3}, float("nan"), (1, [0.5])]})
    assert [row["k"] for row in json.loads(table.to_json())["rows"]] == ["{(1, 2): 3}", "nan", [1, [0.5]]]


def test_the_mean_and_the_characteristic_reach_the_thresholds():
    grid = {"name": ["triangle", None]}

    def family(name):
        return name and rd.example(name)

    assert [row[1:3] for row in rd.threshold_table(family, grid).rows] == [(2, 2)]
    table = rd.threshold_table(family, grid, characteristic=2)
    assert table.rows[0][1:3] == (1, 2)
    assert "characteristic 2" in table.title
    assert rd.threshold_table(family, grid, mean="estimate").rows[0][1:3] == (3, 3)


def test_tables_resume_from_a_checkpoint(tmp_path):
    for name, run in {
        "family": lambda folder: rd.threshold_table(rd.families.chain, {"size": [3, 4]}, checkpoint=folder),
        "patterns": lambda folder: rd.pattern_table(2, 2, checkpoint=folder),
    }.items():
        assert run(tmp_path / name) == run(tmp_path / name) == run(None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rd.threshold_table(rd.families.star, {"leaves": [1, 0]}), "at leaves=0"),
        (lambda: rd.threshold_table(rd.families.star, {"size": [1]}), "TypeError"),
        (lambda: rd.threshold_table(rd.families.star, {"leaves": 3}), "list or a range"),
        (lambda: rd.threshold_table(rd.families.star, [3]), "must map names"),
        (lambda: rd.threshold_table(rd.families.star, {"leaves": range(10**18)}), "past the limit"),
        (lambda: rd.threshold_table(lambda k: k, {"k": [1]}), "at k=1"),
        (lambda: rd.pattern_table(0, 2), "children must be"),
        (lambda: rd.pattern_table(5, 5), "children and parents together"),
        (lambda: rd.pattern_table(4, 4), "insist"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rd.RdagError, match=message):
        call()


@pytest.mark.parametrize("density", [1e-320, 1e-17, 0])
def test_a_random_model_of_a_tiny_density_has_no_edges(density):
    assert not rd.families.random_model(3, density, 2, seed=1).edges
