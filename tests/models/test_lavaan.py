import random
import re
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
        "# X1.1 is the vertex 1",
        "# fixed.acidity is the vertex fixed acidity",
        "# X_a is the vertex _a",
        "# TRUE. is the vertex TRUE",
        r"# a.b...c is the vertex a\nb ~ c",
    ]


def test_refusals():
    with pytest.raises(rd.NotApplicableError, match="directed"):
        rd.RCON.parse("1 -- 2").to_lavaan()
    with pytest.raises(rd.LimitError, match="covariances"):
        rd.families.star(10_000).to_lavaan()
