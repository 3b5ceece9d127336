import json
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("blue: 1, 2; red: 3 -> 1, 3 -> 2", {"existence": 1, "proved": True, "equals_rcon": True, "is_group": True}),
        ("red: 3 -> 1, 3 -> 2", {"uniqueness": 2, "is_compatible": False, "equals_rcon": False, "is_group": False}),
        ("1 -- 2 -- 3", {"existence": 2, "uniqueness": 2, "proved": True, "has_orientation": True}),
        (
            "1 -- 2 -- 3 -- 4 -- 1",
            {"weak": 2, "existence": 3, "proved": True, "has_orientation": False, "upper_bound": 3},
        ),
    ],
)
def test_each_kind_of_model(rdag, tmp_path, text, expected):
    (path := tmp_path / "model.txt").write_text(text)
    record = json.loads(rdag("report", path, "--json")[1])
    assert record.items() >= expected.items()
    for options in [], ["--witnesses"]:
        status, output, _ = rdag("report", path, *options)
        assert status == 0 and all(reason in output for reason in record["reasons"].values())


def test_options(rdag):
    plain, changed = (
        json.loads(rdag("report", "example:diamond", "--json", *options)[1])
        for options in ([], ["--characteristic", 2, "--mean", "estimate"])
    )
    assert (plain["is_group"], changed["is_group"], changed["existence"]) == (False, True, plain["existence"] + 1)
    assert rdag("report", "example:diamond", "--characteristic", 4)[0] == 2


def test_no_slow_library_is_loaded():
    script = (
        "import atexit, sys; from rdag_exact.cli.main import main;"
        "atexit.register(lambda: print({'sympy', 'pandas', 'matplotlib', 'networkx'} & set(sys.modules)));"
        "main(['report', 'example:diamond'])"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, encoding="utf-8").stdout
    assert output.endswith("set()\n")
