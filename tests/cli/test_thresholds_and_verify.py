import json
import os
import subprocess
import sys

import pytest

import rdag_exact as rd


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "model.rdag"
    path.write_text(rd.example("5.7-left").to_text())
    return path


def test_from_a_model_file_to_a_checked_certificate(rdag, model_file, tmp_path):
    proof = tmp_path / "proof.json"
    status, output, _ = rdag("thresholds", model_file, "--certificate", proof)
    assert status == 0 and "existence 2, uniqueness 4" in output and "proved" in output
    status, output, _ = rdag("verify", proof, "--json")
    assert status == 0 and json.loads(output).items() >= {"existence": 2, "uniqueness": 4, "proved": True}.items()
    proof.write_text(proof.read_text().replace('"existence": 2', '"existence": 1'))
    status, output, _ = rdag("verify", proof)
    assert status == 1 and "rejected" in output


def test_json_with_options(rdag):
    _, output, _ = rdag("thresholds", "example:triangle", "--characteristic", 2, "--mean", "estimate", "--json")
    assert json.loads(output).items() >= {"existence": 2, "uniqueness": 3, "proved": True}.items()


def test_an_unproved_result_says_so_and_has_no_certificate(rdag, tmp_path):
    proof = tmp_path / "proof.json"
    status, output, errors = rdag("thresholds", "example:commutator", "--budget", 0, "--json", "--certificate", proof)
    assert status == 2 and json.loads(output)["proved"] is False and "no certificate" in errors and not proof.exists()


@pytest.mark.parametrize("characteristic", [1, 4, -3, 2**64 + 1, 2**521 - 1, "two"], ids=range(6))
def test_a_bad_characteristic_ends_with_a_message(rdag, characteristic):
    status, _, errors = rdag("thresholds", "example:triangle", "--characteristic", characteristic)
    assert status == 2 and "characteristic" in errors


def test_a_certificate_never_replaces_the_model(rdag, model_file):
    status, _, errors = rdag("thresholds", model_file, "--certificate", model_file)
    assert status == 2 and "is an input" in errors and rd.read_model(model_file) == rd.example("5.7-left")


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("thresholds", "1 -> 2 -> 1", "cycle"),
        ("thresholds", "1\n2 => 3", "line 2"),
        ("verify", "{", "not a certificate"),
        ("verify", "[" * 100_000, "not a certificate"),
        ("verify", '{"claim": 1, "claim": 2}', "same key twice"),
        ("verify", None, "No such file"),
    ],
    ids=range(6),
)
def test_bad_input_ends_with_a_message(rdag, tmp_path, command, content, message):
    if content:
        (tmp_path / "input").write_text(content)
    status, _, errors = rdag(command, tmp_path / "input")
    assert status == 2 and message in errors and "Traceback" not in errors


def test_the_main_job_loads_no_slow_library():
    code = (
        "import atexit, sys; from rdag_exact.cli.main import main;"
        "atexit.register(lambda: print({'sympy', 'pandas', 'matplotlib', 'networkx', 'numpy'} & set(sys.modules)));"
        "main(['thresholds', 'example:commutator'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1] == b"set()"


def test_output_is_utf_8_whatever_the_locale():
    code = "from rdag_exact.cli.main import main; main(['thresholds', 'example:5.2'])"
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "α" in output.decode()
