import random
from itertools import product

import pytest
import sympy

import rdag_exact as rd
from rdag_exact.algebra.solution_count import count_solutions
from rdag_exact.errors.limits import Budget

PRIME = 33_554_393


def standard_monomials(equations, symbols):
    polynomials = [sum(c * sympy.prod(symbols[k] for k in m) for m, c in terms.items()) for terms in equations]
    basis = sympy.groebner(polynomials, *symbols, order="grevlex", modulus=PRIME)
    if basis.exprs != [1] and not basis.is_zero_dimensional:
        return None
    leads = [p.monoms(order="grevlex")[0] for p in basis.polys]
    return sum(not any(all(map(int.__ge__, m, lead)) for lead in leads) for m in product(range(16), repeat=3))


@pytest.mark.parametrize("seed", range(30))
def test_sparse_systems_agree_with_sympys_groebner_basis(seed):
    rng = random.Random(seed)
    equations = [
        {tuple(sorted(rng.choices(range(3), k=rng.randint(0, 3)))): rng.randint(1, 5) for _ in range(3)}
        for _ in range(rng.choice([3, 3, 3, 4]))
    ]
    assert count_solutions(equations, 3, PRIME, seed, Budget()) == standard_monomials(equations, sympy.symbols("x:3"))


def test_the_work_is_bounded():
    with pytest.raises(rd.LimitError):
        count_solutions([{(k, k): 1, (k - 1,): 1, (): k} for k in range(1, 9)], 9, PRIME, 0, Budget(100))
