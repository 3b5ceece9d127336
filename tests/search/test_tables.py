import json
from collections import Counter

import numpy as np
import pytest
import sympy

import rdag_exact as rd
from rdag_exact.display.cells import cell_latex
from tests.display.awkward import compiled_text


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


def test_a_row_that_fails_keeps_the_others_and_is_tried_again(tmp_path):
    columns = {"inverse": lambda g: 1 / (len(g.edges) - 1), "group": rd.is_group}
    table = rd.threshold_table(rd.families.star, {"leaves": [0, 1, 3]}, columns=columns, checkpoint=tmp_path)
    failed, partly, whole = table.to_dict()["rows"]
    assert (failed["existence"], failed["proved"], "leaves must be" in failed["error"]) == (None, None, True)
    assert (partly["existence"], partly["inverse"], partly["group"]) == (2, None, True)
    assert partly["error"].startswith("in inverse, ZeroDivisionError")
    assert (whole["existence"], whole["inverse"], whole["error"]) == (1, 0.5, None)
    assert not table.proved
    assert "1 of 3 rows failed" in table.to_latex(label="stars")
    assert [path.name for path in tmp_path.glob("thresholds-*")] == ["thresholds-000002.json"]
    assert rd.threshold_table(rd.families.star, {"leaves": [3]}, columns=["dimension"]).rows[0][-1] == 3


def test_a_table_compiles_with_its_caption_words_and_arrows(tmp_path):
    table = rd.pattern_table(2, 2)
    latex = table.to_latex(
        caption="50% of α & β", label="tab:patterns", columns=["alpha", "existence_lower", "example"]
    )
    assert "\\label{tab:patterns}" in latex
    assert "textgreater" not in latex
    renamed = rd.census(3).to_latex(columns={"models": "count", "existence": "e"})
    assert "count & e \\\\" in renamed
    by_colour = rd.thresholds(rd.example("0.1")).to_latex(caption="Colours", columns=["colour", "β"])
    text = compiled_text(latex + renamed + by_colour, tmp_path)
    assert all(words in text for words in ["50% of α & β", "existence, lower bound", "3 → 1", "Table 2: Colours"])


@pytest.mark.slow
def test_whole_tables_fit_the_text_of_an_a4_page(tmp_path):
    tables = [
        rd.threshold_table(rd.families.shared_parents, {"parents": [5, 50], "children": [2]}),
        rd.pattern_table(2, 4),
        rd.census(4).table("existence", "uniqueness"),
        rd.mle(rd.parse_model("s: l1, l2; a: l1 -> b1, l2 -> b2; t: b1, b2"), rd.frets_heads()).table(),
    ]
    latex = "\n\n".join(table.to_latex(**options) for table in tables for options in ({}, {"caption": "Results"}))
    text = compiled_text(latex, tmp_path, a4=True)
    assert all(words in text for words in ["lower", "upper", "patterns", "3 → 1", "Table 4: Results"])


@pytest.mark.parametrize(
    "options", [{"columns": ["nothing"]}, {"columns": "models"}, {"columns": []}, {"label": "a}b"}, {"caption": 3}]
)
def test_bad_options_of_latex_are_refused(options):
    for result in (rd.census(2), rd.thresholds(rd.example("0.1"))):
        with pytest.raises(rd.ArgumentError):
            result.to_latex(**options)


def test_the_symbol_of_an_edge_has_an_arrow_and_a_word_has_none():
    assert cell_latex(sympy.Symbol("lambda_1to2")) == r"$\lambda_{1 \to 2}$"
    symbols = rd.colour_symbols(rd.parse_model("x -> y -> dose1; proton: y -> z; atom: x -> z")).edges.values()
    subscripts = r"x \to y", r"y \to dose1", "proton", "atom"
    assert list(map(cell_latex, symbols)) == [rf"$\lambda_{{{own}}}$" for own in subscripts]


def test_tables_resume_from_a_checkpoint(tmp_path):
    for name, run in {
        "family": lambda folder: rd.threshold_table(rd.families.chain, {"size": [3, 4]}, checkpoint=folder),
        "patterns": lambda folder: rd.pattern_table(2, 2, checkpoint=folder),
    }.items():
        assert run(tmp_path / name) == run(tmp_path / name) == run(None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rd.threshold_table(rd.families.star, {"leaves": [0, -1]}), "every row.*at leaves=0"),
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
