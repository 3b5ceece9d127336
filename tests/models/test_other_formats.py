import gzip
import random

import pytest

import rdag_exact as rd
from tests.display.awkward import awkward_model
from tests.random_models import random_rdag

FORK = rd.RDAG.parse("age -> dose -> bp; age -> bp")


@pytest.mark.parametrize(
    "text",
    [
        'dag {\nbb="0,0,1,1"\nage [pos="0,1"]\ndose [exposure,pos="1,0"]\nage -> dose -> bp\nbp <- age [beta=.3]\n}',
        "dag{ age -> {dose bp} ; dose->bp }\n",
        "// causes\nstrict digraph G { node [shape=box, color=gray]; age -> {dose bp}; bp -> dose [dir=back] }",
        'digraph { 0 [label=age]; 1 [label="dose"]; 2 [label=bp]; 0 -> 1 -> 2; 0 -> 2; 2 -> 0 [style=invis] }',
        'digraph { colours=none; age [label="Age in years"]; age -> dose -> bp [color=red]; age -> bp }',
        "Graph Nodes:\r\nage;dose;bp\r\n\r\nGraph Edges:\r\n1. age --> dose dd nl\r\n2. bp <-- age\r\n3. dose --> bp"
        "\r\n\r\nGraph Attributes:\r\nBIC: -12.5\r\n",
        "Graph nodes:\nage;dose;bp\nGraph edges:\n1. age --> dose\n2. age --> bp\n3. dose --> bp",
        "digraph { gap [style=invis]; gap -> age [style=invis]; age -> {dose bp}; dose -> bp [label=<a}b>] } // end",
        "dose ~ age\nbp ~ age + dose",
    ],
)
def test_one_model_in_each_notation(tmp_path, text):
    (tmp_path / "model").write_bytes(text.encode(["utf-8", "utf-8-sig", "utf-16"][len(text) % 3]))
    assert rd.read_model(tmp_path / "model") == FORK


def test_colours_in_dot():
    wanted = rd.RCON.parse("red: a -- b -- c")
    assert rd.parse_model("graph { a -- b -- c [colour=red] }") == wanted
    assert rd.parse_model("graph { colours=color; a -- b -- c [color=red] }") == wanted


def test_dot_is_not_decoded_twice():
    assert rd.parse_model("digraph { charset=latin1; é -> ü }") == rd.parse_model("é -> ü")


@pytest.mark.parametrize("form", ["digraph {{ {{{}}} -> {{{}}} }}", "dag {{ {{{}}} -> {{{}}} }}", "{} ~ {}"])
def test_too_many_edges_between_two_sets_are_refused_unbuilt(form):
    sets = (("+" if "~" in form else " ").join(f"{name}{k}" for k in range(5000)) for name in "ab")
    with pytest.raises(rd.LimitError, match="25,000,000"):
        rd.parse_model(form.format(*sets))


@pytest.mark.parametrize("labels", [["1-2", "2-3"], ["a↔b", "↔"], ["order", "cycles", "allowed"], ["dag", "graph"]])
def test_stored_labels_stay_bare_words(labels):
    assert rd.parse_model(", ".join(labels)) == rd.RDAG(labels, [])
    assert rd.parse_model(f"{labels[0]}: {labels[0]} -> {labels[1]}").edge_colours == {tuple(labels[:2]): labels[0]}


@pytest.mark.slow
def test_the_dot_export_reads_back():
    rng = random.Random(0)
    models = [rd.parse_model(random_rdag(rng, compatible=False).to_text()) for _ in range(20)]
    models += [rd.RDAG({1: "a b", "1": "a b", '"x"': "7", "y\\n": 7}, {(1, "1"): "&amp;"}), rd.RCON([1, 2])]
    models += [rd.parse_model("block a: 1, x; block b: 2, y; m -> a, m -> b; symmetry: (a b)")]
    for model in [*models, models[0].to_rcon(), rd.parse_model(awkward_model().to_text())]:
        assert rd.parse_model(model.to_dot()) == model


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n0,1,1\n0,0,1\n0,0,0\n", "adjacency matrix"),
        ('"";"a";"b"\n"a";0;1\n"b";0;0\n', "adjacency matrix"),
        ("a\tb\n0\t1\n0\t0\n", "adjacency matrix"),
        ("from,to\nage,dose\n", "list of edges.* on one line"),
        ("[age][dose|age]", "bnlearn"),
        ('{"nodes": [], "links": []}', "JSON"),
        ('<?xml version="1.0"?><graphml/>', "GraphML"),
        ("graph [\n node [ id 0 ]\n]", "GML"),
        (b"<stata_dta><header>\x00\x02\xff", "Stata"),
        (gzip.compress(b"x", mtime=0), "gzip"),
        (b"\x07\x02\x01\x00\x03\x00", "binary"),
        ("dag { u [latent]\n u -> x }", "line 1: .*latent"),
        ("pdag { a -> b\n b -- c }", "line 2: .*undirected"),
        ("pag { a @-> b }", "class of models"),
        ("dag { a -> }", "cut short"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a o-> b", "line 4: .*class of models"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a --> c", "line 4: .*listed nodes"),
        ("digraph { a -> }", "Graphviz cannot read"),
        ("digraph { a -> b; b -> c", "Graphviz cannot read"),
        ("digraph { a -> b } digraph { b -> c }", "one model"),
        ("digraph { a -> b } b -> c", "one model"),
        ("digraph {\n 1a -> b }", "Graphviz cannot read.*'1a' in line 2"),
        pytest.param("digraph {" + "->".join(map(str, range(5000))) + "}", "Graphviz cannot read", id="long path"),
        ('digraph { "%1" -> b }', "Graphviz cannot read"),
        ("graph { a -- b; b <-> c }", "dir=both"),
        ("digraph { colours=colr; a -> b -> c [color=red] }", "colours=colr, but no"),
        ("dag { s [selected] a -> s <- b }", "selected"),
        ('y ~ "z~x"*x; z ~ x', "own name for another parameter"),
        ("digraph { a -> b -> c [color=red] }", "colours=color .* colours=none"),
    ],
)
def test_a_refusal_says_what_the_file_is(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(rd.ModelError, match=message):
        rd.read_model(tmp_path / "m")


@pytest.mark.parametrize("kind", [rd.RDAG, rd.RCON])
@pytest.mark.parametrize("vertices", [[(1, 2), (2, 3)], {(1, 2): "red"}, ["a -> b"], {"blue": (1, 2)}])
def test_vertices_that_look_like_something_else_need_explicit_edges(kind, vertices):
    with pytest.raises(rd.ModelError, match=r"looks like .* pass \[\]"):
        kind(vertices)
    assert kind(vertices, []).vertices == tuple(vertices)


def test_names_of_colours_are_distinct_and_show_edges_as_edges():
    model = rd.RDAG({"x": 1, "y": "1", "z": None}, [("x", "y")])
    assert list(model.vertex_colour_names.values()) == ["1", "1'", "z"]
    assert dict(model.edge_colour_names) == {("x", "y"): "x -> y"}
