import random
import re
import shutil
import subprocess
from itertools import combinations

import pytest

import rdag_exact as rd
from tests.display.awkward import awkward_model
from tests.random_models import random_rdag

NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"


def read_back(syntax):
    """Return the model that the syntax states, and the pairs whose covariance it fixes at zero."""
    vertices, edges, zeros = {}, {}, set()
    for line in syntax.splitlines():
        if not line.startswith("#"):
            left, operator, right = line.split(" ", 2)
            for term in right.split(" + "):
                label, other = re.fullmatch(rf"(?:(0|{NAME})\*)?({NAME})", term).groups()
                if operator == "~":
                    edges[other, left] = label
                elif other == left:
                    vertices[left] = label
                else:
                    assert label == "0"
                    assert frozenset([left, other]) not in zeros
                    zeros.add(frozenset([left, other]))
    return rd.RDAG(vertices, edges), zeros


def test_the_syntax_states_the_same_model():
    rng = random.Random(0)
    clashing = rd.RDAG({1: "a", "1": "a", "X1": "X1", "a": None, "if": "NA"}, {(1, "a"): "a", ("1", "a"): "nan"})
    for model in [*(random_rdag(rng, compatible=False) for _ in range(30)), awkward_model(), clashing]:
        found, zeros = read_back(model.to_lavaan())
        assert found.numbered.vertex_colour == model.numbered.vertex_colour
        name = dict(zip(model.vertices, found.vertices, strict=True))
        classes = {frozenset((name[a], name[b]) for a, b in edges) for edges in model.edge_classes.values()}
        assert set(map(frozenset, found.edge_classes.values())) == classes
        sources, sinks = ([v for v in found.vertices if not ends(v)] for ends in (found.parents, found.children))
        assert zeros == {frozenset(pair) for group in (sources, sinks) for pair in combinations(group, 2)}


def test_a_vertex_colour_and_an_edge_colour_never_share_a_label():
    found, _ = read_back(rd.RDAG.parse("red: a, b; red: c -> a, c -> b").to_lavaan())
    assert not set(found.vertex_classes) & set(found.edge_classes)


def test_names_change_as_in_r_and_comments_record_it():
    lines = rd.RDAG([1, "fixed acidity", "X1", "_a", "TRUE", "a\nb ~ c"]).to_lavaan().splitlines()
    assert lines[:5] == [
        "# X1_1 is the vertex 1",
        '# fixed.acidity is the vertex "fixed acidity"',
        "# X_a is the vertex _a",
        "# TRUE. is the vertex TRUE",
        r'# a.b...c is the vertex "a\nb ~ c"',
    ]


def test_refusals():
    with pytest.raises(rd.NotApplicableError, match="directed"):
        rd.RCON.parse("1 -- 2").to_lavaan()
    with pytest.raises(rd.LimitError, match="covariances"):
        rd.families.star(10_000).to_lavaan()


def test_clashing_names_get_none_that_read_csv_gives():
    found, _ = read_back(rd.RDAG(["a b", "a-b", "efa"], {("a b", "a-b"): "pi"}).to_lavaan())
    assert found.vertices == ("a.b_1", "a.b_2", "efa_1")
    assert found.edge_colour_keys == ("pi_1",)


def test_the_export_reads_back():
    rng = random.Random(1)
    clashing = rd.RDAG({1: "a", "1": "a", "X1": "X1", "a b": 7, "a-b": 7}, {(1, "a b"): "a", ("1", "a-b"): "pi"})
    for model in [*(random_rdag(rng, compatible=False) for _ in range(30)), awkward_model(), clashing]:
        model = rd.parse_model(model.to_text())
        found = rd.parse_model(model.to_lavaan())
        assert found.vertices == model.vertices
        assert set(map(frozenset, found.edge_classes.values())) == set(map(frozenset, model.edge_classes.values()))
        assert found.vertex_colours == model.vertex_colours


@pytest.mark.parametrize(
    "syntax",
    [
        "y ~ b*x\nz ~ b*x\ny ~~ 0*z",
        "model <- '  # slopes\n y + z ~ b * x ! both\n z ~~ 0*y'\n",
        "y ~ start(0.5)*x + b*x; z ~ c*x; b == c; y ~~ 0*z; d := b*c; y ~ 1",
        'y ~ label("b")*x +\r\n  0*z\r\nz ~ "b"*x',
    ],
)
def test_the_forms_of_the_syntax(syntax):
    assert rd.parse_model(syntax) == rd.RDAG.parse("b: x -> y, x -> z")


@pytest.mark.parametrize(
    ("syntax", "message"),
    [
        ("y ~ x\nf =~ a + b", "line 2: .* latent"),
        ("y ~ 0.5*x", "labelled or fixed at 0"),
        ("y ~ c(a, b)*x", "labelled or fixed at 0"),
        ("y ~ a*x; y ~~ a*y", "variance equal to a coefficient"),
        ("y ~ x; y ~~ 0*y", "cannot be fixed"),
        ("y ~ x; y ~ 0*1", "a mean can only be free"),
        ("y ~ x:z", "name of a variable"),
        ("y ~ a*x; a > 0", "beyond"),
        ("y ~ x1 + x2", "x1 and x2 covary"),
        ("y ~ x; z ~ x", "y and z covary"),
    ],
)
def test_syntax_that_states_another_model_is_refused(syntax, message):
    with pytest.raises(rd.ModelError, match=message):
        rd.RDAG.parse(syntax)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lavaan")
def test_lavaan_fits_the_export_as_we_do(tmp_path):
    model = rd.RDAG.parse('efa: 1, "y 2"; pi: "mother\'s" -> 1, "mother\'s" -> "y 2"; T: if -> 1, if -> "y 2"; alone')
    rng = random.Random(0)
    rows = [[rng.randint(-20, 20) for _ in model.vertices] for _ in range(30)]
    (tmp_path / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in [model.vertices, *rows]))
    (tmp_path / "model.lav").write_text(model.to_lavaan())
    script = """fit <- lavaan::sem(readChar("model.lav", 1e4), read.csv("data.csv"))
        cat(lavaan::fitMeasures(fit, c("npar", "logl")), lavaan::coef(fit)[c("pi_1", "T_1", "efa_1")])"""
    output = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    fit = rd.mle(model, rd.Sample.from_table(dict(zip(model.vertices, zip(*rows, strict=True), strict=True))))
    ours = [model.dimension, fit.log_likelihood, fit.coefficients["pi"], fit.coefficients["T"], fit.variances["efa"]]
    assert list(map(float, output.split())) == pytest.approx(list(map(float, ours)), rel=1e-4)
