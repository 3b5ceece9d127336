import pytest
import sympy

import rdag_exact as rd


def test_example_4_3():
    y = {v: sympy.Symbol(f"y_{v}_1") for v in range(1, 8)}
    expected = [[y[1], y[2]], [y[3], 0], [0, y[3] + y[5] + y[6]], [y[5], y[4]], [y[6], 0], [y[4] + y[7], 0]]
    assert rd.augmented_matrix(rd.example("4.3"), "blue", 1).tolist() == expected
    assert rd.augmented_matrix(rd.example("4.3"), "blue", 1, top_row=False).tolist() == expected[1:]


def test_given_data_meet_vertices_by_name():
    sample = rd.Sample.from_matrix([[5, 6], [0.1, 2], [3, 4]], variables=["3", "1", "2"])
    expected = [[sympy.Rational(1, 10), 2, 3, 4], [5, 6, 5, 6]]
    assert rd.augmented_matrix(rd.example("0.1"), "blue", sample).tolist() == expected


def test_a_colour_without_parents():
    assert rd.augmented_matrix(rd.example("0.1"), "black", 2, top_row=False).shape == (0, 2)


@pytest.mark.parametrize(
    ("colour", "data"), [("red", 1), ("blue", 0), ("blue", 1.5), ("blue", 10**30), ("blue", [[1]])]
)
def test_bad_arguments(colour, data):
    with pytest.raises(rd.RdagError):
        rd.augmented_matrix(rd.example("0.1"), colour, data)
