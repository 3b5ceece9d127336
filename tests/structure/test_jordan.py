import random
from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from sympy.combinatorics import CyclicGroup, DihedralGroup, Permutation, PermutationGroup, SymmetricGroup
from sympy.combinatorics.group_constructs import DirectProduct

import rdag_exact as rd
from rdag_exact.structure.jordan import block_order, is_jordan_algebra, simple_parts
from tests.structure import definitions as slow

QUATERNIONS = PermutationGroup(Permutation(0, 1, 2, 3)(4, 5, 6, 7), Permutation(0, 4, 2, 6)(1, 7, 3, 5))


def regular(group):
    elements = sorted(group.elements, key=str)
    place = {g: k for k, g in enumerate(elements)}
    return rd.hypotheses.symmetric(
        range(len(place)), [{place[x]: place[g * x] for x in elements} for g in group.generators]
    )


@pytest.mark.parametrize(
    ("group", "parts"),
    [
        # (r, d, k) from the real irreducible representations: k is the dimension, and r = k/d the multiplicity.
        (CyclicGroup(12), {(1, 0, 1): 2, (1, 0, 2): 5}),
        (SymmetricGroup(4), {(1, 0, 1): 2, (2, 1, 2): 1, (3, 1, 3): 2}),
        (DihedralGroup(7), {(1, 0, 1): 2, (2, 1, 2): 3}),
        (QUATERNIONS, {(1, 0, 1): 4, (1, 0, 4): 1}),
        (DirectProduct(CyclicGroup(3), SymmetricGroup(3)), {(1, 0, 1): 2, (1, 0, 2): 2, (2, 1, 2): 1, (2, 2, 4): 1}),
        (DirectProduct(QUATERNIONS, SymmetricGroup(3)), {(1, 0, 1): 8, (1, 0, 4): 2, (2, 1, 2): 4, (2, 4, 8): 1}),
    ],
)
def test_the_parts_of_a_regular_representation(group, parts):
    assert Counter(part[:3] for part in simple_parts(regular(group))) == parts


def in_the_span(model, matrix):
    return slow.has_pattern(model, matrix.tolist())


def test_against_the_definition():
    rng, seen = random.Random(0), set()
    for model in rd.all_models(4, directed=False):
        k, colours = np.zeros((4, 4), dtype=object), model.numbered.vertex_colour
        values = [rng.randrange(10**9) for _ in range(model.dimension)]
        k[range(4), range(4)] = [values[s] for s in colours]
        for i, j, t in zip(model.numbered.tails, model.numbered.heads, model.numbered.edge_colour, strict=True):
            k[i, j] = k[j, i] = values[-1 - t]

        def works(order, k=k, colours=colours, model=model):
            for step, colour in enumerate(order):
                rows = k * np.outer([s == colour for s in colours], [s in order[: step + 1] for s in colours])
                if not in_the_span(model, rows.T @ rows):
                    return False
            return True

        order = block_order(model)
        assert works(order) if order else not any(map(works, permutations(set(colours))))
        assert is_jordan_algebra(model) == in_the_span(model, k @ k)
        if order:
            assert sum(r + d * r * (r - 1) // 2 + r * m for r, d, _, m in simple_parts(model)) == model.dimension
            if rng.random() < 0.2:
                assert rd.null_law(model, model).least_n == rd.thresholds(model).existence
        seen.add((bool(order), is_jordan_algebra(model)))
    assert seen == {(True, True), (True, False), (False, False)}


def test_every_chordal_graph_coloured_by_orbits_has_an_order():
    for graph in filter(nx.is_chordal, nx.graph_atlas_g()[1:209]):
        plain = rd.RCON(list(graph), list(graph.edges))
        generators = rd.automorphisms(plain).generators
        for chosen in [generators, *combinations(generators, 1)]:
            assert block_order(plain.coloured_by_orbits(chosen))
