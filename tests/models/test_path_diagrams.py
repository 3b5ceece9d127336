import pickle
import random
from xml.etree import ElementTree

import pytest

import rdag_exact as rd
from tests.random_diagrams import random_diagram

DIAGRAMS = [random_diagram(random.Random(seed)) for seed in range(25)]


def test_the_text_gives_the_diagram():
    wanted = rd.PathDiagram(["x", "y", "z"], {("x", "y"): "a", ("y", "z"): "a"}, {("y", "x"): "a"})
    assert rd.parse_model("a: x -> y, y -> z; a: x <-> y") == wanted
    assert (wanted.dimension, wanted.numbered.covariances) == (5, ((0, 1, 0),))
    assert wanted != wanted.without_covariance("x", "y")
    assert rd.PathDiagram.parse("x -> y").to_rdag() == rd.RDAG.parse("x -> y") != rd.PathDiagram.parse("x -> y")


@pytest.mark.parametrize("write", ["to_text", "to_lavaan", "to_dot"])
def test_each_export_reads_back(write):
    for model in DIAGRAMS:
        assert rd.parse_model(getattr(model, write)()) == model == pickle.loads(pickle.dumps(model))


def test_dagitty_takes_what_it_can_express():
    model = rd.PathDiagram([1, "2", 'a "b"', "x.y"], [(1, "2")], [("2", 'a "b"')])
    assert model.to_dagitty().split("\n")[1:-2] == ["1", '"2"', r'"a \"b\""', "x.y", '1 -> "2"', r'"2" <-> "a \"b\""']
    for own in model, *(diagram.uncoloured() for diagram in DIAGRAMS):
        assert rd.PathDiagram.parse(own.to_dagitty()) == own
    for refused in rd.parse_model("a: x -> y -> z"), rd.parse_model("x -- y"), rd.RDAG([1, "1"]), rd.RDAG(["a\\"]):
        with pytest.raises(rd.NotApplicableError, match="dagitty"):
            refused.to_dagitty()


@pytest.mark.parametrize(
    "text", ["x -> y -> x; x <-> z", "x ~ y\ny ~ x", "digraph { x -> y -> x }", "dag { x -> y -> x }"]
)
def test_a_cycle_must_be_declared(text):
    with pytest.raises(rd.ModelError, match=r"cycle: .*cycles allowed"):
        rd.parse_model(text)
    assert rd.parse_model(f"cycles allowed\n{text}") == rd.PathDiagram.parse(text)


def test_the_covariances_that_sem_adds():
    def added(syntax):
        return set(map(frozenset, rd.PathDiagram.parse(syntax).covariances))

    # From parTable(sem(...)) in lavaan 0.6-14 and 0.7-2.
    assert added("y ~ a + b; z ~ a") == {frozenset("ab"), frozenset("yz")}
    assert added("y ~ a + b + c; a ~~ a") == added("y ~ a + b + c; a ~ 1") == {frozenset("bc")}
    assert added("y ~ a + b + c; a ~~ 0*b") == set()
    assert rd.parse_model("dag { a <-> b }") == rd.parse_model("digraph { a -> b [dir=both] }")


@pytest.mark.parametrize("text", ["a: x -> y, x <-> y", "x <-> y -- z", "block a: x; a <-> b", "x <-> x"])
def test_refusals(text):
    with pytest.raises(rd.ModelError):
        rd.parse_model(text)


def test_a_picture_has_each_arrowhead():
    for model in DIAGRAMS:
        model = model.uncoloured()
        heads = list(ElementTree.fromstring(model.to_svg()).iter("{http://www.w3.org/2000/svg}polygon"))
        assert len(heads) == len(model.edges) + 2 * len(model.covariances)
        assert model.to_tikz().count(r"\draw") == len(model.edges) + len(model.covariances)


@pytest.mark.parametrize(
    "question",
    [
        rd.canonical_form,
        rd.equations,
        rd.equivalence_key,
        rd.ml_degree,
        rd.parametrisation,
        lambda model: rd.automorphisms(model).generators,
        lambda model: rd.is_group(model).holds,
        lambda model: rd.is_isomorphic(model, rd.RDAG.parse("p: 1, 2; q: 3 -> 1, 3 -> 2")).holds,
    ],
)
def test_a_question_for_dags_takes_a_diagram_just_if_it_is_one(question):
    text = "s: y, z; t: x -> y, x -> z"
    assert question(rd.PathDiagram.parse(text)) == question(rd.RDAG.parse(text))
    for more in "x <-> y", "y -> x":
        with pytest.raises(rd.NotApplicableError, match="cycle or a bidirected edge"):
            question(rd.PathDiagram.parse(f"{text}; {more}"))
