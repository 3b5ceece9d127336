import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rdag_exact as rd

RUNNING = rd.RDAG({1: "blue", 2: "blue", 3: None}, {(3, 1): "red", (3, 2): "red"})


@pytest.mark.parametrize(
    "text",
    [
        "blue: 1, 2; red: 3 -> 1, 3 -> 2",
        "\ufeff# a title\r\n\r\nblue:1,2,  # two daughters\r\n\tred : 1<-3->2;;\r\n",
        "blue: 1\rblue: 2\rred: 3 → 1, 2 ← 3\r,,\r",
        '"blue": 1, 2\n“red”: 3 --> 1, 2 <-- 3, 3 -> 1',
        "red: 3 -> 1, 3 -> 2\nblue:\u00a01, 2\n3",
    ],
)
def test_ways_to_type_one_model(text):
    assert rd.RDAG.parse(text) == RUNNING


def test_labels():
    model = rd.RDAG.parse('7, "7", -7; IL-6->Solar.R; x\', "fixed acidity", "a#b;c", größe')
    assert model.vertices == (7, "7", -7, "IL-6", "Solar.R", "x'", "fixed acidity", "a#b;c", "größe")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\n\nb: 1", "line 3: the vertex 1 has two colours: a on line 1, and b here"),
        ("a: 1 -> 2\nb: 2 <- 1", "line 2: the edge 1 -> 2 has two colours"),
        ("1 -> 2\nb: 1 -> 2", "line 2: .* one of its own on line 1"),
        ("1\n2 -> 2", "line 2: .* loop"),
        ("1 -> 2\n2 -> 1", "cycle: 1 -> 2 -> 1"),
        ("1 -> 2\n2 -- 3", "line 2: the edge 2 -- 3 is undirected, but line 1"),
        ("1 -- 2", "RCON.parse"),
        ("fixed acidity -> pH", "line 1: .* needs quotes"),
        ("a: 1, b: 2", "line 1: .* its own line"),
        ("1\n2 ->", "line 2: the arrow after 2 leads to no vertex"),
        ("-> 1", "line 1: expected a label"),
        ("1 <=> 2", "line 1"),
        ("1 => 2", "line 1: unexpected '='"),
        ("a -> x[1], b -> a", r"line 1: unexpected '\[' in 'x\[1\]'.* in quotes"),
        ("log(x) -> y", "line 1: .* a label with brackets needs quotes"),
        ("a -> b~c", "line 1: unexpected '~' .* write an edge as a -> b"),
        ("red: a -> b, c", "line 1: c stands alone among edges"),
        ("0, 1 -> 2", "line 1: 0 stands alone among edges"),
        ("1 - 2", "line 1: unexpected '-'"),
        ('"open', "line 1: a quote is not closed"),
        ("blue:", "line 1: nothing follows"),
        ("blue: ,", "line 1: nothing follows"),
        ("9" * 5000, "line 1: .* past the limit"),
        ("symmetry: (a b", "line 1: a cycle is not closed"),
        ("symmetry: (a b)(b c)", "line 1: b occurs twice"),
        ("red: a -> b\nblock a: x", "line 1: .* colours from its symmetries"),
        ("# nothing", "at least one vertex"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.RDAG.parse(text)


LABELS = st.one_of(st.integers(-5, 5), st.text(max_size=4), st.sampled_from(["block", "Symmetry", "1", "a-", "a--b"]))


@given(st.lists(st.tuples(LABELS, st.none() | LABELS), min_size=1, max_size=6), st.data())
def test_text_reads_back_as_the_model(vertices, data):
    vertices = dict(vertices)
    labels = data.draw(st.permutations(list(vertices)))
    pairs = [(a, b) for k, a in enumerate(labels) for b in labels[:k] if data.draw(st.booleans())]
    edges = {pair: data.draw(st.none() | LABELS) for pair in pairs}
    for kind in rd.RDAG, rd.RCON:
        model = kind(vertices, edges)
        again = kind.parse(model.to_text())
        assert again == model and again.vertices == model.vertices


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'ab1 ,;:\n"()#\\-<>', "->", "--", "block ", "symmetry:"]), max_size=14))
def test_any_text_gives_a_model_or_an_error_of_ours(pieces):
    with contextlib.suppress(rd.RdagError):
        model = rd.parse_model("".join(pieces))
        assert type(model).parse(model.to_text()) == model


def test_labels_that_would_merge_are_not_written():
    model = rd.RDAG([1.5, "1.5"])
    with pytest.raises(rd.ModelError, match="both be written"):
        model.to_text()
    assert "2 vertices" in repr(model)


def test_files(tmp_path):
    path = tmp_path / "model.txt"
    path.write_text(RUNNING.to_text(), encoding="utf-8-sig")
    assert rd.read_model(path) == RUNNING
    path.write_text("1 -> 2\ngröße", encoding="latin-1")
    with pytest.raises(rd.ModelError, match=r"model\.txt: line 2: .* UTF-8"):
        rd.read_model(path)
    for bad in tmp_path, tmp_path / "missing":
        with pytest.raises(rd.ModelError, match="cannot read"):
            rd.read_model(bad)


@pytest.mark.parametrize("text", ["1-2\n2-3", "a-b; a-c", "x1-x2,x3-x10", "age-dose\r\ndose-weight\r\n"])
def test_edges_with_one_hyphen_are_not_isolated_vertices(text):
    with pytest.raises(rd.ModelError, match=r"seems to be an edge\. Write \w+ -- \w+"):
        rd.parse_model(text)


@pytest.mark.parametrize(
    "text", ["IL-6\nIL-8", "T-cell; B-cell", '"1-2"\n"2-3"', "1-2, 2-3", "s: 1-2\nt: 2-3", "-1;-2"]
)
def test_labels_with_hyphens_are_read_and_written(text):
    model = rd.parse_model(text)
    assert len(model.vertices) == 2 and rd.parse_model(model.to_text()) == model
