"""What every kind of model shares: labelled, coloured vertices and edges as an immutable value."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import count, islice
from math import log10
from operator import eq
from types import MappingProxyType
from typing import Any, ClassVar, Literal, NoReturn

from rdag_exact.errors import ArgumentError, ModelError, NotApplicableError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import EDGES, LABEL_DIGITS, VERTICES

from .colouring import Colour, Edge, Edges, Label, Vertices, classes_of, display_names, number_colours, sort_key
from .numbered import Numbered


class GraphValue:
    """A coloured graph. Two models are ``==`` when they have the same labels and colours, in any order.

    Attributes
    ----------
    kind : str
        ``"RDAG"``, which an invariant model is too, ``"RCON"`` or ``"PathDiagram"``.
    vertices, edges : tuple
        In the order given. Matrices have their rows in the order of ``vertices``.
    vertex_colour_keys, edge_colour_keys : tuple
        Each colour once, in order of first use.
    numbered : Numbered
        The same graph on positions in those four tuples.
    """

    kind: ClassVar[Literal["RDAG", "RCON", "PathDiagram"]]

    vertices: tuple[Label, ...]
    edges: tuple[Edge, ...]
    vertex_colour_keys: tuple[Colour, ...]
    edge_colour_keys: tuple[Colour, ...]
    numbered: Numbered

    def __init__(self, vertices: Vertices, edges: Edges | None = None) -> None:
        labels, vertex_colours = _members_and_colours("vertices", vertices)
        pairs, edge_colours = _members_and_colours("edges", () if edges is None else edges)
        if edges is None:
            refuse_slips(labels, vertex_colours)
        if not labels:
            raise ModelError("a model needs at least one vertex")
        VERTICES.check(len(labels))
        EDGES.check(len(pairs))
        position = dict(zip(labels, count()))
        if None in position or not _are_ordinary(labels):
            odd = next(label for label in labels if label is None or not _are_ordinary([label]))
            raise ModelError(f"{brief(odd)} cannot be the label of a vertex")
        # Python refuses to print a much longer integer.
        longest = max((label.bit_length() for label in labels if type(label) is int), default=0)
        LABEL_DIGITS.check(int(longest * log10(2)))
        tails, heads = _ends(pairs, position)
        if any(map(eq, tails, heads)):
            loop = next(pair for pair in pairs if position[pair[0]] == position[pair[1]])
            raise ModelError(f"the edge {self.edge_text(loop)} is a loop")
        if self.kind == "RCON":
            tails, heads = tuple(map(min, tails, heads)), tuple(map(max, tails, heads))
            if len(set(zip(tails, heads, strict=True))) < len(pairs):
                given = set(pairs)
                twice = next(pair for pair in pairs if pair[::-1] in given)
                raise ModelError(f"the edge {self.edge_text(twice)} is given in both directions")
        vertex_colour, vertex_keys = _numbered_colours("vertex", labels, vertex_colours)
        edge_colour, edge_keys = _numbered_colours("edge", pairs, edge_colours)
        vars(self).update(
            vertices=labels,
            edges=pairs,
            vertex_colour_keys=vertex_keys,
            edge_colour_keys=edge_keys,
            numbered=Numbered(vertex_colour, tails, heads, edge_colour, len(vertex_keys), len(edge_keys)),
        )

    @cached_property
    def position(self) -> Mapping[Label, int]:
        """The place of each label in ``vertices``."""
        return MappingProxyType(dict(zip(self.vertices, count())))

    @cached_property
    def vertex_colours(self) -> Mapping[Label, Colour]:
        """``{vertex: colour}``."""
        colours = map(self.vertex_colour_keys.__getitem__, self.numbered.vertex_colour)
        return MappingProxyType(dict(zip(self.vertices, colours, strict=True)))

    @cached_property
    def edge_colours(self) -> Mapping[Edge, Colour]:
        """``{edge: colour}``."""
        colours = map(self.edge_colour_keys.__getitem__, self.numbered.edge_colour)
        return MappingProxyType(dict(zip(self.edges, colours, strict=True)))

    @cached_property
    def vertex_classes(self) -> Mapping[Colour, tuple[Label, ...]]:
        """``{colour: its vertices}``."""
        classes = classes_of(self.numbered.vertex_colour, self.vertices, len(self.vertex_colour_keys))
        return MappingProxyType(dict(zip(self.vertex_colour_keys, classes, strict=True)))

    @cached_property
    def edge_classes(self) -> Mapping[Colour, tuple[Edge, ...]]:
        """``{colour: its edges}``."""
        classes = classes_of(self.numbered.edge_colour, self.edges, len(self.edge_colour_keys))
        return MappingProxyType(dict(zip(self.edge_colour_keys, classes, strict=True)))

    @cached_property
    def vertex_colour_names(self) -> Mapping[Colour, str]:
        """``{colour: its name for display}``. No two are the same."""
        return display_names(self.vertex_colour_keys, ())

    @cached_property
    def edge_colour_names(self) -> Mapping[Colour, str]:
        """``{colour: its name for display}``, which is ``x -> y`` for a colour keyed by that edge."""
        return display_names(self.edge_colour_keys, self.edge_colours, self.edge_text)

    @property
    def directed(self) -> bool:
        """Whether this is a DAG rather than an RCON model. Code that knows only those two refuses any other here."""
        if self.kind == "PathDiagram" and (self.numbered.covariances or self.numbered.cycle):
            raise NotApplicableError("this is not available for a path diagram with a cycle or a bidirected edge")
        return self.kind != "RCON"

    @property
    def dimension(self) -> int:
        """The number of free parameters, which is the number of colours."""
        return len(self.vertex_colour_keys) + len(self.edge_colour_keys)

    def has(self, vertex: object) -> bool:
        """Whether anything, hashable or not, is a vertex."""
        try:
            return vertex in self.position
        except TypeError:
            return False

    def vertex_number(self, vertex: Label) -> int:
        """Return the place of a vertex in ``vertices``, or raise an error that lists the vertices."""
        return _place("vertex", vertex, self.position)

    def vertex_colour_number(self, colour: Colour) -> int:
        """Return the place of a colour in ``vertex_colour_keys``, or raise an error that lists the colours."""
        return _place("vertex colour", colour, self._vertex_colour_position)

    @cached_property
    def _vertex_colour_position(self) -> Mapping[Colour, int]:
        return dict(zip(self.vertex_colour_keys, count()))

    def edge_text(self, edge: Edge) -> str:
        """Return an edge as messages write it: ``3 -> 1`` or ``3 -- 1``."""
        return f"{edge[0]} {'--' if self.kind == 'RCON' else '->'} {edge[1]}"

    def _value(self) -> tuple[frozenset[Any], frozenset[Any]]:
        edges: Iterable[Any] = self.edge_colours.items()
        if self.kind == "RCON":
            edges = ((frozenset(edge), frozenset(key) if key in (edge, edge[::-1]) else key) for edge, key in edges)
        return frozenset(self.vertex_colours.items()), frozenset(edges)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GraphValue) or type(other) is not type(self):
            return NotImplemented
        return self._value() == other._value()

    @cached_property
    def _hash(self) -> int:
        return hash(self._value())

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.vertex_colours), dict(self.edge_colours))

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a model is immutable: build a new one instead of changing {name!r}")

    __delattr__ = __setattr__


def refuse_slips(labels: Sequence[Label], colours: Sequence[Colour] = ()) -> None:
    """Refuse vertices, given without edges, that are far likelier edges, rows of a matrix or colour classes."""
    if labels and all(isinstance(x, tuple) or (isinstance(x, str) and ("->" in x or " -- " in x)) for x in labels):
        cause = (
            f"{brief(labels[0])} looks like an edge. Give the vertices first, as in ([1, 2], [(1, 2)]), or use parse"
        )
    elif classes := [colour for colour in colours if isinstance(colour, tuple | list | Set | range | Mapping)]:
        cause = f"{brief(classes[0])} looks like several vertices. Map each vertex to its colour, as in {{1: 'blue'}}"
    else:
        return
    raise ModelError(f"{cause}; if it is meant as it stands, pass [] for the edges")


def _members_and_colours(name: str, given: Any) -> tuple[tuple[Any, ...], tuple[Colour, ...]]:
    if isinstance(given, Mapping):
        return tuple(given), tuple(given.values())
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise ArgumentError(
            f"{name} must be a mapping to colours or a list, not {brief(given)}; to read text, use parse"
        )
    # Iterating over these gives a graph's vertices without its edges, and a series' colours without its labels.
    if hasattr(given, "is_directed"):
        raise ArgumentError(f"{name} must be a mapping to colours or a list; for a graph, use from_networkx")
    if hasattr(given, "to_dict"):
        raise ArgumentError(f"{name} must be a mapping or a list, not a {type(given).__name__}: use dict() or list()")
    limit = VERTICES if name == "vertices" else EDGES
    if isinstance(given, range):
        limit.check((given.stop - given.start) // given.step)
    if isinstance(given, set | frozenset):
        # The order of a set changes with the hash seed, and results must not.
        given = sorted(given, key=sort_key)
    members: dict[Any, None] = {}
    for member in islice(given, limit.most + 1):
        key = tuple(member) if name == "edges" and isinstance(member, list) else member
        try:
            if key in members:
                raise ModelError(f"{brief(member)} is listed twice in {name}")
        except TypeError:
            raise ModelError(f"{brief(member)} in {name} is not hashable, so it cannot be a label") from None
        members[key] = None
    return tuple(members), (None,) * len(members)


def _ends(pairs: tuple[Any, ...], position: dict[Label, int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    try:
        if set(map(type, pairs)) <= {tuple} or all(isinstance(pair, tuple) for pair in pairs):
            return tuple([position[tail] for tail, _ in pairs]), tuple([position[head] for _, head in pairs])
    except (KeyError, ValueError):
        pass
    pair = next(p for p in pairs if not isinstance(p, tuple) or len(p) != 2 or not position.keys() >= set(p))
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise ModelError(f"an edge must be a pair of vertices, not {brief(pair)}")
    stranger = next(end for end in pair if end not in position)
    raise ModelError(f"the edge {brief(pair)} has the end {brief(stranger)}, which is not among the vertices")


def _numbered_colours(
    kind: str, members: tuple[Any, ...], colours: tuple[Colour, ...]
) -> tuple[tuple[int, ...], tuple[Colour, ...]]:
    try:
        numbers, keys = number_colours(members, colours)
    except TypeError as error:
        raise ModelError(f"every {kind} colour must be hashable: {error}") from None
    if not _are_ordinary(keys):
        member = brief(next(x for x, colour in zip(members, colours, strict=True) if not _are_ordinary([colour])))
        raise ModelError(f"the {kind} {member} has the colour NaN or NA; use None for a colour of its own")
    return numbers, keys


def _are_ordinary(keys: Sequence[Any]) -> bool:
    """A data frame's blanks, NaN and NA, equal nothing, so whether two merged would depend on their addresses."""
    try:
        return all(map(eq, keys, keys))
    except TypeError:
        return False


def _place(kind: str, item: Any, places: Mapping[Any, int]) -> int:
    try:
        return places[item]
    except (KeyError, TypeError):
        raise ArgumentError(f"the model has no {kind} {brief(item)}; it has {brief(list(places))}") from None
