"""The reader of the text format, which `docs/models.md` specifies."""

import os
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from rdag_exact.errors import ArgumentError, LimitError, ModelError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import MODEL_FILE_BYTES

from .colouring import Colour, Edge, Label
from .directed import RDAG
from .text_tokens import LABELS, Token, permutation, statements, word
from .undirected import RCON

_ARROWS = ("forward", "backward", "undirected")
_HINTS = {
    **dict.fromkeys(LABELS, "; a label with spaces needs quotes"),
    **dict.fromkeys("()", "; a label with brackets needs quotes"),
    ":": "; each colour needs its own line, or a semicolon before it",
}


def read_model(path: str | os.PathLike[str]) -> RDAG | RCON:
    """Read a model from a UTF-8 file in the text format.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    RDAG, RCON or InvariantModel
        As for `parse_model`.

    Raises
    ------
    ModelError
        With the file and the line at fault.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must be the name of a file, not {brief(path)}")
    try:
        MODEL_FILE_BYTES.check(Path(path).stat().st_size)
        return parse_model(Path(path).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ModelError(f"{path}: line {line}: the file is not UTF-8 text; save it as UTF-8") from None
    except (ModelError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def parse_model(text: str, *, directed_if_no_edges: bool = True) -> RDAG | RCON:
    """Build whichever kind of model a text describes.

    Parameters
    ----------
    text : str
        One colour class to a line, or between semicolons.
    directed_if_no_edges : bool
        Whether a text without edges gives an `RDAG` or an `RCON`.

    Returns
    -------
    RDAG, RCON or InvariantModel
        An `RCON` if edges are written ``--``, an `InvariantModel` if there are ``block`` or ``symmetry`` lines.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.parse_model("red: a -- b -- c")
    RCON.parse('a, b, c; red: a -- b, b -- c')
    """
    draft = _Draft()
    for draft.line, tokens in statements(instance("text", text, str)):
        draft.add(tokens)
    if draft.blocks or draft.generators:
        return draft.invariant_model()
    undirected = "undirected" in draft.first_line or not (draft.edges or directed_if_no_edges)
    return (RCON if undirected else RDAG)(draft.vertices, draft.edges)


@dataclass
class _Draft:
    """What the statements so far have said."""

    line: int = 0
    vertices: dict[Label, Colour] = field(default_factory=dict)
    edges: dict[Edge, Colour] = field(default_factory=dict)
    vertex_lines: dict[Label, int] = field(default_factory=dict)
    edge_lines: dict[Edge, int] = field(default_factory=dict)
    blocks: dict[Label, list[Label]] = field(default_factory=dict)
    generators: list[dict[Label, Label]] = field(default_factory=list)
    # Where "directed" edges, "undirected" edges and a named "colour" first occur.
    first_line: dict[str, int] = field(default_factory=dict)

    def error(self, cause: str) -> ModelError:
        return ModelError(f"line {self.line}: {cause}")

    def add(self, tokens: list[Token]) -> None:
        shape = ["label" if token.kind in LABELS else token.kind for token in tokens[:3]]
        keyword = str(tokens[0].value).lower() if tokens[0].kind == "word" else None
        if keyword == "block" and shape == ["label", "label", ":"]:
            self.add_block(tokens[1].value, self.items(tokens[3:]))
        elif keyword == "symmetry" and shape == ["label", ":", "("]:
            self.generators.append(permutation(tokens[2:], self.line))
        elif shape[:2] == ["label", ":"]:
            self.first_line.setdefault("colour", self.line)
            self.add_class(tokens[0].value, self.items(tokens[2:]))
        else:
            self.add_class(None, self.items(tokens, after_colon=False))

    def items(self, tokens: list[Token], *, after_colon: bool = True) -> list[list[Token]]:
        """Split at commas into labels and paths of labels joined by arrows."""
        items = [list(item) for is_comma, item in groupby(tokens, lambda token: token.kind == ",") if not is_comma]
        for item in items:
            for place, token in enumerate(item):
                if place % 2 and token.kind not in _ARROWS:
                    hint = _HINTS.get(token.kind, "")
                    after = brief(item[place - 1].value)
                    raise self.error(f"expected a comma or an arrow after {after}, found {brief(token.value)}{hint}")
                if not place % 2 and token.kind not in LABELS:
                    raise self.error(f"expected a label, found {brief(token.value)}")
            if item[-1].kind in _ARROWS:
                raise self.error(f"the arrow after {brief(item[-2].value)} leads to no vertex")
        if not items and after_colon:
            raise self.error("nothing follows the colon")
        return items

    def add_class(self, colour: Colour, items: list[list[Token]]) -> None:
        vertex = next((item[0].value for item in items if len(item) == 1), None)
        if vertex is not None and any(len(item) > 1 for item in items):
            # In "a -> b, c", most people mean two edges.
            raise self.error(f"{word(vertex)} stands alone among edges; write each edge in full, and vertices apart")
        for item in items:
            if len(item) == 1:
                self.assign(self.vertices, self.vertex_lines, item[0].value, colour)
            for place in range(1, len(item), 2):
                self.add_edge(item[place - 1].value, item[place].kind, item[place + 1].value, colour)

    def add_edge(self, left: Label, arrow: str, right: Label, colour: Colour) -> None:
        kind, other = ("undirected", "directed") if arrow == "undirected" else ("directed", "undirected")
        self.first_line.setdefault(kind, self.line)
        if other in self.first_line:
            raise self.error(f"this edge is {kind}, but line {self.first_line[other]} has one that is {other}")
        if left == right:
            raise self.error(f"the edge from {word(left)} to itself is a loop")
        self.vertices.setdefault(left, None)
        self.vertices.setdefault(right, None)
        flipped = arrow == "backward" or (arrow == "undirected" and (right, left) in self.edges)
        self.assign(self.edges, self.edge_lines, (right, left) if flipped else (left, right), colour)

    def assign(self, colours: dict[Any, Colour], lines: dict[Any, int], member: Any, colour: Colour) -> None:
        if member in lines and colours[member] != colour:
            arrow = " -- " if "undirected" in self.first_line else " -> "
            name = f"edge {arrow.join(map(word, member))}" if isinstance(member, tuple) else f"vertex {word(member)}"
            old, new = ("one of its own" if key is None else word(key) for key in (colours[member], colour))
            raise self.error(f"the {name} has two colours: {old} on line {lines[member]}, and {new} here")
        lines.setdefault(member, self.line)
        colours[member] = colour

    def add_block(self, name: Label, items: list[list[Token]]) -> None:
        if name in self.blocks:
            raise self.error(f"the block {word(name)} is defined twice")
        if any(len(item) > 1 for item in items):
            raise self.error(f"the block {word(name)} must list variables, not edges")
        self.vertices.setdefault(name, None)
        self.blocks[name] = [item[0].value for item in items]

    def invariant_model(self) -> RDAG:
        from .invariant import InvariantModel

        for kind, cause in ("colour", "takes its colours from its symmetries"), ("undirected", "has directed edges"):
            if kind in self.first_line:
                raise ModelError(f"line {self.first_line[kind]}: a model with blocks or symmetries {cause}")
        blocks = {name: self.blocks.get(name, [name]) for name in self.vertices}
        return InvariantModel(blocks, list(self.edges), self.generators)
