"""What a reader has collected of a model, with the line that gave each part."""

from dataclasses import dataclass, field
from itertools import combinations, product
from math import comb
from typing import Any

from rdag_exact.errors import ModelError
from rdag_exact.errors.limits import EDGES

from .colouring import Colour, Edge, Label
from .text.tokens import word

_EDGE_KINDS = {"->": "directed", "--": "undirected", "<->": "bidirected"}


@dataclass
class Draft:
    """The parts of a model so far. ``line`` is the line being read, or 0 if the parser does not tell."""

    line: int = 0
    vertices: dict[Label, Colour] = field(default_factory=dict)
    edges: dict[Edge, Colour] = field(default_factory=dict)
    covariances: dict[Edge, Colour] = field(default_factory=dict)
    blocks: dict[Label, list[Label]] = field(default_factory=dict)
    generators: list[dict[Label, Label]] = field(default_factory=list)
    # Where each arrow, a named "colour" and leave for "cycles" first occur, and where each member got its colour.
    first_line: dict[str, int] = field(default_factory=dict)
    _vertex_lines: dict[Label, int] = field(default_factory=dict)
    _edge_lines: dict[Edge, int] = field(default_factory=dict)
    _covariance_lines: dict[Edge, int] = field(default_factory=dict)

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
            for other in self.first_line.keys() & ({"->", "<->"} if arrow == "--" else {"--"}):
                place = f"line {self.first_line[other]}" if self.line else "the graph"
                edge = f"{word(left)} {arrow} {word(right)}"
                raise self.error(
                    f"the edge {edge} is {_EDGE_KINDS[arrow]}, but {place} has one that is {_EDGE_KINDS[other]}"
                )
            self.first_line[arrow] = self.line
        if left == right:
            raise self.error(f"the edge from {word(left)} to itself is a loop")
        edges, lines = (self.covariances, self._covariance_lines) if arrow == "<->" else (self.edges, self._edge_lines)
        key = (right, left) if arrow != "->" and (right, left) in edges else (left, right)
        self._assign(edges, lines, key, colour, arrow)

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

    def kind(self, default: str) -> str:
        """Return the name of the model's class."""
        marks = self.first_line
        if self.blocks and "colour" in marks:
            raise ModelError(f"line {marks['colour']}: a model with blocks takes its colours from its symmetries")
        if "<->" in marks or "cycles" in marks or (default == "PathDiagram" and "--" not in marks):
            if self.blocks or "--" in marks:
                raise ModelError("a path diagram has neither blocks nor undirected edges")
            return "PathDiagram"
        if "--" in marks or (not self.edges and default == "RCON"):
            return "RCON"
        if not self.blocks and not self.generators:
            return "RDAG"
        if "colour" in marks:
            raise ModelError(f"line {marks['colour']}: a DAG with symmetries takes its colours from its symmetries")
        # No colouring of a DAG exchanges two variables of one block, since an edge joins them.
        inner = {x for members in self.blocks.values() for x in members} - self.vertices.keys()
        return "RCON" if any(inner.intersection(images) for images in self.generators) else "InvariantModel"

    def all_blocks(self) -> dict[Label, list[Label]]:
        """Return the variables of each vertex, which is its own variable unless it is a block."""
        return {name: self.blocks.get(name, [name]) for name in self.vertices}

    def skeleton(self) -> tuple[list[Label], list[Edge]]:
        """Return the variables, and the pairs of them that lie in one block or in two adjacent ones."""
        blocks = self.all_blocks()
        inside = sum(comb(len(members), 2) for members in blocks.values())
        EDGES.check(inside + sum(len(blocks[v]) * len(blocks[w]) for v, w in self.edges))
        pairs = [pair for members in blocks.values() for pair in combinations(members, 2)]
        pairs += [pair for v, w in self.edges for pair in product(blocks[v], blocks[w])]
        return [x for members in blocks.values() for x in members], pairs

    def variable_generators(self) -> list[dict[Label, Label]]:
        """Return the generators as permutations of variables. Those of two blocks are matched by position."""
        found: list[dict[Label, Label]] = []
        for images in self.generators:
            found.append({})
            for v, w in images.items():
                sources, targets = self.blocks.get(v, [v]), self.blocks.get(w, [w])
                if len(sources) != len(targets):
                    raise ModelError(f"a symmetry sends {word(v)} to {word(w)}, but these have different sizes")
                if twice := found[-1].keys() & set(sources):
                    raise ModelError(f"a symmetry moves {min(map(word, twice))} both alone and with its block")
                found[-1].update(zip(sources, targets, strict=True))
        return found
