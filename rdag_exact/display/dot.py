"""A drawing in Graphviz's DOT language. This needs no layout, so it has no limit of size."""

from collections.abc import Mapping, Sequence

from .escaping import visible
from .parts import Drawing
from .styles import Line, Shape, Style, styles_of, tint

_DOT_LINES = {"solid", "dashed", "dotted"}
Attributes = Mapping[str, str]


def drawing_dot(
    drawing: Drawing, of_graph: Attributes, of_nodes: Sequence[Attributes], of_links: Sequence[Attributes]
) -> str:
    """Return a graph whose nodes are ``v0``, ``v1``, ... Each named colour is in the attribute ``tooltip``.

    The graph, each node and each link get the further attributes given.
    """
    styles = styles_of(drawing)
    node_options = {colour: _node_options(style) for colour, style in styles.nodes.items()}
    link_options = {colour: _link_options(style) for colour, style in styles.links.items()}
    kind, arrow = ("digraph", "->") if drawing.directed else ("graph", "--")
    lines = [f"{kind} {{", "  node [style=filled, width=0.45, height=0.45];"]
    lines += [f"  {key}={_quoted(value)};" for key, value in of_graph.items() if value]
    for number, (node, further) in enumerate(zip(drawing.nodes, of_nodes, strict=True)):
        label = _quoted(node.label, node.note) if node.note else _quoted(node.label)
        lines.append(f"  v{number} [label={label}, {node_options[node.colour]}{_listed(further)}];")
    for link, further in zip(drawing.links, of_links, strict=True):
        both = ", dir=both, constraint=false" * link.is_bidirected
        lines.append(f"  v{link.tail} {arrow} v{link.head} [{link_options[link.colour]}{both}{_listed(further)}];")
    return "\n".join([*lines, "}", ""])


def _quoted(*lines: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even inside quotes."""
    escaped = (visible(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + r"\n".join(escaped) + '"'


def _node_options(style: Style[Shape]) -> str:
    options = (
        f'shape={style.form.dot_name}, color="{style.ink}", fillcolor="{tint(style.ink) if style.name else "white"}"'
    )
    return options + _naming(style.name, "xlabel" if style.tagged else None)


def _link_options(style: Style[Line]) -> str:
    known = style.form.name in _DOT_LINES
    options = f'color="{style.ink}", style={style.form.name if known else "solid"}'
    return options + _naming(style.name, "label" if style.tagged or not known else None)


def _naming(name: str, shown_as: str | None) -> str:
    return _listed({key: name for key in ("tooltip", shown_as) if key})


def _listed(attributes: Attributes) -> str:
    return "".join(f", {key}={_quoted(value)}" for key, value in attributes.items() if value)
