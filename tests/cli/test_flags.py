import pytest

import rdag_exact as rd
from rdag_exact.cli.flags import in_flags

FLAGS = {"skip_row": ["--skip-row"], "examples": ["--examples", "--no-examples"], "separator": ["--separator"]}
FLAGS |= {"more_work": ["--more-work"], "header_row": ["--header-row"]}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("leave them out with skip_rows=[5, 6].", "leave them out with --skip-row 5 --skip-row 6."),
        ("pass examples=True or examples=False", "pass --examples or --no-examples"),
        ("give separator=';' or header_row=", "give --separator ';' or --header-row"),
        ("give separator='tab'", "give --separator tab"),
        ("header_row must be an integer", "--header-row must be an integer"),
        ("; more_work raises this limit", "; --more-work raises this limit"),
        ("the column 'separator=1' and x=2 stay", "the column 'separator=1' and x=2 stay"),
    ],
)
def test_keywords_become_flags(message, expected):
    assert in_flags(message, FLAGS) == expected


def test_an_error_of_the_library_names_the_flag(rdag, tmp_path):
    (tmp_path / "model.txt").write_text("x -> y")
    (tmp_path / "data.csv").write_text("x,y\n1,2\n2,1\n4,7\n")
    status, _, error = rdag("mle", tmp_path / "model.txt", tmp_path / "data.csv", "--header-row", 0)
    assert status == 2
    assert "--header-row must be" in error


def test_version(rdag):
    assert rdag("--version") == (0, f"rdag_exact {rd.__version__}\n", "")
