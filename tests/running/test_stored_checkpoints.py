"""The folders in stored/ were written by the first release. They must never be written again."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import rdag_exact as rd

JOBS = {
    "census": partial(rd.census, 3),
    "restricted": partial(rd.census, dag=rd.RDAG.parse("a -> b; a -> c"), edge_colours=range(1, 3), connected=True),
    "column": partial(rd.census, 2, columns={"same": rd.equals_rcon}, include_incompatible=True),
    "patterns": partial(rd.pattern_table, 2, 1),
    "family": partial(rd.threshold_table, rd.families.chain, {"size": [3, 4]}, mean="estimate"),
    "search": partial(rd.find_counterexample, rd.is_group, 5, exhaustive_up_to=2, trials=50),
    "list": lambda **keywords: list(rd.all_counterexamples(rd.equals_rcon, 2, **keywords)),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_stored_checkpoint_gives_the_whole_result(tmp_path, name):
    folder = shutil.copytree(Path(__file__).parent / "stored" / name, tmp_path / name)
    with ThreadPoolExecutor(1) as closed:
        pass
    assert JOBS[name](checkpoint=folder, executor=closed) == JOBS[name]()
