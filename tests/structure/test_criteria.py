import pickle
import random
from itertools import combinations

import pytest
import sympy

import rdag_exact as rd
from tests.random_models import disguised, random_rdag
from tests.structure import definitions as slow


def check_criteria(model, primes):
    for prime in primes:
        rcon, group = rd.equals_rcon(model, characteristic=prime), rd.is_group(model, characteristic=prime)
        assert bool(rcon) == slow.is_rcon_by_expansion(model, prime), (model, prime)
        assert bool(group) == slow.is_group_by_expansion(model, prime), (model, prime)
        assert rd.verify(rcon.certificate) and rd.verify(group.certificate)


def test_every_model_on_three_vertices():
    for size in (1, 2, 3):
        for model in slow.all_coloured_dags(size):
            check_criteria(model, (0, 2, 3))


@pytest.mark.slow
def test_every_model_on_four_vertices():
    for model in slow.all_coloured_dags(4):
        check_criteria(model, (0, 2, 3))


def test_random_models_and_their_disguises():
    rng = random.Random(1)
    for _ in range(250):
        model = random_rdag(rng, 7, compatible=rng.random() < 0.9)
        check_criteria(model, (0, 2))
        other = disguised(rng, model)
        assert bool(rd.equals_rcon(other)) == bool(rd.equals_rcon(model))
        assert bool(rd.is_group(other)) == bool(rd.is_group(model))


def test_dense_graphs_with_one_edge_missing():
    edges = list(combinations(range(12), 2))
    for missing in edges[::5]:
        check_criteria(rd.RDAG(range(12), [edge for edge in edges if edge != missing]), (0,))


@pytest.mark.parametrize("prime", [2, 3, 5])
def test_multiples_of_the_characteristic_vanish(prime):
    colliders = rd.families.shared_parents(2, prime)
    colliders = rd.RDAG(
        {v: c if c == "blue" else None for v, c in colliders.vertex_colours.items()}, colliders.edge_colours
    )
    middle = range(prime)
    edges = {("top", k): "red" for k in middle} | {(k, "bottom"): "green" for k in middle}
    diamond = rd.RDAG({"top": None, "bottom": None} | dict.fromkeys(middle, "middle"), edges)
    for other in (0, 2, 3, 5, 2**61 - 1):
        assert bool(rd.equals_rcon(colliders, characteristic=other)) == (other == prime)
        assert bool(rd.is_group(diamond, characteristic=other)) == (other == prime)


def test_rcon_pairs_are_unordered_and_butterfly_pairs_ordered():
    common = "low: 1, 4; mid: 2, 5; top: 3, 6; c: 3 -> 2, 6 -> 5; "
    swapped = rd.RDAG.parse(
        "low: 1, 4; c: 3 -> 2, 6 -> 5; mid: 2, 5; s: 2 -> 1, 6 -> 4, 5 -> 7; t: 3 -> 1, 5 -> 4, 2 -> 8; low: 7, 8"
    )
    assert rd.equals_rcon(swapped)
    assert rd.is_group(rd.RDAG.parse(common + "s: 2 -> 1, 5 -> 4; u: 3 -> 1, 6 -> 4"))
    crossed = rd.RDAG.parse("all: 1, 2, 3, 4, 5, 6; s: 3 -> 2, 5 -> 4; t: 2 -> 1, 6 -> 5; u: 3 -> 1, 6 -> 4")
    assert rd.is_group(crossed).witness.where == ((3, 1), (6, 4))


def sample_models(count):
    rng = random.Random(2)
    yield from (rd.example(name) for name in ("0.1", "3.2", "diamond", "4.13-left"))
    yield rd.RDAG.parse("1; 2; 3; 4; 5; low: 6, 7; c: 2 -> 6, 3 -> 7")
    yield rd.RDAG.parse("mid: 2, 5; c: 3 -> 2, 6 -> 5; low: 1, 4; s: 2 -> 1, 5 -> 4; 3 -> 1; 6 -> 4")
    yield from (random_rdag(rng, 5, compatible=rng.random() < 0.8) for _ in range(count))


def has_monomial(witness, prime):
    gap = sympy.expand(witness.identity.lhs - witness.identity.rhs)
    coefficient = gap.as_coefficients_dict()[witness.monomial]
    return coefficient % prime if prime else coefficient


def test_rcon_witnesses():
    conditions = set()
    for model in sample_models(100):
        verdict, rcon = rd.equals_rcon(model), model.to_rcon()
        witness = verdict.witness
        if verdict:
            assert rd.concentration(rcon).xreplace(witness.identities) == rd.concentration(model, "cholesky")
            psi = slow.to_sympy(slow.random_concentration(random.Random(0), rcon))
            values = {x: psi[entry] for entry, x in rd.concentration(rcon).todok().items()}
            closed = {symbol: value.xreplace(values) for symbol, value in witness.parameter_map.items()}
            for symbol, value in witness.steps.items():
                values[symbol] = value.xreplace(values)
            assert rd.concentration(model).xreplace(values) == psi == rd.concentration(model).xreplace(closed)
            continue
        conditions.add(witness.condition)
        first, second = slow.exact(witness.rdag_only), slow.exact(witness.rcon_only)
        assert slow.contains(model, first) and not slow.contains(rcon, first)
        assert slow.contains(rcon, second) and not slow.contains(model, second)
        assert has_monomial(witness, 0)
        psi = rd.concentration(model, "regression" if witness.condition == "compatibility" else "cholesky")
        assert witness.identity.lhs in psi and witness.identity.rhs in [*psi, 0]
        assert len(witness.graphs) == 2 * (witness.condition in ("b", "c"))
    assert conditions == {"a", "b", "c", "compatibility"}


def test_group_witnesses():
    conditions = set()
    for model in sample_models(100):
        verdict = rd.is_group(model)
        witness = verdict.witness
        if verdict:
            general = rd.parametrisation(model)
            units = {x: general.diff(x) for x in witness.symbols}
            for (i, s), (j, t) in ((x, y) for x in enumerate(units) for y in enumerate(units)):
                total = witness.matrix[i, j]
                assert units[s] * units[t] == general.xreplace({u: total.coeff(u) for u in units})
            continue
        conditions.add(witness.condition)
        for factor in witness.g, witness.h:
            assert slow.has_pattern(model, factor.tolist()) and all(factor.diagonal())
        assert witness.product == witness.g * witness.h and not slow.has_pattern(model, witness.product.tolist())
        assert has_monomial(witness, 0)
    assert conditions == {"a", "b", "compatibility"}


@pytest.mark.parametrize("question", [rd.equals_rcon, rd.is_group])
def test_verdicts_print_and_pickle_in_any_characteristic(question):
    for model in sample_models(20):
        for prime in (0, 2):
            verdict = question(model, characteristic=prime)
            assert verdict.reason in repr(verdict)
            assert verdict or has_monomial(verdict.witness, prime)
            copy = pickle.loads(pickle.dumps(verdict))
            assert (repr(copy), copy.certificate) == (repr(verdict), verdict.certificate)


def test_example_b3_has_one_table_for_two_graphs():
    first, second = (rd.is_group(rd.example(name)).witness.products for name in ("B.3", "B.3-exchanged"))
    assert first == second
    assert first["blue", "brown"] == {"yellow": 4}


def test_local_graphs():
    model = rd.families.complete(4, "lags")
    assert rd.vertex_graph(model, 1).edges == ()
    assert rd.edge_graph(model, 4, 3).edges == ((3, 1, "lag2"), (3, 1, "lag3"), (3, 2, "lag1"), (3, 2, "lag2"))
    assert list(rd.butterfly_graph(model, 4, 1).vertices) == [4, 2, 3, 1]
    with pytest.raises(rd.ArgumentError, match="no edge 3 -> 4"):
        rd.edge_graph(model, 3, 4)


def test_the_matrix_of_proposition_2_7():
    rng = random.Random(3)
    for _ in range(40):
        model = random_rdag(rng, 5, compatible=False)
        verdict = rd.is_compatible(model)
        children = [{model.vertex_colours[i] for _, i in edges} for edges in model.edge_classes.values()]
        assert bool(verdict) == all(len(colours) == 1 for colours in children)
        if not verdict:
            assert slow.contains(model, slow.exact(verdict.witness))
            # A matrix of M_A has a Cholesky factor that differs from one of A(G,c) only in the signs of its rows.
            factor = rd.model_point(model, concentration=verdict.witness).cholesky
            assert factor.T * factor == verdict.witness
            assert not slow.has_pattern(model, factor.applyfunc(abs).tolist())


def test_a_long_chain_builds_no_matrix():
    chain = rd.families.chain(30_000)
    for verdict in rd.equals_rcon(chain), rd.is_group(chain):
        assert not verdict and verdict.reason in repr(verdict)
    with pytest.raises(rd.LimitError, match="30,000"):
        _ = verdict.witness.g


@pytest.mark.parametrize("question", [rd.equals_rcon, rd.is_group])
def test_bad_arguments(question):
    with pytest.raises(rd.ArgumentError, match="prime"):
        question(rd.example("0.1"), characteristic=4)
    with pytest.raises(rd.ArgumentError, match="RDAG"):
        question("1 -> 2")
    with pytest.raises(rd.NotApplicableError, match="find_orientation"):
        question(rd.RCON.parse("1 -- 2"))
