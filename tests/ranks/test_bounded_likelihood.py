import json
import random

import networkx as nx
import pytest
import sympy

import rdag_exact as rd
from tests.random_diagrams import random_diagram
from tests.random_models import random_rdag


def bounded(model, **options):
    result = rd.thresholds(model, **options)
    assert result.proved and rd.verify(json.loads(json.dumps(result.certificate)))
    return result.bounded


@pytest.mark.parametrize(
    ("text", "threshold"),
    [
        ("0 -> 1 -> 0", 2),
        ("s: 0, 1; a: 0 -> 1 -> 0", 1),
        # No residual can vanish with one sample, yet the determinant can grow.
        ("s: 0, 1, 2; 0 -> 1 -> 0, 2 -> 0", 2),
        # The kernel moves a and b = −a, which are on cycles, but the determinant depends only on their sum.
        ("s: 0, 1, 2, 3, 4, 5, 6; a: 0 -> 1; b: 0 -> 2; c: 1 -> 3 <- 2; d: 3 -> 0; g: 1 <- 5 -> 4; h: 2 <- 6 -> 4", 1),
        # With two samples, the coefficients that fit 1 and 2 exactly make I − Λ singular, but only to first order.
        ("s: 1, 2; t: 1 -> 2, 1 -> 3; 2 -> 0, 2 -> 1, 3 -> 1, 3 -> 2", 3),
        # The colours s and t also occur outside the block of x and y, where they do no harm.
        ("s: x, z; t: w -> y, y -> z; x <-> y", 3),
        # So does c, since the variances of z and w can be large.
        ("p -> x; c: x <-> y, z <-> w", 3),
        # Compound symmetry has one variance along (1, 1, 1, 1) and one across it, and one sample sees both.
        ("s: 1, 2, 3, 4; c: 1 <-> 2 <-> 3 <-> 4 <-> 1 <-> 3, 2 <-> 4", 1),
    ],
)
def test_known_thresholds(text, threshold):
    model = rd.PathDiagram.parse(text)
    assert bounded(model) == threshold
    assert bounded(model, mean="estimate", groups=3) == threshold + 3


def is_bounded_by_definition(model, n, rng):
    """The determinant of a general factor must be constant on the factors with the same residuals."""
    size, diagonal = len(model.vertices), sympy.Symbol("d")
    a = diagonal * sympy.eye(size) - rd.coefficient_matrix(model)
    symbols = sorted(a.free_symbols, key=str)
    residuals = a * sympy.Matrix(size, n, lambda *_: rng.randint(-999, 999))
    point = {x: rng.randint(1, 999) for x in symbols}
    moved = (
        {x: point[x] + y for x, y in zip(symbols, k, strict=True)}
        for k in residuals.vec().jacobian(symbols).nullspace()
    )
    return all(a.xreplace(values).det() == a.xreplace(point).det() for values in moved)


@pytest.mark.parametrize("seed", range(20))
def test_one_variance_against_the_definition(seed):
    shape = random_diagram(rng := random.Random(seed), 4, 0.45, 0, 3)
    model = rd.PathDiagram(dict.fromkeys(shape.vertices, "s"), shape.edge_colours)
    n = bounded(model)
    assert is_bounded_by_definition(model, n, rng)
    assert n == 1 or not is_bounded_by_definition(model, n - 1, rng)


@pytest.mark.parametrize("seed", range(12))
def test_data_below_the_lower_bound_have_an_unbounded_likelihood(seed):
    model = random_diagram(rng := random.Random(seed), 6, 0.2, 0.2, 3)
    threshold = bounded(model)
    n = getattr(threshold, "lower", threshold) - 1
    rows = [[rng.randint(-999, 999) for _ in range(n)] or [0] for _ in model.vertices]
    fit = rd.mle(model, rd.Sample.from_matrix(rows, model.vertices))
    assert not fit.exists and rd.verify(fit.certificate)


def test_uncoloured_diagrams_follow_the_formula():
    for seed in range(30):
        model = random_diagram(random.Random(seed), 7, 0.2, 0.15).uncoloured()
        graph = nx.Graph([*model.covariances, *((v, v) for v in model.vertices)])
        families = (own | {a for a, b in model.edges if b in own} for own in nx.connected_components(graph))
        assert bounded(model) == max(map(len, families))


def test_a_dag_gives_the_thresholds_of_the_rdag():
    rng = random.Random(0)
    for rdag in (random_rdag(rng, compatible=k % 2 == 0) for k in range(40)):
        model = rd.PathDiagram(rdag.vertex_colours, rdag.edge_colours)
        assert bounded(model) == rd.thresholds(model).existence == rd.thresholds(rdag).existence


def test_without_a_zero_one_law_the_threshold_is_unknown():
    model = rd.parse_model("s: 1, 2, 3; 1 <-> 2 <-> 3 <-> 1")
    unknown = bounded(model)
    assert (unknown.lower, unknown.upper) == (1, 3)
    assert rd.thresholds(model).to_dict()["bounded"] is None
    with pytest.raises(rd.NotApplicableError, match="bounded"):
        rd.thresholds(model).existence  # noqa: B018
    with pytest.raises(rd.NotApplicableError, match="characteristic"):
        rd.thresholds(model, characteristic=2)


def test_the_defaults_of_lavaan_give_the_thresholds_of_a_regression():
    result = rd.thresholds(rd.parse_model("y + z ~ a + b"))
    assert (result.bounded, result.existence, result.uniqueness) == (4, 4, 4)
