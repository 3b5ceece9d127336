"""Blocks of variables on a DAG without immoralities, and the coloured DAG that they expand to."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from rdag_exact.errors import ArgumentError, ModelError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import EDGES, VERTICES

from ..colouring import Colour, Edge, Label
from ..directed import RDAG
from ..symmetries import Symmetry, generator_error, listed, not_an_automorphism


def named_blocks(blocks: Any) -> dict[Label, tuple[Label, ...]]:
    """Return ``{block: its variables}`` from such a mapping, or from a list of variables that are blocks."""
    if not isinstance(blocks, Mapping):
        names = blocks if isinstance(blocks, Set) else listed("blocks", blocks)
        return {name: (name,) for name in RDAG(names, ()).vertices}
    named = {name: listed(f"the block {brief(name)}", members) for name, members in blocks.items()}
    home: dict[Label, Label] = {}
    for name, members in named.items():
        if not members:
            raise ModelError(f"the block {brief(name)} has no variables")
        for variable in members:
            try:
                if variable in home:
                    places = f"in the block {brief(home[variable])} and again in {brief(name)}"
                    raise ModelError(f"the variable {brief(variable)} is {places}")
            except TypeError:
                raise ModelError(f"{brief(variable)} in the block {brief(name)} is not hashable") from None
            home[variable] = name
    return named


class BlockGraph:
    """A checked DAG of blocks. Without immoralities the parents of a block form a chain, kept in ``parents``."""

    def __init__(self, blocks: Any, edges: Iterable[Edge]) -> None:
        self.blocks = named_blocks(blocks)
        self.dag = RDAG(list(self.blocks), list(edges) if isinstance(edges, Mapping) else edges)
        names, incoming = self.dag.vertices, self.dag.numbered.incoming
        rank = {block: place for place, block in enumerate(self.dag.numbered.order)}
        self.parents: dict[Label, tuple[Label, ...]] = {}
        for block, parents in enumerate(incoming):
            chain = sorted(parents, key=rank.__getitem__)
            # By induction it is enough that the last parent is joined to each of the others.
            for other in chain[:-1]:
                if other not in incoming[chain[-1]]:
                    one, two = names[other], names[chain[-1]]
                    raise ModelError(
                        f"{one} -> {names[block]} <- {two} is an immorality: no edge joins {one} and {two}"
                    )
            self.parents[names[block]] = tuple(names[parent] for parent in chain)
        size = {block: len(members) for block, members in self.blocks.items()}
        VERTICES.check(sum(size.values()))
        EDGES.check(sum(p * (p - 1) // 2 for p in size.values()) + sum(size[v] * size[w] for v, w in self.dag.edges))

    def known(self, block: Label) -> Label:
        """Return the name of a block, or refuse it."""
        if not self.dag.has(block):
            raise ArgumentError(f"the model has no block {brief(block)}; it has {brief(list(self.blocks))}")
        return block

    def check_automorphism(self, images: Symmetry) -> None:
        """Refuse a permutation of the blocks that changes a size or an edge."""
        for v, w in images.items():
            if len(self.blocks[v]) != len(self.blocks[w]):
                sizes = f"{len(self.blocks[v])} and {len(self.blocks[w])}"
                raise generator_error(images, f"sends {v} to {w}, but these blocks have different sizes, {sizes}")
            for edge in [(parent, v) for parent in self.parents[v]] + [(v, child) for child in self.dag.children(v)]:
                if (image := (images.get(edge[0], edge[0]), images.get(edge[1], edge[1]))) not in self.dag.edge_colours:
                    raise not_an_automorphism(images, self.dag.edge_text(edge), self.dag.edge_text(image))

    def parent_variables(self, block: Label) -> tuple[Label, ...]:
        """Return the variables in the parents of a block, along their chain."""
        return tuple(variable for parent in self.parents[block] for variable in self.blocks[parent])

    def coloured(self, orbits: Mapping[Label, Iterable[Label]]) -> tuple[dict[Label, Colour], dict[Edge, Colour]]:
        """Return the vertices and edges of the orbit colouring, from ``{representative: orbit}``."""
        representative = {block: first for first, orbit in orbits.items() for block in orbit}
        vertices: dict[Label, Colour] = {}
        edges: dict[Edge, Colour] = {}
        for block, members in self.blocks.items():
            first = representative[block]
            family = self.parent_variables(block) + members
            model_family = self.parent_variables(first) + self.blocks[first]
            for place in range(len(family) - len(members), len(family)):
                child, colour = family[place], model_family[place]
                vertices[child] = colour
                edges.update(((family[k], child), (model_family[k], colour)) for k in range(place))
        return vertices, edges
