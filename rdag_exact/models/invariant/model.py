"""Invariant Gaussian graphical models (Käufl, Definition 2.1)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn, Self

from rdag_exact.errors import ModelError, NotApplicableError

from ..colouring import Edge, Label, sort_key
from ..directed import RDAG
from ..graph_value import refuse_slips
from ..symmetries import Symmetry, read_generators, read_symmetry
from ..text.tokens import cycle_text
from ..text.writer import distinct_words
from .block_graph import BlockGraph
from .permutation_groups import automorphism_generators, group_order, orbits_of

if TYPE_CHECKING:
    import sympy


class InvariantModel(RDAG):
    """A Gaussian model on blocks of variables that a group of symmetries of their DAG leaves unchanged.

    It is the `RDAG` in which each block is complete, in the order listed, and colours are orbits. Each colour is
    keyed by its variable, or its edge into a variable, in the representative of the orbit.

    Parameters
    ----------
    blocks : mapping or list
        ``{block: [variables]}``. A symmetry matches the variables of two blocks by their position. In a plain
        list, each variable is a block.
    edges : list
        ``(parent block, child block)`` pairs that form a DAG without immoralities.
    generators : list
        Each is a mapping ``{block: image}``, in which fixed blocks are optional, a text such as ``"(a b)(c d)"``,
        or a sympy permutation or group, whose points 0, 1, ... are the blocks in the order listed.

    Raises
    ------
    ModelError
        For an immorality, or a generator that is no automorphism or exchanges blocks of different sizes.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> model = rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)], ["(2 3)"])
    >>> model.orbits
    ((1,), (2, 3))
    >>> dict(model.edge_classes)
    {(1, 2): ((1, 2), (1, 3))}
    """

    blocks: Mapping[Label, tuple[Label, ...]]
    block_edges: tuple[Edge, ...]
    generators: tuple[Symmetry, ...]
    orbits: tuple[tuple[Label, ...], ...]
    representatives: tuple[Label, ...]
    _graph: BlockGraph

    def __init__(
        self,
        blocks: Mapping[Label, Iterable[Label]] | Iterable[Label],
        edges: Iterable[Edge] | None = None,
        generators: Any = (),
    ) -> None:
        graph = BlockGraph(blocks, () if edges is None else edges)
        if edges is None and not isinstance(blocks, Mapping):
            refuse_slips(graph.dag.vertices)
        symmetries = read_generators(graph.dag, generators)
        for images in symmetries:
            graph.check_automorphism(images)
        orbits = orbits_of(graph.blocks, symmetries)
        vars(self).update(
            _graph=graph,
            blocks=MappingProxyType(graph.blocks),
            block_edges=graph.dag.edges,
            generators=tuple(map(MappingProxyType, symmetries)),
            orbits=orbits,
            representatives=tuple(min(orbit, key=sort_key) for orbit in orbits),
        )
        super().__init__(*graph.coloured(dict(zip(self.representatives, orbits, strict=True))))

    @property
    def block_order(self) -> tuple[Label, ...]:
        """The blocks, parents before children."""
        return self._graph.dag.topological_order

    def block_parents(self, block: Label) -> tuple[Label, ...]:
        """Return the parents of a block in the order of the DAG, which symmetries keep."""
        return self._graph.parents[self._graph.known(block)]

    def parent_variables(self, block: Label) -> tuple[Label, ...]:
        """Return ⟨v⟩, the variables in the parents of a block."""
        return self._graph.parent_variables(self._graph.known(block))

    @cached_property
    def _orbit_of(self) -> dict[Label, tuple[Label, ...]]:
        return {block: orbit for orbit in self.orbits for block in orbit}

    def orbit(self, block: Label) -> tuple[Label, ...]:
        """Return the blocks to which the group can move a block."""
        return self._orbit_of[self._graph.known(block)]

    @cached_property
    def group_order(self) -> int:
        """The number of elements of the group, found without listing them."""
        return group_order(self._graph, self.orbits, self.generators)

    def stabiliser_size(self, block: Label) -> int:
        """Return κ, the number of elements of the group that fix a block (Käufl, equation 2)."""
        return self.group_order // len(self.orbit(block))

    @cached_property
    def cliques(self) -> tuple[tuple[Label, ...], ...]:
        """The variables of each maximal clique of the skeleton (Käufl, equation 1)."""
        parents = self._graph.parents
        absorbed = {chain[-1] for chain in parents.values() if chain and len(chain) == len(parents[chain[-1]]) + 1}
        return tuple(self.parent_variables(v) + self.blocks[v] for v in self.blocks if v not in absorbed)

    def most_symmetric(self) -> InvariantModel:
        """Return the model on the same DAG whose group is Aut(D): every automorphism that keeps block sizes."""
        return InvariantModel(self.blocks, self.block_edges, automorphism_generators(self._graph))

    def permutation_matrix(self, symmetry: Any) -> sympy.ImmutableSparseMatrix:
        """Return ϱ(σ) for an automorphism σ of the DAG, given like a generator, with rows as in ``vertices``."""
        import sympy

        self._graph.check_automorphism(on_blocks := read_symmetry(self._graph.dag, symmetry))
        images = self.variable_images(on_blocks)
        ones = {(self.position[images.get(x, x)], column): 1 for column, x in enumerate(self.vertices)}
        return sympy.ImmutableSparseMatrix(len(ones), len(ones), ones)

    def variable_images(self, generator: Symmetry) -> dict[Label, Label]:
        """Return one of ``generators`` as a mapping of the variables that it moves."""
        return {x: y for v, w in generator.items() for x, y in zip(self.blocks[v], self.blocks[w], strict=True)}

    def to_rdag(self) -> RDAG:
        """Return the same model as a plain `RDAG`, with its orbit colouring."""
        return RDAG(self.vertex_colours, self.edge_colours)

    def to_text(self) -> str:
        """Return the model in the text format. Labels other than integers come back as strings."""
        name, variable = distinct_words("blocks", self.blocks), distinct_words("variables", self.vertices)
        lines = [f"block {name[v]}: {', '.join(variable[x] for x in members)}" for v, members in self.blocks.items()]
        lines += [f"{name[parent]} -> {name[child]}" for parent, child in self.block_edges]
        return "\n".join(lines + [f"symmetry: {cycle_text(generator)}" for generator in self.generators])

    @classmethod
    def parse(cls, text: str) -> Self:
        """Build a model from the text format. In a DAG without colours, each variable is a block."""
        model = RDAG.parse(text)
        if isinstance(model, cls):
            return model
        if model.dimension < len(model.vertices) + len(model.edges):
            raise ModelError("an invariant model takes its colours from its symmetries: for colours, use RDAG.parse")
        return cls(model.vertices, model.edges)

    @classmethod
    def from_networkx(cls, graph: Any, colour: str = "colour") -> NoReturn:
        """Refuse, since a coloured graph says nothing of blocks or of a group."""
        raise NotApplicableError("a networkx graph has no blocks or group: use InvariantModel(blocks, graph.edges)")

    def _rebuilt(self, parts: Mapping[Any, Any]) -> Any:
        return RDAG(*parts.values())

    def _value(self) -> tuple[frozenset[Any], frozenset[Any]]:
        generators = frozenset(frozenset(generator.items()) for generator in self.generators)
        return frozenset(self.blocks.items()), frozenset([generators, *self.block_edges])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.blocks), self.block_edges, [dict(generator) for generator in self.generators])
