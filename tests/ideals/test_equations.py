import pickle
import random
import shutil
import subprocess

import pytest
import sympy
from flint import fmpq_mat

import rdag_exact as rd
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.ideals import linear as equations_linear
from tests.random_models import disguised, random_rdag

MODELS = [random_rdag(random.Random(seed), 5, compatible=seed % 2) for seed in range(30)]


def random_point(rng, model):
    coefficients = {colour: rng.choice([-1, 1]) * rng.randint(1, 999) for colour in model.edge_colour_keys}
    return coefficients, {colour: rng.randint(1, 999) for colour in model.vertex_colour_keys}


def covariance_at(model, coefficients, variances):
    step = sympy.eye(len(model.vertices))
    for (parent, child), colour in model.edge_colours.items():
        step[model.position[child], model.position[parent]] = -coefficients[colour]
    inverse = step.inv()
    return inverse * sympy.diag(*(variances[colour] for colour in model.vertex_colours.values())) * inverse.T


def substitution(found, sigma):
    return dict(zip(found.covariance, sigma, strict=True))


@pytest.mark.parametrize("model", MODELS)
def test_the_equations_vanish_on_the_model_and_recover_its_parameters(model):
    found, (coefficients, variances) = rd.equations(model), random_point(random.Random(0), model)
    at = substitution(found, covariance_at(model, coefficients, variances))
    assert [p.xreplace(at) for p in found.polynomials] == [0] * len(found)
    assert {colour: x.xreplace(at) for colour, x in found.coefficients.items()} == coefficients
    assert {colour: x.xreplace(at) for colour, x in found.variances.items()} == variances
    assert found.dimension + len(found.labels) == len(set(found.covariance))


@pytest.mark.parametrize("model", MODELS)
def test_one_step_out_of_the_model_breaks_an_equation_of_that_kind(model):
    found, rng, order = rd.equations(model), random.Random(1), model.topological_order
    vertices, edges = dict(model.vertex_colours), dict(model.edge_colours)
    larger = [("vertex colour", vertices | {v: None}, edges) for c in model.vertex_classes.values() for v in c[1:]]
    larger += [("edge colour", vertices, edges | {e: None}) for c in model.edge_classes.values() for e in c[1:]]
    absent = [(j, i) for k, i in enumerate(order) for j in order[:k] if (j, i) not in edges]
    larger += [("independence", vertices, edges | {edge: None}) for edge in absent]
    for kind, *graph in rng.sample(larger, min(len(larger), 4)):
        other = rd.RDAG(*graph)
        at = substitution(found, covariance_at(other, *random_point(rng, other)))
        assert kind in {equation.kind for equation in found.equations if equation.polynomial.xreplace(at)}


@pytest.mark.parametrize("model", [*MODELS, rd.example("4.13-right"), rd.example("0.1").uncoloured()])
def test_linear_invariants_are_a_basis(model):
    found, rng, size = rd.equations(model), random.Random(2), len(model.vertices)
    points = [covariance_at(model, *random_point(rng, model)) for _ in range(size * (size + 1) // 2 + 1)]
    span = fmpq_mat([list(map(to_fmpq, sigma)) for sigma in points]).rank()
    symbols, basis = sorted(set(found.covariance), key=str), found.linear_invariants
    assert len(basis) == len(symbols) - span
    assert not any(form.xreplace(substitution(found, sigma)) for form in basis for sigma in points[:3])
    assert sympy.Matrix([[form.coeff(x) for x in symbols] for form in basis]).rank() == len(basis)
    assert len(rd.equations(disguised(rng, model)).linear_invariants) == len(basis)


def test_an_unlucky_prime_changes_no_invariant(monkeypatch):
    expected = [rd.equations(model).linear_invariants for model in MODELS]
    monkeypatch.setattr(equations_linear, "_PRIME", 2)
    assert [rd.equations(model).linear_invariants for model in MODELS] == expected


def test_large_models_are_shown_at_once_and_refuse_expansion():
    chain = rd.equations(rd.RDAG(range(20_000), [(k, k + 1) for k in range(19_999)]))
    assert len(chain) == 19_999 * 19_998 // 2
    assert "more are in" in repr(chain)
    star = rd.equations(rd.RDAG(dict.fromkeys(range(14), "s"), {(k, 0): "t" for k in range(1, 14)}))
    assert "minor of Σ" in repr(star)
    assert len(star.linear_invariants) == 78 + 2 * 12
    for found in chain, star:
        with pytest.raises(rd.LimitError):
            found.polynomials  # noqa: B018


def test_labels_that_look_alike_get_different_symbols():
    found = rd.equations(rd.RDAG(["a b", "ab", "a", "b", 1, "1", "+"]))
    assert len(set(found.covariance)) == 28
    assert pickle.loads(pickle.dumps(found)).polynomials == found.polynomials


def test_a_label_cannot_leave_its_comment(tmp_path):
    label = 'x\n\r\u2028run "false"'
    script = rd.equations(rd.RDAG({label: label, 2: label}, [])).to_macaulay2(tmp_path / "ideal.m2")
    assert script == (tmp_path / "ideal.m2").read_text()
    assert script.isascii()
    assert not any("false" in line.partition("--")[0] for line in script.splitlines())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("M2"), reason="Macaulay2 is not installed")
@pytest.mark.parametrize(
    "text", ["blue: 1, 2; red: 3 -> 1, 3 -> 2", "a: 3 -> 1, 3 -> 2", "s: 1, 2, 3; t: 1 -> 2 -> 3", "1 -> 2", '"é\\"*-"']
)
def test_macaulay2_finds_the_kernel_of_the_parametrisation(tmp_path, text):
    model = rd.RDAG.parse(text)
    sigma, size = rd.covariance(model), len(model.vertices)
    plain = {x: sympy.Symbol(f"p{k}") for k, x in enumerate(sorted(sigma.free_symbols, key=str))}
    images = ", ".join(str(sigma[i, j].xreplace(plain)) for i in range(size) for j in range(i, size))
    check = f"P = QQ[{', '.join(map(str, plain.values()))}];\nassert(I == ker map(P, R, {{{images}}}));\n"
    (tmp_path / "ideal.m2").write_text(rd.equations(model).to_macaulay2() + check.replace("**", "^"))
    subprocess.run(["M2", "--script", tmp_path / "ideal.m2"], check=True, timeout=60)
