import copy
import pickle
import random

import pytest
import sympy
from flint import fmpq_poly, fmpz_poly

import rdag_exact as rd
from rdag_exact.algebra.balls import sign
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.algebra.real_roots import real_roots
from rdag_exact.algebra.root_expression import algebraic_expression
from rdag_exact.algebra.univariate import irreducible_factors

x = sympy.Symbol("x")


def number(field, index, above=(0, 1), below=(1,)):
    return RealAlgebraic(real_roots(fmpz_poly(field))[index], fmpq_poly(list(above)), fmpq_poly(list(below)))


@pytest.mark.parametrize("seed", range(40))
def test_real_roots_agree_with_flints_complex_roots(seed):
    rng = random.Random(seed)
    scale = rng.choice([(1, 1), (10**9, 1), (1, 10**9)])
    given = fmpq_poly([rng.randint(-9, 9) * scale[0] ** k * scale[1] ** (9 - k) for k in range(9)] + [scale[0] ** 9])
    for factor in irreducible_factors(given):
        expected = [root.real for root, _ in factor.complex_roots() if root.imag == 0]
        found = [root.ball(40) for root in real_roots(factor)]
        assert len(found) == len(expected)
        assert all(a.overlaps(b) for a, b in zip(found, sorted(expected), strict=True))


def test_roots_that_agree_to_many_digits_are_told_apart():
    mignotte = fmpz_poly([0, 1]) ** 12 - 2 * fmpz_poly([-1, 10**60]) ** 2
    low, high = (number(mignotte.coeffs(), index) for index in (1, 2))
    assert low < high and low != high and (low.index, high.index) == (1, 2)


def test_large_polynomials_are_factored():
    first, second = fmpz_poly([2] + [0] * 44 + [1]), fmpz_poly([3] + [0] * 6 + [1])
    assert irreducible_factors(fmpq_poly(first)) == [first]
    assert sorted(irreducible_factors(fmpq_poly(-first * second)), key=len) == [second, first]


def test_equal_numbers_in_different_fields_are_equal():
    cube_root, square_of_sixth_root = number([-2, 0, 0, 1], 0), number([-2, 0, 0, 0, 0, 0, 1], 0, (0, 0, 1))
    assert cube_root == square_of_sixth_root and hash(cube_root) == hash(square_of_sixth_root)
    assert algebraic_expression(cube_root) - algebraic_expression(square_of_sixth_root) == 0


def test_the_plainest_form_is_chosen():
    assert algebraic_expression(number([-2, 0, 0, 0, 1], 0, (1, 0, -1))) == 1 - sympy.sqrt(2)
    assert algebraic_expression(number([-2, 0, 0, 1], 0, (0, 0, 0, 0, 1), (0, 3))) == sympy.Rational(2, 3)
    assert algebraic_expression(number([-2, 0, 0, 1], 0, (-2, 0, 0, 1))) == 0


@pytest.mark.parametrize("index", range(3))
def test_a_root_behaves_as_sympys_own(index):
    theta = sympy.CRootOf(x**3 - 3 * x + 1, index)
    ours, theirs = (
        algebraic_expression(number([1, -3, 0, 1], index, (1, 0, 1), (5, -2))),
        (1 + theta**2) / (5 - 2 * theta),
    )
    polynomial = sympy.minimal_polynomial(theirs, x)
    assert rd.minimal_polynomial(ours).as_expr() == sympy.minimal_polynomial(ours.as_crootof(), x) == polynomial
    assert abs(ours.evalf(60) - theirs.evalf(60)) < 1e-58
    assert float(sympy.sympify(sympy.srepr(ours))) == pytest.approx(float(ours))
    assert pickle.loads(pickle.dumps(ours)) == ours == sympy.simplify(ours)
    assert ours.is_positive and ours.is_real and ours > 0 and ours.conjugate() == ours and sympy.latex(ours**2)


def test_a_root_is_rebuilt_as_any_sympy_expression_is():
    ours = algebraic_expression(number([1, -3, 0, 1], 1, (1, 0, 1), (5, -2)))
    assert ours.__class__ is type(ours) is rd.AlgebraicRoot
    for same in ours.func(*ours.args), ours.copy(), copy.deepcopy(ours), pickle.loads(pickle.dumps(ours)):
        assert same == ours and hash(same) == hash(ours)
    assert rd.minimal_polynomial(2 * ours + 1).degree() == 3 and rd.minimal_polynomial(ours).gen == x
    assert "CRootOf" in sympy.pretty(ours)


def test_only_algebraic_numbers_have_a_minimal_polynomial():
    assert rd.minimal_polynomial(sympy.sqrt(3)).as_expr() == x**2 - 3
    for value in sympy.pi, x, "2":
        with pytest.raises(rd.ArgumentError):
            rd.minimal_polynomial(value)


@pytest.mark.parametrize("low", [[5, 1], [1, 0, 3], [7, 1, *[0] * 20, 1], [2, *[0] * 29, 1]])
def test_a_factor_of_any_degree_is_found_in_a_large_polynomial(low):
    large = fmpz_poly([-1, -1, *[0] * 108, 1])
    assert sorted(irreducible_factors(fmpq_poly(large * fmpz_poly(low))), key=len) == [fmpz_poly(low), large]


@pytest.mark.parametrize("seed", range(20))
def test_a_minimal_polynomial_vanishes_at_its_number(seed):
    rng = random.Random(seed)
    # The first prime divides one leading coefficient.
    field = [-2, *(2 * rng.randint(0, 10**20) for _ in range(rng.randint(1, 5))), rng.choice([1, 2**61 - 1])]
    value = number(field, -1, *([rng.randint(1, 10**25) for _ in range(rng.randint(1, 9))] for _ in range(2)))
    found = value.minimal_polynomial
    terms = (c * value.numerator**k * value.denominator ** (found.degree() - k) for k, c in enumerate(found.coeffs()))
    assert not sum(terms, fmpq_poly([])) % value.field
    assert found.factor() == (1, [(found, 1)])


def test_a_root_equals_sympys_own_and_no_other():
    ours = algebraic_expression(number([1, -3, 0, 1], 1))
    for index in range(3):
        theirs = sympy.CRootOf(x**3 - 3 * x + 1, index)
        answers = sympy.Eq(ours, theirs), sympy.Eq(theirs, ours), ours.as_crootof() == theirs
        assert set(map(bool, answers)) == {index == 1}
    assert (1 + ours).rewrite(sympy.CRootOf) == 1 + sympy.CRootOf(x**3 - 3 * x + 1, 1)
    assert ours not in (sympy.CRootOf(x**3 - x - 1, 1), 1, "root")


def test_long_roots_are_simplified_and_printed_without_their_polynomials():
    first, second = (algebraic_expression(number([-2, 0, 0, 1], 0, (k, 10**2000 + 1), (1, 10**2000))) for k in (2, 3))
    assert sympy.simplify(first / second) == first / second
    assert sympy.pretty(first).startswith("algebraic(1.0")
    assert "minimal_polynomial" not in vars(first.number)


def test_arithmetic_across_fields_agrees_with_sympy():
    ours, theirs = algebraic_expression(number([1, -3, 0, 1], 1)), sympy.CRootOf(x**3 - 3 * x + 1, 1)
    for value in x + sympy.sqrt(2), (1 - x) / (x**2 + 3), sympy.sqrt(x):
        found = rd.minimal_polynomial(value.subs(x, ours)).as_expr()
        assert found == sympy.minimal_polynomial(value.subs(x, theirs), x)


def test_the_sign_of_an_expression_is_exact():
    cube_root = algebraic_expression(number([-2, 0, 0, 1], 0))
    sixth_root = algebraic_expression(number([-2, 0, 0, 0, 0, 0, 1], 1))
    zero, tiny = cube_root * sixth_root - sympy.sqrt(2), sympy.Rational(1, 10**500)
    assert [sign(zero + k * tiny) for k in (-1, 0, 1)] == [-1, 0, 1]
