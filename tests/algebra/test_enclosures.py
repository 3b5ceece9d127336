import pickle
from dataclasses import dataclass

import pytest
import sympy
from flint import arb

import rdag_exact as rd
from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.enclosures import Enclosure, enclosed_numbers, undecided_matrix
from rdag_exact.algebra.number_records import NumberWriter

x = sympy.Symbol("x")


@dataclass(frozen=True)
class Unproved(Enclosure):
    """With r the real root of x^degree = 2: each offset + scale·r, computed so that no ball is exact."""

    degree: int
    entries: tuple

    def enclose(self, bits):
        r = arb(2).root(self.degree)
        return [r + to_ball(offset) + to_ball(scale) * r - r for offset, scale in self.entries]


@dataclass(frozen=True)
class Proved(Unproved):
    def confirms(self, values):
        (offset, scale), *_ = self.entries
        r = (values[0] - offset) / scale
        return (
            r > 0
            and r**self.degree == 2
            and all(v == a + b * r for v, (a, b) in zip(values, self.entries, strict=True))
        )


@dataclass(frozen=True)
class Square(Enclosure):
    inputs: tuple

    def enclose(self, bits):
        return [to_ball(self.inputs[0]) ** 2]

    def exactly(self, values):
        return [values[0] ** 2]


def test_digits_are_right_also_after_cancellation():
    tiny = sympy.Rational(1, 10**200)
    root, small = enclosed_numbers(Unproved(5, ((0, 1), (0, tiny))))
    assert abs(root.evalf(300) - sympy.root(2, 5).evalf(310)) < sympy.Float("1e-298")
    assert (float(root), float(small)) == (2**0.2, float(tiny * sympy.root(2, 5)))
    assert str(small.evalf(5)) == "1.1487e-200" and small > 0 and small != 0 and root > small


def test_it_is_an_ordinary_sympy_number():
    (root,), (again,) = (enclosed_numbers(Unproved(5, ((0, 1),))) for _ in range(2))
    for same in again, root.func(*root.args), root.copy(), pickle.loads(pickle.dumps(root)), sympy.simplify(root):
        assert same == root and hash(same) == hash(root) and same - root == 0
    assert str(root) == "algebraic(1.14869835499704...)" and "1.1486" in sympy.latex(root) + sympy.pretty(root)
    assert float(sympy.sqrt(root) + sympy.log(root)) == pytest.approx(2**0.1 + 0.2 * 0.6931471805599453)
    assert NumberWriter([root]).record(2 * root) == {"exact": None, "decimal": "2.2973967099940700"}


def test_a_zero_or_a_tie_without_a_proof_is_never_judged():
    first, second, zero = enclosed_numbers(Unproved(5, ((0, 1), (0, 1), (0, 0))))
    questions = [lambda: first == second, lambda: first < second, lambda: first.equals(second), lambda: zero == 0]
    for question in (
        *questions,
        lambda: zero >= 0,
        lambda: first == sympy.root(2, 5),
        lambda: rd.minimal_polynomial(first),
    ):
        with pytest.raises(rd.UndecidedError):
            question()
    assert float(zero) == 0 and str(zero.evalf()).startswith("0.e-") and zero.is_zero is None
    matrix = pickle.loads(pickle.dumps(undecided_matrix(2, 2, {(0, 0): first, (0, 1): zero, (1, 1): second}).T)).T
    assert float((2 * matrix * matrix).evalf()[1, 1]) == pytest.approx(2**1.4) and "algebraic" in str(matrix)
    assert pickle.loads(pickle.dumps(zero)) == zero and float(zero + 1) == 1


def test_a_zero_or_a_tie_of_low_degree_is_proved_at_once():
    first, second, zero, three = enclosed_numbers(Proved(3, ((0, 1), (0, 1), (0, 0), (3, 0))))
    assert first == second and hash(first) == hash(second) and zero is sympy.S.Zero and three == 3


@pytest.mark.parametrize("degree", [1, 2, 7])
def test_the_minimal_polynomial_is_guessed_and_proved(degree):
    root, shifted = enclosed_numbers(Proved(degree, ((0, 1), (5, 3))))
    assert rd.minimal_polynomial(shifted) == sympy.Poly(((x - 5) ** degree - 2 * 3**degree), x)
    assert shifted.equals(5 + 3 * root) and root.equals(sympy.root(2, degree)) and not root.equals(1)
    (square,) = enclosed_numbers(Square((root,)))
    assert rd.minimal_polynomial(square).as_expr() == sympy.minimal_polynomial(sympy.root(4, degree), x)
