"""When det Σ̂/det Σ is a product of powers of χ² variables. `docs/mathematics/null-laws.md` has the proofs."""

from collections.abc import Iterator

from rdag_exact.errors import UndecidedError
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.models.undirected import RCON
from rdag_exact.ranks.any_model import thresholds
from rdag_exact.structure.jordan import simple_parts


def gamma_sizes(model: RDAG | RCON) -> list[tuple[int, int]] | str:
    """Return (α, β) for each factor, which has Nα − β degrees of freedom and the power α. Or say why none is proved."""
    if isinstance(model, RCON):
        if (parts := simple_parts(model)) is None:
            return "its vertex colours do not form a sequence of regressions with errors in Jordan algebras"
        return [(k, m + j * d) for r, d, k, m in parts for j in range(r)]
    graph = model.numbered
    sizes = [(len(own), len({t for v in own for t in graph.incoming[v].values()})) for own in graph.vertex_classes]
    return chi_squared_obstacle(model) or sizes


def chi_squared_obstacle(model: RDAG) -> str | None:
    """Say why the estimated variances are not proved to be independent χ² variables, if they are not."""
    if clash := clash_text(model):
        return f"its colouring is not compatible: {clash}"
    graph = model.numbered
    if graph.edge_colour_count == len(graph.heads):
        return None
    component = strong_components(graph.size, [*zip(graph.tails, graph.heads, strict=True), *pooled_children(model)])
    for k, (tail, head) in enumerate(zip(graph.tails, graph.heads, strict=True)):
        if component[tail] == component[head]:
            return (
                f"a pooled regression depends on its own outcomes, through the edge {model.edge_text(model.edges[k])}"
            )
    return None


def pooled_children(model: RDAG) -> Iterator[tuple[int, int]]:
    """Yield arrows both ways that connect the children of each edge colour."""
    heads = model.numbered.heads
    for first, *others in model.numbered.edge_classes:
        for other in others:
            yield from ((heads[first], heads[other]), (heads[other], heads[first]))


def strong_components(size: int, arrows: list[tuple[int, int]]) -> list[int]:
    """Return the number of each vertex's strongly connected component."""
    import networkx as nx  # Slow to import, and every fit imports this module.

    graph = nx.empty_graph(size, nx.DiGraph)
    graph.add_edges_from(arrows)
    number = {vertex: k for k, part in enumerate(nx.strongly_connected_components(graph)) for vertex in part}
    return [number[vertex] for vertex in range(size)]


def least_effective_size(model: RDAG | RCON) -> int:
    """Return the least number of observations with known means that almost surely gives a unique MLE."""
    if isinstance(model, RCON) and not isinstance(sizes := gamma_sizes(model), str):
        return 1 + max(beta // alpha for alpha, beta in sizes)
    least = thresholds(model).uniqueness
    if not isinstance(least, int):
        raise UndecidedError("the uniqueness threshold of the alternative is not known")
    return least
