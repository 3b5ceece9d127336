"""The reader of the text format."""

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
    cells = [label for row in bare.values() for label in row]
    is_table = sum(len(row) > 1 for row in bare.values()) > 1 and not (
        draft.edges or draft.covariances or draft.blocks or draft.generators
    )
    if is_table and ("colour" not in draft.first_line or len(set(cells)) < len(cells)):
        raise ModelError(
            "this seems to be a table, such as an adjacency matrix, a list of edges or data. Write each edge as "
            "a -> b or a -- b; if isolated vertices are meant, list them all on one line"
        )
    return draft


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
