import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
from flint import ctx

import rdag_exact as rd

H = rd.hypotheses


def law(size=2, n=9):
    return rd.null_law(H.sphericity(range(size)), H.saturated(range(size)), n)


def heads_test(*variables):
    return rd.lrt(H.sphericity(variables), H.saturated(variables), rd.frets_heads())


@pytest.mark.parametrize(
    ("make", "one", "other"),
    [
        (law, 2, 3),
        (lambda n: law().critical_values(n, 0.05, digits=3), 5, 6),
        (lambda x: heads_test("l1", x), "l2", "b1"),
        (lambda seed: heads_test("l1", "l2").bootstrap(3, seed=seed), 1, 2),
        (lambda shape: rd.RieszLaw(H.saturated([1]), [[2]], shape), 3, 4),
        (lambda n: rd.mle_law(H.saturated([1]), n), 3, 4),
        (lambda n: rd.variance_laws(rd.example("0.1"), n), 5, 6),
        (lambda text: rd.automorphisms(rd.RDAG.parse(text)), "1 -> 2", "2 -> 1"),
        (lambda vertex: rd.vertex_graph(rd.example("0.1"), vertex), 1, 2),
        (lambda name: rd.equals_rcon(rd.example(name)).witness, "0.1", "3.2"),
        (lambda name: rd.is_group(rd.example(name)).witness, "diamond", "B.3"),
    ],
)
def test_results_are_equal_for_one_question_and_neither_true_nor_false(make, one, other):
    result = make(one)
    assert result == make(one) == pickle.loads(pickle.dumps(result)) != make(other)
    assert hash(result) == hash(make(one))
    assert json.loads(json.dumps(result.to_dict()))
    with pytest.raises(rd.NotApplicableError, match="neither true nor false"):
        bool(result)


def test_threads_get_the_same_balls_and_leave_the_precision_alone():
    def job(k):
        own, digits = law(2 + k % 3, 5 + k), 5 + 10 * (k % 4)
        balls = (
            own.tail(k + 1, digits),
            own.cdf("1/3", digits),
            own.critical_value(0.05, 4),
            own.chi_squared_size(0.1, 3),
        )
        return [ball.str(digits) for ball in balls], own.approximations(k + 1), own.moment("1/3"), own.cumulant(2)

    wanted, before, interval = list(map(job, range(8))), (ctx.prec, mpmath.mp.prec), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(job, range(8))) == wanted
    finally:
        sys.setswitchinterval(interval)
    assert (ctx.prec, mpmath.mp.prec) == before


@pytest.mark.parametrize("graph", [rd.edge_graph, rd.butterfly_graph])
def test_an_array_is_no_vertex(graph):
    for ends in (3, np.array([1, 2])), (np.array([3, 3]), 1):
        with pytest.raises(rd.ArgumentError, match="no vertex"):
            graph(rd.example("0.1"), *ends)
