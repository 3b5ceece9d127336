import pickle
import random
from itertools import permutations
from math import factorial

import pytest
import sympy
from sympy.combinatorics import Permutation, PermutationGroup, SymmetricGroup

import rdag_exact as rd
from rdag_exact.errors import limits
from rdag_exact.errors.limits import Limit
from rdag_exact.models.invariant.schreier_sims import generated_order
from tests.inference.definitions import group_elements, random_invariant_model


def star(leaves, generators=()):
    return rd.InvariantModel([*range(leaves), "hub"], [("hub", leaf) for leaf in range(leaves)], generators)


def cycle(points):
    points = list(points)
    return dict(zip(points, points[1:] + points[:1], strict=True))


def test_every_notation_gives_the_same_model():
    forms = [[{0: 1, 1: 0}], {0: 1, 1: 0, 2: 2}, "(0 1)", ["(0, 1)", "(2)"], Permutation(0, 1), SymmetricGroup(2)]
    assert len({star(3, form) for form in forms}) == 1
    assert star(3, "(0 1)") != star(3, "(0 2)")
    assert star(3) != star(3).to_rdag()


def test_cycle_notation_finds_blocks_named_by_digits():
    assert rd.InvariantModel(["1", "2"], [], "(1 2)").orbits == (("1", "2"),)


@pytest.mark.parametrize("seed", range(60))
def test_groups_against_their_listed_elements(seed):
    model = random_invariant_model(random.Random(seed))
    elements = group_elements(model)
    assert model.group_order == len(elements)
    for block in model.blocks:
        assert set(model.orbit(block)) == {g[block] for g in elements}
        assert model.stabiliser_size(block) == sum(g[block] == block for g in elements)
    assert rd.parse_model(model.to_text()) == model == pickle.loads(pickle.dumps(model))
    assert rd.equals_rcon(model.to_rdag())


@pytest.mark.parametrize("seed", range(30))
def test_automorphisms_and_cliques_by_definition(seed):
    import networkx as nx

    model = random_invariant_model(random.Random(seed), most_blocks=6)
    edges, count = set(model.block_edges), 0
    for images in permutations(model.blocks):
        g = dict(zip(model.blocks, images, strict=True))
        sizes = all(len(model.blocks[v]) == len(model.blocks[w]) for v, w in g.items())
        count += sizes and {(g[v], g[w]) for v, w in edges} == edges
    assert model.most_symmetric().group_order == count
    cliques = nx.find_cliques(model.to_networkx().to_undirected())
    assert sorted(map(sorted, model.cliques)) == sorted(map(sorted, cliques))


@pytest.mark.parametrize("seed", range(150))
def test_orders_of_random_groups(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 10)
    generators = [cycle(rng.sample(range(size), rng.choice([2, rng.randint(2, size)]))) for _ in range(3)]
    generators = [{v: g.get(h.get(v, v), h.get(v, v)) for v in range(size)} for g, h in [generators[:2]]] + generators[
        2:
    ]
    group = PermutationGroup([Permutation([g.get(v, v) for v in range(size)]) for g in generators])
    assert rd.InvariantModel(range(size), [], generators).group_order == group.order()


def test_large_groups_are_never_listed():
    for generators in (SymmetricGroup(200), [cycle(range(200)), cycle(range(199))]):
        model = star(200, generators)
        assert (model.group_order, model.stabiliser_size(7), model.dimension) == (factorial(200), factorial(199), 3)
    assert star(200).most_symmetric().group_order == factorial(200)
    assert star(201, [cycle(range(201)), cycle(range(3))]).group_order == factorial(201) // 2
    twins = [cycle(range(100)) | cycle(range(100, 200)), cycle([0, 1]) | cycle([100, 101])]
    assert star(200, twins).group_order == factorial(100)
    tree = rd.InvariantModel(range(1, 256), [(v // 2, v) for v in range(2, 256)])
    assert tree.most_symmetric().group_order == 2**127


@pytest.mark.parametrize("seed", range(60))
def test_orders_of_random_groups_on_forests(seed):
    rng = random.Random(seed)
    full = random_invariant_model(rng, most_blocks=30).most_symmetric()
    place, generators = {block: k for k, block in enumerate(full.blocks)}, []
    for _ in range(rng.randint(1, 4)):
        product = {v: v for v in place}
        for g in rng.choices(full.generators or [{}], k=rng.choice([1, 2, 20])):
            product = {v: g.get(w, w) for v, w in product.items()}
        generators.append(product)
    permutations = [[place[g[v]] for v in place] for g in generators]
    order = PermutationGroup(list(map(Permutation, permutations))).order()
    assert rd.InvariantModel(full.blocks, full.block_edges, generators).group_order == order
    assert generated_order(permutations) == order


def wreath(size, count):
    """Any permutation of some rings, each of which turns by itself."""
    shifts = [{v: (v + size) % (rings * size) for v in range(rings * size)} for rings in (2, count)]
    return star(size * count, [cycle(range(size)), *shifts])


def test_large_groups_that_are_not_symmetric(monkeypatch):
    assert wreath(5, 20).group_order == 5**20 * factorial(20)
    assert star(900, [cycle(range(900)), {v: -v % 900 for v in range(900)}]).group_order == 1800
    edges = [(leg, (leg, k)) for leg in range(200) for k in range(4)]
    blocks = {leg: [leg] for leg in range(200)} | {v: [(*v, i) for i in range(1 + v[1] % 2)] for _, v in edges}
    assert rd.InvariantModel(blocks, edges).most_symmetric().group_order == 4**200 * factorial(200)
    monkeypatch.setattr(limits, "STEPS", Limit(10**4, "the number of steps"))
    with pytest.raises(rd.LimitError, match="steps"):
        wreath(3, 300).stabiliser_size(0)


@pytest.mark.parametrize("seed", range(40))
def test_automorphisms_against_bliss(seed):
    import igraph

    model = random_invariant_model(random.Random(seed), most_blocks=40)
    place = {block: k for k, block in enumerate(model.blocks)}
    dag = igraph.Graph(len(place), [(place[v], place[w]) for v, w in model.block_edges], directed=True)
    assert model.most_symmetric().group_order == dag.count_automorphisms(color=list(map(len, model.blocks.values())))


def test_a_wide_star_and_two_long_chains_need_few_generators():
    assert len(star(5000).most_symmetric().generators) == 2
    chains = rd.InvariantModel(range(4000), [(v, v + 2) for v in range(3998)]).most_symmetric()
    assert (len(chains.generators), chains.group_order) == (1, 2)


def test_a_plain_dag_parses_as_an_invariant_model():
    assert rd.InvariantModel.parse("1 -> 2, 1 -> 3") == rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)])
    for text, message in [("1 -> 3 <- 2", "immorality"), ("s: 1, 2", "RDAG.parse"), ("1 -- 2", "RCON")]:
        with pytest.raises(rd.ModelError, match=message):
            rd.InvariantModel.parse(text)


def test_permutation_matrices_multiply_like_their_permutations():
    model = rd.InvariantModel({v: [f"{v}1", f"{v}2"] for v in "abc"})
    matrix = model.permutation_matrix
    assert matrix("(a b)") * matrix("(b c)") == matrix("(a b c)")
    assert list(matrix("(a b c)") * sympy.Matrix(range(6))) == [4, 5, 0, 1, 2, 3]


def test_variables_are_matched_by_position_and_parents_along_the_dag():
    blocks = {"A": ["z", "a"], "B": ["b", "y"], "c": ["c"], "d": ["d"], "r": ["r"]}
    edges = [("A", "c"), ("r", "c"), ("r", "d"), ("B", "d"), ("r", "A"), ("r", "B")]
    model = rd.InvariantModel(blocks, edges, "(A B)(c d)")
    assert model.vertex_classes["z"] == ("z", "b")
    assert model.edge_classes["a", "c"] == (("a", "c"), ("y", "d"))
    reordered = rd.InvariantModel(dict(reversed(blocks.items())), edges[::-1], "(d c)(B A)")
    assert reordered == model
    assert reordered.to_rdag() == model.to_rdag()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [(1, 3), (2, 3)]), "1 -> 3 <- 2 is an immorality"),
        (([1, 2, 3], [(1, 2)], "(2 3)"), r"\(2 3\) is no automorphism: it sends 1 -> 2 to 1 -> 3"),
        (([1, 2], [(1, 2)], "(1 2)"), "no automorphism"),
        (({"a": [1], "b": [2, 3]}, [], "(a b)"), r"\(a b\) sends a to b.*sizes, 1 and 2"),
        (([1, 2], [], [{1: 2}]), "no permutation"),
        (([1, 2, 3], [], "(123)"), "names 123"),
        (([1, 2], [], "(1 2"), "not closed"),
        (([1, 2], [], [(1, 2)]), "a generator must be"),
        (([1, 2], [], [{1: [2]}]), "not among"),
        (([1, 2, 3], [], Permutation(1, 2)), "labels of blocks or their positions"),
        ((["a"], [], Permutation(0, 1)), "moves the point 1"),
        (({"a": [1], "b": [1]},), "in the block 'a' and again in 'b'"),
        (({"a": []},), "no variables"),
        (({"a": "xy"},), "must be a list"),
        (({"a": {1, 2}},), "must be a list"),
        (({"a": range(10**12)},), "limit"),
        (({"a": range(10**5)},), "limit"),
        (([1, 2], [(1, 2), (2, 1)]), "cycle"),
        (([1, 2], [(1, 5)]), "5"),
        (({},), "at least one"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.InvariantModel(*arguments)


def test_the_usual_hypotheses():
    groups = [["a", "b"], ["c", "d"], ["e", "f"]]
    assert rd.hypotheses.saturated(list("abcdef")).dimension == 21
    assert rd.hypotheses.independence(groups).dimension == 9
    assert rd.hypotheses.independence(["x", "y"]).dimension == 2
    assert rd.hypotheses.equal_covariances(groups).dimension == 3
    assert rd.hypotheses.sphericity(range(6)).group_order == 720
    assert rd.hypotheses.sphericity([(1, 2), (3, 4)]).vertices == ((1, 2), (3, 4))
