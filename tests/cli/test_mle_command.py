import json
import random

import pytest
import sympy
from flint import ctx, fmpz_poly


@pytest.fixture
def files(tmp_path):
    def write(model, data):
        (tmp_path / "model.txt").write_text(model)
        (tmp_path / "data.csv").write_text(data)
        return tmp_path / "model.txt", tmp_path / "data.csv"

    return write


def test_example_4_12_with_its_certificate(rdag, files, tmp_path):
    inputs = files("s: a, b; red: m -> a, m -> b", "a,b,m\n-4.08,-2.27,-8.51\n")
    status, output, _ = rdag("mle", *inputs, "--mean", "zero", "--certificate", tmp_path / "proof.json")
    assert status == 0 and "635/1702" in output
    assert rdag("verify", tmp_path / "proof.json")[0] == 0
    record = json.loads(rdag("mle", *inputs, "--mean", "zero", "--json")[1])
    assert record["solutions"][0]["coefficients"][0]["exact"] == "635/1702"


def test_no_mle_is_an_answer_and_not_an_error(rdag, files):
    status, output, _ = rdag("mle", *files("k: x -> y", "x,y\n0.1,0.3\n0.3,0.9\n"), "--json")
    record = json.loads(output)
    assert (status, record["exists"], record["solutions"], record["mean"]) == (0, False, [], "estimate")
    assert record["dependencies"][0]["weights"][0]["exact"] == "3"


def test_algebraic_numbers_are_written_whole(rdag, files):
    record = json.loads(rdag("mle", files("a: l1 -> b1, l2 -> b2", "")[0], "example:frets", "--json")[1])
    for value in record["solutions"][0]["coefficients"] + record["solutions"][0]["variances"]:
        assert float(sympy.sympify(value["exact"])) == pytest.approx(float(value["decimal"]), rel=1e-14)


def test_a_missing_value_is_named(rdag, files):
    inputs = files("x -> y", "x,y\n1,2\n2,\n3,5\n7,1\n")
    status, _, errors = rdag("mle", *inputs)
    assert status == 2 and "row 3, column 'y'" in errors
    assert json.loads(rdag("mle", *inputs, "--drop-incomplete", "--json")[1])["n"] == 3


def test_a_large_group_is_written_through_one_generator(rdag, files):
    rng, parents = random.Random(0), [f"p{j}" for j in range(25)]
    model = "; ".join(f"t{p}: {p} -> x, q{p} -> y" for p in parents)
    names = ["x", "y", *parents, *(f"q{p}" for p in parents)]
    rows = [",".join(str(rng.randint(-999, 999)) for _ in names) for _ in range(40)]
    record = json.loads(rdag("mle", *files(model, "\n".join([",".join(names), *rows])), "--json")[1])
    ((name, generator),) = record["generators"].items()
    polynomial, index = generator.removeprefix("CRootOf(").removesuffix(")").split(", ")
    field = fmpz_poly(list(map(int, reversed(sympy.Poly(polynomial).all_coeffs()))))
    with ctx.workprec(200):
        root = sorted(z.real for z, _ in field.complex_roots() if z.imag == 0)[int(index)]
        theta = sympy.Float(root.str(50, radius=False), 50)
    (solution,) = record["solutions"]
    for value in solution["coefficients"][:2] + solution["variances"][:3]:
        assert float(sympy.sympify(value["exact"], {name: theta})) == pytest.approx(float(value["decimal"]), rel=1e-14)
