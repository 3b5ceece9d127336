"""The base of every kind of model: a coloured graph that can be read, written and drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from rdag_exact.errors import LimitError, ModelError
from rdag_exact.errors.arguments import instance

from .editing import Editable
from .pictures import drawing, whole_drawing
from .text.reader import read_text
from .text.tokens import CYCLES_ALLOWED
from .text.writer import graph_text, summary

if TYPE_CHECKING:
    import networkx as nx

KINDS: dict[str, Any] = {}


def parsed(text: str, default_kind: str) -> Any:
    """Return the model that a text describes, in any notation. Without edges it is of the default kind."""
    try:
        draft = read_text(instance("text", text, str))
    except ModelError as failure:
        from .formats.recognition import read_foreign

        draft = read_foreign(text, failure)
    kind = draft.kind(default_kind)
    if kind == "InvariantModel":
        return KINDS[kind](draft.all_blocks(), list(draft.edges), draft.generators)
    if kind == "PathDiagram":
        model = KINDS[kind](draft.vertices, draft.edges, draft.covariances)
        if "cycles" not in draft.first_line and default_kind != kind:
            require_acyclic(model)
    elif draft.blocks or (draft.generators and "->" in draft.first_line):
        if "->" in draft.first_line:
            # Without immoralities, which this refuses, a DAG has the model of its skeleton.
            KINDS["InvariantModel"](draft.all_blocks(), list(draft.edges))
        model = KINDS[kind](*draft.skeleton())
    else:
        model = KINDS[kind](draft.vertices, draft.edges)
    return model.coloured_by_orbits(draft.variable_generators()) if draft.generators else model


def require_acyclic(model: Editable) -> None:
    """Refuse a directed cycle, and print it."""
    if model.numbered.cycle is not None:
        cycle = [str(model.vertices[vertex]) for vertex in model.numbered.cycle]
        shown = cycle if len(cycle) <= 50 else [*cycle[:25], f"({len(cycle) - 50:,} more)", *cycle[-25:]]
        advice = f"if it is meant, use PathDiagram, or add the line '{CYCLES_ALLOWED}' to the file"
        raise ModelError(f"the edges form a cycle: {' -> '.join(shown)}; {advice}")


class ColouredGraph(Editable):
    """The base of every kind of model. Labels and colour names stay text in each picture and export."""

    def __init_subclass__(cls) -> None:
        KINDS.setdefault(cls.__name__, cls)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Build a model from the text format: one colour class to a line, or between semicolons."""
        model = parsed(text, cls.kind)
        if not isinstance(model, cls):
            found = type(model).__name__
            described = f"an {found}" if found != "PathDiagram" else f"a {found}"
            if model.numbered.covariances:
                described += ", in which the errors of {} and {} covary".format(*model.covariances[0])
            wanted = f"{'a' if cls.kind == 'PathDiagram' else 'an'} {cls.__name__}"
            raise ModelError(f"the text describes {described}, not {wanted}: use {found}.parse or parse_model")
        return model

    def to_text(self) -> str:
        """Return the model in the text format. Labels and colours other than integers come back as strings."""
        return graph_text(self)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, colour: str = "colour") -> Self:
        """Build a model from a networkx graph. A node or edge without the attribute ``colour`` has its own colour."""
        from .formats.networkx_graphs import vertices_and_edges

        return cls(*vertices_and_edges(graph, colour, directed=cls.kind != "RCON"))

    def to_networkx(self, colour: str = "colour") -> nx.Graph:
        """Return a ``DiGraph`` or ``Graph`` with each named colour in the attribute ``colour``."""
        from .formats.networkx_graphs import networkx_graph

        return networkx_graph(self, colour)

    def to_svg(self) -> str:
        """Return the picture of the model as an SVG document."""
        from rdag_exact.display.svg import drawing_svg

        return drawing_svg(whole_drawing(self))

    def to_tikz(self) -> str:
        """Return the picture of the model for a LaTeX document that loads ``tikz``."""
        from rdag_exact.display.tikz import drawing_tikz

        return drawing_tikz(whole_drawing(self))

    def to_dot(self) -> str:
        """Return the model in Graphviz's DOT language, which `parse_model` reads back."""
        from .formats.dot_graphs import dot_text

        return dot_text(self)

    def to_lavaan(self) -> str:
        """Return a directed model in the syntax of lavaan, with one label for each named colour.

        A name that R does not accept changes as it does in ``read.csv``, and a comment records the change.
        """
        from .formats.lavaan_writer import lavaan_syntax

        return lavaan_syntax(self)

    def to_dagitty(self) -> str:
        """Return a directed model in the syntax of dagitty, which has no colours. A model with ties is refused."""
        from .formats.dagitty_writer import dagitty_syntax

        return dagitty_syntax(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        from rdag_exact.display.svg import drawing_svg

        text = repr(self)
        picture = drawing(self)
        try:
            if picture is not None:
                return {"text/plain": text, "image/svg+xml": drawing_svg(picture)}
            note = "too large to draw here; see to_svg and to_dot"
        except LimitError as error:
            note = str(error)
        return {"text/plain": f"{text}\n({note})"}

    def __repr__(self) -> str:
        return summary(self, self.to_text)
