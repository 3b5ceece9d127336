"""New models from old: each method returns a changed copy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from rdag_exact.algebra.components import connected_components
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of

from .colouring import Colour, Edge, Label, is_unnamed
from .graph_value import GraphValue
from .symmetries import listed, not_an_automorphism, read_generators

Part = Literal["vertex", "edge", "covariance"]
# The colour of each vertex, or of each edge of one kind. ``None`` is a colour of its own.
Colouring = dict[Any, Colour]

_ABSENT = object()


class Editable(GraphValue):
    """The methods that change a model. Those of an `InvariantModel` return a plain `RDAG`."""

    def with_vertex(self, vertex: Label, colour: Colour = None) -> Self:
        """Add a vertex, or give one that is there another colour."""
        parts = self._parts()
        parts["vertex"][_hashable(vertex)] = self._revived(parts, "vertex", colour)
        return self._rebuilt(parts)

    def without_vertex(self, vertex: Label) -> Self:
        """Remove a vertex and its edges."""
        place = self.vertex_number(vertex)
        return self.subgraph(self.vertices[:place] + self.vertices[place + 1 :])

    def with_edge(self, tail: Label, head: Label, colour: Colour = None) -> Self:
        """Add an edge between two vertices of the model, or give one that is there another colour."""
        return self._with("edge", (tail, head), colour)

    def without_edge(self, tail: Label, head: Label) -> Self:
        """Remove an edge."""
        return self._without("edge", (tail, head))

    def subgraph(self, vertices: Iterable[Label]) -> Self:
        """Keep these vertices, in this order, and the edges among them. This is not the marginal model."""
        given = sorted(vertices, key=self.vertex_number) if isinstance(vertices, set | frozenset) else vertices
        parts = self._parts()
        kept = {
            v: parts["vertex"][v] for v in (self.vertices[self.vertex_number(x)] for x in listed("vertices", given))
        }
        for part, colouring in parts.items():
            parts[part] = kept if part == "vertex" else {e: c for e, c in colouring.items() if kept.keys() >= set(e)}
        return self._rebuilt(parts)

    def relabelled(self, labels: Mapping[Label, Label]) -> Self:
        """Rename vertices by ``{old: new}``. Those left out keep their labels."""
        for vertex in instance("labels", labels, Mapping):  # type: ignore[type-abstract]
            self.vertex_number(vertex)
        if len({_hashable(labels.get(v, v)) for v in self.vertices}) < len(self.vertices):
            raise ArgumentError(f"{brief(labels)} would give two vertices the same label")
        parts = self._parts().items()
        return self._rebuilt({part: {_moved(part, x, labels): c for x, c in own.items()} for part, own in parts})

    def merge_colours(self, *colours: Colour, name: Colour = None, of: Part | None = None) -> Self:
        """Make several colours one, with the name of the first named one unless ``name`` is given.

        An uncoloured vertex or edge stands for its own colour. ``of`` says whose colours are meant, where names clash.
        """
        part, classes = self._classes_with(colours, of)
        parts = self._parts()
        members = [x for colour in colours for x in classes[self._key(part, colour)]]
        self._tie(parts, part, [members], self._revived(parts, part, name))
        return self._rebuilt(parts)

    def split_colour(
        self, colour: Colour, members: Iterable[Any] | None = None, name: Colour = None, of: Part | None = None
    ) -> Self:
        """Move some members of a colour into one new colour. Without ``members``, each gets a colour of its own."""
        if members is None and name is not None:
            raise ArgumentError("name= is that of the colour of the members, so it needs members=")
        part, classes = self._classes_with([colour], of)
        parts, whole = self._parts(), classes[self._key(part, colour)]
        moved = list(whole) if members is None else [self._key(part, x) for x in listed("members", members)]
        if strays := [x for x in moved if x not in whole]:
            raise ArgumentError(f"{brief(strays[0])} does not have the {part} colour {brief(colour)}")
        parts[part].update(dict.fromkeys(moved))
        if members is not None:
            self._tie(parts, part, [moved], self._revived(parts, part, name))
        return self._rebuilt(parts)

    def coloured_by_orbits(self, generators: Any) -> Self:
        """Give one colour to all vertices, and to all edges, that a group of automorphisms exchanges.

        Parameters
        ----------
        generators : list
            Permutations of the vertices, given as for an `InvariantModel`. Colours that the model has stay tied.

        Examples
        --------
        >>> import rdag_exact as rd
        >>> rd.RCON.parse("a -- b -- c").coloured_by_orbits("(a c)")
        RCON.parse('order a, b, c; a: a, c; b; "a -- b": a -- b, b -- c')
        """
        parts, permutations = self._parts(), read_generators(self, generators)
        for part, colouring in parts.items():
            links = {x: [(0, x)] + [(1, colour)] * (colour is not None) for x, colour in colouring.items()}
            for images in permutations:
                for x in colouring:
                    if (image := self._key(part, _moved(part, x, images))) not in colouring:
                        raise not_an_automorphism(images, self._text(part, x), self._text(part, image))
                    links[x].append((0, image))
            self._tie(parts, part, _in_order(links))
        return self._rebuilt(parts)

    def meet(self, other: Self) -> Self:
        """Return the largest coloured graph below both: it has the constraints of each.

        Colours that overlap are merged, and a colour is removed if one of the two lacks an edge of it. For RCON
        models this is the intersection.
        """
        parts = self._parts()
        for part, (mine, theirs) in self._beside(other).items():
            links = {x: [(0, mine.get(x, _ABSENT)), (1, theirs.get(x, _ABSENT))] for x in mine | theirs}
            classes = [own for own in _in_order(links) if all(x in mine and x in theirs for x in own)]
            kept = {x for own in classes for x in own}
            parts[part] = {x: colour for x, colour in parts[part].items() if x in kept}
            self._tie(parts, part, classes)
        return self._rebuilt(parts)

    def join(self, other: Self) -> Self:
        """Return the smallest coloured graph above both: it has the edges of each, tied only where both tie them."""
        parts = self._parts()
        for part, (mine, theirs) in self._beside(other).items():
            pairs = {x: [(mine.get(x, _ABSENT), theirs.get(x, _ABSENT))] for x in mine | theirs}
            classes, named = _in_order(pairs), parts[part]
            parts[part] = dict.fromkeys(pairs)
            for own in classes:
                if own[0] in mine and len(own) == len(self._classes(part)[mine[own[0]]]):
                    parts[part].update(dict.fromkeys(own, named[own[0]]))
            self._tie(parts, part, classes)
        return self._rebuilt(parts)

    def _classes(self, part: Part) -> Mapping[Colour, tuple[Any, ...]]:
        return getattr(self, f"{part}_classes")  # type: ignore[no-any-return]

    def _colours(self, part: Part) -> Mapping[Any, Colour]:
        return getattr(self, f"{part}_colours")  # type: ignore[no-any-return]

    def _part_names(self) -> tuple[Part, ...]:
        return ("vertex", "edge", "covariance") if self.kind == "PathDiagram" else ("vertex", "edge")

    def _parts(self) -> dict[Part, Colouring]:
        """Return the arguments of the constructor."""
        return {
            part: {x: None if is_unnamed(c, self._classes(part)[c]) else c for x, c in self._colours(part).items()}
            for part in self._part_names()
        }

    def _rebuilt(self, parts: Mapping[Part, Colouring]) -> Self:
        build: Callable[..., Self] = type(self)
        return build(*parts.values())

    def _key(self, part: Part, member: Any) -> Any:
        """Write an edge without direction as the model does."""
        is_pair = part != "vertex" and isinstance(_hashable(member), tuple) and self._arrow(part) != "->"
        return member[::-1] if is_pair and member[::-1] in self._colours(part) else _hashable(member)

    def _arrow(self, part: Part) -> str:
        return "<->" if part == "covariance" else "--" if self.kind == "RCON" else "->"

    def _text(self, part: Part, member: Any) -> Any:
        return member if part == "vertex" else f"{member[0]} {self._arrow(part)} {member[1]}"

    def _with(self, part: Part, edge: Edge, colour: Colour) -> Self:
        parts = self._parts()
        parts[part][self._key(part, edge)] = self._revived(parts, part, colour)
        return self._rebuilt(parts)

    def _without(self, part: Part, edge: Edge) -> Self:
        parts = self._parts()
        if parts[part].pop(self._key(part, edge), _ABSENT) is _ABSENT:
            raise ArgumentError(f"the model has no edge {self._text(part, edge)}")
        return self._rebuilt(parts)

    def _revived(self, parts: dict[Part, Colouring], part: Part, colour: Colour) -> Colour:
        """Return a colour that the user names. If it is the own colour of a vertex or edge, that one keeps it."""
        colour = self._key(part, colour)
        parts[part].update(dict.fromkeys(self._classes(part).get(colour, ()), colour) if colour in parts[part] else {})
        return colour

    def _classes_with(self, colours: Sequence[Colour], of: Part | None) -> tuple[Part, Mapping[Colour, Any]]:
        if not colours:
            raise ArgumentError("no colour is given")
        names = self._part_names()
        searched = names if of is None else [one_of("of", of, names)]
        found = [part for part in searched if all(self._key(part, c) in self._classes(part) for c in colours)]
        if not found:
            known = "; ".join(f"its {part} colours are {brief(list(self._classes(part)))}" for part in searched)
            raise ArgumentError(f"{brief(list(colours))} are not colours of one kind in this model: {known}")
        if len(found) > 1:
            raise ArgumentError(f"{brief(list(colours))} could be {' or '.join(found)} colours: pass of={found[0]!r}")
        return found[0], self._classes(found[0])

    def _tie(self, parts: dict[Part, Colouring], part: Part, classes: Iterable[list[Any]], name: Colour = None) -> None:
        """Give each class one colour: ``name``, or the first that it holds, or one named after its first member."""
        colouring = parts[part]
        taken = set(colouring.values())
        for members in classes:
            colour = next((c for c in (name, *map(colouring.get, members)) if c is not None), None)
            if colour is None and len(members) > 1:
                colour = self._text(part, self._first(part, members))
                while colour in taken:
                    colour = f"{colour}'"
                taken.add(colour)
            colouring.update(dict.fromkeys(members, colour))

    def _first(self, part: Part, members: list[Any]) -> Any:
        """Return the first member in the order of the vertices, however the edges were listed."""
        if part == "vertex":
            return min(members, key=self.position.__getitem__)
        places = ([self.position[end] for end in edge] for edge in members)
        return [self.vertices[k] for k in min(places if self._arrow(part) == "->" else map(sorted, places))]

    def _beside(self, other: Self) -> dict[Part, tuple[Colouring, Colouring]]:
        if instance("other", other, Editable).kind != self.kind or set(other.vertices) != set(self.vertices):
            raise ArgumentError("the two models must be of one kind, and have the same vertices")
        return {
            part: (dict(self._colours(part)), {self._key(part, x): c for x, c in other._colours(part).items()})
            for part in self._part_names()
        }


def _moved(part: Part, member: Any, images: Mapping[Label, Label]) -> Any:
    return images.get(member, member) if part == "vertex" else tuple(images.get(end, end) for end in member)


def _in_order(links: Mapping[Any, Iterable[Any]]) -> list[list[Any]]:
    """Return the classes of members that are linked, each in the order given."""
    place = {member: k for k, member in enumerate(links)}
    return [sorted(own, key=place.__getitem__) for own in connected_components(links)]


def _hashable(label: Any) -> Any:
    try:
        hash(label)
    except TypeError:
        raise ArgumentError(f"{brief(label)} is not hashable, so it cannot be a label or a colour") from None
    return label
