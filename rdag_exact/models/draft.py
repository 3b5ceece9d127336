"""What a reader has collected of a model, with the line that gave each part."""

from dataclasses import dataclass, field
from typing import Any

from rdag_exact.errors import ModelError

from .colouring import Colour, Edge, Label
from .text.tokens import word

_EDGE_KINDS = {"->": "directed", "--": "undirected", "<->": "bidirected"}


@dataclass
class Draft:
    """The parts of a model so far. ``line`` is the line being read, or 0 if the parser does not tell."""

    line: int = 0
    vertices: dict[Label, Colour] = field(default_factory=dict)
    edges: dict[Edge, Colour] = field(default_factory=dict)
    blocks: dict[Label, list[Label]] = field(default_factory=dict)
    generators: list[dict[Label, Label]] = field(default_factory=list)
    # Where each arrow and a named "colour" first occur, and where each vertex and edge got its colour.
    first_line: dict[str, int] = field(default_factory=dict)
    _vertex_lines: dict[Label, int] = field(default_factory=dict)
    _edge_lines: dict[Edge, int] = field(default_factory=dict)

    def error(self, cause: str) -> ModelError:
        """Return an error about the line being read."""
        return ModelError(f"line {self.line}: {cause}" if self.line else cause)

    def add_vertex(self, vertex: Label, colour: Colour) -> None:
        """Give a vertex its colour."""
        self._assign(self.vertices, self._vertex_lines, vertex, colour)

    def add_edge(self, left: Label, arrow: str, right: Label, colour: Colour = None) -> None:
        """Add an edge whose arrow is ``->``, ``<-``, ``--`` or ``<->``, and its ends if they are new."""
        self.vertices.setdefault(left, None)
        self.vertices.setdefault(right, None)
        if arrow == "<-":
            left, arrow, right = right, "->", left
        if arrow not in self.first_line:
            if arrow == "<->":
                raise self.error(f"the errors of {word(left)} and {word(right)} covary, which an RDAG cannot hold")
            for other in self.first_line.keys() & ({"->", "<->"} if arrow == "--" else {"--"}):
                place = f"line {self.first_line[other]}" if self.line else "the graph"
                edge = f"{word(left)} {arrow} {word(right)}"
                raise self.error(
                    f"the edge {edge} is {_EDGE_KINDS[arrow]}, but {place} has one that is {_EDGE_KINDS[other]}"
                )
            self.first_line[arrow] = self.line
        if left == right:
            raise self.error(f"the edge from {word(left)} to itself is a loop")
        edge_key = (right, left) if arrow != "->" and (right, left) in self.edges else (left, right)
        self._assign(self.edges, self._edge_lines, edge_key, colour, arrow)

    def _assign(
        self, colours: dict[Any, Colour], lines: dict[Any, int], member: Any, colour: Colour, arrow: str = ""
    ) -> None:
        if member in lines and colours[member] != colour:
            name = f"edge {f' {arrow} '.join(map(word, member))}" if arrow else f"vertex {word(member)}"
            old, new = ("one of its own" if key is None else word(key) for key in (colours[member], colour))
            both = f"{old} on line {lines[member]}, and {new} here" if self.line else f"{old} and {new}"
            raise self.error(f"the {name} has two colours: {both}")
        lines.setdefault(member, self.line)
        colours[member] = colour

    def constructor(self, default_kind: str) -> tuple[str, tuple[Any, ...]]:
        """Return the name of the model's class, and its arguments."""
        if not self.blocks and not self.generators:
            kind = "RCON" if "--" in self.first_line else "RDAG" if self.edges else default_kind
            return kind, (self.vertices, self.edges)
        for mark, cause in ("colour", "takes its colours from its symmetries"), ("--", "has directed edges"):
            if mark in self.first_line:
                raise ModelError(f"line {self.first_line[mark]}: a model with blocks or symmetries {cause}")
        blocks = {name: self.blocks.get(name, [name]) for name in self.vertices}
        return "InvariantModel", (blocks, list(self.edges), self.generators)
