"""Prove containment without elimination, from the regressions of whole blocks of variables on the earlier blocks.

The natural parameters of those regressions are polynomials on any model that respects the order of the blocks. A model
whose own parameters have its zeros and equalities is cut out by them: see `docs/mathematics/structure.md`.
"""

from collections import Counter

from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.products import Product, concentration_product, first_failure, pattern_of


def proving_blocks(small: ColouredGraph, large: Numbered) -> list[int] | None:
    """Return the block of each vertex if blocks show that ``small`` lies in the DAG model ``large``."""
    blocks = _finest_blocks(small, large)
    pattern = pattern_of(large, symmetric=False)
    for tail, head in zip(large.tails, large.heads, strict=True):
        if blocks[tail] == blocks[head]:
            pattern[tail][head] = pattern[head][tail]
    for graph, directed in (small.numbered, small.directed), (large, True):
        if first_failure(_natural_parameters(graph, blocks, directed=directed), large, pattern):
            return None
    return blocks


def _finest_blocks(small: ColouredGraph, large: Numbered) -> list[int]:
    import networkx as nx

    graph, union = small.numbered, nx.empty_graph(large.size, nx.DiGraph)
    union.add_edges_from(zip(graph.tails + large.tails, graph.heads + large.heads, strict=True))
    if not small.directed:
        union.add_edges_from(zip(graph.heads, graph.tails, strict=True))
    components = nx.condensation(union)
    place = {component: k for k, component in enumerate(nx.topological_sort(components))}
    return [place[components.graph["mapping"][vertex]] for vertex in range(large.size)]


def _natural_parameters(graph: Numbered, blocks: list[int], *, directed: bool) -> Product:
    """Return the rows of Ψ without the terms of later blocks. A vertex alone in its block has 1/ω and −λ instead."""
    psi = concentration_product(graph, directed=directed)
    if not directed:
        return psi
    sizes = Counter(blocks)
    left = [{k: x for k, x in row.items() if blocks[k] == blocks[i]} for i, row in enumerate(psi.left)]
    for i, block in enumerate(blocks):
        if sizes[block] == 1:
            psi.right[i][i], left[i][i] = left[i][i], ()
    return Product(left, psi.right)
