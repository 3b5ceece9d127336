import json

import pytest

import rdag_exact as rd


def test_the_head_data(rdag):
    status, output, _ = rdag("select", "example:frets")
    assert status == 0 and "655.7404" in output and "proved" in output
    record = json.loads(rdag("select", "example:frets", "--space", "uncoloured", "--top", "2", "--json")[1])
    assert record["proved"] and [len(level["models"]) for level in record["levels"]] == [3, 3]


def test_restrictions_reach_the_search(rdag, tmp_path):
    (tmp_path / "data.csv").write_text("id,a b,c,d\nu,1,2,9\nv,2,4,1\nw,3,7,4\nx,5,9,4\ny,4,8,2\n")
    (tmp_path / "dag.txt").write_text("c -> d")

    def edges(*options):
        record = json.loads(rdag("select", tmp_path / "data.csv", "--json", "--penalty", "0", *options)[1])
        return set(rd.parse_model(record["model"]).edges)

    assert edges("--order", "d, a b") == {("d", "a b")}
    assert edges("--within", tmp_path / "dag.txt") == {("c", "d")}
    assert edges("--variables", "a b,d", "--required", "a b -> d") == {("a b", "d")}
    assert edges("--order", "c,d", "--forbidden", "c->d") == edges("--order", "c,d", "--max-parents", "0") == set()
    assert "--variables" in rdag("select", tmp_path / "data.csv")[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--required", "l1"], "--required must"), (["--penalty", "x"], "--penalty must"), (["--top", "0"], "--top must")],
)
def test_errors_name_the_flag(rdag, options, message):
    status, _, error = rdag("select", "example:frets", *options)
    assert status == 2 and message in error
