"""Thresholds of RCON models: the share that is proved, and the time."""

import random
from itertools import combinations, count

import igraph
import networkx as nx
import numpy as np

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, table


def uncoloured(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return rd.RCON({i: i for i in graph}, {edge: k for k, edge in enumerate(graph.edges)})


def all_graphs(size):
    """Join one more vertex in every way to each graph of the atlas, and keep one of each isomorphism class."""
    found = set()
    for smaller in (graph for graph in nx.graph_atlas_g() if len(graph) == size - 1):
        for mask in range(2 ** (size - 1)):
            graph = igraph.Graph(size, [*smaller.edges, *((i, size - 1) for i in smaller if mask >> i & 1)])
            found.add(tuple(sorted(graph.permute_vertices(graph.canonical_permutation()).get_edgelist())))
    return [rd.RCON({i: i for i in range(size)}, {edge: k for k, edge in enumerate(edges)}) for edges in sorted(found)]


def random_coloured(size, rng):
    def colours(items):
        used = rng.randint(1, max(len(items), 1))
        drawn = [*range(used), *(rng.randrange(used) for _ in range(len(items) - used))]
        return dict(zip(items, rng.sample(drawn, len(items)), strict=True))

    density = rng.uniform(0.2, 0.8)
    return rd.RCON(colours(range(size)), colours([e for e in combinations(range(size), 2) if rng.random() < density]))


def families():
    yield "uncoloured, 7 vertices", all_graphs(7)
    yield "uncoloured, 8 vertices", all_graphs(8)
    yield "coloured, 4 vertices", list(rd.all_models(4, directed=False))
    for size, number in (6, 200), (10, 100), (20, 40):
        rng = random.Random(size)
        yield f"random coloured, {size} vertices", [random_coloured(size, rng) for _ in range(number)]


def shares():
    for name, models in families():
        times, results = zip(*(cpu_time(rd.thresholds, model) for model in models), strict=True)
        known = (sum(isinstance(getattr(result, key), int) for result in results) for key in ("weak", "existence"))
        yield name, f"{len(models):,}", *(f"{k:,}" for k in known), duration(sum(times)), duration(max(times))


def single_graphs():
    for name, graph in {
        "K₅,₅": nx.complete_bipartite_graph(5, 5),
        "K₆,₆": nx.complete_bipartite_graph(6, 6),
        "K₂₀,₂₀": nx.complete_bipartite_graph(20, 20),
        "cycle, 5,001 vertices": nx.cycle_graph(5001),
        "wheel, 2,000 vertices": nx.wheel_graph(2000),
        "grid, 70 × 70": nx.grid_2d_graph(70, 70),
        "grid, 12 × 12 × 12": nx.grid_graph([12] * 3),
        "random, 2,000 vertices, 5,000 edges": nx.gnm_random_graph(2000, 5000, seed=1),
    }.items():
        seconds, result = cpu_time(rd.thresholds, uncoloured(graph))
        checking, verdict = cpu_time(rd.verify, result.certificate)
        assert verdict
        yield name, result.weak, result.existence, duration(seconds), duration(checking)


def newton_converges(basis, sample):
    concentration, scatter = np.eye(len(sample)), np.einsum("cij,ij->c", basis, sample @ sample.T)
    while concentration.max() < 1e6:
        products = np.linalg.inv(concentration) @ basis
        gradient = scatter - np.einsum("cii->c", products)
        flat = products.reshape(len(basis), -1)
        step = np.linalg.lstsq(flat @ products.transpose(0, 2, 1).reshape(flat.shape).T, gradient)[0]
        if (decrement := abs(step @ gradient) ** 0.5) < 1e-3:
            return True
        concentration = concentration - np.tensordot(step, basis, 1) / (1 + decrement)
    return False


def simulated(graph):
    """Return the least n at which 100 random samples all have an MLE."""
    unit, rng = dict(zip(graph, np.eye(len(graph)), strict=True)), np.random.default_rng(0)
    basis = np.array([np.outer(unit[i], unit[j]) for i, j in [*zip(graph, graph, strict=True), *graph.edges]])
    basis = np.maximum(basis, basis.transpose(0, 2, 1))
    return next(
        n for n in count(1) if all(newton_converges(basis, rng.normal(size=(len(graph), n))) for _ in range(100))
    )


def beside_simulation():
    for name, graph in {
        "cycle, 4 vertices": nx.cycle_graph(4),
        "cycle, 12 vertices": nx.cycle_graph(12),
        "Petersen graph": nx.petersen_graph(),
        "K₅,₅": nx.complete_bipartite_graph(5, 5),
    }.items():
        theirs, guess = cpu_time(simulated, graph)
        ours, result = cpu_time(rd.thresholds, uncoloured(graph))
        yield f"{name}: {result.existence}, simulated {guess}", theirs, ours


def tables():
    rd.thresholds(uncoloured(nx.cycle_graph(5)))
    method = (
        "The numbers of models whose threshold is determined; the others have proved bounds. A random graph draws its"
        " density from 0.2 to 0.8, and its numbers of vertex and edge colours uniformly."
    )
    header = "family", "models", "weak", "existence", "all", "slowest"
    yield table("Thresholds of undirected models", method, header, shares())
    method = (
        "The baseline fits up to 100 random samples for each n by Newton's method in numpy, and can miss rare failures."
    )
    yield comparison("The existence threshold, beside simulation", method, "simulation", beside_simulation())
    header = "graph", "weak", "existence", "prove", "verify"
    yield table("Thresholds of single undirected graphs", "All are uncoloured.", header, single_graphs())
