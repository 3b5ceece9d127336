"""The reader of the text format."""

import re
from itertools import groupby

from rdag_exact.errors import ModelError
from rdag_exact.errors.arguments import brief

from ..colouring import Colour, Label
from ..draft import Draft
from .tokens import ARROWS, CYCLES_ALLOWED, LABELS, Token, permutation, statements, word

_HINTS = {
    **dict.fromkeys(LABELS, "; a label with spaces needs quotes"),
    **dict.fromkeys("()", "; a label with brackets needs quotes"),
    ":": "; each colour needs its own line, or a semicolon before it",
}


def read_text(text: str) -> Draft:
    """Collect the statements of a text."""
    draft = Draft()
    bare: dict[int, list[Label]] = {}
    for draft.line, tokens in statements(text):
        shape = ["label" if token.kind in LABELS else token.kind for token in tokens[:3]]
        keyword = str(tokens[0].value).lower() if tokens[0].kind == "word" else None
        if keyword == "block" and shape == ["label", "label", ":"]:
            _add_block(draft, tokens[1].value, _items(draft, tokens[3:]))
        elif keyword == "symmetry" and shape == ["label", ":", "("]:
            draft.generators.append(permutation(tokens[2:], draft.line))
        elif keyword == "order" and shape[:2] == ["label", "label"]:
            for item in _items(draft, tokens[1:]):
                if len(item) > 1:
                    raise draft.error("order must list vertices, not edges")
                draft.vertices.setdefault(item[0].value, None)
        elif keyword == "cycles" and " ".join(str(token.value) for token in tokens).lower() == CYCLES_ALLOWED:
            draft.first_line.setdefault("cycles", draft.line)
        elif shape[:2] == ["label", ":"]:
            draft.first_line.setdefault("colour", draft.line)
            _add_class(draft, tokens[0].value, _items(draft, tokens[2:]))
        else:
            _add_class(draft, None, _items(draft, tokens, after_colon=False))
            if not draft.edges:
                bare.setdefault(draft.line, []).extend(token.value for token in tokens if token.kind in LABELS)
    if not (draft.edges or draft.covariances or draft.blocks or draft.generators):
        _refuse_edges_without_arrows(text, list(bare.values()), has_colours="colour" in draft.first_line)
    return draft


def _refuse_edges_without_arrows(text: str, bare: list[list[Label]], *, has_colours: bool) -> None:
    """Refuse isolated vertices that are far likelier a list of edges. No text that `to_text` writes is refused."""
    cells = [label for row in bare for label in row]
    if sum(len(row) > 1 for row in bare) > 1 and (not has_colours or len(set(cells)) < len(cells)):
        raise ModelError(
            "this seems to be a table, such as an adjacency matrix, a list of edges or data. Write each edge as "
            "a -> b or a -- b; if isolated vertices are meant, list them all on one line"
        )
    # Labels such as IL-6 and IL-8 share only a stem, where edges share an end or join like to like.
    pairs = [ends for label in cells if len(ends := str(label).split("-")) == 2 and all(ends)]
    if len(pairs) > 1 and not has_colours and ", " not in text and '"' not in text:
        is_path = not {left for left, _ in pairs}.isdisjoint(right for _, right in pairs)
        if is_path or all(_shape(left) == _shape(right) for left, right in pairs):
            raise ModelError(
                "{0}-{1} is one label, but seems to be an edge. Write {0} -- {1} or {0} -> {1}; if isolated vertices "
                "are meant, put them in quotes".format(*pairs[0])
            )


def _shape(label: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d+", "0", label))


def _items(draft: Draft, tokens: list[Token], *, after_colon: bool = True) -> list[list[Token]]:
    """Split at commas into labels and paths of labels joined by arrows."""
    items = [list(item) for is_comma, item in groupby(tokens, lambda token: token.kind == ",") if not is_comma]
    for item in items:
        for place, token in enumerate(item):
            if place % 2 and token.kind not in ARROWS:
                after, hint = brief(item[place - 1].value), _HINTS.get(token.kind, "")
                raise draft.error(f"expected a comma or an arrow after {after}, found {brief(token.value)}{hint}")
            if not place % 2 and token.kind not in LABELS:
                raise draft.error(f"expected a label, found {brief(token.value)}")
        if item[-1].kind in ARROWS:
            raise draft.error(f"the arrow after {brief(item[-2].value)} leads to no vertex")
    if not items and after_colon:
        raise draft.error("nothing follows the colon")
    return items


def _add_class(draft: Draft, colour: Colour, items: list[list[Token]]) -> None:
    vertex = next((item[0].value for item in items if len(item) == 1), None)
    if vertex is not None and any(len(item) > 1 for item in items):
        # In "a -> b, c", most people mean two edges.
        raise draft.error(f"{word(vertex)} stands alone among edges; write each edge in full, and vertices apart")
    arrows = {token.kind for item in items for token in item[1::2]}
    if colour is not None and "both" in arrows and len(arrows) > 1:
        raise draft.error("a coefficient cannot be tied to a covariance: give -> and <-> edges their own colours")
    for item in items:
        if len(item) == 1:
            draft.add_vertex(item[0].value, colour)
        for place in range(1, len(item), 2):
            draft.add_edge(item[place - 1].value, ARROWS[item[place].kind], item[place + 1].value, colour)


def _add_block(draft: Draft, name: Label, items: list[list[Token]]) -> None:
    if name in draft.blocks:
        raise draft.error(f"the block {word(name)} is defined twice")
    if any(len(item) > 1 for item in items):
        raise draft.error(f"the block {word(name)} must list variables, not edges")
    draft.vertices.setdefault(name, None)
    draft.blocks[name] = [item[0].value for item in items]
