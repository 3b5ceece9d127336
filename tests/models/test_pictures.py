import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pygraphviz
import pytest
from IPython.core.formatters import DisplayFormatter

import rdag_exact as rd
from rdag_exact.display.curves import is_inside
from rdag_exact.display.layout import lay_out
from rdag_exact.display.styles import MARK_INK, styles_of
from rdag_exact.display.svg import drawing_svg
from rdag_exact.models.pictures import drawing
from tests.display.awkward import LABELS, awkward_model, compiled_text
from tests.random_models import random_rdag

SONS = rd.InvariantModel(
    {"father": ["f"], "elder": ["l1", "b1"], "younger": ["l2", "b2"]},
    [("father", "elder"), ("father", "younger")],
    ["(elder younger)"],
)


def shown(model):
    return DisplayFormatter().format(model)[0]


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(svg):
    return {element.text for element in elements(svg, "text")}


def test_a_model_shows_itself_and_red_is_red():
    svg = shown(rd.example("0.1"))["image/svg+xml"]
    assert [line.get("stroke") for line in elements(svg, "polyline")] == ["#ff0000"] * 3
    assert [circle.get("stroke") for circle in elements(svg, "ellipse")] == ["#0000ff"] * 3
    assert texts(svg) == {"1", "2", "3", "blue", "black", "red"}


def test_no_other_colour_takes_the_ink_of_a_named_one():
    styles = styles_of(drawing(rd.RDAG({k: f"s{k}" for k in range(30)}, {(0, 1): "Red"})))
    assert styles.links[0].ink == "#ff0000"
    assert all(style.ink != "#ff0000" for style in styles.nodes.values())


def test_colours_differ_without_their_inks():
    colours = [None, *(f"c{k}" for k in range(20)), "blue", "red", "black"]
    model = rd.RDAG({"root": None} | dict(enumerate(colours)), {("root", k): c for k, c in enumerate(colours)})
    for styles in styles_of(drawing(model)):
        assert len({(style.form, style.name * style.tagged) for style in styles.values()}) == len(colours)
    assert set(colours[1:]) <= texts(model.to_svg())


def test_edges_run_one_way_between_their_ends_and_avoid_other_vertices():
    rng = random.Random(0)
    for model in [*(random_rdag(rng, 9) for _ in range(25)), rd.example("B.3"), rd.example("5.2"), awkward_model()]:
        picture = drawing(model)
        layout = lay_out(picture)
        assert all(abs(a.centre - b.centre) > 30 for a, b in combinations(layout.nodes, 2))
        steps = [layout.nodes[link.head].centre - layout.nodes[link.tail].centre for link in picture.links]
        assert all(step.imag > 0 for step in steps) or all(step.real > 0 for step in steps)
        for link, route in zip(picture.links, layout.links, strict=True):
            assert is_inside(route.points[0], layout.nodes[link.tail].outline(4))
            assert is_inside(route.points[-1], layout.nodes[link.head].outline(4))
            points = [a + (b - a) * k / 8 for a, b in pairwise(route.points) for k in range(8)]
            for number, node in enumerate(layout.nodes):
                near = [point for point in points if abs(point - node.centre) < abs(node.radii)]
                assert number in (link.tail, link.head) or not any(is_inside(p, node.outline()) for p in near)


def test_twins_stand_in_the_given_order():
    places = [node.centre.real for node in lay_out(drawing(rd.example("5.2"))).nodes[2:]]
    assert places == sorted(places)


def test_only_directed_models_have_arrowheads():
    model = rd.RDAG([1, 2], [(1, 2)])
    assert len(elements(model.to_svg(), "polygon")) == 1
    assert not elements(model.to_rcon().to_svg(), "polygon")
    assert "Stealth" not in model.to_rcon().to_tikz()
    assert not pygraphviz.AGraph(string=model.to_rcon().to_dot()).is_directed()


def test_faults_are_highlighted():
    model = rd.example("diamond")
    picture = drawing(model, [2], [(1, 2)])
    assert [node.label for node in picture.nodes if node.marked] == ["2"]
    assert [edge for edge, link in zip(model.edges, picture.links, strict=True) if link.marked] == [(2, 1)]
    assert MARK_INK not in model.to_svg()
    assert "at fault" in texts(drawing_svg(picture))
    assert MARK_INK in rd.is_group(model).to_svg()


def test_an_invariant_model_shows_blocks_and_orbits():
    legend = {"orbit of elder", "orbit of father → elder"}
    assert texts(shown(SONS)["image/svg+xml"]) == {*SONS.blocks, "f", "l1, b1", "l2, b2", *legend}
    assert [node.colour for node in drawing(SONS).nodes] == [None, 0, 0]
    assert len(drawing(SONS, ["l1"]).nodes) == 5
    assert "0, 1, …, 29" in texts(rd.hypotheses.saturated(range(30)).to_svg())


def test_labels_stay_text_in_svg():
    assert texts(awkward_model().to_svg()) == set(LABELS)
    assert texts(rd.RDAG(["a\0\n\ud800"]).to_svg()) == {r"a\x00\n\ud800"}


def test_graphviz_reads_the_dot_back():
    model = awkward_model()
    graph = pygraphviz.AGraph(string=model.to_dot())
    groups = elements(graph.draw(format="svg", prog="dot"), "g")
    nodes = [group for group in groups if group.get("class") == "node"]
    label = {node[0].text: node.find(".//{*}text").text for node in nodes}
    assert set(label.values()) == set(LABELS)
    assert {(label[tail], label[head]) for tail, head in graph.edges()} == set(model.edges)


def test_a_large_model_falls_back_on_a_summary():
    model = rd.families.chain(5_000)
    assert shown(model).keys() == {"text/plain"}
    assert "5,000 vertices" in shown(model)["text/plain"]
    assert model.to_dot().count("->") == 4_999
    with pytest.raises(rd.LimitError, match="in a picture"):
        model.to_svg()
    dense = rd.families.complete(40)
    with pytest.raises(rd.LimitError, match="layers"):
        dense.to_tikz()


@pytest.mark.slow
def test_tikz_compiles(tmp_path):
    rng = random.Random(1)
    models = [awkward_model(), SONS, rd.example("B.3"), rd.families.complete(7, "lags"), rd.families.chain(300)]
    models += [random_rdag(rng, 8) for _ in range(6)]
    text = compiled_text("\n".join(model.to_tikz() for model in models), tmp_path)
    assert all(label in text for label in ("50%", "<b>", "=A1", "&amp;", "elder"))
