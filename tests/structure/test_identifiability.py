import json
import pickle
import random
from collections import Counter
from itertools import combinations, permutations

import pytest
import sympy

import rdag_exact as rd
from tests.random_diagrams import random_diagram


def proved(text):
    result = rd.identifiability(rd.PathDiagram.parse(text))
    assert result.proved and rd.verify(json.loads(json.dumps(result.certificate)))
    return result


def test_a_colour_restores_identifiability():
    free, tied = proved("a: x -> y; b: y -> z; x <-> y"), proved("a: x -> y -> z; x <-> y")
    assert (free.dimension, free.local, free.rational, free.local_covariances) == (5, ("b",), ("b",), ())
    assert (free.local_variances, free.rational_variances) == (("x", "z"), ("x", "z"))
    assert (tied.dimension, tied.rational, tied.rational_covariances) == (5, ("a",), (("x", "y"),))
    assert tied == pickle.loads(pickle.dumps(tied)) != free
    assert [row["rational"] for row in free.to_dict()["parameters"]] == [True, False, True, False, True, False]


def test_two_solutions_stay_open():
    # The slopes t and 1/t give the same correlations.
    result = proved("s: x, y; a: x -> y -> x")
    assert (result.local, result.rational, result.open) == (("a",), (), ("a",))
    assert "open" in str(result)


@pytest.mark.parametrize("text", ["b: 1, 2; r: 3 -> 1, 3 -> 2", "1 -- 2 -- 3"])
def test_other_kinds_are_identifiable(text):
    result = rd.identifiability(model := rd.parse_model(text))
    assert (result.dimension, result.rational) == (model.dimension, model.edge_colour_keys)
    assert rd.verify(result.certificate)


@pytest.mark.parametrize("seed", range(12))
def test_against_the_jacobian_in_sympy(seed):
    model = random_diagram(rng := random.Random(seed), 3, 0.45, 0.45, 1)
    a, omega = sympy.eye(3) - rd.coefficient_matrix(model), rd.variance_matrix(model)
    slopes = rd.colour_symbols(model).edges
    point = {x: rng.randint(2, 10**6) for x in sorted(a.free_symbols | omega.free_symbols, key=str)}
    sigma = a.adjugate() * omega * a.adjugate().T / a.det() ** 2
    jacobian = sigma.vec().jacobian(list(point)).xreplace(point)
    moved = {x for vector in jacobian.nullspace() for x, entry in zip(point, vector, strict=True) if entry}
    result = rd.identifiability(model)
    assert result.dimension == jacobian.rank()
    assert set(result.local) == {colour for colour, x in slopes.items() if x not in moved}
    assert rd.verify(result.certificate)


def uncoloured_diagrams(size):
    """One of each isomorphism class, with at most as many edges as there are pairs."""
    links = [(0, pair) for pair in permutations(range(size), 2)] + [(1, pair) for pair in combinations(range(size), 2)]
    seen = set()
    for chosen in (c for count in range(size * (size - 1) // 2 + 1) for c in combinations(links, count)):
        if frozenset(chosen) not in seen:
            for p in permutations(range(size)):
                seen.add(frozenset((k, tuple(sorted([p[a], p[b]]) if k else [p[a], p[b]])) for k, (a, b) in chosen))
            yield rd.PathDiagram(range(size), *([pair for k, pair in chosen if k == kind] for kind in (0, 1)))


def satisfies_the_half_trek_criterion(model):
    """Each vertex in turn needs a system of half-treks without sided intersection, which is a maximum flow."""
    import networkx as nx

    dag = nx.DiGraph(model.edges)
    dag.add_nodes_from(model.vertices)
    siblings = {v: {w for pair in model.covariances if v in pair for w in pair} | {v} for v in dag}
    solved = set()
    for v in list(dag) * len(dag):
        reached = siblings[v].union(*(nx.descendants(dag, w) for w in siblings[v]))
        flow = nx.DiGraph([(("out", a), ("in", b)) for a, b in dag.edges])
        flow.add_nodes_from(["source", "sink"])
        flow.add_edges_from([(("in", w), ("out", w)) for w in dag], capacity=1)
        flow.add_edges_from((("out", w), "sink") for w in dag.predecessors(v))
        for y in (solved | (set(dag) - reached)) - siblings[v]:
            flow.add_edge("source", y, capacity=1)
            flow.add_edges_from((y, ("in", w)) for w in siblings[y])
        solved |= {v} if nx.maximum_flow_value(flow, "source", "sink") == dag.in_degree(v) else set()
    return len(solved) == len(dag)


@pytest.mark.parametrize(
    ("size", "counts"),
    [(3, [8, 19, 1]), pytest.param(4, [772, 576, 85], marks=pytest.mark.slow)],
)
def test_all_small_diagrams_and_the_half_trek_criterion(size, counts):
    found = Counter()
    for model in uncoloured_diagrams(size):
        result = rd.identifiability(model)
        assert rd.verify(result.certificate)
        kind = 0 if result.dimension < model.dimension else 2 if result.open else 1
        assert kind != 2 or not satisfies_the_half_trek_criterion(model)
        assert size > 3 or (kind == 1) == satisfies_the_half_trek_criterion(model)
        found[kind] += 1
    assert [found[kind] for kind in range(3)] == counts
