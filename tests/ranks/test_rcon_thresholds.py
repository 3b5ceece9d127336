import json
import pickle
from collections import Counter
from itertools import combinations, count
from random import Random

import networkx as nx
import numpy as np
import pytest
import sympy

import rdag_exact as rd
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.ranks.rcon import decomposition
from rdag_exact.ranks.rcon.bounding import bound_thresholds
from rdag_exact.ranks.rcon.subgraphs import Subgraph
from rdag_exact.ranks.unknown import bounds_of


def uncoloured(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return rd.RCON({i: f"v{i}" for i in graph}, {edge: f"e{k}" for k, edge in enumerate(graph.edges)})


def ring(vertices, edges):
    size = len(vertices)
    return rd.RCON(dict(enumerate(vertices)), {(i, (i + 1) % size): colour for i, colour in enumerate(edges)})


def random_rcon(rng, size):
    edges = [edge for edge in combinations(range(size), 2) if rng.random() < 0.6]
    vertex_colours, edge_colours = rng.randint(1, 2 * size), rng.randint(1, 3 * len(edges) + 1)
    return rd.RCON(
        {i: rng.randrange(vertex_colours) for i in range(size)}, {e: rng.randrange(edge_colours) for e in edges}
    )


def checked(model, **options):
    """Return the thresholds, after checking the certificate, and the witness from the definition."""
    result = rd.thresholds(model, **options)
    assert result.proved and rd.verify(json.loads(json.dumps(result.certificate)))
    if (witness := result.witness) is not None and len(witness.vertices) <= 12:
        k, x = witness.matrix, sympy.Matrix(list(witness.sample.values()))
        assert x.cols == bounds_of(result.existence)[0] - 1 and (k * x).is_zero_matrix and not k.is_zero_matrix
        assert k == k.T and all((-1) ** i * c >= 0 for i, c in enumerate(k.charpoly().all_coeffs()))
        classes = [[(i, i) for i in own] for own in model.vertex_classes.values()] + list(model.edge_classes.values())
        assert all(len({witness.entries.get(entry, 0) for entry in own}) == 1 for own in classes)
        assert {frozenset(entry) for entry in witness.entries} <= {frozenset(entry) for own in classes for entry in own}
    return result.weak, result.existence


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.cycle_graph(4), (2, 3)),
        (nx.cycle_graph(7), (2, 3)),
        (nx.wheel_graph(6), (3, 4)),
        (nx.grid_2d_graph(3, 3), (2, 3)),
        (nx.petersen_graph(), (2, 3)),
        (nx.complete_bipartite_graph(4, 4), (2, 4)),
        (nx.complete_graph(5), (5, 5)),
        (nx.mycielski_graph(4), (3, 4)),
        (nx.chvatal_graph(), (3, 4)),
        (nx.compose(nx.mycielski_graph(4), nx.star_graph([11, *range(11)])), (4, 5)),
        (nx.Graph([*combinations("abcd", 2), *combinations("abef", 2)][1:6] + [*combinations("abef", 2)][1:]), (3, 4)),
    ],
)
def test_uncoloured_graphs(graph, expected):
    assert checked(uncoloured(graph)) == expected


@pytest.mark.parametrize(("small", "large"), [(2, 5), (3, 4), (5, 5), (6, 6), (4, 9), (8, 8)])
def test_complete_bipartite_graphs(small, large):
    """A stress has a diagonal only if the products xxᵀ of the rows are dependent, and needs more than n on a side."""
    independent = next(n for n in count(1) if n * (n + 1) // 2 >= small + large)
    assert checked(uncoloured(nx.complete_bipartite_graph(small, large))) == (2, min(independent, small + 1))


def share_with_an_mle(model, n, rng, trials):
    """Run Newton's method on the likelihood, which converges exactly if an MLE exists."""
    rows = pattern_of(model.numbered, symmetric=True)
    basis = np.array(
        [[[row.get(j) == c for j in range(len(rows))] for row in rows] for c in range(model.dimension)], float
    )
    found = 0
    for _ in range(trials):
        x, k = rng.normal(size=(len(rows), n)), np.eye(len(rows))
        for _ in range(70):
            products = np.linalg.inv(k) @ basis
            gradient = np.einsum("cij,ij->c", basis, x @ x.T) - np.einsum("cii->c", products)
            step = np.linalg.lstsq(np.einsum("aij,bji->ab", products, products), gradient)[0]
            if (decrement := abs(step @ gradient) ** 0.5) < 1e-3 or k.max() > 1e6:
                break
            k = k - np.tensordot(step, basis, 1) / (1 + decrement)
        found += decrement < 1e-3
    return found / trials


@pytest.mark.parametrize(
    ("vertices", "edges", "expected"),
    [("aaaa", "xyzw", (1, 1)), ("aaba", "xyzx", (1, 2)), ("abab", "xyzw", (2, 2)), ("abab", "xyzy", (2, 2))],
)
def test_coloured_cycles_agree_with_simulation(vertices, edges, expected):
    model = ring(vertices, edges)
    assert checked(model) == expected
    share = share_with_an_mle(model, 1, np.random.default_rng(0), 30)
    assert {"never": share == 0, "sometimes": 0 < share < 0.9, "always": share > 0.9}[
        rd.thresholds(model).exists_with(1)
    ]


def test_random_coloured_graphs_have_valid_proofs_whatever_their_order():
    rng = Random(0)
    for _ in range(25):
        model = random_rcon(rng, 4)
        reordered = rd.RCON(dict(reversed(model.vertex_colours.items())), dict(reversed(model.edge_colours.items())))
        assert checked(model) == checked(reordered)


def test_exact_fits_agree_with_the_thresholds():
    rng = Random(2)
    for model in (random_rcon(rng, 5) for _ in range(12)):
        result = rd.thresholds(model)
        for n, exists in (bounds_of(result.weak)[0] - 1, False), (bounds_of(result.existence)[1], True):
            rows = [[rng.randint(-(10**4), 10**4) for _ in range(n)] for _ in range(5)]
            assert not n or rd.mle(model, rd.Sample.from_matrix(rows, variables=range(5))).exists == exists


def test_stresses_give_the_thresholds_of_an_orientation():
    rng, seen = Random(1), 0
    while seen < 25:
        if rd.find_orientation(model := random_rcon(rng, 5)):
            seen += 1
            ranges = bound_thresholds(dict(enumerate(pattern_of(model.numbered, symmetric=True))), None, 10**7)
            assert {bound.n for pair in ranges for bound in pair} == set(checked(model))


@pytest.mark.slow
def test_a_stress_with_thousands_of_digits():
    assert checked(uncoloured(nx.grid_2d_graph(10, 10, periodic=True))) == (2, 4)


def test_a_ladder_is_cut_at_every_rung_in_one_pass():
    rows = pattern_of(uncoloured(nx.ladder_graph(1000)).numbered, symmetric=True)
    steps = decomposition.decompose(Subgraph(dict(enumerate(rows))), 2)
    assert [len(piece.rows) for piece in decomposition.pieces(steps)] == [4] * 999


@pytest.mark.slow
def test_a_large_graph_is_cut_along_cliques():
    graph = nx.cycle_graph(301)
    for k in range(0, 300, 10):
        graph.add_edges_from((a, b) for a in [k, *((k, s) for s in "abcd")] for b in [k + 1, *((k, s) for s in "efgh")])
    assert checked(uncoloured(graph)) == (2, 4)


@pytest.mark.parametrize("size", [5, 61])
def test_an_odd_cycle_with_one_vertex_colour(size):
    """The Laplacian is a stress of the constant sample, and on an odd cycle its edges can follow any small change."""
    assert checked(ring("a" * size, range(size))) == (1, 2)


@pytest.mark.parametrize(
    ("text", "n"), [("s: b, d; a -- b -- d -- c", 1), ("s: b, d; a -- b -- c -- a -- d -- e -- a; b -- d", 2)]
)
def test_two_cliques_that_share_a_vertex_colour(text, n):
    """Each clique has a stress vvᵀ, and squares of minors scale the two to agree on that colour."""
    assert checked(rd.RCON.parse(text))[0] == n + 1


def test_more_work_raises_the_budget():
    model = uncoloured(nx.complete_bipartite_graph(5, 5))
    assert isinstance(rd.thresholds(model, budget=100).existence, rd.UnknownThreshold)
    with rd.more_work(100_000):
        assert rd.thresholds(model, budget=100).existence == 4


def test_a_shared_colour_forbids_a_split():
    bowtie = "a -- b -- c -- d -- a; a -- e -- f -- g -- a"
    assert checked(rd.RCON.parse(bowtie)) == (2, 3)
    assert checked(rd.RCON.parse(f"{bowtie}; s: c, f")) == (2, 3)


def test_a_fault_in_the_search_is_not_reported_as_a_proof(monkeypatch):
    """Cutting a cycle at two opposite vertices would leave two paths, whose threshold is 2."""
    monkeypatch.setattr(decomposition, "_sides", lambda *_: [[0]])
    with pytest.raises(rd.UndecidedError, match="no edge between"):
        rd.thresholds(ring("abcd", "wxyz"))


@pytest.mark.parametrize("text", ["1 -- 2 -- 3 -- 4 -- 1", "1 -- 2 -- 3"])
@pytest.mark.parametrize("groups", [1, 3])
def test_each_estimated_mean_costs_one_sample(text, groups):
    model = rd.RCON.parse(text)
    assert checked(model, mean="estimate", groups=groups) == tuple(n + groups for n in checked(model))
    assert not any(map(sum, rd.thresholds(model, "estimate", groups=groups).witness.sample.values()))


def test_without_a_budget_the_bounds_are_still_proved():
    model = uncoloured(nx.complete_bipartite_graph(5, 5))
    weak, existence = checked(model, budget=0)
    assert bounds_of(weak)[0] <= 2 <= bounds_of(weak)[1] and existence.lower <= 4 < existence.upper
    result = rd.thresholds(model, budget=0)
    assert result.to_dict()["existence"] is None and "unknown" in repr(result) and result.exists_with(6) == "always"
    with pytest.raises(rd.UndecidedError, match="sometimes or always"):
        result.exists_with(4)


def test_the_result_prints_pickles_and_compares():
    result = rd.thresholds(model := ring("aaba", "xyzx"))
    assert pickle.loads(pickle.dumps(result)) == rd.thresholds(model) != rd.thresholds(model, "estimate")
    assert "strictly between 0 and 1" in repr(result) and "KX = 0" in repr(result) and result.to_latex()
    assert json.dumps(result.to_dict()["witness"]["entries"]) and result.witness == rd.thresholds(model).witness


@pytest.mark.parametrize(
    ("options", "message"),
    [({"characteristic": 2}, "needs an RDAG"), ({"groups": 2}, "estimate"), ({"groups": 0}, "at least 1")],
)
def test_options_without_a_meaning(options, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.thresholds(ring("abcd", "wxyz"), **options)


@pytest.mark.slow
def test_every_graph_on_seven_vertices():
    graphs = [graph for graph in nx.graph_atlas_g() if len(graph) == 7]
    found = [checked(uncoloured(graph)) for graph in graphs]
    assert Counter(existence for _, existence in found) == {1: 1, 2: 36, 3: 484, 4: 443, 5: 72, 6: 7, 7: 1}
    for graph, (weak, existence) in zip(graphs, found, strict=True):
        assert weak == max(map(len, nx.find_cliques(graph))) and (existence <= 2) == nx.is_forest(graph)
        assert existence == rd.generic_completion_rank(uncoloured(graph))


@pytest.mark.parametrize(("symmetry", "count", "size"), [("exchangeable", 2, 5), ("circular", 4, 3)])
def test_a_symmetry_of_blocks_has_one_threshold(symmetry, count, size):
    """The sums over the blocks have any covariance matrix, and so need as many samples as a block has variables."""
    model = getattr(rd.hypotheses, symmetry)([range(size * k, size * k + size) for k in range(count)])
    result = rd.thresholds(model)
    assert result.weak == result.existence == size and rd.verify(result.certificate)
    assert result.exists_with(size - 1) == "never" and "stress" in repr(result)
