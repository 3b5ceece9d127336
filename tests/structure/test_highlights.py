import pytest

import rdag_exact as rd
from rdag_exact.display.parts import Figure

parse = rd.parse_model


def marked(verdict):
    (drawing,) = (part.build() for part in verdict.report().parts if isinstance(part, Figure))
    label = [node.label for node in drawing.nodes]
    vertices = {node.label for node in drawing.nodes if node.marked}
    return vertices, {label[link.tail] + label[link.head] for link in drawing.links if link.marked}


@pytest.mark.parametrize(
    ("ask", "vertices", "edges"),
    [
        (lambda: rd.equals_rcon(parse("a -> c <- b; a -> d")), "ab", {"ac", "bc"}),
        (lambda: rd.is_group(parse("a -> b -> c; a -> d")), "ac", {"ab", "bc"}),
        (lambda: rd.is_compatible(parse("t: a -> b, a -> c; a -> d")), "", {"ab", "ac"}),
        (lambda: rd.is_submodel(parse("a -> b; a -> c"), parse("s: b, c; t: a -> b, a -> c")), None, None),
        (lambda: rd.is_submodel(parse("a -> c <- b"), parse("a -- c -- b")), "ab", set()),
    ],
)
def test_a_failed_verdict_marks_what_is_at_fault(ask, vertices, edges):
    if vertices is None:
        # Either broken equality is a right answer.
        assert marked(ask()) in [({"b", "c"}, set()), (set(), {"ab", "ac"})]
    else:
        assert marked(ask()) == (set(vertices), edges)
